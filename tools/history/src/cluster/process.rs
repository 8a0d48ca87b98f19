use std::fs::File;
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process};
use tokio::process::{Child, Command};

/// A program that can be killed and started again. Dropping it kills it.
pub(super) struct Process {
    command: Command,
    log: PathBuf,
    child: Child,
}

impl Process {
    /// What it writes to standard error is appended to `log`.
    pub(super) fn spawn(mut command: Command, log: PathBuf) -> Result<Self> {
        let file = File::options().append(true).create(true).open(&log)?;
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(file).kill_on_drop(true);
        let child = command.spawn().with_context(|| format!("cannot run {:?}", command.as_std().get_program()))?;
        Ok(Self { command, log, child })
    }

    /// Fails if it has ended of its own accord.
    pub(super) fn check(&mut self) -> Result<()> {
        match self.child.try_wait()? {
            Some(status) => bail!("the program that writes {} ended: {status}", self.log.display()),
            None => Ok(()),
        }
    }

    pub(super) fn signal(&mut self, signal: Signal) -> Result<()> {
        self.check()?;
        let id = self.child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        Ok(kill_process(id.context("the process has no id")?, signal)?)
    }

    pub(super) async fn kill(&mut self) -> Result<()> {
        self.check()?;
        Ok(self.child.kill().await?)
    }

    pub(super) fn restart(&mut self) -> Result<()> {
        self.child = self.command.spawn()?;
        Ok(())
    }
}
