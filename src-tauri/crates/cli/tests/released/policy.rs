use codedrop_policy::*;
use std::fmt::Debug;
use std::fmt::Display;

variants!(Block: Wipe, Disk, ForcePush, UserRules, OutsideProject);
implements!(Block: Send + Sync + Debug + Copy + Eq + serde::Serialize + serde::de::DeserializeOwned);
const _: [&str; 2] = CONFIG_FOLDERS;

fields!(CommandRuling { decision: Decision, read_only: Option<Vec<Pipeline>>, rules: Vec<String>, moves_head: bool });
implements!(CommandRuling: Send + Sync + Debug + Clone + Eq);

fields!(Decision { verdict: Verdict, reason: Reason, subject: String });
call!(Decision::new(verdict: Verdict, reason: Reason, subject: impl Into<String>) -> Decision);
call!(Decision::strictest(decisions: impl IntoIterator<Item = Decision>) -> Option<Decision>);
implements!(Decision: Send + Sync + Debug + Clone + Eq + serde::Serialize + serde::de::DeserializeOwned + Display);

variants!(Dialect: Posix, PowerShell);
implements!(Dialect: Send + Sync + Debug + Copy + Eq);

variants!(Joiner: Always, OnSuccess, OnFailure);
implements!(Joiner: Send + Sync + Debug + Copy + Eq);

call!(['t] Judge::command(this: &Judge<'t>, line: &str, dialect: Dialect, around: &dyn Surroundings) -> CommandRuling);
call!(['t] Judge::programs(this: &Judge<'t>, commands: &[Vec<String>], dialect: Dialect, vetted: bool, around: &dyn Surroundings) -> CommandRuling);
call!(['t] Judge::read(this: &Judge<'t>, place: &Place) -> Decision);
call!(['t] Judge::change(this: &Judge<'t>, place: &Place) -> Decision);
call!(['t] Judge::fetch(this: &Judge<'t>, url: &str) -> Decision);
call!(['t] Judge::fetch_private(this: &Judge<'t>, url: &str) -> Decision);
call!(['t] Judge::preview(this: &Judge<'t>, place: &Place) -> Decision);
call!(['t] Judge::harmless_call(this: &Judge<'t>) -> Decision);
call!(['t] Judge::opaque_call(this: &Judge<'t>) -> Decision);
implements!(['a] Judge<'a>: Send + Sync + Debug + Copy);

variants!(Kind: Read, Change, Command, Fetch, Call);
implements!(Kind: Send + Sync + Debug + Copy + Eq);

literal!(ListedRule { verdict: Verdict, rule: Rule, origin: Origin });
implements!(ListedRule: Send + Sync + Debug + Clone);

variants!(Mode: Plan, Default, AcceptEdits, Bypass);
const _: [Mode; 4] = Mode::ALL;
call!(Mode::as_str(this: Mode) -> &'static str);
call!(Mode::named(name: &str) -> Option<Mode>);
implements!(Mode: Send + Sync + Debug + Copy + Default + Ord + serde::Serialize + serde::de::DeserializeOwned);

literal!(Origin::ProjectFile { path: String });
literal!(Origin::UserFile { path: String });
variants!(Origin: Saved, Conversation, Flag, BuiltIn);
implements!(Origin: Send + Sync + Debug + Clone + Eq + serde::Serialize + serde::de::DeserializeOwned + Display);

literal!(Pipeline { joiner: Joiner, programs: Vec<Vec<String>> });
implements!(Pipeline: Send + Sync + Debug + Clone + Eq);

defaulted!(Place { path: String, aliases: Vec<String>, displaced: bool });
call!(Place::at(path: &str) -> Place);
call!(Place::is_secret(this: &Place) -> bool);
implements!(Place: Send + Sync + Debug + Clone + Default + Eq);

literal!(Policy { mode: Mode, rules: Vec<ListedRule>, trusted: bool });
call!(['a] Policy::judge(this: &'a Policy, tool: &'a [&'a str]) -> Judge<'a>);
implements!(Policy: Send + Sync + Debug + Clone + Default);

literal!(Reason::Blocked { block: Block });
literal!(Reason::Rule { rule: String, origin: Origin });
literal!(Reason::Mode { mode: Mode });
variants!(Reason: Read, ReadOnlyCommand, NotUnderstood, SecretFile, ProtectedFile, OutsideProject, NeedsTrust, PrivateAddress, UserDecides);
implements!(Reason: Send + Sync + Debug + Clone + Eq + serde::Serialize + serde::de::DeserializeOwned);

call!(Rule::exact(kind: Kind, subject: &str) -> String);
call!(Rule::of_tool(tool: &str, subject: &str) -> String);
call!(Rule::site(name: &str, url: &str, private: bool) -> String);
implements!(Rule: Send + Sync + Debug + Clone + std::str::FromStr + Display + serde::de::DeserializeOwned);

implements!(RuleError: Send + Sync + Debug + Clone + Eq + std::error::Error + Display);

struct OwnSurroundings;

impl Surroundings for OwnSurroundings {
    fn folder_and_home(&self) -> (String, String) {
        unreachable!()
    }
    fn place(&self, _: &str) -> Option<Place> {
        unreachable!()
    }
    fn exists(&self, _: &str) -> bool {
        unreachable!()
    }
    fn find_beneath(&self, _: &str, _: &dyn Fn(&Place) -> bool) -> Option<Place> {
        unreachable!()
    }
    fn diffed(&self, _: &[String]) -> Option<Vec<Place>> {
        unreachable!()
    }
}

variants!(Verdict: Allow, Ask, Deny);
implements!(Verdict: Send + Sync + Debug + Copy + Ord + serde::Serialize + serde::de::DeserializeOwned);
call!(is_secret(path: &str) -> bool);
call!(line_of(commands: &[Vec<String>], dialect: Dialect) -> String);
