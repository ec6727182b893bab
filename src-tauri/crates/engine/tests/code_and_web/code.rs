use std::path::Path;

use codedrop_engine::view::{Answer, Choice, Event, Mode, Status};
use serde_json::{Value, json};

use crate::Chat;

const SHOP: [(&str, &str); 2] = [
    (
        "cart.py",
        "class Cart:\n    @cached\n    def total(self) -> int:\n        \"\"\"Adds up.\"\"\"\n        return 0\n",
    ),
    ("main.py", "from cart import Cart\n# the total\nprint('总价😀', Cart().total())\n"),
];

const JEDI: &str = if cfg!(windows) { ".venv/Scripts/jedi-language-server" } else { ".venv/bin/jedi-language-server" };

fn with_server(files: &[(&str, &str)], language: &str, server: Value) -> Chat {
    let chat = Chat::new(Mode::Plan, true, files);
    let permissions = json!({ "deny": ["Read(^private)"] });
    chat.set_user_settings(json!({ "permissions": permissions, "run": { "languageServers": { language: server } } }));
    chat
}

fn peer(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../tests/peers").join(path).display().to_string()
}

#[test]
fn symbols_are_found_with_no_call_to_index_and_follow_the_disk() {
    let chat = Chat::new(Mode::Plan, true, &SHOP);
    let mut events = chat.engine.subscribe();
    chat.check("search_symbols\nquery: tot", Status::Ok, &["cart.py:3:9: method Cart.total: def total(self) -> int:"]);
    let indexing =
        std::iter::from_fn(|| events.try_recv().ok()).filter(|event| matches!(event, Event::Indexing { .. }));
    assert_eq!(indexing.last(), Some(Event::Indexing { project: chat.project.clone(), done: 2, total: 2 }));
    chat.check("get_symbol_context\nname: Cart.total", Status::Ok, &["lines 2-5", "@cached", "return 0"]);
    chat.check("get_symbol_context\nname: totl", Status::Error, &["The closest are", "Cart.total"]);
    chat.write("cart.py", "def renamed(): ...\n");
    chat.check("search_symbols\nquery: total", Status::Ok, &["No symbol matches"]);
    chat.check("index_codebase", Status::Ok, &["Indexed 2 files with 1 symbols"]);
}

#[test]
fn symbols_leave_out_secret_denied_and_outside_files() {
    let hidden = "def total(): return 'hidden'\n";
    let files = [SHOP[0], SHOP[1], ("private/a.py", hidden), (".env.py", hidden), ("../outside.py", hidden)];
    let chat = with_server(&files, "python", json!(false));
    let project = chat.scratch.path().join("project");
    std::fs::hard_link(project.join(".env.py"), project.join("twin.py")).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("../outside.py", project.join("link.py")).unwrap();
    let pointed = ["find_references", "go_to_definition", "get_docstring"]
        .map(|tool| format!("{tool}\npath: main.py\nsymbol: total"));
    for call in
        pointed.iter().map(String::as_str).chain(["search_symbols\nquery: total", "get_symbol_context\nname: total"])
    {
        let output = chat.check(call, Status::Ok, &["cart.py"]);
        assert!(
            !["hidden", "private", ".env", "twin", "link", "outside"].iter().any(|word| output.contains(word)),
            "{output}"
        );
    }
    for path in ["private/a.py", "../outside.py"] {
        chat.check(&format!("get_type_info\npath: {path}\nsymbol: total"), Status::Denied, &[]);
    }
    let (result, steps) = chat.approving("get_symbol_context\nname: total\npath: .env.py", None);
    assert!(steps[0].reads == [".env.py"] && result.output.contains("'hidden'"), "{result:?}");
}

#[test]
fn with_no_server_the_index_answers_and_says_so() {
    let chat = with_server(&SHOP, "python", json!(false));
    let at = "\npath: main.py\nline: 3\ncolumn: 22";
    chat.check(&format!("go_to_definition{at}"), Status::Ok, &["No language server", "from the index", "cart.py:3:9"]);
    chat.check(&format!("get_type_info{at}"), Status::Ok, &["def total(self) -> int"]);
    chat.check(&format!("get_docstring{at}"), Status::Ok, &["Adds up."]);
    let output = chat.check(&format!("find_references{at}"), Status::Ok, &["main.py:3:21", "cart.py:3:9"]);
    assert!(!output.contains("the total"), "{output}");
}

#[test]
fn a_wrong_place_is_answered_with_the_remedy() {
    let chat = with_server(&SHOP, "python", json!(false));
    for (place, says) in [
        ("line: 3", "either `symbol`"),
        ("line: 0\ncolumn: 1", "count from 1"),
        ("line: 9\ncolumn: 1", "only 3 lines"),
        ("line: 3\ncolumn: 18446744073709551615", "No name is at column"),
        ("line: 1\nsymbol: total", "the nearest is on line 3"),
        ("symbol: absent", "search_symbols"),
    ] {
        chat.check(&format!("go_to_definition\npath: main.py\n{place}"), Status::Error, &[says]);
    }
}

#[test]
fn jedi_answers_in_an_untrusted_project() {
    let home = tempfile::tempdir().unwrap();
    let env = json!({ "HOME": home.path(), "XDG_CACHE_HOME": home.path() });
    let chat = with_server(&SHOP, "python", json!({ "command": peer(JEDI), "env": env }));
    let at = "\npath: main.py\nline: 3\nsymbol: total";
    chat.check(&format!("go_to_definition{at}"), Status::Ok, &["from jedi-language-server", "cart.py:3:9"]);
    chat.check(&format!("get_docstring{at}"), Status::Ok, &["from jedi-language-server", "Adds up."]);
    let output = chat.check(&format!("get_type_info{at}"), Status::Ok, &["total(", "-> int"]);
    assert!(!output.contains("Adds up"), "{output}");
}

#[test]
fn a_type_error_that_an_edit_adds_is_in_the_turns_message_and_keeps_the_task_open() {
    let settings = r#"{"compilerOptions": {"lib": ["es5"], "types": []}}"#;
    let files = [("tsconfig.json", settings), ("a.ts", "const old: number = 'x';\nconst price = 1;\n")];
    let chat = Chat::new(Mode::Default, true, &files);
    let server = json!([peer("node_modules/.bin/typescript-language-server"), "--stdio"]);
    chat.set_user_settings(json!({ "run": { "languageServers": { "typescript": server } } }));
    chat.check("get_type_info\npath: a.ts\nline: 2\nsymbol: price", Status::Ok, &["from typescript-"]);

    let calls = "edit_file\npath: a.ts\nsearch: = 1\nreplace: = missing\n```\n```codedrop\ntool: finish\nsummary: Done";
    let (turn, _) = chat.turn(calls, Answer::Approve { choice: Choice::default() });
    assert!(turn.results.iter().all(|result| result.status == Status::Ok) && !turn.finished, "{turn:?}");
    let message = turn.message.unwrap();
    assert!(message.contains("Cannot find name 'missing'") && !message.contains("not assignable"), "{message}");
}

#[test]
fn a_servers_answers_leave_out_denied_and_outside_files() {
    let main = "import { key } from './private/key';\nimport { far } from '../far';\nexport const near = key + far;\n";
    let files = [
        ("main.ts", main),
        ("other.ts", "import { near } from './main';\n"),
        ("private/key.ts", "import { near } from '../main';\nexport const key = 'hidden';\n"),
        ("../far.ts", "export const far = 'hidden';\n"),
    ];
    let chat =
        with_server(&files, "typescript", json!([peer("node_modules/.bin/typescript-language-server"), "--stdio"]));
    for (tool, symbol, says) in [
        ("find_references", "near", "other.ts:1:10"),
        ("go_to_definition", "key", "denied or too large: 1"),
        ("get_type_info", "key", "denied or too large: 1"),
        ("get_docstring", "far", "outside the project: 1"),
    ] {
        let output = chat.check(
            &format!("{tool}\npath: main.ts\nline: 3\nsymbol: {symbol}"),
            Status::Ok,
            &["from typescript-", says],
        );
        assert!(!output.contains("hidden") && !output.contains("key.ts"), "{output}");
    }
}

#[test]
fn a_projects_server_waits_for_trust_and_its_crash_costs_one_error() {
    let chat = with_server(&SHOP, "python", json!(false));
    let server = json!([if cfg!(windows) { "python" } else { "python3" }, "-c", "import sys; sys.exit('it broke')"]);
    chat.write(".codedrop/settings.json", &json!({ "run": { "languageServers": { "python": server } } }).to_string());
    let call = "go_to_definition\npath: main.py\nline: 3\nsymbol: total";
    chat.check(call, Status::Ok, &["ignored until it is trusted", "cart.py:3:9"]);
    chat.engine.trust(&chat.project, &chat.engine.permissions(&chat.project).unwrap().trust.fingerprint).unwrap();
    chat.check(call, Status::Error, &["ended unexpectedly", "it broke", "cart.py:3:9"]);
    chat.check(call, Status::Ok, &["failed a moment ago", "cart.py:3:9"]);
}
