//! Searching many files at once gives what searching them one by one would.

use codedrop_files::{Query, Root};

#[test]
fn a_cut_search_gives_the_first_hits_in_order_even_after_hidden_twins() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    for number in 0..900 {
        let text = if number % 3 == 0 { "hay\nneedle\n" } else { "" };
        std::fs::write(path(&format!("f{number:03}")), text).unwrap();
    }
    // Its hits fill the first round, and are then all left out.
    std::fs::write(path("secret"), "needle\n".repeat(500)).unwrap();
    std::fs::hard_link(path("secret"), path("a-twin")).unwrap();
    let hides_twins = cfg!(unix);
    let visible = |path: &str| path != "secret" && (hides_twins || path != "a-twin");

    let query = Query { pattern: "needle", glob: None, visible: &visible };
    let hits = Root::open(folder.path()).unwrap().search("", &query).unwrap();
    let expected: Vec<_> = (0..200).map(|number| format!("f{:03}:2: needle", number * 3)).collect();
    assert_eq!((hits.lines, hits.cut, hits.hidden), (expected, true, 2));
}
