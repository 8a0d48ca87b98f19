//! Waiting until nothing is left to do.

use std::time::Duration;

use parking_lot::Mutex;
use skeg_runtime::queue::Stage;
use skeg_runtime::{Informers, Running};
use skeg_store::Revision;
use tokio::time::sleep;

use crate::cluster::Backend;
use crate::controllers::Tally;
use crate::{Error, Result, TestCluster};

const PATIENCE: Duration = Duration::from_secs(60);
/// A first list that is refused this often in a row is taken to be refused for good.
const MAX_REFUSALS: u32 = 4;
/// Only the speed of `settled` depends on these, and never its answer.
const OWN_PAUSE: Duration = Duration::from_millis(1);
const REAL_PAUSE: Duration = Duration::from_millis(20);

/// If this is the same before and after a look at the caches and the queues, nothing has slipped between them.
#[derive(PartialEq)]
struct Activity {
    /// Unknown on a real cluster, where others keep it moving.
    revision: Option<u64>,
    writes: u64,
    reconciles: u64,
}

impl TestCluster {
    /// Waits until every cache is current, and no controller has anything to do, the server's own included.
    ///
    /// A reconcile that fails is repeated at once. One that has asked for a later time is not waited for: see
    /// [`advance`](Self::advance). A real cluster's own controllers are not waited for either.
    ///
    /// # Errors
    ///
    /// [`Error::Unsettled`] names the key that has been reconciled 1,000 times or has failed 50 times in a row, the
    /// list that is refused, or whatever is still going on after a minute.
    pub async fn settled(&self) -> Result<()> {
        self.settled_within(PATIENCE).await
    }

    /// Like [`settled`](Self::settled), with another limit than a minute.
    pub async fn settled_within(&self, patience: Duration) -> Result<()> {
        self.tally.send_modify(Tally::reset);
        let (mut tallies, obstacle) = (self.tally.subscribe(), Mutex::new("objects keep changing".to_owned()));
        let endless = async { tallies.wait_for(|tally| tally.endless.is_some()).await.ok()?.endless.clone() };
        let why = tokio::select! {
            biased;
            Some(why) = endless => why,
            outcome = self.come_to_rest(&obstacle) => return outcome,
            why = self.refused_list() => why,
            () = sleep(patience) => format!("after {patience:?}, {}{}", obstacle.lock(), self.tally.borrow().busiest()),
        };
        Err(Error::Unsettled(why))
    }

    /// Settles, moves the clock of the controllers' queues forward, and settles again.
    ///
    /// Each requeue that falls due runs once. Timestamps and tokio's timers stay as they are.
    pub async fn advance(&self, time: Duration) -> Result<()> {
        self.settled().await?;
        self.managers.lock().iter().for_each(|manager| manager.advance(time));
        self.settled().await
    }

    async fn come_to_rest(&self, obstacle: &Mutex<String>) -> Result<()> {
        // An informer whose watch was cut would otherwise look current before it has come back.
        if let Backend::Own(own) = &self.backend {
            own.server.tick().await;
        }
        loop {
            let before = self.activity().await;
            match self.obstacle(before.revision).await? {
                None if self.activity().await == before => return Ok(()),
                None => {}
                Some(found) => *obstacle.lock() = found,
            }
            sleep(if self.is_real() { REAL_PAUSE } else { OWN_PAUSE }).await;
        }
    }

    async fn activity(&self) -> Activity {
        let revision = match &self.backend {
            Backend::Own(own) => {
                let revision = own.server.idle().await;
                own.bookmarks.send_replace(Revision(revision));
                Some(revision)
            }
            Backend::Real(_) => None,
        };
        Activity { revision, writes: self.tap.writes(), reconciles: self.tally.borrow().total }
    }

    /// Caches come first: one that is current has put the keys of all its changes in the queues.
    async fn obstacle(&self, revision: Option<u64>) -> Result<Option<String>> {
        let ended = self.managers.lock().extract_if(.., |manager| manager.has_ended()).next();
        if let Some(manager) = ended {
            manager.stop().await?;
        }
        for informers in self.all_informers() {
            let behind = match revision {
                Some(revision) => informers.behind(revision),
                None => informers.behind_lists(&self.installer).await?,
            };
            if !behind.is_empty() {
                return Ok(Some(format!("the cache of {} is behind", behind.join(" and of "))));
            }
        }
        let managers = self.managers.lock();
        let busy = || managers.iter().find(|manager| !manager.is_idle()).map(occupation);
        Ok(busy().or_else(|| {
            managers.iter().for_each(Running::retry_now);
            busy()
        }))
    }

    fn all_informers(&self) -> Vec<Informers> {
        let managers = self.managers.lock();
        let own =
            managers.iter().map(Running::informers).filter(|informers| !informers.is_shared_with(&self.informers));
        own.chain([&self.informers]).cloned().collect()
    }

    /// Tells of a missing CRD or permission at once, where a controller would wait for it.
    async fn refused_list(&self) -> String {
        loop {
            for informers in self.all_informers() {
                let mut refusals = 0;
                while let Err(error) = informers.synced().await {
                    refusals += 1;
                    if refusals == MAX_REFUSALS {
                        return error.to_string();
                    }
                }
            }
            sleep(REAL_PAUSE).await;
        }
    }
}

fn occupation(manager: &Running) -> String {
    let pending = manager.pending().into_iter().filter(|it| matches!(it.stage, Stage::Taken | Stage::Ready));
    match pending.min_by_key(|it| it.stage != Stage::Taken) {
        Some(it) => format!("{} in the controller {:?} is being reconciled", it.key, it.controller),
        None if manager.has_started() => "an Event is being sent".into(),
        None => "a manager has not started its controllers".into(),
    }
}
