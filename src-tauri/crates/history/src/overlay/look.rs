//! What is at a path before anything is played, for a plan that depends on it.

use codedrop_files::Node;

use super::Overlay;
use crate::Result;

impl Overlay<'_> {
    /// The thing at `path`, with its path as the disk spells it. A file's hash is empty unless it is `read`.
    pub fn look(&mut self, path: &str, read: bool) -> Result<Option<(String, Node)>> {
        let Some((slot, _)) = self.find(path, None)? else { return Ok(None) };
        if read {
            self.read(slot, None)?;
        }
        Ok(self.original(slot).map(|(path, node)| (path.to_owned(), node.clone())))
    }
}
