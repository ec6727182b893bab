//! Symbols and language servers.

#[derive(Default)]
pub(crate) struct Services {}

impl Services {
    pub fn close(&self) {}
}
