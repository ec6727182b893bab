//! Real processes, in scratch folders.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

use std::sync::Arc;
use std::time::Duration;

use codedrop_policy::{Joiner, Pipeline};
use codedrop_process::*;

const TIMEOUT: Duration = Duration::from_secs(120);

fn start(line: &str) -> Arc<Job> {
    Job::start(Launch::new(Program::Shell(Shell::choose(None).unwrap(), line.into()), std::env::temp_dir()), || {})
        .unwrap()
}

fn output(line: &str) -> (Ending, String) {
    let job = start(line);
    (job.wait(), job.summary(10_000).0.text)
}

#[test]
fn both_streams_come_in_order_with_the_status() {
    assert_eq!(output("echo a; echo b >&2; printf 'c\\0'; exit 3"), (Ending::Exited(3), "a\nb\nc".into()));
}

#[test]
fn there_is_no_input_and_no_terminal() {
    assert_eq!(output("read x || echo none; (: </dev/tty) 2>/dev/null || echo detached").1, "none\ndetached\n");
}

#[test]
fn output_in_gbk_is_decoded() {
    assert_eq!(output(r"printf '\xd5\xd2\xb2\xbb\xb5\xbd\xce\xc4\xbc\xfe'").1, "找不到文件");
}

#[test]
#[cfg(target_os = "linux")]
fn stop_ends_a_child_that_left_the_session() {
    let job = start("(setsid sh -c 'echo $$; exec sleep 300' &); sleep 300");
    job.wait_for_output(0, TIMEOUT);
    let stat = format!("/proc/{}/stat", job.page(0, 100).text.trim());
    let alive = || std::fs::read_to_string(&stat).is_ok_and(|stat| !stat.contains(") Z"));
    assert!(alive());
    job.stop();
    assert_eq!(job.wait(), Ending::Stopped);
    let started = std::time::Instant::now();
    while alive() {
        assert!(started.elapsed() < TIMEOUT, "the child is still running");
        std::thread::yield_now();
    }
}

/// It runs itself as the process that is killed.
#[test]
#[cfg(target_os = "linux")]
fn a_job_ends_with_the_process_that_started_it() {
    use std::io::{BufRead, BufReader};
    const NAME: &str = "a_job_ends_with_the_process_that_started_it";
    if std::env::var_os("TO_BE_KILLED").is_some() {
        let say = "sh -c 'echo $$; exec sleep 300'";
        let job = start(&format!("{say} & (setsid {say} &); env -i setsid {say} & (env -i {say} &); {say}"));
        while job.page(0, 1000).text.lines().count() < 5 {
            job.wait_for_output(job.page(0, 1000).total, TIMEOUT);
        }
        println!("\nids {}", job.page(0, 1000).text.replace('\n', " "));
        job.wait();
    }
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", NAME, "--nocapture"]).env("TO_BE_KILLED", "1").stdout(std::process::Stdio::piped());
    let mut parent = command.spawn().unwrap();
    let mut lines = BufReader::new(parent.stdout.take().unwrap()).lines();
    let ids = lines.find_map(|line| Some(line.unwrap().strip_prefix("ids ")?.to_owned())).unwrap();
    let is_alive =
        |id: &&str| std::fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z"));
    assert_eq!(ids.split_whitespace().filter(is_alive).count(), 5);
    parent.kill().unwrap();
    parent.wait().unwrap();
    let killed = std::time::Instant::now();
    while let Some(id) = ids.split_whitespace().find(is_alive) {
        assert!(killed.elapsed() < TIMEOUT / 4, "{id} of {ids} is still running");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn words_run_through_pipes_and_operators_without_a_shell() {
    let pipeline = |joiner, programs: &[&[&str]]| Pipeline {
        joiner,
        programs: programs.iter().map(|words| words.iter().map(|word| word.to_string()).collect()).collect(),
    };
    let pipelines = vec![
        pipeline(Joiner::Always, &[&["echo", "$HOME;b"], &["grep", "b"]]),
        pipeline(Joiner::OnFailure, &[&["echo", "never"]]),
        pipeline(Joiner::OnSuccess, &[&["no-such-program"]]),
        pipeline(Joiner::OnSuccess, &[&["echo", "never"]]),
    ];
    let job = Job::start(Launch::new(Program::Words(pipelines), std::env::temp_dir()), || {}).unwrap();
    assert_eq!(job.wait(), Ending::Exited(127));
    let printed = job.summary(1000).0.text;
    assert!(
        printed.starts_with("$HOME;b\n")
            && printed.contains("`no-such-program` is not installed")
            && !printed.contains("never")
    );
}
