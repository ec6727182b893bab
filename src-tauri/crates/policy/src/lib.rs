//! Decides whether something runs, asks or is denied. This crate does no I/O.
//!
//! A [`Policy`] judges accesses, not tools: a path that is read or changed, a command line, an address.
//! The order is built-in blocks, `deny`, plan mode, `ask`, `allow`, and last the mode.
//!
//! ```
//! use codedrop_policy::{Mode, Place, Policy, Verdict};
//!
//! let policy = Policy { mode: Mode::AcceptEdits, ..Policy::default() };
//! let tool = ["edit_file"];
//! assert_eq!(policy.judge(&tool).change(&Place::at("src/app.ts")).verdict, Verdict::Allow);
//! assert_eq!(policy.judge(&tool).change(&Place::at(".git/config")).verdict, Verdict::Ask);
//! ```
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod access;
mod blocks;
mod cmdlets;
mod command;
mod confinement;
mod decision;
mod judge;
mod place;
mod programs;
mod read_only;
mod rule;
mod shell;
mod sweep;
mod wider;

pub use access::{Access, Address, Author, CallReach, Command, CommandText};
pub use command::{Ruling, Ruling as CommandRuling, Surroundings};
pub use confinement::{Confinement, SandboxObstacle};
pub use decision::{Block, Decision, Mode, Origin, Reason, Verdict};
pub use judge::{Judge, ListedRule, Policy};
pub use place::{CONFIG_FOLDERS, Place, is_secret};
pub use programs::line_of;
pub use rule::{Kind, KnownTool, Rule, RuleContext, RuleError, RuleFlaw, nearest};
pub use shell::{Dialect, Joiner, Pipeline};
pub use wider::{Reach, WiderRule};
