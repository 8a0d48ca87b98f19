use std::convert::Infallible;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::{join_all, poll_immediate};
use futures_util::{FutureExt, Stream, StreamExt, stream};
use http::{Request, Response, header};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Frame;
use skeg_core::{User, value};
use skeg_server::{Body, Capacity, Config};
use skeg_store::{Limits, Store};
use tokio::sync::{Semaphore, mpsc};
use tokio::task::unconstrained;

use crate::admission::mock::{Mock, allow, configure};
use crate::harness::{Answer, Api, MAPS, named};

const LEASES: &str = "/apis/coordination.k8s.io/v1/namespaces/default/leases";
/// A read that waits three seconds for its revision, and gets 504.
const SLOW_READ: &str = "/api/v1/namespaces/default?resourceVersion=9000000000000000000";
const QUICK_READ: &str = "/api/v1/namespaces/default";

async fn start(capacity: Capacity) -> Api {
    Api::on(Store::memory(Limits::default()), Config { capacity, ..Config::default() }).await
}

fn user(name: &str) -> Option<User> {
    Some(User { name: name.into(), groups: vec!["system:masters".into()], ..User::default() })
}

async fn get(api: &Api, name: &str, path: &str) -> Response<Body> {
    api.open_as(user(name), Request::get(path).body(Bytes::new()).unwrap()).await
}

async fn create(api: &Api, name: &str, path: &str) -> u16 {
    let object = value!({"metadata": {"generateName": name}}).to_string();
    api.open_as(user(name), Request::post(path).body(object.into()).unwrap()).await.status().as_u16()
}

async fn upload(api: &Api, name: &str, parts: impl Stream<Item = Bytes> + Send + Unpin + 'static) -> Answer {
    let body = StreamBody::new(parts.map(|part| Ok::<_, Infallible>(Frame::data(part))));
    Answer::read(api.stream_as(user(name), Request::post(MAPS).body(body).unwrap()).await).await
}

/// Starts each of `requests`, none of which may finish.
async fn pending<F: Future>(requests: impl Iterator<Item = F>) -> Vec<std::pin::Pin<Box<F>>> {
    let mut started = Vec::from_iter(requests.map(Box::pin));
    for request in &mut started {
        assert!(unconstrained(poll_immediate(request)).await.is_none());
    }
    started
}

async fn fill_with_large_maps(api: &Api) {
    for name in ["a", "b", "c"] {
        api.post(MAPS, &value!({"metadata": {"name": name}, "data": {"a": "x".repeat(200_000)}})).await.expect(201);
    }
}

#[tokio::test(start_paused = true)]
async fn a_burst_waits_and_what_cannot_be_reached_in_time_is_told_to_retry() {
    let api = start(Capacity { reads: 1, request_timeout: Duration::from_secs(40), ..Capacity::default() }).await;
    let answers = join_all((0..6).map(|_| api.get(SLOW_READ))).await;
    assert_eq!(Vec::from_iter(answers.iter().map(|answer| answer.code)), [504, 504, 504, 504, 429, 429]);
    assert_eq!(answers[5].headers[header::RETRY_AFTER], "1");
    assert_eq!(answers[5].json()["reason"], "TooManyRequests");
    api.get(QUICK_READ).await.expect(200);
}

#[tokio::test(start_paused = true)]
async fn a_greedy_reader_holds_up_others_only_without_fairness() {
    for (reads, fairness, has_room) in [(5, true, true), (5, false, false), (0, false, true)] {
        let api = start(Capacity { reads, fairness, ..Capacity::default() }).await;
        let _greedy = pending((0..50).map(|_| get(&api, "greedy", SLOW_READ))).await;
        assert_eq!(get(&api, "other", QUICK_READ).now_or_never().is_some(), has_room, "{reads} {fairness}");
        assert_eq!(get(&api, "greedy", "/readyz").now_or_never().unwrap().status(), 200);
    }
}

#[tokio::test]
async fn a_greedy_writer_starves_neither_others_nor_leases() {
    let capacity = Capacity { writes: 5, request_timeout: Duration::from_secs(3600), ..Capacity::default() };
    let (api, gate, (arrive, mut arrivals)) =
        (start(capacity).await, Arc::new(Semaphore::new(0)), mpsc::unbounded_channel());
    let held = gate.clone();
    let mock = Mock::serving("127.0.0.1", move |_, request| {
        let (held, arrive) = (held.clone(), arrive.clone());
        async move {
            if request.at("userInfo.username") == "greedy" {
                arrive.send(()).unwrap();
                held.acquire().await.unwrap_err();
            }
            allow()
        }
    });
    configure(&api, "validating", &[mock.hook("slow", &value!({}))]).await;
    let others = async {
        for _ in 0..4 {
            arrivals.recv().await;
        }
        assert_eq!([create(&api, "other", MAPS).await, create(&api, "greedy", LEASES).await], [201; 2]);
        assert!(arrivals.is_empty());
        gate.close();
    };
    let (codes, ()) = tokio::join!(join_all((0..20).map(|_| create(&api, "greedy", MAPS))), others);
    assert_eq!(codes, [201; 20]);
}

#[tokio::test(start_paused = true)]
async fn a_flood_of_lease_requests_leaves_room_for_other_leases() {
    let (api, slow) = (Api::start().await, format!("{LEASES}/a?resourceVersion=9000000000000000000"));
    let _greedy = pending((0..500).map(|_| get(&api, "greedy", &slow))).await;
    assert_eq!(create(&api, "leader", LEASES).now_or_never(), Some(201));
    assert!(get(&api, "greedy", QUICK_READ).now_or_never().is_some());
}

#[tokio::test(start_paused = true)]
async fn slow_senders_hold_a_bounded_share_until_they_time_out() {
    let api = Api::start().await;
    let half = Bytes::from(vec![b' '; 2 << 20]);
    let stall = |name| upload(&api, name, stream::iter([half.clone()]).chain(stream::pending()));
    let stalled = pending((0..12).map(|_| stall("greedy"))).await;
    stall("greedy").now_or_never().unwrap().expect(429);
    let whole = || stream::iter([half.clone(), value!({"metadata": {"generateName": "a"}}).to_string().into()]);
    upload(&api, "other", whole()).await.expect(201);
    assert!(join_all(stalled).await.iter().all(|answer| answer.code == 504));
    upload(&api, "greedy", whole()).await.expect(201);
}

#[tokio::test]
async fn a_body_is_refused_as_soon_as_it_is_too_large() {
    let api = Api::start().await;
    upload(&api, "admin", stream::repeat(Bytes::from(vec![b' '; 1000]))).await.expect(413);
    let padded = |size: usize| format!("{}{}", named("a"), " ".repeat(size - named("a").to_string().len()));
    api.send(Request::post(MAPS), padded((3 << 20) + 1)).await.expect(413);
    api.send(Request::post(MAPS), padded(3 << 20)).await.expect(201);
}

#[tokio::test(start_paused = true)]
async fn unread_lists_are_few_and_are_broken_off_at_the_timeout() {
    let api = Api::start().await;
    fill_with_large_maps(&api).await;
    let (unread, refused): (Vec<_>, Vec<_>) =
        join_all((0..40).map(|_| get(&api, "greedy", MAPS))).await.into_iter().partition(|list| list.status() == 200);
    assert_eq!((unread.len(), refused[0].status().as_u16()), (25, 429));
    assert_eq!(Answer::read(get(&api, "other", MAPS).await).await.expect(200)["items"].items().len(), 3);

    tokio::time::sleep(Capacity::default().request_timeout).await;
    Answer::read(get(&api, "greedy", MAPS).await).await.expect(200);
    assert!(join_all(unread.into_iter().map(BodyExt::collect)).await.iter().all(Result::is_err));
}

#[tokio::test]
async fn watches_are_counted_until_they_close() {
    let api = start(Capacity { reads: 1, watches: 5, ..Capacity::default() }).await;
    let watch = async |name| get(&api, name, &format!("{MAPS}?watch=true")).await;
    let mut open = Vec::new();
    for (name, code) in [("a", 200), ("a", 200), ("a", 200), ("a", 200), ("a", 429), ("b", 200), ("c", 429)] {
        open.push(watch(name).await);
        assert_eq!(open[open.len() - 1].status(), code, "{name}");
    }
    open.clear();
    assert_eq!(watch("a").await.status(), 200);
}

#[tokio::test(start_paused = true)]
async fn a_request_may_ask_for_a_shorter_timeout() {
    let api = start(Capacity { request_timeout: Duration::from_secs(2), ..Capacity::default() }).await;
    for (asked, code, milliseconds) in [("1s", 504, 1000), ("1h", 504, 2000), ("0s", 504, 2000), ("soon", 400, 0)] {
        let began = tokio::time::Instant::now();
        api.get(&format!("{SLOW_READ}&timeout={asked}")).await.expect(code);
        assert_eq!(began.elapsed().as_millis(), milliseconds, "{asked}");
    }
}

#[tokio::test]
async fn a_panic_costs_one_request_and_gives_back_what_it_held() {
    let api = Api::start().await;
    let part = Bytes::from(vec![b' '; 3 << 20]);
    for _ in 0..20 {
        let broken = stream::iter([part.clone()]).chain(stream::poll_fn(|_| -> Poll<_> { panic!("a secret") }));
        let status = upload(&api, "admin", broken).await.expect(500);
        assert!(!status.to_string().contains("a secret"));
    }
    api.post(MAPS, &named("a")).await.expect(201);
}
