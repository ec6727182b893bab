//! Times the index on a generated project of 5,000 files in six languages.
//!
//!     cargo run --release -p codedrop-code --example index_benchmark

use std::error::Error;
use std::time::{Duration, Instant};

use codedrop_code::Index;
use codedrop_files::Root;

const FILES: usize = 5000;
const FUNCTIONS_PER_FILE: usize = 20;
const RUNS: usize = 21;
const WORDS: [&str; 11] =
    ["load", "user", "cart", "parse", "total", "order", "cache", "render", "token", "stock", "price"];
/// An extension, a file's start, a function named NAME, and the file's end.
const LANGUAGES: [(&str, &str, &str, &str); 6] = [
    (
        "py",
        "import os\n\n",
        "def NAME(items, rate):\n    \"\"\"Adds up.\"\"\"\n    total = 0\n    for item in items:\n        if item.count > 0:\n            total += item.price * rate\n    return total\n\n",
        "",
    ),
    (
        "ts",
        "import { Item } from './item';\n\n",
        "/** Adds up. */\nexport function NAME(items: Item[], rate: number): number {\n  let total = 0;\n  for (const item of items) {\n    if (item.count > 0) total += item.price * rate;\n  }\n  return total;\n}\n",
        "",
    ),
    (
        "rs",
        "use crate::Item;\n\n",
        "/// Adds up.\npub fn NAME(items: &[Item], rate: u64) -> u64 {\n    let mut total = 0;\n    for item in items {\n        if item.count > 0 { total += item.price * rate; }\n    }\n    total\n}\n",
        "",
    ),
    (
        "go",
        "package shop\n\n",
        "// Adds up.\nfunc NAME(items []Item, rate int) int {\n\ttotal := 0\n\tfor _, item := range items {\n\t\tif item.count > 0 { total += item.price * rate }\n\t}\n\treturn total\n}\n",
        "",
    ),
    (
        "java",
        "class Shop {\n",
        "  /** Adds up. */\n  int NAME(List<Item> items, int rate) {\n    int total = 0;\n    for (Item item : items) {\n      if (item.count > 0) total += item.price * rate;\n    }\n    return total;\n  }\n",
        "}\n",
    ),
    (
        "cpp",
        "#include <vector>\n\n",
        "// Adds up.\nint NAME(const std::vector<Item>& items, int rate) {\n  int total = 0;\n  for (const auto& item : items) {\n    if (item.count > 0) total += item.price * rate;\n  }\n  return total;\n}\n",
        "",
    ),
];

fn main() -> Result<(), Box<dyn Error>> {
    let folder = tempfile::tempdir()?;
    let mut bytes = 0;
    for file in 0..FILES {
        let (extension, start, function, end) = LANGUAGES[file % LANGUAGES.len()];
        let name = |n: usize| format!("{}_{}_{}", WORDS[n % 11], WORDS[n / 11 % 11], n / 121);
        let numbers = file * FUNCTIONS_PER_FILE..(file + 1) * FUNCTIONS_PER_FILE;
        let text = format!("{start}{}{end}", numbers.map(|n| function.replace("NAME", &name(n))).collect::<String>());
        let parent = folder.path().join(format!("package{}/module{}", file / 250, file / 25));
        std::fs::create_dir_all(&parent)?;
        std::fs::write(parent.join(format!("file{file}.{extension}")), &text)?;
        bytes += text.len();
    }
    // Files younger than two seconds are read again by every query, and a project's files are seldom that young.
    std::thread::sleep(Duration::from_millis(2100));

    let root = Root::open(folder.path())?;
    let mut index = Index::default();
    let started = Instant::now();
    index.refresh(&root, &|_, _| {}, &|| false);
    let took = started.elapsed();
    let symbols: usize = index.files().map(|(_, file)| file.symbols.len()).sum();
    println!("index: {} files, {} MB, {symbols} symbols in {took:.2?}", index.files().count(), bytes / 1_000_000);

    for query in ["cart_total_412", "parseToken", "price", "crttl41"] {
        let mut times = Vec::new();
        let mut found = 0;
        for _ in 0..RUNS {
            let started = Instant::now();
            index.refresh(&root, &|_, _| {}, &|| false);
            found = index.search(query).len();
            times.push(started.elapsed());
        }
        times.sort();
        let median = times[RUNS / 2];
        let slowest = times[RUNS - 1];
        println!(
            "query {query}, with the check of the disk: {found} found, median {median:.1?}, slowest {slowest:.1?}"
        );
    }
    Ok(())
}
