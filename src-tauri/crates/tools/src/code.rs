//! Symbols and language servers.

use crate::Tool;

pub enum Query {}

pub(crate) fn tools() -> Vec<Tool> {
    Vec::new()
}
