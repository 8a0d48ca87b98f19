//! Requests that have arrived and not begun. A client can open a thousand streams faster than they are looked at.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

/// How many requests of all connections may be in one lobby. Each takes about 3 KiB.
const CAPACITY: usize = 4096;

/// Counts those who hold a [`Place`].
#[derive(Default)]
pub(crate) struct Lobby(Arc<()>);

pub(crate) struct Place {
    _counted: Arc<()>,
}

impl Lobby {
    pub(crate) fn enter(&self) -> Place {
        Place { _counted: self.0.clone() }
    }

    pub(crate) fn is_full(&self) -> bool {
        Arc::strong_count(&self.0) > CAPACITY
    }

    /// Runs `connection`, but lets other tasks go first while the lobby is full. Those in it must wait for nothing else.
    pub(crate) async fn pace<T>(&self, connection: impl Future<Output = T>) -> T {
        let mut connection = pin!(connection);
        poll_fn(|context| {
            if self.is_full() {
                context.waker().wake_by_ref();
                return Poll::Pending;
            }
            connection.as_mut().poll(context)
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn no_connection_is_read_while_the_lobby_is_full() {
        let lobby = Lobby::default();
        let mut places = Vec::from_iter((0..CAPACITY).map(|_| lobby.enter()));
        assert_eq!(lobby.pace(async { 1 }).now_or_never(), None);
        places.pop();
        assert_eq!(lobby.pace(async { 1 }).now_or_never(), Some(1));
    }
}
