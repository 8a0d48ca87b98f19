//! The operator, on an API server in this process.

use anyhow::Result;
use k8s_openapi::api::core::v1::ConfigMap;
use skeg::client::Impersonation;
use skeg::prelude::*;
use skeg::testing::TestCluster;

use widget_operator::{api, controller, manifests};

const ACCOUNT: &str = "system:serviceaccount:widget-operator-system:widget-operator";

/// A cluster with the example, and the operator with the permissions of its manifests.
async fn cluster() -> Result<TestCluster> {
    let cluster = TestCluster::in_process().await?;
    cluster.apply(manifests()?).await?;
    cluster.run_manager(|client| {
        let client = client.with_impersonation(&Impersonation::user(ACCOUNT));
        Manager::new(client.expect("a valid user")).add(controller())
    });
    cluster.apply_path("deploy/example.yaml").await?;
    cluster.settled().await?;
    Ok(cluster)
}

async fn message(client: &Client) -> Result<Option<String>> {
    let maps = client.api::<ConfigMap>("default");
    let map = maps.get_opt("example").await?;
    Ok(map.and_then(|map| map.data?.remove("message")))
}

#[tokio::test]
async fn an_object_gets_its_config_map_and_becomes_ready() -> Result<()> {
    let cluster = cluster().await?;
    let client = cluster.client();
    assert_eq!(message(&client).await?.as_deref(), Some("Hello"));

    let objects = client.api::<api::Widget>("default");
    let status = objects.get("example").await?.status.unwrap_or_default();
    assert!(conditions::is_true(&status.conditions, "Ready"));
    Ok(())
}

#[tokio::test]
async fn the_config_map_follows_its_object() -> Result<()> {
    let cluster = cluster().await?;
    let client = cluster.client();
    let objects = client.api::<api::Widget>("default");

    objects
        .modify("example", |object| object.spec.message = "Bye".into())
        .await?;
    cluster.settled().await?;
    assert_eq!(message(&client).await?.as_deref(), Some("Bye"));

    objects.delete("example").await?;
    cluster.settled().await?;
    assert_eq!(message(&client).await?, None);
    Ok(())
}
