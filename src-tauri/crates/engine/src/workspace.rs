//! A project at one moment: its root, its configuration, and the policy of one conversation.

use std::path::PathBuf;
use std::sync::OnceLock;

use codedrop_files::{Resolved, Root, encoding_named, path};
use codedrop_history::from_json;
use codedrop_policy::{CONFIG_FOLDERS, ListedRule, Place, Policy};
use codedrop_process::Shell;

use crate::config::{Config, ConfiguredRule};
use crate::conversations::Conversation;
use crate::projects::ProjectRow;
use crate::view::{Error, ErrorCode, Mode, Origin, ProjectLabel, TrustState};
use crate::{Engine, Result, locked};

pub(crate) struct Workspace {
    pub project: ProjectRow,
    pub root: Root,
    pub config: Config,
    pub config_dir: PathBuf,
    pub policy: Policy,
    /// Pairs of a real path and the special name whose link leads to it.
    link_targets: OnceLock<Vec<(String, String)>>,
}

impl Engine {
    pub(crate) fn workspace(&self, project: &str) -> Result<Workspace> {
        self.workspace_of(self.project_row(project)?, None)
    }

    pub(crate) fn workspace_of(&self, project: ProjectRow, conversation: Option<&Conversation>) -> Result<Workspace> {
        let missing = |cause: String| {
            Error::new(
                ErrorCode::ProjectMissing,
                format!(
                    "The project's folder {} cannot be opened: {cause}. Put it back, or add it again.",
                    project.root.display()
                ),
            )
        };
        let root = Root::open(&project.root).map_err(|error| missing(error.to_string()))?;
        if root.path() != project.root {
            return Err(missing("it is now a link to another folder".into()));
        }
        let options = &self.0.options;
        let mut config =
            Config::load(&project, &self.0.config_dir, options.trust || options.mode == Some(Mode::Bypass));
        config.rules.extend(self.saved_rules(&project.id, conversation.map_or("", |conversation| &conversation.id))?);
        config.mode = options.mode.map_or(config.mode, |mode| (mode, Origin::Flag));
        let confined =
            conversation.and_then(|conversation| locked(&self.0.model.confined).get(&conversation.id).cloned());
        let mode = match conversation.and_then(|conversation| conversation.planning) {
            _ if confined.is_some() => Mode::Plan,
            Some(true) => Mode::Plan,
            Some(false) => config.mode.0.max(Mode::Default),
            None => config.mode.0,
        };
        let active = config.rules.iter().filter(|rule| rule.active).cloned();
        let rules = active.map(|ConfiguredRule { verdict, rule, origin, .. }| ListedRule { verdict, rule, origin });
        let rules = rules.chain(confined.into_iter().flatten()).collect();
        let policy = Policy { mode, rules, trusted: config.trust.state == TrustState::Trusted };
        let root =
            root.with_encoding(config.run.encoding.as_deref().and_then(encoding_named)).excluding(self.data_dir());
        Ok(Workspace {
            project,
            root,
            config,
            config_dir: self.0.config_dir.clone(),
            policy,
            link_targets: OnceLock::new(),
        })
    }

    fn saved_rules(&self, project: &str, conversation: &str) -> Result<Vec<ConfiguredRule>> {
        let query = "SELECT id, verdict_json, rule, conversation = '' FROM rules WHERE project = ? AND conversation IN ('', ?) ORDER BY id";
        let rule = |row: &rusqlite::Row<'_>| {
            let rule = row
                .get::<_, String>(2)?
                .parse()
                .map_err(|error| rusqlite::Error::ToSqlConversionFailure(Box::new(error)))?;
            let origin = if row.get(3)? { Origin::Saved } else { Origin::Conversation };
            Ok(ConfiguredRule { id: row.get(0)?, verdict: from_json(row, 1)?, rule, origin, active: true })
        };
        Ok(self.store().read(|db| db.prepare_cached(query)?.query_map((project, conversation), rule)?.collect())?)
    }
}

impl Workspace {
    /// Settings that cannot be read may have held `deny` rules, so nothing runs until they are mended.
    pub fn sound(self) -> Result<Self> {
        match &self.config.problems[..] {
            [] => Ok(self),
            problems => Err(Error::new(
                ErrorCode::BadSettings,
                format!("{}. Nothing runs in this project until the user mends that.", problems.join("\n")),
            )),
        }
    }

    pub fn label(&self) -> ProjectLabel {
        ProjectLabel { id: self.project.id.clone(), name: self.project.name(), mode: self.policy.mode }
    }

    pub fn shell(&self) -> Result<Shell> {
        Shell::choose(self.config.run.shell.as_deref()).map_err(|error| {
            Error::new(
                ErrorCode::BadSettings,
                format!("The `shell` setting cannot be used: {error}. Mend or remove it."),
            )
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

    /// The same, for a path that is removed or moved.
    pub fn displaced(&self, resolved: Resolved) -> Place {
        Place { displaced: true, ..self.place(resolved) }
    }

    pub fn place_at(&self, path: &str) -> Place {
        self.place(Resolved { path: path.into(), aliases: Vec::new() })
    }

    fn find_link_targets(&self) -> Vec<(String, String)> {
        let mut names = self.root.names("").unwrap_or_default();
        names.retain(|name| {
            Place::at(name).is_secret()
                || [".git", ".mcp.json"].iter().chain(&CONFIG_FOLDERS).any(|special| special == name)
        });
        let inner = |folder: &String| {
            ["Rules.md", "settings.json", "mcp.json", "hooks", "config"].map(|file| path::join(folder, file))
        };
        let inner: Vec<_> = names.iter().flat_map(inner).collect();
        let linked =
            names.into_iter().chain(inner).filter_map(|name| Some((self.root.resolve(&name).ok()?.path, name)));
        // The user's own configuration may lie inside a project, as when that is their home.
        let own = self.root.relative(&self.config_dir).map(|real| (real, CONFIG_FOLDERS[0].to_owned()));
        linked.chain(own).filter(|(real, name)| real != name && !real.is_empty()).collect()
    }
}
