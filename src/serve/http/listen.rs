//! `--http`: accepts connections, a bounded number at a time, and lets their requests finish at the end.

use std::future::pending;
use std::net::SocketAddr;
use std::pin::pin;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderValue, header};
use futures_util::TryFutureExt;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::Semaphore;
use url::Url;

use super::error::Error;
use super::settings::HttpSettings;
use super::{Hosted, observe};
use crate::request::Compiled;
use crate::serve::log::{Log, or_null};
use crate::serve::open_files;
use crate::serve::settings::Settings;
use crate::serve::signals::Signals;

/// Further connections wait in the kernel's queue.
const MAX_CONNECTIONS: u32 = 4096;
/// The open files that are not connections: those of the store, mostly.
const OTHER_FILES: u64 = 64;
const MAX_HEADER_BYTES: usize = 32 * 1024;

/// Serves on every core until the process is asked to stop.
pub(in crate::serve) fn serve(
    api: &'static Compiled,
    server: &Settings,
    settings: &HttpSettings,
) -> Result<ExitCode, Error> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = Log::Json.during(|| runtime.block_on(listen(api, server, settings)));
    runtime.shutdown_background();
    outcome
}

async fn listen(api: &'static Compiled, server: &Settings, settings: &HttpSettings) -> Result<ExitCode, Error> {
    let address = settings.http.ok_or(Error::NoAddress)?;
    let (listener, address) = bind("--http", address)?;
    let own_url = || Url::parse(&format!("http://{address}")).map_err(|_| Error::NoPublicUrl);
    let public_url = settings.public_url.clone().map_or_else(own_url, Ok)?;
    let hosted = Hosted::new(api, server, settings, &public_url)?;
    let (host, patience) = (hosted.host.clone(), settings.read_timeout);

    let mut metrics_address = None;
    if let Some(address) = settings.metrics {
        let (listener, address) = bind("--metrics", address)?;
        tokio::spawn(accept_until(pending::<()>(), listener, observe::metrics(&host), patience));
        metrics_address = Some(address);
    }
    let console = settings.has_console().then(|| host.site.url("/console"));
    let mut signals = Signals::listen()?;
    let url = host.site.resource();
    tracing::info!(%address, url, console = or_null(console), metrics = or_null(metrics_address), "listening");

    let router = hosted.router().merge(observe::probes(&host)).merge(super::pages::front(&host));
    // On a worker, so that connections start on the thread that accepted them.
    let accepting =
        tokio::spawn(async move { (accept_until(signals.next(), listener, router, patience).await, signals) });
    let (open, mut signals) = accepting.await.map_err(std::io::Error::from)?;
    tracing::info!(connections = open.count(), "stopping");
    let finish = async {
        // A client that never reads its answer must not keep the process alive.
        tokio::time::timeout(patience + server.timeout, open.shutdown()).await.ok();
        hosted.finish().await;
    };
    // The first signal lets the calls in flight finish. A second does not.
    tokio::select! {
        () = finish => Ok(ExitCode::SUCCESS),
        () = signals.next() => Ok(ExitCode::from(130)),
    }
}

fn bind(option: &'static str, address: SocketAddr) -> Result<(TcpListener, SocketAddr), Error> {
    let listen = || -> std::io::Result<_> {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this would let another program take the port.
        socket.set_reuseaddr(!cfg!(windows))?;
        socket.bind(address)?;
        let address = socket.local_addr()?;
        // With the usual queue of 128, one caller's burst makes others wait a second to connect.
        Ok((socket.listen(MAX_CONNECTIONS)?, address))
    };
    listen().map_err(|cause| Error::Listen { option, address, cause })
}

/// Serves until `stop`, and returns the connections that are still open.
///
/// A connection is closed once it has taken `patience` to send the headers of its next request.
async fn accept_until(
    stop: impl Future,
    listener: TcpListener,
    router: Router,
    patience: Duration,
) -> GracefulShutdown {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(patience).max_buf_size(MAX_HEADER_BYTES);
    // Each connection may need another to the API.
    let room = open_files::raise_limit().saturating_sub(OTHER_FILES) / 2;
    let places = Arc::new(Semaphore::new(room.clamp(1, MAX_CONNECTIONS.into()) as usize));
    let open = GracefulShutdown::new();
    let mut stop = pin!(stop);
    loop {
        let next = async { (places.clone().acquire_owned().await, accept(&listener).await) };
        let (place, stream) = tokio::select! {
            next = next => next,
            _ = &mut stop => return open,
        };
        let (routes, places) = (TowerToHyperService::new(router.clone()), places.clone());
        let service = service_fn(move |request: hyper::Request<hyper::body::Incoming>| {
            let places = places.clone();
            routes.call(request).map_ok(move |mut response| {
                // An idle connection must not keep those in the queue waiting.
                if places.available_permits() == 0 {
                    response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
                }
                response
            })
        });
        let connection = open.watch(http.serve_connection(TokioIo::new(stream), service));
        // A connection's fault is its client's to notice.
        tokio::spawn(async move { (connection.await.ok(), drop(place)) });
    }
}

async fn accept(listener: &TcpListener) -> TcpStream {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                stream.set_nodelay(true).ok();
                return stream;
            }
            // Most likely out of file descriptors, until a connection closes.
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
    }
}
