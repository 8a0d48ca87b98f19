use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use anyhow::{Error, bail};
use futures_util::stream;
use k8s_openapi::api::core::v1::{ConfigMap, Event};
use serde_json::json;
use skeg::client::Impersonation;
use skeg::prelude::*;
use skeg::testing::{Fault, Verb};

use crate::{Network, NetworkStatus, example, object};

const MINUTE: Duration = Duration::from_secs(60);

async fn reconcile(network: Arc<Network>, cx: Context<Network>) -> Result<Action, Error> {
    let map = json!({"metadata": {"name": network.name_any()}, "data": {"gateway": network.spec.gateway}});
    cx.apply_owned(&object::<ConfigMap>(map)).await?;
    cx.set_status(NetworkStatus { ready: true }).await?;
    Ok(Action::done())
}

async fn release(_: Arc<Network>, cx: Context<Network>) -> Result<Action, Error> {
    cx.event("Released", "The range is free");
    Ok(Action::done())
}

pub(crate) fn controller() -> Controller {
    Controller::builder::<Network>("network")
        .owns::<ConfigMap>()
        .finalizer("samplecrd.k8s.io/release", release)
        .build(reconcile)
}

/// A cluster with one Network, and no controller yet.
async fn prepared() -> anyhow::Result<TestCluster> {
    let cluster = TestCluster::in_process().await?;
    cluster.install::<Network>().await?;
    cluster.plain_client().api("default").create(&example()).await?;
    Ok(cluster)
}

/// A controller that only counts its reconciles.
fn counting(builder: skeg::runtime::ControllerBuilder<Network>, action: Action) -> (Controller, impl Fn() -> usize) {
    let count = Arc::new(AtomicUsize::new(0));
    let counted = count.clone();
    let reconcile = move |_, _| {
        counted.fetch_add(1, SeqCst);
        std::future::ready(anyhow::Ok(action))
    };
    (builder.build(reconcile), move || count.load(SeqCst))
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

#[tokio::test(flavor = "multi_thread", worker_threads = 3)]
async fn after_any_changes_and_faults_a_settled_cluster_is_right_and_stays_quiet() -> anyhow::Result<()> {
    let cluster = prepared().await?;
    cluster.run(controller());
    let (networks, maps) =
        (cluster.plain_client().api::<Network>("default"), cluster.plain_client().api::<ConfigMap>("default"));
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..40 {
        let gateway = format!("192.168.0.{round}");
        let fault = [Fault::conflict, Fault::lost_reply, Fault::disconnect, || Fault::error(500)][random.usize(..4)];
        let fault = cluster.inject(fault().when(|request| request.is_write()).times(random.usize(..3)));
        match random.u8(..4) {
            0 => drop(networks.delete("example-network").await),
            1 => drop(maps.delete("example-network").await),
            2 => cluster.drop_watches(),
            _ => cluster.expire_watches(),
        }
        if random.bool() {
            let mut network = example();
            network.spec.gateway = Some(gateway);
            networks.apply(&network, "test").force().await?;
        }
        cluster.settled().await?;
        fault.remove();
        cluster.take_requests();

        let wanted = networks.get_opt("example-network").await?.and_then(|network| network.spec.gateway);
        assert_eq!(
            maps.get_opt("example-network").await?.and_then(|map| map.data?.remove("gateway")),
            wanted,
            "round {round}"
        );
        cluster.settled().await?;
        assert_eq!(cluster.requests().iter().find(|request| request.is_write()), None, "round {round}");
    }
    Ok(())
}

#[tokio::test]
async fn finalizers_events_and_garbage_collection_are_waited_for() -> anyhow::Result<()> {
    let cluster = prepared().await?;
    cluster.run(controller());
    cluster.settled().await?;
    cluster.inject(Fault::error(500).when(|request| request.resource == "events").times(2));
    cluster.client().api::<Network>("default").delete("example-network").await?;
    cluster.settled().await?;
    assert!(cluster.client().api::<ConfigMap>("default").list().await?.items.is_empty());
    assert_eq!(cluster.client().api::<Event>("default").list().await?.items[0].reason.as_deref(), Some("Released"));
    Ok(())
}

#[tokio::test]
async fn a_key_that_keeps_changing_its_own_object_is_named() -> anyhow::Result<()> {
    let cluster = prepared().await?;
    cluster.run(Controller::builder::<Network>("restless").build(
        async |network: Arc<Network>, cx: Context<Network>| {
            cx.set_status(NetworkStatus { ready: !network.status.as_ref().is_some_and(|status| status.ready) }).await
        },
    ));
    let error = cluster.settled().await.unwrap_err().to_string();
    assert!(error.contains(r#"default/example-network in the controller "restless""#), "{error}");
    Ok(())
}

#[tokio::test]
async fn a_key_that_keeps_failing_is_named_with_its_error() -> anyhow::Result<()> {
    async fn fail(_: Arc<Network>, _: Context<Network>) -> anyhow::Result<Action> {
        bail!("no address is left")
    }
    let cluster = prepared().await?;
    cluster.run(Controller::builder::<Network>("network").build(fail));
    assert_eq!(
        cluster.settled().await.unwrap_err().to_string(),
        r#"the cluster does not settle: default/example-network in the controller "network" keeps failing: no address is left"#
    );
    cluster.client().api::<Network>("default").delete("example-network").await?;
    cluster.settled().await?;
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_reconcile_that_hangs_or_a_cache_that_is_held_back_is_named() -> anyhow::Result<()> {
    let cluster = prepared().await?;
    cluster.run(Controller::builder::<Network>("stuck").build(|_, _| std::future::pending::<anyhow::Result<()>>()));
    let obstacle = async || cluster.settled_within(Duration::from_secs(1)).await.unwrap_err().to_string();
    assert!(obstacle().await.ends_with(r#"default/example-network in the controller "stuck" is being reconciled"#));
    let _held = cluster.hold_watches();
    cluster.client().api::<Network>("default").delete("example-network").await?;
    assert!(obstacle().await.ends_with("the cache of networks.testing.example.com is behind"));
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_missing_crd_a_missing_permission_and_a_bad_name_are_reported() -> anyhow::Result<()> {
    let cluster = TestCluster::in_process().await?;
    let obstacle = async || {
        let error = cluster.settled().await.unwrap_err().to_string();
        cluster.stop_controllers().await.map(|()| error)
    };
    cluster.run(controller());
    assert!(obstacle().await?.contains("cannot list networks.testing.example.com"));

    cluster.install::<Network>().await?;
    let nobody = Impersonation::user("system:serviceaccount:default:nobody");
    cluster.run_manager(|client| Manager::new(client.with_impersonation(&nobody).unwrap()).add(controller()));
    assert!(obstacle().await?.contains("is forbidden"));

    cluster.run(Controller::builder::<Network>("not a name").build(reconcile));
    assert!(obstacle().await?.contains(r#"the controller name "not a name""#));
    Ok(())
}

#[tokio::test]
async fn informers_have_come_back_from_a_cut_even_if_nothing_has_changed() -> anyhow::Result<()> {
    let cluster = prepared().await?;
    let _informer = cluster.informers().informer::<Network>();
    for cut in [TestCluster::expire_watches, TestCluster::drop_watches].repeat(10) {
        cluster.settled().await?;
        let watches = cluster.take_requests().into_iter().filter(|request| request.verb == Verb::Watch);
        assert_eq!(watches.count(), 1);
        cut(&cluster);
    }
    Ok(())
}

#[tokio::test]
async fn a_requeue_runs_when_time_has_been_moved_far_enough() -> anyhow::Result<()> {
    let cluster = prepared().await?;
    let (controller, reconciles) = counting(Controller::builder("timer"), Action::requeue_after(60 * MINUTE));
    cluster.run(controller);
    cluster.advance(40 * MINUTE).await?;
    assert_eq!(reconciles(), 1);
    cluster.advance(20 * MINUTE).await?;
    assert_eq!(reconciles(), 2);
    Ok(())
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_trigger_from_outside_is_waited_for() -> anyhow::Result<()> {
    let (cluster, (trigger, mut keys)) = (prepared().await?, tokio::sync::mpsc::unbounded_channel());
    let builder = Controller::builder("triggered").triggered_by(stream::poll_fn(move |cx| keys.poll_recv(cx)));
    let (controller, reconciles) = counting(builder, Action::done());
    cluster.run(controller);
    for expected in 1..50 {
        cluster.settled().await?;
        assert_eq!(reconciles(), expected);
        trigger.send(Key::new(Some("default"), "example-network"))?;
    }
    Ok(())
}

#[tokio::test]
async fn a_restarted_controller_mends_what_changed_while_it_was_stopped() -> anyhow::Result<()> {
    let cluster = prepared().await?;
    let maps = cluster.client().api::<ConfigMap>("default");
    cluster.run_manager(|client| Manager::new(client).leader_election("network").add(controller()));
    cluster.settled().await?;
    cluster.stop_controllers().await?;
    maps.delete("example-network").await?;
    cluster.settled().await?;
    assert!(maps.get_opt("example-network").await?.is_none());
    cluster.run(controller());
    cluster.settled().await?;
    maps.get("example-network").await?;
    Ok(())
}

#[tokio::test]
async fn an_informer_is_current_once_the_cluster_has_settled() -> anyhow::Result<()> {
    let cluster = TestCluster::start().await?;
    let maps = crate::config_maps(&cluster).await;
    let lister = cluster.informers().select::<ConfigMap>(Selection::default().fields("metadata.name=a")).lister();
    for _ in 0..5 {
        maps.create(&crate::config_map("a")).await?;
        cluster.settled().await?;
        assert!(lister.get(maps.namespace().unwrap(), "a")?.is_some());
        maps.delete("a").await?;
        cluster.settled().await?;
        assert!(lister.get(maps.namespace().unwrap(), "a")?.is_none());
    }
    Ok(())
}
