use skeg::client::Impersonation;
use skeg::testing::{Fault, Verb};

use super::*;

const DEPLOY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/deploy");

#[tokio::test]
async fn the_service_account_may_do_all_that_the_operator_does() -> Result<()> {
    let cluster = TestCluster::in_process().await?;
    cluster.apply_path(DEPLOY).await?;
    cluster.settled().await?;
    let account = Impersonation::user("system:serviceaccount:network-system:network-operator");
    assert!(
        cluster
            .client()
            .with_impersonation(&account)?
            .core_v1()
            .secrets("default")
            .list()
            .await
            .unwrap_err()
            .is_forbidden()
    );
    cluster.take_requests();

    // After a lost reply the operator lists, which it would otherwise not.
    cluster.inject(Fault::lost_reply().on::<Network>().verb(Verb::Patch));
    cluster.run_manager(|client| {
        let client = client.with_impersonation(&account).unwrap().with_default_namespace("network-system");
        Manager::new(client).leader_election("network-controller").add(network_operator::controller())
    });
    cluster.settled().await?;
    let networks = cluster.plain_client().api::<Network>("default");
    assert_eq!(readiness(&networks, "example-network").await?, "True Configured");
    networks.delete("example-network").await?;
    cluster.settled().await?;
    cluster.stop_controllers().await?;

    assert!(networks.list().await?.items.is_empty());
    assert_eq!(cluster.requests().into_iter().find(|request| request.code == Some(403)), None);
    Ok(())
}

#[tokio::test]
async fn the_webhook_is_added_to_the_deployment() -> Result<()> {
    let cluster = TestCluster::in_process().await?;
    cluster.apply_path(DEPLOY).await?;
    cluster.client().apply_manifest(include_str!("../../deploy/v2/webhook.yaml"), "webhook").await?;

    let deployment = cluster.client().apps_v1().deployments("network-system").get("network-operator").await?;
    let container = deployment.spec.template.spec.unwrap().containers.remove(0);
    let variables = Vec::from_iter(container.env.unwrap().into_iter().map(|variable| variable.name));
    assert_eq!(variables, ["HEALTH_ADDRESS", "WEBHOOK_ADDRESS", "WEBHOOK_CERTIFICATES"]);
    Ok(())
}
