//! A task is one request and all that followed from it.

use codedrop_engine::view::*;
use serde_json::json;

use crate::desk::*;
use crate::take_back::{create, edit, free_desk};

fn found(desk: &Desk, search: &str) -> Vec<String> {
    desk.engine.tasks(&desk.project, search, None, 9).unwrap().into_iter().map(|task| task.request).collect()
}

fn age_tasks(desk: &Desk, minutes: i64) {
    let db = rusqlite::Connection::open(desk.engine.data_dir().join("codedrop.db")).unwrap();
    db.execute_batch(&format!("PRAGMA secure_delete = ON; UPDATE tasks SET active_at = active_at - {minutes} * 60000"))
        .unwrap();
}

fn git(desk: &Desk, line: &str) -> String {
    let output = std::process::Command::new("git").args(line.split(' ')).current_dir(desk.path("")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn each_request_is_a_task_with_its_own_summary_and_is_found_by_its_words() {
    let desk = free_desk(&[("src/Été.txt", "one\n")]);
    desk.engine.set_check_command(&desk.project, Some("git --version")).unwrap();
    let mut events = desk.engine.subscribe();
    let first = desk.work(&[edit("src/Été.txt", "one", "two")]);
    desk.engine.steer(&desk.chat, "Go on to four").unwrap();
    assert_eq!(desk.work(&[json!({"tool": "list_dir"})]), first);
    desk.work(&[edit("src/Été.txt", "two", "three\nfour"), json!({"tool": "finish", "summary": "Counted."})]);
    let ended = Event::TaskEnded { project: desk.project.clone(), task: first.clone() };
    assert_eq!(std::iter::from_fn(|| events.try_recv().ok()).filter(|event| *event == ended).count(), 1);
    for _ in 0..2 {
        desk.engine.prepare_follow_up(&desk.chat, "再加 100% 测试").unwrap();
    }
    desk.engine.set_check_command(&desk.project, Some("git no-such-command")).unwrap();
    let second = desk.work(&[create("b", "b\n"), json!({"tool": "run_command", "command": "git --exec-path"})]);

    let brief = |id: &str| {
        let Task { state, files, added, removed, checks, messages, .. } = desk.engine.task(id).unwrap();
        (state, files, added, removed, checks, messages)
    };
    assert_eq!(brief(&first), (TaskState::Ended, 1, 2, 1, Some(CheckVerdict::Passed), 3));
    assert_eq!(brief(&second), (TaskState::Open, 1, 1, 0, Some(CheckVerdict::Failed), 2));
    let commands = desk.engine.task_detail(&second).unwrap().commands;
    let commands: Vec<_> = commands.iter().map(|it| (it.subject.as_str(), it.is_check, it.status)).collect();
    assert_eq!(commands, [("git --exec-path", false, Status::Ok), ("git no-such-command", true, Status::Error)]);
    assert_eq!(found(&desk, ""), ["再加 100% 测试", "Mend it"]);
    assert_eq!([found(&desk, "éTÉ mend"), found(&desk, "src/"), found(&desk, "four")], [["Mend it"]; 3]);
    assert_eq!([found(&desk, "测试"), found(&desk, "%"), found(&desk, "--EXEC")], [["再加 100% 测试"]; 3]);
    assert!(found(&desk, "mend 测试").is_empty());

    // The same words, once they have been answered, are another request.
    desk.engine.follow_up(&desk.chat, "再加 100% 测试").unwrap();
    assert_ne!(desk.engine.current_task(&desk.chat).unwrap().unwrap().id, second);
}

#[test]
fn a_subagent_and_a_continued_chat_work_on_the_same_task() {
    let mut desk = free_desk(&[]);
    let task = desk.work(&[create("a", "a\n")]);
    let subagent = desk.engine.confine_under(&desk.chat, "helper", "Look", None).unwrap();
    assert_eq!(
        desk.engine.run(&subagent.conversation, reply(calls(&[json!({"tool": "list_dir"})]))).unwrap().task,
        task
    );
    let new =
        NewConversation { project: desk.project.clone(), continues: Some(desk.chat.clone()), ..Default::default() };
    desk.chat = desk.engine.open_conversation(Door::Browser, &new).unwrap();
    assert_eq!(desk.work(&[create("b", "b\n")]), task);
    let [only] = &desk.engine.tasks(&desk.project, "", None, 9).unwrap()[..] else { panic!("not one task") };
    assert_eq!((only.files, only.messages, &only.conversation), (2, 3, &desk.chat));
}

#[test]
fn an_mcp_clients_calls_are_one_task_until_it_pauses() {
    let desk = free_desk(&[]);
    let client = desk.engine.guest().open_mcp_conversation(&desk.project, Some("Client".into())).unwrap();
    let count_after = |path| {
        desk.engine.run_call(&client, calls(&[create(path, "x\n")]), |_| ()).unwrap();
        desk.engine.current_task(&client).unwrap().unwrap().files
    };
    assert_eq!((count_after("a"), count_after("b")), (1, 2));
    age_tasks(&desk, 16);
    assert_eq!((count_after("c"), count_after("d")), (1, 2));
}

#[test]
fn a_guest_opens_only_its_own_tasks_and_gives_only_a_web_address() {
    let desk = free_desk(&[]);
    let guest = desk.engine.guest();
    let task = desk.work(&[create("a", "a\n")]);
    for address in ["javascript:alert(1)", "file:///a", "chat.example/c/1", "https://me:secret@chat.example/", ""] {
        assert_eq!(guest.set_chat_address(&desk.chat, address).unwrap_err().code, ErrorCode::Invalid);
    }
    guest.set_chat_address(&desk.chat, "https://chat.example/c/a b").unwrap();
    assert_eq!(desk.engine.task_detail(&task).unwrap().address.unwrap(), "https://chat.example/c/a%20b");
    let mut events = desk.engine.subscribe();
    guest.show_task(&task).unwrap();
    assert_eq!(events.try_recv().unwrap(), Event::ShowTask { project: desk.project.clone(), task });

    let new = NewConversation { project: desk.project.clone(), request: "Mine".into(), ..Default::default() };
    let terminal = desk.engine.open_conversation(Door::Terminal, &new).unwrap();
    let hidden = desk.engine.current_task(&terminal).unwrap().unwrap().id;
    assert_eq!(guest.show_task(&hidden).unwrap_err().code, ErrorCode::NotFound);
}

#[test]
fn a_task_past_the_age_limit_loses_its_text() {
    let desk = free_desk(&[]);
    let old = desk.work(&[create("private", "a\n"), json!({"tool": "finish", "summary": "Done."})]);
    age_tasks(&desk, 31 * 24 * 60);
    std::fs::remove_file(desk.engine.data_dir().join("pruned")).unwrap();
    desk.engine.follow_up(&desk.chat, "Young").unwrap();
    desk.work(&[json!({"tool": "list_dir"})]);
    let task = desk.engine.task(&old).unwrap();
    assert_eq!((task.pruned, task.summary, task.files), (true, None, 1));
    assert_eq!((found(&desk, ""), found(&desk, "private")), (vec!["Young".into(), String::new()], vec![]));
    desk.engine.forget_conversation(&desk.chat).unwrap();
    assert!(found(&desk, "young").is_empty());
}

#[test]
fn a_commit_holds_the_tasks_files_alone_and_leaves_the_index_and_secrets() {
    let desk = free_desk(&[("a", "a\nb\n"), ("old", "old\n"), ("staged", "1\n"), ("dirty", "1\n")]);
    let task = desk.work(&[json!({"tool": "list_dir"})]);
    assert!(desk.engine.propose_task_commit(&task).unwrap_err().message.contains("git init"));
    for line in ["init -q", "config user.name Test", "config user.email test@example.com", "add .", "commit -qm First"]
    {
        git(&desk, line);
    }
    desk.work(&[
        edit("a", "b", "task"),
        json!({"tool": "rename_file", "path": "old", "to": "新 [1]"}),
        create(".env", "KEY=1\n"),
        create("b", "+b\n--- b\n"),
        json!({"tool": "git_add", "paths": ["old", "新 [1]"]}),
    ]);
    desk.write("staged", "2\n");
    git(&desk, "add staged");
    desk.write("staged", "3\n");
    desk.write("dirty", "2\n");
    let stale = desk.engine.propose_task_commit(&task).unwrap();
    desk.write("a", "user\ntask\n");
    assert_eq!(desk.engine.commit_task(&task, "Mend", &stale.fingerprint).unwrap_err().code, ErrorCode::Stale);

    let commit = desk.engine.propose_task_commit(&task).unwrap();
    let files: Vec<_> = commit.files.iter().map(|file| (file.path.as_str(), file.differs)).collect();
    assert_eq!(files, [("a", true), ("b", false), ("old", false), ("新 [1]", false)]);
    assert_eq!((commit.message.as_str(), commit.withheld), ("Mend it", vec![".env".into()]));
    desk.engine.add_rule(&desk.project, Verdict::Deny, "Bash(git commit)").unwrap();
    assert_eq!(desk.engine.commit_task(&task, "Mend", &commit.fingerprint).unwrap_err().code, ErrorCode::Forbidden);
    let rule = desk.engine.permissions(&desk.project).unwrap().rules[0].id.unwrap();
    desk.engine.remove_rule(&desk.project, rule).unwrap();

    let heading = desk.engine.commit_task(&task, "--amend $(no)\n\n正文", &commit.fingerprint).unwrap();
    assert!(heading.ends_with(" --amend $(no)"), "{heading}");
    assert_eq!(git(&desk, "log --format=%B"), "--amend $(no)\n\n正文\n\nFirst\n\n");
    assert_eq!(
        (git(&desk, "status --short"), git(&desk, "show :staged")),
        (" M dirty\nMM staged\n?? .env\n".into(), "2\n".into())
    );
    assert_eq!((desk.engine.turns(&desk.chat).unwrap().len(), desk.engine.task(&task).unwrap().messages), (2, 3));
}
