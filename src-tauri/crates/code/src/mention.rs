//! The files and lines that a text names, as a traceback, a compiler's message or a person does.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

const MAX_MENTIONS: usize = 500;
const LIBRARY_FOLDERS: [&str; 4] = ["site-packages", "dist-packages", "node_modules", ".cargo"];

/// A path, then perhaps `:12`, `", line 12`, ` on line 12`, `(12,3)`, `:[12,3]`, `#L12` or `第12行`.
static MENTION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r#"([\w./\\@+-]*\w\.[A-Za-z][A-Za-z0-9]*)(?:(?::\[?|"?,? (?:on )?line |:line |\(|#L| ?第 ?)([0-9]{1,7}))?"#,
    )
    .ok()
});

/// Something in a text that looks like a file's path.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mention {
    /// As it was written, but with `/` between its parts.
    pub path: String,
    pub line: Option<usize>,
}

/// Finds the mentions in `text`, in their order and without repeats.
pub fn mentions(text: &str) -> Vec<Mention> {
    let mut found = Vec::new();
    for captures in MENTION.iter().flat_map(|pattern| pattern.captures_iter(text)) {
        let line = captures.get(2).and_then(|digits| digits.as_str().parse().ok());
        let mention = Mention { path: captures[1].replace('\\', "/"), line };
        if !found.contains(&mention) {
            found.push(mention);
        }
        if found.len() == MAX_MENTIONS {
            break;
        }
    }
    found
}

impl Mention {
    /// Whether the path leads into an installed package.
    pub fn is_in_library(&self) -> bool {
        self.path.split('/').any(|part| LIBRARY_FOLDERS.contains(&part))
    }
}

/// A project's paths by their last parts, to find what a [`Mention`] means. It may come from another computer or
/// another working folder, so only its end counts.
pub struct PathsByName<'a>(HashMap<&'a str, Vec<&'a str>>);

impl<'a> PathsByName<'a> {
    /// Takes project-relative paths.
    pub fn new(paths: impl IntoIterator<Item = &'a str>) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for path in paths {
            by_name.entry(last_part(path)).or_default().push(path);
        }
        Self(by_name)
    }

    /// Gives the paths that share the longest end with `mention`. One that shares only its name, in a folder of
    /// another name, is another file.
    pub fn meant_by(&self, mention: &Mention) -> Vec<&'a str> {
        // Chinese puts no blank before a path.
        let after_prose = mention.path.rsplit(|c: char| !c.is_ascii()).next().unwrap_or_default();
        let exact = self.ending_like(&mention.path);
        if exact.is_empty() { self.ending_like(after_prose) } else { exact }
    }

    fn ending_like(&self, written: &str) -> Vec<&'a str> {
        let parts: Vec<_> = written.rsplit('/').filter(|part| !matches!(*part, "" | "." | "..")).collect();
        let likeness = |path: &str| {
            let shared = path.rsplit('/').zip(&parts).take_while(|(a, b)| a == *b).count();
            let is_whole = shared == path.split('/').count();
            (shared > 1 || is_whole || parts.len() == 1).then_some((shared, is_whole && parts.len() > 1))
        };
        let named = self.0.get(last_part(written)).map_or(&[][..], Vec::as_slice);
        let best = named.iter().filter_map(|path| likeness(path)).max();
        named.iter().copied().filter(|path| best.is_some() && likeness(path) == best).collect()
    }
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}
