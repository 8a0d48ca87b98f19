use std::future::{pending, ready};
use std::sync::Arc;

use skeg_core::{Value, value};
use skeg_server::Config;
use skeg_store::{Limits, Store};
use tokio::sync::Barrier;

use super::mock::{Mock, allow, configure, set};
use super::{API, assert_refused, rule, warnings, with};
use crate::harness::{Api, MAPS, named};

const PODS: &str = "/api/v1/namespaces/default/pods";
const SERVICES: &str = "/api/v1/namespaces/default/services";

fn pod_spec() -> Value {
    value!({"containers": [{"name": "main", "image": "app"}]})
}

#[tokio::test]
async fn a_configuration_holds_from_the_next_request_and_can_always_be_removed() {
    let (api, mock) = (Api::start().await, Mock::start(|_, _| value!({"status": {"code": 403, "reason": "no"}})));
    configure(&api, "validating", &[mock.hook("all", &value!({"rules": [rule("*", "*")]}))]).await;
    let answer = api.post(MAPS, &named("a")).await;
    assert_refused(&answer, 403, r#"webhook "all.example.com" denied the request: no"#);
    assert_eq!(answer.json()["reason"], "no");
    api.delete(&format!("{API}/validatingwebhookconfigurations/main")).await.expect(200);
    api.post(MAPS, &named("a")).await.expect(201);
}

#[tokio::test]
async fn a_webhook_is_called_only_for_what_it_selects() {
    let (api, mock) = (Api::start().await, Mock::start(|_, _| allow()));
    let scoped = |scope| value!({"rules": [with(rule("*", "*"), &value!({"scope": scope}))]});
    let condition = |expression| value!({"matchConditions": [{"name": "a", "expression": expression}]});
    let namespace = |name| value!({"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": name}}});
    let cases = [
        ("no-rules", value!({"rules": []})),
        ("no-operation", value!({"rules": [rule("configmaps", "UPDATE")]})),
        ("no-subresource", value!({"rules": [rule("*/status", "*")]})),
        ("no-scope", scoped("Cluster")),
        ("no-label", value!({"objectSelector": {"matchLabels": {"app": "db"}}})),
        ("no-namespace", namespace("other")),
        ("no-condition", condition("request.userInfo.username == 'bob'")),
        ("no-failure", with(condition("object.data.missing == ''"), &value!({"failurePolicy": "Ignore"}))),
        ("yes-subresource", value!({"rules": [rule("configmaps/*", "*")]})),
        ("yes-scope", scoped("Namespaced")),
        ("yes-label", value!({"objectSelector": {"matchLabels": {"app": "web"}}})),
        ("yes-namespace", namespace("default")),
        ("yes-condition", condition("authorizer.requestResource.check('delete').allowed()")),
    ];
    configure(&api, "mutating", &cases.each_ref().map(|(name, changes)| mock.hook(name, changes))).await;
    api.post(MAPS, &value!({"metadata": {"name": "a", "labels": {"app": "web"}}})).await.expect(201);
    assert_eq!(
        mock.paths(),
        Vec::from_iter(cases.map(|(name, _)| name).into_iter().filter(|it| it.starts_with("yes")))
    );
}

#[tokio::test]
async fn a_patch_is_pruned_defaulted_and_converted_back() {
    let api = Api::start().await;
    let target = |_: &str, _: &Value| {
        let reference = value!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"});
        set(
            "/spec",
            &value!({"scaleTargetRef": reference, "maxReplicas": 9, "targetCPUUtilizationPercentage": 33, "x": 1}),
        )
    };
    let (mock, v1) =
        (Mock::start(target), with(rule("horizontalpodautoscalers", "*"), &value!({"apiVersions": ["v1"]})));
    let exact = mock.hook("exact", &value!({"rules": [v1], "matchPolicy": "Exact"}));
    configure(&api, "mutating", &[exact, mock.hook("equivalent", &value!({"rules": [v1]}))]).await;

    let path = "/apis/autoscaling/v2/namespaces/default/horizontalpodautoscalers";
    let spec = &api.post(path, &named("a")).await.expect(201)["spec"];
    assert_eq!(spec["metrics"].items()[0].at("resource.target.averageUtilization").int(), 33);
    assert_eq!((spec["minReplicas"].int(), spec.get("x")), (1, None));
    assert_eq!(mock.paths(), ["equivalent"]);
}

#[tokio::test]
async fn a_webhook_cannot_move_an_object_or_garble_its_owners() {
    let answer = |_: &str, request: &Value| match request["name"].text() {
        "moved" => set("/metadata/namespace", &"kube-system".into()),
        "retyped" => set("/kind", &"Secret".into()),
        "emptied" => set("", &value!([])),
        _ => set("/metadata/managedFields", &value!([{"operation": "Guess"}])),
    };
    let (api, mock) = (Api::start().await, Mock::start(answer));
    configure(&api, "mutating", &[mock.hook("spoil", &value!({"failurePolicy": "Ignore"}))]).await;
    assert_refused(&api.post(MAPS, &named("moved")).await, 400, "does not match the namespace");
    assert_refused(&api.post(MAPS, &named("emptied")).await, 500, "does not apply");
    assert_refused(&api.post(MAPS, &named("retyped")).await, 500, "must leave the object a ConfigMap");
    let garbled = api.post(MAPS, &with(named("garbled"), &value!({"data": {"k": "v"}}))).await;
    assert_eq!(garbled.expect(201).at("metadata.managedFields").items()[0]["operation"], "Update");
    assert!(warnings(&garbled)[0].contains("managedFields was in an invalid state"));
}

#[tokio::test]
async fn a_webhook_that_asks_for_it_sees_later_changes_once() {
    let sign = |path: &str, request: &Value| match path {
        "idle" => allow(),
        _ => set("/data/trail", &format!("{} {path}", request.at("object.data.trail").text()).into()),
    };
    let (api, mock) = (Api::start().await, Mock::start(sign));
    let (again, once) = (value!({"reinvocationPolicy": "IfNeeded"}), value!({}));
    configure(&api, "mutating", &[mock.hook("a", &again), mock.hook("b", &once), mock.hook("idle", &again)]).await;
    let created = api.post(MAPS, &with(named("a"), &value!({"data": {"trail": "client"}}))).await.expect(201);
    assert_eq!(*created.at("data.trail"), "client a b a");
    assert_eq!(mock.paths(), ["a", "b", "idle", "a", "idle"]);
}

#[tokio::test]
async fn validating_webhooks_are_called_together_and_all_may_warn() {
    let both = Arc::new(Barrier::new(2));
    let mock = Mock::serving("127.0.0.1", move |path, _| {
        let both = both.clone();
        async move {
            both.wait().await;
            value!({"allowed": false, "warnings": [path]})
        }
    });
    let api = Api::start().await;
    configure(&api, "validating", &["a", "b"].map(|name| mock.hook(name, &value!({})))).await;
    let answer = api.post(MAPS, &named("a")).await;
    assert_refused(&answer, 400, r#""a.example.com" denied the request without explanation"#);
    assert_eq!(warnings(&answer).len(), 2);
}

#[tokio::test]
async fn a_malformed_answer_follows_the_failure_policy() {
    let answer = |_: &str, request: &Value| match request["name"].text() {
        "uid" => with(allow(), &value!({"uid": "another"})),
        "allowed" => value!({"allowed": "true"}),
        "untyped" => value!({"allowed": true, "patch": "W10="}),
        _ => value!({"allowed": true, "patchType": "JSONPatch", "patch": "!"}),
    };
    let mock = Mock::start(answer);
    for (changes, codes) in [
        (value!({}), [500; 4]),
        (value!({"failurePolicy": "Ignore"}), [201; 4]),
        (value!({"admissionReviewVersions": ["v9", "v1beta1"]}), [201, 500, 201, 500]),
    ] {
        let api = Api::start().await;
        configure(&api, "mutating", &[mock.hook("faulty", &changes)]).await;
        for (name, code) in ["uid", "allowed", "untyped", "undecodable"].into_iter().zip(codes) {
            assert_eq!(api.post(MAPS, &named(name)).await.code, code, "{name} with {changes}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_silent_webhook_is_given_up_on() {
    let (api, mock) = (Api::start().await, Mock::serving("127.0.0.1", |_, _| pending()));
    configure(&api, "validating", &[mock.hook("silent", &value!({"timeoutSeconds": 2}))]).await;
    assert_refused(&api.post(MAPS, &named("a")).await, 500, r#"timeout=2s": context deadline exceeded"#);
}

#[tokio::test]
async fn a_service_is_reached_at_its_address_under_its_own_name() {
    let config = Config { service_cluster_ip_range: "127.0.0.0/24".into(), ..Config::default() };
    let api = Api::on(Store::memory(Limits::default()), config).await;
    let mock = Mock::serving("kubernetes.default.svc", |_, _| ready(allow()));
    let reference = value!({"namespace": "default", "name": "kubernetes", "port": mock.port, "path": "/check"});
    let client = value!({"clientConfig": {"service": reference, "caBundle": mock.bundle}});
    configure(&api, "validating", &[mock.hook("hook", &client)]).await;
    let (service, dry_run) = (format!("{SERVICES}/kubernetes"), format!("{MAPS}?dryRun=All"));

    assert_refused(&api.post(&dry_run, &named("a")).await, 500, "no service port");
    let listed = api.patch(&service, &value!({"spec": {"ports": [{"port": mock.port}]}})).await.expect(200);
    assert_eq!(*listed.at("spec.clusterIP"), "127.0.0.1");
    api.post(&dry_run, &named("a")).await.expect(201);

    api.delete(&service).await.expect(200);
    assert_refused(&api.post(&dry_run, &named("a")).await, 500, r#"service "kubernetes" not found"#);
    let external = value!({"spec": {"type": "ExternalName", "externalName": "localhost"}});
    api.post(SERVICES, &with(named("kubernetes"), &external)).await.expect(201);
    api.post(&dry_run, &named("a")).await.expect(201);
    let calls = Vec::from_iter(mock.calls().into_iter().map(|(path, request)| format!("{path} {}", request["dryRun"])));
    assert_eq!(calls, ["check true"; 2]);
}

#[tokio::test]
async fn subresources_and_deletions_are_reviewed_as_what_they_are() {
    let answer = |_: &str, request: &Value| match request["subResource"].text() {
        "scale" => set("/spec/replicas", &7.into()),
        _ => allow(),
    };
    let (api, mock) = (Api::start().await, Mock::start(answer));
    let controllers = "/api/v1/namespaces/default/replicationcontrollers";
    let template = value!({"metadata": {"labels": {"a": "b"}}, "spec": pod_spec()});
    api.post(controllers, &with(named("web"), &value!({"spec": {"template": template}}))).await.expect(201);
    let pod = api.post(PODS, &with(named("pod"), &value!({"spec": pod_spec()}))).await.expect(201);
    let owners = value!([{"apiVersion": "v1", "kind": "Pod", "name": "pod", "uid": pod.uid()}]);
    api.post(MAPS, &value!({"metadata": {"name": "owned", "ownerReferences": owners}})).await.expect(201);
    configure(&api, "mutating", &[mock.hook("all", &value!({"rules": [rule("*/*", "*")]}))]).await;

    let scale = api.patch(&format!("{controllers}/web/scale"), &value!({"spec": {"replicas": 2}})).await.expect(200);
    assert_eq!(scale.at("spec.replicas").int(), 7);
    api.delete(&format!("{controllers}?propagationPolicy=Background")).await.expect(200);
    api.post(&format!("{PODS}/pod/binding"), &with(named("pod"), &value!({"target": {"name": "n"}}))).await.expect(201);
    let eviction = with(named("pod"), &value!({"deleteOptions": {"gracePeriodSeconds": 0}}));
    api.post(&format!("{PODS}/pod/eviction"), &eviction).await.expect(201);
    api.gone(MAPS, "owned").await;

    let fields = ["operation", "kind.kind", "name", "oldObject.kind", "userInfo.username"];
    let seen = mock.calls().into_iter().map(|(_, request)| fields.map(|field| request.at(field).text()).join(" "));
    let expected = [
        "UPDATE Scale web Scale admin",
        "DELETE ReplicationController  ReplicationController admin",
        "CREATE Binding pod  admin",
        "CREATE Eviction pod  admin",
        "DELETE ConfigMap owned ConfigMap system:apiserver",
    ];
    assert_eq!(Vec::from_iter(seen), expected);
}

#[tokio::test]
async fn a_webhook_sees_the_servers_own_word_on_identity_and_grace() {
    let (api, mock) = (Api::start().await, Mock::start(|_, _| allow()));
    configure(&api, "mutating", &[mock.hook("pods", &value!({"rules": [rule("pods", "*")]}))]).await;
    let spec = with(pod_spec(), &value!({"nodeName": "n"}));
    api.post(PODS, &value!({"metadata": {"name": "a", "uid": "forged"}, "spec": spec})).await.expect(201);
    assert_eq!(mock.calls()[0].1["object"].uid(), "");
    for query in ["", "", "?gracePeriodSeconds=0"] {
        api.delete(&format!("{PODS}/a{query}")).await.expect(200);
    }
    let periods = mock.calls().into_iter().map(|(_, request)| request.at("options.gracePeriodSeconds").as_i64());
    assert_eq!(Vec::from_iter(periods), [Some(30), Some(0)]);
}
