//! `completions`: scripts for the shells.

use clap::CommandFactory;

use crate::arguments::Arguments;

pub fn print(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "codedrop", &mut script);
    crate::render::print(&String::from_utf8(script)?);
    Ok(())
}
