//! Prepares what the app embeds: its windows, the Chrome extension, icons and capabilities.

use std::{error::Error, path::Path, process::Command};

/// Each npm workspace, the folder that it builds, and a file that is there once it is built.
const PARTS: [(&str, &str, &str); 2] =
    [("ui", "ui/dist", "index.html"), ("extension", "extension/dist/chrome-mv3", "manifest.json")];

fn main() -> Result<(), Box<dyn Error>> {
    for (workspace, folder, file) in PARTS {
        // The npm scripts build these first. This is for a bare `cargo build` or `cargo install`.
        if !Path::new(folder).join(file).exists() {
            // npm writes this file last, so an interrupted installation is made again.
            if !Path::new("node_modules/.package-lock.json").exists() {
                npm("ci --include=dev --no-audit --no-fund --workspace ui --workspace extension")?;
            }
            npm(&format!("run build --workspace {workspace}"))?;
        }
        println!("cargo:rerun-if-changed={folder}");
    }
    println!("cargo:rerun-if-changed=src-tauri/capabilities");
    tauri_build::try_build(tauri_build::Attributes::new().capabilities_path_pattern("src-tauri/capabilities/*"))?;
    Ok(())
}

fn npm(args: &str) -> Result<(), Box<dyn Error>> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let status = Command::new(program).args(args.split(' ')).status().map_err(|error| {
        format!("npm could not be started ({error}). The windows and the extension need Node 20.19 or later.")
    })?;
    if status.success() { Ok(()) } else { Err(format!("`npm {args}` failed with {status}").into()) }
}
