//! The three APIs, and the vendors' own SDKs as judges of both our requests and our stand-in.

use base64::prelude::*;
use serde_json::{Value, json};

use crate::api::*;
use crate::scene::{EDITS, KEY, PNG, Scene, holds, peer};
use crate::vendor_streams::{APIS, events, reply, streamed};

fn reading(path: &str) -> (&'static str, Value) {
    ("read_file", json!({ "path": path }))
}

fn speaking(api: &str, answers: impl IntoIterator<Item = Answer>) -> Scene {
    let mut scene = Scene::playing(answers);
    scene.set("CODEDROP_API", api);
    scene
}

/// Three replies, of which the first reads a text and an image and the second writes.
fn working(api: &str, more: impl IntoIterator<Item = Answer>) -> Scene {
    let script = [
        reply(api, "one", "我先看看。", &[reading("a.txt"), reading("shot.png")]),
        reply(api, "two", "Now to write.", &[("write_file", json!({ "path": "b.txt", "content": "乙\n" }))]),
        reply(api, "three", "Done.", &[]),
    ];
    let scene = speaking(api, script.into_iter().chain(more));
    scene.write("shot.png", BASE64_STANDARD.decode(PNG).unwrap());
    scene
}

/// The marks of the replies whose reasoning is in the last request.
fn sealed(scene: &Scene) -> Vec<String> {
    let body = scene.api.requests().pop().unwrap().body.to_string();
    body.split("sealed-").skip(1).map(|rest| rest.split('"').next().unwrap().to_owned()).collect()
}

#[test]
fn each_api_does_the_job_and_each_request_extends_the_last_byte_for_byte() {
    for api in APIS {
        let scene = working(api, []);
        scene.settings(json!({ "run": { "prices": { "small": { "input": 10, "output": 100, "cachedInput": 1 } } } }));
        let report = scene.done("go", EDITS);
        assert_eq!((&report["result"], scene.read("b.txt").unwrap().as_str()), (&json!("Done."), "乙\n"));
        let (written, cost) = if api == "messages" { (900, 0.031_05) } else { (0, 0.028_8) };
        let usage = json!({
            "reported": true, "input_tokens": 3000, "cached_tokens": 1800, "cache_write_tokens": written,
            "output_tokens": 150, "cost_usd": cost,
        });
        assert_eq!(report["usage"], usage, "{api}");

        let list = if api == "responses" { "input" } else { "messages" };
        let parts = |request: &Request| {
            let mut rest = request.body.clone();
            (rest[list].take().to_string().trim_end_matches(']').to_owned(), rest.to_string())
        };
        for pair in scene.api.requests().windows(2) {
            let (earlier, later) = (parts(&pair[0]), parts(&pair[1]));
            assert!(later.0.starts_with(&earlier.0) && later.0.len() > earlier.0.len(), "{api}");
            assert_eq!(later.1, earlier.1, "{api}");
        }
        let last = scene.api.request(2);
        holds(&last.body, "alpha");
        holds(&last.body, PNG);
        assert_eq!(sealed(&scene), if api == "chat" { vec![] } else { vec!["one", "two"] });
        if api == "responses" {
            assert_eq!((&last.body["store"], &last.body["prompt_cache_key"]), (&json!(false), &report["session_id"]));
            holds(&last.body["input"], r#""phase":"commentary""#);
        } else if api == "messages" {
            assert_eq!((last.headers["x-api-key"].as_str(), &last.body["max_tokens"]), (KEY, &json!(32_000)));
            assert_eq!([&last.body, &last.body["system"][0]].map(|it| &it["cache_control"]["type"]), ["ephemeral"; 2]);
        }
    }
}

#[test]
fn the_vendors_sdks_read_our_stand_in() {
    for api in APIS {
        let scene = Scene::playing([reply(api, "one", "我先看看。", &[reading("a.txt"), reading("b.txt")])]);
        let run = scene.command("node", &[&peer("models/sdk.js"), api, &scene.api.url]).output().unwrap();
        let read: Value = serde_json::from_slice(&run.stdout).unwrap_or_else(|_| panic!("{api}: {run:?}"));
        assert_eq!(read, json!({ "text": "我先看看。", "calls": [reading("a.txt"), reading("b.txt")], "output": 50 }));
    }
}

#[test]
fn our_requests_and_our_stand_ins_events_have_the_vendors_types() {
    let mut source = "import type OpenAI from 'openai';\nimport type Anthropic from '@anthropic-ai/sdk';\n".to_owned();
    let types = [
        ("OpenAI.Chat.ChatCompletionCreateParamsStreaming", "OpenAI.Chat.ChatCompletionChunk"),
        ("OpenAI.Responses.ResponseCreateParamsStreaming", "OpenAI.Responses.ResponseStreamEvent"),
        ("Anthropic.MessageCreateParamsStreaming", "Anthropic.RawMessageStreamEvent"),
    ];
    for (api, (request, event)) in APIS.into_iter().zip(types) {
        let scene = working(api, [reply(api, "four", "Again.", &[])]);
        scene.settings(json!({ "run": { "maxOutputTokens": 9000, "reasoningEffort": "high" } }));
        scene.done("go", EDITS);
        // Another model gets the replies in their other form.
        scene.done("more", &["--continue", "--model", "large"]);
        for sent in &scene.api.requests()[2..] {
            holds(&sent.body, "9000");
            holds(&sent.body, "\"high\"");
            source += &format!("({:#}) satisfies {request};\n", sent.body);
        }
        source += &format!("({:#}) satisfies {event}[];\n", json!(events(api, "one", "a", &[reading("a.txt")])));
    }
    // It lies among the packages, so that they are found.
    let folder = tempfile::tempdir_in(peer("node_modules")).unwrap();
    std::fs::write(folder.path().join("wire.mts"), source).unwrap();
    let mut tsc = std::process::Command::new("node");
    tsc.current_dir(folder.path()).arg(peer("node_modules/typescript/bin/tsc"));
    let run =
        tsc.args(["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "wire.mts"]).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stdout));
}

#[test]
fn reasoning_goes_back_after_a_restart_and_only_where_it_is_still_good() {
    for api in ["responses", "messages"] {
        let more = |mark| reply(api, mark, "Again.", &[]);
        let scene = speaking(
            api,
            [reply(api, "one", "Reading.", &[reading("a.txt")])]
                .into_iter()
                .chain(["two", "three", "four", "five", "summary", "six"].map(more)),
        );
        scene.done("go", &[]);
        scene.done("more", &["--continue"]);
        assert_eq!(sealed(&scene), ["one", "two"], "{api}");
        scene.done("more", &["--continue", "--model", "large"]);
        assert_eq!(sealed(&scene), [""; 0], "{api}");
        holds(&scene.api.request(3).body, "alpha");
        // Claude's is signed together with the tools.
        scene.done("more", &["--continue", "--tools", "read_file"]);
        assert_eq!(sealed(&scene), if api == "messages" { vec![] } else { vec!["one", "two", "three"] });
        scene.done("/compact", &["--continue"]);
        scene.done("more", &["--continue"]);
        assert_eq!(sealed(&scene), [""; 0], "{api}");
    }
}

#[test]
fn a_session_goes_on_in_any_other_api() {
    let mut scene =
        working("chat", [reply("messages", "four", "Again.", &[]), reply("responses", "five", "Again.", &[])]);
    scene.done("go", EDITS);
    for api in ["messages", "responses"] {
        scene.set("CODEDROP_API", api).done("more", &["--continue"]);
        let body = scene.api.requests().pop().unwrap().body.to_string();
        assert_eq!((body.matches("\"call_one0\"").count(), sealed(&scene).len()), (2, 0), "{api}");
    }
}

#[test]
fn a_refusal_that_names_responses_switches_unless_the_user_has_chosen() {
    let refusal = || failure("400 No", "Function tools with reasoning_effort are not supported. Use /v1/responses.");
    let answers = [reply("responses", "one", "Reading.", &[reading("a.txt")]), reply("responses", "two", "Done.", &[])];
    let scene = Scene::playing([refusal()].into_iter().chain(answers));
    assert_eq!(scene.done("go", &[])["result"], "Done.");
    let paths: Vec<_> = scene.api.requests().into_iter().map(|request| request.path).collect();
    assert_eq!(paths, ["chat/completions", "responses", "responses"]);
    holds(speaking("chat", [refusal()]).failed("go", &[]), "/v1/responses");
    holds(speaking("telepathy", []).failed("go", &[]), "CODEDROP_API");
}

#[test]
fn a_dropped_stream_runs_nothing_and_a_wrong_key_loses_no_work() {
    for api in ["responses", "messages"] {
        let making = |path| events(api, path, "Making.", &[("mkdir", json!({ "path": path }))]);
        let dropped = making("dropped");
        let overloaded = json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Overloaded" } });
        let scene = speaking(
            api,
            [
                streamed(&dropped[..dropped.len() - 2]),
                streamed(&[&dropped[..3], &[overloaded]].concat()),
                streamed(&making("whole")),
                failure("401 No", &format!("invalid key {KEY}")),
                reply(api, "last", "Done.", &[]),
            ],
        );
        let report = scene.ask("go", EDITS);
        holds(&report["stderr"], "The connection ended before the reply did");
        holds(&report["stderr"], "Overloaded");
        holds(&report["result"], "Check the key");
        assert!(!report.to_string().contains(KEY));
        assert_eq!(["dropped", "whole"].map(|path| scene.root().join(path).exists()), [false, true]);
        assert_eq!(scene.done("go on", &["--continue"])["result"], "Done.");
        holds(&scene.api.request(4).body, "whole");
    }
}

#[test]
fn extra_fields_are_laid_over_the_body_and_a_projects_need_trust() {
    let scene = Scene::playing([say("a"), say("b")]);
    let fields = json!({ "thinking": { "type": "enabled" }, "stream_options": null });
    scene.settings(json!({ "run": { "maxOutputTokens": 77, "extraBody": fields } }));
    scene.write(".codedrop/settings.json", json!({ "run": { "extraBody": { "store": true } } }).to_string());
    scene.done("go", &[]);
    let body = scene.api.request(0).body;
    assert_eq!(json!([body["thinking"]["type"], body["max_tokens"]]), json!(["enabled", 77]));
    assert_eq!((body.get("stream_options"), body.get("store")), (None, None));
    scene.done("go", &["--trust-project"]);
    assert_eq!(scene.api.request(1).body["store"], true);
}

#[test]
fn only_claude_behind_a_gateway_gets_cache_marks_and_only_until_they_are_refused() {
    let scene = Scene::playing([say("other"), failure("400 No", "cache_control is not permitted"), say("claude")]);
    scene.done("go", &["--model", "openai/small"]);
    assert_eq!(scene.done("go", &["--model", "anthropic/small"])["result"], "claude");
    let marks: Vec<_> =
        scene.api.requests().iter().map(|sent| sent.body.to_string().matches("ephemeral").count()).collect();
    assert_eq!(marks, [0, 2, 0]);
    assert_eq!(scene.api.request(1).body["messages"][0]["content"][0]["cache_control"]["type"], "ephemeral");
}

#[test]
fn a_model_that_takes_no_image_goes_on_without_it() {
    let scene = Scene::playing([read("shot.png"), failure("400 No", "image_url is not supported"), say("done")]);
    scene.write("shot.png", BASE64_STANDARD.decode(PNG).unwrap());
    holds(&scene.done("go", &[])["stderr"], "Going on without the images");
    assert_eq!([1, 2].map(|index| scene.api.request(index).body.to_string().contains(PNG)), [true, false]);
}
