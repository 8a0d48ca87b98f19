use std::fs;

use serde_json::json;
use skeg_test_etcd::EtcdCluster;
use skeg_transport::Authority;

use crate::api::{CONFIG_MAPS, named};
use crate::process::Sandbox;

#[tokio::test]
async fn servers_with_one_key_file_accept_the_same_callers_and_reach_etcd_over_tls() {
    let (sandbox, authority) = (Sandbox::new(), Authority::generate("etcd").unwrap());
    let (member, client) = (authority.server(["127.0.0.1"]).unwrap(), authority.client("skeg", "servers").unwrap());
    let file = |flag: &str, name: &str, pem: &str| {
        fs::write(sandbox.path(name), pem).unwrap();
        format!("--{flag}={}", sandbox.path(name).display())
    };
    let tls = [
        file("cert-file", "member.crt", &member.certificate),
        file("key-file", "member.key", &member.key),
        file("trusted-ca-file", "etcd-ca.crt", &authority.identity().certificate),
    ];
    let flags = [&tls[0], &tls[1], &tls[2], "--client-cert-auth", "--max-request-bytes=500000"];
    let Some(etcd) = EtcdCluster::start(1, &flags) else { return };
    let servers = format!("--etcd-servers={}", etcd.urls()[0]);
    let identity =
        [file("etcd-certfile", "skeg.crt", &client.certificate), file("etcd-keyfile", "skeg.key", &client.key)];
    let serve = |folder| sandbox.serve(&[folder, &servers, "--etcd-cafile=etcd-ca.crt", &identity[0], &identity[1]]);

    let first = serve("--data-dir=first");
    fs::create_dir(sandbox.path("second")).unwrap();
    fs::copy(sandbox.path("first/authority.key"), sandbox.path("second/authority.key")).unwrap();
    let second = serve("--data-dir=second");
    let created = first.admin.create(CONFIG_MAPS, named("a")).await;
    let elsewhere = first.admin.at(&second.admin.server);
    assert_eq!(elsewhere.get(&format!("{CONFIG_MAPS}/a")).await, (200, created));

    let accounts = "/api/v1/namespaces/default/serviceaccounts";
    first.admin.create(accounts, named("robot")).await;
    let issued = first.admin.create(&format!("{accounts}/robot/token"), json!({"spec": {}})).await;
    assert_eq!(elsewhere.with_token(issued["status"]["token"].as_str()).get("/api").await.0, 200);

    let large = json!({"metadata": {"name": "large"}, "data": {"key": "x".repeat(600_000)}});
    let (code, refusal) = elsewhere.send("POST", CONFIG_MAPS, large).await.unwrap();
    assert!(code == 413 && refusal["message"].as_str().unwrap().contains("too large for etcd"), "{refusal}");
    assert!(!sandbox.path("first/store").exists());
}

#[test]
fn settings_that_cannot_work_are_refused_with_their_cause() {
    let sandbox = Sandbox::new();
    let pem = Authority::generate("etcd").unwrap().identity().certificate.clone();
    fs::write(sandbox.path("etcd-ca.crt"), pem).unwrap();
    sandbox.serve(&[]);
    for (flags, cause) in [
        ("--etcd-prefix=/a", "--etcd-servers"),
        ("--etcd-servers=http://127.0.0.1:1 --in-memory", "--in-memory"),
        ("--etcd-servers=127.0.0.1:1", "begins with https://"),
        ("--etcd-servers=", "begins with https://"),
        ("--etcd-servers=http://127.0.0.1:1/v3", "no path"),
        ("--etcd-servers=http://root:sesame@127.0.0.1:1", "may not hold a password"),
        ("--etcd-servers=http://127.0.0.1:1 --etcd-cafile=etcd-ca.crt", "would not use the TLS settings"),
        ("--etcd-servers=https://127.0.0.1:1 --etcd-cafile=missing", "etcd CA file missing"),
        ("--etcd-servers=https://127.0.0.1:1 --etcd-certfile=etcd-ca.crt", "--etcd-keyfile"),
        ("--etcd-servers=https://127.0.0.1:1 --etcd-compaction-interval=-1s", "expected 0, or a duration"),
    ] {
        let message = sandbox.refusal(&Vec::from_iter(flags.split(' ')));
        assert!(message.contains(cause) && !message.contains("sesame"), "{flags}: {message}");
    }
}
