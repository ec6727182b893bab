//! The codes and tokens of the clients that the user has let in.
//!
//! Each is kept as its hash, so that the time which a comparison takes tells nothing about it.

use std::time::Duration;

use base64::prelude::*;
use codedrop_engine::view::{ConnectorClient, Error};
use codedrop_engine::{now, random_id};
use sha2::{Digest, Sha256};

use super::oauth::Refusal;

const CODE_LIFETIME: Duration = Duration::from_secs(120);
const REFRESH_LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

pub(super) struct Grants {
    access_lifetime: Duration,
    codes: Vec<(Secret, Consent)>,
    grants: Vec<Grant>,
}

/// What the user said yes to.
pub(super) struct Consent {
    pub name: String,
    pub client_id: String,
    /// The hash of the PKCE verifier.
    pub challenge: String,
}

pub(super) struct Tokens {
    pub access: String,
    pub refresh: String,
}

struct Grant {
    client: ConnectorClient,
    client_id: String,
    access: Secret,
    refresh: Secret,
}

struct Secret {
    hash: String,
    /// By the wall clock, which goes on while the computer sleeps.
    expires_at: i64,
}

fn hash_of(text: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(text))
}

impl Secret {
    fn issue(lifetime: Duration) -> Result<(Self, String), Error> {
        let text = random_id(32)?;
        Ok((Self { hash: hash_of(&text), expires_at: now() + lifetime.as_millis() as i64 }, text))
    }

    fn is_live(&self) -> bool {
        now() < self.expires_at
    }

    fn is(&self, text: &str) -> bool {
        self.is_live() && self.hash == hash_of(text)
    }
}

impl Grants {
    pub fn new(access_lifetime: Duration) -> Self {
        Self { access_lifetime, codes: Vec::new(), grants: Vec::new() }
    }

    pub fn issue_code(&mut self, consent: Consent) -> Result<String, Error> {
        let (secret, code) = Secret::issue(CODE_LIFETIME)?;
        self.codes.retain(|(code, _)| code.is_live());
        self.codes.push((secret, consent));
        Ok(code)
    }

    /// A code is spent by its first use, even a failed one.
    pub fn redeem(&mut self, code: &str, verifier: &str, client_id: Option<&str>) -> Result<Tokens, Refusal> {
        let found = self.codes.extract_if(.., |(secret, _)| secret.is(code)).last();
        let is_theirs = |consent: &Consent| {
            consent.challenge == hash_of(verifier) && client_id.is_none_or(|id| id == consent.client_id)
        };
        let Some(Consent { name, client_id, .. }) = found.map(|(_, consent)| consent).filter(is_theirs) else {
            return Err(Refusal::new("invalid_grant", "The code is wrong, spent or expired. Connect again."));
        };
        self.grant(ConnectorClient { name, admitted_at: now() }, client_id)
    }

    /// A refresh token is good for one use, and voids the access token that came with it.
    pub fn refresh(&mut self, token: &str, client_id: Option<&str>) -> Result<Tokens, Refusal> {
        let is_theirs = |grant: &mut Grant| grant.refresh.is(token) && client_id.is_none_or(|id| id == grant.client_id);
        let Some(Grant { client, client_id, .. }) = self.grants.extract_if(.., is_theirs).last() else {
            let cause =
                "The token has expired, or the user has revoked it or switched the connector off. Connect again.";
            return Err(Refusal::new("invalid_grant", cause));
        };
        self.grant(client, client_id)
    }

    fn grant(&mut self, client: ConnectorClient, client_id: String) -> Result<Tokens, Refusal> {
        let issue = |lifetime| Secret::issue(lifetime).map_err(|error| Refusal::new("server_error", error));
        let (access, access_text) = issue(self.access_lifetime)?;
        let (refresh, refresh_text) = issue(REFRESH_LIFETIME)?;
        self.grants.push(Grant { client, client_id, access, refresh });
        Ok(Tokens { access: access_text, refresh: refresh_text })
    }

    /// The name of the client whose access token this is.
    pub fn client_of(&self, token: &str) -> Option<String> {
        Some(self.grants.iter().find(|grant| grant.access.is(token))?.client.name.clone())
    }

    /// One for each name, as it was last let in.
    pub fn clients(&self) -> Vec<ConnectorClient> {
        let mut live: Vec<_> =
            self.grants.iter().filter(|grant| grant.refresh.is_live()).map(|it| &it.client).collect();
        live.sort_by_key(|client| client.admitted_at);
        let mut clients: Vec<ConnectorClient> = Vec::new();
        for client in live {
            clients.retain(|earlier| earlier.name != client.name);
            clients.push(client.clone());
        }
        clients
    }

    /// Voids all that the clients with the `chosen` names have.
    pub fn revoke_where(&mut self, chosen: impl Fn(&str) -> bool) {
        self.codes.retain(|(_, consent)| !chosen(&consent.name));
        self.grants.retain(|grant| !chosen(&grant.client.name));
    }

    /// Voids a token of either kind, and the other with it. Gives whether there was one.
    pub fn revoke_token(&mut self, token: &str) -> bool {
        self.grants.extract_if(.., |grant| grant.access.is(token) || grant.refresh.is(token)).count() > 0
    }
}
