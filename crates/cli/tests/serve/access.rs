use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::json;
use skeg_transport::{Authority, Identity};

use crate::api::{Api, CONFIG_MAPS, named};
use crate::process::Sandbox;

/// An RSA key that guards nothing, and its self-signed certificate for `ada` in `team` at 127.0.0.1.
const RSA: &str = include_str!("fixtures/rsa.pem");
const ACCOUNTS: &str = "/api/v1/namespaces/default/serviceaccounts";
const POLICY: &str = "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: Metadata, verbs: [list]}]";

async fn token(admin: &Api, spec: serde_json::Value) -> String {
    admin.send("POST", ACCOUNTS, named("robot")).await.unwrap();
    let issued = admin.create(&format!("{ACCOUNTS}/robot/token"), json!({"spec": spec})).await;
    issued["status"]["token"].as_str().unwrap().into()
}

#[tokio::test]
async fn a_token_survives_a_restart_but_is_no_good_at_another_server() {
    let (sandbox, other) = (Sandbox::new(), Sandbox::new());
    let token = token(&sandbox.serve(&[]).admin, json!({})).await;
    assert_eq!(sandbox.serve(&[]).admin.with_token(Some(&token)).get("/api").await.0, 200);
    assert_eq!(other.serve(&[]).admin.with_token(Some(&token)).get("/api").await.0, 401);
}

#[tokio::test]
async fn one_rsa_file_can_be_every_certificate_and_key() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("rsa.pem"), format!("\u{feff}{}", RSA.replace('\n', "\r\n"))).unwrap();
    let flags = ["tls-cert", "tls-private-key", "client-ca", "service-account-signing-key", "service-account-key"];
    let flags = flags.map(|flag| format!("--{flag}-file=rsa.pem"));
    let server = sandbox.serve(&flags.each_ref().map(String::as_str));
    assert!(!server.admin.authority.contains("KEY"));

    let ada = server.admin.with_certificate(&Identity { certificate: RSA.into(), key: RSA.into() });
    let user = &ada.create("/apis/authentication.k8s.io/v1/selfsubjectreviews", "{}").await["status"]["userInfo"];
    assert_eq!((&user["username"], &user["groups"]), (&json!("ada"), &json!(["team", "system:authenticated"])));
    let stranger = Authority::generate("other").unwrap().client("admin", "system:masters").unwrap();
    assert_eq!(server.admin.with_certificate(&stranger).get("/healthz").await.0, 401);

    let token = token(&server.admin, json!({})).await;
    let (_, published) = server.admin.with_token(Some(&token)).get("/openid/v1/jwks").await;
    let [key] = &published["keys"].as_array().unwrap()[..] else { panic!("{published}") };
    assert_eq!((&key["alg"], &key["e"], key["n"].as_str().unwrap().len()), (&json!("RS256"), &json!("AQAB"), 342));
    drop(server);
    assert_eq!(sandbox.serve(&[]).admin.with_token(Some(&token)).get("/api").await.0, 401);
    assert_eq!(sandbox.serve(&[&flags[4]]).admin.with_token(Some(&token)).get("/api").await.0, 200);
}

#[tokio::test]
async fn a_certificate_folder_is_filled_once_and_then_served_from() {
    let sandbox = Sandbox::new();
    for data in ["--data-dir=first", "--data-dir=second"] {
        let server = sandbox.serve(&["--cert-dir=certs", data]);
        assert_eq!(server.admin.authority, fs::read_to_string(sandbox.path("certs/apiserver.crt")).unwrap());
        assert!(server.admin.authority.ends_with(&fs::read_to_string(sandbox.path("first/ca.crt")).unwrap()));
        assert_eq!(server.admin.get(CONFIG_MAPS).await.0, 200);
    }
    fs::remove_file(sandbox.path("certs/apiserver.key")).unwrap();
    assert!(sandbox.refusal(&["--cert-dir=certs"]).contains("apiserver.key"));
}

#[tokio::test]
async fn the_access_flags_reach_the_server() {
    for (flag, audiences, expected) in [
        ("--authorization-mode=RBAC", &[][..], [200, 403]),
        ("--authorization-mode=RBAC,AlwaysAllow", &[], [401, 200]),
        ("--authorization-mode=AlwaysDeny", &[], [403, 403]),
        ("--anonymous-auth=false", &[], [401, 403]),
        ("--service-account-issuer=https://a.example", &["https://a.example"], [200, 403]),
        ("--api-audiences=a,b", &["b"], [200, 403]),
        ("--api-audiences=a,b", &["https://kubernetes.default.svc.cluster.local"], [200, 401]),
    ] {
        let sandbox = Sandbox::new();
        let server = sandbox.serve(&["--in-memory", flag]);
        let robot = server.admin.with_token(Some(&token(&server.admin, json!({"audiences": audiences})).await));
        let codes = [server.admin.with_token(None).get("/healthz").await.0, robot.get(CONFIG_MAPS).await.0];
        assert_eq!(codes, expected, "{flag}");
    }
}

#[tokio::test]
async fn the_audit_log_is_private_and_is_appended_to() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("policy.yaml"), POLICY).unwrap();
    for expected in [2, 4] {
        let server = sandbox.serve(&["--audit-policy-file=policy.yaml", "--audit-log-path=logs/audit.log"]);
        server.admin.get(CONFIG_MAPS).await;
        assert_eq!(fs::read_to_string(sandbox.path("logs/audit.log")).unwrap().lines().count(), expected);
    }
    assert_eq!(fs::metadata(sandbox.path("logs/audit.log")).unwrap().mode() & 0o777, 0o600);
}

#[test]
fn an_unusable_access_flag_is_refused_by_name_and_quotes_no_key() {
    let sandbox = Sandbox::new();
    let other = Authority::generate("other").unwrap();
    for (name, text) in [("rsa.pem", RSA), ("other.key", &other.identity().key), ("policy.yaml", POLICY)] {
        fs::write(sandbox.path(name), text).unwrap();
    }
    for (flags, expected) in [
        ("--authorization-mode=Node,RBAC", "'Node'"),
        ("--tls-cert-file=rsa.pem", "--tls-private-key-file"),
        ("--tls-cert-file=rsa.pem --tls-private-key-file=other.key", "cannot serve rsa.pem with other.key"),
        ("--client-ca-file=other.key", "client CA file other.key"),
        ("--service-account-key-file=policy.yaml", "key file policy.yaml"),
        ("--service-account-signing-key-file=absent", "signing key file absent"),
        ("--service-account-issuer=", "--service-account-issuer"),
        ("--audit-log-path=audit.log", "--audit-policy-file"),
        ("--audit-policy-file=policy.yaml --audit-log-path=.", "cannot write the audit log"),
        ("--audit-policy-file=rsa.pem --audit-log-path=-", "audit policy file rsa.pem"),
    ] {
        let message = sandbox.refusal(&Vec::from_iter(flags.split(' ')));
        assert!(message.contains(expected) && !message.contains("MI"), "{flags}: {message}");
    }
}
