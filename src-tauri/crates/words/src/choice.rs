//! The language of this process.

use std::cell::Cell;
use std::sync::{LazyLock, OnceLock};

use codedrop_engine::view::Language;

/// The variable that comes before the app's preference and the system's language.
const OVERRIDE: &str = "CODEDROP_LANG";

static BEFORE_THE_STORE: LazyLock<Language> = LazyLock::new(|| chosen(Language::saved()));
static FOLLOWED: OnceLock<Language> = OnceLock::new();

thread_local! {
    static SPOKEN: Cell<Option<Language>> = const { Cell::new(None) };
}

/// The language that `CODEDROP_LANG` names, if it is set. The error is a value that names none.
pub fn overriding() -> Result<Option<Language>, String> {
    match &*std::env::var_os(OVERRIDE).unwrap_or_default().to_string_lossy() {
        "" => Ok(None),
        "system" => Ok(Some(Language::System)),
        tag => Language::of_tag(tag).map(Some).ok_or_else(|| tag.into()),
    }
}

fn chosen(preference: Language) -> Language {
    overriding().ok().flatten().unwrap_or(preference).resolved()
}

/// Goes by the preference in the open store for the rest of the process.
pub fn follow(preference: Language) {
    FOLLOWED.get_or_init(|| chosen(preference));
}

/// Whether this thread speaks Chinese at the moment.
pub fn is_chinese() -> bool {
    SPOKEN.get().or_else(|| FOLLOWED.get().copied()).unwrap_or_else(|| *BEFORE_THE_STORE) == Language::Chinese
}

/// Runs `word` with the messages of this thread in `language`, whatever the user reads.
pub fn speaking<T>(language: Language, word: impl FnOnce() -> T) -> T {
    let before = SPOKEN.replace(Some(language.resolved()));
    let worded = word();
    SPOKEN.set(before);
    worded
}
