//! An operation as a fold: what it is, what it takes and what it answers.

use super::body;
use super::fold::FoldId;
use super::json::{Json, Members, brief};
use super::outline;
use super::schema::Folder;
use crate::flat::{Direction, Flat};
use crate::ir::{Effect, Operation, Paging, PagingKind, Parameter, Response};

/// The most bytes of an operation's page. The rest is for what the runtime adds.
const PAGE_SIZE: usize = wholeapi_model::contracts::LIMIT - 1_000;
/// The most bytes of prose about an operation, before it continues in a part.
const DESCRIPTION_SIZE: usize = 3_000;
/// The same for one parameter, body or response.
pub const DETAIL_SIZE: usize = 3_000;
/// The most bytes of the description of a response that is not the first success.
const OTHER_RESPONSE_SIZE: usize = 400;

/// The fold that is an operation's own page.
pub fn fold(operation: &Operation, folder: &mut Folder) -> FoldId {
    let id = &operation.id;
    let mut page = Members::default();
    page.put("operation_id", id);
    page.put_list("aliases", &operation.aliases);
    page.put("method", &operation.route.method);
    page.put("path", &operation.route.path);
    page.put("summary", &operation.summary);
    if operation.description != operation.summary {
        let mut prose = Members::default();
        prose.put_text("description", &operation.description);
        (page.0).extend(folder.folds.fit(id, prose, DESCRIPTION_SIZE).0);
    }
    page.put_some("tier", operation.tier.as_ref());
    if let [first, others @ ..] = &operation.scopes[..] {
        let list = |scopes: &Vec<String>| Json::List(scopes.iter().map(Json::from).collect());
        page.put_list("scopes", first);
        page.put_list("or_scopes", others.iter().map(list));
    }
    page.put_flag("writes", operation.effect != Effect::Read);
    page.put_flag("destructive", operation.effect == Effect::Destroy);
    page.put_flag("deprecated", operation.deprecated);
    page.put_some("paging", operation.paging.as_ref().and_then(paging));

    let mut parameters: Vec<_> = operation.parameters.iter().collect();
    parameters.sort_by_key(|parameter| !parameter.required);
    let parameters = parameters.into_iter().map(|p| parameter(p, folder));
    page.put("parameters", Json::List(parameters.collect()));
    let mut is_outlined = false;
    if let [first, others @ ..] = &operation.bodies[..] {
        let shown = body::show(operation, first, folder);
        is_outlined = shown.get("outline").is_some();
        page.put("body", shown);
        let others = others.iter().map(|other| body::show(operation, other, folder));
        page.put_list("other_bodies", others);
    }
    page.put("responses", responses(operation, folder));

    let fold = folder.folds.add(id, None, PAGE_SIZE, Members::default());
    folder.folds.fill(fold, page);
    folder.folds[fold].is_outlined = is_outlined;
    fold
}

fn paging(paging: &Paging) -> Option<Members> {
    let mut shown = Members::default();
    paging.facts().iter().for_each(|(name, fact)| shown.put(name, &*brief(fact, 200)));
    (!shown.0.is_empty() && paging.kind != PagingKind::Off).then_some(shown)
}

fn parameter(parameter: &Parameter, folder: &mut Folder) -> Json {
    let mut shown = Members::default();
    shown.put("name", &parameter.key);
    shown.put("in", parameter.location.name());
    shown.put_flag("required", parameter.required);
    shown.put_flag("deprecated", parameter.deprecated);
    shown.put_flag("may_hold_slashes", parameter.multi_segment);
    if parameter.description != Flat::of(folder.schemas, &[parameter.schema]).description {
        shown.put_text("description", &parameter.description);
    }
    shown.put_some("example", parameter.example.as_ref());
    let schema = folder.show(&[parameter.schema], Direction::Request, &parameter.key);
    shown.put("schema", schema);
    folder.folds.fit(&parameter.key, shown, DETAIL_SIZE).into()
}

/// Every status with its meaning. The first success that has a schema is outlined.
fn responses(operation: &Operation, folder: &mut Folder) -> Members {
    let stem = format!("{}.response", brief(&operation.id, 36));
    let is_success = |response: &Response| response.status.starts_with('2');
    let has_success = operation.responses.iter().any(is_success);
    let mut outlined = false;
    let mut all = Members::default();
    for response in &operation.responses {
        let mut shown = Members::default();
        let mut size = OTHER_RESPONSE_SIZE;
        shown.put_text("description", &response.description);
        let answers = is_success(response) || (!has_success && response.status == "default");
        if let Some((media_type, schema)) = response.content.first().filter(|_| answers) {
            size = DETAIL_SIZE;
            if media_type != "application/json" {
                shown.put("media_type", media_type);
            }
            let flat = schema.map(|id| (id, Flat::of(folder.schemas, &[id])));
            if let Some((id, _)) = flat.filter(|(_, flat)| !flat.sensitive && !flat.file) {
                if !std::mem::replace(&mut outlined, true) {
                    shown.put("outline", &outline::of_response(folder.schemas, id));
                }
                let part = folder.fold(&[id], Direction::Response, &stem);
                shown.put("part", Json::Part(part));
            }
        }
        all.put(&response.status, folder.folds.fit(&stem, shown, size));
    }
    all
}
