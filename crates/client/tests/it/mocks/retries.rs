use std::time::Duration;

use futures_util::future::try_join_all;
use http::Method;
use skeg_client::Error;
use tokio::time::Instant;

use super::{get, ok, post, reply, scripted, silence, with_header};

const SECOND: Duration = Duration::from_secs(1);

#[tokio::test(start_paused = true)]
async fn a_request_is_repeated_only_where_that_is_safe() {
    for (method, status, retry_after, attempts) in [
        (Method::POST, 429, "3", 11),
        (Method::POST, 429, "Sat, 25 Aug 2012 23:34:45 GMT", 11),
        (Method::GET, 429, "86400", 1),
        (Method::GET, 503, "3", 11),
        (Method::GET, 500, "", 1),
        (Method::GET, 403, "3", 1),
        (Method::POST, 503, "3", 1),
        (Method::PATCH, 504, "3", 1),
        (Method::DELETE, 500, "3", 1),
    ] {
        let (client, log) = scripted(move |_, _| with_header(reply(status, ""), "retry-after", retry_after));
        let error = client.rest("v1").unwrap().verb(method.clone()).send().await.unwrap_err();
        assert_eq!((error.status().unwrap().code, log.len()), (status, attempts), "{method} {status} {retry_after}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_throttled_request_waits_as_long_as_it_is_told_and_keeps_its_body() {
    let (client, log) =
        scripted(|earlier, _| with_header(reply(if earlier < 2 { 429 } else { 201 }, ""), "retry-after", "3"));
    let start = Instant::now();
    post(&client).body(&[1]).send().await.unwrap();
    assert_eq!((start.elapsed(), log.each(|request| request.body().clone())), (6 * SECOND, vec!["[1]".into(); 3]));
}

#[tokio::test(start_paused = true)]
async fn retries_stop_where_the_caller_says() {
    let (client, log) = scripted(|_, _| with_header(reply(429, ""), "retry-after", "3"));
    assert!(get(&client).timeout(4 * SECOND).send().await.unwrap_err().is_too_many_requests());
    assert_eq!(log.targets(), ["/api/v1?timeout=4s"; 2]);
    get(&client.with_retries(0)).send().await.unwrap_err();
    client.core_v1().pods("a").evict("a").await.unwrap_err();
    assert_eq!(log.len(), 4);
}

#[tokio::test(start_paused = true)]
async fn a_silent_server_times_out_unless_it_is_being_watched() {
    use futures_util::StreamExt;
    let (client, _) = scripted(|_, _| reply(200, silence()));
    let pods = client.core_v1().pods("a");
    assert!(matches!(pods.get("a").await, Err(Error::Timeout(limit)) if limit == 75 * SECOND));
    assert!(matches!(pods.list().timeout(SECOND).await, Err(Error::Timeout(SECOND))));
    assert!(tokio::time::timeout(9999 * SECOND, pods.watch().await.unwrap().next()).await.is_err());

    let overdue: Vec<_> = pods.watch().timeout(10 * SECOND).await.unwrap().collect().await;
    assert!(matches!(overdue[..], [Err(Error::Timeout(limit))] if limit == 15 * SECOND));
}

#[tokio::test(start_paused = true)]
async fn a_rate_limit_lets_a_burst_through_and_spares_watches() {
    let (client, _) = scripted(ok);
    let (client, start) = (client.with_rate_limit(2.0, 4), Instant::now());
    try_join_all((0..4).map(|_| get(&client).send())).await.unwrap();
    drop(client.core_v1().pods("a").watch().await.unwrap());
    assert_eq!(start.elapsed(), Duration::ZERO);
    try_join_all((0..6).map(|_| get(&client).send())).await.unwrap();
    assert_eq!(start.elapsed(), 3 * SECOND);
}
