//! The words that pass between CodeDrop and a model. This crate does no I/O.
//!
//! [`parse`] finds the calls in a reply, given the [`Declaration`]s of the tools, and [`bind`] checks one that
//! arrives as JSON. [`report`] turns their [`Outcome`]s into one message that fits a chat. [`prompt`] writes the
//! messages that teach the protocol.
//!
//! ```
//! use codedrop_protocol::{Arg, ArgKind, Class, Declaration, parse};
//!
//! let read = Declaration::new("read_file", Class::Read, "Reads a file.").arg(Arg::required("path", ArgKind::Path));
//! let reply = parse("```codedrop\ntool: read_file\npath: a.txt\n```", &[&read]);
//! assert_eq!(reply.calls[0].call.as_ref().unwrap().text("path"), Some("a.txt"));
//! ```
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod bind;
mod call;
mod declaration;
mod dialect;
mod outcome;
mod parse;
pub mod prompt;
mod report;
mod traits;

pub use bind::bind;
pub use call::{Call, Section};
pub use declaration::{Arg, ArgKind, Body, Class, Declaration};
pub use dialect::{Dialect, Request, Translate};
pub use outcome::{CUT_MARK, Outcome, Output, Rest, Status, fenced, one_line, without_middle};
pub use parse::{FoundCall, ParsedReply, parse};
pub use report::{fit_outputs, report};
pub use traits::{Audience, Trait};
