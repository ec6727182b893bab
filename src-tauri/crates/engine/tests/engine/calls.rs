//! A call of an MCP client, whose turn is stored as late as is safe.

use codedrop_engine::Options;
use codedrop_engine::view::*;
use serde_json::json;

use crate::desk::{Desk, calls, until};

fn connected() -> (Desk, String) {
    let desk = Desk::under(Options { mode: Some(Mode::Bypass), ..Options::default() }, &[("a.txt", "old\n")]);
    let new = NewConversation { project: desk.project.clone(), ..Default::default() };
    let conversation = desk.engine.open_conversation(Door::Mcp, &new).unwrap();
    (desk, conversation)
}

#[test]
fn each_call_is_on_record_once_by_the_time_of_its_answer() {
    let (desk, conversation) = connected();
    let list = [
        (json!({"tool": "read_file", "path": "a.txt"}), Status::Ok, UndoState::None),
        (json!({"tool": "read_file", "path": "missing"}), Status::Error, UndoState::None),
        (
            json!({"tool": "edit_file", "path": "a.txt", "search": "old", "replace": "new"}),
            Status::Ok,
            UndoState::Available,
        ),
        (json!({"tool": "show_history"}), Status::Ok, UndoState::None),
    ];
    for (count, (call, status, undo)) in list.into_iter().enumerate() {
        let result = desk.engine.run_call(&conversation, calls(&[call]), |_| ()).unwrap().result.unwrap();
        let turns = desk.engine.turns(&conversation).unwrap();
        let Turn { state, results, .. } = &turns[count];
        assert_eq!((turns.len(), *state, turns[count].undo, result.status), (count + 1, TurnState::Done, undo, status));
        assert_eq!(*results, [result]);
    }
}

#[test]
fn a_command_is_on_record_while_it_runs() {
    let (desk, conversation) = connected();
    let text = calls(&[json!({"tool": "run_command", "command": "echo x > began; sleep 100", "timeout": 120})]);
    std::thread::scope(|scope| {
        let running = scope.spawn(|| desk.engine.run_call(&conversation, text, |_| ()));
        until("the command", || desk.path("began").exists().then_some(()));
        let turn = desk.engine.turns(&conversation).unwrap().remove(0);
        assert_eq!(turn.state, TurnState::Running);
        desk.engine.cancel_turn(&turn.id).unwrap();
        assert_ne!(running.join().unwrap().unwrap().result.unwrap().status, Status::Ok);
    });
}
