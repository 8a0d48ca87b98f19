//! Files that earlier releases wrote. The fixtures are never written again: a new format gets a new folder.

use std::{fs, io};

use flate2::read::GzDecoder;
use rustix::process::Signal;
use serde_json::{Map, Value, json};

use crate::api::{CONFIG_MAPS, named};
use crate::process::Sandbox;
use crate::snapshots::timeless;

/// A data folder that was compacted and then written to, and what its server answered to some lists.
fn format_1() -> (Sandbox, Map<String, Value>) {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.path(".skeg/store")).unwrap();
    fs::write(sandbox.path(".skeg/authority.key"), include_bytes!("fixtures/format-1/authority.key")).unwrap();
    let mut log = GzDecoder::new(&include_bytes!("fixtures/format-1/objects.db.gz")[..]);
    io::copy(&mut log, &mut fs::File::create(sandbox.path(".skeg/store/objects.db")).unwrap()).unwrap();
    (sandbox, serde_json::from_str(include_str!("fixtures/format-1/objects.json")).unwrap())
}

#[tokio::test]
async fn a_data_folder_of_the_first_release_opens_whole() {
    let (sandbox, lists) = format_1();
    for start in ["first", "second"] {
        let server = sandbox.serve(&[]);
        for (path, items) in &lists {
            assert_eq!(server.admin.get(path).await.1["items"], *items, "{path}");
        }
        server.admin.create(CONFIG_MAPS, named(start)).await;
        server.stop(Signal::TERM).await;
    }
}

#[tokio::test]
async fn a_snapshot_of_the_first_format_is_restored_with_every_cipher() {
    let (sandbox, lists) = format_1();
    let mut snapshot = GzDecoder::new(&include_bytes!("fixtures/format-1/snapshot.gz")[..]);
    io::copy(&mut snapshot, &mut fs::File::create(sandbox.path("snapshot")).unwrap()).unwrap();
    fs::write(sandbox.path("keys.yaml"), include_bytes!("fixtures/format-1/encryption.yaml")).unwrap();
    let server = sandbox.serve(&["--in-memory", "--from-snapshot=snapshot", "--encryption-provider-config=keys.yaml"]);
    for (path, items) in lists {
        assert_eq!(timeless(server.admin.get(&path).await.1["items"].take()), timeless(items), "{path}");
    }
}

#[tokio::test]
async fn the_addresses_in_a_data_folder_of_the_first_release_stay_taken() {
    let (sandbox, _) = format_1();
    let server = sandbox.serve(&[]);
    for spec in [
        json!({"clusterIP": "10.0.0.77", "ports": [{"port": 80}]}),
        json!({"type": "NodePort", "ports": [{"port": 80, "nodePort": 30080}]}),
    ] {
        let service = json!({"metadata": {"name": "rival"}, "spec": spec});
        let (_, status) = server.admin.send("POST", "/api/v1/namespaces/default/services", service).await.unwrap();
        assert!(status["message"].to_string().contains("already allocated"), "{status}");
    }
}
