//! What the user has signed in to: OAuth tokens in the keychain, by the server's address.
//!
//! Beside each is a note in the data folder, with no secret. It holds the server's last challenge, it is locked while a
//! token is refreshed, and without it the keychain is left alone, which may be locked or may ask for a password.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use async_trait::async_trait;
use codedrop_host::Keychain;
use reqwest::Url;
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, CredentialRefreshGuard, CredentialStore, OAuthClientConfig, StoredCredentials,
};
use serde::{Deserialize, Serialize};

/// Where a server stands with the user's account.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoginState {
    /// It has not asked for one.
    #[default]
    Unneeded,
    Wanted,
    SignedIn,
}

/// The place of all servers' logins.
#[derive(Debug, Clone)]
pub struct Logins {
    keychain: Keychain,
    folder: PathBuf,
}

impl Logins {
    /// `folder` is for the notes.
    pub fn new(keychain: Keychain, folder: PathBuf) -> Self {
        Self { keychain, folder }
    }

    pub(crate) fn at(&self, url: &Url) -> Login {
        let name = format!("mcp-{}", &blake3::hash(url.as_str().as_bytes()).to_hex()[..32]);
        Login { keychain: self.keychain.clone(), note: self.folder.join(&name), name, url: url.clone(), secret: None }
    }
}

/// The login at one address. Every process reads it anew for each request, so all see a refresh or a sign-out at once.
#[derive(Clone)]
pub(crate) struct Login {
    keychain: Keychain,
    name: String,
    note: PathBuf,
    pub url: Url,
    /// The client's secret, if it has one. It is saved with the tokens, since a refresh needs it.
    pub secret: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    credentials: StoredCredentials,
    client_secret: Option<String>,
}

impl Login {
    /// The `WWW-Authenticate` header with which the server last refused a request.
    pub fn challenge(&self) -> Option<String> {
        std::fs::read_to_string(&self.note).ok().filter(|challenge| !challenge.is_empty())
    }

    #[expect(clippy::disallowed_methods, reason = "the note is in the data folder")]
    pub fn note_challenge(&self, challenge: &str) -> io::Result<()> {
        self.note.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        std::fs::write(&self.note, challenge)
    }

    #[expect(clippy::disallowed_methods, reason = "the note is in the data folder")]
    pub fn forget(&self) {
        self.keychain.forget(&self.name);
        let _ = std::fs::remove_file(&self.note);
    }

    /// A manager that knows the server's address and nothing else.
    pub async fn new_manager(&self) -> Result<AuthorizationManager, AuthError> {
        // The library makes its own client, which needs the provider of TLS that this installs.
        drop(codedrop_host::http::client());
        // A company's own authorization server often has a private address.
        AuthorizationManager::new_allowing_private_addresses(self.url.clone()).await
    }

    /// A manager that gives and refreshes the saved tokens, if there are any.
    pub async fn saved_manager(&self) -> Result<Option<AuthorizationManager>, AuthError> {
        let Some(Saved { credentials, client_secret }) = self.saved().await? else { return Ok(None) };
        let mut manager = self.new_manager().await?;
        manager.set_metadata(manager.resolve_metadata_from_challenge(self.challenge().as_deref()).await?.metadata);
        manager.set_credential_store(Self { secret: client_secret.clone(), ..self.clone() });
        if !manager.initialize_from_store().await? {
            return Ok(None);
        }
        let mut client = OAuthClientConfig::new(credentials.client_id, self.url.as_str());
        client.client_secret = client_secret;
        manager.configure_client(client)?;
        Ok(Some(manager))
    }

    async fn saved(&self) -> Result<Option<Saved>, AuthError> {
        if !self.note.exists() {
            return Ok(None);
        }
        let text = self.blocking(|login| login.keychain.get(&login.name)).await?;
        Ok(text.and_then(|text| serde_json::from_str(&text).ok()))
    }

    async fn blocking<T: Send + 'static, E: ToString + Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, E> + Send + 'static,
    ) -> Result<T, AuthError> {
        let login = self.clone();
        tokio::task::spawn_blocking(move || work(&login)).await.map_err(unstored)?.map_err(unstored)
    }
}

fn unstored(cause: impl ToString) -> AuthError {
    AuthError::CredentialStoreError(cause.to_string())
}

#[async_trait]
impl CredentialStore for Login {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        Ok(self.saved().await?.map(|saved| saved.credentials))
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        let text =
            serde_json::to_string(&Saved { credentials, client_secret: self.secret.clone() }).map_err(unstored)?;
        if !self.note.exists() {
            self.note_challenge("").map_err(unstored)?;
        }
        self.blocking(move |login| login.keychain.keep(&login.name, &text)).await.map(drop)
    }

    async fn clear(&self) -> Result<(), AuthError> {
        self.blocking(|login| {
            login.forget();
            io::Result::Ok(())
        })
        .await
    }

    /// A refresh token may be good for one use, and the app and a terminal may both want it.
    async fn acquire_refresh_guard(&self) -> Result<Option<CredentialRefreshGuard>, AuthError> {
        let locked = self.blocking(|login| File::open(&login.note).and_then(|file| file.lock().map(|()| file))).await;
        Ok(locked.ok().map(CredentialRefreshGuard::new))
    }
}
