//! `prompt` and the `apply`s after it, as one conversation.

#[cfg(target_os = "linux")]
use std::io::Write;

use serde_json::{Value, json};

use crate::scratch::{Scratch, call};
#[cfg(target_os = "linux")]
use crate::{scratch::BINARY, serve::read_until};

fn result(scratch: &Scratch, flags: &[&str], arguments: Value) -> Value {
    let flags = [&["apply", "--output-format", "json", "--permission-mode", "bypass"], flags].concat();
    scratch.run(&flags, call(arguments)).json()["results"][0].clone()
}

fn overwrite() -> Value {
    json!({"tool": "write_file", "path": "a.txt", "content": "the model's\n"})
}

#[test]
fn an_overwrite_is_stale_if_the_file_changed_since_an_earlier_apply_or_the_prompt_showed_it() {
    for request in ["look", "look at @a.txt"] {
        let scratch = Scratch::with(&[("a.txt", "one\n")]);
        scratch.run(&["prompt", request], "");
        if !request.contains('@') {
            result(&scratch, &[], json!({"tool": "read_file", "path": "a.txt"}));
        }
        scratch.write("a.txt", "one\nmine\n");
        assert_eq!(result(&scratch, &[], overwrite())["status"], "error");
        assert_eq!(scratch.read("a.txt"), "one\nmine\n");
    }
}

#[test]
fn plan_mode_lasts_until_the_next_prompt_and_new_stands_apart() {
    let scratch = Scratch::with(&[]);
    let status = |flags: &[&str]| {
        result(&scratch, flags, json!({"tool": "append_file", "path": "log", "content": "x"}))["status"].clone()
    };
    scratch.run(&["prompt"], "");
    result(&scratch, &[], json!({"tool": "enter_plan_mode"}));
    assert_eq!([status(&[]), status(&["--new"]), status(&[])], ["denied", "ok", "denied"]);
    scratch.run(&["prompt"], "");
    assert_eq!([status(&[]), status(&[])], ["ok", "ok"]);
    assert_eq!(scratch.read("log").matches('x').count(), 3);
}

#[test]
fn a_later_apply_reads_on_in_an_output_that_was_cut_and_a_lone_one_advises_no_such_thing() {
    let scratch = Scratch::with(&[]);
    let output = |flags: &[&str], call: Value| result(&scratch, flags, call)["output"].as_str().unwrap().to_owned();
    let numbers = |text: &str| text.lines().filter_map(|line| line.parse().ok()).collect::<Vec<u32>>();
    let long = json!({"tool": "run_command", "command": if cfg!(windows) { "1..4000" } else { "seq 4000" }});
    assert!(!output(&[], long.clone()).contains("job_output"));

    scratch.run(&["prompt"], "");
    let first = output(&[], long);
    let (start, advice) = first.split_once("job_output, `job: 1`, `offset: ").unwrap();
    let offset = advice.split('`').next().unwrap();
    let second = output(&[], json!({"tool": "job_output", "job": "1", "offset": offset}));
    let third = output(&[], json!({"tool": "job_output", "job": "1"}));
    assert_eq!([numbers(start), numbers(&second), numbers(&third)].concat(), Vec::from_iter(1..=4000));
    assert!(output(&["--new"], json!({"tool": "job_output", "job": "1"})).contains("no job"));

    let server = json!({"tool": "run_command", "command": "echo up; sleep 500", "background": true});
    assert!(output(&[], server).contains("for this reply alone"));
    let after = output(&[], json!({"tool": "job_output", "job": "2", "offset": 0}));
    // PowerShell may be stopped before it has started.
    assert!(after.contains("was stopped") && (cfg!(windows) || after.contains("up\n")), "{after}");
}

#[test]
fn the_next_apply_tells_of_an_undo_once_and_finish_is_in_the_json() {
    let scratch = Scratch::with(&[]);
    let finish = || {
        scratch.run(&["apply", "--output-format", "json"], call(json!({"tool": "finish", "summary": "Done"}))).json()
    };
    scratch.run(&["prompt"], "");
    result(&scratch, &[], overwrite());
    scratch.run(&["undo"], "");
    let told = finish();
    assert!(told["message"].as_str().unwrap().contains("undid") && told["finished"] == false, "{told}");
    let quiet = finish();
    assert_eq!((&quiet["finished"], &quiet["summary"]), (&json!(true), &json!("Done")));
}

#[test]
#[cfg(target_os = "linux")]
fn a_piped_reply_is_asked_about_on_the_terminal_only_with_the_flag() {
    let scratch = Scratch::with(&[("../reply.md", &call(overwrite()))]);
    let in_terminal = |flag: &str| {
        let line = format!("cat ../reply.md | \"$BINARY\" apply {flag}");
        let mut script = scratch.command("script");
        script.env("BINARY", BINARY).env("NO_COLOR", "1").args(["-qfec", &line, "/dev/null"]).spawn().unwrap()
    };
    let mut unasked = in_terminal("");
    read_until(unasked.stdout.as_mut().unwrap(), "codedrop apply --ask");
    assert!(!unasked.wait().unwrap().success() && !scratch.path("a.txt").exists());

    let mut asked = in_terminal("--ask");
    assert!(read_until(asked.stdout.as_mut().unwrap(), "[y/n] ").contains("+the model's"));
    let mut keyboard = asked.stdin.take().unwrap();
    writeln!(keyboard, "y").unwrap();
    assert!(asked.wait().unwrap().success());
    assert_eq!(scratch.read("a.txt"), "the model's\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_data_disk_that_fills_during_a_failing_command_is_no_success() {
    // A limit of no bytes on CodeDrop's files fails each later write, as a full disk does.
    let command = json!({"tool": "run_command", "command": "prlimit --pid $CODEDROP_PID --fsize=0; exit 3"});
    let scratch = Scratch::with(&[("../reply.md", &call(command))]);
    let line = "trap '' XFSZ; export CODEDROP_PID=$$; exec \"$0\" apply ../reply.md --permission-mode bypass";
    let ran = crate::scratch::Ran::from(scratch.command("sh").args(["-c", line, BINARY]).output().unwrap());
    assert_eq!(ran.status, 1, "{}{}", ran.out, ran.err);
    assert!(ran.out.contains("Exit status 3"), "{}{}", ran.out, ran.err);
}
