//! Runs the replies in `tests/cases`, compares the files byte for byte, then undoes and redoes them.
//!
//! A case has `before` (path to file), `reply`, optional `flags`, and `right`: outcomes of which one must hold, each with
//! `status`, and optionally `after`, `says`, `hides` and `most`. A file is text, or an object with `text` and
//! `encoding`, `hex`, `symlink`, `hardlink`, `dir` or `fifo`, and optionally `mode`. In `after`, `null` is gone.
//!
//! On Windows, each key of `windows` is replaced by its value throughout the case, which turns its commands into
//! PowerShell's. A case with `"windows": false` is about what only Unix has.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use codedrop_files::Stat;
use serde_json::Value;

use crate::scratch::{Scratch, repository, symlink};

#[derive(Debug, Clone, PartialEq)]
enum Thing {
    File { bytes: Vec<u8>, mode: u32, links: u64 },
    Folder,
    Link(String),
    Fifo,
}

type Tree = BTreeMap<String, Thing>;

fn bytes_of(file: &Value) -> Vec<u8> {
    if let Some(hex) = file["hex"].as_str() {
        return (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect();
    }
    let text = file.as_str().or(file["text"].as_str()).unwrap();
    match file["encoding"].as_str().unwrap_or("utf-8") {
        "utf-16-le" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "utf-16-be" => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        name => {
            let label = name.replace("latin-1", "latin1").replace("euc_kr", "euc-kr");
            encoding_rs::Encoding::for_label(label.as_bytes()).unwrap().encode(text).0.into()
        }
    }
}

fn mode_of(file: &Value) -> Option<u32> {
    let mode = u32::from_str_radix(file["mode"].as_str()?, 8).unwrap();
    // Windows knows only whether a file may be written.
    Some(if cfg!(windows) { 0o444 | mode & 0o200 } else { mode })
}

fn set_mode(path: &Path, mode: u32) {
    let mut permissions = fs::metadata(path).unwrap().permissions();
    #[cfg(unix)]
    std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, mode);
    #[cfg(windows)]
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(path, permissions).unwrap();
}

fn lay_out(scratch: &Scratch, files: &Value) {
    for (name, file) in files.as_object().unwrap() {
        let path = scratch.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        match (file["symlink"].as_str(), file["hardlink"].as_str()) {
            (Some(target), _) => symlink(target, path.clone()),
            (_, Some(twin)) => fs::hard_link(scratch.path(twin), &path).unwrap(),
            _ if file["dir"] == true => fs::create_dir_all(&path).unwrap(),
            _ if file["fifo"] == true => assert!(scratch.command("mkfifo").arg(&path).status().unwrap().success()),
            _ => fs::write(&path, bytes_of(file)).unwrap(),
        }
        if let Some(mode) = mode_of(file) {
            set_mode(&path, mode);
        }
    }
}

/// All that is in the project and beside it, by paths that start with `project/`.
fn survey(folder: &Path, prefix: &str, tree: &mut Tree) {
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = format!("{prefix}{}", entry.file_name().to_str().unwrap());
        let meta = entry.metadata().unwrap();
        let thing = match () {
            () if meta.is_symlink() => {
                Thing::Link(fs::read_link(entry.path()).unwrap().display().to_string().replace('\\', "/"))
            }
            () if meta.is_file() => {
                let Stat { mode, links, .. } = Stat::at(&entry.path()).unwrap();
                Thing::File { bytes: fs::read(entry.path()).unwrap(), mode, links }
            }
            () if meta.is_dir() => Thing::Folder,
            () => Thing::Fifo,
        };
        if thing == Thing::Folder {
            survey(&entry.path(), &format!("{name}/"), tree);
        }
        tree.insert(name, thing);
    }
}

fn expected(before: &Tree, after: &Value) -> Tree {
    let mut tree = before.clone();
    for (name, file) in after.as_object().into_iter().flatten() {
        let name = format!("project/{name}");
        if file.is_null() {
            tree.retain(|path, _| *path != name && !path.starts_with(&format!("{name}/")));
            continue;
        }
        for (at, _) in name.match_indices('/') {
            tree.entry(name[..at].into()).or_insert(Thing::Folder);
        }
        let (mode, links) =
            if let Some(Thing::File { mode, links, .. }) = before.get(&name) { (*mode, *links) } else { (0o644, 1) };
        let thing = match file["symlink"].as_str() {
            Some(target) => Thing::Link(target.into()),
            None if file["dir"] == true => Thing::Folder,
            None => Thing::File { bytes: bytes_of(file), mode: mode_of(file).unwrap_or(mode), links },
        };
        tree.insert(name, thing);
    }
    tree
}

fn same(wanted: &Tree, found: &Tree, when: &str) -> Result<(), String> {
    match wanted.keys().chain(found.keys()).find(|path| wanted.get(*path) != found.get(*path)) {
        Some(path) => Err(format!("{when}, {path} should be {:?} and is {:?}", wanted.get(path), found.get(path))),
        None => Ok(()),
    }
}

fn texts(list: &Value) -> Vec<&str> {
    list.as_array().into_iter().flatten().map(|text| text.as_str().unwrap()).collect()
}

fn fits(right: &Value, answer: &Value, exit: i32) -> Result<(), String> {
    let message = answer["message"].as_str().unwrap_or_default();
    let statuses: Vec<_> =
        answer["results"].as_array().unwrap().iter().map(|result| result["status"].as_str().unwrap()).collect();
    let wanted = texts(&right["status"]);
    let holds = wanted.len() == statuses.len()
        && wanted.iter().zip(&statuses).all(|(wanted, status)| wanted.split('|').any(|one| one == *status))
        && exit == i32::from(statuses.iter().any(|status| *status != "ok"))
        && texts(&right["says"]).iter().all(|text| message.contains(text))
        && !texts(&right["hides"]).iter().any(|text| answer.to_string().contains(text))
        && right["most"].as_u64().is_none_or(|most| message.len() as u64 <= most);
    holds.then_some(()).ok_or_else(|| format!("exit {exit} with {message:.600}"))
}

fn run(case: &Value) -> Result<(), String> {
    let scratch = Scratch::with(&[]);
    lay_out(&scratch, &case["before"]);
    let look = || {
        let mut tree = Tree::new();
        survey(&scratch.path(".."), "", &mut tree);
        tree
    };
    let before = look();
    let flags = if case["flags"].is_null() { vec!["--permission-mode", "acceptEdits"] } else { texts(&case["flags"]) };
    let ran =
        scratch.run(&[&["apply", "--output-format", "json"], &flags[..]].concat(), case["reply"].as_str().unwrap());
    let after = look();
    let outcomes = case["right"].as_array().unwrap().iter();
    outcomes
        .map(|right| {
            fits(right, &ran.json(), ran.status).and(same(&expected(&before, &right["after"]), &after, "afterwards"))
        })
        .reduce(Result::or)
        .unwrap()?;
    for (verb, tree) in [("undo", &before), ("redo", &after)].into_iter().filter(|_| before != after) {
        let ran = scratch.run(&[verb, "99"], "");
        same(tree, &look(), &format!("after {verb} ({})", ran.err))?;
    }
    Ok(())
}

/// The case as it runs on this system, if it does.
fn for_this_system(case: Value) -> Option<Value> {
    if !cfg!(windows) {
        return Some(case);
    }
    // `npm run check:windows` names those that Wine cannot lay out.
    let unsupported = std::env::var("CODEDROP_UNSUPPORTED_CASES").unwrap_or_default();
    if case["windows"] == false || unsupported.lines().any(|name| case["name"] == name) {
        return None;
    }
    let mut text = case.to_string();
    for (unix, windows) in case["windows"].as_object().into_iter().flatten() {
        text = text.replace(unix, windows.as_str().unwrap());
    }
    Some(serde_json::from_str(&text).unwrap())
}

fn check(file: &str) {
    #[cfg(unix)]
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o022));
    let cases: Vec<Value> =
        serde_json::from_slice(&fs::read(repository().join("tests/cases").join(file)).unwrap()).unwrap();
    let cases: Vec<Value> = cases.into_iter().filter_map(for_this_system).collect();
    let faults: Vec<_> =
        cases.iter().filter_map(|case| Some(format!("{}: {}", case["name"], run(case).err()?))).collect();
    assert!(!cases.is_empty() && faults.is_empty(), "{}", faults.join("\n\n"));
}

macro_rules! cases {
    ($($name:ident),+) => {$(
        #[test]
        fn $name() {
            check(concat!(stringify!($name), ".json"));
        }
    )+};
}

cases!(protocol, edits, permissions, encodings, matching, paths, rules, mistakes, formats, wrappings, dialects);

#[test]
#[cfg(unix)]
fn one_word_is_read_in_the_encoding_of_the_users_language() {
    let words = [
        ("zh_CN", encoding_rs::GBK, "你好"),
        ("ko_KR", encoding_rs::EUC_KR, "안녕"),
        ("zh_CN", encoding_rs::WINDOWS_1252, "Zürich"),
        ("zh_TW", encoding_rs::BIG5, "設定"),
    ];
    for (locale, encoding, word) in words {
        let scratch = Scratch::with(&[("reply.md", "```codedrop\ntool: read_file\npath: a.txt\n```\n")]);
        scratch.write("a.txt", encoding.encode(&format!("{word}\n")).0);
        let mut command = scratch.command(crate::scratch::BINARY);
        let output = command.env("LANG", format!("{locale}.UTF-8")).args(["apply", "reply.md"]).output().unwrap();
        let said = String::from_utf8(output.stdout).unwrap();
        assert!(said.contains(word), "{locale}: {said}");
    }
}

#[test]
#[cfg(unix)]
fn one_sentence_keeps_its_own_encoding_in_any_locale() {
    let sentences = [
        (encoding_rs::GBK, "请在保存之前检查文件名称。", "文件", "目录"),
        (encoding_rs::BIG5, "請在儲存之前檢查檔案名稱。", "檔案", "目錄"),
        (encoding_rs::SHIFT_JIS, "保存する前にファイル名を確認します。", "ファイル", "フォルダ"),
        (encoding_rs::EUC_KR, "저장하기 전에 파일 이름을 확인합니다.", "파일", "폴더"),
    ];
    for locale in ["zh_CN", "zh_TW", "ja_JP", "ko_KR"] {
        for (encoding, sentence, old, new) in sentences {
            let reply = format!("```codedrop\ntool: edit_file\npath: a.txt\nsearch: {old}\nreplace: {new}\n```\n");
            let scratch = Scratch::with(&[("reply.md", &reply)]);
            scratch.write("a.txt", encoding.encode(sentence).0);
            let mut command = scratch.command(crate::scratch::BINARY);
            command.env("LANG", format!("{locale}.UTF-8")).args([
                "apply",
                "reply.md",
                "--permission-mode",
                "acceptEdits",
            ]);
            let said = String::from_utf8(command.output().unwrap().stdout).unwrap();
            let written = std::fs::read(command.get_current_dir().unwrap().join("a.txt")).unwrap();
            assert_eq!(written, *encoding.encode(&sentence.replace(old, new)).0, "{locale}, {sentence}: {said}");
        }
    }
}
