//! Searching, fetching and previews.

use crate::Tool;

pub enum Request {}

pub(crate) fn tools() -> Vec<Tool> {
    Vec::new()
}
