use codedrop_tools::*;
use std::fmt::Debug;
use std::path::PathBuf;

literal!(Check { commands: Vec<Words>, verify: fn(&[Printed], &dyn View) -> Planned<()> });
implements!(Check: Send + Sync + Debug + Clone);

literal!(Effect::Read { paths: Vec<String>, look: Look });
literal!(Effect::Git { commands: GitCommands, look: GitLook });
literal!(Effect::Skills { name: Option<String> });
literal!(Effect::ReadJob { job: String, offset: Option<u64> });
literal!(Effect::StopJob { job: String });
literal!(Effect::Undo { count: usize });
call!(Effect::Code(a: code::Query) -> Effect);
call!(Effect::Web(a: web::Request) -> Effect);
call!(Effect::Mcp(a: mcp::Request) -> Effect);
call!(Effect::Model(a: agent::Errand) -> Effect);
literal!(Effect::ExitPlanMode { plan: String });
variants!(Effect: ReadHistory, EnterPlanMode);
implements!(Effect: Sized);

defaulted!(Files { shown: Vec<String>, withheld: Vec<String>, secrets: Vec<String> });
implements!(Files: Send + Sync + Debug + Clone + Default + Eq);
alias!(GitCommands = Box<dyn FnOnce(&dyn View) -> Planned<Vec<Words>>>);
alias!(GitLook = Box<dyn FnOnce(&[Printed], &dyn View) -> Planned<Then>>);
alias!(Look = Box<dyn FnOnce(&dyn View) -> Planned<codedrop_protocol::Output>>);

call!(Plan::Change(a: fn(&codedrop_protocol::Call, &mut codedrop_files::Draft<'_>) -> Planned<codedrop_protocol::Output>) -> Plan);
call!(Plan::Command(a: fn(&codedrop_protocol::Call, &dyn View) -> Planned<Run>) -> Plan);
call!(Plan::Effect(a: fn(&codedrop_protocol::Call) -> Planned<Effect>) -> Plan);
implements!(Plan: Send + Sync + Copy);
alias!([T] Planned<T> = std::result::Result<T, Refusal>);

literal!(Printed { bytes: Vec<u8>, cut: bool, failure: Option<String> });
implements!(Printed: Send + Sync + Debug + Clone + Default + Eq);

call!(Program::Line(a: String) -> Program);
call!(Program::Words(a: Vec<Words>) -> Program);
implements!(Program: Send + Sync + Debug + Clone + Eq);

literal!(Refusal { status: codedrop_protocol::Status, output: codedrop_protocol::Output });
call!(Refusal::error(output: impl Into<codedrop_protocol::Output>) -> Refusal);
call!(Refusal::denied(output: impl Into<codedrop_protocol::Output>) -> Refusal);
implements!(Refusal: Send + Sync + Debug + Clone + Eq + From<codedrop_files::Error>);

fields!(Run { program: Program, folder: String, timeout: Option<u64>, background: bool, variables: &'static [(&'static str, &'static str)], reads: Vec<String>, changes: Vec<String>, check: Option<Check>, notes: Vec<String>, hints: &'static [(&'static str, &'static str)] });
call!(Run::new(folder: &str, program: Program) -> Run);
call!(Run::programs(folder: &str, commands: Vec<Words>) -> Run);
implements!(Run: Send + Sync + Debug + Clone);

call!(Then::Say(a: codedrop_protocol::Output) -> Then);
call!(Then::Ask(a: agent::Errand) -> Then);
implements!(Then: Send + Sync);

literal!(Tool { declaration: codedrop_protocol::Declaration, plan: Plan });
implements!(Tool: Send + Sync);

struct OwnView;

impl View for OwnView {
    fn read(&self, _: &str, _: u64, _: Option<u64>) -> Planned<codedrop_files::Excerpt> {
        unreachable!()
    }
    fn tree(&self, _: &str, _: usize, _: Option<&codedrop_files::Glob>, _: usize) -> Planned<(String, bool)> {
        unreachable!()
    }
    fn search(&self, _: &str, _: &str, _: Option<&codedrop_files::Glob>) -> Planned<codedrop_files::Hits> {
        unreachable!()
    }
    fn resolve(&self, _: &str) -> Planned<String> {
        unreachable!()
    }
    fn exists(&self, _: &str) -> bool {
        unreachable!()
    }
    fn is_folder(&self, _: &str) -> bool {
        unreachable!()
    }
    fn files(&self, _: &str) -> Files {
        unreachable!()
    }
    fn shows(&self, _: &str) -> bool {
        unreachable!()
    }
    fn text(&self, _: &str) -> Option<String> {
        unreachable!()
    }
    fn check_change(&self, _: &str) -> Planned<()> {
        unreachable!()
    }
    fn is_ordinary(&self, _: &str) -> bool {
        unreachable!()
    }
    fn in_repository(&self) -> bool {
        unreachable!()
    }
    fn program(&self, _: &str) -> Option<PathBuf> {
        unreachable!()
    }
    fn scratch_file(&self) -> Option<String> {
        unreachable!()
    }
    fn configuration_problems(&self) -> Vec<String> {
        unreachable!()
    }
}

alias!(Words = Vec<String>);
call!(all() -> &'static [Tool]);
call!(find(name: &str) -> Option<&'static Tool>);
call!(listed(mode: codedrop_policy::Mode) -> Vec<&'static codedrop_protocol::Declaration>);
call!(project_tree(view: &dyn View) -> String);
call!(show_excerpt(path: &str, excerpt: codedrop_files::Excerpt) -> Planned<codedrop_protocol::Output>);
call!(show_folder(view: &dyn View, path: &str, depth: usize, glob: Option<&codedrop_files::Glob>) -> Planned<codedrop_protocol::Output>);

fields!(agent::Errand { prompt: String, agent: Option<String>, otherwise: Option<codedrop_protocol::Output> });
implements!(agent::Errand: Send + Sync);

variants!(code::About: Definition, References, Type, Documentation);
implements!(code::About: Send + Sync + Debug + Copy + Eq);

literal!(code::Query::Search { query: String });
literal!(code::Query::Context { name: String, path: Option<String> });
literal!(code::Query::At { about: code::About, spot: code::Spot });
variants!(code::Query: Index);
implements!(code::Query: Send + Sync);

fields!(code::Spot { path: String, line: Option<usize>, column: Option<usize>, symbol: Option<String> });
implements!(code::Spot: Send + Sync);

call!(mcp::Request::Call(a: codedrop_protocol::Call) -> mcp::Request);
literal!(mcp::Request::Help { name: Option<String> });
implements!(mcp::Request: Send + Sync);

literal!(web::Request::Search { query: String });
literal!(web::Request::Fetch { url: String, first_line: u64 });
literal!(web::Request::StartPreview { path: String });
variants!(web::Request: StopPreview);
implements!(web::Request: Send + Sync);
