//! A project's files, seen from inside its root. This crate reads, and never writes.
//!
//! A [`Root`] resolves paths beneath a directory handle, lists, reads and searches. A [`Draft`] plans changes on top
//! of one another in memory, and gives a [`ChangeSet`]: for each path, what is there and what is to be there.
//! A [`Review`] shows a change set as diffs, and narrows it to the hunks that the user ticked.
//!
//! ```
//! use codedrop_files::{Draft, Edit, Root};
//!
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("a.txt"), "one\r\n")?;
//! let root = Root::open(folder.path())?;
//! let mut draft = Draft::new(&root);
//! draft.edit("a.txt", &Edit { search: "one", replace: "one\ntwo", ..Edit::default() })?;
//! assert_eq!(&*draft.bytes("a.txt")?, b"one\r\ntwo\r\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod change_set;
mod diff;
mod draft;
mod edit;
mod error;
mod held;
mod listing;
mod lookalike;
pub mod path;
mod placeholder;
mod read;
mod resolve;
mod root;
mod search;
mod spelling;
mod stat;
mod text;
mod volume;
mod walk;

pub use change_set::{ChangeSet, Content, Entry, Hash, Node, hash_of, hash_reader};
pub use diff::{
    Action, Declined, DiffLine, Ending, FileDiff, Hunk, Kind, LineKind, Review, Undiffable, diffs, unified,
};
pub use diff::{MAX_MERGED_BYTES, Merged, merge};
pub use draft::{Draft, Rewrite, Touch, Use};
pub use edit::{Edit, EditError, FilePatch, parse_patch};
pub use error::Error;
pub use held::{held_error, is_held, with_retries};
pub use listing::{Glob, Listing};
pub use placeholder::{has_repository, is_placeholder, placeholder_time};
pub use read::Excerpt;
pub use resolve::Resolved;
pub use root::Root;
pub use search::{Hits, Query};
pub use spelling::{Spellings, folded};
pub use stat::Stat;
pub use text::{decode, encoding_named, is_binary};
pub use volume::{canonical, is_share, keeps_births};
pub use walk::{Found, IgnoreFiles, Surveyed, Walker};

/// The largest file that is edited.
pub const MAX_EDITED_BYTES: u64 = 50 << 20;
/// Another name for [`MAX_EDITED_BYTES`].
pub const MOST_EDITED_BYTES: u64 = MAX_EDITED_BYTES;

pub type Result<T> = std::result::Result<T, Error>;
