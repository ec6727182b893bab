//! The browsers that the user has paired, and local MCP clients. A token is `ID.SECRET`; the database holds only the id.

use std::collections::HashMap;
use std::sync::Mutex;

use codedrop_history::{Durability, now, random_id};
use subtle::ConstantTimeEq;

use crate::sightings::{self, Sighting};
use crate::view::{Client, Event};
use crate::{Engine, Result, locked};

/// Starts the id of the one client that stands for all MCP clients on this computer.
pub(crate) const LOCAL: &str = "local-";

#[derive(Default)]
pub(crate) struct Tokens {
    /// By client, so that the keychain is asked once.
    known: Mutex<HashMap<String, String>>,
    /// By client, as last stored.
    pub sightings: Mutex<HashMap<String, Sighting>>,
}

fn secret_name(client: &str) -> String {
    format!("client-{client}")
}

impl Engine {
    pub fn clients(&self) -> Result<Vec<Client>> {
        let row = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?));
        let rows: Vec<_> = self
            .store()
            .read(|db| db.prepare("SELECT * FROM clients ORDER BY paired_at")?.query_map([], row)?.collect())?;
        let client = |(id, name, paired_at, token_in_file): (String, _, _, _)| {
            let seen = self.sighting(&id)?;
            Ok(Client { id, name, paired_at, token_in_file, fit: seen.fit(), seen_at: seen.at, version: seen.version })
        };
        rows.into_iter().map(client).collect()
    }

    /// Makes the token for a client that the user has let in.
    pub fn admit_client(&self, name: &str) -> Result<String> {
        self.admit_as(random_id(8)?, name)
    }

    /// The token that is kept for MCP clients on this computer. It is made when first needed, or after it was revoked.
    pub fn local_token(&self) -> Result<String> {
        let local = self.clients()?.into_iter().rfind(|client| client.id.starts_with(LOCAL));
        match local.map(|client| self.token_of(&client.id)).transpose()?.flatten() {
            Some(token) => Ok(token),
            None => self.admit_as(format!("{LOCAL}{}", random_id(8)?), "MCP clients"),
        }
    }

    fn token_of(&self, client: &str) -> Result<Option<String>> {
        let cached = locked(&self.0.tokens.known).get(client).cloned();
        let token = cached.map_or_else(|| self.secret(&secret_name(client)), |known| Ok(Some(known)))?;
        locked(&self.0.tokens.known).extend(token.clone().map(|token| (client.to_owned(), token)));
        Ok(token)
    }

    fn admit_as(&self, id: String, name: &str) -> Result<String> {
        let token = format!("{id}.{}", random_id(32)?);
        let (in_file, name) = (self.keep_secret(&secret_name(&id), &token)?, codedrop_protocol::one_line(name, 60));
        self.store().write(Durability::Synced, |db| {
            db.execute("INSERT INTO clients VALUES (?, ?, ?, ?)", (&id, name, now(), in_file))
        })?;
        tracing::info!("client {id} is paired");
        locked(&self.0.tokens.known).insert(id, token.clone());
        self.emit(Event::Connections);
        Ok(token)
    }

    pub fn revoke_client(&self, id: &str) -> Result<()> {
        let removed = self.store().write(Durability::Synced, |db| {
            db.execute("DELETE FROM settings WHERE name = ?", [sightings::setting_name(id)])?;
            db.execute("DELETE FROM clients WHERE id = ?", [id])
        })?;
        if removed > 0 {
            tracing::info!("client {id} is disconnected");
            self.emit(Event::Connections);
            self.forget_secret(&secret_name(id));
        }
        Ok(())
    }

    /// Whether `token` is that of a paired client.
    pub fn accepts_token(&self, token: &str) -> Result<bool> {
        let id = token.split('.').next().unwrap_or_default();
        if !self.store().read(|db| db.prepare_cached("SELECT 1 FROM clients WHERE id = ?")?.exists([id]))? {
            return Ok(false);
        }
        let Some(known) = self.token_of(id)? else { return Ok(false) };
        Ok(known.as_bytes().ct_eq(token.as_bytes()).into())
    }
}
