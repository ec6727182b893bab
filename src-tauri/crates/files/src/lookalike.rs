//! Explains a path that looks right and is not: the real name has a character that a model cannot see or type.

use unicode_normalization::UnicodeNormalization;

use crate::edit::describe_character;
use crate::{Error, Root, path};

impl Root {
    /// Adds to a [`Error::NotFound`] the name that only looks the same, if there is one.
    pub(crate) fn with_lookalike(&self, error: Error) -> Error {
        let Error::NotFound(missing) = &error else { return error };
        let Some(real) = self.lookalike(missing).filter(|real| real != missing) else { return error };
        let odd = |path: &str, other: &str| {
            let unshared = path.chars().filter(|c| !c.is_ascii() && !other.contains(*c));
            unshared.take(3).map(describe_character).collect::<Vec<_>>().join(", ")
        };
        let cause = match odd(&real, missing) {
            none if none.is_empty() => format!("your path has {}", odd(missing, &real)),
            characters => format!("it has {characters}"),
        };
        Error::Refused(format!(
            "`{missing}` does not exist. `{real}` does, and only looks the same: {cause}. \
             Copy that name, or write such a character as a `\\u` escape in JSON."
        ))
    }

    fn lookalike(&self, missing: &str) -> Option<String> {
        missing.split('/').try_fold(String::new(), |folder, part| {
            let typed = path::join(&folder, part);
            if self.stat(&typed).ok()?.is_some() {
                return Some(typed);
            }
            let wanted = as_seen(part);
            let name = self.names(&folder).ok()?.into_iter().find(|name| as_seen(name) == wanted)?;
            Some(path::join(&folder, &name))
        })
    }
}

/// A name as a reader would type it.
fn as_seen(name: &str) -> String {
    let plain = |c: char| match c {
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}' => None,
        '‘' | '’' => Some('\''),
        '“' | '”' => Some('"'),
        '\u{2010}'..='\u{2015}' | '−' => Some('-'),
        c => Some(c),
    };
    name.nfkc().filter_map(plain).collect()
}
