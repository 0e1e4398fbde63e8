//! The dealership CRM that the pinned `openapi.json` describes, kept in memory.
//!
//! It shares nothing with the runtime and never reads its document, so that it can stand in for a
//! real API. Like many of those, it ignores `Idempotency-Key`.

mod kinds;
mod people;
mod routes;
mod sample;
mod spreadsheet;
mod workspace;

use std::collections::HashMap;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex, PoisonError};

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get};
use axum::{Json, Router};
use serde_json::json;

pub use people::PEOPLE;
use workspace::Workspace;

/// The path that the document's server URL gives.
const PREFIX: &str = "/api/v1";

/// The secret of the carrier's tracking service, which is outside the CRM and takes no CRM key.
pub const TRACKING_SECRET: &str = "demo-tracking-secret";

/// Serves the API on loopback until the process ends, and returns its base URL. Port 0 takes any.
pub fn start(port: u16) -> io::Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    listener.set_nonblocking(true)?;
    let base_url = format!("http://{}{PREFIX}", listener.local_addr()?);

    let workspaces = people::TENANTS.map(|tenant| (tenant.id, sample::workspace(tenant)));
    let router = Router::new()
        .route(&format!("{PREFIX}/{{*path}}"), any(crm))
        .route("/tracking/order-status", get(tracking))
        .with_state(Arc::new(Mutex::new(HashMap::from(workspaces))));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    std::thread::spawn(move || {
        runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await })
    });
    Ok(base_url)
}

type Workspaces = State<Arc<Mutex<HashMap<&'static str, Workspace>>>>;

async fn crm(
    State(workspaces): Workspaces,
    method: Method,
    Path(path): Path<String>,
    Query(query): Query<Vec<(String, String)>>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, Refusal> {
    let chosen = headers.get("x-workspace").map(|id| id.as_bytes());
    let member = people::sign_in(bearer(&headers), chosen)?;
    let request = routes::Request { method: method.as_str(), path: &path, query: &query, body: &body };
    let mut workspaces = workspaces.lock().unwrap_or_else(PoisonError::into_inner);
    let workspace = workspaces.entry(member.tenant.id).or_default();
    routes::answer(&request, &member, workspace)
}

async fn tracking(
    State(workspaces): Workspaces,
    Query(query): Query<HashMap<String, String>>,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    if bearer(&headers) != Some(TRACKING_SECRET) {
        return Err(Refusal::unknown_key());
    }
    let number = query.get("order_number").map_or("", String::as_str);
    let workspaces = workspaces.lock().unwrap_or_else(PoisonError::into_inner);
    let order = (workspaces.values())
        .find_map(|workspace| workspace.get(&kinds::ORDERS, number).ok())
        .ok_or_else(|| Refusal::not_found(format!("no order has the order_number {number:?}")))?;
    Ok(Json(json!({"order_number": number, "status": order["status"]})).into_response())
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let authorization = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    authorization.strip_prefix("Bearer ")
}

/// A 4xx answer and its reason.
#[derive(Debug)]
struct Refusal(StatusCode, String);

impl Refusal {
    fn invalid(reason: String) -> Self {
        Self(StatusCode::BAD_REQUEST, reason)
    }

    fn unknown_key() -> Self {
        let reason = "the bearer token is missing or unknown";
        Self(StatusCode::UNAUTHORIZED, reason.into())
    }

    fn forbidden(reason: String) -> Self {
        Self(StatusCode::FORBIDDEN, reason)
    }

    fn not_found(reason: String) -> Self {
        Self(StatusCode::NOT_FOUND, reason)
    }

    fn conflict(reason: &str) -> Self {
        Self(StatusCode::CONFLICT, reason.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(json!({"error": self.1}))).into_response()
    }
}
