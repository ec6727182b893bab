//! What the terminal says to a person, in their language. What goes to a model is English, and is not here.
//!
//! Each message stands in `catalogues/en.json` and `catalogues/zh-CN.json` as a Rust format string with named
//! placeholders. The catalogues are compiled in: nothing is parsed at run time, and a wrong key or argument of [`t!`]
//! does not compile.
//!
//! ```
//! use codedrop_engine::view::Language;
//! use codedrop_words::{speaking, t};
//!
//! let line = || t!("error.detailed", line = t!("error.not_found"), detail = "404");
//! assert_eq!(speaking(Language::Chinese, line), "找不到该项。\n详情：404");
//! ```
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

#[doc(hidden)]
pub mod catalogues {
    include!(concat!(env!("OUT_DIR"), "/catalogues.rs"));
    pub use {chinese, english};
}

/// The message with this key, as a `String` in the user's language. An argument is `name = value`, or `name` alone.
#[macro_export]
macro_rules! t {
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
    ($key:tt) => {
        String::from(if $crate::is_chinese() { $crate::catalogues::chinese!($key) } else { $crate::catalogues::english!($key) })
    };
    ($key:tt $(, $name:ident $(= $value:expr)?)+ $(,)?) => {
        if $crate::is_chinese() {
            format!($crate::catalogues::chinese!($key) $(, $name = $crate::t!(@value $name $($value)?))+)
        } else {
            format!($crate::catalogues::english!($key) $(, $name = $crate::t!(@value $name $($value)?))+)
        }
    };
}

/// Like [`t!`], but gives a [`Phrase`].
#[macro_export]
macro_rules! phrase {
    ($($message:tt)+) => { $crate::Phrase::new(|| $crate::t!($($message)+)) };
}

// These come after the macros, which they use.
mod choice;
mod codes;
mod doctor;
mod errors;
mod history;
mod phrase;
mod sandbox;
mod tasks;
mod warnings;

pub use choice::{follow, is_chinese, overriding, speaking};
pub use codes::{dollars, mode_name, origin_name, status_name, why};
pub use doctor::checkup;
pub use errors::{explained, reworded, system_cause};
pub use history::{change_line, local_time, rewound};
pub use phrase::Phrase;
pub use tasks::{conflict_cause, other_work, task_outcome, task_title};
pub use warnings::config_warning;
