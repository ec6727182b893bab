use std::sync::atomic::{AtomicUsize, Ordering};

use codedrop_code::{Definition, Source};

use crate::Project;

fn names(found: Vec<Definition<'_>>) -> Vec<String> {
    found.iter().map(|found| found.symbol.qualified()).collect()
}

#[test]
fn a_search_puts_the_closest_name_first() {
    let project = Project::with(&[(
        "shop.py",
        "def forget_user(): ...\ndef get_user_name(): ...\ndef getUser(): ...\ndef get_user(): ...\nclass Cart:\n    def get_user(self): ...\n",
    )]);
    let index = project.index();
    assert_eq!(
        names(index.search("get_user")),
        ["get_user", "Cart.get_user", "getUser", "get_user_name", "forget_user"]
    );
    assert_eq!(names(index.search("cart::get")), ["Cart.get_user"]);
    assert_eq!(names(index.search("gtusrnm")), ["get_user_name"]);
    assert_eq!(names(index.definitions("shop.get_user()")), ["get_user"]);
    assert!(index.search("zebra").is_empty());
}

#[test]
fn the_index_follows_edits_new_files_deletions_and_ignore_rules() {
    let project =
        Project::with(&[("a.py", "def one(): ...\n"), ("b.py", "def two(): ...\n"), ("d/d.py", "def six(): ...\n")]);
    let mut index = project.index();
    let written = std::fs::metadata(project.root.absolute("a.py")).unwrap().modified().unwrap();
    project.write("a.py", "def ten(): ...\n");
    std::fs::File::options().write(true).open(project.root.absolute("a.py")).unwrap().set_modified(written).unwrap();
    std::fs::remove_file(project.root.absolute("b.py")).unwrap();
    project.write("new/c.go", "package c\nfunc three() {}\n");
    project.write(".gitignore", "d/\n");
    index.refresh(&project.root, &|_, _| {}, &|| false);
    assert_eq!(names(index.search("")), ["ten", "three"]);
}

#[test]
fn a_stopped_refresh_is_finished_by_the_next() {
    let project = Project::with(&[("a.py", "def one(): ...\n"), ("b.py", "def two(): ...\n")]);
    let (mut index, last) = (codedrop_code::Index::default(), AtomicUsize::new(0));
    index.refresh(&project.root, &|done, _| _ = last.fetch_max(done, Ordering::Relaxed), &|| true);
    assert_eq!((index.files().count(), last.into_inner()), (0, 2));
    index.refresh(&project.root, &|_, _| {}, &|| false);
    assert_eq!(names(index.search("")), ["one", "two"]);
}

#[test]
fn minified_and_huge_files_are_skipped() {
    let project = Project::with(&[("a.js", &"function a(){}".repeat(1000)), ("b.py", &"b = 1\n".repeat(400_000))]);
    assert_eq!(project.index().files().filter(|(_, file)| file.skipped && file.symbols.is_empty()).count(), 2);
}

#[test]
fn documentation_is_the_docstring_or_the_comment_above() {
    for (path, text, expected) in [
        ("a.py", "# no\ndef f():\n    \"\"\"Yes.\"\"\"\n", "    \"\"\"Yes.\"\"\"\n"),
        ("a.rs", "// no\n\n/// Yes.\n#[inline]\nfn f() {}\n", "/// Yes.\n"),
        ("a.ts", "let a; /* no */\n/**\n Yes.\n */\nexport function f() {}\n", "/**\n Yes.\n */\n"),
        ("a.go", "package a\nfunc f() {}\n", ""),
    ] {
        let project = Project::with(&[(path, text)]);
        let source = Source::read(&project.root, path).unwrap();
        assert_eq!(project.index().definitions("f")[0].symbol.documentation(&source), expected);
    }
}

#[test]
fn a_definition_starts_at_its_first_decorator_however_many_lines_that_has() {
    for (path, text, first, documentation) in [
        ("a.py", "x = 1\n# Yes.\n@route(\n    '/',\n\n    a=1,\n)  # no\n@login\ndef f(): ...\n", 2, "# Yes.\n"),
        ("a.ts", "let x;\n/** Yes. */\n@Component({\n  a: 1,\n})\nexport class f {}\n", 2, "/** Yes. */\n"),
        ("a.ts", "class A {\n  @Get(\n    'a',\n  )\n  f() {}\n}\n", 2, ""),
        ("a.rs", "use a;\n/// Yes.\n#[cfg(all(\n    unix,\n))]\n/// Too.\nfn f() {}\n", 2, "/// Yes.\n/// Too.\n"),
        ("a.rs", "#[inline] fn g() {} // no\nfn f() {}\n", 2, ""),
        ("A.java", "class A {\n  // Yes.\n  @Get(\n    \"a\")\n  void f() {}\n}\n", 2, "  // Yes.\n"),
        ("a.cpp", "int x;\ntemplate <\n  class T>\nT f(T a) {}\n", 2, ""),
    ] {
        let project = Project::with(&[(path, text)]);
        let source = Source::read(&project.root, path).unwrap();
        let symbol = project.index().definitions("f")[0].symbol.clone();
        assert_eq!((symbol.leading_line(&source), &*symbol.documentation(&source)), (first, documentation), "{text}");
    }
}
