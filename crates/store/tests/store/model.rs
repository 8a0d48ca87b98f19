//! Random histories, checked against a model that keeps a whole copy of every revision.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use skeg_store::{Etcd, Guard, Limits, Page, ReadError, Record, Revision, Scope, Store, Transaction};
use skeg_test_etcd::EtcdCluster;

use crate::{at, drain, key, scope};

const LIMITS: Limits = Limits { log_bytes: 200_000, log_age: Duration::MAX };

type Version = (Revision, Vec<u8>);
/// By `collection/namespace/name`, whose byte order is the order of lists.
type Objects = BTreeMap<String, Version>;

struct Model {
    rng: Rng,
    history: BTreeMap<Revision, Objects>,
}

impl Model {
    fn path(&mut self, wildcard: &[&str]) -> String {
        let mut pick = |choices: &[&str]| self.rng.choice(choices).unwrap().to_string();
        let namespaces = [&["", "a", "a-b", "a0"], wildcard].concat();
        [pick(&["pods", "nodes"]), pick(&namespaces), pick(&[&["x", "y"], wildcard].concat())].join("/")
    }

    fn recent_revision(&mut self) -> Revision {
        *self.history.keys().rev().take(self.rng.usize(1..40)).min().unwrap()
    }

    fn within(&self, scope: &Scope, at: Revision) -> Vec<(String, Version)> {
        self.history[&at].clone().into_iter().filter(|(path, _)| scope.contains(&key(path))).collect()
    }

    async fn commit(&mut self, store: &Store) {
        let (now, path, area) = (store.revision(), self.path(&[]), scope(&self.path(&["*"])));
        let (mut objects, seen) = (self.history[&now].clone(), self.recent_revision());
        let (guards, holds) = match (self.rng.u8(..6), self.history[&seen].get(&path)) {
            (0, _) => (vec![Guard::Empty(area.clone())], self.within(&area, now).is_empty()),
            (1, None) => (vec![Guard::Absent(key(&path))], !objects.contains_key(&path)),
            (1, Some(version)) => (vec![Guard::At(key(&path), version.0)], objects.get(&path) == Some(version)),
            _ => (vec![], true),
        };
        let (next, mut writes) = (Revision(now.0 + 1), Vec::new());
        for _ in 0..self.rng.u8(1..4) {
            let path = self.path(&[]);
            let bytes = (self.rng.u8(..3) > 0).then(|| vec![self.rng.u8(..); self.rng.usize(..20_000)]);
            writes.push((key(&path), bytes.clone()));
            match bytes {
                Some(bytes) => objects.insert(path, (next, bytes)),
                None => objects.remove(&path),
            };
        }
        assert_eq!(store.commit(Transaction { guards, writes }).await.ok(), holds.then_some(next));
        self.history.extend(holds.then_some((next, objects)));
    }

    /// Lists page by page at a past revision, and then watches from there to the present.
    fn read(&mut self, store: &Store) -> Result<(), ReadError> {
        let (scope, at) = (scope(&self.path(&["*", "*", "*"])), self.recent_revision());
        let expected = self.within(&scope, at);
        let (mut listed, mut page) =
            (Vec::new(), Page { at: Some(at), after: None, limit: Some(self.rng.usize(1..4)) });
        loop {
            let listing = store.list(&scope, page.clone(), |_| true)?;
            listed.extend(listing.records.iter().map(entry));
            assert_eq!(listed.len() + listing.remaining, expected.len());
            let Some(last) = listing.records.last() else { break };
            page.after = Some((last.namespace().into(), last.name().into()));
        }
        assert!(listed == expected);

        let mut cache = Objects::from_iter(listed);
        for event in drain(&mut store.watch(scope.clone(), at).unwrap()) {
            let (path, _) = entry(event.before.as_ref().or(event.after.as_ref()).unwrap());
            assert!(cache.remove_entry(&path) == event.before.as_ref().map(entry));
            cache.extend(event.after.as_ref().map(entry));
        }
        assert!(Vec::from_iter(cache) == self.within(&scope, store.revision()));
        Ok(())
    }
}

fn entry(record: &Record) -> (String, Version) {
    let path = format!("{}/{}/{}", record.key().collection, record.namespace(), record.name());
    (path, (record.revision(), record.bytes().into()))
}

async fn agrees_with_the_model(seed: u64, mut store: Store, reopen: impl AsyncFn(Store) -> Store) {
    let mut model = Model { rng: Rng::with_seed(seed), history: [(store.revision(), Objects::new())].into() };
    let mut answered = 0;
    for step in 0..400 {
        model.commit(&store).await;
        answered += usize::from(model.read(&store).is_ok());
        if step % 70 == 69 {
            store = reopen(store).await;
        }
    }
    assert!((50..390).contains(&answered), "seed {seed}: some reads should have expired, and {answered} did not");
}

#[tokio::test]
async fn a_store_in_memory_agrees_with_the_model() {
    for seed in 0..3 {
        agrees_with_the_model(seed, Store::memory(LIMITS), async |store| store).await;
    }
}

#[tokio::test]
async fn a_store_on_disk_agrees_with_the_model_across_restarts() {
    for seed in 3..6 {
        let folder = tempfile::tempdir().unwrap();
        let open = || Store::disk(folder.path(), LIMITS).unwrap();
        agrees_with_the_model(seed, open(), async |store| {
            store.close().await;
            open()
        })
        .await;
    }
}

#[tokio::test]
async fn a_store_in_etcd_agrees_with_the_model_across_restarts() {
    let Some(cluster) = EtcdCluster::start(1, &[]) else { return };
    for seed in 6..8 {
        let etcd = Etcd { prefix: format!("/{seed}"), ..at(cluster.urls()) };
        let open = async || Store::etcd(&etcd, LIMITS).await.unwrap();
        agrees_with_the_model(seed, open().await, async |_| open().await).await;
    }
}
