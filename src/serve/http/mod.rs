//! Serves many callers over HTTP, each with a credential and a catalogue of their own.
//!
//! A request passes the [`gate`]. At the MCP [`endpoint`], [`auth`] learns who sent it, [`callers`]
//! works out what they may do, and the handler that serves stdio answers. [`oauth`] and the
//! [`console`] stand beside it. Whatever outlives a request is in the store, so replicas are alike.

mod areas;
mod auth;
mod cache;
mod callers;
mod console;
mod endpoint;
mod error;
mod fetch;
mod gate;
mod last_used;
mod listen;
mod oauth;
mod observe;
mod pages;
mod secrets;
mod settings;
mod shared_secrets;
mod shortcut;
mod site;
mod workspace;

use std::sync::Arc;

use axum::http::{HeaderMap, header};
use axum::middleware::from_fn_with_state;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::Value;
use url::Url;

pub(crate) use error::Error;
pub(super) use listen::serve;
pub(crate) use settings::{HttpSettings, Mode, Secrets};

use crate::call::identity::Refusal;
use crate::call::{Service, approved};
use crate::request::Compiled;
use crate::serve::settings::Settings;
use crate::store;
use crate::tools::Toolbox;
use crate::upstream::Caller;
use auth::Auth;
use callers::Callers;
use console::Console;
use gate::{Bodies, Origins};
use last_used::LastUsed;
use observe::Observer;
use site::Site;

/// What every route of one server shares.
struct Host {
    service: Arc<Service>,
    tools: Arc<Toolbox>,
    site: Site,
    callers: Callers,
    bodies: Bodies,
    observer: Observer,
    last_used: LastUsed,
}

/// A server's routes, to mount in an application of your own. [`hosted`](crate::hosted) makes one.
pub struct Hosted {
    host: Arc<Host>,
    router: Router,
    approved_calls: tokio::task::JoinHandle<()>,
}

impl Hosted {
    /// The MCP endpoint, the OAuth endpoints and the console, under the path of `--public-url`, and
    /// the `.well-known` documents at the root. So `merge` it into your router, and do not nest it.
    pub fn router(&self) -> Router {
        self.router.clone()
    }

    /// Waits for the calls in flight, and puts the last ones on record. Await it before you exit.
    pub async fn finish(self) {
        self.host.service.finish().await;
        self.approved_calls.abort();
    }

    pub(super) fn new(
        api: &'static Compiled,
        server: &Settings,
        settings: &HttpSettings,
        public_url: &Url,
    ) -> Result<Hosted, Error> {
        if server.files.is_some() {
            return Err(Error::Files);
        }
        settings.check_mode()?;
        let site = Site::new(public_url, &settings.allow_host, &settings.allow_origin)?;
        let mut service = server.service(api)?;
        service.approval_page = settings.has_console().then(|| site.url("/console/approvals/"));
        let service = Arc::new(service);
        let caller = own_caller(&service, server, settings)?;
        let host = Arc::new(Host {
            callers: Callers::new(&service, caller, settings.workspace.clone()),
            bodies: Bodies::new(settings.read_timeout, settings.max_request_bytes as usize),
            observer: Observer::new(settings.quiet),
            last_used: LastUsed::new(service.store.clone()),
            service: service.clone(),
            tools: server.toolbox(api)?,
            site,
        });
        let auth = Arc::new(Auth::new(&host, settings)?);
        let router = routes(&host, &auth, settings)?;
        // Callers cannot mend a missing address, so the operator is told.
        if api.operations.iter().any(|operation| operation.server.is_none()) {
            service.upstream.address.of(&api.server, &[]).map_err(Error::address)?;
        }
        let approved_calls = tokio::spawn(approved::keep_sending(service, move |key| auth.clone().sender(key)));
        Ok(Hosted { host, router, approved_calls })
    }
}

/// The caller that the server's settings make, if those are fit to serve others.
fn own_caller(service: &Service, server: &Settings, settings: &HttpSettings) -> Result<Caller, Error> {
    let Service { api, upstream, .. } = service;
    workspace::check(upstream, settings.workspace.as_deref())?;
    let mut caller = server.caller(service)?;
    shared_secrets::recognise_secret_headers(api, &mut caller.credential);
    shared_secrets::check(settings.auth, upstream, &caller.credential)?;
    Ok(caller)
}

fn routes(host: &Arc<Host>, auth: &Arc<Auth>, settings: &HttpSettings) -> Result<Router, Error> {
    let mut routes = endpoint::router(host, auth, settings.max_request_bytes as usize);
    if settings.has_console() {
        let console = Console::new(host, auth, settings.operator_secret()?).pages();
        let consent = auth.issuer().map(|issuer| issuer.pages());
        routes = routes.merge(pages::router(host, console.merge(consent.unwrap_or_default())));
    }
    if let Some(issuer) = auth.issuer() {
        routes = routes.merge(gate::guard(issuer.endpoints(), host, Origins::Any));
    }
    let routes = match host.site.prefix.as_str() {
        "" => routes,
        prefix => Router::new().nest(prefix, routes),
    };
    let routes = routes.merge(gate::guard(well_known(host, auth), host, Origins::Any));
    Ok(routes.layer(from_fn_with_state(host.clone(), observe::observe)))
}

/// The documents that lead a client from the endpoint to its authorization server.
fn well_known(host: &Host, auth: &Auth) -> Router {
    let prefix = &host.site.prefix;
    let resource = auth.resource_metadata();
    let documents = [
        // Clients that do not read the challenge try the first, and then the second.
        (format!("oauth-protected-resource{prefix}/mcp"), resource.clone()),
        (format!("oauth-protected-resource{prefix}"), resource),
        (format!("oauth-authorization-server{prefix}"), auth.issuer().map(|issuer| issuer.metadata())),
    ];
    let serve = |routes: Router, (name, document): (String, Option<Value>)| match document {
        Some(document) => routes.route(&format!("/.well-known/{name}"), get(Json(document))),
        None => routes,
    };
    documents.into_iter().fold(Router::new(), serve)
}

/// What follows `scheme` in the `Authorization` header.
fn authorization<'a>(headers: &'a HeaderMap, scheme: &str) -> Option<&'a str> {
    let (given, credentials) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    Some(credentials.trim()).filter(|credentials| given.eq_ignore_ascii_case(scheme) && !credentials.is_empty())
}

impl From<store::Error> for Refusal {
    fn from(error: store::Error) -> Refusal {
        Refusal::Unavailable(error.to_string())
    }
}
