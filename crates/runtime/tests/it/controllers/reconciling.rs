use futures_util::stream;
use k8s_openapi::api::core::v1::{Namespace, Secret};
use serde::{Deserialize, Serialize};
use skeg_client::{ObjectMeta, PartialObjectMeta};
use skeg_runtime::queue::Pacing;
use skeg_runtime::{Action, Key, changed, owners};
use skeg_testing::Verb;
use tokio::time::{Instant, sleep};

use super::*;

#[tokio::test(start_paused = true)]
async fn a_child_wakes_its_controller_even_if_it_vanishes_in_a_gap() {
    let (cluster, maps) = cluster_with(&["a", "b"]).await;
    let (secrets, log) = (cluster.plain_client().api::<Secret>("default"), Log::default());
    let controller = builder("test").owns::<PartialObjectMeta<Secret>>().state(log.clone()).build(log_name);
    let _running = start(&cluster, controller).await;
    assert_eq!(log.take().await, ["a", "b"]);

    let mut child: Secret = named("child");
    owners::add(&mut child, &maps.get("a").await.unwrap()).unwrap();
    owners::set_controller(&mut child, &maps.get("b").await.unwrap()).unwrap();
    secrets.create(&child).await.unwrap();
    assert_eq!(log.take().await, ["b"]);

    let _held = cluster.hold_watches();
    secrets.delete("child").await.unwrap();
    cluster.expire_watches();
    assert_eq!(log.take().await, ["b"]);
}

#[tokio::test(start_paused = true)]
async fn a_cluster_scoped_owner_has_children_in_namespaces() {
    let ((cluster, maps), log) = (cluster_with(&[]).await, Log::default());
    let controller = Controller::builder::<Namespace>("test").owns::<ConfigMap>().state(log.clone()).build(log_name);
    let _running = start(&cluster, controller).await;
    log.take().await;
    let mut child: ConfigMap = named("child");
    let owner = cluster.client().api_all::<Namespace>().get("kube-public").await.unwrap();
    owners::set_controller(&mut child, &owner).unwrap();
    maps.create(&child).await.unwrap();
    assert_eq!(log.take().await, ["kube-public"]);
}

#[tokio::test(start_paused = true)]
async fn mappings_references_and_triggers_name_what_to_reconcile() {
    let (cluster, maps) = cluster_with(&["a", "b", "c"]).await;
    merge(&maps, "c", json!({"data": {"secret": "referenced"}})).await;
    let (secrets, log) = (cluster.plain_client().api::<Secret>("default"), Log::default());
    let (trigger, mut triggers) = tokio::sync::mpsc::unbounded_channel();
    let controller = builder("test")
        .watches(|secret: &Secret, _| secret.labels().get("for").map(|name| Key::new(Some("default"), name)))
        .references::<Secret, _>(|map| map.data.as_ref()?.get("secret").cloned())
        .triggered_by(stream::poll_fn(|_| panic!("on purpose")))
        .triggered_by(stream::poll_fn(move |cx| triggers.poll_recv(cx)));
    let _running = start(&cluster, controller.state(log.clone()).build(log_name)).await;
    log.take().await;

    secrets.create(&object(json!({"metadata": {"name": "s", "labels": {"for": "a"}}}))).await.unwrap();
    assert_eq!(log.take().await, ["a"]);
    merge(&secrets, "s", json!({"metadata": {"labels": {"for": "b"}}})).await;
    assert_eq!(log.take().await, ["a", "b"]);
    secrets.create(&named("referenced")).await.unwrap();
    assert_eq!(log.take().await, ["c"]);
    ["absent", "b"].into_iter().for_each(|name| trigger.send(Key::new(Some("default"), name)).unwrap());
    assert_eq!(log.take().await, ["b"]);
}

#[tokio::test(start_paused = true)]
async fn an_update_counts_if_any_predicate_accepts_it() {
    let ((cluster, maps), log) = (cluster_with(&["a"]).await, Log::default());
    let controller = builder("test").when::<ConfigMap>(changed::labels).when::<ConfigMap>(changed::annotations);
    let _running = start(&cluster, controller.state(log.clone()).build(log_name)).await;
    assert_eq!(log.take().await, ["a"]);
    for (patch, reconciles) in [
        (json!({"data": {"k": "v"}}), 0),
        (json!({"metadata": {"labels": {"k": "v"}}}), 1),
        (json!({"metadata": {"annotations": {"k": "v"}}}), 1),
        (json!({"metadata": {"finalizers": ["example.com/hold"]}}), 1),
    ] {
        merge(&maps, "a", patch.clone()).await;
        assert_eq!(log.take().await.len(), reconciles, "{patch}");
    }
}

#[tokio::test(start_paused = true)]
async fn errors_panics_and_timeouts_back_off_until_a_success_resets_that() {
    let (cluster, _) = cluster_with(&["a"]).await;
    let (log, began) = (Log::default(), Instant::now());
    let reconcile = async |_, cx: Context<ConfigMap, (Log, Instant)>| {
        let (log, began) = cx.state();
        log.push(began.elapsed().as_secs());
        let attempt = log.0.lock().len();
        match attempt {
            2 => panic!("on purpose"),
            3 => std::future::pending().await,
            6 => Ok(Action::requeue_after(SECOND * 100)),
            8 => Ok(Action::done()),
            _ => Err("on purpose"),
        }
    };
    let pacing = Pacing { first_retry: SECOND, ..Pacing::default() };
    let controller = builder("test").pacing(pacing).timeout(SECOND * 50).concurrency(1).state((log.clone(), began));
    let _running = start(&cluster, controller.build(reconcile)).await;
    sleep(SECOND * 1000).await;
    assert_eq!(log.take().await, ["0", "1", "3", "57", "65", "81", "181", "182"]);
}

#[tokio::test(start_paused = true)]
async fn concurrency_is_bounded_and_changes_go_ahead_of_the_first_list() {
    let ((cluster, maps), log) = (cluster_with(&["a", "b", "c", "d", "e"]).await, Log::default());
    let reconcile = async |map, cx| {
        log_name(map, cx).await?;
        sleep(SECOND).await;
        Result::<()>::Ok(())
    };
    let _running = start(&cluster, builder("test").concurrency(2).state(log.clone()).build(reconcile)).await;
    assert_eq!(log.take().await, ["a", "b"]);
    maps.create(&named("z")).await.unwrap();
    sleep(SECOND).await;
    assert_eq!(log.take().await, ["z", "c"]);
}

#[tokio::test(start_paused = true)]
async fn three_controllers_share_one_watch_and_a_blocked_one_holds_up_no_other() {
    let ((cluster, maps), log) = (cluster_with(&["a"]).await, Log::default());
    let blocked = builder("blocked").concurrency(1).build(|_, _| std::future::pending::<Result<()>>());
    let [one, two] = ["one", "two"].map(|name| builder(name).state(log.clone()).build(log_name));
    let _running = Manager::new(cluster.client()).add(blocked).add(one).add(two).start();
    assert_eq!(log.take().await, ["a", "a"]);
    maps.create(&named("b")).await.unwrap();
    assert_eq!(log.take().await, ["b", "b"]);
    assert_eq!(cluster.requests().iter().filter(|request| request.verb == Verb::Watch).count(), 1);
}

#[tokio::test(start_paused = true)]
async fn an_object_that_does_not_decode_is_skipped_until_it_is_mended() {
    #[derive(Serialize, Deserialize)]
    struct Strict {
        metadata: ObjectMeta,
        immutable: bool,
    }
    impl k8s_openapi::Resource for Strict {
        const API_VERSION: &str = "v1";
        const GROUP: &str = "";
        const KIND: &str = "ConfigMap";
        const VERSION: &str = "v1";
        const URL_PATH_SEGMENT: &str = "configmaps";
        type Scope = k8s_openapi::NamespaceResourceScope;
    }
    impl k8s_openapi::Metadata for Strict {
        type Ty = ObjectMeta;
        fn metadata(&self) -> &ObjectMeta {
            &self.metadata
        }
        fn metadata_mut(&mut self) -> &mut ObjectMeta {
            &mut self.metadata
        }
    }

    let ((cluster, maps), log) = (cluster_with(&["bad", "good"]).await, Log::default());
    merge(&maps, "good", json!({"immutable": false})).await;
    let _running = start(&cluster, Controller::builder::<Strict>("test").state(log.clone()).build(log_name)).await;
    assert_eq!(log.take().await, ["good"]);
    merge(&maps, "bad", json!({"immutable": false})).await;
    assert_eq!(log.take().await, ["bad"]);
}
