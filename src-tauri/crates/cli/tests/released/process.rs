use codedrop_process::*;
use std::fmt::Debug;
use std::path::Path;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

defaulted!(Answer { succeeded: bool, output: Vec<u8>, cut: bool, complaints: String });
implements!(Answer: Send + Sync + Debug + Clone + Default + Eq);

call!(Ending::Exited(a: i32) -> Ending);
variants!(Ending: TimedOut, Stopped);
implements!(Ending: Send + Sync + Debug + Copy + Eq);

call!(Job::start(launch: Launch, on_news: impl Fn() + Send + Sync + 'static) -> std::io::Result<Arc<Job>>);
call!(Job::stop(this: &Job));
call!(Job::ending(this: &Job) -> Option<Ending>);
call!(Job::wait(this: &Job) -> Ending);
call!(Job::wait_for_output(this: &Job, offset: u64, patience: Duration));
call!(Job::page(this: &Job, offset: u64, most: usize) -> Page);
call!(Job::tail(this: &Job, most: usize) -> Page);
call!(Job::summary(this: &Job, most: usize) -> (Page, Option<Page>));
implements!(Job: Send + Sync + Debug + Default);

fields!(Launch { program: Program, folder: PathBuf, timeout: Option<Duration>, variables: Vec<(String, String)> });
call!(Launch::new(program: Program, folder: PathBuf) -> Launch);
implements!(Launch: Send + Sync + Debug + Clone);

defaulted!(Page { text: String, range: std::ops::Range<u64>, total: u64 });
implements!(Page: Send + Sync + Debug + Clone + Default + Eq);

call!(Piped::start(words: &[String], folder: &Path, variables: &[(String, String)]) -> std::io::Result<(Piped, std::io::PipeWriter, std::io::PipeReader)>);
call!(Piped::wait_for_exit(this: &Piped, patience: Duration) -> Option<i32>);
call!(Piped::last_errors(this: &Piped) -> String);
call!(Piped::end(this: &Piped));
implements!(Piped: Send + Sync);

call!(Program::Shell(a: Shell, b: String) -> Program);
call!(Program::Words(a: Vec<codedrop_policy::Pipeline>) -> Program);
implements!(Program: Send + Sync + Debug + Clone);

call!(Shell::choose(setting: Option<&str>) -> std::io::Result<Shell>);
call!(Shell::dialect(this: &Shell) -> codedrop_policy::Dialect);
call!(Shell::describe(this: &Shell) -> String);
implements!(Shell: Send + Sync + Debug + Clone + Eq);
call!(ask_git(args: &[String], folder: &Path, most: usize, timeout: Duration, stopped: &dyn Fn() -> bool) -> std::io::Result<Answer>);
call!(capture(words: &[impl AsRef<str>], folder: &Path) -> Option<Vec<u8>>);
call!(command(program: impl AsRef<std::ffi::OsStr>, folder: &Path) -> std::process::Command);
call!(find_program(name: &str, folder: &Path) -> std::io::Result<PathBuf>);
call!(prefer_login_path());
call!(run_attached(line: &str, folder: &Path) -> std::io::Result<std::process::ExitStatus>);
