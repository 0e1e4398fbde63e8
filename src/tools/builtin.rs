//! `whoami` and `now`, for a config that asks for them.

use std::collections::BTreeSet;
use std::sync::Arc;

use chrono::{SecondsFormat, Utc};
use rmcp::model::Tool;
use serde_json::json;

use super::{Input, read_only_tool};
use crate::call::Answer;
use crate::call::Service;
use crate::call::identity::{self, Member, Refusal};
use crate::table::Api;
use crate::upstream::Caller;

const WHOAMI: &str = "whoami";
const NOW: &str = "now";

pub(super) fn tools(api: &Api) -> impl Iterator<Item = Tool> {
    let whoami = (
        WHOAMI,
        "Who am I",
        "Show the signed-in user, their workspace and role, and the areas that they may write to.",
    );
    let now = (NOW, "Current time", "Show the current time, in UTC and in milliseconds since 1970.");
    let wanted = [api.whoami.then_some(whoami), api.now.then_some(now)].into_iter().flatten();
    let no_arguments = || rmcp::model::object(json!({"type": "object", "properties": {}}));
    wanted.map(move |(name, title, description)| read_only_tool(name, title, description.into(), no_arguments()))
}

pub(super) async fn run(
    service: &Arc<Service>,
    caller: &Arc<Caller>,
    name: &str,
    input: Input,
) -> Option<Result<Answer, Answer>> {
    let tool = tools(service.api).find(|tool| tool.name == name)?;
    Some(match input.finish(&tool.name) {
        Err(refusal) => Err(refusal),
        Ok(()) if name == WHOAMI => whoami(service, caller).await,
        Ok(()) => Ok(now()),
    })
}

fn now() -> Answer {
    let now = Utc::now();
    Answer::success(
        json!({"utc": now.to_rfc3339_opts(SecondsFormat::Millis, true), "timestamp": now.timestamp_millis()})
            .to_string(),
    )
}

async fn whoami(service: &Service, caller: &Caller) -> Result<Answer, Answer> {
    let source = service.api.identity.as_ref().expect("the build offers whoami only with an identity");
    let refused = |refusal: Refusal| Answer::error(refusal.to_string());
    let identity = identity::identify(service, source, caller).await.map_err(refused)?;
    // A person who has yet to choose a workspace is still somebody.
    let member = identity.member(None).ok();
    let writes = caller.catalogue.operations().filter(|operation| operation.writes());
    let whoami = json!({
        "user": {"id": identity.person.id, "name": identity.person.name},
        "workspace": member.as_ref().and_then(|member| member.workspace),
        "role": member.as_ref().map_or(identity.person.role.as_deref(), Member::role),
        "areas": writes.map(|operation| operation.area).collect::<BTreeSet<_>>(),
    });
    Ok(Answer::success(whoami.to_string()))
}
