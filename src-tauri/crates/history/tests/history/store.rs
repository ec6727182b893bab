use std::fs;

use codedrop_history::*;

use crate::scratch::Scratch;

const DAY: i64 = 24 * 60 * 60 * 1000;

#[test]
fn a_store_from_a_newer_release_is_refused_untouched() {
    let Scratch { folder, store, .. } = Scratch::with(&[]);
    store.read(|db| db.pragma_update(None, "user_version", FORMAT_VERSION + 1)).unwrap();
    drop(store);
    let data = folder.path().join("data");
    let files = || {
        let paths = fs::read_dir(&data).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (fs::read(&path).ok(), path)).collect::<std::collections::BTreeSet<_>>()
    };
    let before = files();
    assert!(matches!(Store::open(&data), Err(Error::Newer { found, .. }) if found == FORMAT_VERSION + 1));
    assert!(files() == before);
}

#[test]
fn a_damaged_database_costs_no_backup_and_no_trash() {
    let damages: [fn(Vec<u8>) -> Vec<u8>; 4] = [
        |_| b"this is no database".repeat(300),
        |_| Vec::new(),
        |bytes| bytes[..bytes.len() / 2].into(),
        |bytes| [&bytes[..3 * 4096], &vec![0x55; bytes.len() - 3 * 4096]].concat(),
    ];
    for damage in damages {
        let scratch = Scratch::with(&[("a", "first\n"), ("b", "b\n")]);
        let before = scratch.tree();
        scratch.put("a", "second\n");
        scratch.commit(|draft| drop(draft.delete("b")));
        let Scratch { folder, root, store } = scratch;
        let (data, file) = (store.folder().to_owned(), store.folder().join("codedrop.db"));
        drop(store);
        fs::write(&file, damage(fs::read(&file).unwrap())).unwrap();
        // Damage deep in the file shows only when a query meets it; the start after that mends it.
        let _ = Store::open(&data).unwrap().history(&root).changes(None, None, 9);
        let scratch = Scratch { store: Store::open(&data).unwrap(), folder, root };
        scratch.store.prune(Quotas::default(), now()).unwrap();
        assert_eq!(scratch.history().trash()[0].path, "b");
        assert_eq!(scratch.undo(9).unwrap().len(), 2);
        assert_eq!(scratch.tree(), before);
    }
}

#[test]
fn quotas_drop_the_oldest_changes_and_spare_what_newer_ones_need() {
    let scratch = Scratch::with(&[("a", &"0".repeat(1000)), ("gone", "x")]);
    scratch.commit(|draft| drop(draft.delete("gone")));
    ["1", "2", "3"].iter().for_each(|digit| _ = scratch.put("a", &digit.repeat(1000)));
    let usage = || scratch.history().usage(Quotas::default());
    let before = usage().backup_bytes;
    scratch.store.prune(Quotas { backup_bytes: 4000, ..Quotas::default() }, now()).unwrap();
    assert!(usage().backup_bytes <= before - 1000);
    assert_eq!(scratch.undo(9).unwrap().len(), 2);
    assert_eq!(scratch.read("a"), "1".repeat(1000));

    scratch.store.prune(Quotas::default(), now() + 29 * DAY).unwrap();
    assert_eq!(scratch.history().changes(None, None, 9).unwrap().len(), 2);
    scratch.store.prune(Quotas::default(), now() + 31 * DAY).unwrap();
    assert_eq!((scratch.history().changes(None, None, 9).unwrap().len(), scratch.history().trash().len()), (0, 1));
}

#[test]
fn contents_count_once_against_the_quota() {
    let scratch = Scratch::with(&[("a", "first\n"), ("large-0", &"x".repeat(100_000))]);
    scratch.put("a", "second\n");
    for number in 0..24 {
        scratch.commit(|draft| _ = draft.rename(&format!("large-{number}"), &format!("large-{}", number + 1)).unwrap());
    }
    scratch.store.prune(Quotas { backup_bytes: 200_000, ..Quotas::default() }, now()).unwrap();
    assert_eq!(scratch.undo(99).unwrap().len(), 25);
    assert_eq!(scratch.read("a"), "first\n");
}

#[test]
fn what_an_undo_replaced_is_kept_for_the_whole_age_limit() {
    let scratch = Scratch::with(&[]);
    scratch.put("a", "weeks of use\n");
    let age = "UPDATE changes SET created_at = created_at - ?1, checksum = NULL,
               record_json = json_set(record_json, '$.created_at', created_at - ?1)";
    scratch.store.write(Durability::Lazy, |db| db.execute(age, [29 * DAY])).unwrap();
    scratch.undo(1).unwrap();
    scratch.store.prune(Quotas::default(), now() + 2 * DAY).unwrap();
    scratch.redo(1).unwrap();
    assert_eq!(scratch.read("a"), "weeks of use\n");
}

#[test]
#[cfg(unix)]
fn backups_that_nothing_names_and_idle_locks_go_with_age() {
    let scratch = Scratch::with(&[("a", "first\n")]);
    scratch.put("a", "second\n");
    let backups = scratch.store.folder().join("backups").join(project_id(scratch.root.path()));
    let held = scratch.store.lock_file("held").unwrap();
    held.lock().unwrap();
    let strays = [
        backups.join("contents/partial-1"),
        backups.join("contents").join("0".repeat(64)),
        scratch.store.folder().join("locks/process-1"),
    ];
    strays.iter().for_each(|file| fs::write(file, "stray").unwrap());
    scratch.store.prune(Quotas::default(), now()).unwrap();
    assert!(strays.iter().all(|file| file.exists()));
    scratch.sh("find ../data/backups ../data/locks -type f -exec touch -t 202001010000 {} +");
    scratch.store.prune(Quotas::default(), now()).unwrap();
    assert!(!strays.iter().any(|file| file.exists()) && scratch.store.folder().join("locks/held").exists());
    scratch.undo(1).unwrap();
    assert_eq!(scratch.read("a"), "first\n");
}

#[test]
fn flipped_bits_in_the_database_cost_no_change() {
    let scratch = Scratch::with(&[("a", "0\n"), ("b", "b\n")]);
    for number in 1..9 {
        let mut draft = codedrop_files::Draft::new(&scratch.root);
        draft.write("a", &format!("{number}\n")).unwrap();
        scratch.locked(|locked| locked.commit(&draft.finish(), &crate::scratch::label("one")).unwrap());
    }
    scratch.commit(|draft| drop(draft.delete("b")));
    let undo = Rewind::UndoLast { count: 99, conversation: None };
    let expected = scratch.history().preview(&undo).unwrap();
    let Scratch { folder: _folder, root, store } = scratch;
    let data = store.folder().to_owned();
    drop(store);
    let sound = fs::read(data.join("codedrop.db")).unwrap();
    // Most of the file is empty. A higher format number is a newer release's, and is refused.
    let in_use: Vec<usize> = (0..sound.len()).filter(|at| sound[*at] != 0 && !(60..64).contains(at)).collect();
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut bytes = sound.clone();
        (0..3).for_each(|_| bytes[in_use[random.usize(..in_use.len())]] ^= 1 << random.u8(..8));
        fs::write(data.join("codedrop.db"), bytes).unwrap();
        let store = Store::open(&data).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        store.recover().unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(store.history(&root).preview(&undo).ok().as_ref(), Some(&expected), "seed {seed}");
        let write = store.write(Durability::Lazy, |db| db.execute("INSERT INTO settings VALUES ('a', '1')", []));
        write.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}

#[test]
#[cfg(unix)]
fn a_damaged_cache_or_backup_is_made_good_before_a_command() {
    let damages = [
        "find ../data/snapshots -type f ! -name index -delete",
        "for file in $(find ../data/snapshots -type f ! -name index); do head -c $(wc -c < $file) /dev/zero 1<> $file; done",
        "for file in $(find ../data/snapshots -type f); do : > $file; done",
        "for file in ../data/backups/*/contents/*; do : > $file; done",
    ];
    let scratches = damages.map(|_| Scratch::with(&[("a", "first\n")]));
    scratches.iter().for_each(|scratch| _ = scratch.put("a", "second\n"));
    // Only a file that is some seconds old is taken on trust.
    let written = fs::metadata(scratches[3].path("a")).unwrap().modified().unwrap();
    while written.elapsed().unwrap_or_default().as_millis() < 2100 {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    for (scratch, damage) in scratches.iter().zip(damages) {
        scratch.run("true");
        scratch.sh(damage);
        scratch.run("rm a");
        scratch.undo(1).unwrap_or_else(|error| panic!("{damage}: {error}"));
        assert_eq!(scratch.read("a"), "second\n");
    }
}

#[test]
fn dropping_a_snapshot_costs_no_undo() {
    let scratch = Scratch::with(&[("a", "1")]);
    scratch.command(|| scratch.write("a", "2"));
    scratch.store.prune(Quotas { snapshot_bytes: 1, ..Quotas::default() }, now()).unwrap();
    assert_eq!(scratch.history().usage(Quotas::default()).snapshot_bytes, 0);
    scratch.command(|| scratch.write("a", "3"));
    scratch.undo(2).unwrap();
    assert_eq!(scratch.read("a"), "1");
}

#[test]
fn a_write_that_fails_or_panics_leaves_nothing_and_the_store_usable() {
    let scratch = Scratch::with(&[]);
    let insert = |name: &'static str, end: fn() -> rusqlite::Result<()>| {
        scratch.store.write(Durability::Lazy, |db| {
            db.execute("INSERT INTO settings VALUES (?, '0')", [name])?;
            end()
        })
    };
    assert!(insert("failed", || Err(rusqlite::Error::QueryReturnedNoRows)).is_err());
    let panicking = std::panic::AssertUnwindSafe(|| insert("panicked", || panic!("a fault")));
    assert!(std::panic::catch_unwind(panicking).is_err());
    insert("kept", || Ok(())).unwrap();
    let names = "SELECT group_concat(name) FROM settings";
    let names: String = scratch.reopen().store.read(|db| db.query_row(names, [], |row| row.get(0))).unwrap();
    assert_eq!(names, "kept");
}
