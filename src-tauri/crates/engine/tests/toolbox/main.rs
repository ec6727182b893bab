//! The git, run and project tools and the first message, through the engine, with the real programs.
#![allow(clippy::unwrap_used)]

mod bench;
mod first_message;
mod git;
mod library;
mod nearby;
mod project;
mod prompt;
mod run;
