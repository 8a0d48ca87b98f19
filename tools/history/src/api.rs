//! The history's actions and answers as requests and replies.

use std::time::{Duration, Instant};

use anyhow::Context;
use fastrand::Rng;
use futures_util::{Stream, TryStreamExt};
use parking_lot::Mutex;
use serde_json::{Value, json};
use skeg_client::{Client, Error, Patch, Request, Result, WatchEvent};
use tokio::sync::watch;

use crate::history::{Action, Answer, Change, Event, Key, Listing, Revision, Start, Version, Write};

const API_VERSION: &str = "history.skeg.example/v1";
const REGISTERS: &str = "/apis/history.skeg.example/v1/registers";

/// The servers that clients can choose from.
pub struct Servers {
    /// `None` while a server is dead, since its port may by now be another program's.
    clients: Mutex<Vec<Option<Client>>>,
    restarts: Mutex<Vec<Start>>,
    began: Instant,
    answers: watch::Sender<usize>,
}

impl Servers {
    /// Defines the kind of object that a run uses, which must be new to the cluster.
    pub async fn prepare(clients: Vec<Client>) -> anyhow::Result<Self> {
        let schema =
            json!({"type": "object", "properties": {"numbers": {"type": "array", "items": {"type": "integer"}}}});
        let definition = json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": "registers.history.skeg.example"},
            "spec": {
                "group": "history.skeg.example",
                "names": {"kind": "Register", "plural": "registers"},
                "scope": "Cluster",
                "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
            },
        });
        let first = clients.first().context("there is no server")?;
        // An election may come at any time on a busy machine, and an apply can be repeated.
        let define = async || first.apply_manifest(definition.to_string(), "history").await.map(drop);
        eventually(define).await.context("cannot define the kind")?;
        for client in &clients {
            let list = async || client.rest("v1")?.get().absolute_path(REGISTERS).send().await.map(drop);
            eventually(list).await.context("a server does not serve the kind")?;
        }
        let clients = Mutex::new(clients.into_iter().map(Some).collect());
        Ok(Self { clients, restarts: Mutex::default(), began: Instant::now(), answers: watch::Sender::new(0) })
    }

    pub(crate) fn now(&self) -> Duration {
        self.began.elapsed()
    }

    /// How many requests have been answered.
    pub(crate) fn answers(&self) -> usize {
        *self.answers.borrow()
    }

    pub(crate) fn note_answer(&self) {
        self.answers.send_modify(|answers| *answers += 1);
    }

    /// Waits for `count` more answers. Time is measured in these, so a busy machine makes a run longer, not thinner.
    pub async fn answered(&self, count: usize) -> anyhow::Result<()> {
        let (mut answers, goal) = (self.answers.subscribe(), self.answers() + count);
        while self.answers() < goal {
            tokio::time::timeout(PATIENCE, answers.changed()).await.context("requests are no longer answered")??;
        }
        Ok(())
    }

    /// Any server that is alive, though it may be paused.
    pub(crate) fn pick(&self, rng: &mut Rng) -> Option<(usize, Client)> {
        let clients = self.clients.lock();
        let server = rng.usize(..clients.len());
        Some((server, clients[server].clone()?))
    }

    pub(crate) fn died(&self, server: usize) {
        self.clients.lock()[server] = None;
    }

    pub(crate) fn returned(&self, server: usize, client: Client) {
        self.restarts.lock().push(Start { server, ready: self.now() });
        self.clients.lock()[server] = Some(client);
    }

    pub(crate) fn restarts(&self) -> Vec<Start> {
        self.restarts.lock().clone()
    }
}

/// Repeats `attempt` until it succeeds, for longer than any recovery should take.
pub(crate) async fn eventually<T, E>(mut attempt: impl AsyncFnMut() -> Result<T, E>) -> Result<T, E> {
    let began = Instant::now();
    loop {
        match attempt().await {
            Err(_) if began.elapsed() < PATIENCE => tokio::time::sleep(Duration::from_millis(20)).await,
            outcome => return outcome,
        }
    }
}

pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// Sends `action` once.
pub(crate) async fn perform(client: &Client, action: Action, timeout: Duration) -> Answer {
    let reply = async { request(client, action)?.retries(0).timeout(timeout).send().await?.decode::<Value>() };
    match (reply.await, action) {
        (Ok(_), Action::Write(_, Write::Delete(_))) => Answer::Deleted,
        (Ok(list), Action::List) => {
            let items = list["items"].as_array().into_iter().flatten();
            Answer::Listed(Listing { revision: revision(&list), objects: items.map(decode).collect() })
        }
        (Ok(object), _) => Answer::Object(decode(&object).1),
        (Err(Error::Api(status)), _) => match status.code {
            404 => Answer::Absent,
            409 => Answer::Conflict,
            429 | 500.. => Answer::Unknown,
            _ => Answer::Unexpected(status.to_string()),
        },
        (Err(_), _) => Answer::Unknown,
    }
}

fn request(client: &Client, action: Action) -> Result<Request> {
    let rest = client.rest(API_VERSION)?;
    let path = |key| format!("{REGISTERS}/{key}");
    let object = |key: Key, at: Option<Revision>, number: u32| {
        let metadata = json!({"name": key.to_string(), "resourceVersion": at.map(|at| at.to_string())});
        json!({"apiVersion": API_VERSION, "kind": "Register", "metadata": metadata, "numbers": [number]})
    };
    Ok(match action {
        Action::Get(key) => rest.get().absolute_path(&path(key)),
        Action::List => rest.get().absolute_path(REGISTERS),
        Action::Write(key, Write::Create(number)) => {
            rest.post().absolute_path(REGISTERS).body(&object(key, None, number))
        }
        Action::Write(key, Write::Append(number)) => {
            let patch = json!([{"op": "add", "path": "/numbers/-", "value": number}]);
            rest.patch(Patch::Json(patch)).absolute_path(&path(key))
        }
        Action::Write(key, Write::Replace(at, number)) => {
            rest.put().absolute_path(&path(key)).body(&object(key, Some(at), number))
        }
        Action::Write(key, Write::Delete(at)) => {
            let options = json!({"preconditions": {"resourceVersion": at.to_string()}});
            rest.delete().absolute_path(&path(key)).body(&options)
        }
    })
}

/// The events after the revision `after`.
pub(crate) async fn watch(client: &Client, after: Revision) -> Result<impl Stream<Item = Result<Event>> + use<>> {
    let request = client.rest(API_VERSION)?.get().absolute_path(REGISTERS).retries(0).param("watch", "true");
    let request = request.param("resourceVersion", &after.to_string()).param("allowWatchBookmarks", "true");
    let event = |object: Value, change: fn(Key, Vec<u32>) -> Change| {
        let (key, Version { revision, numbers }) = decode(&object);
        Event { revision, change: change(key, numbers) }
    };
    Ok(request.watch().await?.map_ok(move |watched| match watched {
        WatchEvent::Added(object) => event(object, Change::Added),
        WatchEvent::Modified(object) => event(object, Change::Modified),
        WatchEvent::Deleted(object) => event(object, Change::Deleted),
        WatchEvent::Bookmark { resource_version, .. } => {
            Event { revision: resource_version.parse().unwrap_or_default(), change: Change::Bookmark }
        }
    }))
}

/// Rewrites a large object of another kind. That gets a log on disk compacted, and leaves gaps between revisions.
pub(crate) async fn churn(client: &Client, round: u32, timeout: Duration) -> Result<()> {
    let data = json!({"round": round.to_string(), "filler": "x".repeat(100_000)});
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "churn"}, "data": data});
    let request = client.rest("v1")?.patch(Patch::Merge(())).namespace("default").resource("configmaps").name("churn");
    let request = request.raw_body("application/apply-patch+yaml", object.to_string()).param("fieldManager", "history");
    request.retries(0).timeout(timeout).send().await.map(drop)
}

/// What is malformed comes out as a version that no write explains.
fn decode(object: &Value) -> (Key, Version) {
    let key = object["metadata"]["name"].as_str().and_then(|name| name.parse().ok()).unwrap_or(Key::MAX);
    let numbers = serde_json::from_value(object["numbers"].clone()).unwrap_or_default();
    (key, Version { revision: revision(object), numbers })
}

fn revision(object: &Value) -> Revision {
    object["metadata"]["resourceVersion"].as_str().and_then(|text| text.parse().ok()).unwrap_or_default()
}
