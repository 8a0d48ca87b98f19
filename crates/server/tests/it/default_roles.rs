use skeg_core::value;
use skeg_server::{Config, Controllers};
use skeg_store::{Limits, Store};

use crate::callers::{RBAC, binding, may};
use crate::harness::Api;

async fn without_controllers() -> Api {
    Api::on(Store::memory(Limits::default()), Config { controllers: Controllers::None, ..Config::default() }).await
}

/// They are stored without passing the write pipeline.
#[tokio::test]
async fn each_default_is_what_a_create_would_make_of_it() {
    let api = without_controllers().await;
    for (plural, count) in [("clusterroles", 68), ("clusterrolebindings", 49), ("roles", 7), ("rolebindings", 7)] {
        let list = api.get(&format!("{RBAC}/{plural}")).await.expect(200);
        assert_eq!(list["items"].items().len(), count);
        for default in list["items"].items() {
            let scope = if default.namespace().is_empty() {
                String::new()
            } else {
                format!("/namespaces/{}", default.namespace())
            };
            let mut copy = default.clone();
            copy.set("metadata.name", format!("{}-copy", default.name()));
            let created = api.post(&format!("{RBAC}{scope}/{plural}?dryRun=All"), &copy).await.expect(201);
            for field in ["rules", "aggregationRule", "roleRef", "subjects"] {
                assert_eq!(created[field], default[field], "{}", default.name());
            }
        }
    }
}

#[tokio::test]
async fn neither_a_restart_nor_the_aggregation_controller_has_anything_to_write() {
    let api = without_controllers().await;
    let before = api.get(&format!("{RBAC}/clusterroles")).await.expect(200);
    let api = api.restart(Config::default()).await;
    assert_eq!(api.get(&format!("{RBAC}/clusterroles")).await.expect(200)["items"], before["items"]);
    let revision = api.store.revision();
    assert_eq!(api.restart(Config::default()).await.store.revision(), revision);
}

#[tokio::test]
async fn a_restart_restores_what_is_missing_and_keeps_what_was_added_or_opted_out() {
    let api = Api::start().await;
    let path = |name: &str| format!("{RBAC}/{name}");
    let [edited, kept, deleted, emptied, replaced] = [
        "clusterroles/system:heapster",
        "clusterroles/system:discovery",
        "namespaces/kube-system/roles/system:controller:token-cleaner",
        "clusterrolebindings/system:basic-user",
        "clusterrolebindings/cluster-admin",
    ]
    .map(path);
    let default_rules = api.get(&edited).await.expect(200)["rules"].items().to_vec();
    api.patch(&edited, &value!({"metadata": {"labels": null}, "rules": [may("get", "widgets", "")]})).await.expect(200);
    let opt_out = value!({"annotations": {"rbac.authorization.kubernetes.io/autoupdate": "false"}});
    api.patch(&kept, &value!({"metadata": opt_out, "rules": null})).await.expect(200);
    api.delete(&deleted).await.expect(200);
    api.patch(&emptied, &value!({"subjects": [{"kind": "User", "name": "ada"}]})).await.expect(200);
    api.delete(&replaced).await.expect(200);
    api.put(&replaced, &binding("cluster-admin", "ClusterRole", "view", "ada")).await.expect(201);

    let api = api.restart(Config::default()).await;
    let role = api.get(&edited).await.expect(200);
    assert_eq!(
        (role["rules"].items()[0]["resources"].to_string(), &role["rules"].items()[1..]),
        (r#"["widgets"]"#.into(), &default_rules[..])
    );
    assert_eq!(role.label("kubernetes.io/bootstrapping"), Some("rbac-defaults"));
    assert!(api.get(&kept).await.expect(200)["rules"].is_zero());
    api.get(&deleted).await.expect(200);
    for (path, expected) in [(emptied, &["ada", "system:authenticated"][..]), (replaced, &["system:masters"])] {
        let binding = api.get(&path).await.expect(200);
        assert_eq!(Vec::from_iter(binding["subjects"].items().iter().map(|subject| subject["name"].text())), expected);
        assert_eq!(*binding.at("roleRef.name"), binding.name());
    }
}
