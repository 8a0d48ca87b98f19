use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::authentication::v1::{SelfSubjectReview, TokenRequestSpec};
use k8s_openapi::api::core::v1::{ConfigMap, Pod, ServiceAccount};
use parking_lot::Mutex;
use serde_json::{Value, json};
use skeg_client::{Impersonation, List, ListOptions, Patch, Propagation, ResourceExt};

use super::{config_map, deployment, in_sandbox, object, pod};

#[tokio::test]
async fn an_object_is_created_read_replaced_and_deleted() {
    in_sandbox(async |sandbox| {
        let maps = sandbox.api::<ConfigMap>();
        let mut map = maps.create(&config_map("a", "1")).await.unwrap();
        assert_eq!(maps.get("a").not_older_than(&map.resource_version().unwrap()).await.unwrap(), map);
        assert!(maps.create(&config_map("a", "1")).await.unwrap_err().is_already_exists());

        map.data = config_map("a", "2").data;
        assert_eq!(maps.replace(&map).await.unwrap().data, map.data);
        assert!(maps.replace(&map).await.unwrap_err().is_conflict());
        assert!(maps.replace(&map).verbatim().await.unwrap_err().is_conflict());

        assert!(maps.delete("a").if_uid("another").await.unwrap_err().is_conflict());
        assert_eq!(maps.delete("a").if_uid(&map.uid().unwrap()).await.unwrap(), None);
        let error = maps.get("a").await.unwrap_err();
        assert!(error.is_not_found() && error.to_string() == r#"configmaps "a" not found"#, "{error}");
        assert_eq!(maps.get_opt("a").await.unwrap(), None);
    })
    .await;
}

#[tokio::test]
async fn protobuf_and_json_give_the_same_object() {
    in_sandbox(async |sandbox| {
        let pods = sandbox.client.with_managed_fields().api::<Pod>(&sandbox.namespace);
        let created = pods.create(&pod("a")).await.unwrap();
        assert!(!created.managed_fields().is_empty());
        assert_eq!(pods.json().get("a").await.unwrap(), created);
        assert_eq!(pods.list().await.unwrap().items, pods.json().list().await.unwrap().items);

        let mut trimmed = created;
        trimmed.metadata.managed_fields = None;
        assert_eq!(sandbox.api::<Pod>().get("a").await.unwrap(), trimmed);
        assert_eq!(sandbox.api::<Pod>().json().list().await.unwrap().items, [trimmed]);
    })
    .await;
}

#[tokio::test]
async fn an_invalid_object_is_refused_with_its_causes() {
    in_sandbox(async |sandbox| {
        let error = sandbox.api::<ConfigMap>().create(&config_map("Not_Valid", "1")).await.unwrap_err();
        assert!(error.is_invalid(), "{error}");
        let causes = Vec::from_iter(error.causes().iter().map(|cause| (cause.reason.as_str(), cause.field.as_str())));
        assert_eq!(causes, [("FieldValueInvalid", "metadata.name")]);
    })
    .await;
}

#[tokio::test]
async fn a_dry_run_changes_nothing() {
    in_sandbox(async |sandbox| {
        let pods = sandbox.api::<Pod>();
        let before = pods.create(&pod("a")).await.unwrap();
        pods.create(&pod("b")).dry_run().await.unwrap();
        pods.apply(&pod("c"), "test").dry_run().await.unwrap();
        pods.modify("a", |pod| _ = pod.labels_mut().insert("a".into(), "b".into())).dry_run().await.unwrap();
        pods.delete("a").dry_run().await.unwrap();
        pods.evict("a").dry_run().await.unwrap();
        pods.delete_collection().dry_run().await.unwrap();
        assert_eq!(pods.list().await.unwrap().items, [before]);
    })
    .await;
}

#[tokio::test]
async fn each_patch_has_its_own_way_with_lists() {
    in_sandbox(async |sandbox| {
        let deployments = sandbox.api::<Deployment>();
        deployments.create(&deployment("a")).await.unwrap();
        let with = |name| json!({"spec": {"template": {"spec": {"containers": [{"name": name, "image": "i"}]}}}});
        let rename = json!([{"op": "replace", "path": "/spec/template/spec/containers/0/name", "value": "renamed"}]);
        for (patch, expected) in [
            (Patch::Strategic(with("added")), &["added", "web"][..]),
            (Patch::Json(rename), &["renamed", "web"]),
            (Patch::Merge(with("only")), &["only"]),
        ] {
            let patched = serde_json::to_value(deployments.patch("a", patch).await.unwrap()).unwrap();
            let containers = patched["spec"]["template"]["spec"]["containers"].as_array().unwrap();
            assert_eq!(Vec::from_iter(containers.iter().map(|container| container["name"].clone())), expected);
        }
    })
    .await;
}

#[tokio::test]
async fn a_status_is_written_only_through_its_subresource() {
    in_sandbox(async |sandbox| {
        let pods = sandbox.api::<Pod>();
        let say = |pod: &mut Pod, text: &str| pod.status.get_or_insert_default().message = Some(text.into());
        let message = |pod: Pod| pod.status.unwrap().message.unwrap_or_default();
        pods.create(&pod("a")).await.unwrap();

        let mut unchanged = pods.modify("a", |pod| say(pod, "ignored")).await.unwrap();
        assert_eq!(message(unchanged.clone()), "");
        say(&mut unchanged, "replaced");
        assert_eq!(message(pods.replace_status(&unchanged).await.unwrap()), "replaced");
        assert_eq!(message(pods.modify_status("a", |pod| say(pod, "modified")).await.unwrap()), "modified");
        let status = json!({"metadata": {"name": "a"}, "status": {"message": "applied"}});
        assert_eq!(message(pods.apply_status(&object(status), "test").force().await.unwrap()), "applied");
        let patch = Patch::Merge(json!({"status": {"message": "patched"}}));
        assert_eq!(message(pods.patch_status("a", patch).await.unwrap()), "patched");
    })
    .await;
}

#[tokio::test]
async fn a_scale_is_read_and_set() {
    in_sandbox(async |sandbox| {
        let deployments = sandbox.api::<Deployment>();
        deployments.create(&deployment("a")).await.unwrap();
        let mut scale = deployments.scale("a", 3).await.unwrap();
        assert_eq!(deployments.get_scale("a").await.unwrap().spec.unwrap().replicas, Some(3));

        (scale.metadata.resource_version, scale.spec) = (None, Some(object(json!({"replicas": 2}))));
        deployments.replace_scale(&scale).await.unwrap();
        assert_eq!(deployments.cast::<Value>().get("a").await.unwrap()["spec"]["replicas"], 2);
    })
    .await;
}

#[tokio::test]
async fn deleting_takes_selectors_and_returns_what_lingers() {
    in_sandbox(async |sandbox| {
        let maps = sandbox.api::<ConfigMap>();
        for (name, value) in [("a", "1"), ("b", "2"), ("c", "1")] {
            maps.create(&config_map(name, value)).await.unwrap();
        }
        maps.delete_collection().labels("value=1").fields("metadata.name!=c").await.unwrap();
        let left = maps.list().labels("value").await.unwrap();
        assert_eq!(Vec::from_iter(left.iter().map(ResourceExt::name_any)), ["b", "c"]);

        let lingering = maps.delete("b").propagation(Propagation::Foreground).await.unwrap().unwrap();
        assert_eq!(lingering.finalizers(), ["foregroundDeletion"]);
    })
    .await;
}

#[tokio::test]
async fn an_evicted_pod_is_gone() {
    in_sandbox(async |sandbox| {
        let pods = sandbox.api::<Pod>();
        pods.create(&pod("a")).await.unwrap();
        assert!(pods.evict("a").if_uid("another").await.unwrap_err().is_conflict());
        pods.evict("a").grace_period(Duration::ZERO).await.unwrap();
        assert_eq!(pods.get_opt("a").await.unwrap(), None);
    })
    .await;
}

#[tokio::test]
async fn a_service_account_gets_a_token() {
    in_sandbox(async |sandbox| {
        let spec: TokenRequestSpec = object(json!({"audiences": ["test"], "expirationSeconds": 600}));
        let issued = sandbox.api::<ServiceAccount>().create_token("default", &spec).await.unwrap();
        let issued = serde_json::to_value(issued).unwrap();
        assert_eq!(issued["status"]["token"].as_str().unwrap().split('.').count(), 3);
        assert_eq!(issued["spec"]["audiences"], json!(["test"]));
    })
    .await;
}

#[tokio::test]
async fn an_impersonated_user_has_its_own_name_and_rights() {
    in_sandbox(async |sandbox| {
        let extra = [("example.com/scope".into(), vec!["a".into(), "b".into()])].into();
        let user = Impersonation { groups: vec!["staff".into()], extra, ..Impersonation::user("josé") };
        let other = sandbox.client.with_impersonation(&user).unwrap();
        let review = other.api_all().create(&SelfSubjectReview::default()).await.unwrap();
        let seen = review.status.unwrap().user_info.unwrap();
        assert_eq!((seen.username.unwrap(), seen.extra.unwrap()), (user.user, user.extra));
        assert!(seen.groups.unwrap().contains(&user.groups[0]));
        assert!(other.api::<Pod>(&sandbox.namespace).list().await.unwrap_err().is_forbidden());
    })
    .await;
}

#[tokio::test]
async fn an_unknown_field_is_a_warning_unless_the_call_is_strict() {
    in_sandbox(async |sandbox| {
        let warnings = Arc::new(Mutex::new(Vec::new()));
        let heard = warnings.clone();
        let client = sandbox.client.with_warning_handler(move |warning| heard.lock().push(warning.to_owned()));
        let maps = client.api::<ConfigMap>(&sandbox.namespace);
        maps.create(&config_map("a", "1")).await.unwrap();

        maps.patch("a", Patch::Merge(json!({"dta": {}}))).await.unwrap();
        assert_eq!(*warnings.lock(), [r#"unknown field "dta""#]);
        let error = maps.patch("a", Patch::Merge(json!({"dta": {}}))).strict().await.unwrap_err();
        assert!(error.to_string().contains(r#"unknown field "dta""#), "{error}");
    })
    .await;
}

#[tokio::test]
async fn the_rest_client_reaches_resources_and_plain_paths() {
    in_sandbox(async |sandbox| {
        let rest = sandbox.client.rest("v1").unwrap();
        for name in ["a", "b"] {
            let request = rest.post().namespace(&sandbox.namespace).resource("configmaps").body(&config_map(name, "1"));
            assert_eq!(request.send().await.unwrap().status(), 201);
        }
        let options = ListOptions { limit: Some(1), label_selector: Some("value in (1)".into()), ..Default::default() };
        let request = rest.get().namespace(&sandbox.namespace).resource("configmaps").params(&options);
        let page: List<ConfigMap> = request.timeout(Duration::from_secs(60)).send().await.unwrap().decode().unwrap();
        assert!(page.len() == 1 && page.continue_token().is_some() && !page[0].managed_fields().is_empty());
        assert_eq!(rest.get().absolute_path("/livez").send().await.unwrap().bytes(), "ok");
    })
    .await;
}
