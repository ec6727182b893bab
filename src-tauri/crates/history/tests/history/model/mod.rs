//! Random file tools, commands, saves by hand, undos and redos, against a plain second folder.
//!
//! The second folder gets the same acts by plain calls, and after every step the two must agree. Whatever bytes a change,
//! an undo or a redo takes out of the project must be listed under the name that they had, and be in the backups.
//!
//! For an undo or a redo the model puts back its own picture of the places that the change touched. If those have been
//! rearranged since, more than one outcome is right. It then demands only that nothing else changes and no bytes are
//! lost, and takes over the result.
//!
//! `CODEDROP_TEST_STEPS` and `CODEDROP_TEST_SEED` say how many steps to take, and the seed of the first round.

mod plain;
mod stretch;
mod system;

use std::collections::{BTreeMap, BTreeSet};

use codedrop_files::{Draft, Root, hash_of};
use codedrop_history::*;
use plain::{Act, IGNORED, Picture, Plain};
use stretch::{Stretch, is_in, names, text};

use crate::scratch::{ignores_case, in_memory, label, on_the_volume};

const STEPS_IN_A_ROUND: u64 = 100;
const CONVERSATIONS: [&str; 2] = ["one", "two"];

struct Change {
    conversation: Option<String>,
    stretches: Vec<Stretch>,
}

struct Running {
    recording: Recording,
    change: Option<ChangeId>,
}

struct Round<'a> {
    random: fastrand::Rng,
    root: &'a Root,
    /// Two, as two processes would have.
    stores: &'a [Store; 2],
    project: Plain,
    model: Plain,
    has_links_and_modes: bool,
    now: Picture,
    changes: BTreeMap<ChangeId, Change>,
    undone: Vec<ChangeId>,
    running: [Option<Running>; 2],
    /// What has happened since CodeDrop last looked, while commands run.
    open: Option<Stretch>,
    /// The bytes that have left the project, with the names that they had.
    gone: BTreeMap<String, BTreeSet<String>>,
    log: Vec<String>,
    tally: &'a mut BTreeMap<&'static str, u64>,
}

fn plan(draft: &mut Draft<'_>, act: &Act) -> bool {
    match act {
        Act::Write(path, text) => draft.write(path, text).is_ok(),
        Act::Append(path, text) => draft.append(path, text).is_ok(),
        Act::Delete(path) => draft.delete(path).is_ok(),
        Act::Rename(from, to) => draft.rename(from, to).is_ok(),
        Act::Copy(from, to) => draft.copy(from, to).is_ok(),
        Act::Mkdir(path) => draft.mkdir(path).is_ok(),
        _ => false,
    }
}

impl<'a> Round<'a> {
    fn history(&self, who: usize) -> History<'a> {
        self.stores[who].history(self.root)
    }

    fn count(&mut self, what: &'static str) {
        *self.tally.entry(what).or_default() += 1;
    }

    fn name(&mut self) -> String {
        self.random.choice(["a", "b", "c", "d", "A"]).unwrap().into()
    }

    fn any_path(&mut self) -> String {
        let depth = self.random.choice([1, 1, 1, 2, 2, 3]).unwrap();
        (0..depth).map(|_| self.name()).collect::<Vec<_>>().join("/")
    }

    /// Mostly one that exists.
    fn path(&mut self) -> String {
        let existing: Vec<&String> =
            self.now.keys().filter(|path| !path.contains(IGNORED) && *path != ".gitignore").collect();
        let chosen = self.random.choice(existing).filter(|_| self.random.u8(..4) > 0).cloned();
        chosen.unwrap_or_else(|| self.any_path())
    }

    fn any_act(&mut self, is_tool: bool) -> Act {
        let text = format!("{:x}\n", self.random.u64(..));
        let kinds = if is_tool {
            10
        } else if self.has_links_and_modes {
            17
        } else {
            12
        };
        match self.random.u8(..kinds) {
            _ if self.now.len() > 14 && self.random.bool() => Act::Delete(self.name()),
            0 => Act::Write(self.any_path(), text),
            1 | 2 => Act::Write(self.path(), text),
            3 => Act::Append(self.path(), text),
            4 => Act::Delete(self.path()),
            5..=7 => Act::Rename(self.path(), self.any_path()),
            8 => Act::Copy(self.path(), self.any_path()),
            9 => Act::Mkdir(self.any_path()),
            10 => Act::Replace(self.path(), text),
            11 => Act::Swap(self.path(), self.path()),
            12 | 13 => Act::Chmod(self.path(), self.random.usize(..4)),
            14 | 15 => Act::HardLink(self.path(), self.any_path()),
            _ => Act::Symlink(self.any_path(), self.name()),
        }
    }

    /// Does the same to both folders, as a command or the user would.
    fn act_plainly(&mut self, act: &Act) {
        self.log.push(format!("{act:?}"));
        let mut named = Vec::new();
        let results = [&self.model, &self.project].map(|folder| folder.act(act, false, &mut named).is_ok());
        assert_eq!(results[0], results[1]);
        if let Some(open) = &mut self.open {
            open.named.extend(named);
        }
    }

    /// Checks that the bytes which have left the project are kept, under a name that they had.
    ///
    /// In a rewind of several changes, one may move a file and the next remove it. It is then listed under the name that
    /// it had last, as if they were rewound one at a time. `between` gives the names that a text may have had on the way.
    fn note_gone(&mut self, before: &Picture, after: &Picture, between: impl Fn(&str) -> Vec<String>) {
        let left: BTreeSet<_> = after.values().filter_map(|thing| text(Some(thing))).collect();
        let mut gone: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for (path, thing) in before {
            if let Some(text) = text(Some(thing)).filter(|text| !left.contains(text)) {
                let names = gone.entry(text.clone()).or_default();
                names.insert(path.clone());
                names.extend(between(text));
            }
        }
        for (text, names) in &gone {
            self.check_kept(text, names);
        }
        self.gone.extend(gone);
    }

    /// The names that each text may have between the changes of one rewind.
    fn names_between(&self, rewind: &Rewind, ids: &[ChangeId]) -> impl Fn(&str) -> Vec<String> + use<> {
        let predict = |count| Some(self.predict(rewind, &ids[..count])?.0);
        let pictures: Vec<Option<Picture>> = (1..ids.len()).map(predict).collect();
        // Where the way cannot be predicted, a text may pass through any place that a later change removes.
        let mut anywhere = Vec::new();
        if let Some(known) = pictures.iter().position(Option::is_none) {
            for stretch in self.stretches(rewind, &ids[known + 1..]) {
                let places = stretch.places(&self.now);
                let paths = stretch.before.keys().chain(stretch.after.keys());
                anywhere.extend(paths.filter(|path| is_in(&places, path)).cloned());
            }
        }
        move |wanted| {
            let things = pictures.iter().flatten().flatten();
            let holding = things.filter(|(_, thing)| text(Some(thing)).is_some_and(|text| text == wanted));
            holding.map(|(path, _)| path).chain(&anywhere).cloned().collect()
        }
    }

    fn check_kept(&self, text: &str, names: &BTreeSet<String>) {
        let history = self.history(0);
        let hash = hash_of(text.as_bytes());
        let spellings = |name: &String| {
            history.backed_up_paths(name, 999).unwrap().into_iter().filter({
                let name = name.clone();
                move |path| *path == name || self.model.ignores_case && path.eq_ignore_ascii_case(&name)
            })
        };
        let versions = names.iter().flat_map(spellings).flat_map(|path| history.versions(&path).unwrap());
        let is_listed =
            versions.flat_map(|version| [version.before, version.after]).flatten().any(|version| version.hash == hash);
        assert!(is_listed, "{text:?} is not listed under {names:?}");
        let backup = format!("backups/{}/contents/{hash}", project_id(self.root.path()));
        assert_eq!(std::fs::read_to_string(self.stores[0].folder().join(backup)).ok().as_deref(), Some(text));
    }

    /// CodeDrop has just looked, so what the commands in `running` had done must now be in one change.
    fn close_stretch(&mut self, running: &[(usize, Option<ChangeId>)]) -> Option<ChangeId> {
        let stretch = Stretch { after: self.now.clone(), ..self.open.take()? };
        let listed = self.history(0).changes(None, None, 4).unwrap();
        let new: Vec<_> = listed
            .iter()
            .filter(|change| !change.commands.is_empty() && !self.changes.contains_key(&change.id))
            .collect();
        let conversation = (running.len() == 1).then(|| CONVERSATIONS[running[0].0].to_owned());
        let id = match new[..] {
            [] => running[0].1.filter(|id| running.len() == 1 && !self.undone.contains(id)),
            [change] => {
                assert_eq!(change.conversation, conversation);
                Some(change.id)
            }
            _ => panic!("one stretch made several changes"),
        };
        assert!(id.is_some() || stretch.before == stretch.after, "what a command did was not recorded");
        assert!(new.is_empty() || !stretch.named.is_empty(), "a command that did nothing has a change");
        self.note_gone(&stretch.before, &stretch.after, |_| Vec::new());
        if let (Some(id), false) = (id, stretch.named.is_empty()) {
            self.changes.entry(id).or_insert(Change { conversation, stretches: Vec::new() }).stretches.push(stretch);
        }
        id.filter(|_| running.len() == 1)
    }

    /// Has CodeDrop do something, which makes it look at what the running commands have done.
    fn looking<T>(&mut self, who: usize, act: impl FnOnce(&mut Self, &Locked<'_>) -> Result<T>) -> Result<T> {
        let running: Vec<_> = (0..2).filter_map(|who| Some((who, self.running[who].as_ref()?.change))).collect();
        let history = self.history(who);
        let result = act(self, &history.lock().unwrap())?;
        if let Some(id) = self.close_stretch(&running)
            && let Some(command) = &mut self.running[running[0].0]
        {
            command.change = Some(id);
        }
        Ok(result)
    }

    fn use_tools(&mut self, who: usize) {
        let mut acts: Vec<Act> = Vec::new();
        let mut named = Vec::new();
        let is_linked = self.now.values().any(|thing| !names(thing).is_empty());
        for _ in 0..self.random.u8(1..5) {
            let act = self.any_act(true);
            // A draft gives the net change, so a name that is written and then deleted leaves its other names alone.
            let has_written = acts.iter().any(|act| matches!(act, Act::Write(..) | Act::Append(..)));
            let is_moot = is_linked && has_written && matches!(act, Act::Delete(_));
            let mut draft = Draft::new(self.root);
            if !is_moot && acts.iter().chain([&act]).all(|act| plan(&mut draft, act)) {
                acts.push(act);
            }
        }
        self.log.push(format!("{who} uses {acts:?}"));
        let mut draft = Draft::new(self.root);
        for act in &acts {
            assert!(plan(&mut draft, act));
            self.model.act(act, true, &mut named).unwrap();
        }
        let set = draft.finish();
        if set.entries.is_empty() {
            return;
        }
        let id = self.looking(who, |_, locked| locked.commit(&set, &label(CONVERSATIONS[who]))).unwrap().unwrap();
        let stretch = Stretch { before: self.now.clone(), after: self.model.picture(), named };
        self.note_gone(&stretch.before, &stretch.after, |_| Vec::new());
        self.changes.insert(id, Change { conversation: Some(CONVERSATIONS[who].into()), stretches: vec![stretch] });
        self.count("tool steps");
    }

    fn start_command(&mut self, who: usize) {
        self.log.push(format!("{who} starts a command"));
        let label = label(CONVERSATIONS[who]);
        let recording =
            self.looking(who, |_, locked| locked.before_command("make", &label, None, u64::MAX, &|_, _| {}));
        self.running[who] = Some(Running { recording: recording.unwrap().unwrap(), change: None });
        self.open = Some(Stretch { before: self.now.clone(), after: Picture::new(), named: Vec::new() });
        self.count(if self.running[1 - who].is_some() { "commands beside another" } else { "commands" });
    }

    fn end_command(&mut self, who: usize) {
        self.log.push(format!("{who} ends its command"));
        self.looking(who, |round, locked| locked.after_command(round.running[who].take().unwrap().recording)).unwrap();
    }

    /// A rewind, and the changes that it must choose.
    fn any_rewind(&mut self, who: usize) -> (Rewind, Vec<ChangeId>) {
        let count = self.random.choice([1, 1, 1, 2, 3]).unwrap();
        let done: Vec<ChangeId> = self.changes.keys().rev().filter(|id| !self.undone.contains(id)).copied().collect();
        let conversation = Some(CONVERSATIONS[who].to_owned());
        let own = done.iter().filter(|id| self.changes[id].conversation == conversation).take(count).copied().collect();
        match (self.random.u8(..10), self.random.choice(done.iter().take(4))) {
            (0, Some(&change)) => (Rewind::Undo { change }, vec![change]),
            (1 | 2, _) => (Rewind::UndoLast { count, conversation }, own),
            (3..=5, _) => (Rewind::RedoLast { count }, self.undone.iter().rev().take(count).copied().collect()),
            _ => (Rewind::UndoLast { count, conversation: None }, done.into_iter().take(count).collect()),
        }
    }

    fn stretches(&self, rewind: &Rewind, ids: &[ChangeId]) -> Vec<&Stretch> {
        let mut stretches = Vec::new();
        for id in ids {
            let own = self.changes[id].stretches.iter();
            if rewind.is_undo() { stretches.extend(own.rev()) } else { stretches.extend(own) }
        }
        stretches
    }

    /// The picture after a rewind, and whether it must be forced. `None` if more than one outcome is right.
    fn predict(&self, rewind: &Rewind, ids: &[ChangeId]) -> Option<(Picture, bool)> {
        self.stretches(rewind, ids).iter().try_fold((self.now.clone(), false), |(now, conflicts), stretch| {
            stretch.played(&now, rewind.is_undo()).map(|(played, more)| (played, conflicts || more))
        })
    }

    /// It prefers a rewind whose outcome it can predict, since those are checked the most closely.
    fn rewind(&mut self, who: usize) {
        let mut tries = (0..self.random.choice([1, 6, 6, 6]).unwrap()).peekable();
        let (rewind, ids, predicted) = loop {
            let (rewind, ids) = self.any_rewind(who);
            let predicted = self.predict(&rewind, &ids);
            tries.next();
            if predicted.is_some() && !ids.is_empty() || tries.peek().is_none() {
                break (rewind, ids, predicted);
            }
        };
        let rewind = &rewind;
        self.log.push(format!("{who}: {rewind:?} of {ids:?}"));
        if ids.is_empty() {
            return assert!(matches!(self.history(who).preview(rewind), Err(Error::Nothing(_))));
        }
        let undo = rewind.is_undo();
        let places: BTreeSet<String> = match predicted {
            Some(_) => BTreeSet::new(),
            None => self.stretches(rewind, &ids).iter().flat_map(|stretch| stretch.places(&self.now)).collect(),
        };
        let between = self.names_between(rewind, &ids);
        let mut result = self.looking(who, |_, locked| locked.rewind(rewind, &RewindChoice::default()));
        if let Some((_, conflicts)) = predicted {
            assert_eq!(matches!(result, Err(Error::Conflict(_))), conflicts, "{result:?}");
        }
        if matches!(result, Err(Error::Conflict(_))) {
            assert_eq!(self.project.picture(), self.now, "a refusal changed something");
            let forced = RewindChoice { force: true, ..RewindChoice::default() };
            result = self.looking(who, |_, locked| locked.rewind(rewind, &forced));
            self.count("forced");
        }
        if predicted.is_none() && matches!(result, Err(Error::InTheWay(_))) {
            return self.count("rewinds refused for something in the way");
        }
        assert_eq!(Vec::from_iter(result.unwrap().iter().map(|change| change.id)), ids);
        self.undone.retain(|id| !ids.contains(id));
        self.undone.extend(ids.iter().filter(|_| undo));
        self.count(if predicted.is_some() { "rewinds predicted" } else { "rewinds taken over" });
        let after = predicted.map(|(after, _)| after).unwrap_or_else(|| {
            let after = self.project.picture();
            for (path, thing) in
                self.now.iter().filter(|(path, thing)| !is_in(&places, path) && names(thing).is_empty())
            {
                assert_eq!(text(after.get(path)), text(Some(thing)), "{path} was no part of it");
            }
            after
        });
        self.model.turn_into(&self.now, &after);
        self.note_gone(&self.now.clone(), &after, between);
    }

    fn compare(&mut self) {
        self.now = self.model.picture();
        assert_eq!(self.project.picture(), self.now, "the project is not as the model is");
        if self.open.is_none() && self.running.iter().any(Option::is_some) {
            self.open = Some(Stretch { before: self.now.clone(), after: Picture::new(), named: Vec::new() });
        }
    }

    fn step(&mut self) {
        let who = self.random.usize(..2);
        match self.random.u8(..20) {
            0..=9 if self.running[who].is_some() && self.random.bool() => self.end_command(who),
            0..=4 => self.use_tools(who),
            5..=9 => {
                if self.running[who].is_none() {
                    self.start_command(who);
                }
                for _ in 0..self.random.u8(1..5) {
                    let act = self.any_act(false);
                    self.act_plainly(&act);
                }
                if self.random.u8(..4) > 0 {
                    self.now = self.model.picture();
                    self.end_command(who);
                }
            }
            10 if self.open.is_none() => {
                let path = format!("{}/{IGNORED}/{}", self.name(), self.log.len());
                let text = format!("{:x}\n", self.random.u64(..));
                self.act_plainly(&Act::Write(path, text));
            }
            10..=12 => {
                let act = self.any_act(false);
                self.act_plainly(&act);
                self.count("acts by hand");
            }
            _ => self.rewind(who),
        }
        self.compare();
    }
}

impl Drop for Round<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.log.join("\n"));
        }
    }
}

fn play_round(seed: u64, tally: &mut BTreeMap<&'static str, u64>) {
    let volume = on_the_volume();
    let data = in_memory();
    let ignores_case = ignores_case(volume.path());
    let [project, model] = ["project", "model"].map(|name| {
        let root = volume.path().canonicalize().unwrap().join(name);
        std::fs::create_dir(&root).unwrap();
        std::fs::write(root.join(".gitignore"), format!("{IGNORED}/\n")).unwrap();
        Plain { root, ignores_case }
    });
    let mut round = Round {
        random: fastrand::Rng::with_seed(seed),
        root: &Root::open(&project.root).unwrap(),
        stores: &[(); 2].map(|()| Store::open(data.path()).unwrap()),
        has_links_and_modes: system::symlink("a", volume.path().join("link")).is_ok(),
        now: model.picture(),
        project,
        model,
        changes: BTreeMap::new(),
        undone: Vec::new(),
        running: [None, None],
        open: None,
        gone: BTreeMap::new(),
        log: vec![format!("CODEDROP_TEST_SEED={seed}")],
        tally,
    };
    for _ in 0..STEPS_IN_A_ROUND {
        round.step();
    }
    round.gone.iter().for_each(|(text, names)| round.check_kept(text, names));
}

#[test]
fn random_steps_agree_with_a_plain_folder_and_lose_nothing() {
    let number = |name: &str, default: u64| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let first = number("CODEDROP_TEST_SEED", 0);
    let steps = number("CODEDROP_TEST_STEPS", 800);
    let mut tally = BTreeMap::new();
    for seed in first..first + steps.div_ceil(STEPS_IN_A_ROUND) {
        play_round(seed, &mut tally);
    }
    println!("{steps} steps: {tally:?}");
    assert!(tally["rewinds predicted"] > steps / 12, "too few rewinds had one right outcome: {tally:?}");
}
