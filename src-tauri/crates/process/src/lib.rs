//! The one place that starts a process.
//!
//! A [`Job`] has no input and no terminal, gets the login shell's `PATH` and none of CodeDrop's secrets, and keeps
//! a capped spool of its output. When it times out or is stopped, its whole process tree ends. So it does when the process
//! that started it ends, however that ends. With a [`Sandbox`], it reaches only what that grants.
//!
//! ```
//! use codedrop_process::{Ending, Job, Launch, Program, Shell};
//!
//! let program = Program::Shell(Shell::choose(None)?, "echo hello".into());
//! let job = Job::start(Launch::new(program, std::env::temp_dir()), || {})?;
//! assert_eq!(job.wait(), Ending::Exited(0));
//! assert_eq!(job.summary(1000).0.text.trim(), "hello");
//! # Ok::<(), std::io::Error>(())
//! ```
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]
#![expect(clippy::disallowed_types, reason = "this is the crate that starts programs")]

mod answer;
mod attached;
mod environment;
mod folder;
#[cfg(unix)]
mod guard;
mod job;
mod piped;
mod placeholder;
mod sandbox;
mod shell;
mod spool;
mod tree;

pub use answer::{GitOutput, GitOutput as Answer, ask_git};
pub use attached::{feed, open_with, run_attached};
pub use environment::{command, find_program, prefer_login_path};
pub use job::{Ending, Job, Launch, Program, capture};
pub use piped::Piped;
pub use sandbox::{Grant, Layout, NODE_CACHE, NoSandbox, Sandbox, Sandboxer, VITE_CACHES, is_build_output};
pub use shell::Shell;
pub use spool::Page;
