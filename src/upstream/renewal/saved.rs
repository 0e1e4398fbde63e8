//! The tokens that `login` keeps, which every process of a server shares.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use oauth2::basic::BasicTokenResponse;
use oauth2::{RefreshToken, TokenResponse};
use serde::{Deserialize, Serialize};

use super::oauth::{Http, Registration};
use super::{Issued, is_past};
use crate::upstream::{Unsendable, Upstream, private_file};

/// It may not exist.
#[derive(Clone)]
pub(crate) struct LoginFile(pub PathBuf);

/// It has no `Debug`, so that it cannot be shown by accident.
#[derive(Serialize, Deserialize)]
pub(crate) struct SavedLogin {
    client: Registration,
    /// As [`Issued::account`]. A refresh keeps it.
    account: String,
    access_token: String,
    refresh_token: Option<RefreshToken>,
    due: Option<SystemTime>,
}

impl SavedLogin {
    pub fn new(client: Registration, answer: &BasicTokenResponse) -> SavedLogin {
        let access_token = answer.access_token().secret().clone();
        let Issued { account, due, .. } = Issued::new(&access_token).lasting(answer.expires_in());
        let (account, refresh_token) = (crate::digest::sha256([account]), answer.refresh_token().cloned());
        SavedLogin { client, account, access_token, refresh_token, due }
    }

    pub fn can_be_renewed(&self) -> bool {
        self.refresh_token.is_some()
    }

    fn issued(self) -> Issued {
        let due = self.due.filter(|_| self.can_be_renewed());
        Issued { account: self.account, due, ..Issued::new(&self.access_token) }
    }
}

impl LoginFile {
    pub fn exists(&self) -> bool {
        self.0.exists()
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub async fn save(&self, login: &SavedLogin) -> io::Result<()> {
        let _alone = self.lock().await?;
        self.write(login)
    }

    pub async fn remove(&self) -> io::Result<()> {
        let _alone = self.lock().await?;
        fs::remove_file(&self.0)
    }

    pub(super) fn text(&self) -> Option<String> {
        fs::read_to_string(&self.0).ok()
    }

    /// The saved token, which is renewed first if it is due or is the one that was `refused`.
    pub(super) async fn token(&self, upstream: &Upstream, refused: Option<String>) -> Result<Issued, Unsendable> {
        let failed = |cause| Unsendable::NoToken { from: "the saved login".into(), cause };
        let unusable = |error| failed(format!("{}: {error}. Run this server's `login` command", self.0.display()));
        // A provider may take a refresh token only once, and end the login if it comes twice.
        let alone = self.lock().await.map_err(unusable)?;
        let old = self.read().map_err(unusable)?;
        let is_spent = is_past(old.due) || refused.as_ref() == Some(&old.access_token);
        let Some(refresh_token) = old.refresh_token.clone().filter(|_| is_spent) else {
            return Ok(old.issued());
        };
        let (file, http) = (self.clone(), Http::new(upstream)?);
        // A task of its own saves the new refresh token even if the call is given up.
        let renewal = tokio::spawn(async move {
            let _alone = alone;
            let answer = old.client.refresh(&refresh_token, &http).await.map_err(|fault| match fault.is_refusal() {
                true => format!("{fault}. Run this server's `login` command again"),
                false => fault.to_string(),
            })?;
            let mut new = SavedLogin { account: old.account, ..SavedLogin::new(old.client, &answer) };
            new.refresh_token.get_or_insert(refresh_token);
            file.write(&new).map_err(|error| format!("cannot write {}: {error}", file.0.display()))?;
            Ok::<_, String>(new.issued())
        });
        renewal.await.unwrap_or_else(|error| Err(error.to_string())).map_err(failed)
    }

    fn read(&self) -> io::Result<SavedLogin> {
        // Serde's own error could quote a token.
        serde_json::from_slice(&fs::read(&self.0)?).map_err(|_| io::Error::other("the file is damaged"))
    }

    fn write(&self, login: &SavedLogin) -> io::Result<()> {
        private_file::replace(&self.0, &serde_json::to_vec(login)?)
    }

    /// Keeps other processes from changing the file, until it is dropped.
    async fn lock(&self) -> io::Result<fs::File> {
        let lock = private_file::open(&self.0.with_extension("lock"))?;
        tokio::task::spawn_blocking(move || lock.lock().map(|()| lock)).await?
    }
}
