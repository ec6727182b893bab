//! Prepares what the app embeds: its windows, icons and capabilities.

use std::{error::Error, path::Path, process::Command};

fn main() -> Result<(), Box<dyn Error>> {
    // The npm scripts build the windows first. This is for a bare `cargo build` or `cargo install`.
    if !Path::new("ui/dist/index.html").exists() {
        if !Path::new("node_modules").exists() {
            npm(&["ci", "--include=dev", "--workspace", "ui", "--include-workspace-root"])?;
        }
        npm(&["run", "build", "--workspace", "ui"])?;
    }
    println!("cargo:rerun-if-changed=ui/dist");
    println!("cargo:rerun-if-changed=src-tauri/capabilities");
    tauri_build::try_build(tauri_build::Attributes::new().capabilities_path_pattern("src-tauri/capabilities/*"))?;
    Ok(())
}

fn npm(args: &[&str]) -> Result<(), Box<dyn Error>> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let status = Command::new(program)
        .args(args)
        .status()
        .map_err(|error| format!("npm could not be started ({error}). The windows need Node 20.19 or later."))?;
    if status.success() { Ok(()) } else { Err(format!("`npm {}` failed with {status}", args.join(" ")).into()) }
}
