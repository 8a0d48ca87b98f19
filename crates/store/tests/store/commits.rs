use std::pin::pin;

use futures_util::FutureExt;
use skeg_store::{CommitError, Guard, Key, Limits, ReadError, Revision, StorageError, Store, Transaction};
use tokio::task::JoinSet;

use crate::{all, delete, drain, key, on_each_backend, put, scope, writing};

#[tokio::test]
async fn the_writes_of_a_transaction_share_one_revision() {
    on_each_backend(Limits::default(), async |store| {
        let before = put(&store, "pods/a/old", "0").await;
        let writes =
            vec![(key("pods/a/old"), None), (key("pods/a/new"), Some(vec![1])), (key("nodes//n"), Some(vec![]))];
        let revision = store.commit(Transaction { guards: vec![], writes }).await.unwrap();

        assert_eq!((revision, store.revision()), (Revision(before.0 + 1), revision));
        assert_eq!(store.get(&key("pods/a/old")), None);
        for (path, bytes) in [("pods/a/new", &[1][..]), ("nodes//n", &[])] {
            let record = store.get(&key(path)).unwrap();
            assert_eq!((record.revision(), record.bytes()), (revision, bytes));
        }
    })
    .await;
}

#[tokio::test]
async fn a_transaction_is_refused_whole_unless_every_guard_holds() {
    on_each_backend(Limits::default(), async |store| {
        let stale = put(&store, "pods/a/x", "1").await;
        let current = put(&store, "pods/a/x", "2").await;
        put(&store, "pods/b/gone", "1").await;
        let deleted = delete(&store, "pods/b/gone").await;
        for (guard, holds) in [
            (Guard::Absent(key("pods/a/x")), false),
            (Guard::Absent(key("pods/b/gone")), true),
            (Guard::Absent(key("nodes/a/x")), true),
            (Guard::At(key("pods/a/x"), current), true),
            (Guard::At(key("pods/a/x"), stale), false),
            (Guard::At(key("pods/b/gone"), deleted), false),
            (Guard::Empty(scope("pods/*/*")), false),
            (Guard::Empty(scope("pods/a/*")), false),
            (Guard::Empty(scope("pods/*/x")), false),
            (Guard::Empty(scope("pods/b/*")), true),
            (Guard::Empty(scope("pods/*/y")), true),
            (Guard::Empty(scope("nodes/*/*")), true),
        ] {
            let before = store.revision();
            let guards = vec![Guard::Absent(key("other//never")), guard.clone()];
            let outcome = store.commit(Transaction { guards, ..writing("other//mark", Some(b"")) }).await;
            assert_eq!(!matches!(outcome, Err(CommitError::Guard(1))), holds, "{guard:?}");
            assert_eq!(store.revision() > before, holds, "{guard:?}");
        }
    })
    .await;
}

#[tokio::test]
async fn writing_nothing_takes_no_revision_and_deleting_nothing_is_no_event() {
    on_each_backend(Limits::default(), async |store| {
        let start = store.revision();
        let mut watcher = store.watch(scope("pods/*/*"), start).unwrap();
        assert_eq!(store.commit(Transaction::default()).await.unwrap(), start);
        delete(&store, "pods/a/x").await;
        assert_eq!(drain(&mut watcher), []);
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn racing_read_modify_writes_lose_no_update() {
    on_each_backend(Limits::default(), async |store| {
        put(&store, "counters//n", [0]).await;
        let increment = |store: Store| async move {
            // Each refusal shows a newer value, so no writer can be refused more often than the others write.
            for _ in 0..100 {
                let seen = store.get(&key("counters//n")).unwrap();
                let guards = vec![Guard::At(key("counters//n"), seen.revision())];
                let next = writing("counters//n", Some(&[seen.bytes()[0] + 1]));
                if store.commit(Transaction { guards, ..next }).await.is_ok() {
                    return;
                }
            }
        };
        JoinSet::from_iter((0..100).map(|_| increment(store.clone()))).join_all().await;
        assert_eq!(store.get(&key("counters//n")).unwrap().bytes(), [100]);
    })
    .await;
}

#[tokio::test]
async fn reach_waits_for_the_revision() {
    on_each_backend(Limits::default(), async |store| {
        let mut reached = pin!(store.reach(Revision(store.revision().0 + 2)));
        put(&store, "pods/a/x", "1").await;
        assert!(reached.as_mut().now_or_never().is_none());
        put(&store, "pods/a/x", "2").await;
        reached.await;
    })
    .await;
}

#[tokio::test]
async fn closing_finishes_earlier_commits_and_refuses_later_ones() {
    on_each_backend(Limits::default(), async |store| {
        store.commit(writing("pods/a/x", Some(b""))).now_or_never();
        store.close().await;
        let refused = store.commit(writing("pods/a/y", Some(b""))).await;
        assert!(matches!(refused, Err(CommitError::Storage(StorageError::Closed))));
        assert!(store.health().is_err());
        assert_eq!(all(&store, "pods/*/*").len(), 1);
    })
    .await;
}

#[tokio::test]
async fn the_revisions_of_an_earlier_store_have_expired() {
    let earlier =
        put(&Store::disk(tempfile::tempdir().unwrap().path(), Limits::default()).unwrap(), "pods/a/x", "").await;
    on_each_backend(Limits::default(), async |store| {
        let expired = ReadError::Expired { oldest: store.revision() };
        assert_eq!(store.watch(scope("pods/*/*"), earlier).err(), Some(expired));
    })
    .await;
}

#[tokio::test]
async fn a_fork_begins_with_the_same_records_and_then_goes_its_own_way() {
    let (store, key) = (Store::memory(Limits::default()), Key::new("things", "", "a"));
    let write = |bytes: Option<Vec<u8>>| Transaction { guards: Vec::new(), writes: vec![(key.clone(), bytes)] };
    let revision = store.commit(write(Some(vec![1]))).await.unwrap();
    let fork = store.fork();
    assert_eq!((fork.get(&key), fork.revision()), (store.get(&key), revision));
    assert!(fork.commit(write(None)).await.unwrap() > revision);
    assert_eq!((fork.get(&key).is_some(), store.get(&key).is_some()), (false, true));
}
