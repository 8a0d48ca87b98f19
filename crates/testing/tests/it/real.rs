//! The rules for a real cluster. The outer cluster plays it, unless the environment names one.

use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde_json::json;
use skeg::prelude::*;
use skeg::testing::TestCluster;

use crate::{Network, config_map, config_maps, example};

fn crd_in(group: &str) -> CustomResourceDefinition {
    let mut crd = Network::crd().unwrap();
    crd.spec.group = format!("{group}.example.com");
    crd.metadata.name = Some(format!("networks.{}", crd.spec.group));
    crd
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn what_a_test_created_goes_with_it_whatever_its_finalizers() -> anyhow::Result<()> {
    let outer = TestCluster::start().await?;
    let maps = config_maps(&outer).await;
    let (namespace, cluster) = (maps.namespace().unwrap(), TestCluster::connect(outer.kubeconfig()?).await?);
    let (crd, inside) = (crd_in(namespace), cluster.client().api::<ConfigMap>(namespace));
    maps.create(&config_map("theirs")).await?;

    cluster.install_crd(&crd).await?;
    let mut network = json!(example());
    network["apiVersion"] = json!(format!("{}/v1", crd.spec.group));
    network["metadata"] = json!({"name": "a", "namespace": namespace, "finalizers": ["example.com/keep"]});
    cluster.apply(network.to_string()).await?;
    inside.create(&config_map("created")).await?;
    inside.modify("created", |map| map.finalizers_mut().push("example.com/keep".into())).await?;
    inside.apply(&config_map("applied"), "test").await?;
    inside.apply(&config_map("theirs"), "test").await?;
    inside.create(&config_map("replaced")).await?;
    maps.delete("replaced").await?;
    maps.create(&config_map("replaced")).await?;
    drop(cluster);

    let left = maps.list().fields("metadata.name!=kube-root-ca.crt").await?;
    assert_eq!(Vec::from_iter(left.items.iter().map(ResourceExt::name_any)), ["replaced", "theirs"]);
    assert!(outer.client().api_all::<CustomResourceDefinition>().get_opt(&crd.name_any()).await?.is_none());
    Ok(())
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_test_deletes_only_what_it_created() -> anyhow::Result<()> {
    let outer = TestCluster::start().await?;
    let theirs = config_maps(&outer).await;
    theirs.create(&config_map("theirs")).await?;
    let cluster = TestCluster::connect(outer.kubeconfig()?).await?;
    for client in [cluster.client(), cluster.plain_client()] {
        let maps = client.api::<ConfigMap>(theirs.namespace().unwrap());
        assert!(maps.delete("theirs").await.unwrap_err().to_string().contains("deletes only what it created"));
        assert!(maps.delete_collection().await.unwrap_err().is_forbidden());
        assert!(client.core_v1().namespaces().delete(theirs.namespace().unwrap()).await.unwrap_err().is_forbidden());
        assert!(maps.delete("absent").await.unwrap_err().is_not_found());
        maps.delete("theirs").dry_run().await?;
        let only_in_name = client.rest("v1")?.delete().namespace(theirs.namespace().unwrap()).resource("configmaps");
        let only_in_name = only_in_name.name("theirs").param("dryRun", "All").body(&json!({}));
        assert!(only_in_name.send().await.unwrap_err().is_forbidden());
        maps.create(&config_map("ours")).await?;
        maps.delete("ours").await?;
    }
    config_maps(&cluster).await.delete_collection().await?;
    theirs.get("theirs").await?;
    Ok(())
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_crd_that_was_already_there_stays_as_it_is() -> anyhow::Result<()> {
    let outer = TestCluster::start().await?;
    let mut crd = crd_in(&outer.namespace().await?);
    outer.install_crd(&crd).await?;
    let (name, definitions) = (crd.name_any(), outer.client().api_all::<CustomResourceDefinition>());
    let before = definitions.get(&name).await?;

    let cluster = TestCluster::connect(outer.kubeconfig()?).await?;
    crd.spec.names.short_names = Some(vec!["net".into()]);
    cluster.install_crd(&crd).await?;
    cluster.apply(json!(crd).to_string()).await?;
    let inside = cluster.client().api_all::<CustomResourceDefinition>();
    assert!(inside.apply(&crd, "test").force().await.unwrap_err().to_string().contains("never alters a CRD"));
    assert!(inside.patch_status(&name, Patch::Merge(json!({}))).await.unwrap_err().is_forbidden());
    assert!(inside.delete(&name).await.unwrap_err().is_forbidden());
    crd.spec.versions[0].name = "v2".into();
    assert!(cluster.install_crd(&crd).await.unwrap_err().to_string().ends_with("lacks v2"));
    drop(cluster);
    assert_eq!(definitions.get(&name).await?, before);
    Ok(())
}
