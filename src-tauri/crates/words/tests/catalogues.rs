//! The catalogues agree with each other and with the code.
#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

fn catalogues() -> [BTreeMap<String, String>; 2] {
    [include_str!("../catalogues/en.json"), include_str!("../catalogues/zh-CN.json")]
        .map(|json| serde_json::from_str(json).unwrap())
}

/// The code under `path` without its comments and blanks.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return std::fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().filter(|line| !line.trim_start().starts_with("//")).flat_map(str::split_whitespace).collect()
}

#[test]
fn each_message_is_in_both_languages_with_the_same_placeholders() {
    let placeholders = |message: &String| -> BTreeSet<String> {
        message.replace("{{", "").split('{').skip(1).map(|rest| rest.split('}').next().unwrap().into()).collect()
    };
    let [english, chinese] = catalogues();
    for key in english.keys().chain(chinese.keys()) {
        assert_eq!(english.get(key).map(placeholders), chinese.get(key).map(placeholders), "{key}");
    }
}

#[test]
fn no_sentence_is_left_in_english() {
    let [english, chinese] = catalogues();
    let has_words = |message: &str| message.split(['{', '}']).step_by(2).any(|text| text.contains(char::is_lowercase));
    let same: Vec<_> =
        english.iter().filter(|(key, text)| has_words(text) && chinese.get(*key) == Some(text)).collect();
    assert!(same.is_empty(), "{same:?}");
}

#[test]
fn each_message_is_used() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let code = ["words", "agent", "bridge", "cli"].map(|name| code(&crates.join(name).join("src"))).concat();
    let [english, _] = catalogues();
    let used = |key: &&String| ["t", "phrase"].iter().any(|name| code.contains(&format!("{name}!(\"{key}\"")));
    let unused: Vec<_> = english.keys().filter(|key| !used(key)).collect();
    assert!(unused.is_empty(), "{unused:?}");
}
