use futures_util::future::try_join_all;
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::{Value, json};
use skeg_client::ResourceExt;

use super::widget::{Part, stored_spec};
use super::{config_map, in_sandbox};

fn newer_spec() -> Value {
    let parts = json!([{"name": "a", "count": 1, "grade": "A"}, {"name": "b", "count": 1, "grade": "B"}]);
    json!({"colour": "red", "finish": "matt", "parts": parts})
}

#[tokio::test]
async fn modify_keeps_the_fields_that_the_type_lacks_within_lists_too() {
    in_sandbox(async |sandbox| {
        let widgets = sandbox.widgets(&[], &newer_spec()).await;
        let added = Part { name: "c".into(), count: 3 };
        let edit = widgets.modify("first", |widget| {
            widget.spec.parts.remove(0);
            widget.spec.parts[0].count = 2;
            widget.spec.parts.push(added.clone());
        });
        assert_eq!(edit.await.unwrap().spec.parts.len(), 2);
        let parts = json!([{"name": "b", "count": 2, "grade": "B"}, {"name": "c", "count": 3}]);
        assert_eq!(stored_spec(&widgets, "first").await, json!({"colour": "red", "finish": "matt", "parts": parts}));
    })
    .await;
}

#[tokio::test]
async fn replace_keeps_the_fields_that_the_type_lacks() {
    in_sandbox(async |sandbox| {
        let widgets = sandbox.widgets(&[], &newer_spec()).await;
        let (mut widget, mut expected) = (widgets.get("first").await.unwrap(), newer_spec());
        (widget.spec.parts[1].count, expected["parts"][1]["count"]) = (7, json!(7));
        widgets.replace(&widget).await.unwrap();
        assert_eq!(stored_spec(&widgets, "first").await, expected);
    })
    .await;
}

#[tokio::test]
async fn rival_edits_all_take_effect() {
    in_sandbox(async |sandbox| {
        let maps = sandbox.api::<ConfigMap>();
        maps.create(&config_map("a", "x")).await.unwrap();
        let append = |map: &mut ConfigMap| map.data.as_mut().unwrap().get_mut("key").unwrap().push('x');
        try_join_all((0..8).map(|_| maps.modify("a", append).into_future())).await.unwrap();
        assert_eq!(maps.get("a").await.unwrap().data.unwrap()["key"], "x".repeat(9));
    })
    .await;
}

#[tokio::test]
async fn editing_metadata_leaves_the_rest_and_its_owners_alone() {
    in_sandbox(async |sandbox| {
        let maps = sandbox.client.with_field_manager("editor").api::<ConfigMap>(&sandbox.namespace);
        let created = maps.create(&config_map("a", "1")).field_manager("creator").await.unwrap();
        maps.metadata().modify("a", |map| _ = map.labels_mut().insert("new".into(), "1".into())).await.unwrap();

        let edited = sandbox.client.with_managed_fields().api::<ConfigMap>(&sandbox.namespace).get("a").await.unwrap();
        assert_eq!((&edited.data, edited.labels().len()), (&created.data, 2));
        let managers = edited.managed_fields().iter().map(|entry| entry.manager.clone().unwrap());
        assert_eq!(Vec::from_iter(managers), ["creator", "editor"]);
    })
    .await;
}
