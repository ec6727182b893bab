//! The API model.

use super::runner::{Ended, Runner};
use crate::workspace::Workspace;

impl Runner {
    pub fn take_model(
        &mut self,
        _: &Workspace,
        _index: usize,
        _names: &[&str],
        errand: codedrop_tools::agent::Errand,
    ) -> Result<Ended, Ended> {
        errand
            .otherwise
            .map(Ended::ok)
            .ok_or_else(|| codedrop_tools::Refusal::error("There is no model to ask here.").into())
    }
}
