//! The code and the facts in a first message.

use codedrop_engine::Options;
use codedrop_engine::view::{Door, Limits, Mode, NewConversation, Opening, Status};
use serde_json::json;

use crate::bench::{Bench, expect, holds};

const CART: &str = "def cart_total(items):\n    return sum(items) + 1\n";

/// About 20 KB of functions that no request here is about.
fn padding() -> String {
    (0..300).map(|n| format!("def draw_{n}(canvas):\n    if canvas.ready:\n        canvas.paint({n})\n\n")).collect()
}

impl Bench {
    fn start(&self, request: &str, new: NewConversation) -> Opening {
        let new = NewConversation { project: self.project.clone(), request: request.into(), ..new };
        self.engine.start_conversation(Door::Browser, new).unwrap()
    }

    fn start_within(&self, request: &str, bytes: usize) -> Opening {
        let limits = Some(Limits { message_bytes: Some(bytes), site_chars: None });
        self.start(request, NewConversation { limits, ..Default::default() })
    }
}

fn paths(opening: &Opening) -> Vec<&str> {
    opening.quoted.iter().map(|file| file.path.as_str()).collect()
}

#[test]
fn the_code_is_quoted_exactly_with_its_lines_and_fills_the_size_that_is_given() {
    let text =
        format!("{}{CART}\n{}", padding(), padding().replace("ready:", "ready: # `````购物")).replace('\n', "\r\n");
    let bench = Bench::new(&[("src/cart.py", &text)]);
    for bytes in [12_000, 30_000] {
        let opening = bench.start_within("cart_total is one too many", bytes);
        assert!((bytes * 9 / 10..=bytes).contains(&opening.message.len()), "{} of {bytes}", opening.message.len());
        holds(&opening.message, &[CART, &format!("may have {} KB", bytes / 1024), "Near them, by lines:"], &[]);
        let lines: Vec<_> = text.lines().collect();
        assert!(!opening.quoted[0].whole);
        for (first, last) in &opening.quoted[0].lines {
            let heading = format!("src/cart.py, lines {first}-{last} of {}", lines.len());
            holds(&opening.message, &[&heading, &lines[*first as usize - 1..*last as usize].join("\n")], &[]);
        }
    }
}

#[cfg(unix)]
#[test]
fn nothing_secret_denied_or_asked_about_is_quoted_or_outlined() {
    let hidden = "def cart_total_HIDDEN():\n    pass\n";
    let files =
        [".env", "private/a.py", "asked/a.py", "by_tool.py", ".mcp.json", "ignored.py"].map(|path| (path, hidden));
    let bench = Bench::with(Options::default(), &files);
    bench.write("cart.py", CART);
    bench.write(".gitignore", "ignored.py\n");
    std::fs::hard_link(bench.root.join("private/a.py"), bench.root.join("twin.py")).unwrap();
    std::os::unix::fs::symlink("private/a.py", bench.root.join("link.py")).unwrap();
    bench.permit(json!({ "deny": ["Read(private/.*)", "read_file(by_tool.py)"], "ask": ["Read(asked/.*)"] }));
    let opening = bench.start("cart_total in .env, private/a.py, twin.py and link.py", NewConversation::default());
    holds(&opening.message, &[CART], &["HIDDEN"]);
}

#[test]
fn the_user_can_see_the_files_first_and_leave_out_some_or_all() {
    let bench = Bench::new(&[("cart.py", CART), ("till.py", "print(cart_total([]))\n"), ("notes.txt", "Hello\n")]);
    let request = "Mend cart_total, as @notes.txt says";
    let preview = bench.start(request, NewConversation { preview: Some(true), ..Default::default() });
    assert_eq!((preview.id.as_str(), paths(&preview)), ("", vec!["notes.txt", "cart.py", "till.py"]));
    assert!(bench.engine.activity(&bench.project, None, 10).unwrap().is_empty());
    let sent = bench.start(request, NewConversation::default());
    assert_eq!((&sent.quoted, sent.message.matches("Hello").count()), (&preview.quoted, 1));

    let without = Some(vec!["cart.py".into()]);
    assert_eq!(
        paths(&bench.start(request, NewConversation { without, ..Default::default() })),
        ["notes.txt", "till.py"]
    );
    assert_eq!(
        paths(&bench.start(request, NewConversation { code: Some(false), ..Default::default() })),
        ["notes.txt"]
    );
    bench.write(".codedrop/settings.json", r#"{"run": {"quoteCode": false}}"#);
    holds(&bench.start(request, NewConversation::default()).message, &["Hello"], &[CART, "may be relevant"]);
}

#[test]
fn what_was_quoted_counts_as_read_and_is_in_activity_but_is_no_turn_of_the_chat() {
    let mut bench = Bench::new(&[("cart.py", CART), ("long.py", &format!("{}print(cart_total([]))\n", padding()))]);
    bench.conversation = bench.start_within("cart_total is one too many", 8000).id;
    assert!(bench.engine.turns(&bench.conversation).unwrap().is_empty());
    let row = bench.engine.activity(&bench.project, None, 10).unwrap().remove(0).turn;
    assert_eq!((row.calls[0].summary.as_str(), row.message), ("cart.py 1-2", None));
    holds(&row.results[0].output, &[CART], &[]);

    let overwrite = |path| bench.call(json!({"tool": "write_file", "path": path, "content": "x = 1\n"}));
    assert_eq!(overwrite("long.py").status, Status::Error, "most of it was never shown");
    bench.write("cart.py", format!("{CART}# the user's\n"));
    assert_eq!(overwrite("cart.py").status, Status::Error, "it has changed since it was shown");
    bench.write("cart.py", CART);
    expect(&overwrite("cart.py"), Status::Ok, &[]);
}

#[test]
fn a_folders_guidance_comes_with_its_code_and_not_again() {
    let mut bench = Bench::new(&[("shop/cart.py", CART), ("shop/AGENTS.md", "Count in cents.")]);
    let opening = bench.start("cart_total", NewConversation::default());
    assert_eq!(opening.message.matches("Count in cents.").count(), 1);
    bench.conversation = opening.id;
    holds(&bench.call(json!({"tool": "read_file", "path": "shop/cart.py"})).output, &[CART], &["cents"]);
}

#[test]
fn it_gives_the_branch_and_the_changed_files_and_runs_git_only_with_trust() {
    for (mode, changes) in
        [(Mode::Bypass, "Uncommitted changes: b.py\n"), (Mode::Default, "Saved since git last looked: b.py\n")]
    {
        let options = Options { mode: Some(mode), ..Options::default() };
        let bench = Bench::with(options, &[("a.py", "a = 1\n"), ("b.py", "b = 1\n"), (".env", "A=1\n")]).committed();
        bench.git("checkout -q -b 修复");
        for path in ["b.py", ".env"] {
            bench.write(path, "changed = 2\n");
            let later = std::time::SystemTime::now() + std::time::Duration::from_secs(5);
            std::fs::File::options().write(true).open(bench.root.join(path)).unwrap().set_modified(later).unwrap();
        }
        holds(&bench.start("Go on", NewConversation::default()).message, &["Branch: 修复\n", changes], &[]);
        holds(&bench.engine.project_context(&bench.conversation).unwrap(), &["Branch: 修复\n"], &[]);
    }
}

#[test]
fn it_gives_the_test_command_of_this_project_on_this_computer() {
    let package = r#"{"scripts": {"test": "vitest"}, "devDependencies": {"vitest": "3"}}"#;
    for (files, expected) in [
        (&[("Cargo.toml", "[workspace]")][..], "with `cargo test --workspace`\n"),
        (&[("web/package.json", package)], "with `npm test` in `web`, once its packages are installed\n"),
        (&[("package.json", package), ("node_modules/a", "")], "with `npm test`\n"),
        (
            &[("tests/test_a.py", ""), (".venv/bin/python", ""), (".venv/Scripts/python.exe", "")],
            " -m pytest`, once its",
        ),
    ] {
        holds(&Bench::new(files).start("", NewConversation::default()).message, &[expected], &[]);
    }
    let bench =
        Bench::new(&[("package.json", "{}"), (".codedrop/settings.json", r#"{"run": {"check": "make lint"}}"#)]);
    holds(&bench.start("", NewConversation::default()).message, &["do not call it: make lint"], &["The tests run"]);
}

#[test]
fn the_tree_opens_source_before_benchmarks_and_fixtures() {
    let bench = Bench::new(&[("src/main/java/com/example/shop/cart/Cart.java", "")]);
    for number in 0..600 {
        bench.write(&format!("{}/case{}/input{number}.txt", ["benchmarks", "fixtures"][number % 2], number % 60), "");
    }
    holds(&bench.start_within("", 8000).message, &["Cart.java", "benchmarks/"], &[]);
}
