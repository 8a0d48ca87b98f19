use std::time::Duration;
use std::{fs, thread};

use k8s_openapi::api::core::v1::{ConfigMap, Namespace};
use k8s_openapi::api::rbac::v1::ClusterRole;
use serde_json::json;
use skeg::prelude::*;
use skeg::testing::{Error, TestCluster};

use crate::{Network, config_map, example, object};

#[test]
fn two_hundred_clusters_at_once_each_have_their_own_objects() {
    let everyone = std::sync::Barrier::new(200);
    let test = |with_controller| {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        let started = runtime.block_on(async {
            let cluster = TestCluster::in_process().await?;
            cluster.install::<Network>().await?;
            cluster.client().api("default").create(&example()).await?;
            if with_controller {
                cluster.run(crate::controllers::controller());
                cluster.settled_within(Duration::from_secs(600)).await?;
                cluster.client().api::<ConfigMap>("default").get("example-network").await?;
            }
            anyhow::Ok(cluster)
        });
        everyone.wait();
        let networks = started.unwrap().client().api_all::<Network>();
        assert_eq!(runtime.block_on(networks.list().into_future()).unwrap().items.len(), 1);
    };
    thread::scope(|scope| (0..200).for_each(|number| drop(scope.spawn(move || test(number < 50)))));
}

#[tokio::test]
async fn each_cluster_has_the_default_roles_and_an_identity_of_its_own() -> anyhow::Result<()> {
    let mut uids = Vec::new();
    for _ in 0..2 {
        let cluster = TestCluster::in_process().await?;
        let roles = cluster.client().api_all::<ClusterRole>();
        assert!(!roles.get("view").await?.rules.unwrap().is_empty());
        roles.delete("view").await?;
        uids.push(cluster.client().api_all::<Namespace>().get("kube-system").await?.uid());
    }
    assert_ne!(uids[0], uids[1]);
    Ok(())
}

#[tokio::test]
async fn a_crd_whose_names_are_taken_is_an_error_that_says_so() -> anyhow::Result<()> {
    let cluster = TestCluster::in_process().await?;
    cluster.install::<Network>().await?;
    let mut rival = Network::crd()?;
    (rival.metadata.name, rival.spec.names.plural) = (Some("nets.testing.example.com".into()), "nets".into());
    let error = cluster.install_crd(&rival).await.unwrap_err().to_string();
    assert!(error.starts_with("the CRD nets.testing.example.com is not served: ") && error.contains("already in use"));
    Ok(())
}

#[tokio::test]
async fn a_folder_is_applied_in_order_of_name_and_an_error_names_its_file() -> anyhow::Result<()> {
    let (cluster, folder) = (TestCluster::in_process().await?, tempfile::tempdir()?);
    assert!(matches!(cluster.apply_path(&folder).await, Err(Error::Read { .. })));
    fs::write(folder.path().join("1-crd.json"), json!(Network::crd()?).to_string())?;
    fs::write(
        folder.path().join("2-network.yaml"),
        format!("\u{feff}# An example\r\n---\r\n{}\r\n", json!(example())),
    )?;
    fs::write(folder.path().join("README.md"), "Not a manifest.")?;
    assert_eq!(cluster.apply_path(&folder).await?.len(), 2);
    cluster.client().api::<Network>("default").get("example-network").await?;

    fs::write(folder.path().join("3-bad.yml"), "{apiVersion: v1, kind: ConfigMap, metadata: {name: A}}")?;
    assert!(cluster.apply_path(&folder).await.unwrap_err().to_string().contains("3-bad.yml"));
    Ok(())
}

#[tokio::test]
async fn a_deleted_namespace_can_be_created_again() -> anyhow::Result<()> {
    let cluster = TestCluster::in_process().await?;
    let (namespaces, maps) = (cluster.client().api_all::<Namespace>(), cluster.client().api::<ConfigMap>("a"));
    let namespace = object(json!({"metadata": {"name": "a"}}));
    namespaces.create(&namespace).await?;
    maps.create(&config_map("old")).await?;
    namespaces.delete("a").await?;
    cluster.settled().await?;
    namespaces.create(&namespace).await?;
    assert!(maps.list().await?.items.is_empty());
    Ok(())
}

#[tokio::test]
async fn dependents_go_with_their_owner_unless_they_are_orphaned() -> anyhow::Result<()> {
    use Propagation::*;
    for (propagation, left) in [(Background, 0), (Foreground, 0), (Orphan, 1)] {
        let cluster = TestCluster::in_process().await?;
        let maps = cluster.client().api::<ConfigMap>("default");
        let mut dependent = config_map("b");
        dependent.owner_references_mut().extend(maps.create(&config_map("a")).await?.controller_owner_ref(&()));
        maps.create(&dependent).await?;
        maps.delete("a").propagation(propagation).await?;
        cluster.settled().await?;
        assert_eq!(maps.list().await?.items.len(), left, "{propagation:?}");
    }
    Ok(())
}
