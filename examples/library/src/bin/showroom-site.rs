//! The server at `/assistant/mcp` in an application that has pages of its own.
//!
//! `showroom-site 127.0.0.1:8080 --base-url URL`: the address, then any options of a server.

use axum::Router;
use axum::routing::get;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let address = arguments.next().ok_or("name an address to listen on")?;
    let public_url = format!("http://{address}/assistant");
    let options = ["--auth", "key", "--public-url", &public_url].map(String::from);
    let hosted = wholeapi::hosted(showroom::server(), options.into_iter().chain(arguments))?;

    let application = Router::new().route("/", get("Welcome to the showroom")).merge(hosted.router());
    axum::serve(tokio::net::TcpListener::bind(&address).await?, application)
        .with_graceful_shutdown(async { drop(tokio::signal::ctrl_c().await) })
        .await?;
    hosted.finish().await;
    Ok(())
}
