//! A worker that is running.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout};
use tokio::time::timeout;

use super::Task;
use crate::job::{Outcome, Tally, object_name, worker};

pub struct Process {
    child: Child,
    outcomes: Lines<BufReader<ChildStdout>>,
}

impl Process {
    pub fn start(role: &str, program: &str, kubeconfig: &str, task: &Task) -> Result<Self> {
        let mut child = worker(role, program, kubeconfig, task)?.stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
        Ok(Self { outcomes: BufReader::new(child.stdout.take().context("it has no output")?).lines(), child })
    }

    /// Microseconds for each object in the next step, which must have seen the first `objects` once each.
    pub async fn cost(&mut self, objects: usize, marker: &str) -> Result<f64> {
        let line = timeout(Duration::from_secs(600), self.outcomes.next_line()).await??.context("it has ended")?;
        let (Outcome { nanoseconds, tally }, mut expected) = (serde_json::from_str(&line)?, Tally::default());
        (0..objects).for_each(|number| expected.add(&object_name(number), marker, false));
        ensure!(tally == expected, "it saw {tally:?}, not {expected:?}");
        Ok(nanoseconds as f64 / 1e3 / objects as f64)
    }

    pub fn peak_mebibytes(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid()?))?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        Ok(peak.context("its status has no peak")?.trim().parse::<f64>()? / 1024.0)
    }

    pub fn signal(&self, signal: Signal) -> Result<()> {
        Ok(kill_process(self.pid()?, signal)?)
    }

    fn pid(&self) -> Result<Pid> {
        self.child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)).context("it has ended")
    }
}
