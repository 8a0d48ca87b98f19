//! Requests as a slip in a script makes them.

use http::{Request, header};
use skeg_core::value;

use crate::harness::{Api, JSON, MAPS, named, names};

#[tokio::test]
async fn an_empty_segment_never_makes_a_path_name_something_else() {
    let api = Api::start().await;
    api.post("/api/v1/namespaces", &named("configmaps")).await.expect(201);
    api.post(MAPS, &named("status")).await.expect(201);
    for (path, code) in [
        ("/api/v1/namespaces//configmaps", 404),
        ("/api/v1/namespaces//configmaps/status", 404),
        ("/api/v1/namespaces/default//configmaps", 404),
        ("/api/v1/namespaces/default/configmaps//status", 404),
        ("/api/v1/namespaces/default/configmaps///status", 404),
        ("/api/v1/namespaces/default/configmaps/status//x", 404),
        ("/apis//v1/namespaces/default/configmaps/status", 404),
        ("/api/v1/namespaces/default/configmaps/..", 400),
        ("/api/v1/namespaces/default/configmaps/a%25b", 400),
    ] {
        assert_eq!(api.delete(path).await.json()["code"].int(), code, "{path}");
    }
    assert!(!api.get("/api/v1/namespaces/configmaps").await.expect(200).is_terminating());
    assert!(names(&api.get("/api/v1/namespaces//configmaps").await.expect(200)).contains(&"status"));
}

#[tokio::test]
async fn a_delete_with_a_manifest_as_its_body_deletes_nothing() {
    let api = Api::start().await;
    let map = api.post(MAPS, &named("kept")).await.expect(201);
    api.send(Request::delete(MAPS).header(header::CONTENT_TYPE, JSON), map.to_string()).await.expect(400);
    api.get(&format!("{MAPS}/kept")).await.expect(200);
}

#[tokio::test]
async fn a_user_agent_in_any_script_names_the_manager_within_128_bytes() {
    let api = Api::start().await;
    for (agent, manager) in [("gérant/1.0".to_string(), "gérant".to_string()), ("語".repeat(50), "語".repeat(42))] {
        let request =
            Request::post(MAPS).header(header::CONTENT_TYPE, JSON).header(header::USER_AGENT, agent.as_bytes());
        let map = value!({"metadata": {"generateName": "m"}, "data": {"a": "1"}});
        let created = api.send(request, map.to_string()).await.expect(201);
        assert_eq!(created.at("metadata.managedFields").items()[0]["manager"].text(), manager);
    }
}
