use std::time::Duration;

use http::Request;
use skeg_core::value;
use skeg_server::Config;
use skeg_store::{Limits, Store};

use crate::harness::{Api, MAPS, named};

const PODS: &str = "/api/v1/namespaces/default/pods";

#[tokio::test]
async fn a_dry_run_in_the_query_holds_when_there_is_a_body_too() {
    let api = Api::start().await;
    api.post(MAPS, &named("a")).await.expect(201);
    api.send(Request::delete(format!("{MAPS}/a?dryRun=All")), "{}").await.expect(200);
    api.get(&format!("{MAPS}/a")).await.expect(200);
}

#[tokio::test]
async fn nothing_is_created_in_a_namespace_that_is_going() {
    let api = Api::start().await;
    api.post("/api/v1/namespaces", &value!({"metadata": {"name": "a"}, "spec": {"finalizers": ["example.com/hold"]}}))
        .await
        .expect(201);
    api.delete("/api/v1/namespaces/a").await.expect(200);
    let status = api.post("/api/v1/namespaces/a/configmaps", &named("b")).await.expect(403);
    assert_eq!(status.at("details.causes").items()[0]["reason"], "NamespaceTerminating");
    api.delete("/api/v1/namespaces/default").await.expect(403);
}

#[tokio::test]
async fn any_grace_period_leaves_a_pod_that_can_be_read_and_removed() {
    let api = Api::start().await;
    let pod =
        value!({"metadata": {"name": "a"}, "spec": {"nodeName": "n", "containers": [{"name": "c", "image": "i"}]}});
    api.post(PODS, &pod).await.expect(201);
    for (asked, granted) in [(i64::MAX, i64::MAX), (60, 60), (90, 60), (i64::MIN, 1), (0, 0)] {
        let left = api.delete(&format!("{PODS}/a?gracePeriodSeconds={asked}")).await.expect(200);
        assert!(left.is_terminating());
        assert_eq!(*left.at("metadata.deletionGracePeriodSeconds"), granted);
    }
    api.get(&format!("{PODS}/a")).await.expect(404);
}

#[tokio::test]
async fn racing_evictions_spend_a_budget_once() {
    let folder = tempfile::tempdir().unwrap();
    let api = Api::on(Store::disk(folder.path(), Limits::default()).unwrap(), Config::default()).await;
    let budgets = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";
    api.post(budgets, &value!({"metadata": {"name": "all"}, "spec": {"selector": {}}})).await.expect(201);
    let status = value!({"status": {"observedGeneration": 1, "disruptionsAllowed": 1}});
    api.patch(&format!("{budgets}/all/status"), &status).await.expect(200);
    for name in ["a", "b", "c"] {
        api.post(PODS, &value!({"metadata": {"name": name}, "spec": {"containers": [{"name": "c", "image": "i"}]}}))
            .await
            .expect(201);
        api.patch(&format!("{PODS}/{name}/status"), &value!({"status": {"phase": "Running"}})).await.expect(200);
    }
    let evict = async |name| api.post(&format!("{PODS}/{name}/eviction"), &named(name)).await.code;
    let mut codes = futures_util::future::join_all(["a", "b", "c"].map(evict)).await;
    codes.sort_unstable();
    assert_eq!(codes, [201, 429, 429]);
}

#[tokio::test]
async fn events_expire() {
    let config = Config { event_ttl: Duration::from_millis(100), ..Config::default() };
    let (api, events) = (Api::on(Store::memory(Limits::default()), config).await, "/api/v1/namespaces/default/events");
    let mut changes = api.watch(events, "").await;
    api.post(events, &value!({"metadata": {"name": "a"}, "involvedObject": {"namespace": "default"}}))
        .await
        .expect(201);
    assert_eq!(changes.take(2).await, ["ADDED a", "DELETED a"]);
}
