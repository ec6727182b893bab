//! The one decoder that serves read, search, diff and edit.

mod conventions;
mod detect;
mod document;

pub(crate) use detect::{Format, binary_kind, detect};
pub use detect::{decode, encoding_named, is_binary};
pub(crate) use document::{Document, RawLine, endings_label, raw_lines};
