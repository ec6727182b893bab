//! The only code that changes a project's files, and the record of how to take each change back.
//!
//! A [`Store`] is the data folder: one SQLite database, and plain files for backups, snapshots and the trash.
//! A [`History`] is one project's part of it. Whatever writes needs a [`Locked`] history, which orders the commits
//! of all processes and first settles any commit that a crash left half done.
//!
//! A step, an undo and a redo take one way to the disk: `overlay` plays them in memory, and `commit` writes the
//! difference under a journal. `snapshot` records what commands do, and `task` takes many changes back as one, by a merge.
//!
//! ```
//! use codedrop_files::{Draft, Root};
//! use codedrop_history::{Label, Rewind, RewindChoice, Store};
//!
//! let data = tempfile::tempdir()?;
//! let project = tempfile::tempdir()?;
//! let store = Store::open(data.path())?;
//! let root = Root::open(project.path())?;
//! let history = store.history(&root);
//! let locked = history.lock()?;
//! let mut draft = Draft::new(&root);
//! draft.write("a.txt", "one\n")?;
//! locked.commit(&draft.finish(), &Label::default())?;
//! locked.rewind(&Rewind::UndoLast { count: 1, conversation: None }, &RewindChoice::default())?;
//! assert!(!project.path().join("a.txt").exists());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]
#![expect(clippy::disallowed_methods, reason = "this is the crate that writes projects")]

mod blobs;
mod commit;
mod error;
mod overlay;
mod part;
mod project;
mod quota;
mod records;
mod rewind;
mod snapshot;
mod store;
mod syncs;
mod task;
mod trash;
mod versions;
mod view;

pub use error::Error;
pub use project::{History, Locked, project_id};
pub use records::Label;
pub use snapshot::Recording;
pub use store::{Durability, FORMAT_VERSION, Store, from_json, now, random_id, to_json};
pub use task::{Conflict, ConflictKind, OtherWork, Settlement, TakeBack, TakeBackPreview, TaskPiece};
pub use view::*;

/// The result of anything that touches the history.
pub type Result<T> = std::result::Result<T, Error>;
