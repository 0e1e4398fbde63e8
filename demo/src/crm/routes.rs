//! What each of the CRM's routes needs and answers.

use std::num::NonZeroUsize;

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::kinds::{self, Kind};
use super::people::Member;
use super::workspace::Workspace;
use super::{PREFIX, Refusal, sample, spreadsheet};

pub struct Request<'a> {
    pub method: &'a str,
    /// What follows the prefix and its slash.
    pub path: &'a str,
    pub query: &'a [(String, String)],
    pub body: &'a [u8],
}

pub fn answer(request: &Request, member: &Member, crm: &mut Workspace) -> Result<Response, Refusal> {
    let segments: Vec<_> = request.path.split('/').collect();
    authorize(request.method, &segments, member)?;
    let body = serde_json::from_slice(request.body).unwrap_or_default();
    let found = |kind: &Kind, crm: &Workspace| -> Vec<Value> {
        let admitted = |record: &&Value| kind.admits(record, request.query);
        crm.all(kind).iter().filter(admitted).cloned().collect()
    };

    Ok(match (request.method, &segments[..], collection(segments[0])) {
        ("GET", ["me"], _) => ok(&member.describe()),
        ("GET", ["api-keys"], _) => page(member.team_keys(), request)?,
        ("GET", ["business-profile"], _) => ok(&crm.profile),
        ("PUT", ["business-profile"], _) => {
            crm.profile = kinds::PROFILE.whole(body)?.into();
            ok(&crm.profile)
        }
        ("POST", ["internal", "reset"], _) => {
            *crm = sample::workspace(member.tenant);
            StatusCode::NO_CONTENT.into_response()
        }

        ("GET", ["contacts", "export"], Some(kind)) => ok(&crm.all(kind).into()),
        ("GET", ["vehicles", "export"], Some(kind)) => spreadsheet::download(&found(kind, crm)),
        ("GET", ["contacts", id, "timeline"], Some(kind)) => page(crm.children(kind, id, &kinds::EVENTS)?, request)?,
        ("GET", ["webhooks", id, "deliveries"], Some(kind)) => {
            page(crm.children(kind, id, &kinds::DELIVERIES)?, request)?
        }
        ("POST", ["contacts", id, "notes"], _) => created(crm.add_note(id, body)?),
        ("PUT", ["leads", id, "stage"], _) => ok(&crm.move_lead(id, body)?),
        ("POST", ["orders", id, "refund"], _) => ok(&crm.refund(id, body)?),

        ("GET", [_], Some(kind)) => page(found(kind, crm), request)?,
        ("GET", [_, id], Some(kind)) => ok(crm.get(kind, id)?),
        ("POST", [name], Some(kind)) if !["locations", "pipelines", "orders"].contains(name) => {
            created(crm.create(kind, body)?)
        }
        ("PATCH", [_, id], Some(kind)) => ok(&crm.update(kind, id, kind.changes(body)?)?),
        ("PUT", ["vehicles", id], Some(kind)) => ok(&crm.update(kind, id, kind.whole(body)?)?),
        ("DELETE", ["contacts" | "leads" | "vehicles" | "faqs" | "webhooks", id], Some(kind)) => {
            crm.delete(kind, id)?;
            StatusCode::NO_CONTENT.into_response()
        }
        _ => return Err(Refusal::not_found("there is no such route".into())),
    })
}

fn collection(name: &str) -> Option<&'static Kind> {
    Some(match name {
        "activities" => &kinds::ACTIVITIES,
        "contacts" => &kinds::CONTACTS,
        "faqs" => &kinds::FAQS,
        "leads" => &kinds::LEADS,
        "locations" => &kinds::LOCATIONS,
        "messages" => &kinds::MESSAGES,
        "orders" => &kinds::ORDERS,
        "pipelines" => &kinds::PIPELINES,
        "vehicles" => &kinds::VEHICLES,
        "webhooks" => &kinds::WEBHOOKS,
        _ => return None,
    })
}

fn authorize(method: &str, segments: &[&str], member: &Member) -> Result<(), Refusal> {
    let scope = match (method, segments) {
        (_, ["me"]) => return Ok(()),
        (_, ["vehicles", ..]) if member.tenant.vertical != "dealership" => {
            return Err(Refusal::forbidden("only a dealership has vehicles".into()));
        }
        ("GET", ["business-profile" | "locations" | "webhooks", ..]) => "tenant:read",
        (_, ["business-profile" | "webhooks" | "api-keys" | "internal", ..])
        | (_, ["contacts", "export"] | ["orders", _, "refund"]) => "tenant:write",
        ("GET", _) => "crm:read",
        _ => "crm:write",
    };
    if !member.role.scopes.contains(&scope) {
        return Err(Refusal::forbidden(format!("this needs the scope {scope}")));
    }
    Ok(())
}

/// The page of `records` that the request asks for, with a link to the next.
fn page(records: Vec<Value>, request: &Request) -> Result<Response, Refusal> {
    let number = |name: &str, default| match request.query.iter().find(|(key, _)| key == name) {
        Some((_, value)) => (value.parse().map(NonZeroUsize::get))
            .map_err(|_| Refusal::invalid(format!("{name} must be a whole number above 0"))),
        None => Ok(default),
    };
    let (page, size) = (number("page", 1)?, number("per_page", 20)?);
    let mut pages = records.chunks(size).skip(page - 1);
    let data = pages.next().unwrap_or_default();
    let link = pages.next().map(|_| {
        let query = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(request.query.iter().filter(|(name, _)| name != "page"))
            .append_pair("page", &(page + 1).to_string())
            .finish();
        let link = format!("<{PREFIX}/{}?{query}>; rel=\"next\"", request.path);
        [(header::LINK, link)]
    });
    Ok((link, Json(json!({"total": records.len(), "data": data}))).into_response())
}

fn ok(body: &Value) -> Response {
    Json(body).into_response()
}

fn created(record: Value) -> Response {
    (StatusCode::CREATED, Json(record)).into_response()
}
