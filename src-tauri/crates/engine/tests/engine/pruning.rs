//! Old and deleted text leaves the database, and a reply still never runs twice.

use codedrop_engine::Options;
use codedrop_engine::view::*;
use serde_json::json;

use crate::desk::*;

const PRIVATE: &str = "a-very-private-line";

fn desk() -> Desk {
    let text = format!("{PRIVATE}\n").repeat(1000);
    Desk::under(Options { mode: Some(Mode::Bypass), ..Options::default() }, &[(".env", &text), ("log", "")])
}

fn database_holds(desk: &Desk, text: &str) -> bool {
    let files = ["codedrop.db", "codedrop.db-wal"].map(|name| std::fs::read(desk.engine.data_dir().join(name)));
    files.iter().flatten().any(|bytes| bytes.windows(text.len()).any(|window| window == text.as_bytes()))
}

#[test]
fn a_turn_past_the_age_limit_loses_its_text_and_keeps_its_id() {
    let desk = desk();
    let old = reply(calls(&[
        json!({"tool": "read_file", "path": ".env"}),
        json!({"tool": "append_file", "path": "log", "content": "once\n"}),
    ]));
    let turn = desk.engine.run(&desk.chat, old.clone()).unwrap();
    desk.engine.delivered(&turn.id).unwrap();
    assert!(database_holds(&desk, PRIVATE));
    let age = "UPDATE turns SET state_json = json_set(state_json, '$.created_at', (state_json ->> 'created_at') - 31 * 86400000)";
    let db = rusqlite::Connection::open(desk.engine.data_dir().join("codedrop.db")).unwrap();
    db.execute_batch(&format!("PRAGMA secure_delete = ON; {age}")).unwrap();
    std::fs::remove_file(desk.engine.data_dir().join("pruned")).unwrap();

    let young = desk.engine.run(&desk.chat, reply(calls(&[json!({"tool": "read_file", "path": "log"})]))).unwrap();
    assert!(!young.pruned && !database_holds(&desk, PRIVATE));
    let again = desk.engine.run(&desk.chat, old).unwrap();
    assert_eq!((&again.id, again.pruned, statuses(&again).as_str()), (&turn.id, true, "ok ok"));
    assert_eq!(desk.read("log"), "once\n");
}

#[test]
fn a_forgotten_conversation_takes_its_subagents_text_along_and_no_other() {
    let mut desk = desk();
    let forgotten = desk.chat.clone();
    let subagent = desk.engine.confine_under(&forgotten, "helper", "Look", None).unwrap();
    desk.engine.add_rule(&desk.project, Verdict::Allow, r"Read(\.env)").unwrap();
    let read = || reply(calls(&[json!({"tool": "read_file", "path": ".env"})]));
    for conversation in [&forgotten, &subagent.conversation] {
        assert_eq!(statuses(&desk.engine.run(conversation, read()).unwrap()), "ok");
    }
    desk.new_chat();
    let other = desk.run(&[json!({"tool": "list_dir"})]);

    desk.engine.forget_conversation(&forgotten).unwrap();
    assert!(!database_holds(&desk, PRIVATE));
    assert_eq!(desk.engine.turn(&other.id).unwrap(), other);
}

#[test]
fn a_turn_whose_end_the_disk_will_not_take_still_ends_and_is_stored_later() {
    let desk = desk();
    let db = rusqlite::Connection::open(desk.engine.data_dir().join("codedrop.db")).unwrap();
    let full = "CREATE TRIGGER full BEFORE UPDATE ON turns WHEN NEW.state_json ->> 'state' = 'done'
                BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END";
    db.execute_batch(full).unwrap();
    let turn =
        desk.engine.run(&desk.chat, reply(calls(&[json!({"tool": "run_command", "command": "exit 3"})]))).unwrap();
    assert_eq!((turn.state, statuses(&turn).as_str()), (TurnState::Done, "error"));
    assert!(desk.engine.claim(&turn.id, "tab").unwrap().granted);

    db.execute_batch("DROP TRIGGER full").unwrap();
    desk.engine.delivered(&turn.id).unwrap();
    let stored: String = db.query_row("SELECT state_json ->> 'delivery' FROM turns", [], |row| row.get(0)).unwrap();
    assert_eq!(stored, "delivered");
}
