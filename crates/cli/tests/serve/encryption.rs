//! `--encryption-provider-config`.

use std::fs;

use rustix::process::Signal;
use serde_json::json;

use crate::process::Sandbox;
use crate::snapshots::SAVE;

const SECRETS: &str = "/api/v1/namespaces/default/secrets";
const FLAG: &str = "--encryption-provider-config=keys.yaml";
const CONFIG: &str = include_str!("fixtures/format-1/encryption.yaml");

#[tokio::test]
async fn an_encrypted_secret_is_in_no_file_and_is_not_lost_for_want_of_its_key() {
    let sandbox = Sandbox::new();
    let shows_it = |name| String::from_utf8_lossy(&fs::read(sandbox.path(name)).unwrap()).contains("open-sesame");
    let server = sandbox.serve(&[]);
    let secret = json!({"metadata": {"name": "login"}, "stringData": {"password": "open-sesame"}});
    let secret = server.admin.create(SECRETS, secret).await;
    server.stop(Signal::TERM).await;
    assert!(shows_it(".skeg/store/objects.db"));

    fs::write(sandbox.path("keys.yaml"), format!("\u{feff}# Keys.\n---\n{CONFIG}---\n").replace('\n', "\r\n")).unwrap();
    let server = sandbox.serve(&[FLAG]);
    assert_eq!(server.admin.get(&format!("{SECRETS}/login")).await.1, secret);
    sandbox.snapshot(SAVE).unwrap();
    assert!(!shows_it(".skeg/store/objects.db") && !shows_it("backup"));
    server.stop(Signal::TERM).await;

    let missing = r#"secrets "default/login" is encrypted with the key "secretbox:first""#;
    assert!(sandbox.refusal(&[]).contains(missing));
    assert!(sandbox.snapshot(&["restore", "backup", "--data-dir=new"]).unwrap_err().contains(missing));

    sandbox.snapshot(&["restore", "backup", "--data-dir=new", FLAG]).unwrap();
    assert!(!shows_it("new/store/objects.db"));
    let server = sandbox.serve(&["--data-dir=new", FLAG]);
    assert_eq!(server.admin.get(&format!("{SECRETS}/login")).await.1["data"], secret["data"]);
}

#[test]
fn a_provider_that_skeg_lacks_stops_the_start_even_if_it_would_only_read() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("keys.yaml"), format!("{CONFIG}  - kms: {{apiVersion: v2, name: vault}}\n")).unwrap();
    let message = sandbox.refusal(&[FLAG]);
    assert!(
        message.contains("keys.yaml: document 1, line 25: resources[2].providers[2].kms: skeg has no"),
        "{message}"
    );
}
