use futures_util::future::join_all;
use http::{Request, header};
use skeg_core::{MAX_DEPTH, Value, map, value};
use skeg_server::Config;
use skeg_store::{Limits, Store};

use crate::definitions::{CRDS, WIDGETS, definition, widget};
use crate::harness::{Api, MAPS, named};

#[tokio::test]
async fn racing_patches_all_take_effect_and_one_of_racing_creates_wins() {
    let folder = tempfile::tempdir().unwrap();
    let api = Api::on(Store::disk(folder.path(), Limits::default()).unwrap(), Config::default()).await;
    let creates = join_all((0..8).map(async |_| api.post(MAPS, &named("a")).await.code)).await;
    assert_eq!((creates.iter().filter(|code| **code == 201).count(), creates.iter().max()), (1, Some(&409)));

    let path = format!("{MAPS}/a");
    join_all((0..16).map(async |key| api.patch(&path, &value!({"data": {key.to_string(): ""}})).await.expect(200)))
        .await;
    assert_eq!(api.get(&path).await.expect(200)["data"].members().len(), 16);
}

#[tokio::test]
async fn a_refused_patch_does_not_quote_the_secret() {
    let (api, secrets) = (Api::start().await, "/api/v1/namespaces/default/secrets");
    api.post(secrets, &value!({"metadata": {"name": "a"}, "data": {"key": "aHVudGVyMg=="}})).await.expect(201);
    let status = api.patch(&format!("{secrets}/a"), &value!({"immutable": 1})).await.expect(422);
    assert!(status["message"].text().contains("immutable") && !status.to_string().contains("aHVudGVyMg"), "{status}");
}

#[tokio::test]
async fn whatever_depth_is_accepted_can_be_read_and_written_again() {
    let api = Api::start().await;
    api.post(CRDS, &definition(value!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})))
        .await
        .expect(201);
    let mut codes = Vec::new();
    for depth in MAX_DEPTH - 8..MAX_DEPTH + 2 {
        let name = depth.to_string();
        let created =
            api.post(WIDGETS, &widget(&name, (0..depth).fold(Value::Int(1), |inner, _| map! {"a": inner}))).await;
        if created.code == 201 {
            let path = format!("{WIDGETS}/{name}");
            api.put(&path, &api.get(&path).await.expect(200)).await.expect(200);
        }
        codes.push(created.code);
    }
    codes.dedup();
    assert_eq!(codes, [201, 400]);
    assert_eq!(api.get_as(WIDGETS, "application/yaml").await.code, 200);
}

#[tokio::test]
async fn sizes_past_the_limits_are_refused_by_name() {
    let api = Api::start().await;
    api.post(CRDS, &definition(value!({"type": "string"}))).await.expect(201);
    for (size, limit) in [(2 << 20, "1572864"), (3 << 20, "3145728")] {
        let status = api.post(WIDGETS, &widget("a", "x".repeat(size).into())).await.expect(413);
        assert!(status["message"].text().contains(limit), "{status}");
    }
}

#[tokio::test]
async fn applying_the_same_again_writes_nothing() {
    let api = Api::start().await;
    let apply = async || {
        let request = Request::patch(format!("{MAPS}/a?fieldManager=test"))
            .header(header::CONTENT_TYPE, "application/apply-patch+yaml");
        api.send(request, "apiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: a}\r\ndata: {key: text}\r\n").await
    };
    assert_eq!(apply().await.expect(201), apply().await.expect(200));
}

#[tokio::test]
async fn only_a_labelled_namespace_has_claims_with_admin_access() {
    const CLAIMS: &str = "/apis/resource.k8s.io/v1/namespaces/default/resourceclaims";
    let request = value!({"name": "a", "exactly": {"deviceClassName": "a", "adminAccess": true}});
    let claim = value!({"metadata": {"name": "a"}, "spec": {"devices": {"requests": [request]}}});
    let api = Api::start().await;
    api.post(CLAIMS, &claim).await.expect(422);
    let label = value!({"metadata": {"labels": {"resource.kubernetes.io/admin-access": "true"}}});
    api.patch("/api/v1/namespaces/default", &label).await.expect(200);
    api.post(CLAIMS, &claim).await.expect(201);
}

#[tokio::test]
async fn an_update_of_a_deleted_object_is_not_found_unless_updates_create_its_kind() {
    let api = Api::start().await;
    for (collection, code) in [(MAPS, 404), ("/apis/coordination.k8s.io/v1/namespaces/default/leases", 409)] {
        let (object, path) = (api.post(collection, &named("gone")).await.expect(201), format!("{collection}/gone"));
        api.delete(&path).await.expect(200);
        api.put(&path, &object).await.expect(code);
    }
}

#[tokio::test]
async fn a_binding_or_an_eviction_must_be_of_its_paths_namespace() {
    const PODS: &str = "/api/v1/namespaces/default/pods";
    let api = Api::start().await;
    let spec = value!({"containers": [{"name": "c", "image": "i"}]});
    api.post(PODS, &value!({"metadata": {"name": "pod"}, "spec": spec})).await.expect(201);
    for (action, mut body) in
        [("binding", value!({"target": {"name": "node"}})), ("eviction", value!({"apiVersion": "policy/v1beta1"}))]
    {
        for (namespace, code) in [("other", 400), ("default", 201)] {
            body.set("metadata", value!({"name": "pod", "namespace": namespace}));
            api.post(&format!("{PODS}/pod/{action}"), &body).await.expect(code);
        }
    }
}
