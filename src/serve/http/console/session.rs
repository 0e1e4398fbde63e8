//! Who is at the console: signing in and out, and what each viewer may see.
//!
//! Only a cookie opens the console. No bearer token does, so no assistant can decide its own approval.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use askama::Template;
use axum::extract::{Query, Request, State};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Form};
use serde::{Deserialize, Serialize};
use url::form_urlencoded;

use super::Console;
use crate::call::identity::Identity;
use crate::catalogue::Grant;
use crate::serve::http::oauth::sign_in::{Errand, Ways};
use crate::serve::http::pages::{Page, Shown, Trouble, html};
use crate::serve::http::{Host, Refusal, secrets};
use crate::store::{after, now, query, query_as};
use crate::table::Permission;

/// A person without a connected assistant keeps the permissions that they had on signing in, so it is short.
const LIFETIME: Duration = Duration::from_secs(60 * 60);
/// Someone's older sessions give way to new ones.
const MAX_PER_OWNER: i64 = 20;

/// Someone who is signed in.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Viewer {
    /// `proof` binds the session to the operator's secret, so changing that ends it.
    Operator {
        proof: String,
    },
    Person {
        id: String,
        name: String,
        seats: Vec<Seat>,
    },
}

/// A person in one workspace.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Seat {
    pub caller: String,
    /// The workspace's name.
    #[serde(default)]
    pub workspace: Option<String>,
    pub permissions: Vec<Permission>,
    pub scopes: Option<BTreeSet<String>>,
    pub vertical: Option<String>,
}

impl Viewer {
    /// The callers on whom the viewer had a permission on signing in. `None` stands for all of them.
    pub fn callers(&self, permission: Permission) -> Vec<Option<&str>> {
        match self {
            Viewer::Operator { .. } => vec![None],
            Viewer::Person { seats, .. } => {
                let permitted = seats.iter().filter(|seat| seat.permissions.contains(&permission));
                permitted.map(|seat| Some(seat.caller.as_str())).collect()
            }
        }
    }
}

/// A signed-in viewer's request.
#[derive(Clone)]
pub(super) struct Visit {
    pub page: Page,
    pub viewer: Viewer,
    /// What the viewer's forms carry, and those of other sites cannot.
    pub form_token: String,
    /// The route and name of each section that is open to the viewer.
    pub sections: Vec<(&'static str, &'static str)>,
    route: String,
}

impl Visit {
    pub fn is_at(&self, section: &str) -> bool {
        self.route.starts_with(section)
    }

    pub fn has_section(&self, section: &str) -> bool {
        self.sections.iter().any(|(route, _)| *route == section)
    }

    pub fn check(&self, form_token: &str) -> Result<(), Trouble> {
        secrets::same(form_token, &self.form_token).then_some(()).ok_or(Trouble::Expired)
    }

    pub fn name(&self) -> &str {
        match &self.viewer {
            Viewer::Operator { .. } => self.page.t.operator,
            Viewer::Person { name, .. } => name,
        }
    }
}

/// Lets a request through with a [`Visit`], or sends it to sign in first.
pub(super) async fn require(
    State(console): State<Arc<Console>>,
    Extension(page): Extension<Page>,
    mut request: Request,
    next: Next,
) -> Shown {
    if let Some(cookie) = page.cookie("session")
        && let Some(viewer) = console.viewer(cookie).await?
    {
        let (form_token, route) = (form_token(cookie), request.uri().path().into());
        let sections = console.sections(page.t, &viewer);
        request.extensions_mut().insert(Visit { page, viewer, form_token, sections, route });
        return Ok(next.run(request).await);
    }
    if request.method() != Method::GET {
        return Err(Trouble::Expired);
    }
    let here = request.uri().path_and_query().map_or("", |here| here.as_str());
    let here: String = form_urlencoded::byte_serialize(here.as_bytes()).collect();
    Ok(page.redirect(&format!("/console/sign-in?next={here}")))
}

fn form_token(cookie: &str) -> String {
    secrets::hash(&format!("form {cookie}"))
}

fn operator_proof(cookie: &str, secret: &str) -> String {
    secrets::hash(&format!("operator {cookie} {secret}"))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct SignIn {
    next: String,
    token: String,
    key: Option<String>,
    secret: Option<String>,
}

#[derive(Template)]
#[template(path = "sign_in.html", config = "src/serve/http/askama.toml")]
struct SignInPage<'a> {
    page: Page,
    next: &'a str,
    form_token: String,
    ways: Ways,
    operator: bool,
    wrong_key: bool,
    wrong_secret: bool,
}

/// `GET /console/sign-in`
pub(super) async fn ask(
    State(console): State<Arc<Console>>,
    Extension(page): Extension<Page>,
    Query(query): Query<SignIn>,
) -> Response {
    console.sign_in_page(page, &SignIn { next: query.next, ..SignIn::default() })
}

/// `POST /console/sign-in`
pub(super) async fn sign_in(
    State(console): State<Arc<Console>>,
    Extension(page): Extension<Page>,
    Form(form): Form<SignIn>,
) -> Shown {
    if !secrets::same(&form.token, &form_token(&page.browser)) {
        return Err(Trouble::Expired);
    }
    match (&form.secret, &console.issuer, &form.key) {
        (Some(secret), ..) if console.operator.as_ref().is_some_and(|known| secrets::same(known, secret.trim())) => {
            let cookie = secrets::random();
            let viewer = Viewer::Operator { proof: operator_proof(&cookie, secret.trim()) };
            return open(&console.host, &page, &cookie, "operator", &viewer, &form.next).await;
        }
        (None, Some(issuer), Some(key)) => match issuer.prove_key(key).await {
            Ok((_, identity)) => {
                return open_for_person(&console.host, &page, &identity, &form.next).await;
            }
            Err(Refusal::Invalid(_) | Refusal::Forbidden(_)) => {}
            Err(refusal) => return Err(refusal.into()),
        },
        (None, Some(issuer), None) => {
            return issuer.send_to_provider(&page, Errand::Console { next: form.next }, std::iter::empty());
        }
        _ => {}
    }
    Ok((StatusCode::FORBIDDEN, console.sign_in_page(page, &form)).into_response())
}

/// A form with nothing but its token.
#[derive(Deserialize)]
pub(super) struct Confirmation {
    token: String,
}

/// `POST /console/sign-out`
pub(super) async fn sign_out(
    State(console): State<Arc<Console>>,
    Extension(visit): Extension<Visit>,
    Form(form): Form<Confirmation>,
) -> Shown {
    visit.check(&form.token)?;
    let id = visit.page.cookie("session").map(secrets::hash);
    console.host.service.store.execute(query("DELETE FROM sessions WHERE id = $1").bind(id)).await?;
    Ok(([visit.page.set_cookie("session", "", Duration::ZERO)], visit.page.redirect("/console/sign-in"))
        .into_response())
}

/// Signs in a person, with a seat in each of their workspaces, and leads them to `next`.
pub(in crate::serve::http) async fn open_for_person(
    host: &Host,
    page: &Page,
    identity: &Identity,
    next: &str,
) -> Shown {
    let hosting = &host.service.api.hosting;
    let mut choices: Vec<_> = identity.workspaces.iter().map(|workspace| Some(workspace.id.as_str())).collect();
    if !identity.has_choice() {
        choices = vec![None];
    }
    let members = choices.into_iter().filter_map(|chosen| identity.member(chosen).ok());
    let seats = members.map(|member| {
        let Grant { scopes, vertical, .. } = host.callers.ceiling(Some(&member));
        Seat {
            caller: host.callers.person_key(&member.person.id, member.workspace_id()),
            workspace: member.workspace.map(|workspace| workspace.name.clone()),
            permissions: hosting.permissions_of(member.role()).to_vec(),
            scopes,
            vertical,
        }
    });
    let viewer =
        Viewer::Person { id: identity.person.id.clone(), name: identity.person.name.clone(), seats: seats.collect() };
    let owner = host.callers.person_key(&identity.person.id, None);
    open(host, page, &secrets::random(), &owner, &viewer, next).await
}

async fn open(host: &Host, page: &Page, cookie: &str, owner: &str, viewer: &Viewer, next: &str) -> Shown {
    let store = &host.service.store;
    let viewer = serde_json::to_string(viewer).expect("plain data serialises");
    let insert = query("INSERT INTO sessions (id, owner, viewer, expires_at) VALUES ($1, $2, $3, $4)");
    store.execute(insert.bind(secrets::hash(cookie)).bind(owner).bind(viewer).bind(after(LIFETIME))).await?;
    let trim = query(
        "DELETE FROM sessions WHERE owner = $1 AND id NOT IN
             (SELECT id FROM sessions WHERE owner = $1 ORDER BY expires_at DESC LIMIT $2)",
    );
    store.execute(trim.bind(owner).bind(MAX_PER_OWNER)).await?;

    // Anyone can write the link that `next` came in, so it must stay within the console.
    let inside = next.starts_with("/console/") && next.bytes().all(|byte| byte.is_ascii_graphic());
    let onward = page.redirect(if inside { next } else { "/console" });
    Ok(([page.set_cookie("session", cookie, LIFETIME)], onward).into_response())
}

impl Console {
    async fn viewer(&self, cookie: &str) -> Result<Option<Viewer>, Trouble> {
        let select = query_as("SELECT owner, viewer FROM sessions WHERE id = $1 AND expires_at > $2");
        let row = self.host.service.store.one(select.bind(secrets::hash(cookie)).bind(now())).await?;
        let (owner, viewer): (String, String) = row.unwrap_or_default();
        Ok(serde_json::from_str(&viewer).ok().filter(|viewer| match viewer {
            Viewer::Operator { proof } => {
                self.operator.as_ref().is_some_and(|secret| *proof == operator_proof(cookie, secret))
            }
            // The same id is someone else at another API.
            Viewer::Person { id, .. } => self.issuer.is_some() && owner == self.host.callers.person_key(id, None),
        }))
    }

    /// The form, with a word on whatever `failed` held.
    fn sign_in_page(&self, page: Page, failed: &SignIn) -> Response {
        let template = SignInPage {
            next: &failed.next,
            form_token: form_token(&page.browser),
            ways: self.issuer.as_ref().map(|issuer| issuer.ways()).unwrap_or_default(),
            operator: self.operator.is_some(),
            wrong_key: failed.key.is_some(),
            wrong_secret: failed.secret.is_some(),
            page,
        };
        html(StatusCode::OK, template)
    }
}
