use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Wake, Waker};

use skeg_store::{Event, Limits, ReadError, Store, Transaction, Watcher};

use crate::{FORGETFUL, delete, drain, key, on_each_backend, put, scope, sieve};

#[tokio::test]
async fn a_watcher_gets_past_and_later_changes_with_both_sides() {
    on_each_backend(Limits::default(), async |store| {
        let start = store.revision();
        let created = put(&store, "pods/a/x", "1").await;
        let first = store.get(&key("pods/a/x"));
        let mut watcher = store.watch(scope("pods/*/*"), start).unwrap();
        let updated = put(&store, "pods/a/x", "2").await;
        let second = store.get(&key("pods/a/x"));
        let deleted = delete(&store, "pods/a/x").await;
        let expected = [
            Event { revision: created, before: None, after: first.clone() },
            Event { revision: updated, before: first, after: second.clone() },
            Event { revision: deleted, before: second, after: None },
        ];
        assert_eq!(drain(&mut watcher), expected);
    })
    .await;
}

#[derive(Default)]
struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::SeqCst);
    }
}

#[tokio::test]
async fn a_write_wakes_only_the_watchers_that_it_concerns() {
    on_each_backend(Limits::default(), async |store| {
        let concerned = ["pods/*/*", "pods/a/*", "pods/*/x", "pods/a/x"];
        for path in concerned.into_iter().chain(["nodes/*/*", "pods/b/*", "pods/*/y", "pods/a/y", "pods/b/x"]) {
            let (mut watcher, mut events) = (store.watch(scope(path), store.revision()).unwrap(), Vec::new());
            let woken = Arc::new(Woken::default());
            let mut next = pin!(watcher.next(&mut events));
            assert!(next.as_mut().poll(&mut Context::from_waker(&Waker::from(woken.clone()))).is_pending());
            put(&store, "pods/a/x", "").await;
            assert_eq!(woken.0.load(Ordering::SeqCst), concerned.contains(&path), "{path}");
        }
    })
    .await;
}

fn sifting(store: &Store, path: &str, sieves: &[&str]) -> Watcher {
    store.watch_through(sieves.iter().copied().map(sieve).collect(), scope(path), store.revision()).unwrap()
}

#[tokio::test]
async fn a_sieve_passes_a_change_by_the_tags_on_either_side() {
    on_each_backend(Limits::default(), async |store| {
        put(&store, "pods/a/x", "bs").await;
        let cases = [("a", "b", 1), ("a", "n", 1), ("*", "snz", 1), ("a", "z", 0), ("b", "s", 0)];
        let watchers = cases.map(|(namespace, wanted, _)| sifting(&store, &format!("pods/{namespace}/*"), &[wanted]));
        drop(sifting(&store, "pods/a/*", &["b"]));
        put(&store, "pods/a/x", "ns").await;
        for (mut watcher, case) in watchers.into_iter().zip(cases) {
            assert_eq!((drain(&mut watcher).len(), watcher.progress()), (case.2, store.revision()), "{case:?}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_sieve_that_other_watchers_share_is_the_last_choice() {
    on_each_backend(FORGETFUL, async |store| {
        let [_first, mut second] = ["1", "2"].map(|own| sifting(&store, "pods/*/*", &["s", own]));
        put(&store, "pods/a/x", "s1").await;
        put(&store, "pods/a/y", "s2").await;
        assert_eq!(Vec::from_iter(drain(&mut second).iter().map(Event::key)), [&key("pods/a/y")]);
    })
    .await;
}

#[tokio::test]
async fn a_sifting_watcher_misses_nothing_however_far_it_falls_behind() {
    let (store, mut random) = (Store::memory(Limits::default()), fastrand::Rng::with_seed(1));
    let mut watcher = sifting(&store, "pods/*/*", &["w"]);
    for writes in [1, 10, 100, 1000, 3] {
        let mut expected = Vec::new();
        for _ in 0..writes {
            let bytes = random.choice(["w", "-", "-"]).unwrap().repeat(2000);
            let revision = put(&store, &format!("pods/a/{}", store.revision().0), &bytes).await;
            expected.extend(bytes.starts_with('w').then_some(revision));
        }
        assert!(expected.first().is_none_or(|first| watcher.progress() < *first));
        let wanted = drain(&mut watcher).into_iter().filter(|event| event.after.as_ref().unwrap().bytes()[0] == b'w');
        assert_eq!(Vec::from_iter(wanted.map(|event| event.revision)), expected);
    }
}

#[tokio::test]
async fn a_watcher_expires_only_by_missing_a_change_of_its_own() {
    on_each_backend(FORGETFUL, async |store| {
        let [mut busy, mut quiet] =
            ["pods/a/*", "pods/b/*"].map(|path| store.watch(scope(path), store.revision()).unwrap());
        let oldest = put(&store, "pods/a/x", "1").await;
        put(&store, "pods/a/x", "2").await;
        assert_eq!(busy.next(&mut Vec::new()).await, Err(ReadError::Expired { oldest }));

        assert_eq!(quiet.progress(), store.revision());
        put(&store, "pods/b/x", "").await;
        assert_eq!(drain(&mut quiet).len(), 1);
    })
    .await;
}

#[tokio::test]
async fn batches_are_bounded_but_keep_each_revision_whole() {
    on_each_backend(Limits::default(), async |store| {
        let mut watcher = store.watch(scope("pods/*/*"), store.revision()).unwrap();
        let large = |name| (key(name), Some(vec![1; 200_000]));
        let three = Transaction { guards: vec![], writes: ["pods/a/x", "pods/a/y", "pods/a/z"].map(large).into() };
        let revisions = [store.commit(three.clone()).await.unwrap(), store.commit(three).await.unwrap()];
        for revision in revisions {
            assert!(watcher.progress() < revision);
            let mut events = Vec::new();
            watcher.next(&mut events).await.unwrap();
            assert_eq!(Vec::from_iter(events.iter().map(|event| event.revision)), [revision; 3]);
            assert_eq!(watcher.progress(), revision);
        }
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_watcher_sees_every_concurrent_write_once_and_in_order() {
    on_each_backend(Limits::default(), async |store| {
        let start = store.revision();
        let mut watcher = store.watch(scope("pods/*/*"), start).unwrap();
        for writer in 0..8 {
            let store = store.clone();
            tokio::spawn(async move {
                for _ in 0..50 {
                    put(&store, &format!("pods/a/{writer}"), "").await;
                }
            });
        }
        let mut events = Vec::new();
        while events.len() < 400 {
            watcher.next(&mut events).await.unwrap();
        }
        assert!(events.iter().map(|event| event.revision.0 - start.0).eq(1..=400));
    })
    .await;
}
