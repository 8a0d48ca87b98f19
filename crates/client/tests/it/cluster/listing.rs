use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use k8s_openapi::api::core::v1::ConfigMap;
use serde::Deserialize;
use serde_json::json;
use skeg_client::{Encoding, PartialObjectMeta, Patch, ResourceExt, ResourceType, WatchEvent};

use super::widget::widget;
use super::{config_map, in_sandbox, object};

fn names<'a>(objects: impl IntoIterator<Item = &'a (impl ResourceExt + 'a)>) -> String {
    objects.into_iter().map(ResourceExt::name_any).collect()
}

#[tokio::test]
async fn pages_and_streams_give_the_whole_list() {
    in_sandbox(async |sandbox| {
        for name in ["a", "b", "c", "d", "e"] {
            sandbox.api().create(&config_map(name, "1")).await.unwrap();
        }
        for maps in [sandbox.api::<ConfigMap>(), sandbox.api().json()] {
            let list = || maps.list().labels("value");
            let whole = list().await.unwrap();
            assert_eq!(names(&whole), "abcde");
            assert_eq!(list().page_size(2).at(whole.resource_version()).await.unwrap().items, whole.items);
            assert_eq!(list().page_size(2).stream().try_collect::<Vec<_>>().await.unwrap(), whole.items);

            let first = list().limit(3).await.unwrap();
            let second = list().continue_from(first.continue_token().unwrap()).await.unwrap();
            assert_eq!((names(&first), names(&second), second.continue_token()), ("abc".into(), "de".into(), None));
            assert!(list().labels("value=2").await.unwrap().is_empty());
        }
    })
    .await;
}

#[tokio::test]
async fn an_api_for_all_namespaces_lists_them_and_writes_where_the_object_says() {
    in_sandbox(async |sandbox| {
        let everywhere = sandbox.client.api_all::<ConfigMap>();
        let metadata = json!({"name": "a", "namespace": sandbox.namespace, "labels": {"skeg-test": sandbox.namespace}});
        everywhere.create(&object(json!({"metadata": metadata}))).await.unwrap();
        assert_eq!(names(&everywhere.list().labels(format!("skeg-test={}", sandbox.namespace)).await.unwrap()), "a");
        let error = everywhere.delete_collection().dry_run().await.unwrap_err();
        assert_eq!(error.to_string(), "invalid request: configmaps are namespaced, and no namespace is given");
    })
    .await;
}

#[tokio::test]
async fn a_watch_gives_each_change_after_its_version() {
    in_sandbox(async |sandbox| {
        for maps in [sandbox.api::<ConfigMap>(), sandbox.api().json()] {
            let version = maps.list().await.unwrap().resource_version().to_owned();
            let created = maps.create(&config_map("a", "1")).await.unwrap();
            let patched = maps.patch("a", Patch::Merge(json!({"data": {"key": "x".repeat(500_000)}}))).await.unwrap();
            maps.delete("a").await.unwrap();

            let watch = maps.watch().labels("value").from(&version).await.unwrap().map(Result::unwrap);
            let changes = watch.filter(|event| std::future::ready(!matches!(event, WatchEvent::Bookmark { .. })));
            let changes: Vec<_> = changes.take(3).collect().await;
            assert!(changes[..2] == [WatchEvent::Added(created), WatchEvent::Modified(patched)]);
            assert!(matches!(&changes[2], WatchEvent::Deleted(map) if map.name_any() == "a"));
        }
    })
    .await;
}

#[tokio::test]
async fn a_watch_ends_without_error_at_its_timeout() {
    in_sandbox(async |sandbox| {
        let maps = sandbox.api::<ConfigMap>();
        let watch = maps.watch().labels("absent").from("0").timeout(Duration::from_millis(1)).await.unwrap();
        let events: Vec<_> = watch.try_collect().await.unwrap();
        assert!(events.iter().all(|event| matches!(event, WatchEvent::Bookmark { .. })));
    })
    .await;
}

#[tokio::test]
async fn a_version_from_the_future_is_told_apart() {
    in_sandbox(async |sandbox| {
        let error = sandbox.api::<ConfigMap>().list().not_older_than(&i64::MAX.to_string()).await.unwrap_err();
        assert!(error.is_version_too_large() && !error.is_gone(), "{error}");
    })
    .await;
}

#[tokio::test]
async fn the_same_objects_come_as_metadata_as_dynamic_objects_and_as_a_projection() {
    #[derive(Deserialize)]
    struct OnlyData {
        data: std::collections::BTreeMap<String, String>,
    }
    in_sandbox(async |sandbox| {
        let maps = sandbox.api::<ConfigMap>();
        let created = maps.create(&config_map("a", "1")).await.unwrap();

        for metadata in [maps.metadata(), maps.metadata().json(), sandbox.api::<PartialObjectMeta<ConfigMap>>()] {
            let got = metadata.get("a").await.unwrap();
            assert_eq!((got.types.unwrap().kind, &got.metadata), ("PartialObjectMetadata".into(), &created.metadata));
            assert_eq!(metadata.list().labels("value").await.unwrap()[0].metadata, created.metadata);
            let event = metadata.watch().labels("value").from("0").await.unwrap().next().await.unwrap().unwrap();
            assert!(matches!(event, WatchEvent::Added(added) if added.metadata == created.metadata));
        }

        let dynamic = sandbox.client.dynamic(&ResourceType::of::<ConfigMap>(), Some(&sandbox.namespace));
        let listed = dynamic.list().labels("value").await.unwrap().items;
        assert_eq!(listed, [dynamic.get("a").await.unwrap()]);
        assert_eq!(listed[0].clone().try_parse::<ConfigMap>().unwrap(), created);

        let raw = maps.cast::<OnlyData>().list().labels("value").raw().next().await.unwrap().unwrap();
        assert!(matches!(raw.encoding, Encoding::Protobuf(_)));
        assert_eq!(raw.decode::<OnlyData>().unwrap().data["key"], "1");
    })
    .await;
}

#[tokio::test]
async fn an_undecodable_object_is_named_and_stops_no_stream() {
    in_sandbox(async |sandbox| {
        let widgets = sandbox.widgets(&[], &json!({"colour": "red", "size": 5000})).await;
        widgets.apply(&widget("second", Default::default()), "test").await.unwrap();
        let expected =
            format!("cannot decode \"{}/first\": spec.size: invalid value: integer, expected u8", sandbox.namespace);

        assert_eq!(widgets.list().await.unwrap_err().to_string(), expected);
        let items: Vec<_> = widgets.list().stream().collect().await;
        assert!(matches!(&items[..], [Err(error), Ok(_)] if error.to_string() == expected));
        let events: Vec<_> = widgets.watch().from("0").await.unwrap().take(2).collect().await;
        assert_eq!(Vec::from_iter(events.into_iter().filter_map(Result::err).map(|it| it.to_string())), [expected]);
    })
    .await;
}
