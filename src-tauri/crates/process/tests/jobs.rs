//! Real processes, in scratch folders.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

use std::sync::Arc;
use std::time::Duration;

use codedrop_policy::{Joiner, Pipeline};
use codedrop_process::*;

const PATIENCE: Duration = Duration::from_secs(120);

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
    job.wait_for_output(0, PATIENCE);
    let stat = format!("/proc/{}/stat", job.page(0, 100).text.trim());
    let alive = || std::fs::read_to_string(&stat).is_ok_and(|stat| !stat.contains(") Z"));
    assert!(alive());
    job.stop();
    assert_eq!(job.wait(), Ending::Stopped);
    let started = std::time::Instant::now();
    while alive() {
        assert!(started.elapsed() < PATIENCE, "the child is still running");
        std::thread::yield_now();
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
