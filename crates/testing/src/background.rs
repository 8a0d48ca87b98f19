//! A loopback port with a thread of its own, so that it answers while the test's thread is blocked.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::{io, thread};

use tokio_util::sync::{CancellationToken, DropGuard, WaitForCancellationFutureOwned};

pub(crate) const LOOPBACK: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

/// Dropping this closes the port.
pub(crate) struct Background {
    pub(crate) address: SocketAddr,
    _open: DropGuard,
}

impl Background {
    /// `bind` is given the signal to stop, and returns the address with the work of serving it.
    pub(crate) fn serve<F: Future<Output = ()> + Send + 'static>(
        bind: impl FnOnce(WaitForCancellationFutureOwned) -> io::Result<(SocketAddr, F)>,
    ) -> io::Result<Self> {
        let (runtime, closed) =
            (tokio::runtime::Builder::new_current_thread().enable_all().build()?, CancellationToken::new());
        let bound = {
            let _context = runtime.enter();
            bind(closed.clone().cancelled_owned())
        };
        // A runtime cannot be dropped within another, so even a failure sends it to the thread.
        let (address, serving) =
            bound.map_or_else(|error| (Err(error), None), |(address, serving)| (Ok(address), Some(serving)));
        thread::Builder::new().name("skeg-test-port".into()).spawn(move || serving.map(|it| runtime.block_on(it)))?;
        Ok(Self { address: address?, _open: closed.drop_guard() })
    }
}
