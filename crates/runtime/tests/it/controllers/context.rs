use k8s_openapi::api::core::v1::{Pod, Secret};
use skeg_runtime::{Selection, owners};
use skeg_testing::Verb;

use super::*;

fn verbs(cluster: &TestCluster) -> Vec<Verb> {
    cluster.take_requests().iter().map(|request| request.verb).collect()
}

#[tokio::test(start_paused = true)]
async fn an_apply_is_sent_only_if_either_side_has_changed() {
    let (cluster, maps) = cluster_with(&["own"]).await;
    let (_running, cx) = context_of(&cluster, builder("test").owns::<Secret>()).await;
    let child = |value| object::<Secret>(json!({"metadata": {"name": "child", "labels": {"k": value}}}));
    cluster.take_requests();
    for (value, drifts, requests) in
        [("1", false, 1), ("1", false, 0), ("2", false, 1), ("2", true, 1), ("2", false, 0)]
    {
        if drifts {
            merge(
                &cluster.plain_client().api::<Secret>("default"),
                "child",
                json!({"metadata": {"labels": {"k": "x"}}}),
            )
            .await;
        }
        quiet().await;
        let applied = cx.apply_owned(&child(value)).await.unwrap();
        assert_eq!((&*applied.labels()["k"], verbs(&cluster).len()), (value, requests));
        assert!(owners::is_controlled_by(&applied, &maps.get("own").await.unwrap()));
    }
}

#[tokio::test(start_paused = true)]
async fn a_deletion_spares_a_newer_object_of_the_same_name() {
    let (cluster, maps) = cluster_with(&["own", "other"]).await;
    let (_running, cx) = context_of(&cluster, builder("test")).await;
    let old = maps.get("other").await.unwrap();
    cx.delete(&old).await.unwrap();
    cx.delete(&old).await.unwrap();
    maps.create(&named("other")).await.unwrap();
    cx.delete(&old).await.unwrap();
    assert!(maps.get_opt("other").await.unwrap().is_some());
}

#[tokio::test(start_paused = true)]
async fn reading_what_is_not_cached_says_what_to_declare() {
    let (cluster, _) = cluster_with(&["own"]).await;
    let (_running, cx) = context_of(&cluster, builder("test")).await;
    assert!(cx.get::<Pod>("web").await.unwrap_err().to_string().contains(".reads::<Pod>()"));
    assert!(cx.indexed::<ConfigMap>("absent", "").await.unwrap_err().to_string().contains("no index \"absent\""));
    assert!(cx.get::<ConfigMap>("").await.is_err());
}

#[tokio::test(start_paused = true)]
async fn a_thousand_writes_are_each_read_back_from_the_cache_at_once() {
    let (cluster, _) = cluster_with(&["own"]).await;
    let (_running, cx) = context_of(&cluster, builder("test")).await;
    cluster.take_requests();
    for count in (0..1000).map(|count| count.to_string()) {
        merge(&cx.api::<ConfigMap>(), "own", json!({"data": {"count": count}})).await;
        assert_eq!(cx.get::<ConfigMap>("own").await.unwrap().unwrap().data.unwrap()["count"], count);
    }
    assert_eq!(verbs(&cluster), [Verb::Patch; 1000]);
}

#[tokio::test(start_paused = true)]
async fn a_deletion_that_the_cache_has_seen_costs_no_live_read() {
    let (cluster, _) = cluster_with(&["own", "other"]).await;
    let (_running, cx) = context_of(&cluster, builder("test")).await;
    cluster.take_requests();
    cx.api::<ConfigMap>().delete("other").await.unwrap();
    quiet().await;
    assert_eq!((cx.list::<ConfigMap>().await.unwrap().count(), verbs(&cluster)), (1, vec![Verb::Delete]));
}

#[tokio::test(start_paused = true)]
async fn a_write_that_the_selector_leaves_out_is_not_waited_for() {
    let (cluster, _) = cluster_with(&["own"]).await;
    let (_running, cx) = context_of(&cluster, builder("test").select::<Secret>(Selection::all().labels("in"))).await;
    let secrets = cx.api::<Secret>();
    secrets.create(&object(json!({"metadata": {"name": "leaves", "labels": {"in": ""}}}))).await.unwrap();
    assert!(cx.get::<Secret>("leaves").await.unwrap().is_some());

    let (_held, began) = (cluster.hold_watches(), tokio::time::Instant::now());
    merge(&secrets, "leaves", json!({"metadata": {"labels": null}})).await;
    secrets.create(&named("never")).await.unwrap();
    assert!(cx.get::<Secret>("leaves").await.unwrap().is_none());
    assert_eq!((cx.list::<Secret>().await.unwrap().count(), began.elapsed()), (0, Duration::ZERO));
}

#[tokio::test(start_paused = true)]
async fn one_object_is_read_live_while_the_watch_is_silent() {
    let (cluster, _) = cluster_with(&["own"]).await;
    let (_running, cx) = context_of(&cluster, builder("test")).await;
    let (_held, began) = (cluster.hold_watches(), tokio::time::Instant::now());
    cx.api::<ConfigMap>().create(&named("new")).await.unwrap();
    assert!(cx.get::<ConfigMap>("new").await.unwrap().is_some() && began.elapsed() < SECOND * 2);
}

#[tokio::test(start_paused = true)]
async fn children_are_found_in_the_cache_and_only_in_their_owners_namespace() {
    let (cluster, maps) = cluster_with(&["own"]).await;
    let (_running, cx) = context_of(&cluster, builder("test").owns::<Secret>()).await;
    let mut child: Secret = named("child");
    owners::set_controller(&mut child, &maps.get("own").await.unwrap()).unwrap();
    for namespace in ["default", "kube-public"] {
        child.metadata.namespace = Some(namespace.into());
        // Its finalizer keeps the one with the invalid reference from the garbage collector.
        child.metadata.finalizers = Some(vec!["example.com/hold".into()]);
        cluster.plain_client().api_all().create(&child).await.unwrap();
    }
    quiet().await;
    cluster.take_requests();
    assert_eq!(Vec::from_iter(cx.owned::<Secret>().await.unwrap().filter_map(|it| it.namespace())), ["default"]);
    quiet().await;
    assert_eq!(verbs(&cluster), []);
}

#[tokio::test(start_paused = true)]
async fn many_writes_in_doubt_are_settled_by_one_list_even_if_nothing_reads() {
    let (cluster, _) = cluster_with(&["own"]).await;
    let (_running, cx) = context_of(&cluster, builder("test").select::<Secret>(Selection::all().labels("in"))).await;
    let _held = cluster.hold_watches();
    cluster.take_requests();
    for number in 0..1100 {
        cx.api::<Secret>().create(&named(&format!("s{number}"))).await.unwrap();
    }
    assert_eq!(verbs(&cluster).iter().filter(|verb| **verb == Verb::List).count(), 1);
    assert_eq!((cx.list::<Secret>().await.unwrap().count(), verbs(&cluster)), (0, vec![Verb::List]));
}
