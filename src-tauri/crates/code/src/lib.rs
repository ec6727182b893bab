//! What a project's code defines, and where that is used.
//!
//! An [`Index`] holds the symbols that tree-sitter finds in each source file. It uses no file watch: every
//! [`Index::refresh`] compares the files' sizes and times, and parses those that differ. [`lsp`] asks real language
//! servers. A [`Ranker`] finds the passages that a request is about, and [`new_syntax_errors`] what a change broke.
//! None of them knows the rules, so the caller says which files may be shown.
//!
//! ```
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("cart.py"), "class Cart:\n    def total(self): ...\n")?;
//! let mut index = codedrop_code::Index::default();
//! index.refresh(&codedrop_files::Root::open(folder.path())?, &|_, _| {}, &|| false);
//! let found = index.search("tot");
//! assert_eq!((found[0].path, found[0].symbol.qualified().as_str()), ("cart.py", "Cart.total"));
//! # Ok::<(), std::io::Error>(())
//! ```
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod index;
mod language;
mod layout;
pub mod lsp;
mod mention;
mod outline;
mod problems;
mod purpose;
mod rank;
mod source;
mod symbol;

pub use index::{Definition, Index, Indexed};
pub use language::Language;
pub use mention::{Mention, PathsByName, mentions};
pub use problems::{Problem, Revision, new_syntax_errors};
pub use purpose::Purpose;
pub use rank::{Passage, Ranker, Ranking};
pub use source::{MAX_SOURCE_BYTES, MAX_SOURCE_BYTES as MOST_SOURCE_BYTES, Position, Source};
pub use symbol::{Kind, Symbol};

/// Whether the caller has stopped waiting.
pub type Stopped<'a> = &'a (dyn Fn() -> bool + Sync);
