//! The browsers that the user has paired, and local MCP clients.

use codedrop_history::random_id;

use super::Engine;
use crate::Result;
use crate::view::Client;

impl Engine {
    /// The paired clients, oldest first.
    pub fn clients(&self) -> Result<Vec<Client>> {
        self.services().clients.list()
    }

    /// Makes the token for a client that the user has let in.
    pub fn admit_client(&self, name: &str) -> Result<String> {
        self.services().clients.admit(random_id(8)?, name)
    }

    /// The token that is kept for MCP clients on this computer. It is made when first needed, or after it was revoked.
    pub fn local_token(&self) -> Result<String> {
        self.services().clients.local_token()
    }

    /// Disconnects a client, whose token stops working at once.
    pub fn revoke_client(&self, id: &str) -> Result<()> {
        self.services().clients.revoke(id)
    }

    /// Whether `token` is that of a paired client.
    pub fn accepts_token(&self, token: &str) -> Result<bool> {
        self.services().clients.accepts(token)
    }

    /// Notes a call that was let in, with a paired client's `token` or with the server's own. An extension tells its `version`.
    pub fn heard_from(&self, token: Option<&str>, version: Option<&str>) {
        self.services().clients.heard_from(token, version);
    }
}
