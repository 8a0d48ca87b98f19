use std::fs;
use std::time::Duration;

use futures_util::future::try_join_all;
use serde_json::{Value, json};
use skeg_client::{Client, Config, Exec, Interactive, Pem};
use tempfile::{TempDir, tempdir};

use super::{Mock, get, header, ok, peer, post, reply};

const VERSION: &str = "client.authentication.k8s.io/v1";

/// An exec plugin that prints what it was last told to, and keeps what it was given.
struct Plugin(TempDir);

impl Plugin {
    fn issuing(status: &Value) -> Self {
        let plugin = Self(tempdir().unwrap());
        plugin.issue(status);
        plugin
    }

    fn issue(&self, status: &Value) {
        let credential = json!({"apiVersion": VERSION, "kind": "ExecCredential", "status": status});
        fs::write(self.0.path().join("output"), credential.to_string()).unwrap();
    }

    fn runs(&self) -> Vec<Value> {
        fs::read_to_string(self.0.path().join("runs")).unwrap().lines().map(|line| line.parse().unwrap()).collect()
    }

    fn config(&self, mock: &Mock) -> Config {
        let mut config = mock.config();
        config.credentials.exec = Some(Exec {
            env: vec![("FOLDER".into(), self.0.path().to_str().unwrap().into())],
            provide_cluster_info: true,
            ..shell(r#"cd "$FOLDER" && printf '%s\n' "$KUBERNETES_EXEC_INFO" >> runs && cat output"#)
        });
        config
    }
}

fn shell(script: &str) -> Exec {
    let args = vec!["-c".into(), script.into()];
    Exec { api_version: VERSION.into(), command: "sh".into(), args, interactive: Interactive::Never, ..Exec::default() }
}

fn accepting(token: &'static str) -> Mock {
    Mock::start(move |_, request| reply(if header(request, "authorization").ends_with(token) { 200 } else { 401 }, ""))
}

fn users(mock: &Mock) -> Vec<String> {
    mock.log.each(|request| peer(request).user.as_ref().unwrap().name.to_string())
}

/// Settings under which moving the clock fails no ping.
fn without_pings(mock: &Mock) -> Config {
    let mut config = mock.config();
    config.ping_interval = Duration::from_secs(3600);
    config
}

async fn a_minute_passes() {
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(61)).await;
    tokio::time::resume();
}

#[tokio::test]
async fn a_plugin_runs_once_and_is_told_of_the_cluster() {
    let (mock, plugin) =
        (accepting("a"), Plugin::issuing(&json!({"token": "a", "expirationTimestamp": "2999-01-01T00:00:00Z"})));
    let client = Client::new(plugin.config(&mock)).await.unwrap();
    try_join_all((0..20).map(|_| get(&client).send())).await.unwrap();
    let [info] = &plugin.runs()[..] else { panic!("{:?}", plugin.runs()) };
    assert_eq!((&info["apiVersion"], &info["spec"]["interactive"]), (&json!(VERSION), &json!(false)));
    assert_eq!(info["spec"]["cluster"]["server"], format!("https://{}", mock.address));
    assert!(info["spec"]["cluster"]["certificate-authority-data"].is_string());
}

#[tokio::test]
async fn an_expired_token_is_renewed_before_it_is_sent() {
    let (mock, plugin) =
        (accepting("new"), Plugin::issuing(&json!({"token": "old", "expirationTimestamp": "2001-01-01T00:00:00Z"})));
    let client = Client::new(plugin.config(&mock)).await.unwrap();
    plugin.issue(&json!({"token": "new"}));
    try_join_all((0..5).map(|_| get(&client).send())).await.unwrap();
    assert_eq!((plugin.runs().len(), mock.log.len()), (2, 5));
}

#[tokio::test]
async fn a_refused_token_is_renewed_once_for_all_who_sent_it() {
    let (mock, plugin) = (accepting("new"), Plugin::issuing(&json!({"token": "old"})));
    let client = Client::new(plugin.config(&mock)).await.unwrap();
    assert!(post(&client).send().await.unwrap_err().is_unauthorized());
    assert_eq!((plugin.runs().len(), mock.log.len()), (2, 1));

    plugin.issue(&json!({"token": "new"}));
    try_join_all((0..5).map(|_| post(&client).send())).await.unwrap();
    assert_eq!((plugin.runs().len(), mock.log.connections()), (3, 1));
}

#[tokio::test]
async fn a_plugins_new_certificate_gets_a_new_connection() {
    let mock = Mock::start(|earlier, _| reply(if earlier == 1 { 401 } else { 200 }, ""));
    let certificate = |user| {
        let identity = mock.authority.client(user, "staff").unwrap();
        json!({"clientCertificateData": identity.certificate, "clientKeyData": identity.key})
    };
    let plugin = Plugin::issuing(&certificate("old"));
    let client = Client::new(plugin.config(&mock)).await.unwrap();
    get(&client).send().await.unwrap();
    plugin.issue(&certificate("new"));
    get(&client).send().await.unwrap();
    assert_eq!(users(&mock), ["old", "old", "new"]);
}

#[tokio::test]
async fn a_failing_plugin_is_explained_without_its_output() {
    let printing = |status| shell(&format!("echo '{{apiVersion: {VERSION}, kind: ExecCredential, status: {status}}}'"));
    let missing =
        Exec { command: "skeg-no-such-plugin".into(), install_hint: Some("see the wiki".into()), ..shell("") };
    for (plugin, expected) in [
        (shell("echo hunter2; exit 3"), "failed with exit status: 3"),
        (shell("echo '{\"token\": \"hunter2'"), "did not print an ExecCredential"),
        (printing("{clientKeyData: hunter2}"), "neither a token nor a certificate with its key"),
        (printing("{token: hunter2, expirationTimestamp: soon}"), "malformed expirationTimestamp"),
        (Exec { api_version: "v1alpha1".into(), ..shell("") }, "has the apiVersion \"v1alpha1\""),
        (missing, "\"skeg-no-such-plugin\" is not installed: see the wiki"),
    ] {
        let mut config = Config::new("https://api.invalid").unwrap();
        config.credentials.exec = Some(plugin);
        let error = Client::new(config).await.unwrap_err();
        assert!(error.to_string().contains(expected) && !format!("{error:?}").contains("hunter2"), "{error}");
    }
}

#[tokio::test]
async fn a_token_file_is_read_again_after_a_refusal_and_every_minute() {
    let mock = Mock::start(|earlier, _| reply(if earlier == 0 { 401 } else { 200 }, ""));
    let (folder, mut config) = (tempdir().unwrap(), without_pings(&mock));
    let path = config.credentials.token_file.insert(folder.path().join("token")).clone();
    fs::write(&path, "a\n").unwrap();
    let client = Client::new(config).await.unwrap();

    fs::write(&path, "\u{feff}b\r\n").unwrap();
    get(&client).send().await.unwrap();
    for next in ["c", ""] {
        fs::write(&path, next).unwrap();
        a_minute_passes().await;
        get(&client).send().await.unwrap();
    }
    assert_eq!(mock.log.headers("authorization"), ["Bearer a", "Bearer b", "Bearer c", "Bearer c"]);
}

#[tokio::test]
async fn certificate_files_are_taken_up_once_both_have_been_replaced() {
    let (mock, folder) = (Mock::start(ok), tempdir().unwrap());
    let [old, new] = ["old", "new"].map(|user| mock.authority.client(user, "staff").unwrap());
    let [certificate, key] = ["crt", "key"].map(|name| folder.path().join(name));
    let mut config = without_pings(&mock);
    config.credentials.certificate = Some((Pem::File(certificate.clone()), Pem::File(key.clone())));
    fs::write(&certificate, old.certificate).unwrap();
    fs::write(&key, old.key).unwrap();
    let client = Client::new(config).await.unwrap();

    for (path, text) in [(certificate, new.certificate), (key, new.key)] {
        fs::write(path, text).unwrap();
        a_minute_passes().await;
        get(&client).send().await.unwrap();
    }
    assert_eq!(users(&mock), ["old", "new"]);
}

#[tokio::test]
async fn a_password_or_a_header_of_the_callers_goes_before_a_plugin() {
    let (mock, password) = (Mock::start(ok), ("user".into(), "hunter2".into()));
    let mut config = mock.config();
    (config.credentials.basic, config.credentials.exec) = (Some(password), Some(shell("exit 1")));
    let client = Client::new(config).await.unwrap();
    get(&client).send().await.unwrap();
    get(&client).header("Authorization", "Bearer own").send().await.unwrap();
    assert_eq!(mock.log.headers("authorization"), ["Basic dXNlcjpodW50ZXIy", "Bearer own"]);
}
