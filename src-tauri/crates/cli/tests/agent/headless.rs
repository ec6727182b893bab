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
    assert_eq!(report["usage"], json!({ "input_tokens": 10, "output_tokens": 2, "cost_usd": null }));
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
    assert_eq!(scene.api.request(1).text(0), "error: `path` is missing.");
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
