//! Turns each catalogue into a macro from keys to format strings, so that the compiler checks every use.
//!
//! A catalogue has one message on each line, and its JSON strings are Rust literals as they stand.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    let mut code = String::new();
    for (language, file) in [("english", "catalogues/en.json"), ("chinese", "catalogues/zh-CN.json")] {
        println!("cargo::rerun-if-changed={file}");
        writeln!(code, "#[doc(hidden)] #[macro_export] macro_rules! {language} {{")?;
        for line in std::fs::read_to_string(file)?.lines().map(str::trim).filter(|line| line.len() > 1) {
            let (key, message) = line.split_once(':').ok_or_else(|| format!("{file}: `{line}` is no message"))?;
            writeln!(code, "({key}) => {{ {} }};", message.trim_end_matches(','))?;
        }
        writeln!(code, "($key:tt) => {{ compile_error!(concat!({file:?}, \" has no message \", $key)) }}; }}")?;
    }
    Ok(std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("catalogues.rs"), code)?)
}
