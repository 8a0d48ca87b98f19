//! The reconciler against a mock, which answers each request as the test tells it to.

use std::sync::Arc;

use anyhow::{Context as _, Result};
use http::{Request, Response};
use kube::client::Body;
use kube::core::crd::merge_crds;
use kube::runtime::reflector;
use kube::{Client, CustomResourceExt};
use network_operator::controller::{Context, reconcile};
use network_operator::metrics::Metrics;
use network_operator::v1::{Network, NetworkSpec};
use network_operator::v2;
use prometheus_client::registry::Registry;
use serde_json::{Value, json};
use tower_test::mock::{self, Handle};

type Server = Handle<Request<Body>, Response<Body>>;

const NETWORK: &str = "/apis/samplecrd.k8s.io/v1/namespaces/default/networks/example";

fn example() -> Network {
    let mut network = Network::new("example", NetworkSpec { cidr: "192.168.0.0/16".into(), gateway: None });
    network.metadata.namespace = Some("default".into());
    network
}

fn mock() -> (Arc<Context>, Server) {
    let (service, server) = mock::pair();
    let metrics = Metrics::register(&mut Registry::default());
    (Context::new(Client::new(service, "default"), reflector::store().0, metrics), server)
}

/// The body of the next request, which must be for `path`. It is answered with `answer`, or else with itself.
async fn expect(server: &mut Server, path: &str, answer: Option<Value>) -> Result<Value> {
    let (request, reply) = server.next_request().await.context("no request came")?;
    assert_eq!(request.uri().path(), path);
    let body: Value = serde_json::from_slice(&request.into_body().collect_bytes().await?)?;
    reply.send_response(Response::new(answer.as_ref().unwrap_or(&body).to_string().into_bytes().into()));
    Ok(body)
}

#[tokio::test]
async fn a_new_network_gets_the_finalizer() -> Result<()> {
    let (context, mut server) = mock();
    let reconciled = tokio::spawn(reconcile(example().into(), context));
    let patch = expect(&mut server, NETWORK, Some(json!(example()))).await?;
    assert!(patch.to_string().contains("samplecrd.k8s.io/release"));
    reconciled.await??;
    Ok(())
}

#[tokio::test]
async fn a_network_gets_its_config_map() -> Result<()> {
    let ((context, mut server), mut network) = (mock(), example());
    network.metadata.finalizers = Some(vec!["samplecrd.k8s.io/release".into()]);
    let reconciled = tokio::spawn(reconcile(network.into(), context));
    let map = expect(&mut server, "/api/v1/namespaces/default/configmaps/example", None).await?;
    assert_eq!(map["data"]["gateway"], "192.168.0.1");
    let patch = expect(&mut server, &format!("{NETWORK}/status"), Some(json!(example()))).await?;
    assert_eq!(patch["status"]["conditions"][0]["status"], "True");
    let event = expect(&mut server, "/apis/events.k8s.io/v1/namespaces/default/events", None).await?;
    assert_eq!(event["reason"], "Configured");
    reconciled.await??;
    Ok(())
}

#[test]
fn nothing_is_lost_between_the_versions() {
    let ranges = vec!["10.1.0.0/16".into(), "10.2.0.0/16".into()];
    let new = v2::Network::new("wide", v2::NetworkSpec { ranges: ranges.clone(), gateway: None });
    assert_eq!(v2::Network::from(Network::from(new)).spec.ranges, ranges);
}

#[test]
fn the_crd_has_both_versions() -> Result<()> {
    assert_eq!(merge_crds(vec![Network::crd(), v2::Network::crd()], "v1")?.spec.versions.len(), 2);
    Ok(())
}
