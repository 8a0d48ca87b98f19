use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::json;
use skeg::prelude::*;
use skeg::testing::{Fault, TestCluster};

use crate::{Network, config_map, example};

#[tokio::test]
async fn each_attempt_is_listed_with_its_answer() -> anyhow::Result<()> {
    let cluster = TestCluster::in_process().await?;
    cluster.install::<Network>().await?;
    let (client, networks) = (cluster.client(), cluster.client().api::<Network>("default"));
    client.api("default").create(&config_map("a")).await?;
    networks.create(&example()).await?;
    networks.patch_status("example-network", Patch::Merge(json!({"status": {"ready": true}}))).await?;
    cluster.inject(Fault::disconnect());
    client.api_all::<ConfigMap>().list().labels("a in (b, c)").await?;
    client.discovery().version().await?;
    cluster.plain_client().api::<ConfigMap>("default").get("a").await?;

    let requests = cluster.take_requests();
    let expected = [
        "create configmaps default/a: 201",
        "create networks.testing.example.com default/example-network: 201",
        "patch networks.testing.example.com/status default/example-network: 200",
        "list configmaps",
        "list configmaps: 200",
    ];
    assert_eq!(Vec::from_iter(requests.iter().map(ToString::to_string)), expected);
    assert_eq!(requests.iter().filter(|request| request.is::<Network>() && request.is_write()).count(), 2);
    assert_eq!(requests[4].param("labelSelector"), Some("a in (b, c)"));
    assert_eq!(cluster.requests(), []);
    Ok(())
}

#[tokio::test]
async fn a_kubeconfig_leads_to_the_same_server_and_goes_with_it() -> anyhow::Result<()> {
    let cluster = TestCluster::in_process().await?;
    let path = cluster.kubeconfig()?;
    assert_eq!(cluster.kubeconfig()?, path);
    let maps = Client::from_kubeconfig(&path).await?.api::<ConfigMap>("default");
    cluster.inject(Fault::error(500));
    maps.create(&config_map("a")).await.unwrap_err();
    maps.create(&config_map("a")).await?;
    assert_eq!(Vec::from_iter(cluster.requests().iter().map(|request| request.code)), [Some(500), Some(201)]);
    cluster.client().api::<ConfigMap>("default").get("a").await?;

    let mut anonymous = Config::from_kubeconfig(&path)?;
    anonymous.credentials = Default::default();
    assert!(Client::new(anonymous).await?.api::<ConfigMap>("default").get("a").await.unwrap_err().is_forbidden());

    let mut watch = maps.watch().from(maps.list().await?.resource_version()).await?;
    drop(cluster);
    while watch.next().await.is_some() {}
    assert!(!path.parent().unwrap().exists());
    Ok(())
}
