//! The terminal in Chinese, and how its language is chosen.

use codedrop_engine::view::{Language, Preferences};
use codedrop_engine::{Engine, Options};
use serde_json::json;
use textwrap::core::display_width;

use crate::api::*;
use crate::pty::Pty;
use crate::scene::{EDITS, KEY, Scene, holds};

/// On a system that is Chinese, where the variables can say so.
fn chinese(answers: impl IntoIterator<Item = Answer>) -> Scene {
    let mut scene = Scene::playing(answers);
    scene.set("LANG", "zh_CN.UTF-8").set("CODEDROP_LANG", if cfg!(target_os = "linux") { "" } else { "zh-CN" });
    scene
}

/// Both outputs of a run that ends with `status`.
#[track_caller]
fn said(scene: &Scene, arguments: &[&str], status: i32) -> String {
    let output = scene.run(arguments, b"");
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

fn is_han(c: char) -> bool {
    ('一'..='鿿').contains(&c)
}

/// Checks the help of `command` and of all beneath it, and gives how many pages that was.
fn check_help(scene: &Scene, command: &[&str]) -> usize {
    let [short, long] = ["-h", "--help"].map(|flag| said(scene, &[command, &[flag]].concat(), 0));
    // A description may stand on a line of its own, further in.
    for help in [&short, &long].map(|help| help.replace("\n          ", " ")) {
        for line in help.lines().filter(|line| !line.trim().is_empty()) {
            let own = line.trim().split(" [默认").next().unwrap().split(" [可选值").next().unwrap();
            assert!(own.contains(is_han), "`{line}` has no Chinese, in {command:?}");
            assert!(!["default:", "values:"].iter().any(|english| line.contains(english)), "{line}");
        }
    }
    let listed = short.lines().skip_while(|line| *line != "命令:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help");
    1 + names.map(|name| check_help(scene, &[command, &[name]].concat())).sum::<usize>()
}

#[test]
fn every_command_and_argument_has_chinese_help_which_needs_no_store() {
    let scene = chinese([]);
    assert!(check_help(&scene, &[]) >= 15);
    holds(said(&scene, &["help", "undo"], 0), "用法: codedrop undo");
    assert_eq!(std::fs::read_dir(scene.home()).unwrap().count(), 1, "only .gitconfig");
}

#[test]
fn wrong_usage_is_explained_in_chinese() {
    let scene = chinese([]);
    for (arguments, part) in [
        (&["histroy"][..], "你是不是想输入 history？"),
        (&["撤销"], "请写成一句话"),
        (&["undo", "--Usage:"], "无法识别参数“--Usage:”"),
        (&["undo", "0"], "请输入大于零的整数"),
        (&["history", "x"], "请输入非负整数"),
        (&["serve", "--port", "70000"], "超出范围"),
        (&["--permission-mode", "all"], "acceptEdits"),
        (&["--cwd"], "--cwd <DIR> 需要一个值"),
        (&["completions"], "缺少必需的参数 <SHELL>"),
        (&["-c", "-r", "x"], "同时使用"),
        (&["-c", "-c"], "只能使用一次"),
        (&["undo", "--force=1"], "多余的值"),
        (&["-c", "undo"], "仅用于终端代理"),
    ] {
        let text = said(&scene, arguments, 2);
        assert!(text.starts_with("错误: ") && text.ends_with("--help。\n") && text.contains(part), "{text}");
    }
}

#[test]
fn the_variable_comes_before_the_apps_preference_and_that_before_the_system() {
    let mut scene = chinese([]);
    let engine = Engine::open(Options { home: Some(scene.home()), ..Options::default() }).unwrap();
    let mut check = |language, variable, locale, [help, undo]: [&str; 2]| {
        engine.set_preferences(&Preferences { language, ..Preferences::default() }).unwrap();
        scene.set("CODEDROP_LANG", variable).set("LANG", locale);
        holds(said(&scene, &["--help"], 0), help);
        holds(said(&scene, &["undo"], 0), undo);
    };
    let (english, chinese) = (["Usage:", "There is nothing to undo."], ["用法:", "没有可撤销的修改。"]);
    check(Language::English, "", "zh_CN.UTF-8", english);
    check(Language::Chinese, "", "en_US.UTF-8", chinese);
    check(Language::Chinese, "en", "zh_CN.UTF-8", english);
    check(Language::English, "zh-CN", "C", chinese);
    check(Language::Chinese, "fr", "C", ["已忽略 CODEDROP_LANG=fr", chinese[1]]);
    if cfg!(target_os = "linux") {
        check(Language::Chinese, "system", "C", english);
        check(Language::System, "", "en_US.UTF-8", english);
    }
}

#[test]
fn apply_asks_in_chinese_answers_the_model_in_english_and_is_undone() {
    let scene = chinese([]);
    let edit = json!({ "tool": "edit_file", "path": "a.txt", "search": "alpha", "replace": "beta" });
    scene.write("../reply.md", format!("```codedrop\n{edit}\n```\n"));
    let mut pty = Pty::start(&scene, &["apply", "../reply.md"]);
    let shown = pty.asks("[y/n]");
    for part in ["这条回复在 project 中请求批准", "修改 a.txt", "+beta", "e 编辑", "是否继续？"] {
        holds(&shown, part);
    }
    pty.enter("y").sees("edit_file");
    assert_eq!((pty.exit_code(), scene.read("a.txt").unwrap()), (0, "beta\n".into()));

    scene.write("a.txt", "mine\n");
    holds(said(&scene, &["undo"], 1), "此后又被修改过，因此未做任何改动。加上 --force");
    holds(said(&scene, &["undo", "3", "--force"], 0), "已撤销 1 次修改（已是全部）：");
    holds(said(&scene, &["history"], 0), "a.txt  （已撤销）");
    assert_eq!(scene.read("a.txt").unwrap(), "alpha\n");
    for for_the_model in [said(&scene, &["apply", "../reply.md"], 1), said(&scene, &["prompt"], 0)] {
        assert!(for_the_model.contains("edit_file") && !for_the_model.contains(is_han), "{for_the_model}");
    }
}

#[test]
fn a_request_is_answered_with_the_same_keys_and_the_columns_align() {
    let edit = |from, to| calls(&[("edit_file", json!({ "path": "a.txt", "search": from, "replace": to }))]);
    let scene =
        chinese([edit("alpha", "beta"), edit("alpha", "gamma"), edit("gamma", "delta"), say("Done.").using(1200, 30)]);
    let mut pty = Pty::open(&scene, &[]);
    pty.sees("说说你想做什么");
    holds(pty.enter("change it").asks("是否继续？[y/n]"), "y 批准 · n 拒绝");
    holds(pty.enter("maybe").asks("[y/n]"), "请输入 y 或 n");
    holds(pty.enter("n use gamma").asks("[y/n]"), "未获批准。");
    holds(pty.enter("a").idle(), "1 个文件，+1 −1");
    assert_eq!(scene.read("a.txt").unwrap(), "delta\n");
    assert!(scene.api.request(3).messages().iter().all(|message| !message.to_string().contains(is_han)));

    let column = |shown: &str, cell: &str| {
        display_width(shown.lines().find_map(|line| line.split_once(cell)).unwrap_or_else(|| panic!("{shown}")).0)
    };
    let (help, usage) = (pty.run("/help"), pty.run("/usage"));
    assert_eq!(column(&help, "暂存全部修改"), column(&help, "显示命令和快捷键"));
    assert_eq!(column(&usage, "费用"), column(&usage, "未知"));
    holds(pty.run("/undo 2"), "已撤销 2 次修改");
    holds(pty.run("/nope"), "没有 /nope 这个命令");
}

#[test]
fn common_failures_name_their_cause_and_remedy_in_chinese() {
    let mut scene = chinese([failure("401 Unauthorized", &format!("Wrong key {KEY}"))]);
    holds(scene.failed("hi", &[]), "服务器返回了 401 错误：Wrong key •••。请检查 API 密钥");
    holds(scene.failed("hi", &["--resume", "old"]), "没有名为 `old` 的会话");
    holds(said(&scene, &["history", "--cwd", "nowhere"], 1), "无法把 nowhere 用作项目：文件或文件夹不存在。");
    holds(said(&scene, &["apply", "none.md"], 1), "无法读取 none.md 中的回复：文件或文件夹不存在");
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let refused = said(&scene, &["serve", "--port", &port], 1);
    ["用 --port 更换端口", &port].iter().for_each(|part| holds(&refused, part));
    holds(scene.set("OPENAI_MODEL", "").failed("hi", &[]), "尚未配置模型");
    scene.write(".codedrop/settings.json", "{");
    holds(scene.failed("hi", &[]), "设置中有错误。请按下面的详情修正后重试。\n详情：.codedrop/settings.json:");
}

#[test]
fn a_subagents_failure_reaches_the_model_in_english() {
    let task = calls(&[("task", json!({ "prompt": "Look" }))]);
    let scene = chinese([task, failure("402 Payment Required", "Empty"), say("It failed.")]);
    holds(&scene.done("go", EDITS)["stderr"], "task Look：失败");
    holds(scene.api.request(2).text(0), "The server answered 402: Empty. Check the account's balance.");
}
