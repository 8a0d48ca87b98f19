use k8s_openapi::api::core::v1::ConfigMap;
use skeg::prelude::*;
use skeg::testing::{Error, TestCluster};

use crate::{Network, config_map, example};

fn on_its_own_runtime<T>(test: impl Future<Output = anyhow::Result<T>>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap().block_on(test).unwrap()
}

#[test]
fn each_fork_begins_as_the_prepared_cluster_even_after_that_ones_test_has_ended() {
    let (prepared, network) = on_its_own_runtime(async {
        let cluster = TestCluster::in_process().await?;
        cluster.install::<Network>().await?;
        let network = cluster.client().api("default").create(&example()).await?;
        let mut dependent = config_map("dependent");
        dependent.owner_references_mut().extend(network.controller_owner_ref(&()));
        cluster.client().api("default").create(&dependent).await?;
        Ok((cluster, network))
    });
    for _ in 0..2 {
        on_its_own_runtime(async {
            let fork = prepared.fork().await?;
            assert_eq!(fork.requests(), []);
            let (networks, maps) = (fork.client().api::<Network>("default"), fork.client().api::<ConfigMap>("default"));
            assert_eq!(networks.get("example-network").await?.metadata, network.metadata);
            maps.get("dependent").await?;
            networks.delete("example-network").await?;
            fork.settled().await?;
            assert!(maps.get_opt("dependent").await?.is_none());
            Ok(())
        });
    }
}

#[tokio::test]
async fn a_real_cluster_cannot_be_forked() -> anyhow::Result<()> {
    let outer = TestCluster::start().await?;
    let real = TestCluster::connect(outer.kubeconfig()?).await?;
    assert!(matches!(real.fork().await, Err(Error::ForkOfRealCluster)));
    Ok(())
}
