//! Any text is a patch, and is applied to any file. The input is the file, a form feed, and the patch.
//!
//! The same two texts also go through the tools that write and edit, which judge what a model sends.
#![no_main]

use std::sync::LazyLock;

use codedrop_files::{Draft, Root, parse_patch};
use codedrop_protocol::{Call, Section};
use codedrop_tools::Plan;

const FILE: &str = "a.py";

/// An empty folder. A draft only plans, so nothing is ever written to it.
static ROOT: LazyLock<Root> = LazyLock::new(|| {
    let folder = std::env::var_os("CODEDROP_FUZZ_PROJECT").expect("`npm run check:fuzz` names a folder");
    Root::open(folder.as_ref()).expect("the folder exists")
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = String::from_utf8_lossy(bytes);
    let (file, text) = input.split_once('\u{c}').unwrap_or(("", &input));
    let mut draft = Draft::new(&ROOT);
    let _ = draft.create(FILE, file);
    for mut patch in parse_patch(text, Some(FILE)).unwrap_or_default() {
        patch.old = patch.old.map(|_| FILE.into());
        patch.new = patch.new.map(|_| FILE.into());
        let _ = draft.patch(&patch);
    }

    let (search, replace) = text.split_once('\u{c}').unwrap_or((file, text));
    let section = Section { search: search.into(), replace: replace.into() };
    let call = |pairs: &[(&str, &str)], sections| Call {
        args: pairs.iter().chain(&[("path", FILE)]).map(|(key, value)| ((*key).into(), (*value).into())).collect(),
        sections,
    };
    let write_file = codedrop_tools::find("write_file").expect("the tool exists");
    let Plan::Change(plan) = write_file.plan else { panic!("write_file plans a change") };
    let calls = [
        call(&[], vec![section.clone(), section]),
        call(&[("search", search), ("replace", replace)], Vec::new()),
        call(&[("content", text)], Vec::new()),
    ];
    for call in calls {
        let mut draft = Draft::new(&ROOT);
        let _ = draft.create(FILE, file);
        let _ = plan(&call, &mut draft);
    }
});
