//! What a worker is asked to do, and what it answers. Both travel as JSON.

use serde::{Deserialize, Serialize};
use serde_json::Value;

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
        (first..first + self.objects).map(|number| format!("object-{number}"))
    }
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
