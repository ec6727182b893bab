//! Letter case. These hold on any volume, and `npm run check:history` runs them on one that ignores case.

use crate::scratch::{Scratch, ignores_case};

fn undoes_and_redoes(change: impl Fn(&Scratch) -> usize) {
    let scratch = Scratch::with(&[("Src/a", "a\n"), ("Src/Deep/b", "b\n"), ("Readme.md", "read\n")]);
    let before = scratch.listing();
    let count = change(&scratch);
    let after = scratch.listing();
    assert_ne!(before, after);
    scratch.undo(count).unwrap();
    assert_eq!(scratch.listing(), before);
    scratch.redo(count).unwrap();
    assert_eq!(scratch.listing(), after);
}

#[test]
fn a_command_that_changes_only_case_is_undone() {
    undoes_and_redoes(|scratch| {
        scratch.run("mv Src t && mv t src && mv Readme.md t && mv t README.md");
        1
    });
}

#[test]
fn renames_by_way_of_a_third_name_are_undone_together() {
    undoes_and_redoes(|scratch| {
        scratch.commit(|draft| _ = draft.rename("Src", "t").unwrap());
        scratch.commit(|draft| _ = draft.rename("t", "src").unwrap());
        2
    });
    undoes_and_redoes(|scratch| {
        scratch.commit(|draft| _ = (draft.rename("Src", "t").unwrap(), draft.rename("t", "src").unwrap()));
        1
    });
}

#[test]
fn a_rename_may_change_only_case() {
    undoes_and_redoes(|scratch| {
        scratch
            .commit(|draft| _ = (draft.rename("Src", "src").unwrap(), draft.rename("Readme.md", "README.md").unwrap()));
        assert_eq!(scratch.root.names("").unwrap(), ["README.md", "src"]);
        1
    });
}

#[test]
fn two_spellings_are_one_file_exactly_where_the_volume_says_so() {
    let scratch = Scratch::with(&[("Readme.md", "1\n")]);
    scratch.commit(|draft| {
        for (path, text) in [("Readme.md", "2\n"), ("README.MD", "3\n"), ("New/ä", "4\n"), ("NEW/Ä", "5\n")] {
            draft.append(path, text).unwrap();
        }
    });
    let files: Vec<_> = scratch.tree().into_iter().map(|(path, (.., text))| format!("{path} {text}")).collect();
    if ignores_case(scratch.folder.path()) {
        assert_eq!(files, ["New ", "New/ä 4\n5\n", "Readme.md 1\n2\n3\n"]);
        assert_eq!(scratch.root.resolve("new/Ä").unwrap().path, "New/ä");
    } else {
        assert_eq!(files, ["NEW ", "NEW/Ä 5\n", "New ", "New/ä 4\n", "README.MD 3\n", "Readme.md 1\n2\n"]);
    }
}
