use std::fs;

use codedrop_files::Draft;
use codedrop_history::*;
use proptest::prelude::*;

use crate::scratch::Scratch;

fn forced() -> RewindChoice {
    RewindChoice { force: true, ..RewindChoice::default() }
}

#[test]
fn a_conflict_is_refused_and_forcing_keeps_the_newer_version() {
    let scratch = Scratch::with(&[("a", "first\n")]);
    let change = scratch.put("a", "second\n");
    scratch.write("a", "mine\n");
    assert!(matches!(scratch.undo(1), Err(Error::Conflict(paths)) if paths == ["a"]));
    let preview = scratch.history().preview(&Rewind::Undo { change }).unwrap();
    assert_eq!(preview.conflicts[0].hunks[0].lines[1].text, "mine");

    scratch.rewind(Rewind::Undo { change }, forced()).unwrap();
    assert_eq!(scratch.read("a"), "first\n");
    let kept = scratch.history().versions("a").unwrap().remove(0);
    assert_eq!(kept.change.cause, Cause::Kept);
    scratch.locked(|locked| locked.restore_version("a", &kept.after.unwrap().hash)).unwrap();
    assert_eq!(scratch.read("a"), "mine\n");
}

#[test]
fn what_an_undo_removed_is_found_by_a_part_of_its_name() {
    let scratch = Scratch::with(&[]);
    scratch.command(|| ["docs/Notes.md", "other"].iter().for_each(|path| scratch.write(path, "text\n")));
    assert_eq!(scratch.history().matches_disk().unwrap(), Some(true));
    scratch.write("other", "mine\n");
    scratch.write("docs/Notes.md", "mine\n");
    assert_eq!(scratch.history().matches_disk().unwrap(), Some(false));
    scratch.rewind(Rewind::UndoLast { count: 1, conversation: None }, forced()).unwrap();
    assert_eq!(scratch.history().backed_up_paths("notes", 9).unwrap(), ["docs/Notes.md"]);
    let kept = scratch.history().versions("docs/Notes.md").unwrap().remove(0).after.unwrap();
    scratch.locked(|locked| locked.restore_version("docs/Notes.md", &kept.hash)).unwrap();
    assert_eq!(scratch.read("docs/Notes.md"), "mine\n");
}

#[test]
fn an_undo_is_bound_to_its_preview() {
    let scratch = Scratch::with(&[("a", "first\n")]);
    let change = scratch.put("a", "second\n");
    let fingerprint = Some(scratch.history().preview(&Rewind::Undo { change }).unwrap().fingerprint);
    scratch.write("a", "mine\n");
    assert!(matches!(
        scratch.rewind(Rewind::Undo { change }, RewindChoice { fingerprint, ..forced() }),
        Err(Error::Stale(_))
    ));
    assert_eq!(scratch.read("a"), "mine\n");
}

#[test]
fn a_missing_or_damaged_backup_changes_nothing() {
    let scratch = Scratch::with(&[("a", "first\n")]);
    scratch.commit(|draft| drop((draft.write("a", "second\n"), draft.write("b", "new\n"))));
    let (before, id) = (scratch.tree(), project_id(scratch.root.path()));
    let backup = scratch.store.folder().join(format!("backups/{id}/contents/{}", codedrop_files::hash_of(b"first\n")));
    fs::write(&backup, "rotten").unwrap();
    assert!(matches!(scratch.undo(1), Err(Error::BackupMissing(path)) if path == "a"));
    fs::remove_file(&backup).unwrap();
    assert!(matches!(scratch.undo(1), Err(Error::BackupMissing(_))));
    assert_eq!(scratch.tree(), before);
}

#[test]
fn one_older_change_is_undone_alone_and_a_folder_in_use_stays() {
    let scratch = Scratch::with(&[]);
    let first = scratch.put("d/a", "a\n");
    scratch.put("b", "b\n");
    scratch.write("d/mine", "mine\n");
    scratch.rewind(Rewind::Undo { change: first }, RewindChoice::default()).unwrap();
    assert_eq!(scratch.tree().into_keys().collect::<Vec<_>>(), ["b", "d", "d/mine"]);
}

#[test]
#[cfg(unix)]
fn undo_never_writes_through_a_link_that_replaced_a_folder() {
    let scratch = Scratch::with(&[("d/a", "a\n")]);
    scratch.commit(|draft| drop(draft.delete("d/a")));
    fs::rename(scratch.path("d"), scratch.path("other")).unwrap();
    std::os::unix::fs::symlink("other", scratch.path("d")).unwrap();
    assert!(matches!(
        scratch.rewind(Rewind::UndoLast { count: 1, conversation: None }, forced()),
        Err(Error::InTheWay(_))
    ));
    assert!(!scratch.path("other/a").exists());
}

#[test]
fn the_trash_holds_plain_files_and_restoring_never_overwrites() {
    let scratch = Scratch::with(&[("src/文档/a.txt", "a\n")]);
    let before = scratch.tree();
    scratch.commit(|draft| drop(draft.delete("src/文档")));
    let item = scratch.history().trash().remove(0);
    let kept = format!("trash/{}/{}/文档/a.txt", project_id(scratch.root.path()), item.id);
    assert_eq!(fs::read_to_string(scratch.store.folder().join(kept)).unwrap(), "a\n");
    assert_eq!(scratch.history().preview_trash(&item.id).unwrap()[0].added, 1);

    scratch.write("src/文档", "mine\n");
    assert!(matches!(scratch.locked(|locked| locked.restore(&item.id, None)), Err(Error::Exists(_))));
    assert!(scratch.locked(|locked| locked.restore(&item.id, Some("../out"))).is_err());
    fs::remove_file(scratch.path("src/文档")).unwrap();
    scratch.locked(|locked| locked.restore(&item.id, None)).unwrap();
    assert_eq!((scratch.tree(), scratch.history().trash()), (before, Vec::new()));
}

#[test]
fn undoing_a_delete_takes_it_out_of_the_trash_and_redo_puts_it_back() {
    let scratch = Scratch::with(&[("a", "a\n")]);
    scratch.commit(|draft| drop(draft.delete("a")));
    scratch.undo(1).unwrap();
    assert_eq!(scratch.history().trash().len(), 0);
    scratch.redo(1).unwrap();
    let item = scratch.history().trash().remove(0);
    scratch.locked(|locked| locked.restore(&item.id, Some("new/b"))).unwrap();
    assert_eq!(scratch.read("new/b"), "a\n");
}

#[test]
fn a_renamed_file_counts_once_in_the_timeline() {
    let scratch = Scratch::with(&[("a", "a\n")]);
    scratch.commit(|draft| drop(draft.rename("a", "d/b")));
    assert_eq!(scratch.history().changes(None, None, 1).unwrap()[0].paths, ["d/b"]);
}

fn apply(draft: &mut Draft<'_>, (verb, path, other): &(u8, String, String)) -> bool {
    match verb {
        0 | 1 => draft.write(path, other).is_ok(),
        2 => draft.append(path, other).is_ok(),
        3 => draft.delete(path).is_ok(),
        4 | 5 => draft.rename(path, other).is_ok(),
        6 => draft.copy(path, other).is_ok(),
        _ => draft.mkdir(path).is_ok(),
    }
}

/// The files' contents, without the number of links: a name that is deleted and made again is a new file.
fn contents(scratch: &Scratch) -> Vec<(String, u32, String)> {
    scratch.tree().into_iter().map(|(path, (mode, _, text))| (path, mode, text)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: if cfg!(windows) { 40 } else { 300 }, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_steps_undo_to_the_same_tree_and_redo_again(
        steps in proptest::collection::vec(proptest::collection::vec((0..8_u8, "[a-e](/[ab]){0,2}", "[a-f](/[ab]){0,1}"), 1..7), 1..6),
        at_once: bool,
    ) {
        let scratch = Scratch::with(&[("a/a", "aa\r\n"), ("a/b/a", "aba"), ("b", "b\n"), ("e", "e\n")]);
        #[cfg(unix)]
        fs::set_permissions(scratch.path("b"), std::os::unix::fs::PermissionsExt::from_mode(0o750)).unwrap();
        #[cfg(unix)]
        std::os::unix::fs::symlink("a/b", scratch.path("c")).unwrap();
        let mut trees = vec![contents(&scratch)];
        for calls in &steps {
            // A call that is refused would hold back its step, so each is tried on a copy of the plan first.
            let mut sound: Vec<&(u8, String, String)> = Vec::new();
            for call in calls {
                let mut draft = Draft::new(&scratch.root);
                sound.extend(sound.iter().copied().chain([call]).all(|call| apply(&mut draft, call)).then_some(call));
            }
            let change = scratch.commit(|draft| assert!(sound.iter().all(|call| apply(draft, call))));
            trees.extend(change.map(|_| contents(&scratch)));
        }
        let count = trees.len() - 1;
        let stride = if at_once { count.max(1) } else { 1 };
        for tree in trees.iter().rev().step_by(stride).skip(1) {
            scratch.undo(stride).unwrap();
            prop_assert_eq!(&contents(&scratch), tree);
        }
        for tree in trees.iter().step_by(stride).skip(1) {
            scratch.redo(stride).unwrap();
            prop_assert_eq!(&contents(&scratch), tree);
        }
    }
}
