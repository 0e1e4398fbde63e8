//! `login` and `logout`: OAuth for a server on its user's own machine.

mod callback;
mod provider;

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use oauth2::basic::BasicTokenResponse;
use oauth2::{
    AuthUrl, ClientId, ClientSecret, CsrfToken, DeviceAuthorizationUrl, PkceCodeChallenge, RedirectUrl, Scope,
    StandardDeviceAuthorizationResponse, TokenUrl,
};
use url::Url;

use crate::call::Service;
use crate::catalogue::Catalogue;
use crate::serve::settings::{self, Settings, login_file};
use crate::text::printable;
use crate::upstream::oauth::{Client, Fault, Http, Registration};
use crate::upstream::{ClientAuth, SavedLogin, Unsendable};
use callback::Callback;
use provider::Endpoints;

const CLIENT_SECRET: &str = "WHOLEAPI_OAUTH_CLIENT_SECRET";

#[derive(clap::Args)]
pub(super) struct Login {
    /// Shows a code to enter on any device, where no browser can reach this machine
    #[arg(long)]
    device: bool,
    /// Where the provider sends the browser back. Without a port, the system chooses one
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1/callback")]
    redirect_uri: Url,
    /// Where people sign in [default: the config's or the document's]
    #[arg(long, value_name = "URL")]
    authorize_url: Option<Url>,
    /// Where the device flow starts [default: the config's or the document's]
    #[arg(long, value_name = "URL")]
    device_url: Option<Url>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error(transparent)]
    Settings(#[from] settings::Error),
    #[error(transparent)]
    Unsendable(#[from] Unsendable),
    #[error(transparent)]
    Provider(#[from] Fault),
    #[error("login needs --client-id. Register a client at the provider, with the redirect URI {0}")]
    NoClient(String),
    #[error("neither the document nor [oauth] in the config names the provider's address. Give {0}")]
    NoEndpoint(&'static str),
    #[error("{0} must be an HTTPS address, or one on loopback")]
    Insecure(String),
    #[error("--redirect-uri must start with http:// and be on loopback")]
    NotLoopback,
    #[error("cannot listen for the browser: {0}")]
    Listen(io::Error),
    #[error("nobody signed in within ten minutes")]
    Late,
    #[error("there is no home folder to keep the login in; set WHOLEAPI_STATE_DIR")]
    NoFolder,
    #[error("cannot change {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
}

/// What both flows ask of the provider.
struct Wish<'a> {
    client: Client,
    http: &'a Http,
    scopes: Vec<Scope>,
    /// Such as `audience`.
    fields: &'a [(String, String)],
}

impl Login {
    pub async fn run(self, service: &Service, settings: &Settings) -> Result<ExitCode, Error> {
        let (api, options) = (service.api, &settings.credential);
        let file = login_file(service).ok_or(Error::NoFolder)?;
        let id = options.client_id.clone().ok_or_else(|| Error::NoClient(self.redirect_uri.to_string()))?;
        let base = service.upstream.address.of(&api.server, &[])?;
        let http = Http::new(&service.upstream)?;
        let given =
            Endpoints { authorize: self.authorize_url, device: self.device_url, token: options.token_url.clone() };
        let endpoints = given.completed(api, &base, &http).await?;
        let registration = Registration {
            token_url: TokenUrl::from_url(endpoints.token.ok_or(Error::NoEndpoint("--token-url"))?),
            id: ClientId::new(id),
            secret: std::env::var(CLIENT_SECRET).ok().filter(|secret| !secret.is_empty()).map(ClientSecret::new),
            secret_in_body: options.client_auth == ClientAuth::Body
                || api.hosting.provider.as_ref().is_some_and(|provider| provider.secret_in_body),
        };
        let needed = || settings.grant(api).map(|grant| needed_scopes(&Catalogue::new(api, grant)));
        let scopes = Vec::from_iter(settings.scopes.clone().map_or_else(needed, Ok)?.into_iter().map(Scope::new));
        let wish = Wish { client: registration.client(), http: &http, scopes, fields: &options.token_param };

        let answer = match (endpoints.authorize.filter(|_| !self.device), endpoints.device) {
            (Some(url), _) => wish.in_browser(url, self.redirect_uri).await?,
            (None, Some(url)) => wish.on_device(url).await?,
            (None, None) => {
                return Err(Error::NoEndpoint(if self.device { "--device-url" } else { "--authorize-url" }));
            }
        };
        let login = SavedLogin::new(registration, &answer);
        file.save(&login).await.map_err(|cause| Error::File { path: file.path().into(), cause })?;
        eprintln!("Signed in to {base}. The tokens are in {}.", file.path().display());
        if !login.can_be_renewed() {
            eprintln!("The provider gave no refresh token, so sign in again if this one expires.");
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub(super) async fn logout(service: &Service) -> Result<ExitCode, Error> {
    match login_file(service).filter(|file| file.exists()) {
        Some(file) => {
            file.remove().await.map_err(|cause| Error::File { path: file.path().into(), cause })?;
            eprintln!("Signed out: the tokens are deleted. The provider's settings can end the grant itself.");
        }
        None => eprintln!("There is no login for this address."),
    }
    Ok(ExitCode::SUCCESS)
}

/// Enough for the operations that are offered, and so nothing for writes that are not granted.
fn needed_scopes(catalogue: &Catalogue) -> Vec<String> {
    let (hosting, mut scopes) = (&catalogue.api.hosting, BTreeSet::<&str>::new());
    if let Some(provider) = &hosting.provider {
        let is_granted = |area: &&str| catalogue.operations().any(|it| it.writes() && it.area == *area);
        let ticked = hosting.consent.iter().filter(|consent| consent.areas.iter().any(is_granted));
        scopes.extend(ticked.flat_map(|consent| consent.scopes).chain(provider.scopes));
    } else {
        let reading = |scope: &&str| scope.to_lowercase().contains("read");
        for operation in catalogue.operations() {
            if !operation.scopes.iter().any(|enough| enough.iter().all(|scope| scopes.contains(scope))) {
                // Documents list the widest scope first as often as last.
                let narrowest = operation.scopes.iter().min_by_key(|enough| !enough.iter().all(reading));
                scopes.extend(narrowest.copied().unwrap_or_default());
            }
        }
    }
    scopes.into_iter().map(str::to_owned).collect()
}

impl Wish<'_> {
    /// The code flow with PKCE, on loopback (RFC 8252).
    async fn in_browser(self, url: Url, redirect: Url) -> Result<BasicTokenResponse, Error> {
        let callback = Callback::listen(redirect).await?;
        let client = self.client.set_auth_uri(AuthUrl::from_url(url));
        let client = client.set_redirect_uri(RedirectUrl::from_url(callback.url.clone()));
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let request = client.authorize_url(CsrfToken::new_random).add_scopes(self.scopes).set_pkce_challenge(challenge);
        let (link, state) = self.fields.iter().fold(request, |it, (name, value)| it.add_extra_param(name, value)).url();
        eprintln!("Open this link in a browser on this machine:\n{link}");
        let exchange = client.exchange_code(callback.code(&state).await?).set_pkce_verifier(verifier);
        Ok(exchange.request_async(self.http).await.map_err(Fault::from)?)
    }

    /// The device flow (RFC 8628).
    async fn on_device(self, url: Url) -> Result<BasicTokenResponse, Error> {
        let client = self.client.set_device_authorization_url(DeviceAuthorizationUrl::from_url(url));
        let request = client.exchange_device_code().add_scopes(self.scopes);
        let request = self.fields.iter().fold(request, |it, (name, value)| it.add_extra_param(name, value));
        let start: StandardDeviceAuthorizationResponse = request.request_async(self.http).await.map_err(Fault::from)?;
        let (code, link) = (start.user_code().secret(), start.verification_uri().url());
        eprintln!("Enter the code {} at this link, on any device:\n{link}", printable(code));
        let poll = client.exchange_device_access_token(&start).request_async(self.http, tokio::time::sleep, None);
        Ok(poll.await.map_err(Fault::from)?)
    }
}
