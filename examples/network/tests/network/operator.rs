use std::sync::Arc;

use k8s_openapi::api::events::v1::Event;
use network_operator::controller;
use network_operator::v1::NetworkStatus;
use skeg::runtime::changed;
use skeg::testing::{Fault, Verb};

use super::*;

fn example() -> Network {
    network("example-network", "192.168.0.0/16")
}

async fn notes(networks: &Api<Network>) -> Result<Vec<String>> {
    let mut notes = Vec::from_iter(beside::<Event>(networks).list().await?.into_iter().filter_map(|event| event.note));
    notes.sort();
    Ok(notes)
}

#[tokio::test]
async fn a_network_gets_its_config_map() -> anyhow::Result<()> {
    let cluster = TestCluster::start().await?;
    cluster.install::<Network>().await?;
    cluster.run(controller());

    cluster.client().api::<Network>("default").create(&example()).await?;
    cluster.settled().await?;

    let map = cluster.client().api::<ConfigMap>("default").get("example-network").await?;
    assert_eq!(map.data.unwrap()["gateway"], "192.168.0.1");
    Ok(())
}

#[tokio::test]
async fn the_gateway_is_the_first_address_unless_one_is_given() -> Result<()> {
    let (cluster, networks) = start().await?;
    networks.create(&example()).await?;
    for (cidr, gateway, expected) in [
        ("10.0.0.77/24", None, "10.0.0.1"),
        ("10.0.0.0/24", Some("10.0.0.254"), "10.0.0.254"),
        ("10.0.0.9/32", None, "10.0.0.9"),
        ("fd00::/64", None, "fd00::1"),
    ] {
        let spec = NetworkSpec { cidr: cidr.into(), gateway: gateway.map(Into::into) };
        networks.modify("example-network", |network| network.spec = spec.clone()).await?;
        cluster.settled().await?;
        assert_eq!(settings(&networks, "example-network").await?, format!("{cidr} {expected}"));
        assert!(notes(&networks).await?.contains(&format!("The ConfigMap has {cidr}")));
    }
    Ok(())
}

#[tokio::test]
async fn a_config_map_that_is_edited_or_deleted_is_put_right() -> Result<()> {
    let (cluster, networks) = start().await?;
    let maps = beside::<ConfigMap>(&networks);
    networks.create(&network("a", "10.0.0.0/8")).await?;
    cluster.settled().await?;

    maps.modify("a", |map| map.data = Some([("cidr".into(), "wrong".into())].into())).await?;
    cluster.settled().await?;
    assert_eq!(settings(&networks, "a").await?, "10.0.0.0/8 10.0.0.1");
    maps.delete("a").await?;
    cluster.settled().await?;
    assert_eq!(settings(&networks, "a").await?, "10.0.0.0/8 10.0.0.1");
    Ok(())
}

#[tokio::test]
async fn networks_are_not_ready_while_they_overlap_in_a_namespace() -> Result<()> {
    let (cluster, networks) = start().await?;
    let elsewhere = networks.within(&cluster.namespace().await?);
    networks.create(&network("wide", "10.0.0.0/8")).await?;
    elsewhere.create(&network("inner", "10.1.0.0/16")).await?;
    cluster.settled().await?;
    networks.create(&network("inner", "10.1.0.0/16")).await?;
    for (cidr, expected) in
        [("10.1.0.0/16", "False Overlap"), ("11.0.0.0/8", "True Configured"), ("0.0.0.0/0", "False Overlap")]
    {
        networks.modify("inner", |network| network.spec.cidr = cidr.into()).await?;
        cluster.settled().await?;
        assert_eq!([readiness(&networks, "wide").await?, readiness(&networks, "inner").await?], [expected; 2]);
    }
    networks.delete("inner").await?;
    cluster.settled().await?;
    assert_eq!([readiness(&networks, "wide").await?, readiness(&elsewhere, "inner").await?], ["True Configured"; 2]);
    Ok(())
}

#[tokio::test]
async fn a_range_that_only_the_server_can_read_is_reported() -> Result<()> {
    let (cluster, networks) = start().await?;
    networks.create(&network("a", "0010.0.0.0/8")).await?;
    cluster.settled().await?;
    assert_eq!(readiness(&networks, "a").await?, "False InvalidRange");
    Ok(())
}

#[tokio::test]
async fn a_network_stays_until_its_config_map_is_gone() -> Result<()> {
    let (cluster, networks) = start().await?;
    networks.create(&network("a", "10.0.0.0/8")).await?;
    cluster.settled().await?;
    let failures = cluster.inject(Fault::error(500).on::<ConfigMap>().verb(Verb::Delete).times(3));
    networks.delete("a").await?;
    cluster.settled().await?;

    assert_eq!((failures.hits(), networks.get_opt("a").await?.is_none()), (3, true));
    assert_eq!(settings(&networks, "a").await?, "");
    assert_eq!(notes(&networks).await?, ["10.0.0.0/8 is free again", "The ConfigMap has 10.0.0.0/8"]);
    Ok(())
}

#[tokio::test]
async fn each_new_network_takes_one_write_of_each_kind() -> Result<()> {
    let (cluster, networks) = start().await?;
    for number in 0..30 {
        networks.create(&network(&format!("n{number}"), &format!("10.{number}.0.0/16"))).await?;
    }
    cluster.settled().await?;
    let mut writes = std::collections::BTreeMap::<_, u32>::new();
    for write in cluster.requests().iter().filter(|it| it.is_write() && Some(&*it.namespace) == networks.namespace()) {
        *writes.entry(format!("{}/{}", write.resource, write.subresource)).or_default() += 1;
    }
    let expected = ["configmaps/", "events/", "networks/", "networks/status"].map(|kind| (kind.to_owned(), 30));
    assert_eq!(writes, expected.into());
    Ok(())
}

#[tokio::test]
async fn a_status_is_sent_unless_the_object_has_it_by_then() -> Result<()> {
    let cluster = TestCluster::in_process().await?;
    cluster.install::<Network>().await?;
    let networks = cluster.plain_client().api::<Network>("default");
    let mut network = networks.create(&example()).await?;
    network.status = Some(NetworkStatus::default());
    networks.replace_status(&network).await?;

    let reconcile = async |network: Arc<Network>, cx: Context<Network>| {
        let busy = NetworkStatus { conditions: vec![conditions::observed(&*network, "Ready", None, "Busy", "")] };
        for status in [NetworkStatus::default(), busy, NetworkStatus::default()] {
            cx.set_status(status).await?;
        }
        anyhow::Ok(())
    };
    cluster.run(Controller::builder::<Network>("test").when::<Network>(changed::generation).build(reconcile));
    cluster.settled().await?;
    assert_eq!(cluster.requests().iter().filter(|request| request.subresource == "status").count(), 2);
    assert_eq!(readiness(&networks, "example-network").await?, "");
    Ok(())
}
