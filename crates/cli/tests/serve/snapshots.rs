//! `skeg snapshot save` and `restore`.

use std::fs;
use std::os::unix::fs::MetadataExt;

use rustix::process::Signal;
use serde_json::{Value, json};
use skeg_test_etcd::EtcdCluster;

use crate::api::{CONFIG_MAPS, named, revision};
use crate::process::Sandbox;

pub(crate) const SAVE: &[&str] = &["save", "backup", "--kubeconfig=.skeg/kubeconfig"];
const RBAC: &str = "/apis/rbac.authorization.k8s.io/v1";

/// A list's items without their revisions.
pub(crate) fn timeless(mut items: Value) -> Value {
    items.as_array_mut().unwrap().iter_mut().for_each(|item| item["metadata"]["resourceVersion"] = Value::Null);
    items
}

#[tokio::test]
async fn a_restore_brings_back_the_objects_and_expires_every_earlier_revision() {
    let sandbox = Sandbox::new();
    let first = sandbox.serve(&[]);
    let large = json!({"metadata": {"name": "large"}, "data": {"text": "x".repeat(500_000)}});
    let saved = first.admin.create(CONFIG_MAPS, large).await;
    sandbox.snapshot(SAVE).unwrap();
    assert_eq!(fs::metadata(sandbox.path("backup")).unwrap().mode() & 0o777, 0o600);
    let later = first.admin.create(CONFIG_MAPS, named("later")).await;
    let admin = first.admin.clone();
    first.stop(Signal::TERM).await;

    fs::remove_dir_all(sandbox.path(".skeg/store")).unwrap();
    sandbox.snapshot(&["restore", "backup"]).unwrap();
    let cluster = EtcdCluster::start(1, &[]);
    let etcd = cluster.as_ref().map(|cluster| format!("--etcd-servers={}", cluster.urls()[0]));
    let mut stores = vec![vec![], vec!["--in-memory", "--from-snapshot=backup"]];
    if let Some(etcd) = &etcd {
        sandbox.snapshot(&["restore", "backup", etcd]).unwrap();
        stores.push(vec![etcd]);
    }
    for flags in stores {
        let server = sandbox.serve(&flags);
        let admin = admin.at(&server.admin.server);
        assert!(timeless(admin.get(CONFIG_MAPS).await.1["items"].take())[0]["data"] == saved["data"]);
        assert_eq!(admin.get(&format!("{CONFIG_MAPS}/later")).await.0, 404);
        for revision in [&saved, &later].map(revision) {
            let (_, event) = admin.get(&format!("{CONFIG_MAPS}?watch=true&resourceVersion={revision}")).await;
            assert_eq!(event["object"]["code"], 410, "{event}");
            let exact = format!("{CONFIG_MAPS}?resourceVersionMatch=Exact&resourceVersion={revision}");
            assert_eq!(admin.get(&exact).await.0, 410);
        }
        assert_eq!(admin.send("PUT", &format!("{CONFIG_MAPS}/large"), &saved).await.unwrap().0, 409);
    }
}

#[tokio::test]
async fn only_an_admin_gets_a_snapshot_and_the_audit_log_never_does() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("tokens"), "m,monitor,1\na,operator,2\n").unwrap();
    let policy = "{apiVersion: audit.k8s.io/v1, kind: Policy, rules: [{level: RequestResponse}]}";
    fs::write(sandbox.path("policy"), policy).unwrap();
    let server = sandbox.serve(&["--token-auth-file=tokens", "--audit-policy-file=policy", "--audit-log-path=audit"]);
    let role = json!({"metadata": {"name": "paths"}, "rules": [{"nonResourceURLs": ["*"], "verbs": ["*"]}]});
    server.admin.create(&format!("{RBAC}/clusterroles"), role).await;
    for (user, role) in [("monitor", "paths"), ("operator", "cluster-admin")] {
        let (subject, role) = (json!({"kind": "User", "name": user}), json!({"kind": "ClusterRole", "name": role}));
        let binding = json!({"metadata": {"name": user}, "subjects": [subject], "roleRef": role});
        server.admin.create(&format!("{RBAC}/clusterrolebindings"), binding).await;
    }
    for (token, expected) in [(None, 403), (Some("m"), 403), (Some("a"), 200)] {
        assert_eq!(server.admin.with_token(token).get("/snapshot").await.0, expected, "{token:?}");
    }
    let log = fs::read_to_string(sandbox.path("audit")).unwrap();
    let event: Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
    assert_eq!([&event["requestURI"], &event["level"]], ["/snapshot", "Metadata"]);
}

#[tokio::test]
async fn a_save_replaces_only_a_snapshot_and_only_by_a_whole_one() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve(&[]);
    let read = || fs::read(sandbox.path("backup")).unwrap();
    fs::write(sandbox.path("backup"), "my notes").unwrap();
    assert!(sandbox.snapshot(SAVE).unwrap_err().contains("is not a snapshot"));
    assert_eq!(read(), b"my notes");

    fs::write(sandbox.path("backup"), "").unwrap();
    sandbox.snapshot(SAVE).unwrap();
    let first = read();
    server.admin.create(CONFIG_MAPS, named("more")).await;
    sandbox.snapshot(SAVE).unwrap();
    let second = read();
    assert!(second.len() > first.len());

    server.stop(Signal::TERM).await;
    assert!(sandbox.snapshot(SAVE).unwrap_err().contains("the server gave no snapshot"));
    assert!(read() == second);
}

#[tokio::test]
async fn a_restore_refuses_a_store_that_exists_and_a_snapshot_that_is_cut() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve(&[]);
    sandbox.snapshot(SAVE).unwrap();
    assert!(sandbox.snapshot(&["restore", "backup"]).unwrap_err().contains("in use"));
    server.stop(Signal::TERM).await;
    assert!(sandbox.snapshot(&["restore", "backup"]).unwrap_err().contains("never replaces a store"));
    assert!(sandbox.refusal(&["--from-snapshot=backup"]).contains("--in-memory"));

    let whole = fs::read(sandbox.path("backup")).unwrap();
    fs::write(sandbox.path("cut"), &whole[..whole.len() - 1]).unwrap();
    assert!(sandbox.snapshot(&["restore", "cut", "--data-dir=new"]).unwrap_err().contains("cut is truncated"));
    assert!(!sandbox.path("new").exists());
    assert!(sandbox.refusal(&["--in-memory", "--from-snapshot=cut"]).contains("cut is truncated"));
}
