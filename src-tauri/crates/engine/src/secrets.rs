//! Secrets in the system's keychain, or in a file that only the user can read where there is none.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use crate::logs::conceal;
use crate::session_bus::keyring_is_locked;
use crate::view::{Error, ErrorCode, Finding};
use crate::{Engine, Result};

const SERVICE: &str = "CodeDrop";
/// A locked keychain waits on its prompt for as long as the user lets it.
const PATIENCE: Duration = Duration::from_secs(8);

/// `None` if the keychain did not answer in time.
fn in_keychain<T: Send + 'static>(
    name: &str,
    act: impl FnOnce(keyring::Entry) -> keyring::Result<T> + Send + 'static,
) -> Option<keyring::Result<T>> {
    let (name, (sender, receiver)) = (name.to_owned(), std::sync::mpsc::channel());
    std::thread::spawn(move || sender.send(keyring::Entry::new(SERVICE, &name).and_then(act)).is_ok());
    receiver.recv_timeout(PATIENCE).ok()
}

/// It asks for a secret that is never there, which raises no prompt.
pub(crate) fn keychain_finding() -> Finding {
    if keyring_is_locked() {
        return Finding::KeychainLocked;
    }
    match in_keychain("probe", |entry| entry.get_password()) {
        Some(Ok(_) | Err(keyring::Error::NoEntry)) => Finding::KeychainOpen,
        Some(Err(keyring::Error::NoDefaultStore)) => Finding::KeychainAbsent,
        Some(Err(keyring::Error::NoStorageAccess(_))) => Finding::KeychainLocked,
        _ => Finding::KeychainSilent,
    }
}

impl Engine {
    fn secret_file(&self, name: &str) -> PathBuf {
        self.data_dir().join("secrets").join(name)
    }

    /// Keeps a secret. Gives `true` if it had to go in a file.
    pub(crate) fn keep_secret(&self, name: &str, secret: &str) -> Result<bool> {
        conceal(secret);
        let (path, value) = (self.secret_file(name), secret.to_owned());
        if let Some(Ok(())) = in_keychain(name, move |entry| entry.set_password(&value)) {
            let _ = std::fs::remove_file(path);
            return Ok(false);
        }
        let mut options = std::fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file = std::fs::create_dir_all(self.data_dir().join("secrets"))
            .and_then(|()| options.write(true).create(true).truncate(true).open(&path));
        let written = file.and_then(|mut file| file.write_all(secret.as_bytes()).and_then(|()| file.sync_all()));
        written.map(|()| true).map_err(|error| {
            Error::new(
                ErrorCode::Io,
                format!("There is no keychain, and {} cannot be written: {error}.", path.display()),
            )
        })
    }

    pub(crate) fn secret(&self, name: &str) -> Result<Option<String>> {
        if let Ok(secret) = std::fs::read_to_string(self.secret_file(name)) {
            conceal(&secret);
            return Ok(Some(secret));
        }
        match in_keychain(name, |entry| entry.get_password()) {
            Some(Ok(secret)) => Ok(Some(secret).inspect(|secret| conceal(secret))),
            Some(Err(keyring::Error::NoEntry | keyring::Error::NoDefaultStore)) => Ok(None),
            _ => Err(Error::new(
                ErrorCode::KeychainLocked,
                "The keychain is locked or does not answer. Unlock it, or connect again.",
            )),
        }
    }

    pub(crate) fn forget_secret(&self, name: &str) {
        if std::fs::remove_file(self.secret_file(name)).is_err() {
            in_keychain(name, |entry| entry.delete_credential());
        }
    }
}
