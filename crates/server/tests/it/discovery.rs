use http::{Request, header};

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
