//! Real processes, and what is done to them.

mod etcd;
mod process;

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use fastrand::Rng;
use futures_util::future::try_join_all;
use rustix::process::Signal;
use skeg_client::{Client, Config};
use tokio::process::Command;
use tokio::time::{Instant, sleep};

use self::process::Process;
use crate::api::{PATIENCE, Servers};

/// What is started.
pub enum Topology {
    /// One server with a store on disk.
    Disk,
    /// Three servers, and three members of this etcd binary.
    Etcd(PathBuf),
}

/// The processes of one run. Dropping it kills them.
pub struct Cluster {
    servers: Vec<Server>,
    members: Vec<Process>,
}

struct Server {
    process: Process,
    kubeconfig: PathBuf,
}

/// How often each fault was caused.
type Tally = BTreeMap<&'static str, usize>;

impl Cluster {
    /// Starts the binary `skeg`, with all data and logs in `folder`.
    pub async fn start(skeg: &Path, topology: &Topology, folder: &Path) -> Result<(Self, Servers)> {
        let (members, count, flag) = match topology {
            Topology::Disk => (Vec::new(), 1, None),
            Topology::Etcd(binary) => {
                let (members, urls) = etcd::start(binary, folder)?;
                (members, 3, Some(format!("--etcd-servers={urls}")))
            }
        };
        let spawn = |index| {
            let (home, mut command) = (folder.join(format!("skeg-{index}")), Command::new(skeg));
            command.args(["serve", "--secure-port=0", "--data-dir"]).arg(&home).args(&flag);
            let process = Process::spawn(command, home.with_extension("log"))?;
            Ok(Server { process, kubeconfig: home.join("kubeconfig") })
        };
        let mut servers = (0..count).map(spawn).collect::<Result<Vec<_>>>()?;
        let clients = try_join_all(servers.iter_mut().map(Server::ready)).await?;
        Ok((Self { servers, members }, Servers::prepare(clients).await?))
    }

    /// Kills and pauses servers, and meanwhile members, for `duration`. All of them run when it returns.
    pub async fn disturb(&mut self, reachable: &Servers, rng: &mut Rng, duration: Duration) -> Result<Tally> {
        let end = Instant::now() + duration;
        let (mut tally, of_members) = tokio::try_join!(
            disturb_servers(&mut self.servers, reachable, rng.fork(), end),
            disturb_members(&mut self.members, rng.fork(), end),
        )?;
        tally.extend(of_members);
        Ok(tally)
    }

    /// Fails if a process has ended of its own accord.
    pub fn check(&mut self) -> Result<()> {
        self.servers.iter_mut().map(|server| &mut server.process).chain(&mut self.members).try_for_each(Process::check)
    }
}

impl Server {
    /// A server writes its kubeconfig once it is ready.
    async fn ready(&mut self) -> Result<Client> {
        let deadline = Instant::now() + PATIENCE;
        while !self.kubeconfig.exists() {
            self.process.check()?;
            ensure!(Instant::now() < deadline, "{} was never written", self.kubeconfig.display());
            sleep(Duration::from_millis(10)).await;
        }
        Ok(Client::new(Config::from_kubeconfig(&self.kubeconfig)?).await?)
    }
}

async fn disturb_servers(servers: &mut [Server], reachable: &Servers, mut rng: Rng, end: Instant) -> Result<Tally> {
    let mut tally = Tally::new();
    while Instant::now() < end {
        rest(&mut rng, 150..500).await;
        let index = rng.usize(..servers.len());
        let server = &mut servers[index];
        let (is_paused, is_killed) = [(false, true), (false, true), (true, false), (true, true)][rng.usize(..4)];
        if is_paused {
            server.process.signal(Signal::STOP)?;
            rest(&mut rng, 50..600).await;
            server.process.signal(Signal::CONT)?;
            *tally.entry("server pauses").or_default() += 1;
        }
        if is_killed {
            // Requests pile up during a pause, so a kill just after one meets many that are half done.
            rest(&mut rng, 0..8).await;
            reachable.died(index);
            server.process.kill().await?;
            fs::remove_file(&server.kubeconfig)?;
            server.process.restart()?;
            reachable.returned(index, server.ready().await?);
            *tally.entry("server kills").or_default() += 1;
        }
    }
    Ok(tally)
}

async fn disturb_members(members: &mut [Process], mut rng: Rng, end: Instant) -> Result<Tally> {
    let mut tally = Tally::new();
    while !members.is_empty() && Instant::now() < end {
        rest(&mut rng, 400..900).await;
        rng.shuffle(members);
        // Now and then the quorum goes too.
        let victims = &mut members[..if rng.u8(..5) == 0 { 2 } else { 1 }];
        let is_killed = rng.bool();
        for victim in &mut *victims {
            if is_killed { victim.kill().await? } else { victim.signal(Signal::STOP)? }
        }
        rest(&mut rng, 100..600).await;
        for victim in &mut *victims {
            if is_killed { victim.restart()? } else { victim.signal(Signal::CONT)? }
        }
        *tally.entry(if is_killed { "etcd kills" } else { "etcd pauses" }).or_default() += victims.len();
    }
    Ok(tally)
}

async fn rest(rng: &mut Rng, millis: Range<u64>) {
    sleep(Duration::from_millis(rng.u64(millis))).await;
}
