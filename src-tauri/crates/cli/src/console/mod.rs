//! The screen and the keyboard.
//!
//! All of it draws on standard error, so that a command which asks can still print its result into a pipe.

mod burst;
pub mod clipboard;
pub mod editor;
pub mod external;
mod highlight;
pub mod keys;
pub mod markdown;
pub mod pastes;
pub mod picker;
mod screen;
pub mod style;

pub use screen::Screen;
