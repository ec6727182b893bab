//! The browsers that the user has paired, and local MCP clients: their tokens, and when each last called.

use std::collections::HashMap;
use std::sync::Arc;

use codedrop_history::{now, random_id};
use codedrop_host::Keychain;
use parking_lot::Mutex;
use subtle::ConstantTimeEq;

use crate::Result;
use crate::store::{ClientRow, Database, LastSeen};
use crate::view::{Client, Event, VersionMatch};

/// Starts the id of the one client that stands for all MCP clients on this computer.
pub(crate) const LOCAL: &str = "local-";
/// Stands for whoever has the token of `codedrop serve`.
pub(crate) const UNPAIRED: &str = "token";
const RENEWAL_MILLIS: i64 = 60_000;

pub(crate) struct Clients {
    database: Arc<Database>,
    keychain: Keychain,
    /// By client, so that the keychain is asked once.
    tokens: Mutex<HashMap<String, String>>,
    /// By client, as last stored.
    last_seen: Mutex<HashMap<String, LastSeen>>,
}

fn secret_name(client: &str) -> String {
    format!("client-{client}")
}

fn id_in(token: &str) -> &str {
    token.split('.').next().unwrap_or_default()
}

impl Clients {
    pub fn new(database: Arc<Database>, keychain: Keychain) -> Self {
        Self { database, keychain, tokens: Mutex::default(), last_seen: Mutex::default() }
    }

    pub fn list(&self) -> Result<Vec<Client>> {
        let describe = |ClientRow { id, name, paired_at, token_in_file }| {
            let LastSeen { at, version } = self.database.last_seen(&id)?;
            let fit = version.as_deref().and_then(VersionMatch::of);
            Ok(Client { id, name, paired_at, token_in_file, fit, seen_at: at, version })
        };
        self.database.read(|tables| tables.clients())?.into_iter().map(describe).collect()
    }

    pub fn local_token(&self) -> Result<String> {
        let local = self.list()?.into_iter().rfind(|client| client.id.starts_with(LOCAL));
        match local.map(|client| self.token_of(&client.id)).transpose()?.flatten() {
            Some(token) => Ok(token),
            None => self.admit(format!("{LOCAL}{}", random_id(8)?), "MCP clients"),
        }
    }

    fn token_of(&self, client: &str) -> Result<Option<String>> {
        if let Some(known) = self.tokens.lock().get(client) {
            return Ok(Some(known.clone()));
        }
        let token = self.keychain.get(&secret_name(client))?;
        if let Some(token) = &token {
            self.tokens.lock().insert(client.into(), token.clone());
        }
        Ok(token)
    }

    /// Gives the new client's token.
    pub fn admit(&self, id: String, name: &str) -> Result<String> {
        let token = format!("{id}.{}", random_id(32)?);
        let token_in_file = self.keychain.keep(&secret_name(&id), &token)?;
        let client = ClientRow { id, name: codedrop_protocol::one_line(name, 60), paired_at: now(), token_in_file };
        self.database.write_synced(|tables| tables.insert_client(&client))?;
        tracing::info!("client {} is paired", client.id);
        self.tokens.lock().insert(client.id, token.clone());
        self.database.events.emit(Event::Connections);
        Ok(token)
    }

    pub fn revoke(&self, id: &str) -> Result<()> {
        if self.database.write_synced(|tables| tables.remove_client(id))? {
            tracing::info!("client {id} is disconnected");
            self.database.events.emit(Event::Connections);
            self.keychain.forget(&secret_name(id));
        }
        Ok(())
    }

    pub fn accepts(&self, token: &str) -> Result<bool> {
        if !self.database.read(|tables| tables.has_client(id_in(token)))? {
            return Ok(false);
        }
        let Some(known) = self.token_of(id_in(token))? else { return Ok(false) };
        Ok(known.as_bytes().ct_eq(token.as_bytes()).into())
    }

    pub fn heard_from(&self, token: Option<&str>, version: Option<&str>) {
        let client = token.map_or(UNPAIRED, id_in);
        let version = version.filter(|version| VersionMatch::of(version).is_some()).map(String::from);
        if token.is_none() && version.is_none() {
            return;
        }
        let mut noted = self.last_seen.lock();
        let last = noted.entry(client.into()).or_insert_with(|| self.database.last_seen(client).unwrap_or_default());
        let version = version.or(last.version.clone());
        let is_recent = last.at.is_some_and(|at| (0..RENEWAL_MILLIS).contains(&(now() - at)));
        if version == last.version && is_recent {
            return;
        } else if let Some(new) = version.as_ref().filter(|_| version != last.version) {
            tracing::info!("client {client} has version {new} of the extension");
        }
        *last = LastSeen { at: Some(now()), version };
        match self.database.set_last_seen(client, last) {
            Ok(()) => self.database.events.emit(Event::Connections),
            Err(error) => tracing::warn!("{error}"),
        }
    }
}
