//! The three-way merge, against edits whose result is known line by line.
#![allow(clippy::unwrap_used)]

use codedrop_files::{Merged, Root, merge};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn merged(base: &[u8], ours: &[u8], theirs: &[u8]) -> Option<Merged> {
    let folder = tempfile::tempdir().unwrap();
    merge(&Root::open(folder.path()).unwrap(), "a.txt", base, ours, theirs)
}

/// The result with our side of each overlap, and with theirs.
fn both(base: &str, ours: &str, theirs: &str) -> [String; 2] {
    let Merged { ours, theirs, .. } = merged(base.as_bytes(), ours.as_bytes(), theirs.as_bytes()).unwrap();
    [ours, theirs].map(|bytes| String::from_utf8(bytes).unwrap())
}

#[test]
fn edits_that_only_touch_are_no_conflict() {
    assert_eq!(both("a\nb\n", "A\nb\n", "a\nB\n"), ["A\nB\n"; 2]);
    assert_eq!(both("a\nb\n", "new\na\nb\n", "b\n"), ["new\nb\n"; 2]);
    assert_eq!(both("a\nb\n", "a\nb\nnew\n", "a\nB\n"), ["a\nB\nnew\n"; 2]);
}

#[test]
fn one_line_or_one_place_is_an_overlap_and_the_rest_is_merged() {
    assert_eq!(both("a\nb\nc\n", "1\nb\nc\n", "2\nb\nC\n"), ["1\nb\nC\n", "2\nb\nC\n"]);
    assert_eq!(both("a\n", "a\n1\n", "a\n2\n"), ["a\n1\n", "a\n2\n"]);
    assert_eq!(both("a\nb\n", "a\n1\nb\n", ""), ["a\n1\nb\n", ""]);
}

#[test]
fn a_last_line_with_no_ending_never_runs_into_another() {
    assert_eq!(both("x\n", "x\nz\n", "y"), ["x\nz\n", "y"]);
}

#[test]
fn their_lines_follow_our_new_line_endings_and_our_byte_order_mark() {
    assert_eq!(both("a\nb\nc\n", "\u{feff}a\r\nb\r\nC\r\n", "A\nb\nc\n"), ["\u{feff}A\r\nb\r\nC\r\n"; 2]);
}

#[test]
fn binary_files_and_two_encodings_are_not_merged() {
    assert_eq!(merged(b"\0a\nb\nc\n", b"\0A\nb\nc\n", b"\0a\nb\nC\n"), None);
    let gbk = |text| encoding_rs::GBK.encode(text).0;
    assert_eq!(merged(&gbk("你好，世界\n\nb\n"), "你好，世界\n\nb\n".as_bytes(), &gbk("你好，世界\n\n再见\n")), None);
}

/// What one side does to a line of the base.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Edit {
    Keep,
    Change,
    Remove,
    Split,
}

fn edit() -> impl Strategy<Value = Edit> {
    prop_oneof![6 => Just(Edit::Keep), 1 => Just(Edit::Change), 1 => Just(Edit::Remove), 1 => Just(Edit::Split)]
}

/// All lines differ, so there is one right answer.
fn line(index: usize, edit: Edit, side: &str, ending: &str) -> String {
    match edit {
        Edit::Keep => format!("第 {index} 行，原来的内容{ending}"),
        Edit::Change => format!("第 {index} 行，{side}修改的内容{ending}"),
        Edit::Remove => String::new(),
        Edit::Split => format!("第 {index} 行，{side}的上半{ending}第 {index} 行，{side}的下半{ending}"),
    }
}

fn encoded(text: &str, encoding: usize) -> Vec<u8> {
    let units = || format!("\u{feff}{text}").encode_utf16().collect::<Vec<_>>().into_iter();
    match encoding {
        0 => text.into(),
        1 => format!("\u{feff}{text}").into(),
        2 => encoding_rs::GBK.encode(text).0.into(),
        3 => units().flat_map(u16::to_le_bytes).collect(),
        _ => units().flat_map(u16::to_be_bytes).collect(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..Default::default() })]

    #[test]
    fn edits_of_different_lines_all_land_byte_for_byte(
        lines in prop::collection::vec((edit(), any::<bool>(), prop::sample::select(&["\n", "\r\n"][..])), 0..30),
        encoding in 0..5_usize,
    ) {
        let version = |shows: &dyn Fn(bool) -> bool| {
            let each = lines.iter().enumerate().map(|(index, (edit, is_ours, ending))| {
                line(index, if shows(*is_ours) { *edit } else { Edit::Keep }, if *is_ours { "我们" } else { "他们" }, ending)
            });
            // With both endings in it, no side looks as if it had converted the file.
            encoded(&format!("{}倒数第二行\n最后一行\r\n没有换行", each.collect::<String>()), encoding)
        };
        let found = merged(&version(&|_| false), &version(&|is_ours| is_ours), &version(&|is_ours| !is_ours)).unwrap();
        prop_assert_eq!([found.ours, found.theirs], [version(&|_| true), version(&|_| true)]);
    }

    #[test]
    fn no_edit_of_a_side_is_lost_in_that_sides_result(edits in prop::collection::vec((edit(), edit()), 0..30)) {
        let version = |side: &str, pick: fn(&(Edit, Edit)) -> Edit| -> String {
            edits.iter().enumerate().map(|(index, pair)| line(index, pick(pair), side, "\n")).collect()
        };
        let base = version("", |_| Edit::Keep);
        let sides = [version("我们", |pair| pair.0), version("他们", |pair| pair.1)];
        let results = both(&base, &sides[0], &sides[1]);
        for (side, result) in sides.iter().zip(&results) {
            prop_assert!(side.lines().all(|line| base.contains(line) || result.contains(line)));
            prop_assert!(base.lines().all(|line| side.contains(line) || !result.contains(line)));
        }
        let share_a_line = edits.iter().any(|pair| pair.0 != Edit::Keep && pair.1 != Edit::Keep);
        prop_assert!(share_a_line || results[0] == results[1]);
    }
}
