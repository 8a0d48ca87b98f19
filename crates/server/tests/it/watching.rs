use skeg_core::value;

use crate::harness::{Api, MAPS, named, names};

#[tokio::test]
async fn a_streaming_list_marks_the_end_of_the_initial_objects() {
    let api = Api::start().await;
    api.post(MAPS, &named("b")).await.expect(201);
    let last = api.post(MAPS, &named("a")).await.expect(201);
    let mut events =
        api.watch(MAPS, "sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true").await;
    api.post(MAPS, &named("c")).await.expect(201);

    assert_eq!(events.take(2).await, ["ADDED a", "ADDED b"]);
    let bookmark = events.next().await.unwrap();
    assert_eq!(bookmark["object"].annotation("k8s.io/initial-events-end"), Some("true"));
    assert_eq!(
        (bookmark["object"].kind(), bookmark["object"].resource_version()),
        ("ConfigMap", last.resource_version())
    );
    assert_eq!(events.take(1).await, ["ADDED c"]);
}

#[tokio::test]
async fn initial_events_can_be_declined() {
    let api = Api::start().await;
    api.post(MAPS, &named("before")).await.expect(201);
    let mut events = api.watch(MAPS, "sendInitialEvents=false&resourceVersionMatch=NotOlderThan").await;
    api.post(MAPS, &named("after")).await.expect(201);
    assert_eq!(events.take(1).await, ["ADDED after"]);
}

#[tokio::test(start_paused = true)]
async fn a_quiet_watch_gets_bookmarks_that_follow_the_store_until_it_times_out() {
    let api = Api::start().await;
    let mut events = api.watch(MAPS, "allowWatchBookmarks=true&timeoutSeconds=90&labelSelector=none").await;
    let elsewhere = api.post("/api/v1/namespaces/default/secrets", &named("a")).await.expect(201);
    for _ in ["after a minute", "at the end"] {
        let event = events.next().await.unwrap();
        assert_eq!(
            (event["type"].text(), event["object"].resource_version()),
            ("BOOKMARK", elsewhere.resource_version())
        );
    }
    assert_eq!(events.next().await, None);
}

#[tokio::test]
async fn a_revision_of_another_server_is_gone_whether_earlier_or_later() {
    let earlier = Api::start().await.store.revision().0 - 1000;
    let api = Api::start().await;
    for revision in [earlier, u64::MAX] {
        let mut events = api.watch(MAPS, &format!("resourceVersion={revision}")).await;
        let event = events.next().await.unwrap();
        assert_eq!((event["type"].text(), event.at("object.code").int()), ("ERROR", 410));
        assert_eq!(events.next().await, None);
    }
}

#[tokio::test]
async fn watchers_with_different_selectors_each_see_their_own_side_of_one_change() {
    let api = Api::start().await;
    let created = api.post(MAPS, &value!({"metadata": {"name": "a", "labels": {"tier": "web"}}})).await.expect(201);
    api.patch(&format!("{MAPS}/a"), &value!({"metadata": {"labels": {"tier": "db"}}})).await.expect(200);
    for (selector, change, tier) in
        [("tier", "MODIFIED", "db"), ("tier=web", "DELETED", "web"), ("tier=db", "ADDED", "db")]
    {
        let query = format!("labelSelector={selector}&resourceVersion={}", created.resource_version());
        let event = api.watch(MAPS, &query).await.next().await.unwrap();
        assert_eq!((event["type"].text(), event["object"].label("tier")), (change, Some(tier)));
    }
}

#[tokio::test]
async fn an_open_watch_sees_a_pod_enter_and_leave_each_form_of_selector() {
    const PODS: &str = "/api/v1/namespaces/default/pods";
    let api = Api::start().await;
    let mut watches = Vec::new();
    for (query, expected) in [
        ("labelSelector=tier=web", &["ADDED a", "MODIFIED a", "DELETED a"][..]),
        ("labelSelector=tier+in+(db,web)", &["ADDED a", "MODIFIED a", "MODIFIED a"]),
        ("labelSelector=rank%3E1", &["ADDED a", "MODIFIED a", "DELETED a"]),
        ("labelSelector=rank", &["ADDED a", "MODIFIED a", "DELETED a"]),
        ("labelSelector=tier!=web", &["ADDED a"]),
        ("fieldSelector=spec.nodeName=", &["ADDED a", "DELETED a"]),
        ("fieldSelector=spec.nodeName=n", &["ADDED a", "MODIFIED a"]),
        ("fieldSelector=spec.nodeName!=", &["ADDED a", "MODIFIED a"]),
        ("fieldSelector=spec.hostNetwork=false,spec.host=n&labelSelector=tier=db", &["ADDED a"]),
    ] {
        watches.push((api.watch(PODS, query).await, query, expected));
    }
    let metadata = value!({"name": "a", "labels": {"tier": "web", "rank": "2"}});
    let pod = value!({"metadata": metadata, "spec": {"containers": [{"name": "c", "image": "i"}]}});
    api.post(PODS, &pod).await.expect(201);
    let binding = value!({"metadata": {"name": "a"}, "target": {"name": "n"}});
    api.post(&format!("{PODS}/a/binding"), &binding).await.expect(201);
    api.patch(&format!("{PODS}/a"), &value!({"metadata": {"labels": {"tier": "db", "rank": null}}})).await.expect(200);
    for (mut events, query, expected) in watches {
        assert_eq!(events.take(expected.len()).await, expected, "{query}");
    }
    for (query, expected) in [("=n", &["a"][..]), ("=", &[]), ("=m", &[]), ("=n&labelSelector=tier=db", &["a"])] {
        let list = api.get(&format!("{PODS}?fieldSelector=spec.nodeName{query}")).await.expect(200);
        assert_eq!(names(&list), expected, "{query}");
    }
}

#[tokio::test]
async fn stopping_the_server_ends_its_watches() {
    let api = Api::start().await;
    let mut events = api.watch(MAPS, "labelSelector=none").await;
    drop(api);
    assert_eq!(events.next().await, None);
}
