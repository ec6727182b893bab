use codedrop_code::*;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::fmt::Display;
use std::time::Duration;

literal!(['a] Definition { path: &'a str, symbol: &'a Symbol });
implements!(['a] Definition<'a>: Send + Sync + Debug + Copy);

call!(Index::refresh(this: &mut Index, root: &codedrop_files::Root, progress: &(dyn Fn(usize, usize) + Sync), stopped: Stopped<'_>));
call!(['s] Index::files(this: &'s Index) -> impl Iterator<Item = (&'s str, &'s Indexed)>);
call!(['s] Index::search(this: &'s Index, query: &str) -> Vec<Definition<'s>>);
call!(['s] Index::definitions(this: &'s Index, name: &str) -> Vec<Definition<'s>>);
implements!(Index: Send + Sync + Default);

fields!(Indexed { symbols: Vec<Symbol>, skipped: bool });
implements!(Indexed: Send + Sync);

variants!(Kind: Class, Struct, Interface, Trait, Enum, Type, Module, Function, Method, Macro, Constant, Variable, Field, Declaration);
call!(Kind::name(this: Kind) -> String);
implements!(Kind: Send + Sync + Debug + Copy + Eq);

fields!(Language { id: &'static str, family: &'static str });
call!(Language::of(path: &str) -> Option<&'static Language>);
implements!(Language: Send + Sync);
const _: u64 = MOST_SOURCE_BYTES;

literal!(Position { line: usize, column: usize });
implements!(Position: Send + Sync + Debug + Copy + Ord);

fields!(Source { path: String, text: String });
call!(Source::read(root: &codedrop_files::Root, path: &str) -> codedrop_files::Result<Source>);
call!(Source::new(path: &str, bytes: &[u8]) -> Source);
call!(Source::line_count(this: &Source) -> usize);
call!(['s] Source::line(this: &'s Source, number: usize) -> &'s str);
call!(['s] Source::lines(this: &'s Source, numbers: std::ops::RangeInclusive<usize>) -> &'s str);
call!(Source::word_at(this: &Source, at: Position) -> Option<(String, Position)>);
call!(Source::uses(this: &Source, name: &str) -> Vec<Position>);
call!(['a] Source::mentions(this: &'a Source, name: &'a str) -> impl Iterator<Item = Position> + 'a);
implements!(Source: Send + Sync + Debug + Clone);
alias!(['a] Stopped<'a> = &'a (dyn Fn() -> bool + Sync));

fields!(Symbol {
    name: String,
    kind: Kind,
    container: String,
    at: Position,
    first_line: usize,
    last_line: usize,
    signature: String
});
call!(Symbol::qualified(this: &Symbol) -> String);
call!(Symbol::leading_line(this: &Symbol, source: &Source) -> usize);
call!(Symbol::documentation(this: &Symbol, source: &Source) -> String);
implements!(Symbol: Send + Sync + Debug + Clone + Eq);

call!(lsp::Absent::NotInstalled(a: &'static str) -> lsp::Absent);
call!(lsp::Absent::NeedsTrust(a: String) -> lsp::Absent);
literal!(lsp::Absent::Faulty { name: String, cause: String });
variants!(lsp::Absent: Unset);
implements!(lsp::Absent: Send + Sync + Debug + Clone + Eq + std::error::Error + Display);

defaulted!(lsp::Answer { targets: Vec<lsp::Target>, hover: String, early: bool });
implements!(lsp::Answer: Send + Sync + Debug + Clone + Default);

literal!(['a] lsp::Ask { wanted: lsp::Wanted, source: &'a Source, at: Position, related: &'a [Source], visible: &'a dyn Fn(&str) -> bool });
implements!(['a] lsp::Ask<'a>: Sized);

call!(lsp::Error::Start(a: String) -> lsp::Error);
call!(lsp::Error::Hung(a: u64) -> lsp::Error);
call!(lsp::Error::Crashed(a: String) -> lsp::Error);
call!(lsp::Error::Rubbish(a: String) -> lsp::Error);
call!(lsp::Error::Refused(a: String) -> lsp::Error);
variants!(lsp::Error: Resting, Stopped);
implements!(lsp::Error: Send + Sync + Debug + Clone + Eq + std::error::Error + Display);

fields!(lsp::Server { name: String });
implements!(lsp::Server: Send + Sync + Debug + Clone + PartialEq);

call!(lsp::Servers::idling_for(idle_limit: Duration) -> lsp::Servers);
call!(lsp::Servers::ask(this: &lsp::Servers, root: &codedrop_files::Root, server: &lsp::Server, ask: &lsp::Ask<'_>, stopped: Stopped<'_>) -> std::result::Result<lsp::Answer, lsp::Error>);
call!(lsp::Servers::close(this: &lsp::Servers));
implements!(lsp::Servers: Send + Sync + Default);

literal!(lsp::Target::Project { path: String, at: Position, line: String });
variants!(lsp::Target: Hidden, Library, Outside);
implements!(lsp::Target: Send + Sync + Debug + Clone + Ord);

variants!(lsp::Wanted: Definition, References, Hover);
implements!(lsp::Wanted: Send + Sync + Debug + Copy + Eq);
call!(lsp::choose(root: &codedrop_files::Root, path: &str, settings: &BTreeMap<String, serde_json::Value>, trusted: bool) -> std::result::Result<lsp::Server, lsp::Absent>);
