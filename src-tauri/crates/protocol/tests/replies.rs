//! Replies as models write them, and the calls that they hold.
#![allow(clippy::unwrap_used)]

use codedrop_protocol::*;
use proptest::prelude::*;
use serde_json::{Value, json};

fn calls(reply: &str) -> Vec<FoundCall> {
    let path = || Arg::required("path", ArgKind::Path);
    let text = |name| Arg::optional(name, ArgKind::Text);
    let tools = [
        Declaration::new("read_file", Class::Read, "").arg(path()).arg(Arg::optional("start_line", ArgKind::Integer)),
        Declaration::new("read_many", Class::Read, "").arg(Arg::required("paths", ArgKind::Paths).also(&["path"])),
        Declaration::new("write_file", Class::Change, "")
            .arg(path())
            .arg(Arg::required("content", ArgKind::Text))
            .body(Body::Content("content")),
        Declaration::new("edit_file", Class::Change, "")
            .arg(path())
            .arg(text("search"))
            .arg(text("replace"))
            .body(Body::Sections),
    ];
    parse(reply, &tools.iter().collect::<Vec<_>>()).calls
}

#[track_caller]
fn check(reply: &str, expected: Value) {
    let found: Vec<_> = calls(reply).into_iter().map(|found| Value::Object(found.call.unwrap().args)).collect();
    assert_eq!(Value::from(found), expected);
}

#[track_caller]
fn check_fault(reply: &str, fault: &str) {
    let correction = calls(reply).remove(0).call.unwrap_err();
    assert!(correction.contains(fault) && correction.contains("```codedrop"), "{correction}");
}

const WRITE: &str = "```codedrop\ntool: write_file\npath: a.txt\n```\n";
const EDIT: &str = "```codedrop\ntool: edit_file\npath: a.txt\n```\n";
const READ: &str = "```codedrop\ntool: read_file\npath: a\n```\n";

#[test]
fn a_call_may_use_tildes_a_bom_or_a_list_marker() {
    check("\u{feff}~~~CodeDrop\n\ntool: read_file\n\npath: 'a b'\n~~~", json!([{"path": "a b"}]));
    check(
        "- ```codedrop\n  tool: read_file\n  path: a\n  start_line: 3\n  ```",
        json!([{"path": "a", "start_line": 3}]),
    );
}

#[test]
fn paths_come_repeated_listed_or_in_json() {
    for keys in ["path: a\npath: b", "paths:\n  - a\n  - b", "paths: [\"a\", \"b\"]"] {
        check(&format!("```codedrop\ntool: read_many\n{keys}\n```"), json!([{"paths": ["a", "b"]}]));
    }
}

#[test]
fn values_run_on_until_the_next_key() {
    let reply = "```codedrop\ntool: edit_file\nsearch: a:\n  path: b\n\nreplace:\nc\nd\npath: f\n```";
    check(reply, json!([{"search": "a:\n  path: b", "replace": "c\nd", "path": "f"}]));
}

#[test]
fn content_that_looks_like_a_call_is_content() {
    let content = "tool: read_file\npath: b\n";
    check(&format!("{WRITE}```yaml\n{content}```"), json!([{"path": "a.txt", "content": content}]));
}

#[test]
fn an_untagged_call_is_not_the_content_of_the_one_before() {
    let found = calls("```\ntool: write_file\npath: a\n```\n```\ntool: read_file\npath: b\n```");
    assert!(found[0].call.is_err() && found[1].call.is_ok());
}

#[test]
fn examples_and_thoughts_are_not_calls() {
    check(&format!("```markdown\n{READ}\n{READ}```\n"), json!([]));
    check(&format!("<think>\n{READ}"), json!([]));
    check(&format!("{READ}</think>\nDone."), json!([]));
    check("> ```codedrop\n> tool: read_file\n> path: a\n> ```", json!([]));
    check(&format!("The `<think>` tag:\n{READ}"), json!([{"path": "a"}]));
    check(&format!("<think>hm</think>{READ}"), json!([{"path": "a"}]));
}

#[test]
fn thinking_tags_in_content_are_content() {
    check(
        &format!("{WRITE}````\n<think>\n</think>\n````"),
        json!([{"path": "a.txt", "content": "<think>\n</think>\n"}]),
    );
}

#[test]
fn a_block_for_the_reader_may_follow_content() {
    check(&format!("{WRITE}```\nx\n```\nThen run:\n```\nmake\n```"), json!([{"path": "a.txt", "content": "x\n"}]));
}

#[test]
fn sections_in_adjacent_blocks_belong_to_one_call() {
    let section = "````\n<<<<<<< SEARCH\na\n=======\n>>>>>>> REPLACE\n````\n";
    let call = calls(&format!("{EDIT}{section}\n{section}")).remove(0).call.unwrap();
    assert_eq!(call.sections, vec![Section { search: "a\n".into(), replace: String::new() }; 2]);
    check_fault(&format!("{EDIT}{section}And in b.txt:\n{section}"), "no call of its own");
}

#[test]
fn faults_are_named_with_the_right_form() {
    check_fault("```codedrop\ntool: read_file\n```", "`path` is missing");
    check_fault("```codedrop\ntool: read_file\npath: a\nstart_line: x\n```", "whole number");
    check_fault("```codedrop\ntool: read_file\npath: a\ntool: read_file\n```", "given twice");
    check_fault("```codedrop\ntool: write_file\npath: a\nappend: true\n```\n```\nx\n```", "no argument `append`");
    check_fault("```codedrop\ntool: edit_file\npath: a\nsearch: a\n```", "together");
    check_fault("```codedrop\ntool: edit_file\npath: a\nsearch: a\nreplace: b\nsearch: c\nreplace: d\n```", "twice");
    check_fault("```codedrop\n{\"tool\": \"read_file\", \n```", "JSON");
    check_fault("```codedrop\ntool: read_file\npath: a", "not closed");
    check_fault(&format!("```js\nunclosed\n{READ}"), "not closed");
    check_fault(&format!("{WRITE}```py\ns = '''\n```\ncode()\n```\n'''\n```"), "longer fence");
    check_fault(&format!("{EDIT}````\n<<<<<<< SEARCH\na\n=======\nb\n=======\nc\n>>>>>>> REPLACE\n````"), "{\"tool\"");
    check_fault(&format!("{EDIT}````\n<<<<<<< SEARCH\na\n=======\nb\n````"), "REPLACE");
    check_fault("<｜｜DSML｜｜invoke name=\"read_file\">", "DSML");
}

fn outcome(output: Output) -> Outcome {
    Outcome { tool: "read_file".into(), summary: "a".into(), status: Status::Ok, partial: false, output }
}

#[test]
fn a_cut_read_names_the_next_line_and_spares_short_results() {
    let long: String = (1..=999).map(|n| format!("line {n}\n")).collect();
    let read = |text: &str| outcome(Output::default().quote(text, Rest::Lines { first: 1, more: None }));
    let message = report("t", &[read(&long), read("short\n")], 1000);
    let next: usize = message.split("start_line: ").nth(1).unwrap().split('`').next().unwrap().parse().unwrap();
    assert!(message.len() <= 1000 && message.contains("short\n"));
    assert!(message.contains(&format!("line {}\n````", next - 1)), "{message}");
}

#[test]
fn a_heading_names_the_lines_that_are_shown() {
    let long: String = (11..=999).map(|n| format!("line {n}\n")).collect();
    let output = Output::default().heading("a, ", " of 999:").quote(long, Rest::Lines { first: 11, more: None });
    assert!(output.render().starts_with("a, lines 11-999 of 999:\n"));
    let message = report("t", &[outcome(output)], 1000);
    let last = message.split("a, lines 11-").nth(1).unwrap().split(' ').next().unwrap();
    assert!(last != "999" && message.contains(&format!("line {last}\n````")), "{message}");
}

#[test]
fn a_read_names_the_arguments_that_it_does_without() {
    let call = calls("```codedrop\ntool: read_file\npath: a\ntail: 2\nreason: to see\n```").remove(0).call.unwrap();
    assert_eq!(call.unknown_arguments().unwrap(), "Not used: `tail`. read_file takes path, start_line?.");
    assert_eq!(calls(READ).remove(0).call.unwrap().unknown_arguments(), None);
}

#[test]
fn a_value_is_never_read_as_a_template() {
    assert_eq!(prompt::fill("{{a}} {{b}}", &[("a", "{{b}}"), ("b", "x")]), "{{b}} x");
}

fn tricky_text() -> impl Strategy<Value = String> {
    let bits = [
        "```",
        "````",
        "~~~",
        "codedrop",
        "\n",
        "\n",
        "\r\n",
        " ",
        "\t",
        "tool: ",
        "read_file",
        "write_file",
        "edit_file",
        "path: a",
        "search: |",
        "content:",
        "<think>",
        "</think>",
        "中",
        "：",
        "{",
        "- ",
        "\u{3000}",
        "=======",
        "[Tool Result]",
        "<tool_call>",
        "<function=read_file>",
        "<read_file>",
        "*** Begin Patch",
        "<<<<<<< SEARCH",
        "`",
    ];
    let bit = prop_oneof![9 => proptest::sample::select(bits.to_vec()).prop_map(String::from), 1 => ".{0,4}"];
    proptest::collection::vec(bit, 0..40).prop_map(|bits| bits.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn fenced_content_comes_back_exactly(text in tricky_text()) {
        let content = text + "\n";
        check(&format!("{WRITE}{}\n{READ}", fenced(&content)), json!([{"path": "a.txt", "content": content}, {"path": "a"}]));
    }

    #[test]
    fn any_text_parses_to_calls_in_order(text in tricky_text(), start in prop_oneof![Just(""), Just("```codedrop\ntool: edit_file\n")]) {
        let found = calls(&format!("{start}{text}"));
        prop_assert!(found.is_sorted_by_key(|found| found.block));
    }

    #[test]
    fn a_result_fits_its_limit_and_holds_no_call(texts in proptest::collection::vec(tricky_text(), 1..30), limit in 200..3000_usize) {
        let outcomes: Vec<_> = texts.iter().map(|text| outcome(Output::default().quote(text, Rest::Lines { first: 1, more: None }))).collect();
        let message = report("t", &outcomes, limit);
        prop_assert!(message.len() <= limit && message.starts_with("[Tool Result]"));
        prop_assert!(calls(&message).iter().all(|found| found.call.is_err()));
    }
}
