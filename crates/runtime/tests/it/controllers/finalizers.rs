use skeg_runtime::Action;
use skeg_testing::{Fault, Verb};
use tokio::time::sleep;

use super::*;

const FINALIZER: &str = "example.com/release";

/// It ignores all updates that it may.
fn controller(log: &Log) -> Controller {
    let reconcile = async |map: Arc<ConfigMap>, cx: Context<ConfigMap, Log>| {
        cx.state().push(format!("reconcile {:?}", map.finalizers()));
        Result::<()>::Ok(())
    };
    let release = async |map: Arc<ConfigMap>, cx: Context<ConfigMap, Log>| {
        cx.state().push("release");
        // A write of its own must not get in the way of the removal.
        merge(&cx.api::<ConfigMap>(), &map.name_any(), json!({"data": {"released": "once"}})).await;
        Result::<Action>::Ok(if map.data.is_some() { Action::done() } else { Action::requeue_after(SECOND) })
    };
    builder("test").when::<ConfigMap>(|_, _| false).state(log.clone()).finalizer(FINALIZER, release).build(reconcile)
}

#[tokio::test(start_paused = true)]
async fn a_finalizer_comes_before_the_first_reconcile_and_goes_when_the_release_is_done() {
    let ((cluster, maps), log) = (cluster_with(&["a"]).await, Log::default());
    let _running = start(&cluster, controller(&log)).await;
    assert_eq!(log.take().await[0], r#"reconcile ["example.com/release"]"#);

    maps.delete("a").await.unwrap();
    assert_eq!(log.take().await, ["release"]);
    assert!(maps.get_opt("a").await.unwrap().is_some());
    sleep(SECOND).await;
    assert_eq!(log.take().await, ["release"]);
    assert!(maps.get_opt("a").await.unwrap().is_none());
}

#[tokio::test(start_paused = true)]
async fn the_finalizers_of_others_stay_even_if_they_are_not_cached_yet() {
    let ((cluster, maps), log) = (cluster_with(&["a"]).await, Log::default());
    cluster.inject(Fault::delay(SECOND).verb(Verb::Patch));
    let _running = start(&cluster, controller(&log)).await;
    quiet().await;
    merge(&maps, "a", json!({"metadata": {"finalizers": ["example.com/other"]}})).await;
    sleep(SECOND * 2).await;
    assert_eq!(maps.get("a").await.unwrap().finalizers(), ["example.com/other", FINALIZER]);

    maps.delete("a").await.unwrap();
    sleep(SECOND * 2).await;
    assert_eq!(maps.get("a").await.unwrap().finalizers(), ["example.com/other"]);
    assert_eq!(log.take().await.last().unwrap(), "release");
}
