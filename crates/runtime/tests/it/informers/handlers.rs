use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use k8s_openapi::api::core::v1::ConfigMap;
use parking_lot::Mutex;
use skeg_client::{ResourceExt, WatchEvent};
use skeg_runtime::{Event, Origin};
use tokio::time::{Instant, timeout};

use super::script::Script;
use super::{Replica, Setting, catch_up, drain, next, put};

#[tokio::test]
async fn each_handler_sees_every_change_in_order_whenever_it_is_added() {
    let setting = Setting::anywhere().await;
    let maps = &setting.maps;
    put(maps, "a", "red").await;
    let informer = setting.synced().await;
    let mut early = informer.events();
    catch_up(&informer, &put(maps, "a", "blue").await).await;
    let mut late = informer.events();
    maps.delete("a").await.unwrap();
    put(maps, "a", "green").await;
    maps.modify("a", |map| map.labels_mut().clear()).await.unwrap();

    assert_eq!(next(&mut early, 5).await, "+a:red a:red>blue -a:blue +a:green -a:green");
    assert_eq!(next(&mut late, 4).await, "+a:blue -a:blue +a:green -a:green");
}

#[tokio::test]
async fn a_blocked_handler_holds_up_nobody_and_gets_its_events_merged() {
    for seed in 0..4 {
        let (script, mut random) = (Script::new(), fastrand::Rng::with_seed(seed));
        let informer = script.synced().await;
        let (mut blocked, mut prompt) = (informer.events(), informer.events().cached());
        let (mut uids, mut replica, mut prompt_count) = ([None; 20], Replica::default(), 0);
        for step in 0..3000 {
            let number = random.usize(..uids.len());
            let (change, uid): (fn(_) -> _, _) = match uids[number].take() {
                Some(uid) if random.bool() => (WatchEvent::Deleted, uid),
                uid => (WatchEvent::Modified, *uids[number].insert(uid.unwrap_or(step))),
            };
            script.send(Ok(change(script.object(&number.to_string(), &uid.to_string(), "red"))));
            if step % 100 == 99 {
                script.end_list(&informer).await;
                prompt_count += drain(&mut prompt).len();
            }
        }
        let events = drain(&mut blocked);
        assert!((1024..=1024 + 2 * uids.len()).contains(&events.len()), "{}", events.len());
        events.into_iter().for_each(|event| replica.apply(event, &seed));
        assert_eq!(replica.objects(), Vec::from_iter(informer.lister().list()));
        assert_eq!(prompt_count, 3000);
    }
}

#[tokio::test]
async fn objects_that_come_and_go_leave_nothing_for_a_blocked_handler() {
    let script = Script::new();
    let informer = script.synced().await;
    let mut blocked = informer.events().cached();
    for number in 0..2000 {
        script.put(&number.to_string(), "red");
        script.delete(&number.to_string(), "red");
    }
    script.end_list(&informer).await;
    assert_eq!(drain(&mut blocked).len(), 1024);
}

#[tokio::test(start_paused = true)]
async fn each_handler_has_its_own_resync_period() {
    let script = Script::new();
    let informer = script.synced().await;
    script.put("a", "red");
    let (start, minute) = (Instant::now(), Duration::from_secs(60));
    let [mut never, mut often, mut seldom] = [0, 1, 5].map(|minutes| informer.events().resync(minute * minutes));

    assert_eq!(next(&mut often, 3).await, "+a:red a:red>red a:red>red");
    assert_eq!(start.elapsed(), minute * 2);
    assert_eq!(next(&mut seldom, 2).await, "+a:red a:red>red");
    assert_eq!(start.elapsed(), minute * 5);
    assert_eq!(next(&mut never, 1).await, "+a:red");
    assert!(timeout(minute * 60, never.next()).await.is_err());
}

#[tokio::test]
async fn an_observer_finds_indexes_current_and_tells_the_first_list_from_changes() {
    let script = Script::new();
    let informer = script.informers.informer::<ConfigMap>();
    let _panics = informer.observe(|_, _| panic!("one user's fault"));
    let (by_color, seen) =
        (informer.index(|map: &ConfigMap| map.labels().clone().into_values()), Arc::new(Mutex::new(vec![])));
    let notes = seen.clone();
    let subscription = informer.observe(move |event, origin| {
        notes.lock().push((event.map(|object| object.name().to_owned()), origin, by_color.get("red").count()));
    });
    script.put("a", "red");
    script.end_list(&informer).await;
    script.delete("a", "red");
    script.end_list(&informer).await;
    drop(subscription);
    script.put("b", "red");
    script.end_list(&informer).await;

    let a = || "a".to_owned();
    assert_eq!(*seen.lock(), [(Event::Added(a()), Origin::Initial, 1), (Event::Deleted(a()), Origin::Change, 0)]);
}

#[tokio::test]
async fn an_index_that_panics_on_a_change_does_not_keep_the_old_version() {
    let script = Script::new();
    let informer = script.informers.informer::<ConfigMap>();
    let by_color = informer.index(|map: &ConfigMap| {
        assert_ne!(map.labels()["color"], "black", "one user's fault");
        map.labels().clone().into_values()
    });
    for (color, expected) in [("red", 1), ("black", 0), ("red", 1)] {
        script.put("a", color);
        script.end_list(&informer).await;
        assert_eq!(by_color.get("red").count(), expected, "{color}");
    }
}
