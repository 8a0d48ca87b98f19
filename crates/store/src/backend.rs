use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use parking_lot::{Condvar, Mutex, RwLock};
use tokio::sync::Notify;

use crate::queue::{Batch, Queue};
use crate::state::State;
use crate::transaction::{Commit, Write};
use crate::{Revision, StorageError};

/// How long concurrent writers are given to join the next batch, for each that was in the last. On a fast disk batches
/// would otherwise stay tiny, and each costs a sync and two thread wake-ups. A lone writer never waits.
const GATHERING: Duration = Duration::from_micros(125);
const LONGEST_GATHERING: Duration = Duration::from_millis(1);

/// Makes commits durable.
pub(crate) trait Backend: Send + 'static {
    /// Returns once `commits` would survive a loss of power. `state` holds every commit before them.
    fn save(&mut self, commits: &[Commit], state: &RwLock<State>) -> io::Result<()>;
}

/// The way from an admitted transaction to a visible one. The queue is always locked before the state.
pub(crate) struct Pipeline {
    pub queue: Mutex<Queue>,
    pub state: Arc<RwLock<State>>,
    /// Signalled when the queue gains a waiter or is closed.
    pub work: Condvar,
    /// Signalled when the state's revision rises.
    pub advanced: Notify,
}

impl Pipeline {
    pub(crate) fn new(state: State) -> Arc<Self> {
        let state = Arc::new(RwLock::new(state));
        Arc::new(Self { queue: Mutex::default(), state, work: Condvar::new(), advanced: Notify::new() })
    }

    /// Saves batch after batch, until the queue is closed and empty.
    pub(crate) fn run(&self, mut backend: impl Backend) {
        while let Some(Batch { commits, mut waiters }) = self.next_batch() {
            let outcome = self.save(&mut backend, &commits);
            if let Err(failure) = &outcome {
                tracing::error!("{failure}");
                waiters.extend(self.queue.lock().abandon(failure.clone()).waiters);
            }
            for waiter in waiters {
                // A waiter that has hung up changes nothing.
                waiter.send(outcome.clone()).ok();
            }
            if commits.len() > 1 {
                thread::sleep(LONGEST_GATHERING.min(GATHERING * commits.len() as u32));
            }
        }
    }

    fn next_batch(&self) -> Option<Batch> {
        let mut queue = self.queue.lock();
        self.work.wait_while(&mut queue, |queue| !queue.has_waiters() && !queue.closed);
        queue.has_waiters().then(|| queue.take())
    }

    fn save(&self, backend: &mut impl Backend, commits: &[Commit]) -> Result<(), StorageError> {
        if let Some(last) = commits.last() {
            backend.save(commits, &self.state).map_err(|error| StorageError::Io(error.into()))?;
            self.publish(commits);
            self.queue.lock().published(last.revision);
        }
        Ok(())
    }

    pub(crate) fn publish(&self, commits: &[Commit]) {
        let wakeups = self.state.write().apply(commits);
        wakeups.send();
        self.advanced.notify_waiters();
    }

    /// Goes to `revision`, at which there were these `objects`, without the changes in between.
    pub(crate) fn reset(&self, revision: Revision, objects: &[Write]) {
        let wakeups = self.state.write().reset(revision, objects);
        wakeups.send();
        self.advanced.notify_waiters();
    }

    pub(crate) async fn reach(&self, revision: Revision) {
        loop {
            let advanced = self.advanced.notified();
            if self.state.read().revision >= revision {
                return;
            }
            advanced.await;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::sync::mpsc;

    use futures_util::FutureExt;

    use super::*;
    use crate::{CommitError, Guard, Key, Limits, Scope, Store, Transaction};

    /// A backend that reports the size of each batch, and then waits to be told how its sync went.
    struct Held(mpsc::Sender<usize>, mpsc::Receiver<io::Result<()>>);

    impl Backend for Held {
        fn save(&mut self, commits: &[Commit], _: &RwLock<State>) -> io::Result<()> {
            self.0.send(commits.len()).ok();
            self.1.recv().unwrap_or(Ok(()))
        }
    }

    fn held() -> (Store, mpsc::Receiver<usize>, mpsc::Sender<io::Result<()>>) {
        let ((begin, began), (finish, finished)) = (mpsc::channel(), mpsc::channel());
        let state = State::new(Revision(10), Limits::default());
        (Store::backed(state, Held(begin, finished)).unwrap(), began, finish)
    }

    fn key(name: &str) -> Key {
        Key::new("pods", "default", name)
    }

    fn put(name: &str, guards: &[Guard]) -> Transaction {
        Transaction { guards: guards.to_vec(), writes: vec![(key(name), Some(vec![1]))] }
    }

    /// Submits a transaction, and hangs up.
    fn submit(store: &Store, transaction: Transaction) {
        assert!(store.commit(transaction).now_or_never().is_none());
    }

    #[tokio::test]
    async fn a_commit_is_invisible_until_durable_and_outlives_its_future() {
        let (store, began, finish) = held();
        let mut watcher = store.watch(Scope::all("pods"), Revision(10)).unwrap();
        submit(&store, put("a", &[]));
        began.recv().unwrap();
        assert_eq!((store.revision(), store.get(&key("a"))), (Revision(10), None));
        assert!(watcher.next(&mut Vec::new()).now_or_never().is_none());

        finish.send(Ok(())).unwrap();
        watcher.next(&mut Vec::new()).await.unwrap();
        assert_eq!(store.get(&key("a")).unwrap().revision(), Revision(11));
    }

    #[tokio::test]
    async fn commits_that_arrive_during_a_sync_share_the_next() {
        let (store, began, finish) = held();
        submit(&store, put("a", &[]));
        assert_eq!(began.recv(), Ok(1));
        ["b", "c", "d"].into_iter().for_each(|name| submit(&store, put(name, &[])));
        drop(finish);
        assert_eq!(began.recv(), Ok(3));
    }

    #[tokio::test]
    async fn a_guard_sees_an_unsynced_write_and_fails_only_once_it_is_visible() {
        for guard in [Guard::Absent(key("a")), Guard::Empty(Scope::all("pods"))] {
            let (store, began, finish) = held();
            submit(&store, put("a", &[]));
            began.recv().unwrap();
            let mut refused = pin!(store.commit(put("b", &[Guard::At(key("a"), Revision(11)), guard])));
            assert!(refused.as_mut().now_or_never().is_none());

            drop(finish);
            assert!(matches!(refused.await, Err(CommitError::Guard(1))));
            assert!(store.get(&key("a")).is_some());
        }
    }

    #[tokio::test]
    async fn a_guard_sees_an_unsynced_delete() {
        let (store, began, finish) = held();
        finish.send(Ok(())).unwrap();
        store.commit(put("a", &[])).await.unwrap();
        submit(&store, Transaction { guards: vec![], writes: vec![(key("a"), None)] });
        assert_eq!(began.iter().take(2).count(), 2);
        submit(&store, put("b", &[Guard::Absent(key("a")), Guard::Empty(Scope::all("pods"))]));

        drop(finish);
        store.close().await;
        assert!(store.get(&key("b")).is_some());
    }

    #[tokio::test]
    async fn a_failed_sync_acknowledges_nothing_that_depended_on_it() {
        let (store, began, finish) = held();
        let mut first = pin!(store.commit(put("a", &[])));
        assert!(first.as_mut().now_or_never().is_none());
        began.recv().unwrap();
        let mut second = pin!(store.commit(put("b", &[Guard::At(key("a"), Revision(11))])));
        assert!(second.as_mut().now_or_never().is_none());

        finish.send(Err(io::ErrorKind::StorageFull.into())).unwrap();
        assert!(matches!(first.await, Err(CommitError::Storage(_))));
        assert!(matches!(second.await, Err(CommitError::Storage(_))));
        assert_eq!((store.get(&key("a")), store.get(&key("b"))), (None, None));
        assert!(store.health().is_err());

        drop(finish);
        store.commit(put("a", &[Guard::Absent(key("a"))])).await.unwrap();
        assert!(store.health().is_ok());
    }
}
