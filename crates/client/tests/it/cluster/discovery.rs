use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::autoscaling::{v1 as autoscaling_v1, v2 as autoscaling_v2};
use k8s_openapi::api::core::v1::{Event, Node, Pod};
use k8s_openapi::api::events::v1 as events;
use serde_json::json;
use skeg_client::{Body, Error, ResourceType};
use tower::util::MapRequestLayer;

use super::in_sandbox;

#[tokio::test]
async fn names_lead_where_they_do_in_kubectl_with_and_without_aggregation() {
    in_sandbox(async |sandbox| {
        let unaggregated = sandbox.client.with_layer(MapRequestLayer::new(|mut request: http::Request<Body>| {
            request.headers_mut().remove("accept");
            request
        }));
        let mut pods = Vec::new();
        for client in [&sandbox.client, &unaggregated] {
            let catalog = client.discovery().refresh().await.unwrap();
            for (names, expected) in [
                (&["pods", "pod", "Pod", "PO", "pods.v1.", "pods.v1"][..], ResourceType::of::<Pod>()),
                (&["no"], ResourceType::of::<Node>()),
                (&["deploy", "deployments.apps", "Deployment.v1.apps"], ResourceType::of::<Deployment>()),
                (&["events", "ev"], ResourceType::of::<Event>()),
                (&["events.events.k8s.io", "ev.v1.events.k8s.io"], ResourceType::of::<events::Event>()),
                (&["hpa"], ResourceType::of::<autoscaling_v2::HorizontalPodAutoscaler>()),
                (&["hpa.v1.autoscaling"], ResourceType::of::<autoscaling_v1::HorizontalPodAutoscaler>()),
            ] {
                names.iter().for_each(|name| assert_eq!(catalog.by_name(name).unwrap().resource, expected, "{name}"));
                assert_eq!(catalog.by_kind(&expected.gvk).unwrap().resource, expected);
            }
            assert!(["", "pods.apps", "pods/status"].iter().all(|name| catalog.by_name(name).is_none()));
            assert_eq!(catalog.preferred().filter(|served| served.resource.gvk.group == "autoscaling").count(), 1);
            pods.push(catalog.by_name("pods").unwrap().clone());
        }
        assert!(pods[0] == pods[1] && pods[0].subresources.contains(&"status".into()), "{pods:?}");
        assert_eq!(sandbox.client.discovery().version().await.unwrap().major, "1");
    })
    .await;
}

#[tokio::test]
async fn the_cache_answers_until_it_lacks_a_name() {
    in_sandbox(async |sandbox| {
        let requests = Arc::new(AtomicUsize::new(0));
        let counter = requests.clone();
        let counted = sandbox.client.with_layer(MapRequestLayer::new(move |request| {
            counter.fetch_add(1, Ordering::Relaxed);
            request
        }));
        let (discovery, widgets) = (counted.discovery(), format!("widget.{}", sandbox.group()));
        tokio::try_join!(discovery.resolve("pods"), discovery.resolve("nodes")).unwrap();
        discovery.resolve("secrets").await.unwrap();
        assert_eq!(requests.load(Ordering::Relaxed), 2);
        assert!(matches!(discovery.resolve(&widgets).await, Err(Error::UnknownResource(_))));
        assert_eq!(requests.load(Ordering::Relaxed), 4);

        sandbox.widgets(&[], &json!({})).await;
        assert_eq!(discovery.resolve(&widgets).await.unwrap().plural, "widgets");
    })
    .await;
}
