use k8s_openapi::api::core::v1::{ConfigMap, Pod};
use serde_json::{Value, json};
use skeg_client::{Body, Error, Impersonation};
use tower::util::{MapRequestLayer, MapResultLayer};

use super::{get, ok, reply, scripted};

#[tokio::test]
async fn no_name_can_change_the_path() {
    let (client, log) = scripted(ok);
    for name in ["", ".", "..", "../secrets", "a/status", "%2e%2e"] {
        assert!(matches!(client.api::<Pod>("a").delete(name).await, Err(Error::Request(_))), "{name}");
        assert!(matches!(client.api::<Pod>(name).list().await, Err(Error::Request(_))), "{name}");
    }
    for request in [
        get(&client).absolute_path("/logs/../api"),
        get(&client).resource("pods").name("a").subresource("proxy/../../b"),
        get(&client).resource("pods").subresource("status"),
        get(&client).name("a"),
        get(&client).header("x-note", "a\r\nimpersonate-user: root"),
    ] {
        assert!(matches!(request.clone().send().await, Err(Error::Request(_))), "{request:?}");
    }
    assert!(["", "apps/", "a/b/c", "../v1"].iter().all(|version| client.rest(version).is_err()));
    assert_eq!(log.len(), 0);
}

#[tokio::test]
async fn names_and_parameters_stay_text() {
    let (client, log) = scripted(ok);
    client.rbac_v1().cluster_roles().get("system:a b?watch=1#é").await.unwrap();
    client.core_v1().pods("a").list().labels("a in (b)").labels("").labels("c!=d&limit=1").await.unwrap();
    get(&client).absolute_path("healthz/etcd?x").param("a", "1").param("a", "2").send().await.unwrap();
    let expected = [
        "/apis/rbac.authorization.k8s.io/v1/clusterroles/system:a%20b%3Fwatch%3D1%23%C3%A9",
        "/api/v1/namespaces/a/pods?labelSelector=a+in+%28b%29%2Cc%21%3Dd%26limit%3D1",
        "/healthz/etcd%3Fx?a=1&a=2",
    ];
    assert_eq!(log.targets(), expected);
}

#[tokio::test]
async fn protobuf_is_used_only_where_it_loses_nothing() {
    const PROTOBUF: &str = "application/vnd.kubernetes.protobuf";
    #[derive(serde::Deserialize)]
    struct NewerPod {
        #[serde(rename = "fromTheFuture")]
        _field: Option<String>,
    }
    let (client, log) = scripted(ok);
    let pods = client.api::<Pod>("a");
    pods.create(&Pod::default()).await.unwrap();
    // Kubernetes 1.33 lacks this field, and only JSON has it say so.
    pods.create(&serde_json::from_value(json!({"spec": {"hostnameOverride": "a"}})).unwrap()).await.unwrap();
    pods.cast::<NewerPod>().get("a").await.unwrap();
    pods.cast::<Value>().get("a").await.unwrap();
    assert_eq!(log.headers("content-type"), [PROTOBUF, "application/json", "", ""]);
    assert_eq!(
        Vec::from_iter(log.headers("accept").iter().map(|it| it.contains(PROTOBUF))),
        [true, true, false, false]
    );
}

#[tokio::test]
async fn an_edit_that_changes_nothing_writes_nothing() {
    let (client, log) = scripted(ok);
    client.api::<ConfigMap>("a").modify("a", |_| {}).await.unwrap();
    assert_eq!(log.each(|request| request.method().clone()), ["GET"]);
}

#[tokio::test]
async fn a_new_impersonation_replaces_the_old_and_keeps_the_user_agent() {
    let (client, log) = scripted(ok);
    let admin = Impersonation { groups: vec!["system:masters".into()], ..Impersonation::user("admin") };
    let client = client.with_user_agent("tool/1").unwrap().with_impersonation(&admin).unwrap();
    get(&client.with_impersonation(&Impersonation::user("jane")).unwrap()).send().await.unwrap();
    assert_eq!(
        ["user-agent", "impersonate-user", "impersonate-group"].map(|it| log.headers(it)),
        [["tool/1"], ["jane"], [""]]
    );
    assert!(client.with_impersonation(&Impersonation::default()).is_err());
}

#[tokio::test(start_paused = true)]
async fn a_layer_sees_each_attempt_and_may_fail_it() {
    let (client, log) = scripted(|earlier, _| reply(if earlier == 0 { 429 } else { 200 }, "{}"));
    let tagged = client.with_layer(MapRequestLayer::new(|mut request: http::Request<Body>| {
        request.headers_mut().insert("x-tag", "a".parse().unwrap());
        request
    }));
    get(&tagged).send().await.unwrap();
    get(&client).send().await.unwrap();
    assert_eq!(log.headers("x-tag"), ["a", "a", ""]);

    let gone = |_| Err::<http::Response<Body>, _>(Error::Api(skeg_client::Status::not_found("", "pods", "a")));
    assert!(get(&client.with_layer(MapResultLayer::new(gone))).send().await.unwrap_err().is_not_found());
}
