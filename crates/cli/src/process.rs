//! The life of a process that serves.

use anyhow::{Context, Result};
use rustix::process::Signal;
use tokio::runtime::Runtime;
use tokio::signal::unix::{SignalKind, signal};

pub(crate) fn run(server: impl Future<Output = Result<()>>) -> Result<()> {
    let runtime = Runtime::new().context("cannot start threads")?;
    let outcome = runtime.block_on(async {
        // A write past the limit on file sizes would kill the process. Once caught, it fails as on a full disk.
        let _caught = signal(SignalKind::from_raw(Signal::XFSZ.as_raw())).context("cannot listen for signals")?;
        server.await
    });
    // The store is closed, so work that is still going on has nothing to save.
    runtime.shutdown_background();
    outcome
}

/// Completes at SIGTERM or SIGINT, which are caught from this call on.
pub(crate) fn termination() -> Result<impl Future<Output = ()>> {
    let catch = |kind| signal(kind).context("cannot listen for signals");
    let (mut terminate, mut interrupt) = (catch(SignalKind::terminate())?, catch(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}
