//! A client's authorization request: what it must be, and how it is answered.

use axum::response::{IntoResponse, Redirect, Response};
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use super::{Fault, Issuer, Parameters, client, notice};
use crate::serve::http::pages::Page;
use crate::serve::http::secrets;
use crate::serve::http::site::is_local;

/// The request travels in a cookie while the person is with the provider.
const MAX_STATE_BYTES: usize = 1536;

/// An authorization request that has passed every check.
#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    /// The hash of the client's id.
    pub client: String,
    pub client_name: String,
    /// The host of the client's metadata document.
    pub publisher: Option<String>,
    pub redirect: String,
    state: Option<String>,
    pub challenge: String,
    /// The language of the first page, which may be the client's choice.
    pub language: String,
}

impl Request {
    fn redirect(&self) -> Url {
        Url::parse(&self.redirect).expect("it was a URL when it was sealed")
    }

    /// The redirect address, split around its host.
    pub fn destination(&self) -> (String, String, String) {
        let url = self.redirect();
        (
            url[..Position::BeforeHost].into(),
            url[Position::BeforeHost..Position::AfterPort].into(),
            url[Position::AfterPort..].into(),
        )
    }

    pub fn stays_on_device(&self) -> bool {
        is_local(&self.redirect()) || self.opens_application()
    }

    /// Whether the redirect leaves the browser, which then stays on our page.
    fn opens_application(&self) -> bool {
        !matches!(self.redirect().scheme(), "http" | "https")
    }

    /// What a page calls the client.
    pub fn name(&self, page: &Page) -> &str {
        if self.client_name.is_empty() { page.t.unnamed_client } else { &self.client_name }
    }

    /// What the grants that answer this request, in this browser, have in common.
    pub fn mark(&self, page: &Page) -> String {
        let Request { client, challenge, .. } = self;
        let hash = secrets::hash(&format!("{} {client} {challenge}", page.browser));
        hash.bytes().take(16).map(|byte| format!("{byte:02x}")).collect()
    }
}

/// What the person decided.
pub(super) enum Decision {
    Allowed {
        code: String,
    },
    Denied,
    /// Denied, after it had been allowed.
    Withdrawn,
}

impl Issuer {
    pub(super) async fn check(&self, page: &Page, query: &Parameters) -> Result<Request, Fault> {
        let invalid = |description: &str| Fault::new("invalid_request", description);
        if query.required("response_type")? != "code" {
            return Err(Fault::new("unsupported_response_type", "response_type must be code"));
        }
        let challenge = query.required("code_challenge")?;
        if query.optional("code_challenge_method")? != Some("S256") || challenge.len() != 43 {
            return Err(invalid("code_challenge must be of the code_challenge_method S256"));
        }
        let state = query.optional("state")?;
        if state.is_some_and(|state| state.len() > MAX_STATE_BYTES) {
            return Err(invalid(&format!("state is longer than {MAX_STATE_BYTES} bytes")));
        }
        self.check_resource(query)?;

        let id = query.required("client_id")?;
        let client = self.client(id).await?;
        let redirect = client.redirect(query.optional("redirect_uri")?).filter(|url| self.may_redirect_to(url));
        let unusable =
            || invalid(&format!("redirect_uri is not a usable address of the client. {}", client::USABLE_ADDRESSES));
        let document = client::is_url(id).then(|| Url::parse(id).ok()).flatten();
        Ok(Request {
            client: secrets::hash(id),
            client_name: client.name,
            publisher: document.and_then(|url| url.host_str().map(str::to_owned)),
            redirect: redirect.ok_or_else(unusable)?.into(),
            state: state.map(str::to_owned),
            challenge: challenge.into(),
            language: page.t.language.into(),
        })
    }

    /// Sends the person back to the client, naming the issuer as RFC 9207 asks. A page comes between
    /// where the client would not show what has happened.
    pub(super) fn answer(&self, page: &Page, request: &Request, decision: &Decision) -> Response {
        let (name, value) = match decision {
            Decision::Allowed { code } => ("code", code.as_str()),
            Decision::Denied | Decision::Withdrawn => ("error", "access_denied"),
        };
        let mut url = request.redirect();
        let state = request.state.iter().map(|state| ("state", state));
        url.query_pairs_mut().append_pair(name, value).extend_pairs(state).append_pair("iss", &self.host.site.url(""));
        match request.opens_application() || matches!(decision, Decision::Withdrawn) {
            true => notice::decided(page, request.name(page), decision, &url),
            false => Redirect::to(url.as_str()).into_response(),
        }
    }
}
