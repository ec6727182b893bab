//! What must hold for any file and any edit.
#![allow(clippy::unwrap_used)]

use codedrop_files::*;
use proptest::prelude::*;
use proptest::sample::{Index, select};

const HEADING: &str = "// 读取配置文件，并在出错的时候返回默认的设置；这个函数不会修改任何全局的状态";

#[derive(Debug, Clone, Copy)]
enum Saved {
    Utf8,
    Bom,
    /// UTF-8 in which each `¤` is a byte that is not.
    Broken,
    Gbk,
    Utf16,
}

impl Saved {
    fn bytes(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 | Self::Bom => text.into(),
            Self::Broken => text.split('¤').map(str::as_bytes).collect::<Vec<_>>().join(&0xff),
            Self::Gbk => encoding_rs::GBK.encode(text).0.into(),
            Self::Utf16 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        }
    }

    fn file(self, text: &str) -> Vec<u8> {
        self.bytes(&format!("{}{text}", if matches!(self, Self::Bom | Self::Utf16) { "\u{feff}" } else { "" }))
    }
}

fn saved() -> impl Strategy<Value = Saved> {
    select(vec![Saved::Utf8, Saved::Bom, Saved::Broken, Saved::Gbk, Saved::Utf16])
}

fn text(bits: &[&'static str], most: usize) -> impl Strategy<Value = String> + use<> {
    proptest::collection::vec(select(bits.to_vec()), 0..most).prop_map(|bits| bits.concat())
}

fn with_file<T>(bytes: &[u8], act: impl FnOnce(&Root) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("f"), bytes).unwrap();
    act(&Root::open(folder.path()).unwrap())
}

const ANY: [&str; 12] = ["a", "bc", " ", "\t", "中", "乗", "\\", "¤", "\n", "\r\n", "\rx", "$1"];
const PLAIN: [&str; 7] = ["a", "bc", " ", "中", "乗", "\\", "$1"];

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn bytes_outside_an_edit_never_change(
        saved in saved(), before in text(&ANY, 16), after in text(&ANY, 16),
        old in proptest::collection::vec(text(&PLAIN, 4), 1..4), new in proptest::collection::vec(text(&PLAIN, 4), 1..5),
        ending in select(vec!["\n", "\r\n"]),
    ) {
        let start = format!("{HEADING}\n{before}");
        let old = format!("<{}>", old.join("\n"));
        let file = saved.file(&format!("{start}{}{after}", old.replace('\n', ending)));
        let replace = new.join("\n");
        let edited = with_file(&file, |root| {
            let mut draft = Draft::new(root);
            draft.edit("f", &Edit { search: &old, replace: &replace, ..Edit::default() }).unwrap();
            draft.bytes("f").unwrap()
        });
        let middle = edited.strip_prefix(&saved.file(&start)[..]).and_then(|rest| rest.strip_suffix(&saved.bytes(&after)[..]));
        let middle = middle.expect("the bytes around the edit");
        let without_returns = |bytes: &[u8]| {
            let width = saved.bytes("\r").len();
            bytes.chunks(width).filter(|unit| *unit != saved.bytes("\r")).flatten().copied().collect::<Vec<_>>()
        };
        prop_assert_eq!(without_returns(middle), saved.bytes(&replace));
    }

    #[test]
    fn any_choice_of_hunks_writes_what_the_dialog_showed(
        saved in select(vec![Saved::Utf8, Saved::Bom, Saved::Gbk, Saved::Utf16]),
        old in proptest::collection::vec((text(&PLAIN, 3), select(vec!["\n", "\r\n"])), 30..70),
        edits in proptest::collection::vec((any::<Index>(), 0..3_usize, proptest::collection::vec(text(&PLAIN, 3), 0..3)), 1..6),
        last in text(&PLAIN, 2),
        declined in proptest::collection::vec(0..5_usize, 0..4),
    ) {
        let mut lines: Vec<String> = old.iter().map(|(text, ending)| format!("{text}{ending}")).collect();
        let original = format!("{HEADING}\n{}{last}", lines.concat());
        for (at, removed, added) in edits {
            let at = at.index(lines.len());
            lines.splice(at..lines.len().min(at + removed), added.iter().map(|line| format!("{line}\n")));
        }
        let (shown, written) = with_file(&saved.file(&original), |root| {
            let mut draft = Draft::new(root);
            draft.write("f", &format!("{HEADING}\n{}", lines.concat())).unwrap();
            let review = Review::new(root, draft.finish());
            let set = review.approved(&Declined { files: Vec::new(), hunks: declined.iter().map(|hunk| (0, *hunk)).collect() });
            let content = set.entry("f").and_then(|entry| set.contents.get(entry.after.as_ref()?.hash()?));
            let written = if let Some(Content::Bytes(bytes)) = content { bytes.to_vec() } else { saved.file(&original) };
            (review.files().flat_map(|file| file.hunks.clone()).collect::<Vec<_>>(), written)
        });
        // The file as a reader would work it out from the dialog alone.
        let old_lines: Vec<_> = original.split_inclusive('\n').collect();
        let mut expected = String::new();
        let mut next = 0;
        for line in shown.iter().enumerate().filter(|(index, _)| !declined.contains(index)).flat_map(|(_, hunk)| &hunk.lines) {
            if let Some(number) = line.old {
                expected += &old_lines[next..number - 1].concat();
                next = number;
            }
            let ending = match line.ending { Ending::Lf => "\n", Ending::Crlf => "\r\n", Ending::Cr => "\r", Ending::None => "" };
            expected.extend([&line.text, ending].into_iter().filter(|_| line.kind != LineKind::Remove));
        }
        prop_assert_eq!(written, saved.file(&(expected + &old_lines[next..].concat())));
    }

    #[test]
    fn any_bytes_take_an_edit_or_refuse_it_unharmed(start in proptest::collection::vec(any::<u8>(), 0..40), end in proptest::collection::vec(any::<u8>(), 0..40)) {
        let file = |word: &[u8]| [b"#", &start[..], b"\n", word, b"\n", &end[..]].concat();
        with_file(&file(b"<old>"), |root| {
            let mut draft = Draft::new(root);
            let edited = draft.edit("f", &Edit { search: "<old>", replace: "<fresh>", ..Edit::default() }).is_ok();
            assert_eq!(draft.bytes("f").unwrap().to_vec(), file(if edited { b"<fresh>" } else { b"<old>" }));
        });
    }
}

#[test]
fn changes_that_depend_on_one_another_share_a_tick() {
    with_file(b"f\n", |root| {
        let mut draft = Draft::new(root);
        draft.delete("f").unwrap();
        draft.write("f/inner", "x\n").unwrap();
        draft.write("new/a", "a\n").unwrap();
        draft.write("new/b", "b\n").unwrap();
        let review = Review::new(root, draft.finish());
        let rows: Vec<_> = review.files().map(|file| (file.path.as_str(), file.group)).collect();
        assert_eq!(rows, [("f", 0), ("f/inner", 0), ("new/a", 2), ("new/b", 3)]);
        let approved = |files: &[usize]| {
            let set = review.approved(&Declined { files: files.into(), hunks: Vec::new() });
            set.entries.into_iter().map(|entry| entry.path).collect::<Vec<_>>()
        };
        assert_eq!(approved(&[0, 2]), ["new", "new/b"]);
        assert_eq!(approved(&[2, 3]), ["f", "f/inner"]);
    });
}

#[test]
fn changed_words_are_marked_in_utf16_units() {
    with_file("🙂 let 总数 = one;\n".as_bytes(), |root| {
        let mut draft = Draft::new(root);
        draft.write("f", "🙂 let 总价 = three;\n").unwrap();
        let review = Review::new(root, draft.finish());
        assert_eq!(review.files().next().unwrap().hunks[0].lines[1].words, [(8, 9), (12, 17)]);
    });
}

#[test]
fn words_are_marked_against_the_likeliest_line() {
    with_file(b"return total(items);\n", |root| {
        let mut draft = Draft::new(root);
        draft.write("f", "const rate = tax();\nreturn total(items, rate);\n").unwrap();
        let review = Review::new(root, draft.finish());
        let lines = &review.files().next().unwrap().hunks[0].lines;
        assert_eq!((&lines[1].words[..], &lines[2].words[..]), (&[][..], &[(18, 24)][..]));
    });
}
