//! Real processes, and what is done to them.

mod process;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use futures_util::future::try_join_all;
use rustix::process::Signal;
use skeg_client::{Client, Config};
use skeg_test_etcd::EtcdCluster;
use tokio::process::Command;
use tokio::time::{Instant, sleep};

use self::process::Process;
use crate::Tally;
use crate::api::{PATIENCE, Servers};

const MEMBERS: usize = 3;
/// Short enough for several elections in a run.
const ELECTIONS: &[&str] = &["--heartbeat-interval=30", "--election-timeout=150"];

/// What is started.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Topology {
    /// One server with a store on disk.
    Disk,
    /// Three servers, and three members of the etcd in $SKEG_TEST_ETCD or on the PATH.
    Etcd,
}

/// The processes of one run. Dropping it kills them.
pub struct Cluster {
    servers: Vec<Server>,
    etcd: Option<EtcdCluster>,
}

struct Server {
    process: Process,
    kubeconfig: PathBuf,
    /// On etcd, a server refuses to start during an election, and its supervisor tries again.
    may_refuse: bool,
}

impl Cluster {
    /// Starts the binary `skeg`, with its data and logs in `folder`.
    pub async fn start(skeg: &Path, topology: Topology, folder: &Path) -> Result<(Self, Servers)> {
        let (count, etcd) = match topology {
            Topology::Disk => (1, None),
            Topology::Etcd => (3, Some(EtcdCluster::start(MEMBERS, ELECTIONS).context("there is no etcd")?)),
        };
        let spawn = |index| {
            let (home, mut command) = (folder.join(format!("skeg-{index}")), Command::new(skeg));
            command.args(["serve", "--secure-port=0", "--data-dir"]).arg(&home);
            if let Some(mut urls) = etcd.as_ref().map(EtcdCluster::urls) {
                // Each prefers another member.
                urls.rotate_left(index);
                command.args(["--etcd-servers", &urls.join(",")]);
            }
            let process = Process::spawn(command, home.with_extension("log"))?;
            Ok(Server { process, kubeconfig: home.join("kubeconfig"), may_refuse: etcd.is_some() })
        };
        let mut servers = (0..count).map(spawn).collect::<Result<Vec<_>>>()?;
        let clients = try_join_all(servers.iter_mut().map(Server::ready)).await?;
        Ok((Self { servers, etcd }, Servers::prepare(clients).await?))
    }

    /// Kills and pauses servers, and meanwhile members, until there have been so many `answers`.
    /// All of them run when it returns.
    pub async fn disturb(&mut self, reachable: &Servers, rng: &mut Rng, answers: usize) -> Result<Tally> {
        let (mut tally, of_members) = tokio::try_join!(
            disturb_servers(&mut self.servers, reachable, rng.fork(), answers),
            disturb_members(self.etcd.as_mut(), reachable, rng.fork(), answers),
        )?;
        tally.merge(of_members);
        Ok(tally)
    }

    /// Fails if a server has ended of its own accord.
    pub fn check(&mut self) -> Result<()> {
        self.servers.iter_mut().try_for_each(|server| server.process.check())
    }
}

impl Server {
    /// A server writes its kubeconfig once it is ready.
    async fn ready(&mut self) -> Result<Client> {
        let deadline = Instant::now() + PATIENCE;
        while !self.kubeconfig.exists() {
            match self.process.check() {
                Err(_) if self.may_refuse => self.process.restart()?,
                outcome => outcome?,
            }
            ensure!(Instant::now() < deadline, "{} was never written", self.kubeconfig.display());
            sleep(Duration::from_millis(10)).await;
        }
        Ok(Client::new(Config::from_kubeconfig(&self.kubeconfig)?).await?)
    }
}

async fn disturb_servers(servers: &mut [Server], reachable: &Servers, mut rng: Rng, answers: usize) -> Result<Tally> {
    let mut tally = Tally::default();
    while reachable.answers() < answers {
        reachable.answered(rng.usize(20..120)).await?;
        let index = rng.usize(..servers.len());
        let server = &mut servers[index];
        let (is_paused, is_killed) = [(false, true), (false, true), (true, false), (true, true)][rng.usize(..4)];
        if is_paused {
            server.process.signal(Signal::STOP)?;
            rest(&mut rng, 50..600).await;
            server.process.signal(Signal::CONT)?;
            tally.add("server pauses", 1);
        }
        if is_killed {
            // Requests pile up during a pause, so a kill just after one meets many that are half done.
            rest(&mut rng, 0..8).await;
            reachable.died(index);
            server.process.kill().await?;
            fs::remove_file(&server.kubeconfig)?;
            server.process.restart()?;
            reachable.returned(index, server.ready().await?);
            tally.add("server kills", 1);
        }
    }
    Ok(tally)
}

async fn disturb_members(
    etcd: Option<&mut EtcdCluster>,
    reachable: &Servers,
    mut rng: Rng,
    answers: usize,
) -> Result<Tally> {
    let mut tally = Tally::default();
    let Some(etcd) = etcd else { return Ok(tally) };
    while reachable.answers() < answers {
        reachable.answered(rng.usize(30..170)).await?;
        // Now and then the quorum goes too.
        let (count, is_killed) = (if rng.u8(..5) == 0 { 2 } else { 1 }, rng.bool());
        let victims = rng.choose_multiple(0..MEMBERS, count);
        victims.iter().for_each(|victim| if is_killed { etcd.kill(*victim) } else { etcd.pause(*victim) });
        rest(&mut rng, 100..600).await;
        victims.iter().for_each(|victim| if is_killed { etcd.launch(*victim) } else { etcd.resume(*victim) });
        tally.add(if is_killed { "etcd kills" } else { "etcd pauses" }, count);
    }
    Ok(tally)
}

async fn rest(rng: &mut Rng, millis: Range<u64>) {
    sleep(Duration::from_millis(rng.u64(millis))).await;
}
