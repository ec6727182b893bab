//! Fetching and previews.

use super::runner::{Ended, Runner};
use crate::workspace::Workspace;

impl Runner {
    pub fn take_web(
        &mut self,
        _: &Workspace,
        _index: usize,
        _names: &[&str],
        errand: codedrop_tools::web::Request,
    ) -> Result<Ended, Ended> {
        match errand {}
    }
}
