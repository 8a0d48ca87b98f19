use futures_util::future::join_all;
use skeg_core::{Value, value};
use skeg_server::Config;
use skeg_store::{Limits, Store};

use crate::harness::{Api, MAPS, named};

const PODS: &str = "/api/v1/namespaces/default/pods";
const QUOTAS: &str = "/api/v1/namespaces/default/resourcequotas";

fn pod(name: &str, container: Value) -> Value {
    let mut container = container;
    container.make_map().extend([("name", "main"), ("image", "web:1")]);
    value!({"metadata": {"name": name}, "spec": {"containers": [container]}})
}

#[tokio::test]
async fn a_pod_gets_its_account_token_priority_and_tolerations() {
    let api = Api::start().await;
    let spec = api.post(PODS, &pod("a", value!({}))).await.expect(201)["spec"].clone();
    assert_eq!(
        (spec["serviceAccountName"].text(), spec["priority"].as_i64(), spec["tolerations"].items().len()),
        ("default", Some(0), 2)
    );
    assert_eq!(spec["containers"].items()[0]["volumeMounts"].items()[0]["name"], spec["volumes"].items()[0]["name"]);

    let mut stranger = pod("b", value!({}));
    stranger.set("spec.serviceAccountName", "absent");
    assert!(
        api.post(PODS, &stranger).await.expect(403)["message"]
            .text()
            .contains("error looking up service account default/absent")
    );
}

#[tokio::test]
async fn racing_creates_cannot_pass_a_quota_and_a_deletion_frees_it() {
    let folder = tempfile::tempdir().unwrap();
    let api = Api::on(Store::disk(folder.path(), Limits::default()).unwrap(), Config::default()).await;
    api.post(QUOTAS, &value!({"metadata": {"name": "q"}, "spec": {"hard": {"requests.cpu": "1"}}})).await.expect(201);
    let create = async |index: usize| {
        api.post(PODS, &pod(&format!("p{index}"), value!({"resources": {"limits": {"cpu": "300m"}}}))).await
    };
    let codes = Vec::from_iter(join_all((0..8).map(create)).await.iter().map(|answer| answer.code));
    assert_eq!(codes.iter().filter(|code| **code == 201).count(), 3);
    let refusal = "exceeded quota: q, requested: requests.cpu=300m, used: requests.cpu=900m, limited: requests.cpu=1";
    assert!(create(8).await.expect(403)["message"].text().ends_with(refusal));
    assert!(
        api.post(PODS, &pod("silent", value!({}))).await.expect(403)["message"]
            .text()
            .ends_with("must specify requests.cpu for: main")
    );

    api.delete(&format!("{PODS}/p{}", codes.iter().position(|code| *code == 201).unwrap())).await.expect(200);
    create(8).await.expect(201);
}

#[tokio::test]
async fn a_quota_with_a_status_is_charged_there_except_by_a_dry_run() {
    let api = Api::start().await;
    api.post(QUOTAS, &value!({"metadata": {"name": "q"}, "spec": {"hard": {"configmaps": "2"}}})).await.expect(201);
    api.patch(
        &format!("{QUOTAS}/q/status"),
        &value!({"status": {"hard": {"configmaps": "2"}, "used": {"configmaps": "1"}}}),
    )
    .await
    .expect(200);
    api.post(&format!("{MAPS}?dryRun=All"), &named("a")).await.expect(201);
    api.post(MAPS, &named("a")).await.expect(201);
    api.post(MAPS, &named("b")).await.expect(403);
    assert_eq!(api.get(&format!("{QUOTAS}/q")).await.expect(200).at("status.used.configmaps"), "2");
}

#[tokio::test]
async fn the_baseline_level_refuses_each_way_to_the_host() {
    let api = Api::start().await;
    let label = async |level: &str| {
        api.patch(
            "/api/v1/namespaces/default",
            &value!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": level}}}),
        )
        .await
    };
    label("strict").await.expect(422);
    api.post(PODS, &pod("early", value!({"securityContext": {"privileged": true}}))).await.expect(201);
    assert_eq!(
        label("baseline").await.headers.get_all("warning").iter().nth(1).unwrap(),
        "299 - \"early: privileged\""
    );
    api.patch(&format!("{PODS}/early"), &value!({"metadata": {"labels": {"still": "editable"}}})).await.expect(200);
    for (container, violation) in [
        (value!({"ports": [{"containerPort": 80, "hostPort": 80}]}), r#"hostPort (container "main" uses hostPort 80)"#),
        (
            value!({"securityContext": {"capabilities": {"add": ["KILL", "NET_RAW"]}}}),
            r#"must not include "NET_RAW" in"#,
        ),
        (
            value!({"securityContext": {"seccompProfile": {"type": "Unconfined"}}}),
            r#"seccompProfile.type to "Unconfined""#,
        ),
        (value!({"securityContext": {"appArmorProfile": {"type": "Unconfined"}}}), "forbidden AppArmor profile"),
        (
            value!({"securityContext": {"seLinuxOptions": {"type": "spc_t", "user": "u"}}}),
            r#"type "spc_t"; user may not be set"#,
        ),
        (value!({"livenessProbe": {"tcpSocket": {"port": 80, "host": "db"}}}), r#"uses probe or lifecycle host "db""#),
    ] {
        let status = api.post(PODS, &pod("a", container)).await.expect(403);
        assert!(status["message"].text().contains(violation), "{status}");
    }
}

#[tokio::test]
async fn a_claim_gets_the_default_class_and_must_fit_the_limit_range() {
    let (api, claims) = (Api::start().await, "/api/v1/namespaces/default/persistentvolumeclaims");
    let default = value!({"name": "fast", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}});
    api.post("/apis/storage.k8s.io/v1/storageclasses", &value!({"metadata": default, "provisioner": "example.com/p"}))
        .await
        .expect(201);
    let range = value!({"metadata": {"name": "r"}, "spec": {"limits": [{"type": "PersistentVolumeClaim", "max": {"storage": "2Gi"}}]}});
    api.post("/api/v1/namespaces/default/limitranges", &range).await.expect(201);
    let claim = |size| value!({"metadata": {"name": "a"}, "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}});
    let refusal = "maximum storage usage per PersistentVolumeClaim is 2Gi, but request is 3Gi";
    assert!(api.post(claims, &claim("3Gi")).await.expect(403)["message"].text().ends_with(refusal));
    let created = api.post(claims, &claim("1Gi")).await.expect(201);
    assert_eq!((created.at("spec.storageClassName").text(), created.finalizers().len()), ("fast", 1));
}
