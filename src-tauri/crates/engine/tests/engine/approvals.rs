use codedrop_engine::view::*;
use serde_json::{Value, json};

use crate::desk::*;

pub fn edit(path: &str, search: &str, replace: &str) -> Value {
    json!({"tool": "edit_file", "path": path, "search": search, "replace": replace})
}

pub fn write(path: &str, content: &str) -> Value {
    json!({"tool": "write_file", "path": path, "content": content})
}

pub fn command(line: &str) -> Value {
    json!({"tool": "run_command", "command": line})
}

pub fn declining(files: &[usize], hunks: &[(usize, usize)]) -> Choice {
    Choice { declined: Some(Declined { files: files.into(), hunks: hunks.into() }), ..Choice::default() }
}

#[test]
fn one_approval_covers_the_changes_and_their_commands_and_one_undo_takes_all_back() {
    let desk = Desk::with(&[("a", "one\n")]);
    let text = format!("This mends it.\n{}", calls(&[edit("a", "one", "two"), write("b", "b\n"), command("cp a c")]));
    let turn = desk.engine.submit(&desk.chat, reply(text)).unwrap().id;
    let step = desk.step();
    assert_eq!(
        (step.said.as_str(), step.files.len(), step.commands[0].coverage),
        ("This mends it.", 2, Coverage::Files)
    );
    assert_eq!(desk.read("a"), "one\n");
    desk.approve(Choice::default());
    assert_eq!((statuses(&desk.done(&turn)).as_str(), desk.read("c").as_str()), ("ok ok ok", "two\n"));

    assert_eq!(desk.engine.ask_to_undo(&turn).unwrap().undo, UndoState::Asking);
    desk.approve(Choice::default());
    // A page stops following the turn at the first other state, so none may come between these two.
    let next =
        until("the undo", || Some(desk.engine.turn(&turn).unwrap().undo).filter(|undo| *undo != UndoState::Asking));
    assert_eq!(next, UndoState::Undone);
    assert!(desk.read("a") == "one\n" && !desk.path("b").exists() && !desk.path("c").exists());
}

#[test]
fn the_results_before_a_question_are_on_record_before_it_is_posted() {
    let desk = Desk::with(&[("a", "one\n")]);
    desk.engine.set_mode(&desk.project, Some(Mode::AcceptEdits)).unwrap();
    let mut events = desk.engine.subscribe();
    let turn = desk.send(&[edit("a", "one", "two"), command("cp a c")]);
    let told = std::iter::from_fn(|| events.blocking_recv().ok());
    let mut between = told
        .take_while(|event| !matches!(event, Event::Approvals))
        .skip_while(|event| !matches!(event, Event::History { .. }));
    assert!(between.any(|event| matches!(event, Event::Turn { .. })), "the edit's result was not stored");
    assert_eq!(statuses(&desk.engine.turn(&turn).unwrap()), "ok");
}

#[test]
fn a_declined_hunk_is_reported_and_unticks_the_command() {
    let lines = |first: &str, last: &str| format!("{first}\n{}{last}\n", "-\n".repeat(10));
    let desk = Desk::with(&[("a", &lines("one", "two"))]);
    let turn = desk.send(&[write("a", &lines("ONE", "TWO")), write("b", "b"), command("touch ran")]);
    assert_eq!(desk.step().warnings, [Warning::UnreadOverwrite { path: "a".into() }]);
    desk.approve(declining(&[1], &[(0, 1)]));
    let turn = desk.done(&turn);
    assert_eq!((statuses(&turn).as_str(), turn.results[0].partial), ("ok denied denied", true));
    assert!(turn.results[0].output.contains("+TWO") && !turn.results[0].output.contains("ONE"));
    assert!(desk.read("a") == lines("ONE", "two") && !desk.path("b").exists() && !desk.path("ran").exists());

    let turn = desk.send(&[write("b", "b"), command("touch ran")]);
    desk.approve(Choice { declined_commands: Some(Vec::new()), ..declining(&[0], &[]) });
    assert_eq!(statuses(&desk.done(&turn)), "denied ok");
}

#[test]
fn a_rejection_carries_its_note_and_skips_the_rest_but_reads() {
    let desk = Desk::with(&[("a", "one\n")]);
    let turn = desk.send(&[
        edit("a", "one", "two"),
        write("b", "b"),
        command("touch ran"),
        json!({"tool": "read_file", "path": "a"}),
    ]);
    desk.reject("Use three");
    let turn = desk.done(&turn);
    assert!(statuses(&turn) == "denied skipped skipped ok" && turn.message.unwrap().contains("Use three"));
}

#[test]
fn a_pending_diff_follows_the_disk_and_an_old_yes_is_void() {
    let desk = Desk::with(&[("a", "one\n")]);
    let turn = desk.send(&[edit("a", "one", "two")]);
    let first = desk.asked().head;
    desk.write("a", "other\n");
    desk.step_when(|step| step.problem.is_some());
    desk.write("a", "mine\none\n");
    desk.step_when(|step| step.problem.is_none() && step.files[0].hunks[0].lines[0].text == "mine");
    let late = desk.engine.answer(&first.id, first.revision, Answer::Approve { choice: Choice::default() });
    assert_eq!(late.unwrap_err().code, ErrorCode::Stale);
    desk.approve(Choice::default());
    assert_eq!((statuses(&desk.done(&turn)).as_str(), desk.read("a").as_str()), ("ok", "mine\ntwo\n"));
}

#[test]
fn a_yes_holds_only_for_the_plan_that_was_shown_even_if_no_watcher_saw_the_change() {
    let desk = Desk::with(&[("a", "one\n")]);
    let elsewhere = tempfile::tempdir().unwrap();
    let unwatched = elsewhere.path().join("a");
    std::fs::hard_link(desk.path("a"), &unwatched).unwrap();
    let turn = desk.send(&[edit("a", "one", "two")]);
    let step_from = |line: &str| desk.step_when(|step| step.files[0].hunks[0].lines[0].text == line);
    step_from("one");
    desk.write("a", "seen\none\n");
    let (shown, _) = step_from("seen");

    // In one write, so that the file is never seen empty.
    std::io::Write::write_all(&mut std::fs::File::options().write(true).open(&unwatched).unwrap(), b"unseen\none\n")
        .unwrap();
    let yes = desk.engine.answer(&shown.id, shown.revision, Answer::Approve { choice: Choice::default() });
    // Some systems report a write under each name of the file.
    assert!(yes.err().is_none_or(|late| late.code == ErrorCode::Stale));
    assert!(step_from("unseen").1.warnings.contains(&Warning::DiskChanged));
    assert_eq!(desk.read("a"), "unseen\none\n");
    desk.approve(Choice::default());
    assert_eq!((statuses(&desk.done(&turn)).as_str(), desk.read("a").as_str()), ("ok", "unseen\ntwo\n"));
}

#[test]
fn an_overwrite_of_a_file_saved_during_the_approval_writes_nothing() {
    let desk = Desk::with(&[("a", "one\n")]);
    let turn = desk.send(&[json!({"tool": "read_file", "path": "a"}), write("a", "two\n")]);
    desk.asked();
    desk.write("a", "mine\n");
    // The question may be revised between a look and the yes.
    until("the yes to count", || {
        let head = desk.asked().head;
        desk.engine.answer(&head.id, head.revision, Answer::Approve { choice: Choice::default() }).ok()?;
        until("the turn or a new question", || match desk.engine.turn(&turn).unwrap().state {
            TurnState::Done => Some(Some(())),
            _ => desk.engine.approvals().first().map(|_| None),
        })
    });
    assert_eq!((statuses(&desk.done(&turn)).as_str(), desk.read("a").as_str()), ("ok error", "mine\n"));
}

#[test]
fn a_newer_reply_a_cancel_or_the_switch_withdraws_a_question() {
    let desk = Desk::with(&[]);
    let first = desk.send(&[write("a", "1")]);
    desk.asked();
    let second = desk.send(&[write("a", "2")]);
    assert_eq!((statuses(&desk.done(&first)).as_str(), desk.done(&first).delivery), ("denied", Delivery::None));
    desk.asked();
    assert_eq!(desk.engine.cancel_turn(&second).unwrap().delivery, Delivery::None);
    let third = desk.send(&[write("a", "3")]);
    desk.step_when(|step| step.files[0].hunks[0].lines[0].text == "3");
    desk.engine.withdraw_bridged();
    assert_eq!((statuses(&desk.done(&third)).as_str(), desk.done(&third).delivery), ("denied", Delivery::Pending));
    assert!(!desk.path("a").exists());
}

#[test]
fn always_allow_saves_the_rule_that_it_showed_for_as_long_as_was_chosen() {
    let mut desk = Desk::with(&[]);
    for (scope, line) in [(Scope::Conversation, "touch a.x"), (Scope::Project, "touch b.x")] {
        let turn = desk.send(&[command(&format!("ls && {line}"))]);
        assert_eq!(desk.step().rules, [format!("Bash({})", line.replace('.', "\\."))]);
        desk.approve(Choice { always: Some(scope), ..Choice::default() });
        desk.done(&turn);
        assert_eq!(statuses(&desk.run(&[command(line)])), "ok");
    }
    desk.new_chat();
    assert!(matches!(
        &desk.run(&[command("touch b.x")]).results[0].reason,
        Some(Decision { reason: Reason::Rule { origin: Origin::Saved, .. }, .. })
    ));
    desk.send(&[command("touch a.x")]);
    desk.reject("");
    assert!(!desk.path(".codedrop").exists());
}

#[test]
fn a_secret_is_read_only_after_a_yes() {
    let desk = Desk::with(&[(".env", "KEY=SECRETVALUE\n")]);
    let turn = desk.send(&[json!({"tool": "read_file", "path": ".env"})]);
    assert_eq!((desk.step().reads, &desk.step().reasons[0].reason), (vec![".env".to_owned()], &Reason::SecretFile));
    desk.approve(Choice::default());
    assert!(desk.done(&turn).message.unwrap().contains("SECRETVALUE"));
}

#[test]
fn a_reply_from_the_page_always_asks_and_is_the_same_turn_as_its_stream() {
    let desk = Desk::with(&[]);
    desk.engine.set_mode(&desk.project, Some(Mode::Bypass)).unwrap();
    let from = |source, id: &str, answers: &str, whole| {
        let reply = Reply {
            reply_id: id.into(),
            source,
            answers: Some(answers.into()),
            whole,
            ..reply(calls(&[write("a", "a")]))
        };
        desk.engine.submit(&desk.chat, reply).unwrap().id
    };
    assert_eq!(statuses(&desk.done(&from(Source::Page, "p0", "m0", Some(false)))), "error");
    let turn = from(Source::Page, "answer:m1", "m1", None);
    assert!(desk.step().warnings.contains(&Warning::FromPage) && desk.step().rules.is_empty());
    assert_eq!(
        [from(Source::Stream, "s1", "m1", None), from(Source::Stream, "s1", "m1", None)],
        [turn.clone(), turn.clone()]
    );
    let regenerated = from(Source::Stream, "s2", "m1", None);
    assert!(regenerated != turn && from(Source::Page, "answer:again", "m1", None) == regenerated);
}

#[test]
fn leaving_plan_mode_asks_and_returns_to_the_mode_before() {
    let desk = Desk::with(&[]);
    desk.engine.set_mode(&desk.project, Some(Mode::AcceptEdits)).unwrap();
    assert_eq!(statuses(&desk.run(&[json!({"tool": "enter_plan_mode"}), write("a", "a")])), "ok denied");
    let turn = desk.send(&[json!({"tool": "exit_plan_mode", "plan": "Write a"}), write("a", "a")]);
    assert_eq!(desk.asked().question, Question::Plan { plan: "Write a".into(), mode: Mode::AcceptEdits });
    desk.approve(Choice::default());
    assert_eq!(statuses(&desk.done(&turn)), "ok ok");
}

#[test]
fn a_models_undo_reaches_only_its_own_conversation() {
    let mut desk = Desk::with(&[]);
    desk.engine.set_mode(&desk.project, Some(Mode::AcceptEdits)).unwrap();
    desk.run(&[write("theirs", "1")]);
    desk.new_chat();
    desk.run(&[write("mine", "1")]);
    let undo = json!({"tool": "undo_last", "count": 9});
    assert_eq!(statuses(&desk.run(&[undo.clone(), undo])), "ok error");
    assert!(desk.path("theirs").exists() && !desk.path("mine").exists());
}

#[test]
#[cfg(unix)]
fn a_running_command_shows_its_output_and_can_be_stopped() {
    let desk = Desk::with(&[]);
    let turn = desk.send(&[json!({"tool": "run_command", "command": "echo $((40 + 2)); sleep 500", "timeout": 9999})]);
    assert_eq!(desk.step().commands[0].timeout_seconds, 600);
    desk.approve(Choice::default());
    let job = until("the output", || desk.engine.jobs(&desk.project).pop().filter(|job| job.tail == "42\n"));
    desk.engine.stop_job(&job.id).unwrap();
    let turn = desk.done(&turn);
    assert!(
        statuses(&turn) == "error"
            && turn.results[0].output.contains("stopped")
            && turn.results[0].output.contains("42")
    );
}

#[test]
fn a_new_chat_carries_over_the_request_the_changes_and_the_last_words() {
    let desk = Desk::with(&[]);
    desk.engine.set_mode(&desk.project, Some(Mode::AcceptEdits)).unwrap();
    desk.engine
        .run(&desk.chat, reply(format!("Half way there.\n{}", calls(&[write("deep/changed.ts", "1")]))))
        .unwrap();
    let new =
        NewConversation { project: desk.project.clone(), continues: Some(desk.chat.clone()), ..Default::default() };
    let message = desk.engine.start_conversation(Door::Browser, new).unwrap().message;
    assert!(["Mend it", "deep/changed.ts", "Half way there."].iter().all(|text| message.contains(text)));
}

#[test]
fn the_sample_goes_through_the_real_stages_each_time() {
    let desk = Desk::with(&[]);
    for _ in 0..2 {
        let project = desk.engine.try_sample().unwrap();
        let (head, step) = desk.step_when(|_| true);
        assert_eq!((head.asker.door, step.files.len(), project.sample), (Door::Sample, 2, true));
        desk.approve(Choice::default());
        assert_eq!(statuses(&desk.done(&head.turn.unwrap())), "ok ok ok");
    }
}

#[test]
fn a_deny_rule_that_is_added_while_a_cards_undo_waits_holds_after_the_yes() {
    let desk = Desk::with(&[]);
    let turn = desk.send(&[write("a", "one\n")]);
    desk.approve(Choice::default());
    desk.done(&turn);
    desk.engine.ask_to_undo(&turn).unwrap();
    desk.engine.add_rule(&desk.project, Verdict::Deny, "Edit(a)").unwrap();
    desk.approve(Choice::default());
    let refusal = until("the refusal", || desk.engine.ask_to_undo(&turn).err());
    assert_eq!((refusal.code, desk.read("a").as_str()), (ErrorCode::Forbidden, "one\n"));
}

#[test]
fn what_the_user_ticked_and_typed_lasts_through_a_restart_until_the_answer() {
    let mut desk = Desk::with(&[]);
    let turn = desk.send(&[write("a", "one\n"), json!({"tool": "list_dir"}), write("b", "two\n")]);
    let draft = json!({"note": "half a thought"});
    until("the record", || (desk.engine.turn(&turn).unwrap().state == TurnState::Waiting).then_some(()));
    desk.engine.keep_draft(&desk.asked().head.id, draft.clone()).unwrap();
    for _ in 0..2 {
        desk.restart();
        assert_eq!(desk.engine.draft(&desk.asked().head.id).unwrap().as_ref(), Some(&draft));
    }
    desk.approve(Choice::default());
    desk.step_when(|step| step.files[0].path == "b");
    until("the record", || (desk.engine.turn(&turn).unwrap().state == TurnState::Waiting).then_some(()));
    desk.restart();
    assert_eq!(desk.engine.draft(&desk.asked().head.id).unwrap(), None);
    desk.approve(Choice::default());
    assert_eq!(statuses(&desk.done(&turn)), "ok ok ok");
}

#[test]
fn always_allow_saves_no_rule_beside_an_unticked_command() {
    let desk = Desk::with(&[]);
    let turn = desk.send(&[command("touch a"), command("touch b")]);
    desk.approve(Choice { declined_commands: Some(vec![1]), always: Some(Scope::Project), ..Choice::default() });
    assert_eq!(statuses(&desk.done(&turn)), "ok denied");
    assert_eq!(desk.engine.permissions(&desk.project).unwrap().rules, []);
}
