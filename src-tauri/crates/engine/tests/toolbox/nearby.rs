//! What results bring along, so that the model need not ask.

use codedrop_engine::view::Status;
use serde_json::json;

use crate::bench::{Bench, expect, holds};

const CART: &str = "RATE = 2\n\n@cached\ndef total(items):\n    count = len(items)\n    return RATE / count\n\ndef other():\n    pass\n";

#[test]
fn a_search_hit_comes_with_its_definition_once() {
    let bench = Bench::new(&[("cart.py", CART), ("a.rb", "def size\n  count + 1\nend\n")]);
    let output = bench.call(json!({"tool": "search_files", "pattern": "count"})).output;
    holds(&output, &["cart.py:5: ", "cart.py, lines 3-6, in total (4-6):", "def size\n  count + 1\nend\n"], &["other"]);
    assert_eq!(output.matches("@cached\ndef total").count(), 1);
}

#[test]
fn a_cut_read_outlines_the_rest() {
    let text: String = (0..1100).map(|n| format!("def f{n}():\n    pass\n")).collect();
    let bench = Bench::new(&[("a.py", &text)]);
    let output = bench.call(json!({"tool": "read_file", "path": "a.py"})).output;
    holds(&output, &["`start_line: 2001`", "f1000 2001-2002\n", "f1099 2199-2200\n"], &["f999 1999"]);
    let asked = bench.call(json!({"tool": "read_file", "path": "a.py", "end_line": 1900})).output;
    holds(&asked, &[], &["In the rest"]);
}

#[test]
fn a_missing_path_suggests_the_near_ones_that_may_be_read() {
    let bench =
        Bench::new(&[("src/shop/cart.tsx", ""), ("private/cart.ts", ""), ("src/utils/a.ts", ""), ("src/zebra.ts", "")]);
    bench.permit(json!({ "deny": ["Read(private/.*)"] }));
    for (call, near) in [
        (json!({"tool": "read_file", "path": "src/Cart.ts"}), "Near paths: `src/shop/cart.tsx`."),
        (
            json!({"tool": "edit_file", "path": "src/shop/carts.tsx", "search": "a", "replace": "b"}),
            "Near paths: `src/shop/cart.tsx`.",
        ),
        (json!({"tool": "list_dir", "path": "src/util"}), "Near paths: `src/utils`."),
        (json!({"tool": "search_files", "path": "utils", "pattern": "a"}), "Near paths: `src/utils`."),
    ] {
        expect(&bench.call(call), Status::Error, &[near]);
    }
    holds(&bench.call(json!({"tool": "read_file", "path": "giraffe.ts"})).output, &["does not exist"], &["Near"]);
}

#[test]
fn a_failed_command_brings_the_lines_that_its_traceback_names_if_they_may_be_read() {
    let secret = "from cart import total\ndef run():\n    key = 'HIDDEN'\n    return total([])\n";
    let cart = CART.replace("@cached", "# Divides.");
    let bench = Bench::new(&[
        ("app/cart.py", &cart),
        ("app/private.py", secret),
        ("app/main.py", "import private\nprivate.run()\n"),
    ]);
    bench.permit(json!({ "deny": ["Read(app/private.py)"] }));
    let result = bench.call(json!({"tool": "run_file", "path": "app/main.py"}));
    expect(
        &result,
        Status::Error,
        &["ZeroDivisionError", "app/cart.py, lines 3-6, in total", "    count = len(items)\n"],
    );
    holds(&result.output, &["app/main.py, lines 1-2:"], &["HIDDEN"]);
}

#[test]
fn a_frame_with_a_name_alone_is_found_and_a_command_that_passed_brings_nothing() {
    let java = "class Cart {\n  int total() {\n    return 1 / 0;\n  }\n}\n";
    let bench = Bench::new(&[
        ("src/shop/Cart.java", java),
        ("say.py", "import sys\nprint('at Cart.total(Cart.java:3)')\nsys.exit(int(sys.argv[1]))\n"),
    ]);
    let run = |status| bench.call(json!({"tool": "run_file", "path": "say.py", "args": [status]})).output;
    holds(&run("1"), &["src/shop/Cart.java, lines 2-4, in Cart.total"], &[]);
    holds(&run("0"), &["Cart.java:3"], &["1 / 0"]);
}

#[test]
fn a_rare_tool_is_described_on_demand() {
    let bench = Bench::new(&[]);
    holds(&bench.engine.prompt(&bench.project, "").unwrap(), &["\n- git_log(count?, path?)\n"], &["200 at most"]);
    expect(&bench.call(json!({"tool": "tool_help", "name": "git_log"})), Status::Ok, &["200 at most", "tool: git_log"]);
}
