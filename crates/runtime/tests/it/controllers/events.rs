use k8s_openapi::api::events::v1::Event;
use k8s_openapi::api::rbac::v1::ClusterRole;
use skeg_runtime::Recorder;
use skeg_testing::Fault;
use tokio::time::sleep;

use super::*;

async fn recorded(cluster: &TestCluster) -> Vec<(String, i32)> {
    let events = cluster.plain_client().api::<Event>("default").list().await.unwrap().into_iter();
    let mut notes = Vec::from_iter(events.map(|it| (it.note.unwrap(), it.series.map_or(1, |series| series.count))));
    notes.sort();
    notes
}

#[tokio::test(start_paused = true)]
async fn repeats_are_counted_in_few_writes_and_another_note_is_another_event() {
    let (cluster, maps) = cluster_with(&["a"]).await;
    let (recorder, map) = (Recorder::new(&cluster.client(), "test"), maps.get("a").await.unwrap());
    for _ in 0..100 {
        recorder.normal(&map, "Changed", "old");
        recorder.flushed().await;
    }
    recorder.normal(&map, "Changed", "new");
    sleep(SECOND * 61).await;
    assert_eq!(recorded(&cluster).await, [("new".into(), 1), ("old".into(), 100)]);
    assert_eq!(cluster.requests().len(), 4);
}

#[tokio::test(start_paused = true)]
async fn an_event_arrives_once_despite_lost_replies_a_long_note_and_an_odd_name() {
    let (cluster, _) = cluster_with(&[]).await;
    cluster.inject(Fault::lost_reply().times(2));
    Recorder::new(&cluster.client(), "test").warning(&named::<ClusterRole>("first"), "Odd", "short");
    let recorder = Recorder::new(&cluster.client(), "test");
    recorder.warning(&named::<ClusterRole>("system:odd"), "Odd", &"€".repeat(1000));
    sleep(SECOND).await;
    assert_eq!(recorded(&cluster).await, [("short".into(), 1), ("€".repeat(341), 1)]);
}
