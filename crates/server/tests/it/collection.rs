use skeg_core::{Value, value};
use skeg_server::{Config, Controllers};
use skeg_store::{Limits, Store};

use crate::definitions::{CRDS, WIDGETS, definition, widget};
use crate::harness::{Api, MAPS, named, names};

fn reference(owner: &Value) -> Value {
    value!({"apiVersion": owner.api_version(), "kind": owner.kind(), "name": owner.name(), "uid": owner.uid(), "blockOwnerDeletion": true})
}

fn owned(name: &str, owners: &[&Value]) -> Value {
    value!({"metadata": {"name": name, "ownerReferences": Value::from_iter(owners.iter().copied().map(reference))}})
}

async fn left(api: &Api) -> Vec<String> {
    api.idle().await;
    names(&api.get(MAPS).await.expect(200)).into_iter().map(String::from).collect()
}

#[tokio::test]
async fn each_policy_leaves_what_it_should_also_when_the_server_was_down_meanwhile() {
    for (policy, expected) in [
        ("Background", &["other", "shared"][..]),
        ("Foreground", &["other", "shared"]),
        ("Orphan", &["child", "grandchild", "other", "shared"]),
    ] {
        for controllers in [Controllers::All, Controllers::None] {
            let mut api = Api::start().await.restart(Config { controllers, ..Config::default() }).await;
            let (owner, other) =
                (api.post(MAPS, &named("owner")).await.expect(201), api.post(MAPS, &named("other")).await.expect(201));
            let child = api.post(MAPS, &owned("child", &[&owner])).await.expect(201);
            api.post(MAPS, &owned("grandchild", &[&child])).await.expect(201);
            api.post(MAPS, &owned("shared", &[&owner, &other])).await.expect(201);
            api.delete(&format!("{MAPS}/owner?propagationPolicy={policy}")).await.expect(200);
            if controllers == Controllers::None {
                assert!(left(&api).await.contains(&"child".into()));
                api = api.restart(Config::default()).await;
            }
            assert_eq!(left(&api).await, expected, "{policy}");
            assert_eq!(
                api.get(&format!("{MAPS}/shared")).await.json().at("metadata.ownerReferences").items(),
                [reference(&other)]
            );
        }
    }
}

#[tokio::test]
async fn a_cycle_of_blocking_owners_is_deleted_in_the_foreground() {
    let api = Api::start().await;
    let first = api.post(MAPS, &named("a")).await.expect(201);
    let second = api.post(MAPS, &owned("b", &[&first])).await.expect(201);
    api.patch(&format!("{MAPS}/a"), &owned("a", &[&second])).await.expect(200);
    api.delete(&format!("{MAPS}/a?propagationPolicy=Foreground")).await.expect(200);
    assert_eq!(left(&api).await, [""; 0]);
}

#[tokio::test]
async fn an_owner_of_an_unknown_kind_counts_once_the_kind_is_known_and_after_it_has_gone() {
    let api = Api::start().await;
    let mut absent = widget("absent", Value::Null);
    absent.set("metadata.uid", "1");
    api.post(MAPS, &owned("early", &[&absent])).await.expect(201);
    assert_eq!(left(&api).await, ["early"]);

    let crd = api.post(CRDS, &definition(value!({"type": "string"}))).await.expect(201);
    api.post(MAPS, &owned("late", &[&api.post(WIDGETS, &widget("a", "".into())).await.expect(201)])).await.expect(201);
    assert_eq!(left(&api).await, ["late"]);
    api.delete(&format!("{CRDS}/{}", crd.name())).await.expect(200);
    api.gone(CRDS, crd.name()).await;
    assert_eq!(left(&api).await, [""; 0]);
}

#[tokio::test]
async fn random_deletions_leave_exactly_what_has_a_living_owner_even_without_a_log() {
    for seed in 0..6 {
        let limits = if seed % 2 == 0 { Limits::default() } else { Limits { log_bytes: 0, ..Limits::default() } };
        let (api, mut random) =
            (Api::on(Store::memory(limits), Config::default()).await, fastrand::Rng::with_seed(seed));
        let (mut objects, mut doomed, mut living) = (Vec::<Value>::new(), Vec::new(), Vec::<String>::new());
        for index in 0..30 {
            let (name, count) = (format!("m{index:02}"), random.usize(..3));
            let owners = random.choose_multiple(&objects, count);
            if random.u8(..5) == 0 {
                doomed.push(name.clone());
            } else if owners.is_empty() || owners.iter().any(|owner| living.iter().any(|name| name == owner.name())) {
                living.push(name.clone());
            }
            objects.push(api.post(MAPS, &owned(&name, &owners)).await.expect(201));
        }
        for name in doomed {
            api.delete(&format!(
                "{MAPS}/{name}?propagationPolicy={}",
                if random.bool() { "Foreground" } else { "Background" }
            ))
            .await;
        }
        assert_eq!(left(&api).await, living, "seed {seed}");
    }
}

#[tokio::test]
async fn a_deleted_namespace_waits_for_finalizers_and_comes_back_with_only_its_account() {
    let (api, namespaces) = (Api::start().await, "/api/v1/namespaces");
    api.post(namespaces, &named("a")).await.expect(201);
    api.post(
        "/api/v1/namespaces/a/secrets",
        &value!({"metadata": {"name": "held", "finalizers": ["example.com/hold"]}}),
    )
    .await
    .expect(201);
    let claim = value!({
        "metadata": {"name": "data", "finalizers": ["kubernetes.io/pvc-protection"]},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}},
    });
    api.post("/api/v1/namespaces/a/persistentvolumeclaims", &claim).await.expect(201);
    api.delete("/api/v1/namespaces/a").await.expect(200);
    api.idle().await;
    assert!(
        api.get("/api/v1/namespaces/a")
            .await
            .expect(200)
            .to_string()
            .contains("example.com/hold in 1 resource instances")
    );

    api.patch("/api/v1/namespaces/a/secrets/held", &value!({"metadata": {"finalizers": null}})).await.expect(200);
    api.idle().await;
    api.post(namespaces, &named("a")).await.expect(201);
    api.idle().await;
    assert_eq!(names(&api.get("/api/v1/namespaces/a/serviceaccounts").await.expect(200)), ["default"]);
}

#[tokio::test]
async fn an_aggregated_role_follows_the_roles_that_it_selects() {
    let (api, roles) = (Api::start().await, "/apis/rbac.authorization.k8s.io/v1/clusterroles");
    let rule = value!({"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]});
    api.post(roles, &value!({"metadata": {"name": "sum"}, "aggregationRule": {"clusterRoleSelectors": [{"matchLabels": {"a": "b"}}]}})).await.expect(201);
    for name in ["one", "two"] {
        api.post(roles, &value!({"metadata": {"name": name, "labels": {"a": "b"}}, "rules": [rule]})).await.expect(201);
    }
    for (leaving, expected) in [("one", vec![rule]), ("two", vec![])] {
        api.patch(&format!("{roles}/{leaving}"), &value!({"metadata": {"labels": null}})).await.expect(200);
        api.idle().await;
        assert_eq!(api.get(&format!("{roles}/sum")).await.expect(200)["rules"].items(), expected);
    }
}
