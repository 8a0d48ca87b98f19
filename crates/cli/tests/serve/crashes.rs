//! SIGKILL under concurrent writes. `SKEG_CRASH_ROUNDS=100` gives the full run.

use std::collections::BTreeSet;
use std::{env, fs, mem, thread};

use fastrand::Rng;
use rustix::process::Signal;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use crate::api::{Api, CONFIG_MAPS, revision};
use crate::process::Sandbox;

/// Creates, updates and deletes one ConfigMap, and knows what the server may hold after a crash.
struct Writer {
    name: String,
    rng: Rng,
    /// The object as last acknowledged; null if absent.
    acknowledged: Value,
    /// The data of the write that got no answer; null for a delete.
    unanswered: Value,
}

impl Writer {
    fn path(&self) -> String {
        format!("{CONFIG_MAPS}/{}", self.name)
    }

    /// Writes until the server is gone, reporting each revision that it is given.
    async fn run(mut self, api: Api, revisions: mpsc::UnboundedSender<u64>) -> Self {
        loop {
            // Large enough that the file is compacted in most rounds.
            self.unanswered = json!({"text": format!("x{:x}", self.rng.u64(..)).repeat(self.rng.usize(1..2000))});
            let object = json!({"metadata": {"name": self.name}, "data": self.unanswered});
            let reply = if self.acknowledged.is_null() {
                api.send("POST", CONFIG_MAPS, object).await
            } else if self.rng.u8(..4) > 0 {
                api.send("PUT", &self.path(), object).await
            } else {
                self.unanswered = Value::Null;
                api.send("DELETE", &self.path(), "").await
            };
            let Some((status, reply)) = reply else { return self };
            assert!(matches!(status, 200 | 201), "{reply}");
            self.acknowledged = Value::Null;
            if !self.unanswered.is_null() {
                revisions.send(revision(&reply)).unwrap();
                self.acknowledged = reply;
            }
        }
    }

    async fn check(&mut self, api: &Api) {
        let found = match api.get(&self.path()).await {
            (404, _) => Value::Null,
            (_, object) => object,
        };
        assert!(found == self.acknowledged || found["data"] == self.unanswered, "{} lost a write", self.name);
        self.acknowledged = found;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_kill_loses_no_acknowledged_write_and_reuses_no_revision() {
    let rounds = env::var("SKEG_CRASH_ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    let (sandbox, mut rng, mut seen) = (Sandbox::new(), Rng::with_seed(1), BTreeSet::new());
    let mut writers = Vec::from_iter((0..16).map(|index| Writer {
        name: format!("writer-{index}"),
        rng: rng.fork(),
        acknowledged: Value::Null,
        unanswered: Value::Null,
    }));
    let mut server = sandbox.serve(&[]);
    for _ in 0..rounds {
        let (sender, mut revisions) = mpsc::unbounded_channel();
        let start = move |writer: Writer, api: &Api| writer.run(api.clone(), sender.clone());
        let running =
            JoinSet::from_iter(mem::take(&mut writers).into_iter().map(|writer| start(writer, &server.admin)));
        drop(start);
        let mut given = Vec::new();
        for _ in 0..rng.usize(1..200) {
            given.push(revisions.recv().await.unwrap());
        }
        let listed = revision(&server.admin.get(&format!("{CONFIG_MAPS}?limit=1")).await.1);
        server.stop(Signal::KILL).await;
        writers = running.join_all().await;
        revisions.recv_many(&mut given, usize::MAX).await;

        let floor = seen.last().copied().unwrap_or(0);
        assert!(given.into_iter().all(|revision| revision > floor && seen.insert(revision)), "a revision was reused");
        seen.insert(listed);
        server = sandbox.serve(&[]);
        for writer in &mut writers {
            writer.check(&server.admin).await;
        }
    }
    println!("{rounds} kills, {} distinct revisions", seen.len());
}

#[tokio::test]
async fn a_kill_during_the_first_start_does_not_block_the_next() {
    for stage in [".skeg", ".skeg/.gitignore", ".skeg/authority.key", ".skeg/store", ".skeg/store/objects.db"] {
        let sandbox = Sandbox::new();
        let mut child = sandbox.command(&[]).spawn().unwrap();
        while !fs::exists(sandbox.path(stage)).unwrap() {
            assert_eq!(child.try_wait().unwrap(), None);
            thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(sandbox.serve(&[]).admin.get("/api/v1/namespaces/default").await.0, 200, "{stage}");
    }
}
