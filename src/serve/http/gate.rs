//! What a request must pass before a handler sees it: its host, its origin, its size and its pace.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::Host;
use super::observe::explained;
use crate::json::size;
use crate::upstream::{Budget, Share};

/// The limit of a form or a registration. A body this small needs no share of the budget.
const SMALL_BODY: usize = Share::FREE / COPIES;
/// The memory that all larger bodies may take up together, unless the largest needs more.
const BUDGET: usize = 256 << 20;
/// What a body is taken to need while it is handled: its bytes this many times, and this much for each JSON value.
const COPIES: usize = 4;
const VALUE_SIZE: usize = 300;

const CLOSE: [(HeaderName, &str); 1] = [(header::CONNECTION, "close")];

/// Whose pages may send a request.
#[derive(Clone, Copy)]
pub(super) enum Origins {
    /// The server's own.
    Own,
    /// Also those of `--allow-origin`.
    Guests,
    /// Anyone's, since no cookie or network position gives access.
    Any,
}

/// Puts routes that take small bodies behind the gate.
pub(super) fn guard(routes: Router, host: &Arc<Host>, origins: Origins) -> Router {
    let gate = async |State((host, origins)): State<(Arc<Host>, Origins)>, request: Request, next: Next| {
        let handle = |request: Request| async {
            let (head, body) = request.into_parts();
            match host.bodies.read(body, SMALL_BODY, "").await {
                Ok((body, _share)) => next.run(Request::from_parts(head, body.into())).await,
                Err(refusal) => refusal.into_response(),
            }
        };
        admit(&host, origins, request, handle).await
    };
    let routes = if matches!(origins, Origins::Any) { routes.layer(cors(AllowOrigin::any())) } else { routes };
    routes.layer(from_fn_with_state((host.clone(), origins), gate))
}

/// Puts routes that read their own bodies behind the gate, and lets in the sites of `--allow-origin`.
pub(super) fn guard_with_guests(routes: Router, host: &Arc<Host>) -> Router {
    let gate = async |State(host): State<Arc<Host>>, request: Request, next: Next| {
        admit(&host, Origins::Guests, request, |request| next.run(request)).await
    };
    // The gate has turned away every other origin.
    routes.route_layer(cors(AllowOrigin::mirror_request())).route_layer(from_fn_with_state(host.clone(), gate))
}

/// Checks `Host` and `Origin`.
async fn admit<F: Future<Output = Response>>(
    host: &Host,
    origins: Origins,
    request: Request,
    handle: impl FnOnce(Request) -> F,
) -> Response {
    let (site, headers) = (&host.site, request.headers());
    let name = headers.get(header::HOST).and_then(|value| value.to_str().ok());
    let name = name.or(request.uri().authority().map(|name| name.as_str())).unwrap_or_default();
    let is_let_in = |origin: &HeaderValue| match origins {
        Origins::Own => origin.to_str().is_ok_and(|origin| site.is_own(origin, name)),
        Origins::Guests => origin.to_str().is_ok_and(|origin| site.is_own(origin, name) || site.is_guest(origin)),
        Origins::Any => true,
    };
    let reason = if !site.answers_to(name) {
        "the Host header is not this server's; see --public-url and --allow-host"
    } else if !headers.get(header::ORIGIN).is_none_or(is_let_in) {
        "requests from this Origin are not allowed; see --allow-origin"
    } else {
        return handle(request).await;
    };
    turn_away(request.into_body(), refusal(StatusCode::FORBIDDEN, reason.into())).await
}

fn cors(origins: AllowOrigin) -> CorsLayer {
    CorsLayer::new()
        .allow_origin(origins)
        .allow_methods([Method::GET, Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([header::WWW_AUTHENTICATE, header::RETRY_AFTER])
}

/// Reads request bodies within limits of time and memory.
pub(super) struct Bodies {
    patience: Duration,
    budget: Arc<Budget>,
}

impl Bodies {
    pub fn new(patience: Duration, largest: usize) -> Bodies {
        Bodies { patience, budget: Budget::new(BUDGET.max(2 * largest * COPIES + size::MOST_VALUES * VALUE_SIZE)) }
    }

    /// A caller's JSON, and its share of the budget, to hold while it is handled.
    pub async fn read_json(&self, body: Body, limit: usize, caller: &str) -> Result<(Vec<u8>, Share), Refused> {
        let (bytes, mut share) = self.read(body, limit, caller).await?;
        size::check(&bytes)
            .map_err(|fault| Refused(StatusCode::PAYLOAD_TOO_LARGE, format!("the body is too large: {fault}")))?;
        match share.cover(bytes.len() * COPIES + size::at_most(&bytes).min(size::MOST_VALUES) * VALUE_SIZE) {
            true => Ok((bytes, share)),
            false => Err(Refused::busy()),
        }
    }

    async fn read(&self, mut body: Body, limit: usize, caller: &str) -> Result<(Vec<u8>, Share), Refused> {
        let too_large = || Refused(StatusCode::PAYLOAD_TOO_LARGE, format!("the body is larger than {limit} bytes"));
        if body.size_hint().lower() > limit as u64 {
            return Err(too_large());
        }
        let read = async {
            let (mut length, mut kept) = (0, Some((Vec::new(), self.budget.share(caller))));
            while let Some(frame) = poll_fn(|context| Pin::new(&mut body).poll_frame(context)).await {
                let frame = frame.map_err(|_| Refused(StatusCode::BAD_REQUEST, "the body broke off".into()))?;
                let chunk = frame.into_data().unwrap_or_default();
                length += chunk.len();
                if length > limit {
                    return Err(too_large());
                }
                // The budget is taken as bytes arrive, so that announcing a body reserves nothing. A body
                // without room is read to its end all the same, or its sender would not see the refusal.
                kept.take_if(|(_, share)| !share.cover(length * COPIES));
                if let Some((bytes, _)) = &mut kept {
                    bytes.extend_from_slice(&chunk);
                }
            }
            kept.ok_or_else(Refused::busy)
        };
        let late = |_| Refused(StatusCode::REQUEST_TIMEOUT, "the body came too slowly".into());
        tokio::time::timeout(self.patience, read).await.map_err(late)?
    }
}

/// Gives a refusal that did not need the body. A small one is dropped first, since the connection
/// would otherwise be reset, and the client might never see why.
pub(super) async fn turn_away(body: Body, refusal: Response) -> Response {
    let drained = tokio::time::timeout(Duration::from_secs(1), axum::body::to_bytes(body, SMALL_BODY)).await;
    ((!matches!(drained, Ok(Ok(_)))).then_some(CLOSE), refusal).into_response()
}

fn refusal(status: StatusCode, reason: String) -> Response {
    explained((status, format!("{reason}\n")), reason)
}

/// A body that is not handled.
pub(super) struct Refused(StatusCode, String);

impl Refused {
    fn busy() -> Refused {
        Refused(StatusCode::SERVICE_UNAVAILABLE, "too many large requests are under way; try again in a moment".into())
    }

    pub fn for_the_record(&self) -> String {
        format!("turned away with {}: {}", self.0.as_u16(), self.1)
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        let retry = (self.0 == StatusCode::SERVICE_UNAVAILABLE).then_some([(header::RETRY_AFTER, "1")]);
        (CLOSE, retry, refusal(self.0, self.1)).into_response()
    }
}
