//! Every result, undo and note reaches the model exactly once, with the next message.

use codedrop_engine::view::*;
use serde_json::{Value, json};

use crate::desk::*;

fn write(path: &str) -> Value {
    json!({"tool": "write_file", "path": path, "content": "text\n"})
}

fn list() -> Value {
    json!({"tool": "list_dir", "path": "empty"})
}

/// A chat whose tab confirms what it sends, as the extension does.
fn chat() -> Desk {
    let mut desk = Desk::with(&[("a", "one\n")]);
    std::fs::create_dir(desk.path("empty")).unwrap();
    desk.engine.set_mode(&desk.project, Some(Mode::Bypass)).unwrap();
    let new = NewConversation { project: desk.project.clone(), site: Some("Chat".into()), ..Default::default() };
    desk.chat = desk.engine.open_conversation(Door::Browser, &new).unwrap();
    desk
}

fn sent(desk: &Desk, calls: &[Value]) -> String {
    desk.engine.delivered(&desk.run(calls).id).unwrap().message.unwrap()
}

fn undo(desk: &Desk) {
    let last = Rewind::UndoLast { count: 1, conversation: None };
    desk.engine.rewind(&desk.project, &last, &RewindChoice::default()).unwrap();
}

#[test]
fn what_a_stopped_turn_did_goes_with_the_next_request_and_with_no_later_message() {
    let desk = chat();
    let turn =
        desk.send(&[write("landed.txt"), json!({"tool": "run_command", "command": "echo x > began; sleep 100"})]);
    until("the command", || desk.path("began").exists().then_some(()));
    assert_eq!(desk.engine.turn(&turn).unwrap().acting, 1);
    desk.engine.cancel_turn(&turn).unwrap();
    let stopped = desk.done(&turn);
    assert_eq!((stopped.delivery, stopped.stopped), (Delivery::None, vec![1]));

    let message = desk.engine.follow_up(&desk.chat, "Go on").unwrap();
    assert!(message.contains("write_file landed.txt: ok") && message.contains("The user stopped it"), "{message}");
    assert!(message.ends_with("Go on") && !message.contains("[Tool Result]"), "{message}");
    assert_eq!(desk.engine.follow_up(&desk.chat, "Again").unwrap(), "Again");
    assert!(!sent(&desk, &[list()]).contains("landed"));
}

#[test]
fn a_result_that_the_user_talked_past_goes_with_the_next_result() {
    let desk = chat();
    desk.run(&[write("first.txt")]);
    // This one is not sent either, and must not lose what it carries.
    assert!(desk.run(&[write("second.txt")]).message.unwrap().contains("first.txt: ok"));
    let message = sent(&desk, &[list()]);
    assert_eq!((message.matches("first.txt: ok").count(), message.matches("second.txt: ok").count()), (1, 1));
    assert!(message.starts_with("[Tool Result]") && !sent(&desk, &[list()]).contains(".txt"));
}

#[test]
fn a_result_is_not_told_again_if_a_reply_answers_it_or_its_door_confirms_nothing() {
    let mut desk = chat();
    let turn = desk.run(&[write("first.txt")]);
    let answer = Reply { answers: Some(format!("[Tool Result] turn {}", turn.id)), ..reply(calls(&[list()])) };
    assert!(!desk.engine.run(&desk.chat, answer).unwrap().message.unwrap().contains("first.txt"));

    desk.new_chat();
    desk.run(&[write("second.txt")]);
    assert!(!desk.run(&[list()]).message.unwrap().contains("second.txt"));
}

#[test]
fn an_undo_is_told_once_by_whichever_message_comes_next() {
    let desk = chat();
    let is_told = |message: &str| message.contains("The user undid") && message.contains("b.txt");
    let next_messages: [&dyn Fn() -> String; 3] =
        [&|| sent(&desk, &[list()]), &|| desk.engine.follow_up(&desk.chat, "Next").unwrap(), &|| {
            desk.engine.reminder(&desk.chat).unwrap()
        }];
    for next in next_messages {
        sent(&desk, &[write("b.txt")]);
        undo(&desk);
        assert!(desk.engine.has_news(&desk.chat).unwrap() && is_told(&next()));
        assert!(!desk.engine.has_news(&desk.chat).unwrap() && !is_told(&next()));
    }

    let waiting = desk.run(&[write("b.txt")]).id;
    undo(&desk);
    assert!(is_told(&desk.engine.turn(&waiting).unwrap().message.unwrap()));
    assert_eq!(desk.engine.follow_up(&desk.chat, "Next").unwrap(), "Next");
}

#[test]
fn news_stays_until_its_receipt_comes_back() {
    let desk = chat();
    sent(&desk, &[write("b.txt")]);
    undo(&desk);
    let lost = desk.engine.prepare_follow_up(&desk.chat, "Next").unwrap();
    assert_eq!(desk.engine.prepare_follow_up(&desk.chat, "Next").unwrap(), lost);
    desk.engine.rewind(&desk.project, &Rewind::RedoLast { count: 1 }, &RewindChoice::default()).unwrap();
    desk.engine.told(&desk.chat, &lost.receipt.unwrap()).unwrap();
    let message = desk.engine.follow_up(&desk.chat, "Next").unwrap();
    assert!(message.contains("The user redid") && !message.contains("undid"), "{message}");
}

#[test]
fn a_chat_that_continues_another_hears_of_its_undos_before_and_after() {
    let desk = chat();
    sent(&desk, &[write("kept.txt")]);
    sent(&desk, &[write("gone.txt")]);
    undo(&desk);
    let new =
        NewConversation { project: desk.project.clone(), continues: Some(desk.chat.clone()), ..Default::default() };
    let opening = desk.engine.start_conversation(Door::Browser, new).unwrap();
    assert!(opening.message.contains("before you rely on them: gone.txt"), "{}", opening.message);
    undo(&desk);
    let message = desk.engine.follow_up(&opening.id, "Next").unwrap();
    assert!(message.contains("kept.txt") && !message.contains("gone.txt"), "{message}");
}

#[test]
fn an_mcp_client_hears_of_an_undo_with_its_next_result() {
    let desk = chat();
    let new = NewConversation { project: desk.project.clone(), ..Default::default() };
    let client = desk.engine.open_conversation(Door::Mcp, &new).unwrap();
    let call =
        |name, arguments| desk.engine.run_bound(&client, codedrop_engine::bind(name, arguments), |_| ()).unwrap();
    call("mkdir", json!({"path": "made"}));
    undo(&desk);
    let told = [(); 2].map(|()| call("list_dir", json!({})).result.unwrap().output.contains("The user undid"));
    assert_eq!(told, [true, false]);
}

#[test]
fn a_note_goes_unfenced_with_a_yes_and_with_a_no() {
    let desk = Desk::with(&[]);
    let turn = desk.send(&[write("b.txt")]);
    desk.approve(Choice { note: Some("Name it better".into()), ..Choice::default() });
    assert!(desk.done(&turn).message.unwrap().ends_with("to follow:\nName it better"));
    let turn = desk.send(&[write("c.txt")]);
    desk.reject("Not that one");
    assert!(desk.done(&turn).message.unwrap().ends_with("to follow:\nNot that one"));
}

#[test]
fn a_turn_counts_how_often_a_call_has_failed_since_the_last_change_or_request() {
    let desk = chat();
    let fail = || desk.run(&[json!({"tool": "edit_file", "path": "a", "search": "absent", "replace": "x"})]).repeats;
    assert_eq!([fail(), desk.run(&[list()]).repeats, fail(), fail()], [1, 0, 2, 3]);
    desk.run(&[write("b.txt")]);
    assert_eq!([fail(), fail()], [1, 2]);
    desk.engine.follow_up(&desk.chat, "Try again").unwrap();
    assert_eq!(fail(), 1);
}

fn queued(desk: &Desk) -> Vec<String> {
    desk.engine.queued_requests(&desk.chat).unwrap().into_iter().map(|queued| queued.request).collect()
}

fn withdraw_first(desk: &Desk) -> Result<String, ErrorCode> {
    let first = desk.engine.queued_requests(&desk.chat).unwrap()[0].id;
    desk.engine.withdraw_request(&desk.chat, first).map_err(|error| error.code)
}

#[test]
fn a_request_typed_during_a_command_goes_once_with_its_result_and_with_the_files_as_they_are_then() {
    let desk = chat();
    let command = if cfg!(windows) {
        "echo x > began; while (!(Test-Path go)) { sleep 0.05 }; Set-Content a \"changed`n\" -NoNewline"
    } else {
        "echo x > began; until [ -e go ]; do sleep 0.05; done; echo changed > a"
    };
    let turn = desk.send(&[json!({"tool": "run_command", "command": command})]);
    until("the command", || desk.path("began").exists().then_some(()));
    for request in ["Not this", "也看看 @a", " 也看看 @a\n"] {
        desk.engine.steer(&desk.chat, request).unwrap();
    }
    assert_eq!(withdraw_first(&desk).unwrap(), "Not this");
    assert_eq!(queued(&desk), ["也看看 @a"]);
    desk.write("go", "");

    let message = desk.done(&turn).message.unwrap();
    let (_, steered) = message.split_once("to follow:\n也看看 @a").unwrap();
    assert!(steered.contains("changed") && !message.contains("Not this"), "{message}");
    assert_eq!(desk.engine.prepare_queued(&desk.chat).unwrap(), None);
    desk.engine.delivered(&turn).unwrap();
    assert!(queued(&desk).is_empty() && !sent(&desk, &[list()]).contains("也看看"));
}

#[test]
fn a_request_can_be_withdrawn_from_a_result_until_a_tab_claims_that() {
    let desk = chat();
    desk.engine.steer(&desk.chat, "First").unwrap();
    desk.engine.steer(&desk.chat, "Second").unwrap();
    let turn = desk.run(&[list()]).id;
    assert_eq!(withdraw_first(&desk).unwrap(), "First");
    let message = desk.engine.claim(&turn, "tab").unwrap().turn.message.unwrap();
    assert!(message.ends_with("Second") && !message.contains("First"), "{message}");
    assert!(desk.engine.queued_requests(&desk.chat).unwrap()[0].leaving);
    assert_eq!(withdraw_first(&desk), Err(ErrorCode::Stale));

    desk.engine.steer(&desk.chat, "Third").unwrap();
    let behind = desk.engine.prepare_queued(&desk.chat).unwrap().unwrap();
    assert!(behind.message.ends_with("to follow:\nThird") && !behind.message.contains("Second"), "{behind:?}");
    desk.engine.delivered(&turn).unwrap();
    desk.engine.told(&desk.chat, &behind.receipt.unwrap()).unwrap();
    assert!(queued(&desk).is_empty());
}

#[test]
fn a_request_that_no_result_took_is_one_of_its_own_and_outlives_a_restart() {
    let mut desk = chat();
    for ending in [calls(&[json!({"tool": "finish", "summary": "Done"})]), "All done.".into()] {
        desk.engine.steer(&desk.chat, "Now the docs").unwrap();
        let last = desk.engine.run(&desk.chat, reply(ending)).unwrap();
        assert!(last.finished || last.calls.is_empty());
        assert!(!last.message.unwrap_or_default().contains("docs"));
        desk.restart();
        let own = desk.engine.prepare_queued(&desk.chat).unwrap().unwrap();
        assert_eq!((own.message.as_str(), queued(&desk).len()), ("Now the docs", 1));
        desk.engine.delivered(&last.id).unwrap();
        desk.engine.told(&desk.chat, &own.receipt.unwrap()).unwrap();
        assert_eq!(desk.engine.prepare_queued(&desk.chat).unwrap(), None);
    }
}

#[test]
fn structured_calls_carry_a_request_in_their_last_result_unless_they_are_stopped() {
    let mut desk = chat();
    let new = NewConversation { project: desk.project.clone(), ..Default::default() };
    desk.chat = desk.engine.open_conversation(Door::Terminal, &new).unwrap();
    let submit =
        |name, arguments| desk.engine.submit_calls(&desk.chat, "", vec![codedrop_engine::bind(name, arguments)]);
    desk.engine.steer(&desk.chat, "Use tabs").unwrap();
    let stopped = submit("run_command", json!({"command": "echo x > began; sleep 100"})).unwrap().id;
    until("the command", || desk.path("began").exists().then_some(()));
    desk.engine.cancel_turn(&stopped).unwrap();
    assert!(!desk.done(&stopped).results[0].output.contains("Use tabs"));

    let turn = desk.done(&submit("list_dir", json!({})).unwrap().id);
    assert!(turn.results[0].output.ends_with("to follow:\nUse tabs") && queued(&desk).is_empty());
}

#[test]
fn a_long_request_goes_whole_in_a_message_that_fits_or_is_refused() {
    let desk = chat();
    desk.write("long.txt", "a line of text\n".repeat(2000));
    let limits = Some(Limits { message_bytes: Some(8000), site_chars: None });
    let read = || Reply { limits, ..reply(calls(&[json!({"tool": "read_file", "path": "long.txt"})])) };
    let run = || desk.engine.delivered(&desk.engine.run(&desk.chat, read()).unwrap().id).unwrap().message.unwrap();
    run();
    let refusal = |request: &str| desk.engine.steer(&desk.chat, request).unwrap_err().code;
    assert_eq!([refusal(" "), refusal(&"x".repeat(4000))], [ErrorCode::Invalid, ErrorCode::TooLarge]);

    let requests = ["甲".repeat(1200), "乙".repeat(1200)];
    for request in &requests {
        desk.engine.steer(&desk.chat, request).unwrap();
    }
    for request in &requests {
        let message = run();
        assert!(message.ends_with(request) && message.len() <= 8000, "{}", message.len());
    }
}
