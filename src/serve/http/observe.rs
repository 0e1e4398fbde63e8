//! What an operator watches: a log of requests, Prometheus metrics, and probes of health and readiness.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tracing::Level;

use super::Host;
use crate::serve::log::DROPPED_LINES;
use crate::text::excerpt;

/// `/healthz` and `/readyz`. Probes come by address, so these do not check the host.
pub(super) fn probes(host: &Arc<Host>) -> Router {
    let ready = async |State(host): State<Arc<Host>>| match host.service.store.check().await {
        Ok(()) => "ready\n".into_response(),
        Err(error) => explained((StatusCode::SERVICE_UNAVAILABLE, "the store is unavailable\n"), error.to_string()),
    };
    Router::new()
        .route("/healthz", get("alive\n"))
        .route("/readyz", get(ready))
        .route_layer(from_fn_with_state(host.clone(), observe))
        .with_state(host.clone())
}

/// `/metrics`
pub(super) fn metrics(host: &Arc<Host>) -> Router {
    let scrape = async |State(host): State<Arc<Host>>| {
        host.observer.dropped_lines.inner().store(DROPPED_LINES.load(Relaxed), Relaxed);
        let mut body = String::new();
        text::encode(&mut body, &host.observer.registry).expect("a string takes any text");
        ([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], body)
    };
    Router::new().route("/metrics", get(scrape)).with_state(host.clone())
}

/// A response whose log line says why it was given.
pub(super) fn explained(response: impl IntoResponse, reason: String) -> Response {
    (axum::Extension(Reason(reason)), response).into_response()
}

#[derive(Clone)]
struct Reason(String);

/// On a response: the name of the caller that it went to.
#[derive(Clone)]
pub(super) struct CallerName(pub String);

/// Counts and logs a request. Only its route is named, since a query can hold a code.
pub(super) async fn observe(State(host): State<Arc<Host>>, request: Request, next: Next) -> Response {
    let observer = &host.observer;
    let path = request.extensions().get::<MatchedPath>().cloned();
    let (method, trace) = (request.method().clone(), request.headers().get("traceparent").cloned());
    let (started, _in_flight) = (Instant::now(), InFlight::new(&observer.in_flight));
    let response = next.run(request).await;

    let (route, status) = (path.as_ref().map_or("", MatchedPath::as_str), response.status());
    let seconds = started.elapsed().as_secs_f64();
    observer.requests.get_or_create(&Labels { route: route.into(), status: status.as_u16() }).observe(seconds);
    // The level of an event must be a constant.
    macro_rules! log {
        ($level:expr) => {
            tracing::event!(
                $level,
                method = &*excerpt(method.as_str()),
                route,
                status = status.as_u16(),
                duration_ms = (seconds * 1e6).round() / 1e3,
                caller = response.extensions().get().map(|CallerName(name)| name.as_str()),
                trace_id = trace.as_ref().and_then(|parent| parent.to_str().ok()?.get(3..35)),
                reason = response.extensions().get().map(|Reason(reason)| reason.as_str()),
                "request"
            )
        };
    }
    match status.as_u16() {
        500.. => log!(Level::ERROR),
        400.. => log!(Level::WARN),
        _ if observer.quiet || route.ends_with("/healthz") || route.ends_with("/readyz") => {}
        _ => log!(Level::INFO),
    }
    response
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Labels {
    route: String,
    status: u16,
}

/// Counts a request until it is answered or its client leaves.
struct InFlight<'a>(&'a Gauge);

impl InFlight<'_> {
    fn new(gauge: &Gauge) -> InFlight<'_> {
        gauge.inc();
        InFlight(gauge)
    }
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.0.dec();
    }
}

/// The server's metrics, and how much it logs.
pub(super) struct Observer {
    registry: Registry,
    requests: Family<Labels, Histogram>,
    in_flight: Gauge,
    dropped_lines: Counter,
    quiet: bool,
}

impl Observer {
    /// A `quiet` log leaves out the requests that succeed.
    pub fn new(quiet: bool) -> Observer {
        let requests: Family<Labels, Histogram> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 9)));
        let (in_flight, dropped_lines) = (Gauge::default(), Counter::default());
        let mut registry = Registry::with_prefix("wholeapi");
        registry.register("http_request_duration_seconds", "Time to answer a request", requests.clone());
        registry.register("http_requests_in_flight", "Requests being answered", in_flight.clone());
        registry.register("log_lines_dropped", "Lines that standard error could not take", dropped_lines.clone());
        Observer { registry, requests, in_flight, dropped_lines, quiet }
    }
}
