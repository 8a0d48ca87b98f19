//! Real etcd clusters on loopback, for skeg's own tests. Whatever goes wrong is a panic.
//!
//! They run the `etcd` on the `PATH`, and without one a test says that it is skipped. If `SKEG_TEST_ETCD` is set, it
//! names the program, and nothing is skipped.

mod relay;

use std::fs::{self, File};
use std::io::{self, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU16, Ordering};
use std::time::{Duration, Instant};
use std::{env, thread};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

pub use self::relay::{Network, Relay};

const VARIABLE: &str = "SKEG_TEST_ETCD";
const READY: &str = "ready to serve client requests";

/// A cluster whose members are numbered from 0. Dropping it kills them.
pub struct EtcdCluster {
    members: Vec<Member>,
    _folder: TempDir,
}

struct Member {
    url: String,
    command: Command,
    data: PathBuf,
    log: PathBuf,
    process: Option<Child>,
}

impl EtcdCluster {
    /// Starts `size` members, each with these `flags` too, and waits until they serve. `None` if there is no etcd.
    pub fn start(size: usize, flags: &[&str]) -> Option<Self> {
        let (program, folder) = (program()?, tempfile::tempdir().expect("a temporary folder"));
        let scheme = if flags.iter().any(|flag| flag.starts_with("--cert-file")) { "https" } else { "http" };
        let peers = Vec::from_iter((0..size).map(|_| format!("http://127.0.0.1:{}", free_port())));
        let everyone = Vec::from_iter(peers.iter().enumerate().map(|(name, url)| format!("{name}={url}"))).join(",");
        let member = |(name, peer): (usize, &String)| {
            let (url, data) = (format!("{scheme}://127.0.0.1:{}", free_port()), folder.path().join(name.to_string()));
            let mut command = Command::new(&program);
            command.args(["--name", &name.to_string(), "--initial-cluster", &everyone]).arg("--data-dir").arg(&data);
            command.args(["--listen-client-urls", &url, "--advertise-client-urls", &url]);
            command.args(["--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer]);
            // A lone member has nobody to wait for before it elects itself.
            command.args(["--heartbeat-interval=10", "--election-timeout=100"].iter().filter(|_| size == 1));
            command.args(flags);
            Member { url, command, log: data.with_extension("log"), data, process: None }
        };
        let mut cluster = Self { members: peers.iter().enumerate().map(member).collect(), _folder: folder };
        (0..size).for_each(|member| cluster.launch(member));
        (0..size).for_each(|member| cluster.wait_for_log(member, READY));
        Some(cluster)
    }

    /// The members' client URLs.
    pub fn urls(&self) -> Vec<String> {
        self.members.iter().map(|member| member.url.clone()).collect()
    }

    /// Sends SIGKILL.
    pub fn kill(&mut self, member: usize) {
        if let Some(mut process) = self.members[member].process.take() {
            process.kill().and_then(|()| process.wait()).expect("etcd should stop");
        }
    }

    /// Kills a member, and deletes its data.
    pub fn erase(&mut self, member: usize) {
        self.kill(member);
        fs::remove_dir_all(&self.members[member].data).expect("etcd should have data");
    }

    /// Starts a member again. It serves as soon as it has a quorum.
    pub fn launch(&mut self, member: usize) {
        self.kill(member);
        let Member { command, log, process, .. } = &mut self.members[member];
        let started = File::create(log).and_then(|log| command.stderr(log).spawn());
        *process = Some(started.unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program())));
    }

    /// Sends SIGSTOP.
    pub fn pause(&self, member: usize) {
        self.signal(member, Signal::STOP);
    }

    /// Sends SIGCONT.
    pub fn resume(&self, member: usize) {
        self.signal(member, Signal::CONT);
    }

    fn signal(&self, member: usize, signal: Signal) {
        let process = self.members[member].process.as_ref().expect("the member should be running");
        kill_process(Pid::from_child(process), signal).expect("a child can be signalled");
    }

    /// What a member has logged since it was last started.
    pub fn log(&self, member: usize) -> String {
        String::from_utf8_lossy(&fs::read(&self.members[member].log).expect("etcd should have a log")).into()
    }

    fn wait_for_log(&mut self, member: usize, words: &str) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !self.log(member).contains(words) {
            let is_running = self.members[member].process.as_mut().is_some_and(|it| matches!(it.try_wait(), Ok(None)));
            assert!(is_running && Instant::now() < deadline, "etcd did not start:\n{}", self.log(member));
            thread::sleep(Duration::from_millis(10));
        }
    }
}

impl Drop for EtcdCluster {
    fn drop(&mut self) {
        (0..self.members.len()).for_each(|member| self.kill(member));
    }
}

fn program() -> Option<PathBuf> {
    let on_path = || env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join("etcd")).find(|it| it.is_file());
    let found = env::var_os(VARIABLE).map(PathBuf::from).or_else(on_path);
    if found.is_none() {
        let test = thread::current().name().unwrap_or_default().to_owned();
        // Unlike `eprintln!`, this is not captured by the test harness.
        writeln!(io::stderr(), "SKIPPED on etcd, which is neither on the PATH nor in {VARIABLE}: {test}").ok();
    }
    found
}

/// The system never gives these out for port 0, so nothing takes one while its member is down.
fn free_port() -> u16 {
    static NEXT: LazyLock<AtomicU16> = LazyLock::new(|| fastrand::u16(10_000..28_000).into());
    loop {
        let port = NEXT.fetch_add(1, Ordering::Relaxed);
        if TcpListener::bind(("127.0.0.1", port)).is_ok() {
            return port;
        }
    }
}
