use codedrop_history::*;
use std::fmt::Debug;
use std::fmt::Display;
use std::path::Path;
use std::path::PathBuf;

variants!(Cause: Step, Restore, Kept);
implements!(Cause: Send + Sync + Debug + Copy + Eq + serde::Serialize + serde::de::DeserializeOwned);

fields!(ChangeDetail { summary: ChangeSummary, parts: Vec<PartDiff> });
implements!(ChangeDetail: Send + Sync + Debug + Clone + Eq + serde::Serialize);
alias!(ChangeId = i64);

fields!(ChangeSummary { id: ChangeId, conversation: Option<String>, turn: Option<String>, cause: Cause, created_at: i64, said: String, commands: Vec<String>, paths: Vec<String>, path_count: usize, undone: bool });
implements!(ChangeSummary: Send + Sync + Debug + Clone + Eq + serde::Serialize + serde::de::DeserializeOwned);

variants!(Durability: Lazy, Synced);
implements!(Durability: Send + Sync + Debug + Copy + Eq);

call!(Error::Stale(a: String) -> Error);
call!(Error::Conflict(a: Vec<String>) -> Error);
call!(Error::InTheWay(a: String) -> Error);
call!(Error::Exists(a: String) -> Error);
call!(Error::BackupMissing(a: String) -> Error);
call!(Error::Nothing(a: &'static str) -> Error);
call!(Error::Gone(a: &'static str) -> Error);
literal!(Error::Write { path: String, source: std::io::Error });
literal!(Error::Rollback { path: String, source: std::io::Error });
literal!(Error::Newer { folder: PathBuf, found: u32 });
literal!(Error::Data { path: PathBuf, source: std::io::Error });
call!(Error::Database(a: rusqlite::Error) -> Error);
call!(Error::Files(a: codedrop_files::Error) -> Error);
implements!(Error: Send + Sync + Debug + std::error::Error + Display + From<rusqlite::Error> + From<codedrop_files::Error>);
const _: u32 = FORMAT_VERSION;

fields!(FileVersion { change: ChangeSummary, action: codedrop_files::Action, before: Option<Version>, after: Option<Version> });
implements!(FileVersion: Send + Sync + Debug + Clone + Eq + serde::Serialize);

call!(['a] History::lock(this: &'a History<'a>) -> Result<Locked<'a>>);
call!(['t] History::usage(this: &History<'t>, quotas: Quotas) -> Usage);
call!(['t] History::preview(this: &History<'t>, rewind: &Rewind) -> Result<RewindPreview>);
call!(['t] History::rewound_entries(this: &History<'t>, rewind: &Rewind) -> Result<Vec<codedrop_files::Entry>>);
call!(['t] History::fits_snapshot(this: &History<'t>, limit: u64) -> bool);
call!(['t] History::changes(this: &History<'t>, conversation: Option<&str>, before: Option<ChangeId>, limit: usize) -> Result<Vec<ChangeSummary>>);
call!(['t] History::changed_paths(this: &History<'t>, conversation: &str) -> Result<Vec<String>>);
call!(['t] History::change(this: &History<'t>, id: ChangeId) -> Result<ChangeDetail>);
call!(['t] History::versions(this: &History<'t>, path: &str) -> Result<Vec<FileVersion>>);
call!(['t] History::preview_version(this: &History<'t>, path: &str, hash: &str) -> Result<Vec<codedrop_files::FileDiff>>);
call!(['t] History::trash(this: &History<'t>) -> Vec<TrashItem>);
call!(['t] History::preview_trash(this: &History<'t>, id: &str) -> Result<Vec<codedrop_files::FileDiff>>);
implements!(['a] History<'a>: Send + Sync);

literal!(Label { conversation: Option<String>, turn: Option<String>, said: String });
implements!(Label: Send + Sync + Debug + Clone + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);

call!(['t] Locked::commit(this: &Locked<'t>, set: &codedrop_files::ChangeSet, label: &Label) -> Result<Option<ChangeId>>);
call!(['t] Locked::rewind(this: &Locked<'t>, rewind: &Rewind, choice: &RewindChoice) -> Result<Vec<ChangeSummary>>);
call!(['t] Locked::before_command(this: &Locked<'t>, command: &str, label: &Label, change: Option<ChangeId>, limit: u64, progress: &'_ (dyn Fn(usize, usize) + Sync)) -> Result<Option<Recording>>);
call!(['t] Locked::after_command(this: &Locked<'t>, recording: Recording) -> Result<(Option<ChangeId>, Vec<String>)>);
call!(['t] Locked::restore_version(this: &Locked<'t>, path: &str, hash: &str) -> Result<()>);
call!(['t] Locked::restore(this: &Locked<'t>, id: &str, to: Option<&str>) -> Result<()>);
call!(['t] Locked::empty_trash(this: &Locked<'t>, id: Option<&str>) -> Result<()>);
implements!(['a] Locked<'a>: Send + Sync);

fields!(PartDiff { command: Option<String>, files: Vec<codedrop_files::FileDiff> });
implements!(PartDiff: Send + Sync + Debug + Clone + Eq + serde::Serialize);

defaulted!(Quotas { backup_bytes: u64, backup_days: u32, snapshot_bytes: u64, project_bytes: u64 });
implements!(Quotas: Send + Sync + Debug + Copy + Eq + serde::Serialize + Default);

implements!(Recording: Send + Sync);
alias!([T] Result<T> = std::result::Result<T, Error>);

literal!(Rewind::Undo { change: ChangeId });
literal!(Rewind::UndoSince { change: ChangeId });
literal!(Rewind::UndoLast { count: usize, conversation: Option<String> });
literal!(Rewind::UndoTurn { turn: String });
literal!(Rewind::Redo { change: ChangeId });
literal!(Rewind::RedoLast { count: usize });
call!(Rewind::is_undo(this: &Rewind) -> bool);
implements!(Rewind: Send + Sync + Debug + Clone + Eq + serde::Serialize + serde::de::DeserializeOwned);

defaulted!(RewindChoice { force: bool, keep: Vec<String>, fingerprint: Option<String> });
implements!(RewindChoice: Send + Sync + Debug + Clone + Default + Eq);

fields!(RewindPreview { changes: Vec<ChangeSummary>, files: Vec<codedrop_files::FileDiff>, during_command: Vec<String>, conflicts: Vec<codedrop_files::FileDiff>, fingerprint: String });
implements!(RewindPreview: Send + Sync + Debug + Clone + Eq + serde::Serialize);

call!(['a] Store::history(this: &'a Store, root: &'a codedrop_files::Root) -> History<'a>);
call!(Store::recover(this: &Store) -> Result<()>);
call!(Store::prune(this: &Store, quotas: Quotas, now: i64) -> Result<()>);
call!(Store::open(folder: &Path) -> Result<Store>);
call!(Store::with_probe(this: Store, probe: impl Fn() -> std::io::Result<()> + Send + Sync + 'static) -> Store);
call!(['s] Store::folder(this: &'s Store) -> &'s Path);
call!(['s] Store::set_aside(this: &'s Store) -> Option<&'s Path>);
call!([T] Store::read(this: &Store, query: impl FnOnce(&rusqlite::Connection) -> rusqlite::Result<T>) -> Result<T>);
call!([T] Store::write(this: &Store, durability: Durability, change: impl FnOnce(&rusqlite::Connection) -> rusqlite::Result<T>) -> Result<T>);
call!(Store::lock_file(this: &Store, name: &str) -> Result<std::fs::File>);
implements!(Store: Send + Sync);

fields!(TrashItem { id: String, path: String, kind: codedrop_files::Kind, size: u64, deleted_at: i64 });
implements!(TrashItem: Send + Sync + Debug + Clone + Eq + serde::Serialize + serde::de::DeserializeOwned);

fields!(Usage { backup_bytes: u64, snapshot_bytes: u64, trash_bytes: u64, quotas: Quotas });
implements!(Usage: Send + Sync + Debug + Clone + Eq + serde::Serialize);

fields!(Version { hash: String, size: u64 });
implements!(Version: Send + Sync + Debug + Clone + Eq + serde::Serialize);
call!([T: serde::de::DeserializeOwned] from_json(row: &rusqlite::Row<'_>, column: usize) -> rusqlite::Result<T>);
call!(now() -> i64);
call!(project_id(root: &Path) -> String);
call!(random_id(bytes: usize) -> Result<String>);
call!(to_json(value: &impl serde::Serialize) -> rusqlite::Result<String>);
