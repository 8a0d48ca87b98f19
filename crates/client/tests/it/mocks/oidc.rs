use std::fs;

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use serde_json::{Value, json};
use skeg_client::{Client, Kubeconfig};
use tempfile::NamedTempFile;

use super::{Mock, get, ok, reply};

const PAST: u64 = 1_000_000_000;
const FUTURE: u64 = 99_000_000_000;

fn token(expiry: u64) -> String {
    format!("head.{}.signature", BASE64_URL_SAFE_NO_PAD.encode(json!({"exp": expiry}).to_string()))
}

/// A provider that gives each of `answers` in turn.
fn provider(answers: Vec<(u16, Value)>) -> Mock {
    Mock::start(move |earlier, request| match request.uri().path() {
        "/realm/.well-known/openid-configuration" => {
            let endpoint = format!("https://{}/token", request.uri().authority().unwrap());
            reply(200, json!({"token_endpoint": endpoint}).to_string())
        }
        _ => reply(answers[earlier / 2].0, answers[earlier / 2].1.to_string()),
    })
}

fn kubeconfig(server: &Mock, provider: &Mock, settings: &str) -> NamedTempFile {
    let [cluster, idp] = [server, provider].map(|mock| BASE64_STANDARD.encode(&mock.authority.identity().certificate));
    let text = format!(
        "current-context: c
contexts: [{{name: c, context: {{cluster: c, user: u}}}}, {{name: 'yes', context: {{}}}}]
clusters: [{{name: c, cluster: {{server: 'https://{}', certificate-authority-data: {cluster}}}}}]
users:
- name: u
  user:
    auth-provider:
      name: oidc
      config: {{idp-issuer-url: 'https://{}/realm/', idp-certificate-authority-data: {idp}, client-id: app, {settings}}}",
        server.address, provider.address
    );
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    file
}

fn forms(provider: &Mock) -> Vec<bytes::Bytes> {
    provider.log.each(|request| request.body().clone()).into_iter().filter(|form| !form.is_empty()).collect()
}

#[tokio::test]
async fn a_token_that_has_not_expired_is_sent_as_it_is() {
    for id in [token(FUTURE), "opaque".into()] {
        let (server, provider) = (Mock::start(ok), provider(vec![]));
        let file = kubeconfig(&server, &provider, &format!("id-token: {id}"));
        get(&Client::from_kubeconfig(&file).await.unwrap()).send().await.unwrap();
        assert_eq!((server.log.headers("authorization"), provider.log.len()), (vec![format!("Bearer {id}")], 0));
    }
}

#[tokio::test]
async fn each_refresh_token_is_used_once_and_the_last_is_saved_for_other_programs() {
    let issuing = |expiry, refresh| (200, json!({"id_token": token(expiry), "refresh_token": refresh}));
    let (server, provider) = (Mock::start(ok), provider(vec![issuing(PAST + 1, "b"), issuing(FUTURE, "c")]));
    let file = kubeconfig(&server, &provider, &format!("id-token: {}, refresh-token: a", token(PAST)));
    let loaded_earlier = skeg_client::Config::from_kubeconfig(&file).unwrap();
    get(&Client::from_kubeconfig(&file).await.unwrap()).send().await.unwrap();
    get(&Client::new(loaded_earlier).await.unwrap()).send().await.unwrap();

    assert_eq!(server.log.headers("authorization"), vec![format!("Bearer {}", token(FUTURE)); 2]);
    assert_eq!(
        forms(&provider),
        ["a", "b"].map(|it| format!("grant_type=refresh_token&refresh_token={it}&client_id=app"))
    );
    assert!(fs::read_to_string(&file).unwrap().contains("refresh-token: c\n"));
    assert_eq!(Vec::from_iter(Kubeconfig::read(&file).unwrap().contexts()), ["c", "yes"]);
}

#[tokio::test]
async fn a_secret_goes_in_a_header_and_a_refresh_token_that_is_not_replaced_is_kept() {
    let (server, provider) = (Mock::start(ok), provider(vec![(200, json!({"id_token": token(FUTURE)}))]));
    let file = kubeconfig(&server, &provider, "client-secret: 'a:b', refresh-token: r");
    Client::from_kubeconfig(&file).await.unwrap();
    assert_eq!(
        provider.log.headers("authorization"),
        ["".into(), format!("Basic {}", BASE64_STANDARD.encode("app:a%3Ab"))]
    );
    assert!(fs::read_to_string(&file).unwrap().contains("refresh-token: r\n"));
}

#[tokio::test]
async fn a_failed_refresh_is_explained_and_changes_no_file() {
    for (answer, settings, expected) in [
        (
            (400, json!({"error": "invalid_grant", "error_description": "hunter2"})),
            "refresh-token: hunter2",
            "invalid_grant",
        ),
        ((200, json!({"access_token": "hunter2"})), "refresh-token: hunter2", "sent no id_token"),
        ((200, json!({})), "", "has no refresh-token"),
    ] {
        let (server, provider) = (Mock::start(ok), provider(vec![answer]));
        let file = kubeconfig(&server, &provider, settings);
        let before = fs::read(&file).unwrap();
        let error = Client::from_kubeconfig(&file).await.unwrap_err();
        assert!(error.to_string().contains(expected) && !format!("{error:?}").contains("hunter2"), "{error}");
        assert_eq!(fs::read(&file).unwrap(), before);
    }
}
