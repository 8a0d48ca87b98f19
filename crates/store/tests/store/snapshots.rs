use std::fs;

use ring::digest::{SHA256, digest};
use skeg_store::{Etcd, EtcdError, Key, OpenError, Options, ReadError, Revision, Snapshot, SnapshotProblem, Store};
use skeg_test_etcd::EtcdCluster;
use tempfile::{NamedTempFile, TempDir, tempdir};

use crate::encryption::{keyed, secrets, shows};
use crate::{all, at, put, scope};

fn file(bytes: &[u8]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    file
}

fn bytes(store: &Store) -> Vec<u8> {
    Vec::from_iter(store.snapshot(&[])).concat()
}

fn open(bytes: &[u8]) -> Snapshot {
    Snapshot::open(file(bytes).path()).unwrap()
}

fn contents(store: &Store, path: &str) -> Vec<(Key, Vec<u8>)> {
    all(store, path).iter().map(|record| (record.key().clone(), record.bytes().into())).collect()
}

/// In a store of each kind.
async fn restored(bytes: &[u8], options: &Options) -> (Vec<Store>, (TempDir, Option<EtcdCluster>)) {
    let folder = tempdir().unwrap();
    Store::restore_disk(folder.path(), &mut open(bytes), &options.encryption).unwrap();
    let disk = Store::disk(folder.path(), options.clone()).unwrap();
    let mut stores = vec![Store::memory_from(&mut open(bytes), options.clone()).unwrap(), disk];
    let cluster = EtcdCluster::start(1, &[]);
    if let Some(etcd) = cluster.as_ref().map(|cluster| at(cluster.urls())) {
        Store::restore_etcd(&etcd, &mut open(bytes), &options.encryption).await.unwrap();
        stores.push(Store::etcd(&etcd, options.clone()).await.unwrap());
    }
    (stores, (folder, cluster))
}

#[tokio::test]
async fn a_snapshot_holds_the_moment_at_which_it_began_and_comes_in_pieces() {
    for count in [0, 250] {
        let store = Store::memory(Options::default());
        for index in 0..count {
            put(&store, &format!("pods/a/{index}"), vec![index; if index < 40 { 50_000 } else { 1 }]).await;
        }
        put(&store, "marks//m", "").await;
        let (expected, pieces) = (contents(&store, "pods/*/*"), store.snapshot(&["marks"]));
        put(&store, "pods/a/0", "later").await;
        let pieces = Vec::from_iter(pieces);
        assert!(pieces.iter().all(|piece| piece.len() < 200_000));
        let (stores, _folder) = restored(&pieces.concat(), &Options::default()).await;
        for store in stores {
            assert!(contents(&store, "pods/*/*") == expected && all(&store, "marks/*/*").is_empty());
        }
    }
}

#[tokio::test]
async fn every_revision_of_the_first_store_has_expired_even_if_its_clock_was_ahead() {
    let store = Store::memory(Options::default());
    let taken = put(&store, "pods/a/x", "").await;
    let snapshot = bytes(&store);
    let later = put(&store, "pods/a/y", "").await;

    let tomorrow = taken.0 + 86_400_000_000;
    let mut ahead = snapshot[..snapshot.len() - 32].to_vec();
    ahead[12..20].copy_from_slice(&tomorrow.to_le_bytes());
    ahead.extend(digest(&SHA256, &ahead).as_ref());

    for (snapshot, revisions) in [(snapshot, [taken, later]), (ahead, [tomorrow, tomorrow + 1_000_000].map(Revision))] {
        let (stores, _folder) = restored(&snapshot, &Options::default()).await;
        for (store, revision) in stores.iter().flat_map(|store| revisions.map(|revision| (store, revision))) {
            for path in ["pods/*/*", "nodes/*/*"] {
                assert!(matches!(store.watch(scope(path), revision).err(), Some(ReadError::Expired { .. })));
            }
        }
    }
}

#[tokio::test]
async fn a_snapshot_that_was_cut_extended_or_changed_anywhere_is_refused() {
    let store = Store::memory(Options::default());
    put(&store, "pods/a/x", "object").await;
    let sound = bytes(&store);
    let problem = |bytes: &[u8]| Snapshot::open(file(bytes).path()).unwrap_err().problem;
    assert!(matches!(problem(&[&sound[..], &[0]].concat()), SnapshotProblem::Damaged));
    for at in 0..sound.len() {
        let mut changed = sound.clone();
        changed[at] ^= 2;
        match (at, problem(&sound[..at]), problem(&changed)) {
            (..8, SnapshotProblem::Foreign, SnapshotProblem::Foreign)
            | (8..12, SnapshotProblem::Damaged, SnapshotProblem::NewerFormat(_))
            | (12.., SnapshotProblem::Damaged, SnapshotProblem::Damaged) => {}
            other => panic!("{other:?}"),
        }
    }
}

#[tokio::test]
async fn a_restore_never_replaces_a_file_not_even_a_damaged_one() {
    let (folder, snapshot) = (tempdir().unwrap(), bytes(&Store::memory(Options::default())));
    let log = folder.path().join("objects.db");
    fs::write(&log, "damaged").unwrap();
    let refusal = Store::restore_disk(folder.path(), &mut open(&snapshot), &Default::default());
    assert!(matches!(refusal, Err(OpenError::Occupied(_))));
    assert_eq!(fs::read(&log).unwrap(), b"damaged");
}

#[tokio::test]
async fn a_prefix_is_restored_into_only_while_empty_and_is_served_only_once_whole() {
    let Some(cluster) = EtcdCluster::start(1, &["--max-request-bytes=50000"]) else { return };
    let (etcd, plain, source) = (at(cluster.urls()), Default::default(), Store::memory(Options::default()));
    put(&source, "pods/a/large", vec![1; 100_000]).await;
    let snapshot = bytes(&source);
    let interrupted = Store::restore_etcd(&etcd, &mut open(&snapshot), &plain).await;
    assert!(matches!(interrupted, Err(EtcdError::Unfinished { .. })), "{interrupted:?}");
    assert!(matches!(Store::etcd(&etcd, Options::default()).await, Err(EtcdError::Unfinished { .. })));

    let used = Etcd { prefix: "/used".into(), ..etcd };
    let store = Store::etcd(&used, Options::default()).await.unwrap();
    put(&store, "pods/a/x", "kept").await;
    assert!(matches!(Store::restore_etcd(&used, &mut open(&snapshot), &plain).await, Err(EtcdError::Occupied(_))));
    store.catch_up().await.unwrap();
    assert_eq!(contents(&store, "pods/*/*"), [(Key::new("pods", "a", "x"), "kept".into())]);
}

#[tokio::test]
async fn what_is_encrypted_at_rest_is_encrypted_in_a_snapshot_and_needs_its_key() {
    let options = secrets(&[keyed("one", 1)]);
    let store = Store::memory(options.clone());
    put(&store, "secrets/a/x", "sesame").await;
    let snapshot = bytes(&store);
    assert!(!shows(file(&snapshot).path(), "sesame"));

    let (stores, (folder, _cluster)) = restored(&snapshot, &options).await;
    assert!(stores.iter().all(|restored| contents(restored, "secrets/*/*") == contents(&store, "secrets/*/*")));
    assert!(!shows(&folder.path().join("objects.db"), "sesame"));

    let keyless = folder.path().join("keyless");
    let refusal = Store::restore_disk(&keyless, &mut open(&snapshot), &Default::default()).unwrap_err();
    assert!(refusal.to_string().contains("aescbc:one") && !keyless.exists(), "{refusal}");
}
