//! A project's configuration, joined with the user's. It is read afresh for each step, so edits count at once.

mod guidance;
pub(crate) mod settings;
pub(crate) mod trust;

use std::path::{Path, PathBuf};

use codedrop_policy::{CONFIG_FOLDERS, Mode, Origin, Rule, Verdict};
use settings::{PermissionSettings, RunSettings, Settings};

use crate::SavedProject;
use crate::{Trust, TrustState};

const SETTINGS: &str = "settings.json";

#[derive(Debug, Clone)]
pub struct ConfiguredRule {
    pub verdict: Verdict,
    pub rule: Rule,
    pub origin: Origin,
    /// Its row, if the user saved it.
    pub id: Option<i64>,
    pub active: bool,
}

#[derive(Debug, Clone)]
pub struct Config {
    pub mode: (Mode, Origin),
    pub rules: Vec<ConfiguredRule>,
    pub run: RunSettings,
    pub trust: Trust,
    pub problems: Vec<String>,
}

/// The project-relative paths at which a configuration file exists, the one in use first.
pub(crate) fn places_of(root: &Path, file: &str) -> impl Iterator<Item = (String, PathBuf)> {
    let places = CONFIG_FOLDERS.iter().map(move |folder| (format!("{folder}/{file}"), root.join(folder).join(file)));
    places.filter(|(_, path)| !matches!(path.symlink_metadata(), Err(error) if matches!(error.kind(), std::io::ErrorKind::NotFound | std::io::ErrorKind::NotADirectory)))
}

impl Config {
    /// `trusted` is the word of a command-line flag.
    pub fn load(project: &SavedProject, config_dir: &Path, trusted: bool) -> Self {
        let mut problems = Vec::new();
        let mut read = |path: &Path, name: &str| {
            Settings::read(path, name).map_err(|problem| problems.push(problem)).ok().flatten().unwrap_or_default()
        };
        let user_path = config_dir.join(SETTINGS).display().to_string();
        let user = read(Path::new(&user_path), &user_path);
        let files: Vec<_> = places_of(&project.root, SETTINGS).map(|(name, path)| (read(&path, &name), name)).collect();
        let mut files = files.into_iter();
        let (own, own_path) = files.next().unwrap_or_default();

        let user_origin = Origin::UserFile { path: user_path };
        let general =
            user.permissions.default_mode.map_or((Mode::Default, Origin::BuiltIn), |mode| (mode, user_origin.clone()));
        let trust = trust::assess(project, &own, &own_path, trusted);
        let trusted = trust.state == TrustState::Trusted;
        let origin = Origin::ProjectFile { path: own_path };
        let own_mode =
            own.permissions.default_mode.filter(|mode| trusted || *mode < general.0).map(|mode| (mode, origin.clone()));

        let mut rules: Vec<_> =
            listed(own.permissions, &origin, trusted).chain(listed(user.permissions, &user_origin, true)).collect();
        for (shadowed, path) in files {
            rules.extend(
                listed(shadowed.permissions, &Origin::ProjectFile { path }, false)
                    .filter(|rule| rule.verdict == Verdict::Deny),
            );
        }
        let run = if trusted {
            own.run
        } else {
            RunSettings { shell: None, searxng_url: None, language_servers: Default::default(), ..own.run }
        };
        let mode = project.mode.map(|mode| (mode, Origin::Saved)).or(own_mode).unwrap_or(general);
        Self { mode, rules, run: run.over(user.run), trust, problems }
    }

    /// What counts where there is no project, and the problems in it.
    pub fn of_user(config_dir: &Path) -> (RunSettings, Vec<String>) {
        let path = config_dir.join(SETTINGS);
        match Settings::read(&path, &path.display().to_string()) {
            Ok(settings) => (settings.unwrap_or_default().run, Vec::new()),
            Err(problem) => (RunSettings::default(), vec![problem]),
        }
    }

    /// The files that ask for something which is ignored for lack of trust.
    pub fn untrusted_files(&self) -> Vec<String> {
        let mut files: Vec<_> = self.trust.requests.iter().map(|request| request.file.clone()).collect();
        files.dedup();
        files.retain(|_| self.trust.state != TrustState::Trusted);
        files
    }
}

fn listed(permissions: PermissionSettings, origin: &Origin, trusted: bool) -> impl Iterator<Item = ConfiguredRule> {
    let lists =
        [(Verdict::Deny, permissions.deny), (Verdict::Ask, permissions.ask), (Verdict::Allow, permissions.allow)];
    lists.into_iter().flat_map(move |(verdict, rules)| {
        rules.into_iter().map(move |rule| ConfiguredRule {
            verdict,
            rule,
            origin: origin.clone(),
            id: None,
            active: trusted || verdict != Verdict::Allow,
        })
    })
}
