//! Turns each catalogue into a macro from keys to format strings, so that the compiler checks every use.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    let mut code = String::new();
    for (language, file) in [("english", "catalogues/en.json"), ("chinese", "catalogues/zh-CN.json")] {
        println!("cargo::rerun-if-changed={file}");
        let messages: BTreeMap<String, String> =
            serde_json::from_str(&std::fs::read_to_string(file)?).map_err(|error| format!("{file}: {error}"))?;
        writeln!(code, "#[doc(hidden)] #[macro_export] macro_rules! {language} {{")?;
        for (key, message) in messages {
            writeln!(code, "({key:?}) => {{ {message:?} }};")?;
        }
        writeln!(code, "($key:tt) => {{ compile_error!(concat!({file:?}, \" has no message \", $key)) }}; }}")?;
    }
    Ok(std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("catalogues.rs"), code)?)
}
