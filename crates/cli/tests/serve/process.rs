use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use crate::api::Api;

/// A folder that is both the working directory and the home of the servers started in it.
pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub(crate) fn skeg(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skeg"));
        command.args(arguments).current_dir(&self.0).env("HOME", self.0.path());
        command.env_remove("KUBECONFIG").stdout(Stdio::piped());
        command
    }

    /// `skeg serve` on a free port, unless `flags` name another.
    pub(crate) fn command(&self, flags: &[&str]) -> Command {
        self.skeg(&[&["serve", "--secure-port=0"], flags].concat())
    }

    /// `skeg snapshot`, and its message if it fails.
    pub(crate) fn snapshot(&self, arguments: &[&str]) -> Result<(), String> {
        outcome(self.skeg(&["snapshot"]).args(arguments)).map(drop)
    }

    pub(crate) fn serve(&self, flags: &[&str]) -> Running {
        Running::start(&mut self.command(flags))
    }

    /// The message of a server that must fail to start, and must change no existing file.
    pub(crate) fn refusal(&self, flags: &[&str]) -> String {
        let before = files(self.0.path());
        let mut child = self.command(flags).stderr(Stdio::piped()).spawn().unwrap();
        if exported(&mut child).is_some() {
            child.kill().unwrap();
        }
        let output = child.wait_with_output().unwrap();
        assert!(matches!(output.status.code(), Some(1 | 2)), "{flags:?}: {output:?}");
        for (path, bytes) in before {
            assert!(fs::read(&path).unwrap() == bytes, "{flags:?} changed {}", path.display());
        }
        String::from_utf8(output.stderr).unwrap()
    }
}

/// What a command prints, or its message if it fails.
pub(crate) fn outcome(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn files(path: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => [(path.into(), fs::read(path).unwrap())].into(),
    }
}

/// Waits for the line to export, and reads it as a shell would.
fn exported(child: &mut Child) -> Option<PathBuf> {
    let mut lines = BufReader::new(child.stdout.take()?).lines().map(Result::unwrap);
    let [_, assignment] = &shlex::split(&lines.find(|line| line.starts_with("export "))?)?[..] else { return None };
    assignment.strip_prefix("KUBECONFIG=").map(Into::into)
}

/// A server that is ready. Dropping it sends SIGKILL.
pub(crate) struct Running {
    pub child: Child,
    pub kubeconfig: PathBuf,
    pub admin: Api,
}

impl Running {
    pub(crate) fn start(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        let kubeconfig = exported(&mut child).expect("the server should start");
        Self { child, admin: Api::new(&fs::read_to_string(&kubeconfig).unwrap()), kubeconfig }
    }

    pub(crate) async fn stop(mut self, signal: Signal) -> ExitStatus {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        tokio::task::spawn_blocking(move || self.child.wait().unwrap()).await.unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}
