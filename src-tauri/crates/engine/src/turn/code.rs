//! Symbols and language servers.

use super::runner::{Ended, Runner};
use crate::workspace::Workspace;

impl Runner {
    pub fn take_code(
        &mut self,
        _: &Workspace,
        _index: usize,
        _names: &[&str],
        errand: codedrop_tools::code::Query,
    ) -> Result<Ended, Ended> {
        match errand {}
    }
}
