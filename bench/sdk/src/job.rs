//! What a worker is asked to do, and what it answers. Both travel as JSON.

use std::env::current_exe;
use std::time::Duration;

use anyhow::Result;
use rustix::time::{ClockId, clock_gettime};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::process::Command;

use crate::objects::Object;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub enum Kind {
    Pod,
    Widget,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub enum Verb {
    Get,
    Create,
    List,
    Watch,
}

/// One pass that warms up and `passes` that are timed, each over `objects` objects.
#[derive(Deserialize, Serialize)]
pub struct Job {
    pub kind: Kind,
    pub verb: Verb,
    pub namespace: String,
    pub objects: usize,
    pub passes: usize,
    /// What to create.
    pub template: Value,
}

impl Job {
    /// The names of the objects of one pass. Only creating needs new ones each time.
    pub fn names(&self, pass: usize) -> impl Iterator<Item = String> {
        let first = if self.verb == Verb::Create { pass * self.objects } else { 0 };
        (first..first + self.objects).map(object_name)
    }
}

pub fn object_name(number: usize) -> String {
    format!("object-{number}")
}

/// The command that does a job as a client, an informer or a controller. The programs of `go/` are beside this one.
pub fn worker(role: &str, program: &str, kubeconfig: &str, job: &impl Serialize) -> Result<Command> {
    let (path, arguments) = match program {
        "go" | "client-go" => (current_exe()?.with_file_name("go").join(role), vec![]),
        _ => (current_exe()?, vec![role, program]),
    };
    let mut command = Command::new(path);
    command.args(arguments).arg(kubeconfig).arg(serde_json::to_string(job)?);
    Ok(command)
}

#[derive(Deserialize, Serialize)]
pub struct Outcome {
    /// User and system time of the whole process.
    pub nanoseconds: u64,
    pub tally: Tally,
}

/// A summary of the objects that a client decoded, whatever their order.
#[derive(Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Tally {
    objects: usize,
    managed: usize,
    checksum: u32,
}

impl Tally {
    pub fn add(&mut self, name: &str, marker: &str, has_managed_fields: bool) {
        let hash = name.bytes().chain(marker.bytes());
        let hash = hash.fold(0_u32, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        self.objects += 1;
        self.managed += usize::from(has_managed_fields);
        self.checksum = self.checksum.wrapping_add(hash);
    }
}

/// Counts objects and CPU time for one outcome after another.
pub struct Meter {
    start: Duration,
    tally: Tally,
}

impl Meter {
    pub fn start() -> Self {
        Self { start: cpu_time(), tally: Tally::default() }
    }

    /// Forgets the time that has been used so far.
    pub fn restart(&mut self) {
        self.start = cpu_time();
    }

    pub fn add(&mut self, object: &impl Object) {
        self.tally.add(object.name(), object.marker(), object.meta().managed_fields.is_some());
    }

    pub fn add_name(&mut self, name: &str) {
        self.tally.add(name, "", false);
    }

    /// Prints an outcome, and begins the next.
    pub fn report(&mut self) -> Result<()> {
        let nanoseconds = (cpu_time() - self.start).as_nanos().try_into()?;
        println!("{}", serde_json::to_string(&Outcome { nanoseconds, tally: std::mem::take(&mut self.tally) })?);
        self.restart();
        Ok(())
    }

    pub fn report_at(&mut self, objects: usize) -> Result<()> {
        if self.tally.objects == objects { self.report() } else { Ok(()) }
    }
}

fn cpu_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().expect("CPU time is not negative")
}
