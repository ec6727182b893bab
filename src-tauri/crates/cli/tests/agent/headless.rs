//! `-p` and pipes.

use serde_json::json;

use crate::api::*;
use crate::scene::{EDITS, Scene, holds};

#[test]
fn the_report_names_the_files_from_the_history_and_the_change_can_be_undone() {
    let scene = Scene::playing([
        write("src/b.py", "x = 1\n"),
        say("I changed z.py:\n```py\nx = 1\n```").using(10, 2),
        say("no"),
    ]);
    let report = scene.done("go", EDITS);
    assert_eq!(report["files_modified"], json!(["src/b.py"]));
    assert_eq!(report["code_snippets"], json!(["x = 1\n"]));
    // The server counted only one of the two requests.
    let usage = ["reported", "input_tokens", "output_tokens", "cost_usd"].map(|name| report["usage"][name].clone());
    assert_eq!(json!(usage), json!([false, 10, 2, null]));
    let later = scene.done("more", &["--resume", report["session_id"].as_str().unwrap()]);
    assert_eq!(later["files_modified"], json!([]));
    assert!(scene.run(&["undo"], b"").status.success());
    assert_eq!(scene.read("src/b.py"), None);
}

#[test]
fn what_would_be_asked_is_denied_with_the_way_to_allow_it() {
    let scene = Scene::playing([write("b.txt", "b"), say("I could not")]);
    let report = scene.done("go", &[]);
    assert_eq!(report["denied"][0]["tool"], "write_file");
    holds(scene.api.request(1).text(0), "--permission-mode acceptEdits");
    assert_eq!(scene.read("b.txt"), None);
}

#[test]
fn a_pipe_is_the_request_or_with_one_its_context() {
    let scene = Scene::playing([say("first"), say("second")]);
    let utf16: Vec<u8> = "\u{feff}总结 @a.txt".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(scene.run(&[], &utf16).stdout, b"first\n");
    holds(scene.api.request(0).text(0), "总结");
    holds(scene.api.request(0).text(0), "alpha");
    scene.run(&["-p", "explain"], b"a log that names @a.txt");
    assert_eq!(scene.api.request(1).text(0), "explain\n\n````\na log that names @a.txt\n````");
}

#[test]
fn every_failure_is_json_too() {
    let mut scene = Scene::playing([]);
    holds(scene.failed("go", &["--cwd", "nowhere"]), "cannot be a project");
    holds(scene.failed("go", &["--resume", "../x"]), "no session");
    holds(scene.failed("/nonsense", &[]), "no command /nonsense");
    holds(scene.failed("go", &["--tools", "reed_file"]), "no tool `reed_file`");
    holds(scene.failed(" ", &[]), "no request");
    holds(scene.set("OPENAI_MODEL", "").failed("go", &[]), "No model is set up");
    assert_eq!(scene.run(&["-p", "go", "history"], b"").status.code(), Some(2));
}

#[test]
fn the_first_request_is_small_and_later_ones_keep_its_prefix() {
    let scene = Scene::playing([write("b.txt", "b"), read("b.txt"), say("done")]);
    scene.done("go", EDITS);
    let requests = scene.api.requests();
    println!("{} bytes with {} tools", requests[0].bytes, requests[0].tools().len());
    assert!(requests[0].bytes <= 24_000);
    for pair in requests.windows(2) {
        assert!(pair[1].messages().starts_with(pair[0].messages()));
        assert_eq!(pair[0].body["tools"], pair[1].body["tools"]);
    }
}

#[test]
fn a_call_in_the_models_prose_does_not_run_and_errors_do_not_teach_the_chat_form() {
    let prose = json!({ "content": "<think\n```codedrop\ntool: mkdir\npath: made\n```" });
    let call = json!({ "tool_calls": [{ "id": "x", "function": { "name": "read_file", "arguments": "{}" } }] });
    let scene = Scene::playing([stream(&[prose, call]), say("done")]);
    scene.done("go", EDITS);
    let told = scene.api.request(1).text(0).to_owned();
    assert!(told.starts_with("error: `path` is missing.") && !told.contains("```"), "{told}");
    assert!(!scene.root().join("made").exists());
}

#[test]
fn a_call_written_as_text_is_asked_for_again_and_is_no_success() {
    let written = || say("<tool_call>\n{\"name\": \"mkdir\", \"arguments\": {\"path\": \"made\"}}\n</tool_call>");
    for second in [written(), say("Done.")] {
        let scene = Scene::playing([written(), second]);
        holds(scene.failed("go", EDITS), "wrote a tool call as text");
        holds(scene.api.request(1).text(0), "nothing ran");
        assert!(!scene.root().join("made").exists());
    }
    let scene = Scene::playing([written(), write("b.txt", "b"), say("Done."), written(), say("EXAMPLE.")]);
    assert_eq!(scene.done("go", EDITS)["files_modified"], json!(["b.txt"]));
    holds(&scene.done("what does a call look like?", EDITS)["result"], "<tool_call>");
}

#[test]
fn an_image_is_sent_under_the_read_rules() {
    let scene = Scene::playing([say("a dot")]);
    scene.settings(json!({ "permissions": { "deny": ["Read(private)"] } }));
    ["dot.png", "private.png"].iter().for_each(|path| scene.write(path, b"\x89PNG\r\n\x1a\n"));
    scene.done("what is ![it](dot.png)?", &[]);
    assert_eq!(
        scene.api.request(0).messages()[1]["content"][1]["image_url"]["url"],
        "data:image/png;base64,iVBORw0KGgo="
    );
    holds(scene.failed("![](private.png)", &[]), "was not sent");
    holds(scene.failed("![](a.txt)", &[]), "not a PNG");
    assert_eq!(scene.api.requests().len(), 1);
}

#[test]
fn a_model_that_never_ends_is_stopped_at_the_limit() {
    let scene = Scene::with(Api::answering(|_| read("a.txt")));
    scene.settings(json!({ "run": { "maxTurns": 3 } }));
    holds(scene.failed("go", &[]), "after 3 replies");
    assert_eq!(scene.api.requests().len(), 3);
}

#[test]
fn the_tools_flag_limits_what_is_offered_and_what_runs() {
    let scene = Scene::playing([write("b.txt", "b"), say("done")]);
    scene.done("go", &["--tools", "read_file,list_files", "--dangerously-skip-permissions"]);
    assert_eq!(scene.api.request(0).tools().len(), 2);
    assert_eq!(scene.read("b.txt"), None);
}

#[test]
fn commit_needs_bypass_and_keeps_secrets_from_the_model() {
    let scene = Scene::playing([say("Add beta"), say("Add beta")]);
    scene.commit_all();
    scene.write("b.txt", "beta\n");
    scene.write(".env", "TOKEN=hunter2\n");
    holds(scene.failed("/commit", &[]), "nobody to ask");
    assert_eq!(scene.git(&["diff", "--cached", "--name-only"]), "");
    holds(&scene.done("/commit", &["--dangerously-skip-permissions"])["result"], "Add beta");
    assert!(scene.api.requests().iter().all(|request| request.has("+beta") && !request.has("hunter2")));
}

#[test]
fn commit_obeys_deny_rules_and_leaves_secrets_unstaged() {
    const BYPASS: &[&str] = &["--dangerously-skip-permissions"];
    let scene = Scene::playing([]);
    scene.write("tracked/.env", "TOKEN=old\n");
    scene.commit_all();
    for (path, text) in [("b.txt", "beta\n"), (".env", "TOKEN=hunter2\n"), ("tracked/.env", "TOKEN=new\n")] {
        scene.write(path, text);
    }
    let status = || scene.git(&["status", "--porcelain"]);
    for rule in ["Bash(git commit)", "Bash(git add)", "git_commit"] {
        scene.settings(json!({ "permissions": { "deny": [rule] } }));
        holds(scene.failed("/commit Add beta", BYPASS), rule);
        assert_eq!(status(), " M tracked/.env\n?? .env\n?? b.txt\n");
    }
    scene.settings(json!({}));
    scene.git(&["add", ".env"]);
    holds(scene.failed("/commit Add beta", BYPASS), "`.env` is staged");
    scene.git(&["reset", "-q"]);
    let done = scene.done("/commit Add beta", BYPASS);
    holds(&done["result"], scene.git(&["log", "-1", "--format=%h Add beta"]).trim());
    assert_eq!(status(), " M tracked/.env\n?? .env\n");
    holds(&scene.done("/commit Again", BYPASS)["result"], "nothing to commit");
}

#[test]
fn commit_makes_the_first_commit_and_its_diff_is_in_activity() {
    let scene = Scene::playing([say("Add alpha")]);
    scene.git(&["init", "-q"]);
    scene.done("/commit", &["--dangerously-skip-permissions"]);
    assert_eq!(scene.git(&["log", "--format=%s", "--name-only"]), "Add alpha\n\na.txt\n");
    let (engine, project) = scene.engine();
    let activity = engine.activity(&project, None, 20).unwrap();
    let sent = scene.api.request(0).text(0).to_owned();
    holds(&sent, "+alpha");
    assert!(activity.iter().any(|row| row.turn.said == "/commit" && row.turn.results[0].output == sent));
}

#[test]
fn a_call_that_keeps_failing_alike_ends_the_request() {
    let edit = || calls(&[("edit_file", json!({ "path": "a.txt", "search": "absent", "replace": "x" }))]);
    let scene = Scene::with(Api::answering(move |request| if request.has("try reading") { say("ok") } else { edit() }));
    holds(scene.failed("go", EDITS), "same failing call 5 times (edit_file a.txt)");
    assert_eq!(scene.api.requests().len(), 5);
    holds(scene.api.request(3).text(0), "Do not send it again");
    scene.done("try reading", &["--continue"]);
}

#[test]
fn a_long_result_is_cut_inside_its_fence_and_does_not_count_as_read_whole() {
    let scene = Scene::playing([read("a.txt"), write("a.txt", "line 0\n"), say("done")]);
    scene.settings(json!({ "run": { "contextTokens": 20_000 } }));
    let text: String = (0..1500).map(|number| format!("line {number} of a rather long file\n")).collect();
    scene.write("a.txt", &text);
    scene.done("go", EDITS);
    let result = scene.api.request(1).text(0).to_owned();
    assert!(result.len() <= 20_000 && result.contains("file\n````\n[cut by CodeDrop: read on with `start_line: "));
    assert_eq!(scene.read("a.txt"), Some(text));
}

#[test]
fn completions_name_the_commands() {
    let scene = Scene::playing([]);
    for shell in ["bash", "zsh", "fish", "powershell"] {
        holds(String::from_utf8_lossy(&scene.run(&["completions", shell], b"").stdout), "permission-mode");
    }
}

#[test]
fn the_first_request_of_a_session_comes_with_its_code_and_a_later_one_does_not() {
    let code = "def cart_total(items):\n    return sum(items) + 1\n";
    let scene = Scene::playing([say("first"), say("second")]);
    scene.write("shop.py", code);
    let report = scene.done("cart_total is one too many", &[]);
    holds(scene.api.request(0).text(0), code);
    scene.done("and cart_total again", &["--resume", report["session_id"].as_str().unwrap()]);
    assert_eq!(scene.api.request(1).text(0), "and cart_total again");
}
