//! What real servers are reported to do.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::api::*;
use crate::scene::{EDITS, KEY, Scene, holds};

fn call(call: Value) -> Value {
    json!({ "tool_calls": [call] })
}

/// Runs a reply that must read `a.txt` and then `b.txt`, and gives the request that carries the results.
fn reads_both(deltas: &[Value]) -> Request {
    let scene = Scene::playing([stream(deltas), say("done")]);
    scene.write("b.txt", "beta\n");
    scene.done("go", &[]);
    let request = scene.api.request(1);
    assert_eq!(request.messages().len(), 5);
    holds(request.text(1), "alpha");
    holds(request.text(0), "beta");
    request
}

#[test]
fn a_new_id_starts_a_call_whatever_the_index() {
    for index in [Value::Null, json!(0)] {
        reads_both(&[
            call(json!({ "index": index, "id": "x", "function": { "name": "read_file", "arguments": "{\"path\":" } })),
            call(json!({ "index": index, "function": { "arguments": "\"a.txt\"}" } })),
            call(json!({ "index": index, "id": "y", "function": { "name": "read_file", "arguments": "{\"path\":" } })),
            call(json!({ "index": index, "id": "y", "function": { "arguments": "\"b.txt\"}" } })),
        ]);
    }
}

#[test]
fn arguments_may_be_objects_and_calls_may_have_neither_id_nor_index() {
    let request = reads_both(
        &["a.txt", "b.txt"]
            .map(|path| call(json!({ "function": { "name": "read_file", "arguments": { "path": path } } }))),
    );
    let calls = &request.messages()[2]["tool_calls"];
    assert_ne!(calls[0]["id"], calls[1]["id"]);
}

#[test]
fn interleaved_deltas_with_empty_names_and_ids_join_by_index() {
    let part = |index, name, arguments| {
        call(json!({ "index": index, "id": "", "function": { "name": name, "arguments": arguments } }))
    };
    reads_both(&[
        part(0, "read_file", ""),
        part(1, "read_file", "{\"path\":"),
        part(0, "", "{\"path\":\"a.txt\"}"),
        part(1, "", "\"b.txt\"}"),
    ]);
}

#[test]
fn cut_off_arguments_are_an_error_and_hold_back_the_changes_beside_them() {
    let write = |id, arguments| call(json!({ "id": id, "function": { "name": "write_file", "arguments": arguments } }));
    let reply =
        stream(&[write("x", r#"{"path":"b.txt","content":"b"}"#), write("y", r#"{"path":"c.txt","content":"c"#)]);
    let scene = Scene::playing([reply, say("sorry")]);
    scene.done("go", EDITS);
    holds(scene.api.request(1).text(0), "error: The arguments are not one whole JSON object");
    holds(scene.api.request(1).text(1), "skipped");
    assert_eq!((scene.read("b.txt"), scene.read("c.txt")), (None, None));
}

#[test]
fn empty_arguments_are_an_empty_object() {
    let scene = Scene::playing([
        stream(&[call(json!({ "id": "x", "function": { "name": "list_dir", "arguments": "" } }))]),
        say("ok"),
    ]);
    scene.done("go", &[]);
    holds(scene.api.request(1).text(0), "a.txt");
}

#[test]
fn comments_alone_do_not_keep_a_request_alive() {
    let mut scene = Scene::with(Api::answering(|_| raw("").endless()));
    holds(scene.set("CODEDROP_MODEL_TIMEOUT", "1").failed("go", &[]), "sent nothing for 1 s");
}

#[test]
fn split_characters_comments_and_a_last_chunk_of_usage_are_read() {
    let scene = Scene::playing([say("你好，世界 🦊").using(1000, 500)]);
    scene.settings(json!({ "run": { "prices": { "small": { "input": 2, "output": 10 } } } }));
    let report = scene.done("go", &[]);
    assert_eq!(report["result"], "你好，世界 🦊");
    let usage = ["reported", "input_tokens", "output_tokens", "cost_usd"].map(|name| report["usage"][name].clone());
    assert_eq!(json!(usage), json!([true, 1000, 500, 0.007]));
}

#[test]
fn an_error_event_or_a_dropped_connection_drops_the_pending_calls() {
    let pending =
        delta(call(json!({ "id": "x", "function": { "name": "mkdir", "arguments": "{\"path\":\"made\"}" } })));
    let error = json!({ "error": { "code": 502, "message": "upstream broke" } });
    let scene = Scene::playing([unfinished(&[pending.clone(), error]), unfinished(&[pending]), say("third time")]);
    let report = scene.done("go", EDITS);
    assert_eq!(report["result"], "third time");
    holds(&report["stderr"], "upstream broke");
    assert!(!scene.root().join("made").exists());
    assert_eq!(scene.api.request(2).body, scene.api.request(0).body);
}

#[test]
fn reasoning_and_unknown_fields_go_back_to_their_server_alone_even_after_a_restart() {
    let detail = |text| json!({ "reasoning_details": [{ "type": "reasoning.text", "index": 0, "text": text }] });
    let signed = json!({ "id": "x", "function": { "name": "list_dir" }, "extra_content": { "signature": "s" } });
    let first = stream(&[json!({ "reasoning_content": "" }), detail("one "), detail("two"), call(signed)]);
    let second = stream(&[json!({ "reasoning_content": "hmm" }), json!({ "content": "done" })]);
    let mut scene = Scene::playing([first, second, say("again")]);
    assert_eq!(scene.done("go", &[])["result"], "done");
    scene.done("more", &["--continue"]);
    for request in [scene.api.request(1), scene.api.request(2)] {
        let sent = &request.messages()[2];
        assert_eq!(sent["reasoning_content"], "");
        assert_eq!(sent["reasoning_details"], detail("one two")["reasoning_details"]);
        assert_eq!(sent["tool_calls"][0]["extra_content"]["signature"], "s");
    }
    assert_eq!(scene.api.request(2).messages()[4]["reasoning_content"], "hmm");
    let other = Api::playing([say("elsewhere")]);
    scene.set("OPENAI_BASE_URL", &other.url).done("more", &["--continue"]);
    let sent = other.request(0).body["messages"].to_string();
    assert!(!sent.contains("reasoning_") && !sent.contains("extra_content"), "{sent}");
}

#[test]
fn thinking_in_tags_is_no_part_of_the_answer() {
    let scene =
        Scene::playing([stream(&["<thi", "nk>a < b</th", "ink>\n\nyes"].map(|text| json!({ "content": text })))]);
    assert_eq!(scene.done("go", &[])["result"], "yes");
}

#[test]
fn a_temperature_and_extra_headers_are_sent_only_when_set() {
    let mut scene = Scene::playing([say("a"), say("b")]);
    scene.done("go", &[]);
    scene.set("OPENAI_TEMPERATURE", "0.5").set("OPENAI_EXTRA_HEADERS", r#"{"X-Team": "7"}"#).done("go", &[]);
    assert_eq!(scene.api.request(0).body.get("temperature"), None);
    assert_eq!(scene.api.request(1).body["temperature"], 0.5);
    assert_eq!(scene.api.request(1).headers["x-team"], "7");
}

#[test]
fn retry_after_is_followed_in_seconds_or_as_a_date() {
    let past = httpdate::fmt_http_date(SystemTime::now() - Duration::from_secs(60));
    let scene = Scene::playing([
        failure("429 Slow\r\nRetry-After: 1", "slow down"),
        failure(&format!("503 Busy\r\nRetry-After: {past}"), "busy"),
        say("at last"),
    ]);
    let report = scene.done("go", &[]);
    holds(&report["stderr"], "slow down. Trying again in 1.0 s.");
    holds(&report["stderr"], "busy. Trying again in 0.0 s.");
}

#[test]
fn retries_end() {
    let scene = Scene::with(Api::answering(|_| failure("500 Oops\r\nRetry-After: 0", "broken")));
    holds(scene.failed("go", &[]), "500: broken");
    assert_eq!(scene.api.requests().len(), 5);
}

#[test]
fn a_bad_key_or_an_empty_account_is_not_retried_and_the_key_is_not_repeated() {
    for (status, remedy) in [("401 No", "Check the key"), ("402 Pay", "balance")] {
        let scene = Scene::playing([failure(status, &format!("refused {KEY}"))]);
        let message = scene.failed("go", &[]);
        holds(&message, remedy);
        assert!(!message.contains(KEY));
        assert_eq!(scene.api.requests().len(), 1);
    }
}

#[test]
fn each_kind_of_overflow_is_compacted_and_tried_once_more() {
    let signs = [
        "context_length_exceeded",
        "exceed_context_size_error",
        "Prompt is too long",
        "maximum context length",
        "exceeded model token limit",
        "Range of input length should be [1, 30720]",
        "The input token count (1200000) exceeds the maximum number of tokens allowed",
        "This model's maximum prompt length is 131072",
        "Your input exceeds the context window of this model",
        "prompt too long; exceeded max context length by 100918 tokens",
        "Prompt exceeds max length",
        "invalid params, context window exceeds limit",
        "Please reduce the length of the messages or completion",
        "The number of tokens to keep from the initial prompt is greater than the context length",
        "The model is loaded with context length of only 4096 tokens",
        "Context size has been exceeded",
    ];
    for overflow in signs.map(|sign| failure("400 No", sign)).into_iter().chain([failure("413 Large", "")]) {
        let scene = Scene::playing([read("a.txt"), overflow, say("the summary"), say("done")]);
        assert_eq!(scene.done("go", &[])["result"], "done");
        holds(scene.api.request(3).text(0), "the summary");
    }
    let inside_200 = unfinished(&[json!({ "error": { "message": "Context size has been exceeded" } })]);
    for overflow in [vec![inside_200], vec![raw(""), raw("")]] {
        let scene = Scene::playing([vec![read("a.txt")], overflow, vec![say("the summary"), say("done")]].concat());
        assert_eq!(scene.done("go", &[])["result"], "done");
    }
    let scene = Scene::playing([failure("429 Slow\r\nRetry-After: 0", "Too many tokens, please wait"), say("done")]);
    assert_eq!(scene.done("go", &[])["result"], "done");
    let overflow = || failure("413 Large", "");
    let scene = Scene::playing([read("a.txt"), overflow(), say("the summary"), overflow()]);
    holds(scene.failed("go", &[]), "too long for the model");
}

#[test]
fn a_server_that_counts_far_too_few_tokens_is_suspected() {
    let scene = Scene::playing([say("ok").using(4096, 1)]);
    let output = scene.run(&["-p", "sum up"], "word ".repeat(12_000).as_bytes());
    holds(String::from_utf8_lossy(&output.stderr), "counted 4096 tokens");
}

#[test]
fn a_server_may_refuse_stream_options_or_not_stream_at_all() {
    let whole = json!({ "choices": [{ "message": { "role": "assistant", "content": "whole" } }] });
    let scene = Scene::playing([failure("422 No", "stream_options is not permitted"), json_answer("200 OK", whole)]);
    assert_eq!(scene.done("go", &[])["result"], "whole");
    assert_eq!(scene.api.request(1).body.get("stream_options"), None);
}

#[test]
fn loopback_goes_past_the_proxy() {
    let (mut scene, proxy) = (Scene::playing([say("direct")]), Api::playing([]));
    assert_eq!(scene.set("HTTP_PROXY", proxy.url.trim_end_matches("/v1")).done("go", &[])["result"], "direct");
}
