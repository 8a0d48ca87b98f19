use std::fs;
use std::net::TcpListener;

use serde_json::json;

use crate::api::CONFIG_MAPS;
use crate::process::Sandbox;

#[test]
fn the_default_address_is_loopback_at_6443() {
    let help = String::from_utf8(Sandbox::new().command(&["--help"]).output().unwrap().stdout).unwrap();
    assert!(help.contains("[default: 127.0.0.1]") && help.contains("[default: 6443]"), "{help}");
}

#[test]
fn an_unusable_flag_is_refused_with_advice_and_no_kubeconfig() {
    let (sandbox, taken) = (Sandbox::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    fs::write(sandbox.path("short.csv"), "secret,ann,1\nsecret-too\n").unwrap();
    for (flag, expected) in [
        (&*format!("--secure-port={}", taken.local_addr().unwrap().port()), "pass another --secure-port"),
        ("--secure-port=65536", "--secure-port"),
        ("--bind-address=somewhere", "--bind-address"),
        ("--token-auth-file=absent.csv", "token file absent.csv"),
        ("--token-auth-file=short.csv", "short.csv: line 2"),
        ("--data-dir=short.csv", "cannot use short.csv"),
        ("--service-cluster-ip-range=10.0.0.0", "service cluster IP range"),
        ("--event-ttl=-1h", "positive duration"),
    ] {
        let message = sandbox.refusal(&["--in-memory", flag]);
        assert!(message.contains(expected) && !message.contains("secret"), "{message}");
        assert!(!sandbox.path(".skeg/kubeconfig").exists());
    }
}

#[tokio::test]
async fn without_credentials_only_health_and_version_answer() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve(&[]);
    let anonymous = server.admin.with_token(None);
    for path in ["/healthz", "/livez", "/readyz", "/version"] {
        assert_eq!(anonymous.get(path).await.0, 200, "{path}");
    }
    for path in ["/", "/api", "/apis", "/openapi/v3", CONFIG_MAPS] {
        assert!(matches!(anonymous.get(path).await.0, 401 | 403), "{path}");
    }
}

#[tokio::test]
async fn a_token_file_works_as_an_editor_on_windows_saves_it() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("tokens.csv"), "\u{feff}one,ann,1,system:masters\r\n\r\ntwo,bob,2,\"a,system:masters\"\r\n")
        .unwrap();
    let server = sandbox.serve(&["--token-auth-file=tokens.csv"]);
    for (token, expected) in [("one", 200), ("two", 200), ("three", 401)] {
        assert_eq!(server.admin.with_token(Some(token)).get(CONFIG_MAPS).await.0, expected, "{token}");
    }
}

#[tokio::test]
async fn the_cluster_flags_reach_the_server() {
    let container = json!({"name": "main", "image": "busybox", "securityContext": {"privileged": true}});
    let pod = json!({"metadata": {"name": "root"}, "spec": {"containers": [container]}});
    for (flags, address, status) in [
        (&[][..], "10.0.0.1", 201),
        (&["--allow-privileged", "--service-cluster-ip-range", "10.96.0.0/16"], "10.96.0.1", 201),
        (&["--allow-privileged=false"], "10.0.0.1", 422),
    ] {
        let sandbox = Sandbox::new();
        let server = sandbox.serve(flags);
        let (_, service) = server.admin.get("/api/v1/namespaces/default/services/kubernetes").await;
        assert_eq!(service["spec"]["clusterIP"], address);
        assert_eq!(service["spec"]["ports"][0]["targetPort"].to_string(), server.admin.port());
        assert_eq!(server.admin.send("POST", "/api/v1/namespaces/default/pods", &pod).await.unwrap().0, status);
    }
}

/// Only Linux has all of 127.0.0.0/8 on loopback.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_new_bind_address_gets_a_certificate_from_the_same_authority() {
    let sandbox = Sandbox::new();
    let earlier = sandbox.serve(&[]).admin.clone();
    let server = sandbox.serve(&["--bind-address=127.0.0.2"]);
    assert!(server.admin.server.starts_with("https://127.0.0.2:"));
    assert_eq!(earlier.at(&server.admin.server).get(CONFIG_MAPS).await.0, 200);
}
