//! A project is its folder, not its path.

use std::fs;

use serde_json::json;

use crate::scratch::{Scratch, call};

const FILES: [(&str, &str); 2] =
    [(".codedrop/settings.json", r#"{"permissions": {"allow": ["Bash(uname)"]}}"#), ("a.txt", "first\n")];

/// A trusted project with one change in its history. With `git` it is a repository.
fn used_project(git: bool) -> Scratch {
    let scratch = Scratch::with(&FILES);
    if git {
        commit_all(&scratch, "first");
    }
    assert_eq!(scratch.run(&["projects", "trust"], "").status, 0);
    let edit = call(json!({"tool": "edit_file", "path": "a.txt", "search": "first", "replace": "second"}));
    assert_eq!(scratch.apply("acceptEdits", &edit).status, 0);
    scratch
}

fn commit_all(scratch: &Scratch, message: &str) {
    scratch.git(&["init", "-q"]);
    scratch.git(&["add", "."]);
    scratch.git(&["commit", "-qm", message]);
}

/// Whether the project in `folder` has the change in its history, and whether it is trusted.
fn standing(scratch: &Scratch, folder: &str) -> (bool, bool) {
    let history = scratch.run(&["history", "--cwd", folder], "");
    assert_eq!(history.status, 0, "{}", history.err);
    let allowed = scratch.run(&["apply", "--cwd", folder], call(json!({"tool": "run_command", "command": "uname"})));
    (history.out.contains("a.txt"), allowed.status == 0)
}

/// Renames the project's folder, and leaves an empty one in its place.
fn move_away(scratch: &Scratch, to: &str) {
    let folder = scratch.path("").canonicalize().unwrap();
    let to = folder.parent().unwrap().join(to);
    fs::create_dir_all(to.parent().unwrap()).unwrap();
    fs::rename(&folder, to).unwrap();
    fs::create_dir(folder).unwrap();
}

fn empty(scratch: &Scratch) {
    fs::remove_dir_all(scratch.path("")).unwrap();
    fs::create_dir(scratch.path("")).unwrap();
}

fn copy(scratch: &Scratch, from: &str, to: &str) {
    assert!(scratch.command("cp").args(["-a", from, to]).status().unwrap().success());
}

#[test]
fn a_renamed_folder_keeps_its_id_history_and_trust_and_a_new_one_at_its_path_gets_none() {
    for (git, to) in [(false, "renamed"), (true, "far/away")] {
        let scratch = used_project(git);
        let folder = format!("../{to}");
        let id_of = |folder: &str| {
            scratch.run(&["projects", "add", folder, "--output-format", "json"], "").json()["project"]["id"].clone()
        };
        let id = id_of(".");
        move_away(&scratch, to);
        for (path, text) in FILES {
            scratch.write(path, text);
        }
        assert_eq!(standing(&scratch, "."), (false, false));
        assert_eq!(standing(&scratch, &folder), (true, true));
        assert!(id_of(&folder) == id && id_of(".") != id);
        assert_eq!(scratch.run(&["undo", "--cwd", &folder], "").status, 0);
        assert_eq!(scratch.read(&format!("{folder}/a.txt")), "first\n");
    }
}

#[test]
fn another_repository_in_the_place_of_a_deleted_one_gets_nothing() {
    for git in [false, true] {
        // The new folder is often given the inode of the old one.
        let scratch = used_project(git);
        empty(&scratch);
        for (path, text) in FILES {
            scratch.write(path, text);
        }
        if git {
            commit_all(&scratch, "another");
        }
        assert_eq!(standing(&scratch, "."), (false, false));
    }
}

#[test]
fn a_fork_that_is_cloned_into_the_emptied_folder_gets_nothing() {
    for git in [false, true] {
        let scratch = used_project(git);
        copy(&scratch, ".", "../fork");
        scratch.git(&["-C", "../fork", "init", "-q"]);
        scratch.git(&["-C", "../fork", "add", "."]);
        scratch.git(&["-C", "../fork", "commit", "-qm", "fork"]);
        for entry in fs::read_dir(scratch.path("")).unwrap().map(|entry| entry.unwrap().path()) {
            if entry.is_dir() { fs::remove_dir_all(entry) } else { fs::remove_file(entry) }.unwrap();
        }
        scratch.git(&["clone", "-q", "../fork", "."]);
        // Without a reflog to tell them apart, a folder with the files that CodeDrop wrote continues the history.
        assert_eq!(standing(&scratch, "."), (!git, false));
    }
}

#[test]
fn a_restored_folder_keeps_its_history_and_asks_for_trust_again() {
    for git in [false, true] {
        let scratch = used_project(git);
        copy(&scratch, ".", "../backup");
        assert_eq!(standing(&scratch, "../backup"), (false, false), "a copy beside it is another project");
        assert_eq!(standing(&scratch, "."), (true, true));
        empty(&scratch);
        copy(&scratch, "../backup/.", ".");
        assert_eq!(standing(&scratch, "."), (true, false));
    }
}

#[test]
fn beginning_a_repository_changes_nothing_and_beginning_it_anew_costs_only_trust() {
    let scratch = used_project(false);
    commit_all(&scratch, "first");
    assert_eq!(standing(&scratch, "."), (true, true));
    fs::remove_dir_all(scratch.path(".git")).unwrap();
    assert_eq!(standing(&scratch, "."), (true, true));
    commit_all(&scratch, "anew");
    assert_eq!(standing(&scratch, "."), (true, false));
}
