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
fn dropping_a_snapshot_costs_no_undo() {
    let scratch = Scratch::with(&[("a", "1")]);
    scratch.command(|| scratch.write("a", "2"));
    scratch.store.prune(Quotas { snapshot_bytes: 1, ..Quotas::default() }, now()).unwrap();
    assert_eq!(scratch.history().usage(Quotas::default()).snapshot_bytes, 0);
    scratch.command(|| scratch.write("a", "3"));
    scratch.undo(2).unwrap();
    assert_eq!(scratch.read("a"), "1");
}
