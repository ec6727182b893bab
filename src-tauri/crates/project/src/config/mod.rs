//! A project's configuration, joined with the user's. It is read afresh for each step, so edits count at once.

mod reader;
pub(crate) mod rules;
pub(crate) mod settings;
pub(crate) mod trust;
mod unknown_keys;

use std::path::Path;

use codedrop_policy::{Mode, Origin, Verdict};
use reader::{SettingsFile, TypedRule};
use rules::RuleReview;
use settings::RunSettings;

use crate::text_file::places_of;
use crate::{ConfigWarning, ConfiguredRule, Confirmations, SavedProject, Trust, TrustState};

const SETTINGS: &str = "settings.json";
/// More than this are not read by anyone.
const MAX_REPORTED: usize = 20;

/// The settings that count in one project.
#[derive(Debug, Clone)]
pub struct Config {
    pub mode: (Mode, Origin),
    pub rules: Vec<ConfiguredRule>,
    pub run: RunSettings,
    /// Where `run.check` was set.
    pub(crate) check_origin: Option<Origin>,
    pub trust: Trust,
    /// The mistakes that stop the project, each as `file:line: cause`.
    pub problems: Vec<String>,
    /// What is amiss in the settings and the rules, and stops nothing.
    pub warnings: Vec<ConfigWarning>,
}

/// What is amiss in some settings.
#[derive(Debug, Default)]
struct Report {
    problems: Vec<String>,
    warnings: Vec<ConfigWarning>,
}

impl Report {
    fn stop(&mut self, problem: String) {
        if self.problems.len() < MAX_REPORTED {
            self.problems.push(problem);
        }
    }

    fn warn(&mut self, warning: ConfigWarning) {
        if self.warnings.len() < MAX_REPORTED {
            self.warnings.push(warning);
        }
    }
}

impl Config {
    /// Reads the user's settings and the project's. `other_rules` are those that stand in no file.
    pub(crate) fn load(
        project: &SavedProject,
        config_dir: &Path,
        trusted_by_flag: bool,
        other_rules: Vec<ConfiguredRule>,
        confirmations: &Confirmations,
    ) -> Self {
        let user = read_user_file(config_dir);
        let mut files = places_of(&project.root, SETTINGS).map(|(name, path)| SettingsFile::read(&path, name));
        let own = files.next().unwrap_or_default();
        let trust = trust::assess(project, &own, trusted_by_flag);
        let trusted = trust.state == TrustState::Trusted;

        let user_origin = Origin::UserFile { path: user.name.clone() };
        let own_origin = Origin::ProjectFile { path: own.name.clone() };
        let general_mode = user.mode.map_or((Mode::Default, Origin::BuiltIn), |mode| (mode, user_origin.clone()));
        let own_mode = own.mode.filter(|mode| trusted || *mode < general_mode.0).map(|mode| (mode, own_origin.clone()));
        let mode = project.mode.map(|mode| (mode, Origin::Saved)).or(own_mode).unwrap_or(general_mode);

        let mut own_run = own.run.clone();
        if !trusted {
            own_run.take_trusted_part();
        }
        let checks = [(&project.check, &Origin::Saved), (&own_run.check, &own_origin), (&user.run.check, &user_origin)];
        let (check, check_origin) =
            checks.into_iter().find_map(|(line, origin)| Some((line.clone()?, origin.clone()))).unzip();
        let run = RunSettings { check, ..own_run.over(user.run.clone()) };

        let mut config =
            Self { mode, rules: Vec::new(), run, check_origin, trust, problems: Vec::new(), warnings: Vec::new() };
        let review = RuleReview { root: &project.root, confirmations, trusted_by_flag };
        config.add_file(own, &own_origin, trusted, &review);
        config.add_file(user, &user_origin, true, &review);
        for mut shadowed in files {
            shadowed.rules.retain(|typed| typed.verdict == Verdict::Deny);
            shadowed.report.warnings.clear();
            let origin = Origin::ProjectFile { path: shadowed.name.clone() };
            config.add_file(shadowed, &origin, false, &review);
        }
        let mut report = Report::default();
        config.rules.extend(other_rules.into_iter().map(|rule| review.review(rule, None, &mut report)));
        config.add_report(report);
        config
    }

    fn add_file(&mut self, file: SettingsFile, origin: &Origin, trusted: bool, review: &RuleReview<'_>) {
        let SettingsFile { mut rules, mut report, .. } = file;
        rules.sort_by_key(|typed| std::cmp::Reverse(typed.verdict));
        for TypedRule { verdict, rule, place } in rules {
            let active = trusted || verdict != Verdict::Allow;
            let configured = ConfiguredRule { verdict, rule, origin: origin.clone(), id: None, active };
            self.rules.push(review.review(configured, Some(place), &mut report));
        }
        self.add_report(report);
    }

    fn add_report(&mut self, report: Report) {
        self.problems.extend(report.problems);
        self.warnings.extend(report.warnings);
    }

    /// What counts where there is no project. It has the user's settings alone.
    pub fn of_user(config_dir: &Path, confirmations: &Confirmations) -> Self {
        let user = read_user_file(config_dir);
        let origin = Origin::UserFile { path: user.name.clone() };
        let mut config = Self {
            mode: user.mode.map_or((Mode::Default, Origin::BuiltIn), |mode| (mode, origin.clone())),
            rules: Vec::new(),
            run: user.run.clone(),
            check_origin: user.run.check.as_ref().map(|_| origin.clone()),
            trust: Trust { state: TrustState::Untrusted, requests: Vec::new(), fingerprint: String::new() },
            problems: Vec::new(),
            warnings: Vec::new(),
        };
        config.add_file(user, &origin, true, &RuleReview { root: config_dir, confirmations, trusted_by_flag: false });
        config
    }

    /// The texts of the `allow` rules that count only as regexes until they are confirmed, each with its origin.
    pub fn unconfirmed_rules(&self) -> impl Iterator<Item = (String, &Origin)> {
        let waiting = self.rules.iter().filter(|configured| configured.rule.awaits_confirmation());
        waiting.map(|configured| (configured.rule.to_string(), &configured.origin))
    }

    /// The files that ask for something which is ignored for lack of trust.
    pub fn untrusted_files(&self) -> Vec<String> {
        if self.trust.state == TrustState::Trusted {
            return Vec::new();
        }
        let mut files: Vec<_> = self.trust.requests.iter().map(|request| request.file.clone()).collect();
        files.dedup();
        files
    }
}

fn read_user_file(config_dir: &Path) -> SettingsFile {
    let path = config_dir.join(SETTINGS);
    SettingsFile::read(&path, path.display().to_string())
}
