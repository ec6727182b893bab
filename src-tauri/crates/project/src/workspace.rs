//! A project at one moment: its root, its configuration, and the policy of one conversation.

use std::path::PathBuf;
use std::sync::OnceLock;

use codedrop_files::{Resolved, Root, encoding_named, path};
use codedrop_policy::{CONFIG_FOLDERS, ListedRule, Mode, Origin, Place, Policy, Rule, RuleFlaw, Verdict};
use codedrop_process::Shell;

use crate::config::rules::examine;
use crate::{
    Config, ConfigWarning, ConfiguredRule, Confirmations, Error, FolderIdentity, Result, TrustState, WarningCause,
};

/// A project as the user's data has it.
#[derive(Debug, Clone, Default)]
pub struct SavedProject {
    pub id: String,
    pub root: PathBuf,
    /// Browsers are offered it.
    pub added: bool,
    /// The mode that the user chose for it.
    pub mode: Option<Mode>,
    /// The fingerprint of what the user trusted.
    pub trusted: Option<String>,
    /// The check command that the user chose for it.
    pub check: Option<String>,
    /// `None` until its folder has been looked at.
    pub identity: Option<FolderIdentity>,
}

impl SavedProject {
    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or(self.root.as_os_str()).to_string_lossy().into_owned()
    }
}

/// CodeDrop's own folders.
#[derive(Debug, Clone)]
pub struct UserFolders {
    pub config: PathBuf,
    /// No tool reaches it, even where it lies in a project.
    pub data: PathBuf,
}

/// What counts beside the files: the flags, the saved rules, and the state of one conversation.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    /// A flag's mode.
    pub mode: Option<Mode>,
    /// The loosest mode that may result.
    pub ceiling: Option<Mode>,
    pub trusted: bool,
    /// Set once the conversation has entered plan mode, or has been let out of it.
    pub planning: Option<bool>,
    pub saved_rules: Vec<ConfiguredRule>,
    pub confirmations: Confirmations,
}

/// A project at one moment. It is loaded afresh for each decision, so that an edited rule counts at once.
pub struct Workspace {
    pub project: SavedProject,
    pub root: Root,
    pub config: Config,
    pub config_dir: PathBuf,
    pub policy: Policy,
    /// Pairs of a real path and the special name whose link leads to it.
    link_targets: OnceLock<Vec<(String, String)>>,
}

impl Workspace {
    /// Reads the project's configuration and the user's. Mistakes in them are listed in `config.problems`.
    pub fn load(project: SavedProject, folders: &UserFolders, overrides: Overrides) -> Result<Self> {
        let missing = |cause: String| {
            let folder = project.root.display();
            Error::FolderMissing(format!(
                "The project's folder {folder} cannot be opened: {cause}. Put it back, or add it again."
            ))
        };
        let root = Root::open(&project.root).map_err(|error| missing(error.to_string()))?;
        if root.path() != project.root {
            return Err(missing("it is now a link to another folder".into()));
        }
        let trusted_by_flag = overrides.trusted || overrides.mode == Some(Mode::Bypass);
        let mut config =
            Config::load(&project, &folders.config, trusted_by_flag, overrides.saved_rules, &overrides.confirmations);
        config.mode = overrides.mode.map_or(config.mode, |mode| (mode, Origin::Flag));
        let mode = match overrides.planning {
            Some(true) => Mode::Plan,
            Some(false) => config.mode.0.max(Mode::Default),
            None => config.mode.0,
        };
        let active = config.rules.iter().filter(|rule| rule.active).cloned();
        let rules = active.map(|ConfiguredRule { verdict, rule, origin, .. }| ListedRule { verdict, rule, origin });
        let policy = Policy {
            mode: mode.min(overrides.ceiling.unwrap_or(mode)),
            rules: rules.collect(),
            trusted: config.trust.state == TrustState::Trusted,
        };
        let root = root.with_encoding(config.run.encoding.as_deref().and_then(encoding_named)).excluding(&folders.data);
        Ok(Self { project, root, config, config_dir: folders.config.clone(), policy, link_targets: OnceLock::new() })
    }

    /// Settings that cannot be read may have held `deny` rules, so nothing runs until they are mended.
    pub fn require_valid_settings(self) -> Result<Self> {
        if self.config.problems.is_empty() {
            return Ok(self);
        }
        let problems = self.config.problems.join("\n");
        Err(Error::BadSettings(format!("{problems}. Nothing runs in this project until the user mends that.")))
    }

    /// All that is amiss in the configuration and stops nothing. It reads the skills and the guidance too.
    pub fn warnings(&self) -> Vec<ConfigWarning> {
        let files = self.guidance_problems().chain(self.prompt_file_problems());
        let files = files.map(|problem| ConfigWarning::at(None, WarningCause::UnusableFile { problem }));
        self.config.warnings.iter().cloned().chain(self.server_warnings()).chain(files).collect()
    }

    /// Reads a rule that the user types for this project. One that could never match here is refused.
    pub fn parse_rule(&self, verdict: Verdict, text: &str) -> std::result::Result<Rule, RuleFlaw> {
        let rule = text.parse::<Rule>().map_err(|error| error.flaw().clone())?;
        let (rule, flaw) = examine(rule, verdict, &self.project.root);
        flaw.map_or(Ok(rule), Err)
    }

    /// The shell that commands run in.
    pub fn shell(&self) -> Result<Shell> {
        Shell::choose(self.config.run.shell.as_deref()).map_err(|error| {
            Error::BadSettings(format!("The `shell` setting cannot be used: {error}. Mend or remove it."))
        })
    }

    /// A resolved path with all its names. Where `.codedrop` or `.env` is a link, what it leads to is just as special.
    pub fn place(&self, resolved: Resolved) -> Place {
        let Resolved { path, mut aliases } = resolved;
        let targets = self.link_targets.get_or_init(|| self.find_link_targets());
        aliases.extend(targets.iter().filter_map(|(real, name)| {
            Some(path::join(name, path::beneath(&path, real)?).trim_end_matches('/').to_owned())
        }));
        Place { path, aliases, displaced: false }
    }

    /// A resolved path with all its names, as one that is removed or moved.
    pub fn displaced(&self, resolved: Resolved) -> Place {
        Place { displaced: true, ..self.place(resolved) }
    }

    /// A path that is already resolved, with all its names.
    pub fn place_at(&self, path: &str) -> Place {
        self.place(Resolved { path: path.into(), aliases: Vec::new() })
    }

    fn find_link_targets(&self) -> Vec<(String, String)> {
        let is_special = |name: &str| {
            Place::at(name).is_secret()
                || [".git", ".mcp.json"].iter().chain(&CONFIG_FOLDERS).any(|special| *special == name)
        };
        let mut names = Vec::new();
        for entry in std::fs::read_dir(self.root.path()).into_iter().flatten().flatten() {
            // A plain file leads nowhere else, and has nothing in it that could.
            let is_file = entry.file_type().is_ok_and(|kind| kind.is_file());
            let Some(name) = entry.file_name().into_string().ok().filter(|name| !is_file && is_special(name)) else {
                continue;
            };
            let inner = ["Rules.md", "settings.json", "mcp.json", "hooks", "config"];
            names.extend(inner.map(|file| path::join(&name, file)));
            names.push(name);
        }
        names.sort_unstable();
        let linked = names.into_iter().filter_map(|name| Some((self.root.resolve(&name).ok()?.path, name)));
        // The user's own configuration may lie inside a project, as when that is their home.
        let own = self.root.relative(&self.config_dir).map(|real| (real, CONFIG_FOLDERS[0].to_owned()));
        linked.chain(own).filter(|(real, name)| real != name && !real.is_empty()).collect()
    }
}
