use std::fs;

use bytes::Bytes;
use http::Request;
use skeg_codec::Format;
use skeg_core::{Value, value};
use skeg_server::{Audit, AuditPolicy, Config};
use skeg_store::{Limits, Store};
use tempfile::NamedTempFile;

use crate::harness::{Api, MAPS, named, parse};

struct Log {
    file: NamedTempFile,
    read: usize,
}

impl Log {
    /// The events since the last call.
    fn events(&mut self) -> Vec<Value> {
        let text = fs::read_to_string(&self.file).unwrap();
        let start = std::mem::replace(&mut self.read, text.len());
        text[start..].lines().map(|line| parse(line.as_bytes())).collect()
    }

    /// The stage and the code of each.
    fn stages(&mut self) -> Vec<String> {
        let stage = |event: &Value| format!("{} {}", event["stage"].text(), event.at("responseStatus.code"));
        self.events().iter().map(stage).collect()
    }

    fn last(&mut self) -> Value {
        self.events().pop().unwrap()
    }
}

async fn audited(policy: &str) -> (Api, Log) {
    let policy = AuditPolicy::parse(&format!("apiVersion: audit.k8s.io/v1\nkind: Policy\n{policy}")).unwrap();
    let file = NamedTempFile::new().unwrap();
    let config = Config { audit: Some(Audit::new(policy, file.reopen().unwrap())), ..Config::default() };
    (Api::on(Store::memory(Limits::default()), config).await, Log { file, read: 0 })
}

#[tokio::test]
async fn an_event_says_who_did_what_and_how_it_went() {
    let (api, mut log) = audited("rules: [{level: Metadata}]").await;
    let request =
        Request::post(MAPS).header("impersonate-user", "ada\"\\").header("impersonate-group", "system:masters");
    let answer = api.send(request.header("x-forwarded-for", "10.0.0.1, no"), named("a").to_string()).await;
    let mut event = log.last();
    assert_eq!(event.remove("auditID").unwrap(), answer.headers["audit-id"].to_str().unwrap());
    let times = ["requestReceivedTimestamp", "stageTimestamp"].map(|time| event.remove(time).unwrap());
    assert!(times.iter().all(|time| skeg_core::time::parse(time.text()).is_some()));
    let expected = value!({
        "apiVersion": "audit.k8s.io/v1", "kind": "Event", "level": "Metadata", "stage": "ResponseComplete",
        "requestURI": MAPS, "verb": "create", "sourceIPs": ["10.0.0.1", "127.0.0.1"],
        "user": {"username": "admin", "groups": ["system:masters", "system:authenticated"]},
        "impersonatedUser": {"username": "ada\"\\", "groups": ["system:masters", "system:authenticated"]},
        "objectRef": {"apiVersion": "v1", "resource": "configmaps", "namespace": "default", "name": "a"},
        "responseStatus": {"metadata": {}, "code": 201},
        "annotations": {"authorization.k8s.io/decision": "allow", "authorization.k8s.io/reason": ""},
    });
    assert_eq!(event, expected);
    api.delete(&format!("{MAPS}/a")).await.expect(200);
    assert_eq!(log.last().at("responseStatus.details.uid").text(), answer.json().uid());
}

#[tokio::test]
async fn each_kind_of_request_has_its_stages() {
    let (api, mut log) = audited("rules: [{level: Metadata}]").await;
    api.anonymous().get(MAPS).await;
    assert_eq!(log.stages(), ["RequestReceived null", "ResponseComplete 403"]);
    api.bearer("unknown").get(MAPS).await;
    assert_eq!(log.stages(), ["ResponseStarted 401"]);
    let watch = api.watch(MAPS, "").await;
    assert_eq!(log.stages(), ["RequestReceived null", "ResponseStarted 200"]);
    drop(watch);
    assert_eq!(log.stages(), ["ResponseComplete 200"]);

    let waiting = Request::get(format!("{MAPS}?resourceVersion={}", i64::MAX)).body(Bytes::new()).unwrap();
    assert!(futures_util::FutureExt::now_or_never(api.open(waiting)).is_none());
    assert_eq!(log.stages(), ["RequestReceived null", "ResponseComplete 499"]);
}

#[tokio::test]
async fn the_first_rule_that_matches_sets_the_detail() {
    let rules = "[{level: None, verbs: [get]}, {level: Request, verbs: [create]}, {level: RequestResponse}]";
    let (api, mut log) =
        audited(&format!("omitStages: [RequestReceived]\nomitManagedFields: true\nrules: {rules}")).await;
    let map = value!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"k": "v"}});
    let mut body = Vec::new();
    skeg_codec::encode(&map, Format::Protobuf, &skeg_schema::builtin::kind("v1", "ConfigMap").unwrap(), &mut body);
    api.send(Request::post(MAPS).header("content-type", Format::Protobuf.media_type()), body).await.expect(201);
    api.get(&format!("{MAPS}/a")).await.expect(200);
    let [create] = &log.events()[..] else { panic!("expected one event") };
    assert_eq!((&create["requestObject"], &create["responseObject"]), (&map, &Value::Null));

    for format in Format::ALL {
        assert_eq!(api.get_as(MAPS, format.media_type()).await.code, 200);
        let event = log.last();
        let [item] = event.at("responseObject.items").items() else { panic!("{event}") };
        assert_eq!((&item["data"], item.at("metadata.managedFields")), (&map["data"], &Value::Null));
    }
}

#[tokio::test]
async fn credentials_reach_the_log_at_no_level() {
    const SECRETS: &str = "/api/v1/namespaces/default/secrets";
    let (api, mut log) = audited("rules: [{level: RequestResponse}]").await;
    let token = api.token(value!({})).await;
    api.bearer(&token).who_am_i().await.expect(201);
    api.bearer("aHVudGVy").who_am_i().await.expect(401);
    api.post("/apis/authentication.k8s.io/v1/tokenreviews", &value!({"spec": {"token": token}})).await.expect(201);
    api.post(SECRETS, &value!({"metadata": {"name": "a"}, "data": {"k": "aHVudGVy"}})).await.expect(201);
    api.post(SECRETS, &value!({"metadata": {"name": "b"}, "data": "aHVudGVy"})).await.expect(400);
    api.patch(&format!("{SECRETS}/a"), &value!({"stringData": {"aHVudGVy!": "aHVudGVy"}})).await.expect(422);
    api.get("/api/v1/secrets").await.expect(200);
    api.delete(&format!("{SECRETS}/a")).await.expect(200);
    let events = log.events();
    assert_eq!(events.len(), 17);
    let text = Value::from(events).to_string();
    assert!(!text.contains("aHVudGVy") && token.split('.').all(|part| !text.contains(part)), "{text}");
}
