//! One module for each family of subcommands.

pub mod completions;
pub mod doctor;
pub mod history;
pub mod mcp;
pub mod paste;
pub mod projects;
pub mod reply;
pub mod serve;
pub mod tasks;
