//! An overwrite never loses text that the model was not shown.

use codedrop_engine::Options;
use codedrop_engine::view::*;
use serde_json::{Value, json};

use crate::desk::*;

fn lines(range: std::ops::RangeInclusive<u32>) -> String {
    range.map(|number| format!("line number {number}\n")).collect()
}

fn desk() -> Desk {
    Desk::under(Options { mode: Some(Mode::AcceptEdits), ..Options::default() }, &[("a.txt", &lines(1..=700))])
}

fn read(first: u32, last: u32) -> Value {
    json!({"tool": "read_file", "path": "a.txt", "start_line": first, "end_line": last})
}

fn write(content: &str) -> Value {
    json!({"tool": "write_file", "path": "a.txt", "content": content})
}

fn edit(path: &str) -> Value {
    json!({"tool": "edit_file", "path": path, "search": "line number 7\n", "replace": "seven\n"})
}

#[test]
fn a_file_that_was_read_in_part_keeps_the_rest() {
    let desk = desk();
    desk.run(&[read(1, 100)]);
    let refused = desk.run(&[write(&lines(1..=100))]);
    assert_eq!(statuses(&refused), "error");
    assert!(
        refused.results[0].output.contains("lose 600 lines") && refused.results[0].output.contains("`start_line: 101`")
    );
    assert_eq!(desk.read("a.txt"), lines(1..=700));
    assert_eq!(statuses(&desk.run(&[write(&lines(50..=700))])), "ok");
}

#[test]
fn parts_that_add_up_to_the_file_count_as_all_of_it() {
    let desk = desk();
    desk.run(&[read(301, 700)]);
    desk.run(&[read(1, 300), edit("a.txt")]);
    assert_eq!(statuses(&desk.run(&[write("short\n")])), "ok");
}

#[test]
fn a_read_that_the_message_cuts_short_counts_as_a_part() {
    let desk = desk();
    let limits = Some(Limits { message_bytes: Some(4000), site_chars: None });
    let turn = desk.engine.run(&desk.chat, Reply { limits, ..reply(calls(&[read(1, 700)])) }).unwrap();
    let shown = turn.message.unwrap().matches("line number").count();
    let refused = desk.run(&[write(&lines(1..=10))]);
    assert!(refused.results[0].output.contains(&format!("`start_line: {}`", shown + 1)), "{refused:?}");
}

#[test]
fn neither_an_edit_nor_a_rename_nor_a_glance_shows_the_model_what_the_user_added() {
    let rename = |path, to| json!({"tool": "rename_file", "path": path, "to": to});
    let between: [&[Value]; 3] = [&[edit("a.txt")], &[rename("a.txt", "b.txt")], &[read(1, 5)]];
    for calls in between {
        let desk = desk();
        desk.run(&[read(1, 700)]);
        desk.write("a.txt", lines(1..=700) + "the user's own\n");
        assert_eq!(statuses(&desk.run(calls)), "ok");
        let path = if desk.path("b.txt").exists() { "b.txt" } else { "a.txt" };
        let turn = desk.run(&[json!({"tool": "write_file", "path": path, "content": lines(1..=700)})]);
        assert!(statuses(&turn) == "error" && desk.read(path).contains("the user's own"), "{calls:?}");
    }
}
