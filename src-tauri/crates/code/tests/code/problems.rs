use codedrop_code::{Revision, new_syntax_errors};

fn error_lines(path: &str, before: Option<&str>, after: &str) -> Vec<usize> {
    let revision = Revision::new(path, before.map(str::as_bytes), after.as_bytes()).unwrap();
    new_syntax_errors(&revision).iter().map(|problem| problem.at.line).collect()
}

#[test]
fn a_change_that_breaks_a_file_is_reported_at_its_line() {
    for (path, before, after, line) in [
        ("a.py", "a = 1\ndef f(x):\n    return x\n", "a = 1\ndef f(x:\n    return x\n", 2),
        ("a.ts", "let a;\r\nf(1);\r\n", "let a;\r\nf(1;\r\n", 2),
        ("a.rs", "fn f() {\n    let a = 1;\n    g();\n}\n", "fn f() {\n    let a = 1\n    g();\n}\n", 2),
        ("a.go", "package a\nfunc f() {}\n", "package a\nfunc f() {}\n}\n", 3),
        ("A.java", "class A {\n  int a;\n}\n", "class A {\n  int a;\n", 2),
        ("a.json", "{\n\"a\": 1\n}\n", "{\n\"a\": 1,\n}\n", 3),
    ] {
        assert_eq!(error_lines(path, Some(before), after), [line], "{path}");
        assert!(error_lines(path, Some(after), before).is_empty(), "{path}");
    }
    assert_eq!(error_lines("new.py", None, "a = 1\nb = = 2\n"), [2]);
}

#[test]
fn an_error_that_was_there_is_not_new_when_it_moves_or_its_line_is_edited() {
    let before = "fn a() { let = 1; }\nfn b() {}\n";
    assert!(error_lines("a.rs", Some(before), "\n\nfn a() { let = 2; }\nfn b() {}\n").is_empty());
    assert_eq!(error_lines("a.rs", Some(before), &format!("fn c() {{ let = 3; }}\n{before}")), [1]);
}

#[test]
fn a_file_with_no_grammar_or_json_with_comments_is_not_blamed() {
    assert!(error_lines("a.rb", Some("a = 1\n"), "def (\n").is_empty());
    assert!(error_lines("tsconfig.json", Some("// a\n{}"), "// b\n{}").is_empty());
    assert!(error_lines("tsconfig.json", None, "// b\n{}").is_empty());
}
