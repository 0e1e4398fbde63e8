//! `/mcp`: stateless Streamable HTTP, for the caller that each request proves to be.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::any;
use axum::{Extension, Router};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::auth::Auth;
use super::gate::{self, Refused};
use super::observe::CallerName;
use super::{Host, shortcut};
use crate::json::reserved;
use crate::serve::mcp::{Handler, arguments};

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

    let (body, _share) = host.bodies.read(body, config.max_request_body_bytes).await.inspect_err(|refused| {
        host.service.log.turned_away(&caller, "", &refused.for_the_record());
    })?;
    let body = reserved::escape(&body).unwrap_or(body);
    if let Some(response) = shortcut::answer(&handler, &head, &body).await {
        return Ok((name, response).into_response());
    }
    let request = Request::from_parts(head, Body::from(arguments::without_null(&body).into_owned()));
    let transport = StreamableHttpService::new(
        move || Ok(handler.clone()),
        Arc::new(NeverSessionManager::default()),
        config.clone(),
    );
    Ok((name, Box::pin(transport.handle(request)).await.map(Body::new)).into_response())
}
