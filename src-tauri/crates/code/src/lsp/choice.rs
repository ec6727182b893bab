//! Which server answers for a file, and whether it may start.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use codedrop_files::Root;
use codedrop_process::find_program;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Language;

const DEFAULT_SECONDS: u64 = 60;
const MAX_SECONDS: u64 = 600;
/// Searched after the `PATH`.
const PROJECT_FOLDERS: [&str; 5] = ["node_modules/.bin", ".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts"];

/// A family, a command line, and how to install it. The first that is installed is used.
const KNOWN: [(&str, &[&str], &str); 6] = [
    ("python", &["jedi-language-server"], "pip install jedi-language-server"),
    ("python", &["pyright-langserver", "--stdio"], "pip install pyright"),
    (
        "typescript",
        &["typescript-language-server", "--stdio"],
        "npm install -g typescript-language-server typescript@5",
    ),
    ("rust", &["rust-analyzer"], "rustup component add rust-analyzer"),
    ("go", &["gopls"], "go install golang.org/x/tools/gopls@latest"),
    // Its background index would be written into the project.
    ("cpp", &["clangd", "--background-index=false"], "the system's clangd package"),
];

/// How to start one language server. Only [`choose`] makes one, so it has passed the test of trust.
#[derive(Debug, Clone, PartialEq)]
pub struct Server {
    pub name: String,
    /// A family, or the name of its setting.
    pub(super) language: String,
    pub(super) words: Vec<String>,
    pub(super) variables: Vec<(String, String)>,
    pub(super) folder: PathBuf,
    pub(super) extensions: Vec<String>,
    pub(super) options: Value,
    pub(super) timeout: Duration,
}

/// Why no server answers.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Absent {
    #[error("No language server is set for this kind of file (`run.languageServers`)")]
    Unset,
    #[error("No language server is installed for this file (the user can get one with: {0})")]
    NotInstalled(&'static str),
    #[error("`{0}` can run the project's code, so it starts only in a trusted project (`codedrop projects trust`)")]
    NeedsTrust(String),
    #[error("The setting `run.languageServers.{name}` cannot be used: {cause}")]
    Faulty { name: String, cause: String },
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields, expecting = "a command, a list of words or an object")]
struct Setting {
    command: String,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    extensions: Vec<String>,
    initialization_options: Option<Value>,
    timeout: Option<u64>,
}

/// Finds the server for a file. `settings` holds only what counts: the user's servers, and a trusted project's.
pub fn choose(root: &Root, path: &str, settings: &BTreeMap<String, Value>, trusted: bool) -> Result<Server, Absent> {
    let language = Language::of(path);
    let lists_extension = |value: &Value| {
        value["extensions"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .any(|end| has_extension(path, end))
    };
    let named = language.into_iter().flat_map(|language| [language.id.trim_end_matches("react"), language.family]);
    let set = settings.iter().find(|(_, value)| lists_extension(value));
    if let Some((name, value)) = set.or_else(|| named.into_iter().find_map(|name| settings.get_key_value(name))) {
        let faulty = |cause: String| Absent::Faulty { name: name.clone(), cause };
        let setting = parse(value).map_err(faulty)?.ok_or(Absent::Unset)?;
        let program = locate(root, &setting.command).map_err(|error| faulty(error.to_string()))?;
        return admit(root, name, program, setting, trusted);
    }
    let mut absent = Absent::Unset;
    for (family, words, install) in KNOWN.iter().filter(|known| language.is_some_and(|it| it.family == known.0)) {
        let setting = from_words(words.iter().map(|word| (*word).to_owned()));
        match locate(root, &setting.command).map(|program| admit(root, family, program, setting, trusted)) {
            Ok(Ok(server)) => return Ok(server),
            Ok(Err(refused)) => absent = refused,
            Err(_) if absent == Absent::Unset => absent = Absent::NotInstalled(install),
            Err(_) => {}
        }
    }
    Err(absent)
}

/// `None` for `false`, which switches a language's server off.
fn parse(value: &Value) -> Result<Option<Setting>, String> {
    let setting = match value {
        Value::Bool(false) | Value::Null => return Ok(None),
        Value::String(path) if Path::new(path).is_file() => Ok(from_words([path.clone()])),
        Value::String(line) => Ok(from_words(line.split_whitespace().map(String::from))),
        Value::Array(_) => Vec::<String>::deserialize(value).map(from_words),
        _ => Setting::deserialize(value),
    };
    match setting.map_err(|error| error.to_string())? {
        setting if setting.command.is_empty() => Err("it names no `command`".into()),
        setting => Ok(Some(setting)),
    }
}

fn from_words(words: impl IntoIterator<Item = String>) -> Setting {
    let mut words = words.into_iter();
    Setting { command: words.next().unwrap_or_default(), args: words.collect(), ..Setting::default() }
}

fn locate(root: &Root, name: &str) -> std::io::Result<PathBuf> {
    find_program(name, root.path()).or_else(|missing| {
        let mut places = PROJECT_FOLDERS.iter().map(|folder| format!("./{folder}/{name}"));
        places.find_map(|place| find_program(&place, root.path()).ok()).ok_or(missing)
    })
}

/// Without trust, a server starts only if it is known to run nothing of the project's, and outside the project's
/// folder, where no version manager reads the project's files.
fn admit(root: &Root, language: &str, program: PathBuf, setting: Setting, trusted: bool) -> Result<Server, Absent> {
    let name = program.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let is_foreign = |path: &Path| !path.starts_with(root.path()) && root.relative(path).is_none();
    let (options, runs_nothing) = match name.as_str() {
        "jedi-language-server" => (json!({ "diagnostics": { "enable": false } }), true),
        "typescript-language-server" => {
            // Left to itself it loads the TypeScript in the project's `node_modules`.
            let own = typescript_beside(&program).filter(|path| !trusted && is_foreign(path));
            let tsserver = json!({ "useSyntaxServer": "never", "path": own.as_ref().and_then(|path| path.to_str()) });
            (json!({ "disableAutomaticTypingAcquisition": true, "tsserver": tsserver }), own.is_some())
        }
        "rust-analyzer" => {
            let cargo = json!({ "buildScripts": { "enable": false }, "extraArgs": ["--locked"] });
            (json!({ "cargo": cargo, "procMacro": { "enable": false }, "checkOnSave": false }), false)
        }
        _ => (Value::Null, false),
    };
    let harmless = runs_nothing && is_foreign(&program) && setting.initialization_options.is_none();
    let folder = if trusted { Some(root.path()) } else { program.parent().filter(|_| harmless) };
    Ok(Server {
        folder: folder.ok_or_else(|| Absent::NeedsTrust(name.clone()))?.into(),
        name,
        language: language.into(),
        words: std::iter::once(program.to_string_lossy().into_owned()).chain(setting.args).collect(),
        variables: setting.env.into_iter().collect(),
        extensions: setting.extensions,
        options: setting.initialization_options.unwrap_or(options),
        timeout: Duration::from_secs(setting.timeout.unwrap_or(DEFAULT_SECONDS).clamp(1, MAX_SECONDS)),
    })
}

fn typescript_beside(program: &Path) -> Option<PathBuf> {
    let real = std::fs::canonicalize(program).ok().filter(|_| cfg!(unix)).unwrap_or_else(|| program.into());
    let packages = real.ancestors().map(|folder| folder.join("node_modules").join("typescript"));
    let found = packages.into_iter().find(|package| package.join("package.json").is_file())?;
    Some(found.join("lib").join("tsserver.js")).filter(|path| path.is_file())
}

fn has_extension(path: &str, extension: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension.trim_start_matches(['*', '.'])))
}

impl Server {
    pub(super) fn serves(&self, path: &str) -> bool {
        let family = match self.language.as_str() {
            "javascript" => "typescript",
            "c" => "cpp",
            family => family,
        };
        self.extensions.iter().any(|extension| has_extension(path, extension))
            || Language::of(path).is_some_and(|language| language.family == family)
    }
}
