use std::io::Read;

use http::{Request, header};
use skeg_codec::Format;
use skeg_core::{Value, value};
use skeg_server::Config;
use skeg_store::{Limits, Store};

use crate::harness::{Api, MAPS, named, names};

/// Enough to fill several chunks.
async fn filled() -> Api {
    let api = Api::start().await;
    for index in 0..50 {
        let map = value!({"metadata": {"name": format!("m{index:02}")}, "data": {"text": "é\n".repeat(3000)}});
        api.post(MAPS, &map).await.expect(201);
    }
    api
}

#[tokio::test]
async fn a_streamed_list_is_the_same_in_every_format() {
    let api = filled().await;
    for (query, count) in [("", 50), ("limit=1", 1), ("labelSelector=none", 0)] {
        let path = format!("{MAPS}?{query}");
        let list = api.get(&path).await.expect(200);
        assert_eq!(list["items"].items().len(), count);
        assert_eq!(api.get(&format!("{path}&pretty=true")).await.json(), list);

        let yaml = api.get_as(&path, Format::Yaml.media_type()).await.bytes;
        assert_eq!(skeg_codec::decode(&yaml, Format::Yaml, &skeg_schema::ANY).unwrap().value, list);

        let protobuf = api.get_as(&path, Format::Protobuf.media_type()).await.bytes;
        let schema = skeg_schema::builtin::kind("v1", "ConfigMapList").unwrap();
        let decoded = skeg_codec::decode(&protobuf, Format::Protobuf, &schema).unwrap().value;
        assert_eq!((decoded["items"].items(), decoded.metadata()), (list["items"].items(), list.metadata()));
    }
}

#[tokio::test]
async fn a_large_list_is_compressed_on_request_and_has_no_length_in_advance() {
    let api = filled().await;
    let answer = api.send(Request::get(MAPS).header(header::ACCEPT_ENCODING, "br, gzip"), "").await;
    assert_eq!(answer.headers[header::CONTENT_ENCODING], "gzip");
    let mut plain = Vec::new();
    flate2::read::GzDecoder::new(&answer.bytes[..]).read_to_end(&mut plain).unwrap();
    assert_eq!(plain, api.get(MAPS).await.bytes);

    let response = api.open(Request::get(MAPS).body(Default::default()).unwrap()).await;
    assert_eq!(hyper::body::Body::size_hint(response.body()).exact(), None);
}

#[tokio::test]
async fn pages_show_one_revision_whatever_is_written_between_them() {
    let (api, mut random) = (filled().await, fastrand::Rng::with_seed(1));
    let expected = api.get(MAPS).await.expect(200);
    let (mut items, mut token) = (Vec::new(), String::new());
    loop {
        let page = api.get(&format!("{MAPS}?limit={}&continue={token}", random.u8(1..9))).await.expect(200);
        items.extend_from_slice(page["items"].items());
        api.delete(&format!("{MAPS}/m{:02}", random.u8(..50))).await;
        api.post(MAPS, &named(&format!("m{:02}-new", random.u8(..50)))).await;
        let Some(next) = page.at("metadata.continue").as_str() else { break };
        token = next.into();
    }
    assert_eq!(Value::from(items), expected["items"]);
}

#[tokio::test]
async fn an_expired_page_offers_a_token_that_goes_on() {
    let api = Api::on(Store::memory(Limits { log_bytes: 0, ..Limits::default() }), Config::default()).await;
    for name in ["a", "b", "c"] {
        api.post(MAPS, &named(name)).await.expect(201);
    }
    let page =
        async |from: &Value| api.get(&format!("{MAPS}?limit=1&continue={}", from.at("metadata.continue").text())).await;
    let first = page(&Value::Null).await.expect(200);
    for name in ["b", "a"] {
        api.delete(&format!("{MAPS}/{name}")).await.expect(200);
    }
    let refusal = page(&first).await.expect(410);
    assert_eq!(names(&page(&refusal).await.expect(200)), ["c"]);
}

#[tokio::test(start_paused = true)]
async fn a_revision_that_never_comes_is_a_timeout_that_clients_recognise() {
    let status = Api::start().await.get(&format!("{MAPS}?resourceVersion={}", u64::MAX)).await.expect(504);
    assert_eq!(status.at("details.causes").items()[0]["reason"], "ResourceVersionTooLarge");
}

#[tokio::test]
async fn selectors_pick_the_same_from_many_changing_objects_as_a_scan_would() {
    const PODS: &str = "/api/v1/namespaces/default/pods";
    let (api, mut random) = (Api::start().await, fastrand::Rng::with_seed(2));
    let mut labels = || {
        let label = |key| (key, ["0", "1", ""].get(random.usize(..4)).map_or(Value::Null, |value| Value::from(*value)));
        skeg_core::Map::from_iter(["a", "b"].map(label))
    };
    for index in 0..250 {
        let node = ["", "n1", "n2"][index % 3];
        let spec = value!({"nodeName": node, "containers": [{"name": "main", "image": "app"}]});
        api.post(PODS, &value!({"metadata": {"name": format!("p{index}")}, "spec": spec})).await.expect(201);
    }
    type Selects = fn(&Value) -> bool;
    let cases: [(&str, Selects); 6] = [
        ("labelSelector=a=1,b!=0", |pod| pod.label("a") == Some("1") && pod.label("b") != Some("0")),
        ("labelSelector=a=", |pod| pod.label("a") == Some("")),
        ("labelSelector=a", |pod| pod.label("a").is_some()),
        ("labelSelector=b+in+(0,1)", |pod| matches!(pod.label("b"), Some("0" | "1"))),
        ("fieldSelector=spec.nodeName=", |pod| pod.at("spec.nodeName").is_null()),
        ("fieldSelector=spec.nodeName=n1&labelSelector=b=1", |pod| {
            pod.at("spec.nodeName") == "n1" && pod.label("b") == Some("1")
        }),
    ];
    for round in 0..3 {
        api.delete(&format!("{PODS}/p{}", 3 * round)).await.expect(200);
        for index in 100..200 {
            api.patch(&format!("{PODS}/p{index}"), &value!({"metadata": {"labels": labels()}})).await.expect(200);
        }
        let all = api.get(PODS).await.expect(200);
        for (query, selects) in cases {
            let wanted = Vec::from_iter(all["items"].items().iter().filter(|pod| selects(pod)).map(Value::name));
            assert!(!wanted.is_empty(), "{query}");
            assert_eq!(names(&api.get(&format!("{PODS}?{query}")).await.expect(200)), wanted, "{query}");
        }
    }
}
