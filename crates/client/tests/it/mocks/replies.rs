use std::convert::Infallible;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::json;
use skeg_client::{Api, Body, Client, Error, WatchEvent};
use skeg_codec::{Format, protobuf};
use skeg_core::{Reason, Status, Value, value};
use skeg_schema::builtin;

use super::{Mock, get, reply, scripted, with_header};

const FORMATS: [Format; 2] = [Format::Json, Format::Protobuf];

fn in_chunks(body: &[u8], size: usize) -> Body {
    Body::from_stream(stream::iter(Vec::from_iter(
        body.chunks(size).map(|it| Ok::<_, Infallible>(Bytes::copy_from_slice(it))),
    )))
}

/// ConfigMaps from a server that answers everything with `body`.
fn serving(format: Format, body: &[u8], chunk_size: usize) -> Api<ConfigMap> {
    let body = body.to_vec();
    let script =
        move |_, _: &_| with_header(reply(200, in_chunks(&body, chunk_size)), "content-type", format.media_type());
    scripted(script).0.api("a")
}

fn encode(object: &Value, format: Format) -> Vec<u8> {
    let api_version = if object.kind() == "Status" { "meta.k8s.io/v1" } else { "v1" };
    let mut bytes = Vec::new();
    skeg_codec::encode(object, format, &builtin::kind(api_version, object.kind()).unwrap(), &mut bytes);
    bytes
}

fn map(name: &str) -> Value {
    value!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"k": "\"}]\\ é".repeat(20)}})
}

fn typed(name: &str) -> ConfigMap {
    serde_json::from_str(&map(name).to_string()).unwrap()
}

fn list(format: Format) -> Vec<u8> {
    let items = [map("a"), map("b")];
    encode(
        &value!({"apiVersion": "v1", "kind": "ConfigMapList", "metadata": {"resourceVersion": "7"}, "items": items}),
        format,
    )
}

fn events(format: Format) -> Vec<u8> {
    let metadata = json!({"resourceVersion": "7", "annotations": {"k8s.io/initial-events-end": "true"}});
    let bookmark = value!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata});
    let expired = Status::new(Reason::Expired, "too old").to_value();
    let mut body = Vec::new();
    for (kind, object) in [("ADDED", map("a")), ("BOOKMARK", bookmark), ("ERROR", expired), ("ADDED", map("b"))] {
        match format {
            Format::Protobuf => protobuf::watch_frame(kind, &encode(&object, format), &mut body),
            _ => body.extend(format!("{:#}\r\n", json!({"type": kind, "object": object})).bytes()),
        }
    }
    body
}

#[tokio::test]
async fn lists_and_events_read_the_same_however_they_are_cut_into_chunks() {
    for (format, size) in FORMATS.into_iter().flat_map(|format| [1, 2, 3, 7, 64, 9999].map(|size| (format, size))) {
        let listed = serving(format, &list(format), size).list().await.unwrap();
        assert_eq!((listed.resource_version(), &listed[..]), ("7", &[typed("a"), typed("b")][..]));

        let watched: Vec<_> = serving(format, &events(format), size).watch().await.unwrap().collect().await;
        let [Ok(added), Ok(bookmark), Err(error)] = &watched[..] else { panic!("{watched:?}") };
        assert_eq!(*added, WatchEvent::Added(typed("a")));
        assert_eq!(*bookmark, WatchEvent::Bookmark { resource_version: "7".into(), initial_events_end: true });
        assert!(error.is_gone());
    }
}

#[tokio::test]
async fn a_list_that_is_cut_short_is_never_taken_for_a_whole_one() {
    for format in FORMATS {
        let whole = list(format);
        // An envelope ends with two empty fields.
        let needed = whole.len() - if format == Format::Protobuf { 4 } else { 0 };
        for length in 0..needed {
            assert!(
                matches!(serving(format, &whole[..length], 50).list().await, Err(Error::Disconnected(_))),
                "{length}"
            );
        }
    }
}

#[tokio::test]
async fn a_damaged_reply_ends_without_a_panic() {
    let (mut random, mut failures) = (fastrand::Rng::with_seed(1), 0);
    for format in FORMATS.into_iter().cycle().take(600) {
        let [list, events, object] = [list(format), events(format), encode(&map("a"), format)].map(|mut body| {
            let at = random.usize(..body.len().min(150));
            body[at] = if random.bool() { random.u8(..) } else { *random.choice(b"{}[]\",:\\ ").unwrap() };
            serving(format, &body, random.usize(1..200))
        });
        failures += usize::from(list.list().await.is_err()) + usize::from(object.get("a").await.is_err());
        assert!(events.watch().await.unwrap().count().await <= 8);
    }
    assert!(failures > 100);
}

#[tokio::test]
async fn a_failure_that_is_no_status_keeps_its_code_and_is_quoted() {
    let (client, _) = scripted(|_, _| with_header(reply(404, "<h1>Not\nhere</h1>"), "content-type", "text/html"));
    let error = get(&client).send().await.unwrap_err();
    assert!(error.is_not_found());
    assert_eq!(error.to_string(), r#"the server answered 404 Not Found: "<h1>Not\nhere</h1>""#);
}

#[tokio::test]
async fn a_log_is_read_whole_or_followed_line_by_line() {
    let mock = Mock::start(|_, request| {
        let written =
            stream::iter([&b"one\r\ntw"[..], b"o \xff\n\nlast"].map(|it| Ok::<_, Infallible>(Bytes::from(it))));
        let follows = request.uri().query().is_some_and(|query| query.contains("follow"));
        reply(
            200,
            if follows { Body::from_stream(written.chain(stream::pending())) } else { Body::from_stream(written) },
        )
    });
    let pods = Client::new(mock.config()).await.unwrap().core_v1().pods("a");
    let options = pods.logs("web").container("c").previous().tail(5).since(Duration::from_secs(60)).limit_bytes(99);
    assert_eq!(options.timestamps().await.unwrap(), "one\r\ntwo \u{fffd}\n\nlast");
    let lines: Vec<_> = pods.logs("web").lines().await.unwrap().try_collect().await.unwrap();
    assert_eq!(lines, ["one", "two \u{fffd}", "", "last"]);
    assert_eq!(pods.logs("web").follow().await.unwrap().take(3).try_collect::<Vec<_>>().await.unwrap(), lines[..3]);

    let query = "container=c&previous=true&tailLines=5&sinceSeconds=60&limitBytes=99&timestamps=true";
    assert_eq!(mock.log.targets()[0], format!("/api/v1/namespaces/a/pods/web/log?{query}"));
}

#[tokio::test]
async fn gzip_is_read_but_not_asked_for_on_loopback() {
    let mock = Mock::start(|_, request| {
        if request.headers().get("accept-encoding").is_none() {
            return reply(200, list(Format::Json));
        }
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        std::io::Write::write_all(&mut encoder, &list(Format::Json)).unwrap();
        with_header(reply(200, in_chunks(&encoder.finish().unwrap(), 9)), "content-encoding", "gzip")
    });
    let mut compressing = mock.config();
    compressing.compression = mock.config_at("https://api.invalid").compression;
    for config in [mock.config(), compressing] {
        assert_eq!(Client::new(config).await.unwrap().api::<ConfigMap>("a").list().await.unwrap().len(), 2);
    }
    assert_eq!(mock.log.headers("accept-encoding"), ["", "gzip"]);
}
