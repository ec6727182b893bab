//! A change as a person sees it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What happens to a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Modify,
    Delete,
    Rename,
}

/// What stands at a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    File,
    Folder,
    Link,
}

/// Why a file has no hunks, though its bytes differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Undiffable {
    Binary,
    TooLarge,
    BackupMissing,
}

/// One row of a file list, with its diff.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct FileDiff {
    pub path: String,
    /// The old path of a rename.
    pub from: Option<String>,
    pub action: Action,
    pub kind: Kind,
    pub added: usize,
    pub removed: usize,
    pub old_size: Option<u64>,
    pub new_size: Option<u64>,
    /// Set unless the file is plain UTF-8, as in `GBK` or `UTF-8 BOM`.
    pub encoding: Option<String>,
    /// Set unless lines end in LF: `CRLF`, `CR` or `mixed`.
    pub line_ending: Option<String>,
    /// The old and the new mode in octal, if they differ.
    pub modes: Option<(String, String)>,
    pub link_target: Option<String>,
    pub undiffable: Option<Undiffable>,
    /// The first of the paths inside a deleted or renamed folder.
    pub contents: Vec<String>,
    pub contents_count: usize,
    /// Rows with the same number depend on one another and share a tick.
    pub group: usize,
    /// Whether single hunks may be declined.
    pub divisible: bool,
    pub hunks: Vec<Hunk>,
    /// For each hunk, the first line of the function or class that it lies in. It is empty where there is none.
    pub headings: Vec<String>,
}

/// A run of changed lines with their context.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Hunk {
    pub lines: Vec<DiffLine>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum LineKind {
    Context,
    Add,
    Remove,
}

/// How a line ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Ending {
    Lf,
    Crlf,
    Cr,
    /// The last line of a file with no final newline.
    None,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct DiffLine {
    pub kind: LineKind,
    /// The line's number in the old file, from 1.
    pub old: Option<usize>,
    pub new: Option<usize>,
    /// The line without its ending.
    pub text: String,
    pub ending: Ending,
    /// The changed words, as start and end offsets into `text` in UTF-16 units. In a very long line, an empty
    /// range marks where the other side has more.
    pub words: Vec<(usize, usize)>,
}

/// The parts of a diff that the user unticked, by index.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(default)]
pub struct Declined {
    pub files: Vec<usize>,
    /// Pairs of a file and one of its hunks.
    pub hunks: Vec<(usize, usize)>,
}
