//! What only a store in etcd meets: other stores, a network, and etcd's limits.

use std::time::Duration;

use skeg_store::{CommitError, Etcd, EtcdError, Guard, Limits, Page, ReadError, StorageError, Store, Transaction};
use skeg_test_etcd::{EtcdCluster, Network, Relay};
use tokio::task::JoinSet;

use crate::{all, at, delete, drain, key, put, scope, writing};

async fn open(etcd: &Etcd) -> Store {
    Store::etcd(etcd, Limits::default()).await.unwrap()
}

/// Two stores, of which the second is behind the relay.
async fn pair(cluster: &EtcdCluster) -> (Store, Store, Relay) {
    let relay = Relay::to(&cluster.urls()[0]);
    (open(&at(cluster.urls())).await, open(&at(vec![relay.url()])).await, relay)
}

async fn until(condition: impl AsyncFn() -> bool) {
    while !condition().await {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

async fn recover(store: &Store) {
    until(async || store.catch_up().await.is_ok()).await;
}

/// Has a store in another prefix compact everything that has happened so far.
async fn compact(cluster: &EtcdCluster) {
    let compaction_interval = Some(Duration::from_millis(10));
    let _other = open(&Etcd { prefix: "/other".into(), compaction_interval, ..at(cluster.urls()) }).await;
    until(async || cluster.log(0).contains("finished scheduled compaction")).await;
}

#[tokio::test]
async fn a_store_that_has_caught_up_agrees_with_the_one_that_wrote() {
    let Some(cluster) = EtcdCluster::start(1, &[]) else { return };
    let (near, far, relay) = pair(&cluster).await;
    relay.set(Network::Slow);
    let mut watchers = [&near, &far].map(|store| store.watch(scope("pods/*/*"), near.revision()).unwrap());
    let neighbour = open(&Etcd { prefix: "/skeg-2".into(), ..at(cluster.urls()) }).await;
    for round in 0..5 {
        let revision = put(&near, "pods/a/x:y/z", [round]).await;
        put(&neighbour, "pods/a/other", [round]).await;
        far.catch_up().await.unwrap();
        assert_eq!((far.revision(), all(&far, "pods/*/*")), (revision, all(&near, "pods/*/*")));
    }
    let [ours, theirs] = watchers.each_mut().map(drain);
    assert!(ours.len() == 5 && ours == theirs);
}

#[tokio::test]
async fn a_guard_is_judged_by_etcd_however_stale_memory_is() {
    let Some(cluster) = EtcdCluster::start(1, &[]) else { return };
    let (near, far, relay) = pair(&cluster).await;
    relay.set(Network::Slow);
    let holds =
        async |guard| match far.commit(Transaction { guards: vec![guard], ..writing("marks//m", Some(b"")) }).await {
            Err(CommitError::Guard(0)) => false,
            outcome => outcome.map(|_| true).unwrap(),
        };
    let x = || key("pods/a/x");
    for guard in [Guard::Absent(x()), Guard::Empty(scope("pods/a/*")), Guard::Empty(scope("pods/*/x"))] {
        put(&near, "pods/a/x", "").await;
        assert!(!holds(guard.clone()).await && far.get(&x()).is_some(), "{guard:?}");
        delete(&near, "pods/a/x").await;
        assert!(holds(guard.clone()).await, "{guard:?}");
    }
    let first = put(&near, "pods/a/x", "1").await;
    assert!(holds(Guard::At(x(), first)).await);
    put(&near, "pods/a/x", "2").await;
    assert!(!holds(Guard::At(x(), first)).await);
}

#[tokio::test(flavor = "multi_thread")]
async fn stores_that_start_together_share_one_history_and_lose_no_update() {
    let Some(cluster) = EtcdCluster::start(1, &[]) else { return };
    let count = async |etcd: Etcd| {
        let store = open(&etcd).await;
        let mut written = Vec::new();
        while written.len() < 10 {
            let seen = store.get(&key("counters//n"));
            let guard = |it: &skeg_store::Record| Guard::At(it.key().clone(), it.revision());
            let guards = vec![seen.as_ref().map_or(Guard::Absent(key("counters//n")), guard)];
            let next = seen.map_or(0, |seen| seen.bytes()[0] + 1);
            let outcome = store.commit(Transaction { guards, ..writing("counters//n", Some(&[next])) }).await;
            written.extend(outcome.ok().map(|revision| (revision, next)));
        }
        written
    };
    let mut written = JoinSet::from_iter((0..4).map(|_| count(at(cluster.urls())))).join_all().await.concat();
    written.sort();
    assert!(written.iter().map(|(_, value)| *value).eq(0..40), "{written:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_write_whose_answer_is_lost_is_uncertain_and_is_not_sent_again() {
    let Some(cluster) = EtcdCluster::start(1, &[]) else { return };
    let (near, far, relay) = pair(&cluster).await;
    let mut watcher = near.watch(scope("pods/*/*"), near.revision()).unwrap();
    relay.set(Network::Deaf);
    let cut = async {
        until(async || near.get(&key("pods/a/x")).is_some()).await;
        relay.set(Network::Down);
        relay.set(Network::Sound);
    };
    let (outcome, ()) = tokio::join!(far.commit(writing("pods/a/x", Some(b""))), cut);
    assert!(matches!(outcome, Err(CommitError::Storage(StorageError::Uncertain(_)))), "{outcome:?}");

    recover(&far).await;
    near.catch_up().await.unwrap();
    assert_eq!((drain(&mut watcher).len(), far.revision()), (1, near.revision()));
}

#[tokio::test]
async fn a_store_that_has_lost_etcd_says_so_and_misses_nothing_when_it_is_back() {
    let Some(cluster) = EtcdCluster::start(1, &[]) else { return };
    let (near, far, relay) = pair(&cluster).await;
    put(&far, "pods/a/old", "").await;
    near.catch_up().await.unwrap();
    let mut watchers = [&near, &far].map(|store| store.watch(scope("pods/*/*"), far.revision()).unwrap());
    relay.set(Network::Down);
    delete(&near, "pods/a/old").await;
    put(&near, "pods/a/new", "").await;
    far.lost().await;
    assert!(far.health().is_err() && far.catch_up().await.is_err());
    let refused = far.commit(writing("pods/a/refused", Some(b""))).await;
    assert!(matches!(refused, Err(CommitError::Storage(StorageError::Unavailable(_)))));

    relay.set(Network::Sound);
    recover(&far).await;
    let [ours, theirs] = watchers.each_mut().map(drain);
    assert!(ours.len() == 2 && ours == theirs && far.health().is_ok());
}

#[tokio::test]
async fn compaction_expires_watchers_only_if_their_store_missed_a_change() {
    for has_missed in [false, true] {
        let Some(cluster) = EtcdCluster::start(1, &[]) else { return };
        let (near, far, relay) = pair(&cluster).await;
        let before = put(&far, "pods/a/old", "").await;
        let mut watcher = far.watch(scope("pods/*/*"), before).unwrap();
        relay.set(Network::Down);
        if has_missed {
            delete(&near, "pods/a/old").await;
            put(&near, "pods/a/new", "").await;
        }
        compact(&cluster).await;
        relay.set(Network::Sound);
        recover(&far).await;
        let oldest = far.revision();
        put(&near, "pods/a/last", "").await;
        far.catch_up().await.unwrap();

        assert_eq!(all(&far, "pods/*/*"), all(&near, "pods/*/*"));
        let expected = has_missed.then_some(ReadError::Expired { oldest });
        assert_eq!(watcher.next(&mut Vec::new()).await.err(), expected);
        assert_eq!(
            far.list(&scope("pods/*/*"), Page { at: Some(before), ..Page::default() }, |_| true).err(),
            expected
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_store_outlasts_the_failure_of_each_member_in_turn() {
    let Some(mut cluster) = EtcdCluster::start(3, &[]) else { return };
    let store = open(&at(cluster.urls())).await;
    let (start, mut acknowledged) = (store.revision(), Vec::new());
    let mut watcher = store.watch(scope("pods/*/*"), start).unwrap();
    for member in 0..3 {
        let is_paused = member == 1;
        if is_paused {
            cluster.pause(member)
        } else {
            cluster.kill(member)
        }
        while acknowledged.len() == member {
            recover(&store).await;
            acknowledged.extend(store.commit(writing("pods/a/x", Some(b""))).await.ok());
        }
        if is_paused { cluster.resume(member) } else { cluster.launch(member) }
    }
    recover(&store).await;
    let seen = Vec::from_iter(drain(&mut watcher).iter().map(|event| event.revision.0));
    assert!(seen.iter().copied().eq(start.0 + 1..=store.revision().0), "{seen:?}");
    assert!(acknowledged.iter().all(|revision| seen.contains(&revision.0)));
}

#[tokio::test]
async fn a_transaction_may_have_thousands_of_keys_but_only_the_bytes_that_etcd_takes() {
    let Some(cluster) = EtcdCluster::start(1, &[]) else { return };
    let (near, far, relay) = pair(&cluster).await;
    relay.set(Network::Slow);
    for count in [126, 127, 128, 2768] {
        let keys = || (0..count).map(|index| key(&format!("ports{count}//{index}")));
        let writes = keys().map(|key| (key, Some(Vec::new()))).collect();
        let claim = Transaction { guards: keys().map(Guard::Absent).collect(), writes };
        put(&near, &format!("ports{count}//7"), "").await;
        assert!(matches!(far.commit(claim.clone()).await, Err(CommitError::Guard(7))));
        delete(&near, &format!("ports{count}//7")).await;
        far.commit(claim).await.unwrap();
        assert_eq!(all(&open(&at(cluster.urls())).await, &format!("ports{count}/*/*")).len(), count);
    }
    for size in [3 << 19, 3 << 20] {
        let refused = near.commit(writing("pods/a/x", Some(&vec![0; size]))).await;
        assert!(matches!(refused, Err(CommitError::Storage(StorageError::TooLarge(_)))), "{refused:?}");
    }
    put(&near, "pods/a/x", vec![0; 1_500_000]).await;
}

#[tokio::test]
async fn a_prefix_with_other_data_is_refused_and_left_alone() {
    let Some(cluster) = EtcdCluster::start(1, &[]) else { return };
    let within = |prefix: &str| Etcd { prefix: prefix.into(), ..at(cluster.urls()) };
    open(&within("/registry/pods")).await;
    for prefix in ["/registry", "/registry/", "/"] {
        let refusal = Store::etcd(&within(prefix), Limits::default()).await.err();
        assert!(
            matches!(&refusal, Some(EtcdError::Foreign { key, .. }) if key == "/registry/pods/marker"),
            "{refusal:?}"
        );
    }
    open(&within("/reg")).await;
}

#[tokio::test]
async fn a_store_whose_data_has_been_replaced_stops_for_good() {
    let Some(mut cluster) = EtcdCluster::start(1, &[]) else { return };
    let old = open(&at(cluster.urls())).await;
    let earlier = put(&old, "pods/a/x", "").await;
    cluster.erase(0);
    cluster.launch(0);
    until(async || Store::etcd(&at(cluster.urls()), Limits::default()).await.is_ok()).await;
    let new = open(&at(cluster.urls())).await;

    assert!(old.commit(writing("pods/a/y", Some(b""))).await.is_err());
    until(async || old.catch_up().await.is_err_and(|error| error.to_string().contains("replaced"))).await;
    new.catch_up().await.unwrap();
    assert_eq!(all(&new, "pods/*/*"), []);
    assert!(matches!(new.watch(scope("pods/*/*"), earlier).err(), Some(ReadError::Expired { .. })));
}
