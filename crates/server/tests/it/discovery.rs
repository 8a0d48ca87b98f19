use std::io::Read;

use http::{Request, header};
use skeg_core::value;

use crate::definitions::{CRDS, definition};
use crate::harness::{Api, JSON};

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

#[tokio::test]
async fn revalidating_a_document_leaves_its_cached_type_alone() {
    let api = Api::start().await;
    for (path, accept) in [("/api", AGGREGATED), ("/apis", AGGREGATED), ("/openapi/v3/apis/policy/v1", JSON)] {
        let tag = &api.get_as(path, accept).await.headers[header::ETAG];
        let again = Request::get(path).header(header::ACCEPT, accept).header(header::IF_NONE_MATCH, tag);
        let answer = api.send(again, "").await;
        assert_eq!((answer.code, answer.headers.get(header::CONTENT_TYPE)), (304, None), "{path}");
        assert_eq!(answer.headers[header::ETAG], tag);
    }
}

#[tokio::test]
async fn documents_follow_each_change_to_a_definition_whether_compressed_or_not() {
    let api = Api::start().await;
    let paths = ["/apis", "/openapi/v2", "/openapi/v3/apis/storage.k8s.io/v1"];
    let mention = async |word: &str| {
        let mut found = Vec::new();
        for path in paths {
            let request = || Request::get(path).header(header::ACCEPT, AGGREGATED);
            let plain = api.send(request(), "").await.bytes;
            let offered = api.send(request().header(header::ACCEPT_ENCODING, "gzip"), "").await;
            if offered.headers.contains_key(header::CONTENT_ENCODING) {
                let mut inflated = Vec::new();
                flate2::read::GzDecoder::new(&*offered.bytes).read_to_end(&mut inflated).unwrap();
                assert!(inflated == plain, "{path}");
            }
            found.push(String::from_utf8_lossy(&plain).contains(word));
        }
        found
    };
    let name = "widgets.storage.k8s.io";
    let showing = |word: &str| {
        let mut crd = definition(value!({"type": "object", "description": word}));
        crd.set("metadata", value!({"name": name, "annotations": {"api-approved.kubernetes.io": "unapproved"}}));
        crd.set("spec.group", "storage.k8s.io");
        crd.set("spec.names.shortNames", vec![word]);
        crd
    };

    assert_eq!(mention("firstword").await, [false; 3]);
    api.post(CRDS, &showing("firstword")).await.expect(201);
    assert_eq!(mention("firstword").await, [true; 3]);
    api.patch(&format!("{CRDS}/{name}"), &showing("secondword")).await.expect(200);
    assert_eq!(mention("secondword").await, [true; 3]);
    api.delete(&format!("{CRDS}/{name}")).await.expect(200);
    api.gone(CRDS, name).await;
    // A write to any CRD returns only when all earlier ones have taken effect.
    api.delete(&format!("{CRDS}?labelSelector=none")).await.expect(200);
    assert_eq!(mention("secondword").await, [false; 3]);
}
