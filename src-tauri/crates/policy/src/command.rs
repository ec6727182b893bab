//! Judges a command line, part by part.

use crate::programs::{line_of, script_of};
use crate::read_only::{Reading, reading};
use crate::rule::{Matcher, is_under_home, outside_path};
use crate::shell::{Script, Simple, cmdlet_named, program, spellings};
use crate::{Decision, Dialect, Judge, Kind, Mode, Pipeline, Place, Reason, Rule, Verdict, WiderRule, blocks, cmdlets};

const MOVES_HEAD: [&str; 11] =
    ["am", "bisect", "checkout", "cherry-pick", "commit", "merge", "pull", "rebase", "reset", "revert", "switch"];

/// What the policy needs to know of the disk around a command. Paths are relative to the command's folder.
pub trait Surroundings {
    /// The command's folder and the user's home, as absolute paths.
    fn folder_and_home(&self) -> (String, String);
    /// `None` if the path leads out of the project.
    fn place(&self, path: &str) -> Option<Place>;
    fn exists(&self, path: &str) -> bool;
    /// The first file beneath `path`, ignored or not, that `wanted` holds for.
    fn find_beneath(&self, path: &str, wanted: &dyn Fn(&Place) -> bool) -> Option<Place>;
    /// The files that this `git diff` would print. `None` if that is unknown, or some lie outside the project.
    fn diffed(&self, words: &[String]) -> Option<Vec<Place>>;
    /// The paths of the links and junctions beneath `path`, at most `depth` levels down. `None` if that is unknown.
    fn links_beneath(&self, _path: &str, _depth: usize) -> Option<Vec<String>> {
        None
    }
}

/// The decision about one access, with what the dialog and the runner need to know of it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ruling {
    pub decision: Decision,
    /// Set if the line only reads, so that it runs from these words, without a shell.
    pub read_only: Option<Vec<Pipeline>>,
    /// Set beside `read_only` if the line needs PowerShell after all. It is made from the words that were judged, and
    /// runs in place of the line that was typed.
    pub rebuilt: Option<String>,
    /// The rules that would allow what is asked about. Empty if no rule could.
    pub rules: Vec<String>,
    /// The rules that could stand for some of `rules`, and would allow more.
    pub wider: Vec<WiderRule>,
    pub moves_head: bool,
}

impl Ruling {
    pub(crate) fn plain(decision: Decision) -> Self {
        Self { decision, read_only: None, rebuilt: None, rules: Vec::new(), wider: Vec::new(), moves_head: false }
    }
}

impl Judge<'_> {
    /// Judges a line that a shell of this `dialect` would run.
    pub fn command(&self, line: &str, dialect: Dialect, around: &dyn Surroundings) -> Ruling {
        let line = line.trim_matches([' ', '\t', '\n']);
        self.script(line, Script::parse(line, dialect), dialect, false, around)
    }

    /// Judges commands that run from their words. `vetted` is a tool's word that they are git commands which only
    /// read, and that it leaves out of their output what the rules hide.
    pub fn programs(
        &self,
        commands: &[Vec<String>],
        dialect: Dialect,
        vetted: bool,
        around: &dyn Surroundings,
    ) -> Ruling {
        self.script(&line_of(commands, dialect), script_of(commands, dialect), dialect, vetted, around)
    }

    fn script(&self, line: &str, script: Script, dialect: Dialect, vetted: bool, around: &dyn Surroundings) -> Ruling {
        let hidden = spellings(&script);
        let moves_head = hidden
            .commands
            .iter()
            .any(|words| matches!(&words[..], [git, verb, ..] if git == "git" && MOVES_HEAD.contains(&verb.as_str())));
        let plain = |decision| Ruling { moves_head, ..Ruling::plain(decision) };

        let (folder, home) = around.folder_and_home();
        let written =
            hidden.redirected.iter().filter(|redirect| redirect.writes).map(|redirect| redirect.path.as_str());
        if let Some(block) = blocks::blocked(&hidden.commands, written, &folder, &home) {
            return plain(Decision::new(Verdict::Deny, Reason::Blocked { block }, line));
        }

        let mut texts: Vec<String> = hidden.commands.iter().map(|words| words.join(" ")).collect();
        texts.extend(script.commands.iter().map(|simple| simple.text.clone()));
        let is_powershell = dialect == Dialect::PowerShell;
        if is_powershell {
            let unaliased =
                |words: &Vec<String>| Some(format!("{} {}", cmdlet_named(&words[0])?, words[1..].join(" ")));
            texts.extend(hidden.commands.iter().filter_map(unaliased));
        }
        let tightened = |verdict| {
            // PowerShell ignores letter case, so its rules must too.
            let fits = |rule: &Matcher| {
                texts.iter().map(String::as_str).chain(rule.sees_lines().then_some(line)).any(|text| {
                    rule.matches_anywhere(text) || dialect != Dialect::Posix && rule.matches_in_any_case(text)
                })
            };
            self.ruled(verdict, Kind::Command, line, fits)
        };
        let only_prints = |name: &str| matches!(cmdlet_named(name), Some("Write-Output" | "Write-Host"));
        let named = hidden.commands.iter().filter(|words| !only_prints(&words[0])).flat_map(|words| &words[1..]);
        let named = named.chain(hidden.redirected.iter().map(|redirect| &redirect.path));
        let overwritten = hidden.redirected.iter().filter(|redirect| redirect.writes).map(|redirect| &redirect.path);
        let named = named.flat_map(|word| paths_in(word, dialect));
        let overwritten = overwritten.flat_map(|word| paths_in(word, dialect));
        let denied = tightened(Verdict::Deny).or_else(|| self.denied_file(named, overwritten, around));
        if let Some(denied) = denied {
            return plain(denied);
        }

        let spelt_out = || self.ruled(Verdict::Allow, Kind::Command, line, |rule| rule.spells(line));
        let Some(pipelines) = script.pipelines else {
            let decision = match self.policy.mode {
                Mode::Plan => self.by_mode(Verdict::Deny, line),
                Mode::Bypass => self.by_mode(Verdict::Allow, line),
                _ => tightened(Verdict::Ask)
                    .or_else(spelt_out)
                    .unwrap_or_else(|| Decision::new(Verdict::Ask, Reason::NotUnderstood, line)),
            };
            let savable = decision.reason == Reason::NotUnderstood;
            return Ruling {
                rules: Vec::from_iter(savable.then(|| Rule::exact(Kind::Command, line))),
                ..plain(decision)
            };
        };

        let parts = self.parts(&script.commands, &pipelines, dialect, vetted, around);
        let only_reads = parts.iter().all(|part| part.read_only);
        let rebuilt = if only_reads { cmdlets::rebuilt(&script.commands, &pipelines) } else { None };
        let read_only = only_reads.then_some(pipelines);
        let asked = parts.iter().zip(&script.commands).filter(|(part, _)| part.decision.verdict == Verdict::Ask);
        let widened = |(part, simple): (&Part, _)| WiderRule::for_command(simple, &part.decision, dialect);
        let mut wider: Vec<WiderRule> = asked.clone().filter_map(widened).collect();
        let mut rules: Vec<String> = asked.map(|(_, simple)| Rule::exact(Kind::Command, &simple.text)).collect();
        rules.dedup();
        let strictest = Decision::strictest(parts.into_iter().map(|part| part.decision));
        let decision = match strictest {
            Some(denied) if denied.verdict == Verdict::Deny => denied,
            _ if self.policy.mode == Mode::Bypass => self.by_mode(Verdict::Allow, line),
            strictest => match tightened(Verdict::Ask) {
                Some(asked) => return Ruling { read_only, rebuilt, ..plain(asked) },
                // Release 0.1.0 saved a PowerShell chain as one rule.
                None if is_powershell
                    && !only_reads
                    && let Some(allowed) = spelt_out() =>
                {
                    allowed
                }
                None => strictest.unwrap_or_else(|| self.by_mode(Verdict::Ask, line)),
            },
        };
        if decision.verdict != Verdict::Ask {
            rules.clear();
            wider.clear();
        }
        Ruling { decision, read_only, rebuilt, rules, wider, moves_head }
    }

    /// Judges each of the `commands` of a line that is understood.
    fn parts(
        &self,
        commands: &[Simple],
        pipelines: &[Pipeline],
        dialect: Dialect,
        vetted: bool,
        around: &dyn Surroundings,
    ) -> Vec<Part> {
        let readings = match dialect {
            Dialect::PowerShell => cmdlets::readings(commands, pipelines),
            _ => commands.iter().map(|simple| reading(&simple.words, dialect)).collect(),
        };
        // After a `cd`, nobody knows where a path leads.
        let roams = commands.iter().any(|simple| changes_folder(&simple.words[0]));
        let part = |(simple, listed): (&Simple, Option<Reading>)| {
            let reading = match listed {
                _ if vetted => Some(Reading { needs_trust: true, ..Reading::default() }),
                listed => listed.filter(|reading| !simple.assigns && (!roams || *reading == Reading::default())),
            };
            self.part(simple, reading, around)
        };
        let mut parts: Vec<Part> = commands.iter().zip(readings).map(part).collect();
        if dialect == Dialect::PowerShell && !parts.iter().all(|part| part.read_only) {
            // The line runs as it was typed, so an alias must be the cmdlet that was judged.
            for (part, simple) in parts.iter_mut().zip(commands) {
                if part.read_only && cmdlets::is_program_here(simple) {
                    *part = self.part(simple, None, around);
                }
            }
        }
        parts
    }

    /// A command that names a file which a rule denies. It cannot be complete: a program may open any file.
    fn denied_file(
        &self,
        named: impl Iterator<Item = String>,
        overwritten: impl Iterator<Item = String>,
        around: &dyn Surroundings,
    ) -> Option<Decision> {
        if !self.policy.rules.iter().any(|listed| listed.verdict == Verdict::Deny) {
            return None;
        }
        let judge = self.for_operands();
        let (folder, home) = around.folder_and_home();
        let denied = |kind, word: &str| match around.place(word).filter(|_| !is_under_home(word)) {
            Some(_) if kind == Kind::Read && !around.exists(word) => None,
            Some(place) => judge.tightened(Verdict::Deny, kind, &place.lineage(), &place.path),
            None => judge.denied_outside(kind, &outside_path(word, &folder, &home)),
        };
        let read = named.into_iter().find_map(|word| denied(Kind::Read, &word));
        read.or_else(|| overwritten.into_iter().find_map(|word| denied(Kind::Change, &word)))
    }

    fn part(&self, simple: &Simple, reading: Option<Reading>, around: &dyn Surroundings) -> Part {
        let text = simple.text.as_str();
        let spaced = simple.words.join(" ");
        let objection = reading.as_ref().and_then(|reading| self.objection(simple, reading, around));
        let read_only = reading.is_some() && objection.is_none();
        let guarded = objection.as_ref().is_some_and(|found| {
            matches!(found.reason, Reason::SecretFile | Reason::NotUnderstood | Reason::Rule { .. })
        });
        let regular =
            !simple.assigns && !simple.words.iter().any(|word| word.is_empty() || word.contains(char::is_whitespace));
        let fits = |rule: &Matcher| {
            rule.spells(text) || !guarded && (rule.matches_whole(text) || regular && rule.matches_whole(&spaced))
        };
        let decision = match objection {
            Some(denied) if denied.verdict == Verdict::Deny => denied,
            Some(found) if self.policy.mode == Mode::Plan => match found.reason {
                Reason::NeedsTrust => Decision { verdict: Verdict::Deny, ..found },
                _ => self.by_mode(Verdict::Deny, text),
            },
            None if read_only => Decision::new(Verdict::Allow, Reason::ReadOnlyCommand, text),
            None if self.policy.mode == Mode::Plan => self.by_mode(Verdict::Deny, text),
            objection => {
                let allowed = self.ruled(Verdict::Allow, Kind::Command, text, fits);
                allowed.or(objection).unwrap_or_else(|| self.by_mode(Verdict::Ask, text))
            }
        };
        Part { decision, read_only }
    }

    /// Why a program on the read-only list may not run by itself this time.
    fn objection(&self, simple: &Simple, reading: &Reading, around: &dyn Surroundings) -> Option<Decision> {
        let asks = |reason, subject: &str| Some(Decision::new(Verdict::Ask, reason, subject));
        let held_back = |place: &Place| self.held_back(place);
        let mut found = Vec::new();
        for path in &reading.names {
            found.extend(match around.place(path) {
                Some(place) => held_back(&place).filter(|decision| decision.reason != Reason::SecretFile),
                None => asks(Reason::OutsideProject, path),
            });
        }
        for path in &reading.contents {
            found.extend(
                around.place(path).map_or_else(|| asks(Reason::OutsideProject, path), |place| held_back(&place)),
            );
            if reading.walks {
                found.extend(self.held_back_beneath(path, &|_| true, around));
            }
        }
        found.extend(reading.sweeps.iter().flat_map(|sweep| self.sweep_objections(sweep, &simple.text, around)));
        if reading.unjudged {
            found.extend(asks(Reason::NotUnderstood, &simple.text));
        }
        if reading.needs_trust && !self.policy.trusted {
            found.extend(asks(Reason::NeedsTrust, &simple.text));
        } else if reading.diffs && found.is_empty() {
            match around.diffed(&simple.words) {
                Some(places) => found.extend(places.iter().filter_map(held_back)),
                None => found.extend(asks(Reason::OutsideProject, &simple.text)),
            }
        }
        // A secret outweighs a path outside, because no wildcard rule passes it.
        found.sort_by_key(|decision| matches!(decision.reason, Reason::OutsideProject | Reason::NeedsTrust));
        Decision::strictest(found)
    }

    /// Why a command may not print this file unasked.
    pub(crate) fn held_back(&self, place: &Place) -> Option<Decision> {
        Some(self.for_operands().read(place)).filter(|decision| decision.verdict != Verdict::Allow)
    }

    /// Among the files beneath `path` that a command `takes`, the first that is denied and the first that asks.
    pub(crate) fn held_back_beneath(
        &self,
        path: &str,
        takes: &dyn Fn(&Place) -> bool,
        around: &dyn Surroundings,
    ) -> Vec<Decision> {
        let judge = self.for_operands();
        let is_possible =
            |verdict: &Verdict| *verdict == Verdict::Ask || self.policy.rules.iter().any(|it| it.verdict == *verdict);
        let first = |verdict| around.find_beneath(path, &|place| takes(place) && judge.read(place).verdict == verdict);
        let places = [Verdict::Deny, Verdict::Ask].into_iter().filter(is_possible).filter_map(first);
        places.map(|place| judge.read(&place)).collect()
    }
}

/// PowerShell also has `D:` for this.
fn changes_folder(name: &str) -> bool {
    matches!(cmdlet_named(&program(name)), Some("Set-Location" | "Push-Location" | "Pop-Location"))
        || name.ends_with(':')
}

/// The paths that a word may name. For PowerShell it may be a list, or follow a parameter as in `-Path:a,b`.
fn paths_in(word: &str, dialect: Dialect) -> Vec<String> {
    if dialect == Dialect::Posix {
        return vec![word.to_owned()];
    }
    let list = word.split_once(':').filter(|_| word.starts_with('-')).map_or(word, |(_, list)| list).replace('\\', "/");
    let plain = |path: &str| {
        let (first, rest) = path.split_once('/').unwrap_or((path, ""));
        if blocks::is_home(&first.to_lowercase()) { format!("~/{rest}") } else { path.to_owned() }
    };
    list.split(',').chain([list.as_str()]).filter(|path| !path.is_empty()).map(plain).collect()
}

struct Part {
    decision: Decision,
    read_only: bool,
}
