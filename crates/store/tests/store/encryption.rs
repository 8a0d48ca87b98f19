use std::fs;
use std::path::Path;
use std::sync::Arc;

use skeg_store::{Algorithm, DecryptError, Encryption, EtcdError, OpenError, Options, Provider, Store};
use skeg_test_etcd::EtcdCluster;
use tempfile::tempdir;

use crate::{all, at, delete, put};

pub(crate) fn keyed(name: &str, secret: u8) -> Provider {
    Provider::new(Algorithm::AesCbc, name, &[secret; 32]).unwrap()
}

/// Encrypts only `secrets`.
pub(crate) fn secrets(providers: &[Provider]) -> Options {
    let providers = Arc::<[_]>::from(providers);
    let encryption = Encryption::new(move |collection| (collection == "secrets").then(|| providers.clone()));
    Options { encryption, ..Options::default() }
}

pub(crate) fn shows(file: &Path, text: &str) -> bool {
    String::from_utf8_lossy(&fs::read(file).unwrap()).contains(text)
}

#[tokio::test]
async fn switching_encryption_on_leaves_nothing_plain_not_even_history() {
    let folder = tempdir().unwrap();
    let store = Store::disk(folder.path(), Options::default()).unwrap();
    put(&store, "secrets/a/x", "sesame, replaced").await;
    put(&store, "secrets/a/x", "sesame, live").await;
    put(&store, "secrets/a/y", "sesame, deleted").await;
    delete(&store, "secrets/a/y").await;
    put(&store, "pods/a/x", "public").await;
    drop(store);

    let store = Store::disk(folder.path(), secrets(&[keyed("one", 1), Provider::identity()])).unwrap();
    put(&store, "secrets/a/z", "sesame, new").await;
    let (file, objects) = (folder.path().join("objects.db"), all(&store, "secrets/*/*"));
    assert_eq!((shows(&file, "sesame"), shows(&file, "public")), (false, true));
    drop(store);
    assert_eq!(all(&Store::disk(folder.path(), secrets(&[keyed("one", 1)])).unwrap(), "secrets/*/*"), objects);
}

#[tokio::test]
async fn one_start_moves_every_object_to_the_first_provider() {
    let folder = tempdir().unwrap();
    let store = Store::disk(folder.path(), secrets(&[keyed("one", 1)])).unwrap();
    put(&store, "secrets/a/x", "sesame").await;
    let objects = all(&store, "secrets/*/*");
    drop(store);
    // The last column is the file's format: an earlier release must refuse what it would misread, and only that.
    for (options, format) in [
        (secrets(&[keyed("two", 2), keyed("one", 1)]), 2),
        (secrets(&[keyed("two", 2)]), 2),
        (secrets(&[Provider::identity(), keyed("two", 2)]), 2),
        (Options::default(), 1),
    ] {
        assert_eq!(all(&Store::disk(folder.path(), options).unwrap(), "secrets/*/*"), objects);
        assert_eq!(fs::read(folder.path().join("objects.db")).unwrap()[8], format);
    }
}

#[tokio::test]
async fn in_etcd_too_one_start_moves_every_object_to_the_first_provider() {
    let Some(cluster) = EtcdCluster::start(1, &[]) else { return };
    let open = async |options| Store::etcd(&at(cluster.urls()), options).await;
    let store = open(Options::default()).await.unwrap();
    for index in 0..40 {
        put(&store, &format!("secrets/a/{index}"), "sesame").await;
    }
    drop(store);
    let rotation = [(Provider::identity(), keyed("one", 1)), (keyed("one", 1), keyed("two", 2))];
    for (old, new) in rotation {
        let moved = all(&open(secrets(&[new.clone(), old.clone()])).await.unwrap(), "secrets/*/*");
        assert!(moved.len() == 40 && moved.iter().all(|record| record.bytes() == b"sesame"));
        assert_eq!(all(&open(secrets(&[new])).await.unwrap(), "secrets/*/*"), moved);
        assert!(matches!(open(secrets(&[old])).await, Err(EtcdError::Encrypted(DecryptError::MissingKey { .. }))));
    }
}

#[tokio::test]
async fn a_missing_provider_is_reported_and_the_file_is_left_alone() {
    let object = String::from(r#"secrets "a/x""#);
    let missing = DecryptError::MissingKey { object: object.clone(), label: "aescbc:one".into() };
    for (writing, reading, expected) in [
        (secrets(&[keyed("one", 1)]), Options::default(), &missing),
        (secrets(&[keyed("one", 1)]), secrets(&[keyed("two", 1), Provider::identity()]), &missing),
        (secrets(&[keyed("one", 1)]), secrets(&[keyed("one", 2)]), &missing),
        (Options::default(), secrets(&[keyed("one", 1)]), &DecryptError::Unencrypted(object)),
    ] {
        let folder = tempdir().unwrap();
        put(&Store::disk(folder.path(), writing).unwrap(), "secrets/a/x", "sesame").await;
        let read = || fs::read(folder.path().join("objects.db")).unwrap();
        let (before, refusal) = (read(), Store::disk(folder.path(), reading).err());
        assert!(matches!(&refusal, Some(OpenError::Encrypted { error, .. }) if error == expected), "{refusal:?}");
        assert!(read() == before);
    }
}
