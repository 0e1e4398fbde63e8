//! `/mcp`: stateless Streamable HTTP, for the caller that each request proves to be.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use axum::{Extension, Json, Router};
use futures_util::future::join_all;
use rmcp::model::ServerJsonRpcMessage;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::auth::Auth;
use super::gate::{self, Refused};
use super::observe::CallerName;
use super::{Host, shortcut};
use crate::json::reserved;
use crate::serve::mcp::{Handler, arguments, batch};
use crate::upstream::Share;

struct Endpoint {
    host: Arc<Host>,
    auth: Arc<Auth>,
    config: StreamableHttpServerConfig,
}

pub(super) fn router(host: &Arc<Host>, auth: &Arc<Auth>, largest_request: usize) -> Router {
    // The gate checks Host and Origin, for every route alike.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(largest_request);
    let endpoint = Endpoint { host: host.clone(), auth: auth.clone(), config };
    let routes = Router::new().route("/mcp", any(answer)).route("/mcp/", any(answer));
    gate::guard_with_guests(routes.with_state(Arc::new(endpoint)), host)
}

/// A stranger's body takes no share of the budget.
async fn answer(State(endpoint): State<Arc<Endpoint>>, request: Request) -> Result<Response, Refused> {
    let Endpoint { host, auth, config } = &*endpoint;
    let (head, body) = request.into_parts();
    let caller = match auth.authenticate(&head).await {
        Ok(caller) => caller,
        Err(refusal) => {
            auth.record(&head, &refusal).await;
            return Ok(gate::turn_away(body, auth.challenge(&head, refusal)).await);
        }
    };
    host.last_used.note(&caller).await;
    let name = Extension(CallerName(caller.name.clone()));
    let handler = Handler {
        service: host.service.clone(),
        tools: host.tools.clone(),
        caller: caller.traced(|name| head.headers.get(name)?.to_str().ok()),
    };

    let (body, share) =
        host.bodies.read_json(body, config.max_request_body_bytes, &caller.key).await.inspect_err(|refused| {
            host.service.log.turned_away(&caller, "", &refused.for_the_record());
        })?;
    let (body, share) = (reserved::escape(&body).unwrap_or(body), Arc::new(share));
    let alone = |message| answer_one(&handler, config, &head, message, share.clone());
    // A request that names no revision is of 2025-03-26.
    let revision = head.headers.get("mcp-protocol-version");
    let has_batches = revision.is_none_or(|revision| revision.to_str().is_ok_and(batch::is_in_revision));
    let response = match if has_batches { batch::messages(&body) } else { Ok(Vec::new()) } {
        Ok(messages) if messages.is_empty() => alone(&body[..]).await,
        Ok(messages) => as_one(join_all(messages.into_iter().map(alone)).await).await,
        Err(error) => (StatusCode::BAD_REQUEST, Json(ServerJsonRpcMessage::error(error, None))).into_response(),
    };
    Ok((name, response).into_response())
}

async fn answer_one(
    handler: &Handler,
    config: &StreamableHttpServerConfig,
    head: &Parts,
    message: &[u8],
    share: Arc<Share>,
) -> Response {
    if let Some(response) = shortcut::answer(handler, head, message, share.clone()).await {
        return response;
    }
    let mut request = Request::from_parts(head.clone(), Body::from(arguments::without_null(message).into_owned()));
    // rmcp keeps these for as long as the call runs, which may be after its client has left.
    request.extensions_mut().insert(share);
    let handler = handler.clone();
    let transport = StreamableHttpService::new(
        move || Ok(handler.clone()),
        Arc::new(NeverSessionManager::default()),
        config.clone(),
    );
    Box::pin(transport.handle(request)).await.map(Body::new)
}

fn has_type(response: &Response, name: &str) -> bool {
    response.headers().get(CONTENT_TYPE).is_some_and(|own| own == name)
}

/// The response to a batch, from those to its messages.
async fn as_one(responses: Vec<Response>) -> Response {
    let mut messages = Vec::new();
    for response in responses {
        let is_stream = has_type(&response, "text/event-stream");
        if is_stream || has_type(&response, "application/json") {
            let body = axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
            // A stream tells of progress, and ends with its response.
            let last_event = || body.rsplit(|&byte| byte == b'\n').find_map(|line| line.strip_prefix(b"data:"));
            messages.extend(if is_stream { last_event() } else { Some(&body[..]) }.map(<[u8]>::to_vec));
        } else if response.status() != StatusCode::ACCEPTED {
            // The fault is in the headers, which all the messages share.
            return response;
        }
    }
    match batch::join(&messages) {
        Some(list) => ([(CONTENT_TYPE, "application/json")], list).into_response(),
        None => StatusCode::ACCEPTED.into_response(),
    }
}
