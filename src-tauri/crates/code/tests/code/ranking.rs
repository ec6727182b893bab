use std::sync::atomic::{AtomicUsize, Ordering};

use codedrop_code::{Passage, PathsByName, Purpose, Ranker, Source, mentions};

use crate::Project;

const TOPICS: [&str; 8] = ["banner", "widget", "cursor", "palette", "sprite", "tooltip", "ribbon", "gutter"];

/// A file of unrelated functions, of about 4 KB.
fn padding(number: usize) -> String {
    let topic = TOPICS[number % TOPICS.len()];
    let function = |n| format!("def draw_{topic}_{n}(canvas):\n    if canvas.ready:\n        canvas.paint({n})\n\n");
    (0..50).map(function).collect()
}

/// More files than the second stage reads, and far more text than is asked for.
fn crowded(files: &[(&str, &str)]) -> Project {
    let project = Project::with(files);
    (0..40).for_each(|number| project.write(&format!("src/part{number}.py"), padding(number)));
    project
}

impl Project {
    fn ranker(&self) -> Ranker<'_> {
        Ranker { root: &self.root, visible: &|_| true, changed: &[], cache: None, stopped: &|| false }
    }

    fn text_of(&self, passages: &[Passage]) -> String {
        let text =
            |it: &Passage| Source::read(&self.root, &it.path).unwrap().lines(it.first_line..=it.last_line).to_owned();
        passages.iter().map(text).collect()
    }

    fn quoted(&self, request: &str) -> String {
        self.text_of(&self.ranker().rank(request, &|_| true).passages(1500))
    }
}

#[test]
fn each_kind_of_clue_finds_its_code_in_a_long_file() {
    let shop = [
        "def apply_coupon(order):\n    return order.sum - 1\n",
        "def check(n):\n    raise ValueError('quantity must not be negative')\n",
        "def ship(parcel):\n    # 计算包裹的重量\n    return 7\n",
        "def refund_payment(order):\n    return None\n",
        "def step(a):\n    return a[9]\n",
    ];
    let text: String = shop.iter().enumerate().map(|(n, function)| format!("{}{function}\n", padding(n))).collect();
    let line = text.lines().position(|line| line.contains("a[9]")).unwrap() + 1;
    let project = crowded(&[("src/shop.py", &text)]);
    for (request, expected) in [
        ("`applyCoupon` takes off too little", shop[0]),
        ("Applying coupons is wrong", shop[0]),
        ("It says: quantity must not be negative", shop[1]),
        ("包裹重量不对", shop[2]),
        ("退款没有生效", shop[3]),
        (&format!("Crash\n  File \"C:\\Users\\me\\app\\src\\shop.py\", line {line}\nIndexError"), shop[4]),
    ] {
        assert!(project.quoted(request).contains(expected), "{request}: {}", project.quoted(request));
    }
}

#[test]
fn a_definition_in_a_language_with_no_grammar_is_quoted_whole() {
    let filler: String = (0..80).map(|n| format!("  def other_{n}\n    {n}\n  end\n\n")).collect();
    let wanted = "  # Adds tax.\n  def gross_price(net)\n    rate = 2\n\n    net * rate\n  end\n";
    let project = crowded(&[("lib/till.rb", &format!("class Till\n{filler}{wanted}\n{filler}end\n"))]);
    assert!(project.quoted("gross_price is too high").contains(wanted));
}

#[test]
fn the_source_comes_before_its_test_and_its_example_unless_those_are_named() {
    let text = "def slugify(title):\n    return title\n";
    let project =
        crowded(&[("src/text.py", text), ("tests/test_text.py", text), ("examples/demo.py", text), ("README", "Hi\n")]);
    let first = |request| project.ranker().rank(request, &|_| true).passages(1500).remove(0).path;
    assert_eq!(first("slugify drops accents"), "src/text.py");
    assert_eq!(first("请修改examples/demo.py里的slugify"), "examples/demo.py");
    assert_eq!(first("Reword the README"), "README");
}

#[test]
fn a_changed_file_wins_a_tie() {
    let project = crowded(&[("src/aa.py", "def slugify(): ...\n"), ("src/bb.py", "def slugify(): ...\n")]);
    for changed in ["src/aa.py", "src/bb.py"] {
        let ranker = Ranker { changed: &[changed.into()], ..project.ranker() };
        assert_eq!(ranker.rank("slugify", &|_| true).passages(1500)[0].path, changed);
    }
}

#[test]
fn what_does_not_fit_is_outlined_and_an_unrelated_request_quotes_only_a_small_project() {
    let project = crowded(&[]);
    let ranking = project.ranker().rank("draw_ribbon_7 paints twice", &|_| true);
    for bytes in [0, 300, 5000] {
        let passages = ranking.passages(bytes);
        assert!(project.text_of(&passages).len() <= bytes && passages.is_empty() == (bytes == 0));
    }
    let outline = ranking.outline(&[], 200);
    assert!(outline.len() <= 200 && outline.contains("src/part6.py: draw_ribbon_7 29-31"), "{outline}");
    assert!(!ranking.outline(&ranking.passages(5000), 2000).contains("draw_ribbon_7 "));
    assert_eq!(project.quoted("hello there"), "");
    assert_eq!(Project::with(&[("a.py", "x = 1\n")]).quoted("hello there"), "x = 1\n");
}

#[test]
fn hidden_ignored_binary_and_minified_files_are_never_ranked() {
    let text = "def slugify(): ...\n";
    let minified = "function slugify(){}".repeat(1000);
    let project = Project::with(&[("a.py", text), ("b.py", text), ("c.py", text), ("d.py", text), ("e.js", &minified)]);
    project.write(".gitignore", "d.py\n.gitignore\n");
    project.write("f.py", b"\0slugify");
    let ranking =
        Ranker { visible: &|path| path != "b.py", ..project.ranker() }.rank("slugify", &|path| path != "c.py");
    assert_eq!(ranking.passages(9000).iter().map(|it| it.path.as_str()).collect::<Vec<_>>(), ["a.py"]);
    assert_eq!(ranking.outline(&[], 9000), "a.py: slugify 1-1\n");
}

#[test]
fn a_stopped_index_says_so_and_is_kept_for_the_next_request() {
    let project = crowded(&[("src/zebra.py", "def stripes(): ...\n")]);
    let data = tempfile::tempdir().unwrap();
    let cache = data.path().join("words/project");
    let rank = |files: usize| {
        let asked = AtomicUsize::new(0);
        let stopped = &|| asked.fetch_add(1, Ordering::Relaxed) >= files;
        Ranker { cache: Some(&cache), stopped, ..project.ranker() }.rank("zebra stripes", &|_| true)
    };
    // A file is kept only once it is too old to change and keep its times.
    let deadline = std::time::Instant::now() + std::time::Duration::from_secs(60);
    while rank(30).unread > 0 {
        assert!(std::time::Instant::now() < deadline, "the index was never kept");
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
    project.write("src/zebra.py", "def stripes(): return 2\n");
    assert!(project.text_of(&rank(41).passages(500)).contains("return 2"));

    let bytes = std::fs::read(&cache).unwrap();
    std::fs::write(&cache, &bytes[..bytes.len() - 1]).unwrap();
    let ranking = rank(1);
    assert_eq!((ranking.indexed, ranking.unread), (1, 40));
    assert_eq!(ranking.passages(500)[0].path, "src/zebra.py", "a path like the request is read first");
}

#[test]
fn a_path_tells_what_a_file_is_for() {
    use Purpose::*;
    for (path, purpose) in [
        ("src/contest.zig", Source),
        ("app/src/main/java/com/example/demo/App.java", Source),
        ("app/src/test/java/App.java", Test),
        ("src/Cart.spec.ts", Test),
        ("cart_test.go", Test),
        ("Shop.Tests/Cart.cs", Test),
        ("docs/conf.py", Documentation),
        ("Makefile", Settings),
        ("benchmarks/a.ts", Aside),
        ("package-lock.json", Artifact),
        ("web/app.min.js", Artifact),
    ] {
        assert_eq!(Purpose::of(path), purpose, "{path}");
    }
}

#[test]
fn the_frames_of_common_tools_lead_to_the_projects_files() {
    let paths =
        PathsByName::new(["src/a/util.py", "src/b/util.py", "src/Cart.java", "src/main.rs", "web/app.ts", "x.php"]);
    for (text, expected) in [
        (r#"  File "/home/me/shop/src/a/util.py", line 12, in f"#, "src/a/util.py 12"),
        (r#"  File "/usr/lib/python3/numpy/util.py", line 12, in f"#, " 12"),
        ("util.py:3: AssertionError", "src/a/util.py,src/b/util.py 3"),
        ("(Cart.java:40)", "src/Cart.java 40"),
        ("[ERROR] /ci/src/Cart.java:[7,13] no such symbol", "src/Cart.java 7"),
        (r" --> src\main.rs:5:9", "src/main.rs 5"),
        ("web/app.ts(8,3): error TS2304", "web/app.ts 8"),
        ("in /var/www/x.php on line 9", "x.php 9"),
        ("请看app.ts第20行", "web/app.ts 20"),
    ] {
        let mention = mentions(text).remove(0);
        assert_eq!(format!("{} {}", paths.meant_by(&mention).join(","), mention.line.unwrap()), expected, "{text}");
    }
}

#[test]
fn a_setting_that_holds_a_password_is_not_volunteered() {
    let project =
        Project::with(&[("a.yml", "database:\n  password: hunter22\n"), ("b.yml", "database:\n  password: ${DB}\n")]);
    assert_eq!(project.quoted("the database password"), "database:\n  password: ${DB}\n");
}

#[test]
fn a_line_of_data_is_left_out_of_the_code_around_it() {
    let text = format!("{}TABLE = '{}'\ndef slugify(): ...\n", padding(0), "slugify ".repeat(2000));
    let project = Project::with(&[("a.py", &text)]);
    let quoted = project.text_of(&project.ranker().rank("slugify", &|_| true).passages(100_000));
    assert_eq!(quoted, format!("{}def slugify(): ...\n", padding(0)));
}
