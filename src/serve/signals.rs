//! The signals that ask a server to stop.

#[cfg(unix)]
use tokio::signal::unix::{Signal, SignalKind, signal};

/// From when it is made, these signals no longer end the process by themselves.
#[cfg(unix)]
pub(crate) struct Signals {
    interrupt: Signal,
    terminate: Signal,
    hangup: Option<Signal>,
}

#[cfg(unix)]
impl Signals {
    pub fn listen() -> std::io::Result<Signals> {
        Ok(Signals {
            interrupt: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
            hangup: (!is_under_nohup()).then(|| signal(SignalKind::hangup())).transpose()?,
        })
    }

    /// Ends at the next signal. Only the first can be a hangup: a closing terminal may send two,
    /// and the second is nobody's wish to cut a write short.
    pub async fn next(&mut self) {
        let mut hangup = self.hangup.take();
        tokio::select! {
            _ = self.interrupt.recv() => {}
            _ = self.terminate.recv() => {}
            Some(()) = async { hangup.as_mut()?.recv().await } => {}
        }
    }
}

/// Whether the process was started with hangups ignored, so that it outlives its terminal.
#[cfg(unix)]
fn is_under_nohup() -> bool {
    // SAFETY: all zeroes are a valid `sigaction`, and with no new action the call only fills in the present one.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut present) == 0 && present.sa_sigaction == libc::SIG_IGN
    }
}

/// From when it is made, Ctrl-C no longer ends the process by itself.
#[cfg(windows)]
pub(crate) struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    pub fn listen() -> std::io::Result<Signals> {
        tokio::signal::windows::ctrl_c().map(Signals)
    }

    /// Ends at the next Ctrl-C.
    pub async fn next(&mut self) {
        self.0.recv().await;
    }
}
