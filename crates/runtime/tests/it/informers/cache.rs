use k8s_openapi::api::core::v1::{ConfigMap, Namespace};
use serde::Deserialize;
use serde_json::json;
use skeg_client::{
    DynamicObject, Error, GroupVersionKind, PartialObjectMeta, ResourceExt, ResourceType, Status, WatchEvent,
};
use skeg_runtime::{Key, Selection};

use super::script::{Script, raw};
use super::{Setting, catch_up, drain, errors_of, names, next, ours, put, soon};

fn color(map: &ConfigMap) -> Option<String> {
    map.labels().get("color").cloned()
}

#[tokio::test]
async fn a_lister_finds_objects_by_namespace_name_and_label() {
    let setting = Setting::anywhere().await;
    let Setting { maps, namespace, .. } = &setting;
    let written = [put(maps, "b", "red").await, put(maps, "a", "blue").await, put(maps, "c", "red").await];
    let lister = setting.synced().await.lister();

    assert_eq!(lister.len(), 3);
    assert_eq!(lister.get(namespace, "a").unwrap().as_ref(), Some(&written[1]));
    assert_eq!(lister.get(namespace, "absent").unwrap(), None);
    assert_eq!(names(lister.within(namespace)), ["a", "b", "c"]);
    assert_eq!(lister.within(&namespace[..namespace.len() - 1]).count(), 0);
    assert_eq!(names(lister.list().labels("color in (red),!other").unwrap()), ["b", "c"]);
    assert!(matches!(lister.list().labels("color in red"), Err(Error::Request(_))));
}

#[tokio::test]
async fn a_cluster_scoped_kind_ignores_namespaces() {
    let setting = Setting::anywhere().await;
    let selection = Selection::all().namespace("x").fields(format_args!("metadata.name={}", setting.namespace));
    let namespaces = setting.informers.select::<Namespace>(selection);
    soon(namespaces.synced()).await.unwrap();
    assert_eq!(names(namespaces.lister().within("y")), [&*setting.namespace]);
    assert!(namespaces.lister().get("z", &setting.namespace).unwrap().is_some());
}

#[tokio::test]
async fn metadata_is_read_alike_from_protobuf_and_json() {
    let setting = Setting::anywhere().await;
    put(&setting.maps, "a", "red").await;
    setting.maps.modify("a", |map| map.finalizers_mut().push("example.com/hold".into())).await.unwrap();
    let written = setting.maps.delete("a").await.unwrap().unwrap();
    let informer = setting.synced().await;

    for _ in ["protobuf", "JSON"] {
        let cached = informer.lister().cached(&Key::of(&written.metadata)).unwrap();
        assert_eq!((cached.namespace(), cached.name()), (Some(&*setting.namespace), "a"));
        assert_eq!(Some(cached.uid()), written.uid().as_deref());
        assert_eq!(Some(cached.resource_version()), written.resource_version().as_deref());
        assert!(cached.is_terminating());
        assert_eq!(cached.metadata().unwrap(), written.metadata);
        assert!(!format!("{cached:?}").contains("red"));
        soon(informer.cast::<serde_json::Value>().synced()).await.unwrap();
    }
    setting.maps.modify("a", |map| map.finalizers_mut().clear()).await.unwrap();
}

#[tokio::test]
async fn managed_fields_are_kept_only_if_asked_for_and_a_metadata_informer_has_no_data() {
    let setting = Setting::anywhere().await;
    put(&setting.maps, "a", "red").await;
    let informers = &setting.informers;
    let (plain, full) = (informers.select::<ConfigMap>(ours()), informers.select::<ConfigMap>(ours().managed_fields()));
    let metadata = informers.select::<PartialObjectMeta<ConfigMap>>(ours());
    soon(informers.synced()).await.unwrap();

    assert_eq!(plain.lister().list().next().unwrap().managed_fields().len(), 0);
    assert_eq!(full.lister().list().next().unwrap().managed_fields().len(), 1);
    assert_eq!(names(metadata.lister().list()), ["a"]);
    let whole = metadata.cast::<serde_json::Value>();
    soon(whole.synced()).await.unwrap();
    assert_eq!(whole.lister().list().next().unwrap().get("data"), None);
}

#[tokio::test]
async fn a_slim_type_reads_and_indexes_the_same_cache() {
    #[derive(Deserialize)]
    struct Slim {
        data: std::collections::BTreeMap<String, String>,
    }
    let setting = Setting::in_process().await;
    put(&setting.maps, "a", "red").await;
    let informer = setting.synced().await;
    let by_data = informer.index(|slim: &Slim| slim.data.clone());

    assert_eq!(informer.cast::<Slim>().lister().list().next().unwrap().data["color"], "red");
    assert_eq!(names(by_data.get(&("color".to_owned(), "red".to_owned()))), ["a"]);
    assert!(informer.is_synced());
    assert_eq!(setting.reads(), "stream");
}

#[tokio::test]
async fn an_index_follows_a_new_label_through_a_watch_and_through_a_relist() {
    let setting = Setting::anywhere().await;
    let Setting { cluster, maps, .. } = &setting;
    for name in ["a", "b", "c"] {
        put(maps, name, "red").await;
    }
    let informer = setting.synced().await;
    let by_color = informer.index(color);
    catch_up(&informer, &put(maps, "a", "blue").await).await;
    assert_eq!([names(by_color.get("red")), names(by_color.get("blue"))], [vec!["b", "c"], vec!["a"]]);

    let _held = cluster.hold_watches();
    maps.delete("c").await.unwrap();
    let last = put(maps, "b", "green").await;
    cluster.expire_watches();
    catch_up(&informer, &last).await;
    assert_eq!(by_color.get("red").count(), 0);
    assert_eq!(by_color.get("green").collect::<Vec<_>>(), [last]);
    assert_eq!(by_color.values().len(), 2);
}

#[tokio::test]
async fn a_named_index_is_shared_and_made_once() {
    let script = Script::new();
    let informer = script.synced().await;
    assert!(informer.index_named("color").is_none());
    drop(informer.named_index("color", color));
    script.put("a", "red");
    script.end_list(&informer).await;

    let other = script.informers.informer::<ConfigMap>();
    assert_eq!(names(other.index_named("color").unwrap().get("red")), ["a"]);
    assert_eq!(names(other.named_index("color", |_: &ConfigMap| None).get("red")), ["a"]);
}

#[tokio::test]
async fn an_object_that_does_not_decode_is_reported_once_and_is_not_taken_for_deleted() {
    let mut script = Script::new();
    let errors = errors_of(&mut script.informers);
    let informer = script.synced().await;
    let (lister, by_color) = (informer.lister(), informer.index(color));
    script.put("a", "red");
    script.put("b", "red");
    script.put("a", -5);
    script.end_list(&informer).await;

    for _ in 0..2 {
        assert_eq!(names(lister.list()), ["b"]);
        assert_eq!(names(by_color.get("red")), ["b"]);
    }
    let report = r#"cannot decode "n/a": data.color: invalid type: integer, expected a string"#;
    assert_eq!(*errors.lock(), [report]);
    assert_eq!(lister.get("n", "a").unwrap_err().to_string(), report);
    assert_eq!(lister.len(), 2);
}

#[tokio::test]
async fn a_custom_object_that_does_not_fit_its_type_stops_no_other() {
    #[derive(Deserialize)]
    struct Dial {
        level: u8,
    }
    let mut setting = Setting::anywhere().await;
    let (errors, namespace) = (errors_of(&mut setting.informers), &setting.namespace);
    let group = format!("{namespace}.example.com");
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"level": {"type": "integer"}}}});
    let crd = json!({"metadata": {"name": format!("dials.{group}")}, "spec": {
        "group": group, "scope": "Namespaced", "names": {"kind": "Dial", "plural": "dials"},
        "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}]}});
    setting.cluster.install_crd(&serde_json::from_value(crd).unwrap()).await.unwrap();
    let gvk = GroupVersionKind { group: group.into(), version: "v1".into(), kind: "Dial".into() };
    let resource = ResourceType { gvk, plural: "dials".into(), namespaced: true };
    let api = setting.cluster.client().dynamic(&resource, Some(namespace));
    for (name, level) in [("bad", -5), ("good", 10)] {
        api.create(&DynamicObject::new(name, &(&resource).into()).data(json!({"level": level}))).await.unwrap();
    }

    let dials = setting.informers.dynamic(&resource, Selection::all()).cast::<Dial>();
    soon(dials.synced()).await.unwrap();
    assert_eq!(Vec::from_iter(dials.lister().list().map(|dial| dial.level)), [10]);
    assert_eq!(Vec::from_iter(dials.lister().list().cached().map(|dial| dial.generation())), [1, 1]);
    assert!(
        errors
            .lock()
            .contains(&format!(r#"cannot decode "{namespace}/bad": level: invalid value: integer, expected u8"#))
    );
}

#[tokio::test]
async fn a_handler_sees_only_the_versions_that_decode() {
    let (good, bad) = (json!("red"), json!(-5));
    for (versions, last, expected) in [
        (vec![&good, &bad, &bad, &json!("blue")], &good, "+a:red a:red>blue -a:red"),
        (vec![&good, &bad], &bad, "+a:red -a:red"),
        (vec![&good], &bad, "+a:red -a:red"),
        (vec![&bad, &good], &good, "+a:red -a:red"),
        (vec![&bad], &good, ""),
    ] {
        let script = Script::new();
        let informer = script.synced().await;
        let mut events = informer.events();
        versions.into_iter().for_each(|color| script.put("a", color.clone()));
        script.delete("a", last.clone());
        script.end_list(&informer).await;
        assert_eq!(next(&mut events, expected.split_whitespace().count()).await, expected);
        assert_eq!(drain(&mut events), []);
    }
}

#[tokio::test]
async fn an_object_without_a_usable_name_is_reported_and_the_list_goes_on() {
    let mut script = Script::new();
    let errors = errors_of(&mut script.informers);
    let informer = script.informers.informer::<ConfigMap>();
    for odd in [json!(7), json!({}), json!({"metadata": {}}), json!({"metadata": {"name": "x".repeat(70_000)}})] {
        script.send(Ok(WatchEvent::Added(raw(&odd))));
    }
    script.put("a \"<ü>\"", "red");
    script.end_list(&informer).await;
    assert!(informer.lister().get("n", "a \"<ü>\"").unwrap().is_some());
    assert_eq!((informer.lister().len(), errors.lock().len()), (1, 4));
}

#[tokio::test]
async fn a_relist_replaces_objects_one_by_one_and_removes_none_until_it_is_complete() {
    let script = Script::new();
    let informer = script.synced().await;
    let mut events = informer.events();
    let gone = || Status::from_value(&skeg_core::map! {"code": 410}).into();
    ["a", "b", "c"].into_iter().for_each(|name| script.put(name, "red"));
    script.send(Err(gone()));
    script.put("a", "blue");
    script.put("b", "blue");
    assert_eq!(next(&mut events, 5).await, "+a:red +b:red +c:red a:red>blue b:red>blue");
    assert_eq!(informer.lister().len(), 3);

    script.send(Err(Error::Disconnected("cut".into())));
    script.put("a", "green");
    script.end_list(&informer).await;
    assert_eq!(next(&mut events, 3).await, "a:blue>green -b:blue -c:red");
}
