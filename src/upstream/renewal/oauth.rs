//! The oauth2 crate, on the server's own HTTP client.

use std::pin::Pin;
use std::time::Duration;

use oauth2::basic::{BasicClient, BasicTokenResponse};
use oauth2::{
    AsyncHttpClient, AuthType, ClientId, ClientSecret, EndpointNotSet, EndpointSet, ErrorResponse, HttpRequest,
    HttpResponse, RefreshToken, RequestTokenError, TokenUrl,
};
use reqwest::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::text::excerpt;
use crate::upstream::client::explain;
use crate::upstream::{ProviderAnswer, Unsendable, Upstream};

/// A client that knows only where tokens come from.
pub(crate) type Client = BasicClient<EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

/// This server as a provider knows it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Registration {
    pub token_url: TokenUrl,
    pub id: ClientId,
    /// A public client has none.
    pub secret: Option<ClientSecret>,
    pub secret_in_body: bool,
}

/// Why a provider gave no token. It quotes only an error's code, since the rest may hold a token.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("the provider cannot be reached: {0}")]
    Unreachable(String),
    #[error("the provider answered {0}")]
    Refused(String),
    #[error("the provider's answer is not one of OAuth")]
    Strange,
}

pub(crate) struct Http {
    client: reqwest::Client,
    timeout: Duration,
}

impl Registration {
    pub fn client(&self) -> Client {
        let auth = if self.secret_in_body { AuthType::RequestBody } else { AuthType::BasicAuth };
        let client = BasicClient::new(self.id.clone()).set_token_uri(self.token_url.clone()).set_auth_type(auth);
        match &self.secret {
            Some(secret) => client.set_client_secret(secret.clone()),
            None => client,
        }
    }

    pub(super) async fn refresh(&self, token: &RefreshToken, http: &Http) -> Result<BasicTokenResponse, Fault> {
        Ok(self.client().exchange_refresh_token(token).request_async(http).await?)
    }
}

impl Fault {
    pub(super) fn is_refusal(&self) -> bool {
        matches!(self, Fault::Refused(_))
    }
}

impl<T: ErrorResponse + 'static> From<RequestTokenError<Fault, T>> for Fault {
    fn from(error: RequestTokenError<Fault, T>) -> Fault {
        match error {
            RequestTokenError::Request(fault) => fault,
            RequestTokenError::ServerResponse(refusal) => {
                Fault::Refused(excerpt(json!(refusal)["error"].as_str().unwrap_or_default()).into())
            }
            RequestTokenError::Parse(..) | RequestTokenError::Other(_) => Fault::Strange,
        }
    }
}

impl Http {
    pub fn new(upstream: &Upstream) -> Result<Http, Unsendable> {
        Ok(Http { client: upstream.clients.any(upstream.connect_timeout)?, timeout: upstream.timeout })
    }

    /// The status and the JSON of an answer.
    pub async fn send(&self, mut request: reqwest::Request) -> Result<(StatusCode, ProviderAnswer), Fault> {
        let unreachable = |error| Fault::Unreachable(explain(error));
        *request.timeout_mut() = Some(self.timeout);
        let response = self.client.execute(request).await.map_err(unreachable)?;
        let status = response.status();
        Ok((status, ProviderAnswer::parse(&response.bytes().await.map_err(unreachable)?)))
    }
}

impl<'c> AsyncHttpClient<'c> for Http {
    type Error = Fault;
    type Future = Pin<Box<dyn Future<Output = Result<HttpResponse, Fault>> + Send + 'c>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let request = request.try_into().map_err(|error| Fault::Unreachable(explain(error)))?;
            let (status, answer) = self.send(request).await?;
            if status.is_server_error() {
                return Err(Fault::Unreachable(format!("it answered {status}")));
            }
            Ok(by_the_book(answer))
        })
    }
}

/// An answer as RFC 6749 has it, which the oauth2 crate insists on. GitHub's errors have the status 200,
/// and others leave out `token_type`, quote `expires_in` or list their scopes.
fn by_the_book(answer: ProviderAnswer) -> HttpResponse {
    let (lifetime, is_error) = (answer.lifetime(), answer.text("error").is_some());
    let Value::Object(mut fields) = answer.0 else { return HttpResponse::default() };
    fields.retain(|name, _| name != "scope" && name != "expires_in");
    fields.insert("token_type".into(), "bearer".into());
    fields.extend(lifetime.map(|lifetime| ("expires_in".into(), lifetime.as_secs().into())));
    let mut response = HttpResponse::new(Value::Object(fields).to_string().into_bytes());
    if is_error {
        *response.status_mut() = StatusCode::BAD_REQUEST;
    }
    response
}
