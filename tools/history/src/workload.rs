//! The clients.

use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use fastrand::Rng;
use futures_util::TryStreamExt;
use futures_util::future::join_all;
use tokio::time::{sleep, timeout};

use crate::api::{self, PATIENCE, Servers, eventually};
use crate::history::{Action, Answer, Expiry, History, Key, Listing, Operation, Revision, Watch, Write};

const CLIENTS: u32 = 6;
const WATCHERS: u32 = 2;
/// Few, so that clients collide.
const KEYS: Key = 3;
/// The longest rest between two requests of a client.
const REST_MILLIS: u64 = 20;
const TIMEOUT: Duration = Duration::from_secs(3);
/// One request in eight gets this. It is shorter than most pauses, so some writes are given up on and happen after all.
const IMPATIENT: Duration = Duration::from_millis(100);
/// How long a watch stays with a server while nobody gets answers.
const STAY: Duration = Duration::from_secs(1);

/// Runs the clients for as long as `faults` runs. Then it writes and lists once more, and waits for the watches to get
/// that far.
pub async fn record(servers: &Servers, rng: &mut Rng, faults: impl Future<Output = Result<()>>) -> Result<History> {
    let run = Run { servers, history: RefCell::default(), numbers: Cell::new(0), stage: Cell::new(Stage::Faults) };
    let clients = join_all((0..CLIENTS).map(|client| run.client(client, rng.fork())));
    let watchers = join_all((CLIENTS..CLIENTS + WATCHERS).map(|client| run.watcher(client, rng.fork())));
    let churn = run.churn(rng.fork());
    let stop = async {
        faults.await?;
        run.stage.set(Stage::Ending);
        anyhow::Ok(())
    };
    let work = async {
        tokio::try_join!(stop, async { Ok(tokio::join!(clients, churn)) })?;
        run.finish(rng).await.context("the cluster did not recover")
    };
    tokio::try_join!(work, async { Ok(watchers.await) })?;
    Ok(History { restarts: servers.restarts(), ..run.history.take() })
}

struct Run<'a> {
    servers: &'a Servers,
    history: RefCell<History>,
    numbers: Cell<u32>,
    stage: Cell<Stage>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Faults,
    Ending,
    /// The last write had this revision, and watches have until this time to show it.
    Ended(Revision, Duration),
}

impl Run<'_> {
    fn number(&self) -> u32 {
        self.numbers.replace(self.numbers.get() + 1)
    }

    /// `None` if the chosen server is dead.
    async fn perform(&self, client: u32, rng: &mut Rng, action: Action) -> Option<Operation> {
        let (server, connection) = self.servers.pick(rng)?;
        let limit = match self.stage.get() {
            Stage::Faults if rng.u8(..8) == 0 => IMPATIENT,
            Stage::Faults => TIMEOUT,
            _ => PATIENCE,
        };
        let called = self.servers.now();
        let answer = api::perform(&connection, action, limit).await;
        if answer != Answer::Unknown {
            self.servers.note_answer();
        }
        let operation = Operation { client, server, called, returned: self.servers.now(), action, answer };
        self.history.borrow_mut().operations.push(operation.clone());
        Some(operation)
    }

    async fn client(&self, client: u32, mut rng: Rng) {
        // The version that this client saw last. It is recent enough for a fair share of conditional writes to win.
        let mut latest = None;
        while self.stage.get() == Stage::Faults {
            let key = rng.u8(..KEYS);
            let action = match (rng.u8(..12), latest) {
                (0, _) => Action::List,
                (1..=3, _) => Action::Write(key, Write::Append(self.number())),
                (4, _) => Action::Write(key, Write::Create(self.number())),
                (5, Some((key, at))) => Action::Write(key, Write::Delete(at)),
                (6..=8, Some((key, at))) => Action::Write(key, Write::Replace(at, self.number())),
                _ => Action::Get(key),
            };
            if let Some(operation) = self.perform(client, &mut rng, action).await {
                latest = operation.versions().first().map(|(key, version)| (*key, version.revision));
            }
            sleep(Duration::from_millis(rng.u64(..REST_MILLIS))).await;
        }
    }

    async fn churn(&self, mut rng: Rng) {
        while self.stage.get() == Stage::Faults {
            if let Some((_, connection)) = self.servers.pick(&mut rng) {
                // It is no part of the history, so it may fail.
                api::churn(&connection, self.number(), TIMEOUT).await.ok();
            }
            timeout(STAY, self.servers.answered(25)).await.ok();
        }
    }

    async fn list(&self, client: u32, rng: &mut Rng) -> Result<Listing> {
        eventually(async || {
            let operation = self.perform(client, rng, Action::List).await;
            operation.as_ref().and_then(Operation::listing).cloned().context("no list was answered")
        })
        .await
    }

    /// The last list shows what became of the writes whose outcome is unknown.
    async fn finish(&self, rng: &mut Rng) -> Result<()> {
        let mut key = KEYS;
        let create = async || {
            key = key.saturating_add(1);
            let operation = self.perform(0, rng, Action::Write(key, Write::Create(self.number()))).await;
            match operation.map(|operation| operation.answer) {
                Some(Answer::Object(version)) => Ok(version.revision),
                other => Err(anyhow!("the last write got {other:?}")),
            }
        };
        let last = eventually(create).await?;
        self.list(0, rng).await?;
        self.stage.set(Stage::Ended(last, self.servers.now() + PATIENCE));
        Ok(())
    }

    /// Lists and watches as an informer does, but moves from server to server.
    async fn watcher(&self, client: u32, mut rng: Rng) {
        while let Ok(from) = self.list(client, &mut rng).await {
            let mut watch = Watch { from, events: Vec::new(), connections: 0, expiry: None };
            while watch.expiry.is_none() && !self.is_over(&watch) {
                let stay = timeout(STAY, self.servers.answered(rng.usize(5..60)));
                tokio::select! {
                    () = self.follow(&mut watch, &mut rng) => {}
                    _ = stay => {}
                }
                sleep(Duration::from_millis(rng.u64(..2 * REST_MILLIS))).await;
            }
            let is_last = watch.expiry.is_none();
            self.history.borrow_mut().watches.push(watch);
            if is_last {
                return;
            }
        }
    }

    fn is_over(&self, watch: &Watch) -> bool {
        matches!(self.stage.get(), Stage::Ended(last, deadline) if watch.position() >= last || self.servers.now() > deadline)
    }

    /// One connection of `watch`.
    async fn follow(&self, watch: &mut Watch, rng: &mut Rng) {
        let Some((server, connection)) = self.servers.pick(rng) else { return };
        watch.connections += 1;
        let read = async {
            let mut events = pin!(api::watch(&connection, watch.position()).await?);
            while let Some(event) = events.try_next().await? {
                watch.events.push(event);
            }
            Ok::<_, skeg_client::Error>(())
        };
        if read.await.is_err_and(|error| error.is_gone()) {
            watch.expiry = Some(Expiry { server, at: self.servers.now() });
        }
    }
}
