//! The demo API's server, with one handwritten tool beside the generated ones.

use rmcp::handler::server::common::Extension;
use rmcp::handler::server::router::tool::{CallToolHandlerExt, ToolRouter};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::ToolAnnotations;
use wholeapi::{Server, Session};

wholeapi::include_api!();

pub fn server() -> Server {
    let tool = monthly_payment
        .name("monthly_payment")
        .description("Work out the monthly payment for a vehicle, without interest.")
        .parameters::<Loan>()
        .annotation(ToolAnnotations::new().read_only(true));
    Server::new(&API).with_tools((), ToolRouter::new().with_route(tool))
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Loan {
    /// The vehicle's uuid.
    vehicle_id: String,
    /// How many payments there are.
    months: std::num::NonZeroU64,
}

#[derive(serde::Deserialize)]
struct Vehicle {
    price: u64,
}

/// The session calls the API as whoever called this tool, so it can do only what they can.
async fn monthly_payment(
    Extension(session): Extension<Session>,
    Parameters(loan): Parameters<Loan>,
) -> Result<String, String> {
    // If the pinned document renames `id` or requires more, this line stops compiling.
    let reply = session.send(api::VehicleGet { id: &loan.vehicle_id }).await?;
    let vehicle: Vehicle = serde_json::from_str(&reply.body).map_err(|error| error.to_string())?;
    Ok(format!("${} a month", vehicle.price.div_ceil(loan.months.get())))
}
