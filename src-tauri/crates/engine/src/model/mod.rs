//! The API model.

#[derive(Default)]
pub(crate) struct Services {}
