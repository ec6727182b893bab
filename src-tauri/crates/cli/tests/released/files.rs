use codedrop_files::*;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::fmt::Display;
use std::path::Path;
use std::path::PathBuf;
use std::sync::Arc;

variants!(Action: Create, Modify, Delete, Rename);
implements!(Action: Send + Sync + Debug + Copy + Eq + serde::Serialize);

defaulted!(ChangeSet { entries: Vec<Entry>, contents: std::collections::HashMap<Hash, Content>, bonds: Vec<Vec<String>> });
call!(['s] ChangeSet::entry(this: &'s ChangeSet, path: &str) -> Option<&'s Entry>);
call!(ChangeSet::file(this: &mut ChangeSet, bytes: Vec<u8>, mode: u32) -> Node);
implements!(ChangeSet: Send + Sync + Debug + Clone + Default);

call!(Content::Bytes(a: Arc<[u8]>) -> Content);
call!(Content::Project(a: String) -> Content);
call!(Content::Stored(a: PathBuf) -> Content);
implements!(Content: Send + Sync + Debug + Clone);

defaulted!(Declined { files: Vec<usize>, hunks: Vec<(usize, usize)> });
implements!(Declined: Send + Sync + Debug + Clone + Default + Eq);

fields!(DiffLine { kind: LineKind, old: Option<usize>, new: Option<usize>, text: String, ending: Ending, words: Vec<(usize, usize)> });
implements!(DiffLine: Send + Sync + Debug + Clone + Eq + serde::Serialize);

call!(['t] Draft::write(this: &mut Draft<'t>, typed: &str, text: &str) -> Result<Rewrite>);
call!(['t] Draft::create(this: &mut Draft<'t>, typed: &str, text: &str) -> Result<Rewrite>);
call!(['t] Draft::append(this: &mut Draft<'t>, typed: &str, text: &str) -> Result<Rewrite>);
call!(['t] Draft::edit(this: &mut Draft<'t>, typed: &str, edit: &Edit<'_>) -> Result<Rewrite>);
call!(['t] Draft::patch(this: &mut Draft<'t>, patch: &FilePatch) -> Result<Option<Rewrite>>);
call!(['t] Draft::exists(this: &Draft<'t>, typed: &str) -> bool);
call!(['t] Draft::mkdir(this: &mut Draft<'t>, typed: &str) -> Result<bool>);
call!(['t] Draft::delete(this: &mut Draft<'t>, typed: &str) -> Result<usize>);
call!(['t] Draft::rename(this: &mut Draft<'t>, typed: &str, typed_to: &str) -> Result<usize>);
call!(['t] Draft::copy(this: &mut Draft<'t>, typed: &str, typed_to: &str) -> Result<usize>);
call!(['a] Draft::new(root: &'a Root) -> Draft<'a>);
call!(['a] Draft::take_touches(this: &mut Draft<'a>) -> Vec<Touch>);
call!(['a] Draft::finish(this: Draft<'a>) -> ChangeSet);
call!(['a] Draft::bytes(this: &Draft<'a>, path: &str) -> Result<Arc<[u8]>>);
implements!(['a] Draft<'a>: Send + Sync);

defaulted!(['a] Edit { search: &'a str, replace: &'a str, section: bool, all: bool });
implements!(['a] Edit<'a>: Send + Sync + Debug + Copy + Default);

variants!(Ending: Lf, Crlf, Cr, None);
implements!(Ending: Send + Sync + Debug + Copy + Eq + serde::Serialize);

defaulted!(Entry { path: String, before: Option<Node>, after: Option<Node>, from: Option<String>, twin: Option<String>, trashed: bool });
implements!(Entry: Send + Sync + Debug + Clone + Default + Eq + serde::Serialize);

call!(Error::Outside(a: String) -> Error);
call!(Error::NotFound(a: String) -> Error);
call!(Error::Exists(a: String) -> Error);
literal!(Error::Mismatch { path: String, message: String, closest: Option<String> });
call!(Error::Refused(a: String) -> Error);
literal!(Error::Io { path: String, source: std::io::Error });
implements!(Error: Send + Sync + Debug + std::error::Error + Display);

defaulted!(Excerpt { text: String, first: u64, count: u64, total: Option<u64>, cut: bool, binary: Option<String>, notes: Vec<String>, hash: Option<Hash> });
implements!(Excerpt: Send + Sync + Debug + Clone + Default + Eq);

fields!(FileDiff { path: String, from: Option<String>, action: Action, kind: Kind, added: usize, removed: usize, old_size: Option<u64>, new_size: Option<u64>, encoding: Option<String>, line_ending: Option<String>, modes: Option<(String, String)>, link_target: Option<String>, undiffable: Option<Undiffable>, contents: Vec<String>, contents_count: usize, group: usize, divisible: bool, hunks: Vec<Hunk> });
implements!(FileDiff: Send + Sync + Debug + Clone + Eq + serde::Serialize);

fields!(FilePatch { old: Option<String>, new: Option<String>, copies: bool, moves: bool, executable: Option<bool> });
implements!(FilePatch: Send + Sync + Debug + Clone + Default + Eq);

fields!(Found { path: String, kind: Kind, ignored: bool, stat: Option<Stat> });
implements!(Found: Send + Sync + Debug + Clone + Eq);

call!(Glob::new(text: &str) -> Result<Glob>);
implements!(Glob: Send + Sync + Debug + Clone);
alias!(Hash = String);

defaulted!(Hits { lines: Vec<String>, cut: bool, hidden: usize, unreadable: Vec<String> });
implements!(Hits: Send + Sync + Debug + Clone + Default + Eq);

literal!(Hunk { lines: Vec<DiffLine> });
implements!(Hunk: Send + Sync + Debug + Clone + Eq + serde::Serialize);
alias!(IgnoreFiles = BTreeMap<String, String>);

variants!(Kind: File, Folder, Link);
implements!(Kind: Send + Sync + Debug + Copy + Eq + serde::Serialize + serde::de::DeserializeOwned);

variants!(LineKind: Context, Add, Remove);
implements!(LineKind: Send + Sync + Debug + Copy + Eq + serde::Serialize);

literal!(['a] Listing { depth: usize, glob: Option<&'a Glob>, most_bytes: usize, visible: &'a (dyn Fn(&str) -> bool + Sync) });
implements!(['a] Listing<'a>: Send + Sync);
const _: u64 = MOST_EDITED_BYTES;

literal!(Node::File { hash: Hash, size: u64, mode: u32 });
literal!(Node::Folder { mode: u32 });
literal!(Node::Link { target: String });
call!(Node::kind(this: &Node) -> Kind);
call!(['s] Node::hash(this: &'s Node) -> Option<&'s str>);
call!(Node::size(this: &Node) -> Option<u64>);
call!(Node::mode(this: &Node) -> Option<u32>);
call!(Node::with_mode(this: Node, new: u32) -> Node);
call!(Node::alike(a: Option<&Node>, b: Option<&Node>) -> bool);
call!(Node::usual_mode(kind: Kind) -> u32);
implements!(Node: Send + Sync + Debug + Clone + Eq + serde::Serialize + serde::de::DeserializeOwned);

literal!(['a] Query { pattern: &'a str, glob: Option<&'a Glob>, visible: &'a (dyn Fn(&str) -> bool + Sync) });
implements!(['a] Query<'a>: Send + Sync);

fields!(Resolved { path: String, aliases: Vec<String> });
implements!(Resolved: Send + Sync + Debug + Clone + Eq);
alias!([T] Result<T> = std::result::Result<T, Error>);

call!(Review::new(root: &Root, set: ChangeSet) -> Review);
call!(['s] Review::set(this: &'s Review) -> &'s ChangeSet);
call!(['s] Review::files(this: &'s Review) -> impl Iterator<Item = &'s FileDiff>);
call!(['s] Review::paths(this: &'s Review, index: usize) -> impl Iterator<Item = &'s str>);
call!(Review::declines(this: &Review, declined: &Declined, index: usize) -> bool);
call!(Review::declined_hunks(this: &Review, declined: &Declined, index: usize) -> std::collections::HashSet<usize>);
call!(Review::widened(this: &Review, declined: &Declined) -> Declined);
call!(Review::approved(this: &Review, declined: &Declined) -> ChangeSet);
implements!(Review: Send + Sync);

defaulted!(Rewrite { path: String, old: Option<String>, new: String, lines: Vec<usize> });
implements!(Rewrite: Send + Sync + Debug + Clone + Default + Eq);

call!(Root::tree(this: &Root, folder: &str, listing: &Listing<'_>) -> Result<(String, bool)>);
call!(Root::read(this: &Root, path: &str, first: u64, last: Option<u64>) -> Result<Excerpt>);
call!(Root::resolve(this: &Root, typed: &str) -> Result<Resolved>);
call!(Root::resolve_operand(this: &Root, folder: &str, operand: &str) -> Result<Resolved>);
call!(Root::open(folder: &Path) -> std::io::Result<Root>);
call!(Root::with_encoding(this: Root, encoding: Option<&'static encoding_rs::Encoding>) -> Root);
call!(Root::excluding(this: Root, folder: &Path) -> Root);
call!(['s] Root::path(this: &'s Root) -> &'s Path);
call!(['s] Root::dir(this: &'s Root) -> &'s cap_std::fs::Dir);
call!(Root::absolute(this: &Root, path: &str) -> PathBuf);
call!(Root::relative(this: &Root, absolute: &Path) -> Option<String>);
call!(Root::stat(this: &Root, path: &str) -> Result<Option<Stat>>);
call!(Root::is_reachable(this: &Root, path: &str) -> bool);
call!(Root::node(this: &Root, path: &str) -> Result<Option<Node>>);
call!(Root::link_target(this: &Root, path: &str) -> Result<String>);
call!(Root::open_file(this: &Root, path: &str) -> Result<std::fs::File>);
call!(Root::bytes(this: &Root, path: &str, most: u64) -> Result<Vec<u8>>);
call!(Root::names(this: &Root, folder: &str) -> Result<Vec<String>>);
call!(Root::search(this: &Root, start: &str, query: &Query<'_>) -> Result<Hits>);
call!(Root::twins(this: &Root, path: &str) -> Vec<String>);
call!(Root::find_any(this: &Root, folder: &str, wanted: &dyn Fn(&str) -> bool) -> Option<String>);
implements!(Root: Send + Sync + Debug);

fields!(Stat { kind: Option<Kind>, size: u64, mode: u32, links: u64, identity: Option<(u64, u64)>, times: (i64, i64) });
call!(Stat::of(meta: &std::fs::Metadata) -> Stat);
implements!(Stat: Send + Sync + Debug + Copy + Eq + serde::Serialize + serde::de::DeserializeOwned);

fields!(Touch { path: String, aliases: Vec<String>, usage: Use });
implements!(Touch: Send + Sync + Debug + Clone + Eq);

variants!(Undiffable: Binary, TooLarge, BackupMissing);
implements!(Undiffable: Send + Sync + Debug + Copy + Eq + serde::Serialize);

variants!(Use: Read, Write, Overwrite, Displace);
implements!(Use: Send + Sync + Debug + Copy + Eq);

call!(['a] Walker::new(root: &'a Root) -> Walker<'a>);
call!(['a] Walker::with_stats(this: Walker<'a>) -> Walker<'a>);
call!(['a] Walker::frozen(this: Walker<'a>, files: &'a IgnoreFiles, was_ignored: &'a (dyn Fn(&str) -> Option<bool> + Sync)) -> Walker<'a>);
call!(['a] Walker::ignore_files(this: Walker<'a>) -> IgnoreFiles);
call!(['a] Walker::walk(this: &Walker<'a>, folder: &str) -> Vec<Found>);
implements!(['a] Walker<'a>: Send + Sync);
call!(decode(bytes: &[u8], habit: Option<&'static encoding_rs::Encoding>) -> String);
call!(diffs(root: &Root, entries: &[Entry], load: &'_ dyn Fn(&str, &str) -> Option<Arc<[u8]>>) -> Vec<FileDiff>);
call!(encoding_named(name: &str) -> Option<&'static encoding_rs::Encoding>);
call!(hash_of(bytes: &[u8]) -> Hash);
call!(hash_reader(reader: impl std::io::Read) -> std::io::Result<(Hash, u64)>);
call!(parse_patch(diff: &str, path: Option<&str>) -> Result<Vec<FilePatch>>);
call!(['a] unified(hunks: impl IntoIterator<Item = &'a Hunk>) -> String);
call!(path::ancestors(path: &str) -> impl std::iter::DoubleEndedIterator<Item = &str>);
call!(['a] path::beneath(path: &'a str, folder: &str) -> Option<&'a str>);
call!(path::join(folder: &str, name: &str) -> String);
call!(path::name(path: &str) -> &str);
call!(path::parent(path: &str) -> &str);
call!(path::shown(path: &str) -> &str);
call!(path::size(bytes: u64) -> String);
