//! The user's own git.

use crate::Tool;

pub(crate) fn tools() -> Vec<Tool> {
    Vec::new()
}
