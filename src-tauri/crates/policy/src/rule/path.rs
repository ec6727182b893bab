//! Globs, and paths that say where they start: `./a`, `docs/**/*.rst`, `~/.ssh/**`, `//etc/hosts`.

use globset::GlobBuilder;

use super::matcher::Reach;
use super::spelling::{has_regex_syntax, has_wildcard};
use super::{Matcher, RuleContext};
use crate::place::PATHS_IGNORE_CASE;

const HOME_NAMES: [&str; 4] = ["~/", "$HOME/", "${HOME}/", "%USERPROFILE%/"];
const PROJECT_NAMES: [&str; 4] = ["./", r"\./", "$CLAUDE_PROJECT_DIR/", "${CLAUDE_PROJECT_DIR}/"];
const CASE_FLAG: &str = if PATHS_IGNORE_CASE { "(?i)" } else { "" };

/// Where a path starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Start {
    /// It does not say.
    Unsaid,
    Project,
    /// A single `/`, which is written both for the project's root and for that of the file system.
    Slash,
    FileSystem,
    Home,
    /// `../`, which stays part of the path.
    Parent,
}

fn split_start(pattern: &str) -> (Start, &str) {
    let text = pattern.strip_prefix('^').unwrap_or(pattern);
    let after = |names: &[&str]| names.iter().find_map(|name| text.strip_prefix(name));
    if let Some(rest) = after(&PROJECT_NAMES) {
        (if rest.starts_with("../") { Start::Parent } else { Start::Project }, rest)
    } else if let Some(rest) = after(&HOME_NAMES) {
        (Start::Home, rest)
    } else if let Some(rest) = text.strip_prefix("//") {
        (Start::FileSystem, rest)
    } else if let Some(rest) = text.strip_prefix('/') {
        (if has_drive(rest) { Start::FileSystem } else { Start::Slash }, rest)
    } else if has_drive(text) {
        (Start::FileSystem, text)
    } else if text.starts_with("../") {
        (Start::Parent, text)
    } else {
        (Start::Unsaid, pattern)
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

pub(super) fn matchers(pattern: &str, context: Option<&RuleContext<'_>>) -> Vec<Matcher> {
    let mut matchers = read(pattern, false, context);
    let may_be_from_windows =
        pattern.contains('\\') && !pattern.starts_with('\\') && !pattern.contains(['^', '$', '|', '+', '?', '(']);
    if may_be_from_windows {
        // `config\.env` is a fair regex too, but no regex has `\data` or `\**` in it.
        let is_separator =
            |after: &str| after.starts_with("**") || after.chars().take(2).filter(|c| c.is_alphanumeric()).count() == 2;
        let is_certain = pattern.split('\\').skip(1).any(is_separator) && !pattern.contains(r"\\");
        let windows = read(&pattern.replace('\\', "/"), true, context);
        matchers.extend(windows.into_iter().map(|matcher| matcher.only_tightening_if(!is_certain)));
    }
    matchers
}

fn read(pattern: &str, is_glob: bool, context: Option<&RuleContext<'_>>) -> Vec<Matcher> {
    let (start, rest) = split_start(pattern);
    // `**` and `/*` are never meant as regexes.
    let has_glob_syntax = rest.contains("**") || rest.starts_with('*') || rest.contains("/*");
    let is_regex = !is_glob
        && !has_glob_syntax
        && match start {
            Start::Unsaid => has_regex_syntax(rest) || rest.contains(['|', '\\']),
            // Here `.env.*` is a glob, and `src/.*` a regex.
            _ => has_regex_syntax(&rest.replace(".*", "")) || rest.ends_with("/.*"),
        };
    let beneath = |folder: &str| if is_regex { Some(regex_beneath(folder, rest)) } else { glob_beneath(folder, rest) };
    let root = normal_path(context.map_or("", |context| context.root));
    let absolute = |folder: &str| {
        let matcher = beneath(&format!("{folder}/"))?.rooted_at(literal_start(folder, rest, is_regex));
        let fixed_part = normal_path(&format!("{folder}/{}", rest.split(['*', '?', '[', '{']).next()?));
        let reaches_project = context.is_some() && (root.starts_with(&fixed_part) || fixed_part.starts_with(&root));
        let reach = if context.is_some() { Reach::AbsolutePaths { root: root.clone() } } else { Reach::OutsidePaths };
        Some(matcher.reaching(reach).only_tightening_if(!reaches_project))
    };
    let matchers = match start {
        Start::Unsaid if is_regex => {
            // No path ends with a slash, so `^src/` is about what is in that folder.
            vec![rest.ends_with('/').then(|| Matcher::new(rest, &format!("(?:{rest}).*"), rest))]
        }
        Start::Unsaid if !is_glob && !looks_like_glob(rest) => Vec::new(),
        Start::Unsaid if !rest.trim_end_matches('/').contains('/') => vec![glob_beneath("", &format!("**/{rest}"))],
        Start::Unsaid | Start::Project => vec![beneath("")],
        // A project in `/app` may well have a folder `app`.
        Start::Slash if context.is_some() && pattern.starts_with(&format!("{root}/")) => {
            let is_ambiguous = root.matches('/').count() < 2;
            vec![beneath(""), absolute("").map(|matcher| matcher.only_tightening_if(is_ambiguous))]
        }
        Start::Slash => {
            vec![
                beneath(""),
                absolute("").map(|matcher| matcher.reaching(Reach::OutsidePaths).only_tightening_if(true)),
            ]
        }
        Start::FileSystem => vec![absolute("")],
        Start::Home => vec![absolute(&normal_path(context.map_or("", |context| context.home)))],
        Start::Parent => vec![absolute(&root)],
    };
    matchers.into_iter().flatten().collect()
}

/// `folder`, and the parts of `pattern` before the first that is no plain name.
fn literal_start(folder: &str, pattern: &str, is_regex: bool) -> String {
    let pattern = if is_regex { pattern.replace(r"\.", ".") } else { pattern.to_owned() };
    let special = if is_regex { r"*?[{(|+$\" } else { r"*?[{\" };
    let plain: Vec<_> = pattern.split('/').take_while(|part| !part.contains(|c| special.contains(c))).collect();
    let path = normal_path(&format!("{folder}/{}", plain.join("/")));
    if path.is_empty() { "/".into() } else { path }
}

/// Whether a path that does not say where it starts is more than a word to look for.
fn looks_like_glob(pattern: &str) -> bool {
    let is_bracketed =
        |part: &str| part.starts_with('[') && part.ends_with(']') || part.starts_with('(') && part.ends_with(')');
    let has_alternatives = pattern.split_once('{').is_some_and(|(_, rest)| rest.contains(','));
    has_wildcard(pattern)
        || has_alternatives
        || pattern.ends_with('/')
        || pattern.contains('/') && pattern.split('/').any(is_bracketed)
}

/// Whether the pattern starts outside the project, and may lead into it only by naming it.
pub(super) fn is_absolute(pattern: &str) -> bool {
    matches!(split_start(pattern).0, Start::FileSystem | Start::Home | Start::Parent)
}

/// `folder` is empty for the project's root, and otherwise ends with a slash.
fn regex_beneath(folder: &str, regex: &str) -> Matcher {
    let beneath = if regex.ends_with('/') { ".*" } else { "" };
    let start = format!("{}(?:{regex})", regex::escape(folder));
    Matcher::new(&format!("{folder}{regex}"), &format!("{start}{beneath}"), &format!("{CASE_FLAG}^{start}"))
}

/// `folder` is empty for the project's root, and otherwise ends with a slash.
fn glob_beneath(folder: &str, glob: &str) -> Option<Matcher> {
    let joined = normal_path(&format!("{}{glob}", globset::escape(folder)));
    let path = if folder.is_empty() { joined.trim_start_matches('/') } else { &joined };
    // A name with no wildcard may be that of a folder, and a folder goes with what is in it.
    let names_no_wildcard = !path.rsplit('/').next().unwrap_or_default().contains('*');
    let mut globs = match path.strip_suffix("/**") {
        _ if path.is_empty() => vec!["**".to_owned()],
        Some(folder) => vec![path.to_owned(), folder.to_owned()],
        None if names_no_wildcard || glob.ends_with('/') => vec![path.to_owned(), format!("{path}/**")],
        None => vec![path.to_owned()],
    };
    if glob.contains('[') {
        // `app/[id]` is a folder's real name.
        let literal = |glob: &String| glob.replace('[', r"\[").replace(']', r"\]");
        globs.extend(globs.iter().map(literal).collect::<Vec<_>>());
    }
    let regex = |glob: &String| {
        let glob = GlobBuilder::new(glob).literal_separator(true).backslash_escape(true).build().ok()?;
        Some(format!("(?:{})", glob.regex()))
    };
    let any = globs.iter().filter_map(regex).collect::<Vec<_>>().join("|");
    (!any.is_empty()).then(|| Matcher::new(path, &any, &format!("{CASE_FLAG}{any}")))
}

/// `path` from a leading slash on, with no `.`, `..` or empty part. A drive is a first folder, as in `/c/Users`.
fn normal_path(path: &str) -> String {
    if let Some(rest) = path.strip_prefix(r"\\") {
        let rest = [r"?\UNC\", r"?\"].iter().find_map(|verbatim| rest.strip_prefix(verbatim)).unwrap_or(rest);
        return normal_path(&rest.replace('\\', "/"));
    }
    let path = match path.trim_start_matches('/') {
        rest if matches!(rest.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic()) => {
            format!("{}{}", rest[..1].to_ascii_lowercase(), rest[2..].replace('\\', "/"))
        }
        rest => rest.to_owned(),
    };
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    parts.iter().flat_map(|part| ["/", part]).collect()
}

/// Whether a command's word starts with one of the shell's names for the user's home.
pub(crate) fn is_under_home(word: &str) -> bool {
    HOME_NAMES.iter().any(|name| format!("{}/", word.replace('\\', "/")).starts_with(name))
}

/// The absolute path that a word names in a command that runs in `folder`.
pub(crate) fn outside_path(word: &str, folder: &str, home: &str) -> String {
    let word = format!("{}/", word.replace('\\', "/"));
    match split_start(&word) {
        (Start::Home, rest) => normal_path(&format!("{home}/{rest}")),
        (Start::Slash | Start::FileSystem, rest) => normal_path(rest),
        _ => normal_path(&format!("{folder}/{word}")),
    }
}
