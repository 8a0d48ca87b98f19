//! kube-rs, against the server in `$KUBECONFIG`. `interop/run` starts one, and runs these.

#![cfg(test)]

use std::pin::pin;
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{DynamicObject, GroupVersionKind, Patch, PatchParams};
use kube::config::Kubeconfig;
use kube::runtime::wait::{await_condition, conditions};
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Api, Client, Config, ResourceExt, discovery};
use serde_json::{Value, json};
use tokio::time::timeout;

const PATIENCE: Duration = Duration::from_secs(120);

async fn connect() -> Client {
    let kubeconfig = Kubeconfig::from_env().unwrap().expect("KUBECONFIG should be set");
    Config::from_custom_kubeconfig(kubeconfig, &Default::default()).await.unwrap().try_into().unwrap()
}

async fn next(events: &mut (impl Stream<Item = watcher::Result<Event<ConfigMap>>> + Unpin)) -> String {
    let value = |map: ConfigMap| map.data.unwrap().remove("key").unwrap();
    loop {
        return match timeout(PATIENCE, events.next()).await.unwrap().unwrap().unwrap() {
            Event::Init => continue,
            Event::InitApply(map) => format!("listed {}", value(map)),
            Event::InitDone => "synced".into(),
            Event::Apply(map) => format!("applied {}", value(map)),
            Event::Delete(map) => format!("deleted {}", value(map)),
        };
    }
}

#[tokio::test]
#[ignore = "needs a server: interop/run SKEG_BINARY kube-rs"]
async fn a_watcher_follows_changes_with_and_without_streaming_lists() {
    let maps = Api::<ConfigMap>::default_namespaced(connect().await);
    let plain = watcher::Config::default();
    for (name, config) in [("plain", plain.clone()), ("streaming", plain.streaming_lists())] {
        let apply = async |value| {
            let (metadata, data) = (json!({"name": name}), json!({"key": value}));
            let map = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": data});
            maps.patch(name, &PatchParams::apply("kube-rs"), &Patch::Apply(map)).await.unwrap()
        };
        apply("old").await;
        let mut events = pin!(watcher(maps.clone(), config.fields(&format!("metadata.name={name}"))));
        assert_eq!([next(&mut events).await, next(&mut events).await], ["listed old", "synced"]);

        apply("new").await;
        maps.delete(name, &Default::default()).await.unwrap();
        assert_eq!([next(&mut events).await, next(&mut events).await], ["applied new", "deleted new"]);
    }
}

#[tokio::test]
#[ignore = "needs a server: interop/run SKEG_BINARY kube-rs"]
async fn a_custom_kind_is_established_discovered_defaulted_and_validated() {
    let (client, name, manager) = (connect().await, "widgets.example.com", PatchParams::apply("kube-rs"));
    let size = json!({"type": "integer", "minimum": 1, "default": 4});
    let definition = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "spec": {
        "group": "example.com", "scope": "Cluster", "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": true, "storage": true,
            "schema": {"openAPIV3Schema": {"type": "object", "properties": {"size": size}}}}],
    }, "metadata": {"name": name}});
    let definitions = Api::<CustomResourceDefinition>::all(client.clone());
    definitions.patch(name, &manager, &Patch::Apply(definition)).await.unwrap();
    timeout(PATIENCE, await_condition(definitions, name, conditions::is_crd_established())).await.unwrap().unwrap();

    let kind = GroupVersionKind::gvk("example.com", "v1", "Widget");
    let (resource, _) = discovery::pinned_kind(&client, &kind).await.unwrap();
    let widgets = Api::<DynamicObject>::all_with(client, &resource);
    let created = widgets.create(&Default::default(), &DynamicObject::new("small", &resource)).await.unwrap();
    assert_eq!(created.data["size"], 4);
    assert_eq!(widgets.get_metadata("small").await.unwrap().uid(), created.uid());

    let refusal = widgets.patch("small", &manager, &Patch::<Value>::Merge(json!({"size": 0}))).await.unwrap_err();
    assert!(matches!(&refusal, kube::Error::Api(status) if status.code == 422), "{refusal}");
}
