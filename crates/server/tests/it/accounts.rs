//! Service account tokens.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use skeg_core::time::Timestamp;
use skeg_core::{Value, value};
use skeg_server::{Config, ServiceAccounts};
use skeg_store::{Limits, Store};
use skeg_transport::SigningKey;

use crate::callers::ACCOUNTS;
use crate::harness::{Api, named, parse};

const PODS: &str = "/api/v1/namespaces/default/pods";

fn signing_with(key: &SigningKey) -> Config {
    let service_accounts = ServiceAccounts { signing_key: Some(key.clone()), ..ServiceAccounts::default() };
    Config { service_accounts, ..Config::default() }
}

fn part(token: &str, index: usize) -> Value {
    parse(&BASE64.decode(token.split('.').nth(index).unwrap()).unwrap())
}

fn sign(key: &SigningKey, header: &Value, claims: &Value) -> String {
    let message = [header, claims].map(|part| BASE64.encode(part.to_string())).join(".");
    format!("{message}.{}", BASE64.encode(key.sign(message.as_bytes()).unwrap()))
}

fn pod() -> Value {
    let spec = value!({"serviceAccountName": "default", "nodeName": "a", "containers": [{"name": "a", "image": "a"}]});
    value!({"metadata": {"name": "a"}, "spec": spec})
}

#[tokio::test]
async fn a_token_that_was_in_use_dies_with_its_object_and_no_namesake_revives_it() {
    let api = Api::start().await;
    for (kind, path, object) in [
        ("Secret", "/api/v1/namespaces/default/secrets", named("a")),
        ("Node", "/api/v1/nodes", named("a")),
        ("Pod", PODS, pod()),
    ] {
        api.post(path, &object).await.expect(201);
        let holder =
            api.bearer(&api.token(value!({"boundObjectRef": {"apiVersion": "v1", "kind": kind, "name": "a"}})).await);
        holder.who_am_i().await.expect(201);
        api.delete(&format!("{path}/a?gracePeriodSeconds=0")).await.expect(200);
        holder.who_am_i().await.expect(401);
        api.post(path, &object).await.expect(201);
        holder.who_am_i().await.expect(401);
    }
    let holder = api.bearer(&api.token(value!({})).await);
    holder.who_am_i().await.expect(201);
    api.delete(&format!("{ACCOUNTS}/default")).await.expect(200);
    api.idle().await;
    api.get(&format!("{ACCOUNTS}/default")).await.expect(200);
    holder.who_am_i().await.expect(401);
}

#[tokio::test]
async fn the_token_of_a_pod_names_its_node_and_lasts_through_a_graceful_deletion() {
    let api = Api::start().await;
    api.post(PODS, &pod()).await.expect(201);
    let bound = value!({"boundObjectRef": {"apiVersion": "v1", "kind": "Pod", "name": "a"}});
    api.post(ACCOUNTS, &named("other")).await.expect(201);
    api.post(&format!("{ACCOUNTS}/other/token"), &value!({"spec": bound})).await.expect(400);
    let holder = api.bearer(&api.token(bound).await);
    api.delete(&format!("{PODS}/a?gracePeriodSeconds=3600")).await.expect(200);
    let review = holder.who_am_i().await.expect(201);
    assert_eq!(review.at("status.userInfo.extra")["authentication.kubernetes.io/node-name"], value!(["a"]));
}

#[tokio::test]
async fn a_token_is_good_only_if_every_claim_and_the_signature_are() {
    let [key, other] = [(); 2].map(|()| SigningKey::generate().unwrap().0);
    let api = Api::on(Store::memory(Limits::default()), signing_with(&key)).await;
    let token = api.token(value!({})).await;
    let (header, claims, now) = (part(&token, 0), part(&token, 1), Timestamp::now().as_second());
    let with = |claim: &str, value: Value| {
        let mut claims = claims.clone();
        claims.set(claim, value);
        sign(&key, &header, &claims)
    };
    let (message, signature) = token.rsplit_once('.').unwrap();
    for (case, token, expected) in [
        ("as issued", token.clone(), 200),
        ("one audience as a string", with("aud", claims["iss"].clone()), 200),
        ("no key id", sign(&key, &value!({"alg": "ES256"}), &claims), 200),
        ("expired", with("exp", (now - 3600).into()), 401),
        ("early", with("nbf", (now + 86_400).into()), 401),
        ("another audience", with("aud", value!(["vault"])), 401),
        ("no audience", with("aud", Value::Null), 401),
        ("another issuer", with("iss", "https://other.example".into()), 401),
        ("another key", sign(&other, &header, &claims), 401),
        ("no algorithm", sign(&key, &value!({"alg": "none"}), &claims), 401),
        ("no signature", format!("{message}."), 401),
        ("other claims", format!("{}.{signature}", with("jti", "1".into()).rsplit_once('.').unwrap().0), 401),
        ("endless nesting", format!("e30.{}.", BASE64.encode(format!(r#"{{"aud":{}"#, "[".repeat(20_000)))), 401),
    ] {
        assert_eq!(api.bearer(&token).get("/api").await.code, expected, "{case}");
    }
}

#[tokio::test]
async fn a_key_and_an_issuer_can_be_replaced_while_old_tokens_stay_good() {
    let [old, new] = [(); 2].map(|()| SigningKey::generate().unwrap().0);
    let api = Api::on(Store::memory(Limits::default()), signing_with(&old)).await;
    let token = api.token(value!({})).await;
    let mut config = signing_with(&new);
    config.service_accounts.issuers.insert(0, "https://new.example".into());
    let api = api.restart(config.clone()).await;
    assert_eq!(api.bearer(&token).get("/api").await.code, 401);

    config.service_accounts.public_keys = vec![old.public().clone(), new.public().clone()];
    let api = api.restart(config).await;
    let published = api.bearer(&token).get("/.well-known/openid-configuration").await.expect(200);
    assert_eq!(published["issuer"], part(&api.token(value!({})).await, 1)["iss"]);
    assert_eq!(published["issuer"], "https://new.example");
    let keys = api.bearer(&token).get("/openid/v1/jwks").await.expect(200);
    assert_eq!(keys["keys"].items().len(), 2);
    assert!(keys["keys"].items().iter().any(|key| key["kid"] == part(&token, 0)["kid"] && key["crv"] == "P-256"));
}
