//! A handwritten tool for the fixture `typed`, which sends its parameter structs.

use rmcp::handler::server::common::Extension;
use rmcp::handler::server::router::tool::{CallToolHandlerExt, ToolRouter};
use rmcp::model::JsonObject;
use serde_json::json;
use wholeapi::{CallError, Server, Session};

use crate::typed::api::{self, BoatsList, BoatsListSort, BoatsListType};

pub fn server() -> Server {
    Server::new(&crate::typed::API).with_tools((), ToolRouter::new().with_route(send.name("send")))
}

async fn send(Extension(session): Extension<Session>, arguments: JsonObject) -> String {
    let body = json!({"name": null, "crew": []});
    let create = api::Option2 { body2: Some(api::OptionBody::N2), body: &body };
    let outcome = match arguments["case"].as_str().unwrap_or_default() {
        "every type" => {
            let call = BoatsList {
                harbour: 7,
                r#type: Some(BoatsListType::MotorYacht),
                sort: Some(vec![BoatsListSort::MinusName, BoatsListSort::Name]),
                sign: Some("<"),
                length: Some(9.5),
                self_: Some(true),
                n2fa: Some("123"),
            };
            session.send(call).await
        }
        "faults" => session.send(BoatsList { length: Some(f64::NAN), ..BoatsList::new(0) }).await,
        "create" => session.send(create).await,
        "create under a key" => session.send_with_key(create, "again").await,
        "delete" => session.send(api::BoatDelete { id: "7" }).await,
        _ => session.send(crate::crm::api::VehicleGet { id: "7" }).await,
    };
    match outcome {
        Ok(reply) => format!("ok {}", reply.body),
        Err(CallError::Invalid(text)) => format!("invalid {text}"),
        Err(CallError::Refused(text)) => format!("refused {text}"),
        Err(CallError::Held { approval_id, .. }) => format!("held {approval_id}"),
        Err(CallError::Api { status, reply }) => format!("api {status} {}", reply.body),
        Err(CallError::Failed(text)) => format!("failed {text}"),
        Err(CallError::Unknown(text)) => format!("unknown {text}"),
        Err(other) => format!("other {other}"),
    }
}
