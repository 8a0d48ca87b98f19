use std::time::Duration;

use futures_util::FutureExt;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use serde_json::json;
use skeg::client::{Reason, Status, Watch};
use skeg::prelude::*;
use skeg::testing::{Fault, TestCluster, Verb};
use tokio::time::Instant;

use crate::{config_map, config_maps};

#[tokio::test]
async fn a_conflict_strikes_only_writes_to_an_existing_object_and_only_as_often_as_asked() -> anyhow::Result<()> {
    let cluster = TestCluster::start().await?;
    let maps = config_maps(&cluster).await;
    let conflicts = cluster.inject(Fault::conflict().times(2));
    maps.create(&config_map("a")).await?;
    assert!(maps.patch("a", Patch::Merge(json!({}))).await.unwrap_err().is_conflict());
    let changed = maps.modify("a", |map| map.immutable = Some(true)).await?;
    assert_eq!((changed.immutable, conflicts.hits()), (Some(true), 2));
    Ok(())
}

#[tokio::test]
async fn an_error_has_the_reason_of_its_code() -> anyhow::Result<()> {
    let cluster = TestCluster::in_process().await?;
    let maps = cluster.client().with_retries(0).api::<ConfigMap>("default");
    use Reason::*;
    for reason in [Forbidden, NotFound, Conflict, Expired, Invalid, TooManyRequests, InternalError, Timeout] {
        cluster.inject(Fault::error(reason.code()));
        let error = maps.list().await.unwrap_err();
        assert_eq!(error.status().map(|status| (status.code, status.reason)), Some((reason.code(), Some(reason))));
    }
    let status = Status::new(ServiceUnavailable, "later").retry_after(3);
    cluster.inject(Fault::status(status.clone()));
    assert_eq!(maps.list().await.unwrap_err().status(), Some(&status));
    Ok(())
}

#[tokio::test]
async fn a_fault_spares_what_its_conditions_do_not_name_and_the_plain_client() -> anyhow::Result<()> {
    let cluster = TestCluster::in_process().await?;
    let maps = cluster.client().api::<ConfigMap>("default");
    let fault = cluster.inject(Fault::error(403).on::<ConfigMap>().verb(Verb::Create).named("a").always());
    maps.create(&config_map("b")).await?;
    cluster.client().api("default").create(&Secret { metadata: config_map("a").metadata, ..Secret::default() }).await?;
    assert!(maps.get("a").await.unwrap_err().is_not_found());
    cluster.plain_client().api("default").create(&config_map("a")).dry_run().await?;
    for _ in 0..3 {
        assert!(maps.create(&config_map("a")).await.unwrap_err().is_forbidden());
    }
    fault.remove();
    maps.create(&config_map("a")).await?;
    Ok(())
}

#[tokio::test]
async fn a_write_whose_reply_is_lost_has_happened_and_one_that_was_cut_off_has_not() -> anyhow::Result<()> {
    let cluster = TestCluster::start().await?;
    let maps = config_maps(&cluster).await;
    for (fault, name, exists) in [(Fault::lost_reply(), "a", true), (Fault::disconnect(), "b", false)] {
        cluster.inject(fault);
        assert!(matches!(maps.create(&config_map(name)).await, Err(skeg::Error::Disconnected(_))));
        assert_eq!(maps.get_opt(name).await?.is_some(), exists);
    }
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_delay_passes_on_tokios_clock_and_leaves_the_request_to_later_faults() -> anyhow::Result<()> {
    let cluster = TestCluster::in_process().await?;
    cluster.inject(Fault::delay(Duration::from_secs(20)));
    cluster.inject(Fault::error(403));
    let start = Instant::now();
    assert!(cluster.client().api::<ConfigMap>("default").list().await.unwrap_err().is_forbidden());
    assert_eq!(start.elapsed().as_secs(), 20);
    Ok(())
}

async fn watch_from_now(maps: &Api<ConfigMap>) -> skeg::Result<Watch<ConfigMap>> {
    maps.watch().from(maps.list().await?.resource_version()).await
}

/// The next event that is no bookmark, and none about the ConfigMap that a real cluster puts in each namespace.
async fn next(watch: &mut Watch<ConfigMap>) -> Option<skeg::Result<String>> {
    loop {
        match watch.next().await? {
            Ok(WatchEvent::Added(map)) if map.name_any() != "kube-root-ca.crt" => return Some(Ok(map.name_any())),
            Ok(_) => {}
            Err(error) => return Some(Err(error)),
        }
    }
}

#[tokio::test]
async fn open_watches_can_be_dropped_or_expired_in_either_format() -> anyhow::Result<()> {
    let cluster = TestCluster::start().await?;
    let maps = config_maps(&cluster).await;
    for (maps, name) in [(maps.clone(), "protobuf"), (maps.json(), "json")] {
        let mut watch = watch_from_now(&maps).await?;
        cluster.drop_watches();
        assert!(matches!(next(&mut watch).await, Some(Err(skeg::Error::Disconnected(_)))));

        let mut watch = watch_from_now(&maps).await?;
        let data = [("large".into(), "x".repeat(100_000))].into();
        maps.create(&ConfigMap { data: Some(data), ..config_map(name) }).await?;
        assert_eq!(next(&mut watch).await.unwrap()?, name);
        cluster.expire_watches();
        assert!(next(&mut watch).await.unwrap().unwrap_err().is_gone());
        assert!(watch.next().await.is_none());
    }
    Ok(())
}

#[tokio::test]
async fn a_held_watch_gets_its_events_on_release_and_loses_them_if_it_expires() -> anyhow::Result<()> {
    let cluster = TestCluster::start().await?;
    let maps = config_maps(&cluster).await;
    let mut watch = watch_from_now(&maps).await?;
    let held = cluster.hold_watches();
    let mut later = watch_from_now(&maps).await?;
    maps.create(&config_map("a")).await?;
    assert_eq!(next(&mut later).await.unwrap()?, "a");
    assert!(watch.next().now_or_never().is_none());
    drop(held);
    assert_eq!(next(&mut watch).await.unwrap()?, "a");

    let _held = cluster.hold_watches();
    maps.create(&config_map("b")).await?;
    cluster.expire_watches();
    assert!(next(&mut watch).await.unwrap().unwrap_err().is_gone());
    Ok(())
}

#[tokio::test]
async fn gone_strikes_a_resumed_watch_or_a_later_page_but_no_first_list() -> anyhow::Result<()> {
    let cluster = TestCluster::start().await?;
    let maps = config_maps(&cluster).await;
    maps.create(&config_map("a")).await?;
    maps.create(&config_map("b")).await?;
    cluster.inject(Fault::gone().always());
    assert!(watch_from_now(&maps).await?.next().await.unwrap().unwrap_err().is_gone());
    let first = maps.list().limit(1).await?;
    assert!(maps.list().limit(1).continue_from(first.continue_token().unwrap()).await.unwrap_err().is_gone());
    Ok(())
}
