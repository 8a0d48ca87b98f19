use network_operator::{controller, scheme, v2};

use super::*;

#[test]
fn nothing_is_lost_between_the_versions() -> Result<()> {
    Ok(scheme()?.check_round_trips()?)
}

#[tokio::test]
async fn all_ranges_count_and_outlive_an_edit_in_the_old_version() -> Result<()> {
    let cluster = TestCluster::in_process().await?;
    cluster.register(Webhooks::new().convert("/convert", scheme()?)).await?;
    cluster.run(controller());
    let (old, new) = (cluster.client().api::<Network>("default"), cluster.client().api::<v2::Network>("default"));

    let ranges = vec!["10.1.0.0/16".into(), "10.2.0.0/16".into()];
    new.create(&v2::Network::new("wide", v2::NetworkSpec { ranges: ranges.clone(), gateway: None })).await?;
    old.create(&network("inner", "10.2.7.0/24")).await?;
    old.modify("wide", |network| network.spec.gateway = Some("10.1.0.9".into())).await?;
    cluster.settled().await?;

    assert_eq!(new.get("wide").await?.spec.ranges, ranges);
    assert_eq!(new.get("inner").await?.spec.ranges, ["10.2.7.0/24"]);
    assert_eq!(settings(&old, "wide").await?, "10.1.0.0/16,10.2.0.0/16 10.1.0.9");
    assert_eq!(readiness(&old, "inner").await?, "False Overlap");
    Ok(())
}
