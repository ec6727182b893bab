//! What each released format stored still opens whole.
//!
//! `tests/fixtures/store-N` holds a data folder and its project as format N left them. `CODEDROP_UPDATE=1` writes the
//! fixture of a new format; an existing one is never written again.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};

use codedrop_engine::view::*;
use codedrop_engine::{Engine, Options};
use codedrop_history::{FORMAT_VERSION, project_id};
use serde_json::json;

use crate::desk::{Desk, statuses, until};

const STORED_ROOT: &str = "/fixture/project";

fn fixture(version: u32) -> PathBuf {
    crate::tidy::repository().join(format!("tests/fixtures/store-{version}"))
}

fn copy(from: &Path, to: &Path) {
    assert!(std::process::Command::new("cp").arg("-R").args([from, to]).status().unwrap().success());
}

/// Makes a data folder that of the project at `to`, as if it had always been there.
fn relocate(home: &Path, from: &Path, to: &Path) {
    let (old, new) = (project_id(from), project_id(to));
    let db = rusqlite::Connection::open(home.join("codedrop.db")).unwrap();
    db.execute("UPDATE projects SET id = ?, root = ?", (&new, to.to_str())).unwrap();
    if db.column_exists(None, "projects", "identity_json").unwrap() {
        db.execute_batch("UPDATE projects SET identity_json = NULL").unwrap();
        db.execute("UPDATE confirmed_rules SET project = ?", [&new]).unwrap();
    }
    if db.table_exists(None, "tasks").unwrap() {
        db.execute("UPDATE tasks SET project = ?", [&new]).unwrap();
    }
    for table in ["rules", "conversations", "turns", "changes", "versions"] {
        db.execute(&format!("UPDATE {table} SET project = ?"), [&new]).unwrap();
    }
    for table in ["conversations", "turns"] {
        db.execute(&format!("UPDATE {table} SET state_json = replace(state_json, ?, ?)"), (&old, &new)).unwrap();
    }
    db.execute_batch("VACUUM").unwrap();
    for area in ["backups", "snapshots", "trash"].map(|area| home.join(area)) {
        fs::rename(area.join(&old), area.join(&new)).unwrap();
    }
    fs::write(home.join("backups").join(new).join("project.txt"), to.to_str().unwrap()).unwrap();
}

fn write_fixture(folder: &Path) {
    let desk = Desk::with(&[("a.txt", "first\r\n"), ("old/b.txt", "b\n")]);
    let (engine, project) = (&desk.engine, &desk.project);
    let quotas = Quotas { backup_days: 36_500, ..Quotas::default() };
    engine
        .set_preferences(&Preferences { port: 20_000, language: Language::Chinese, quotas, ..Preferences::default() })
        .unwrap();
    engine.set_mode(project, Some(Mode::AcceptEdits)).unwrap();
    engine.add_rule(project, Verdict::Allow, "Bash(touch .*)").unwrap();
    engine.trust(project, &engine.permissions(project).unwrap().trust.fingerprint).unwrap();
    let edit = json!({"tool": "edit_file", "path": "a.txt", "search": "first", "replace": "第二"});
    desk.run(&[
        edit,
        json!({"tool": "delete_file", "path": "old"}),
        json!({"tool": "run_command", "command": "touch made"}),
    ]);
    desk.run(&[json!({"tool": "rename_file", "path": "made", "to": "moved"})]);
    engine.rewind(project, &Rewind::UndoLast { count: 1, conversation: None }, &RewindChoice::default()).unwrap();
    let waiting = desk.send(&[json!({"tool": "run_command", "command": "cp a.txt resumed"})]);
    until("the question", || (engine.turn(&waiting).unwrap().state == TurnState::Waiting).then_some(()));
    fs::create_dir_all(folder).unwrap();
    copy(&desk.path(""), &folder.join("project"));
    copy(engine.data_dir(), &folder.join("home"));
    fs::remove_dir_all(folder.join("home/locks")).unwrap();
    relocate(&folder.join("home"), &desk.path("").canonicalize().unwrap(), Path::new(STORED_ROOT));
}

fn check(version: u32) {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().canonicalize().unwrap().join("fixture");
    copy(&fixture(version), &folder);
    let (home, root) = (folder.join("home"), folder.join("project"));
    relocate(&home, Path::new(STORED_ROOT), &root);
    let engine = Engine::open(Options { home: Some(home), attended: true, ..Options::default() }).unwrap();
    let read = |path: &str| fs::read_to_string(root.join(path)).ok();

    let Project { id, added, mode, .. } = engine.projects().unwrap().remove(0);
    let (permissions, preferences) = (engine.permissions(&id).unwrap(), engine.preferences().unwrap());
    assert_eq!((added, mode, engine.notices()), (true, Mode::AcceptEdits, Vec::new()));
    assert_eq!((permissions.rules[0].rule.as_str(), permissions.trust.state), ("Bash(touch .*)", TrustState::Trusted));
    assert_eq!((preferences.port, preferences.language), (20_000, Language::Chinese));
    let activity = engine.activity(&id, None, 9).unwrap();
    assert_eq!((statuses(&activity[2].turn).as_str(), activity[2].request.as_str()), ("ok ok ok", "Mend it"));
    let [task] = &engine.tasks(&id, "mend TOUCH b.txt", None, 9).unwrap()[..] else { panic!("not one task") };
    assert_eq!((&task.id, task.request.as_str(), task.messages), (&activity[2].turn.task, "Mend it", 3));
    assert_eq!((task.files, task.added, task.removed), (3, 1, 1));
    assert_eq!(engine.trash(&id).unwrap()[0].path, "old");

    engine.rewind(&id, &Rewind::RedoLast { count: 1 }, &RewindChoice::default()).unwrap();
    assert_eq!((read("made"), read("moved")), (None, Some(String::new())));
    engine.resume().unwrap();
    let head = until("the question", || engine.approvals().pop());
    engine.answer(&head.id, head.revision, Answer::Approve { choice: Choice::default() }).unwrap();
    until("the turn", || (engine.turn(&activity[0].turn.id).unwrap().state == TurnState::Done).then_some(()));
    assert_eq!(read("resumed").as_deref(), Some("第二\r\n"));
    engine.rewind(&id, &Rewind::UndoLast { count: 9, conversation: None }, &RewindChoice::default()).unwrap();
    assert_eq!(
        ["a.txt", "old/b.txt", "moved", "resumed"].map(read),
        [Some("first\r\n".into()), Some("b\n".into()), None, None]
    );
}

#[test]
fn a_store_of_every_format_opens_whole() {
    if std::env::var_os("CODEDROP_UPDATE").is_some() && !fixture(FORMAT_VERSION).exists() {
        write_fixture(&fixture(FORMAT_VERSION));
    }
    (1..=FORMAT_VERSION).for_each(check);
}
