//! Tells a client that a long call is still running, which keeps it from giving up.

use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;

const INTERVAL: Duration = Duration::from_secs(2);

/// Sends the seconds so far, if the client asked for progress.
pub(super) async fn until_cancelled(context: &RequestContext<RoleServer>) {
    let mut elapsed = Duration::ZERO;
    while tokio::time::timeout(INTERVAL, context.ct.cancelled()).await.is_err() {
        elapsed += INTERVAL;
        if let Some(token) = context.meta.get_progress_token() {
            context.peer.notify_progress(ProgressNotificationParam::new(token, elapsed.as_secs_f64())).await.ok();
        }
    }
}
