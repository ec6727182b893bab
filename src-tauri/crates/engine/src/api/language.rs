//! Which language the user reads.

use std::path::Path;

use super::Engine;
use crate::Result;
use crate::view::Language;

/// A copy of the preference in the data folder, for what is said before the store is open.
const NOTE: &str = "language";

impl Language {
    /// The language of a tag such as `en`, `zh-CN` or `zh_CN.UTF-8`, if CodeDrop speaks it.
    pub fn of_tag(tag: &str) -> Option<Self> {
        match tag.split(['-', '_', '.', '@']).next()?.to_lowercase().as_str() {
            "en" => Some(Self::English),
            "zh" => Some(Self::Chinese),
            _ => None,
        }
    }

    /// This language, or the system's for `System`.
    pub fn resolved(self) -> Self {
        let system = match self {
            Self::System if cfg!(any(windows, target_os = "macos")) => {
                sys_locale::get_locale().and_then(|tag| Self::of_tag(&tag))
            }
            Self::System => Self::of_locale(|name| std::env::var(name).ok()),
            chosen => Some(chosen),
        };
        system.unwrap_or(Self::English)
    }

    /// By POSIX's order, in which `LANGUAGE` comes first except in the C locale. `sys_locale` lacks that exception.
    fn of_locale(variable: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let locale = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().filter_map(&variable).find(|tag| !tag.is_empty());
        if matches!(locale.as_deref(), Some("C" | "POSIX")) {
            return None;
        }
        variable("LANGUAGE").unwrap_or_default().split(':').chain(locale.as_deref()).find_map(Self::of_tag)
    }

    /// The saved preference, found without opening or creating the store.
    pub fn saved() -> Self {
        super::user_folder(None, dirs::data_local_dir()).map_or(Self::System, |data| Self::noted_in(&data))
    }

    fn noted_in(data: &Path) -> Self {
        std::fs::read(data.join(NOTE)).ok().and_then(|note| serde_json::from_slice(&note).ok()).unwrap_or_default()
    }
}

impl Engine {
    /// The saved preference. It brings the copy that [`Language::saved`] reads up to date.
    #[expect(clippy::disallowed_methods, reason = "the note is in the data folder")]
    pub fn language(&self) -> Result<Language> {
        let language = self.preferences()?.language;
        if Language::noted_in(self.data_dir()) != language
            && let Err(error) = std::fs::write(self.data_dir().join(NOTE), serde_json::json!(language).to_string())
        {
            tracing::warn!("The language cannot be noted for `codedrop --help`: {error}");
        }
        Ok(language)
    }
}

#[cfg(test)]
mod tests {
    use super::Language::{self, Chinese, English};

    #[test]
    fn the_locale_variables_count_in_the_order_of_posix() {
        for (variables, language) in [
            ("", None),
            ("LANG=zh_CN.UTF-8", Some(Chinese)),
            ("LANG=zh_CN.UTF-8 LC_ALL=", Some(Chinese)),
            ("LANG=zh_CN.UTF-8 LC_MESSAGES=en_US", Some(English)),
            ("LANG=en_US LC_MESSAGES=en_US LC_ALL=zh_SG", Some(Chinese)),
            ("LANG=zh_CN LC_ALL=de_DE", None),
            ("LANG=en_US LANGUAGE=de:zh_CN:en", Some(Chinese)),
            ("LANG=zh_CN LANGUAGE=zh_CN LC_ALL=C", None),
        ] {
            let variable = |name: &str| {
                variables.split(' ').find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
            };
            assert_eq!(Language::of_locale(variable), language, "{variables}");
        }
    }
}
