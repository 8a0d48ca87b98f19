use std::collections::HashSet;

use futures_util::future::join_all;
use skeg_core::{Value, value};
use skeg_server::Config;
use skeg_store::{Limits, Store};

use crate::harness::{Api, names};

const SERVICES: &str = "/api/v1/namespaces/default/services";
const ADDRESSES: &str = "/apis/networking.k8s.io/v1/ipaddresses";

fn service(name: &str, mut spec: Value) -> Value {
    if spec["ports"].is_null() {
        spec.set("ports", value!([{"port": 80}]));
    }
    value!({"metadata": {"name": name}, "spec": spec})
}

fn with_range(range: &str) -> Config {
    Config { service_cluster_ip_range: range.into(), ..Config::default() }
}

#[tokio::test]
async fn racing_services_fill_a_range_without_sharing_an_address() {
    let folder = tempfile::tempdir().unwrap();
    let api = Api::on(Store::disk(folder.path(), Limits::default()).unwrap(), with_range("10.0.0.0/28")).await;
    let create = async |index| api.post(SERVICES, &service(&format!("s{index}"), value!({}))).await;
    let created = join_all((0..13).map(create)).await;
    let addresses: HashSet<_> = created.iter().map(|answer| answer.expect(201).at("spec.clusterIP").clone()).collect();
    assert_eq!(addresses.len(), 13);
    assert!(create(13).await.expect(500)["message"].text().contains("range is full"));

    api.delete(&format!("{SERVICES}/s0")).await.expect(200);
    assert_eq!(create(13).await.expect(201).at("spec.clusterIP"), created[0].json().at("spec.clusterIP"));
}

#[tokio::test]
async fn a_node_port_is_held_across_a_restart_until_its_service_lets_go() {
    let asking = |name| service(name, value!({"type": "NodePort", "ports": [{"port": 80, "nodePort": 30001}]}));
    let api = Api::start().await;
    api.post(SERVICES, &asking("a")).await.expect(201);
    let api = api.restart(Config::default()).await;
    api.post(SERVICES, &asking("b")).await.expect(422);
    api.patch(&format!("{SERVICES}/a"), &value!({"spec": {"type": "ClusterIP"}})).await.expect(200);
    api.post(SERVICES, &asking("b")).await.expect(201);
}

#[tokio::test]
async fn a_refused_or_dry_run_service_claims_nothing() {
    let api = Api::start().await;
    api.post(&format!("{SERVICES}?dryRun=All"), &service("a", value!({}))).await.expect(201);
    api.post(SERVICES, &service("Invalid", value!({}))).await.expect(422);
    assert_eq!(names(&api.get(ADDRESSES).await.expect(200)), ["10.0.0.1"]);
}

#[tokio::test]
async fn a_dual_stack_service_gets_and_gives_up_its_second_address() {
    let api = Api::start().await.restart(with_range("10.0.0.0/24,fd00::/64")).await;
    let created = api.post(SERVICES, &service("a", value!({"ipFamilyPolicy": "PreferDualStack"}))).await.expect(201);
    assert_eq!(*created.at("spec.ipFamilies"), value!(["IPv4", "IPv6"]));
    assert_eq!(names(&api.get(ADDRESSES).await.expect(200)).len(), 3);
    api.patch(&format!("{SERVICES}/a"), &value!({"spec": {"ipFamilyPolicy": "SingleStack"}})).await.expect(200);
    assert_eq!(names(&api.get(ADDRESSES).await.expect(200)).len(), 2);
}

#[tokio::test]
async fn a_health_check_has_a_port_of_its_own() {
    let ports = value!([{"port": 80, "nodePort": 30001}]);
    let spec = value!({"type": "LoadBalancer", "externalTrafficPolicy": "Local", "healthCheckNodePort": 30001, "ports": ports});
    let refusal = Api::start().await.post(SERVICES, &service("a", spec)).await.expect(422);
    assert_eq!(refusal.at("details.causes").items()[0]["field"], "spec.healthCheckNodePort");
}

#[tokio::test]
async fn a_dry_run_answers_with_a_node_port_that_no_service_can_have() {
    let api = Api::start().await;
    let answer = api.post(&format!("{SERVICES}?dryRun=All"), &service("a", value!({"type": "NodePort"}))).await;
    assert_eq!(answer.expect(201).at("spec.ports").items()[0]["nodePort"], 32769);
}
