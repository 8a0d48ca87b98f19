use skeg_core::value;
use skeg_server::{AdmissionPlugins, AdmissionPluginsError, Config};
use skeg_store::{Limits, Store};

use super::policies::bind;
use super::{assert_refused, rule};
use crate::harness::{Api, MAPS, named};

fn without(plugin: &str) -> Config {
    Config { admission_plugins: AdmissionPlugins::new(&[""], &[plugin]).unwrap(), ..Config::default() }
}

#[test]
fn only_plugins_that_work_can_be_enabled_and_any_real_one_disabled() {
    use AdmissionPluginsError::{Contradictory, Unimplemented, Unknown};
    for (enable, disable, error) in [
        ("MutatingAdmissionWebhook", "EventRateLimit", None),
        ("Typo", "", Some(Unknown("Typo".into()))),
        ("", "Typo", Some(Unknown("Typo".into()))),
        ("EventRateLimit", "", Some(Unimplemented("EventRateLimit".into()))),
        ("NamespaceLifecycle", "NamespaceLifecycle", Some(Contradictory("NamespaceLifecycle".into()))),
    ] {
        assert_eq!(AdmissionPlugins::new(&[enable], &[disable]).err(), error);
    }
}

#[tokio::test]
async fn namespaces_are_guarded_unless_their_plugin_is_disabled() {
    for (config, codes) in [(Config::default(), [404, 403]), (without("NamespaceLifecycle"), [201, 200])] {
        let api = Api::on(Store::memory(Limits::default()), config).await;
        let created = api.post("/api/v1/namespaces/missing/configmaps", &named("a")).await;
        assert_eq!([created.code, api.delete("/api/v1/namespaces/kube-public").await.code], codes);
    }
}

#[tokio::test]
async fn a_policy_that_refuses_everything_outlasts_a_restart_without_preventing_it() {
    let api = Api::start().await;
    let service = "/api/v1/namespaces/default/services/kubernetes";
    api.delete(service).await.expect(200);
    let everything = value!({"resourceRules": [rule("*/*", "*")]});
    bind(&api, &value!({"matchConstraints": everything, "validations": [{"expression": "false"}]}), &value!({})).await;

    let api = api.restart(Config::default()).await;
    api.get(service).await.expect(200);
    assert_refused(&api.post(MAPS, &named("a")).await, 422, "failed expression: false");
    api.restart(without("ValidatingAdmissionPolicy")).await.post(MAPS, &named("a")).await.expect(201);
}

#[tokio::test]
async fn a_crd_whose_status_is_refused_holds_up_no_writer() {
    let api = Api::start().await;
    let statuses = value!({"resourceRules": [rule("customresourcedefinitions/status", "UPDATE")]});
    bind(&api, &value!({"matchConstraints": statuses, "validations": [{"expression": "false"}]}), &value!({})).await;
    let crd = value!({"metadata": {"name": "widgets.example.com"}, "spec": {
        "group": "example.com", "scope": "Cluster", "names": {"plural": "widgets", "kind": "Widget"},
        "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object"}}}],
    }});
    api.post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", &crd).await.expect(201);
    assert_eq!(api.get("/apis/example.com/v1/widgets").await.code, 404);
}
