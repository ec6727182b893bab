use codedrop_code::{Position, Source};

use crate::Project;

fn outline(path: &str, bytes: impl AsRef<[u8]>) -> Vec<String> {
    let project = Project::with(&[]);
    project.write(path, bytes);
    let index = project.index();
    let symbols = &index.files().next().unwrap().1.symbols;
    symbols.iter().map(|symbol| format!("{} {}", symbol.kind.name(), symbol.qualified())).collect()
}

#[track_caller]
fn check(path: &str, text: &str, expected: &str) {
    assert_eq!(outline(path, text).join(", "), expected);
}

#[test]
fn python() {
    check(
        "a.py",
        "RATE = 1\n@dataclass\nclass 购物车:\n    size: int = 0\n    async def add(self):\n        local = 1\n        def inner(): ...\ndef total(): ...\n",
        "variable RATE, class 购物车, variable 购物车.size, method 购物车.add, function 购物车.add.inner, function total",
    );
}

#[test]
fn javascript() {
    check(
        "a.jsx",
        "const fs = require('fs');\nexport const RATE = 1;\nexport const App = () => { const local = 1; return <p/>; };\n\
         class Cart { #size = 0; add() {} }\nfunction* each() {}\nexports.pay = function () { let local; };\nconst api = { get: () => 1, n: 1 };\n",
        "variable RATE, function App, class Cart, field Cart.#size, method Cart.add, function each, function pay, variable api, method api.get",
    );
}

#[test]
fn typescript() {
    check(
        "a.ts",
        "export interface Shop { open(): void }\ntype Id = string;\nenum Size { S }\nnamespace Tax { export function rate() {} }\n\
         export abstract class Cart<T> { abstract add(): void; onPay = () => {}; }\n",
        "interface Shop, declaration Shop.open, type Id, enum Size, module Tax, function Tax.rate, class Cart, declaration Cart.add, method Cart.onPay",
    );
    check("a.tsx", "export default function Page(p: Props) { return <b>{p.x}</b>; }\n", "function Page");
}

#[test]
fn rust() {
    check(
        "a.rs",
        "pub struct Cart<T> { size: T }\nimpl<T> Pay for shop::Cart<T> { fn pay(&self) {} }\ntrait Pay { fn pay(&self); }\n\
         mod tax { const RATE: u8 = 1; fn add() {} }\nenum Size { Small }\nmacro_rules! say { () => {} }\n",
        "struct Cart, field Cart.size, method Cart.pay, trait Pay, declaration Pay.pay, module tax, constant tax.RATE, \
         function tax.add, enum Size, constant Size.Small, macro say",
    );
}

#[test]
fn go() {
    check(
        "a.go",
        "package shop\nconst A, B = 1, 2\ntype Cart struct { size int }\ntype Payer interface { Pay() }\n\
         func (c *Cart) Add() { var local int }\nfunc Total() {}\n",
        "constant A, constant B, struct Cart, field Cart.size, interface Payer, declaration Payer.Pay, method Cart.Add, function Total",
    );
}

#[test]
fn java() {
    check(
        "A.java",
        "public class Cart { int a, b; Cart() {} void add() { int local; } enum Size { S } }\nrecord Item(int n) {}\n",
        "class Cart, field Cart.a, field Cart.b, method Cart.Cart, method Cart.add, enum Cart.Size, constant Cart.Size.S, class Item",
    );
}

#[test]
fn c_and_cpp() {
    check(
        "a.c",
        "#define RATE 1\ntypedef struct cart { int size; } cart_t;\nchar *name(void);\nvoid (*hook)(int);\nchar *name(void) { struct cart local; }\n",
        "macro RATE, type cart_t, struct cart, field cart.size, declaration name, variable hook, function name",
    );
    check(
        "a.cpp",
        "namespace shop { class Cart { int &at(int); ~Cart() {} };\nint &Cart::at(int) {}\ntemplate <class T> T sum(T a) {} }\n",
        "module shop, class shop.Cart, declaration shop.Cart.at, method shop.Cart.~Cart, method shop.Cart.at, function shop.sum",
    );
}

#[test]
fn a_file_with_syntax_errors_still_gives_its_symbols() {
    for (path, text) in [
        ("a.py", "def before(): ...\ndef broken(:\n    x = call([1,\n\n# def commented():\ndef after():\n    pass\n"),
        (
            "a.ts",
            "function before() {}\nfunction broken( { if (a[ \n// function commented() {}\nexport function after() {}\n",
        ),
        ("a.rs", "fn before() {}\nfn broken() { call!(a, [\n/*\nfn commented() {}\n*/\npub fn after() {}\n"),
        ("a.go", "package a\nfunc before() {}\nfunc broken( { x := [\nfunc after() {}\n"),
        ("a.c", "int before() {}\nint broken() { int = ; }\nint after() {}\n"),
    ] {
        let found = outline(path, text).join(" ");
        assert!(["before", "broken", "after"].iter().all(|name| found.contains(name)), "{path}: {found}");
        assert!(!found.contains("commented"), "{path}: {found}");
    }
}

#[test]
fn encodings_and_line_endings_give_the_same_symbols() {
    let text = "# 计算购物车的总价\ndef 总价():\n    pass\n";
    let wide: Vec<u8> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let gbk = codedrop_files::encoding_named("gbk").unwrap().encode(text).0.into_owned();
    for bytes in [format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(), wide, gbk] {
        assert_eq!(outline("a.py", bytes), ["function 总价"]);
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let text = format!("function top() {{}}\nx = {}1{}", "[\n".repeat(20_000), "]".repeat(20_000));
    check("a.js", &text, "function top");
}

#[test]
fn uses_are_whole_words_in_code_with_columns_in_characters() {
    let source = Source::new("a.py", "# total\nsubtotal = 'total'\n说 = '😀'; f'{total}'\n".as_bytes());
    assert_eq!(source.uses("total"), [Position { line: 3, column: 13 }]);
    assert_eq!(
        source.word_at(Position { line: 3, column: 15 }),
        Some(("total".into(), Position { line: 3, column: 13 }))
    );
}

#[test]
fn a_language_with_no_grammar_is_outlined_by_its_layout() {
    for (path, text, expected) in [
        ("a.rb", "class Cart\n  def self.add(x)\n    if x\n    end\n  rescue\n  end\nend\n", "Cart 1-7, Cart.add 2-6"),
        (
            "a.cs",
            "public class Cart\n{\n    public int Add(int x)\n    {\n        if (x)\n        {\n        }\n    }\n}\n",
            "Cart 1-9, Cart.Add 3-8",
        ),
        (
            "a.php",
            "<?php\n// function no() {\nfunction add(\n    $x\n) {\n    each($x, function () {\n    });\n}\n",
            "add 3-8",
        ),
        ("a.vue", "<script>\nconst open = async (x) => {\n  go(x)\n}\n</script>\n", "open 2-4"),
        ("a.md", "class Cart\n", ""),
    ] {
        let symbols = Source::new(path, text.as_bytes()).symbols();
        let found: Vec<_> =
            symbols.iter().map(|it| format!("{} {}-{}", it.qualified(), it.first_line, it.last_line)).collect();
        assert_eq!(found.join(", "), expected);
    }
}
