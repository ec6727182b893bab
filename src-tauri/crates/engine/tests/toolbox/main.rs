//! The git, run and project tools and the first message, through the engine, with the real programs.
#![allow(clippy::unwrap_used)]

mod bench;
mod git;
mod library;
mod project;
mod prompt;
mod run;
