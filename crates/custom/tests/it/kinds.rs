//! The options of a kind, and the type of its objects.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use serde::{Deserialize, Serialize};
use serde_json::json;
use skeg_client::Patch;
use skeg_custom::{CustomResource, Schema};
use skeg_scheme::Scheme;

use crate::cluster::with_kind;
use crate::parts;

/// A network that pods can join.
#[derive(CustomResource, Schema, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[skeg(group = "samplecrd.k8s.io", version = "v1", kind = "Network", status = NetworkStatus)]
#[skeg(annotation("api-approved.kubernetes.io" = "unapproved, an example"), label("app" = "net"))]
#[skeg(short_names("net"), categories("skeg-tests"), selectable = ".spec.gateway")]
#[skeg(scale(spec_replicas = ".spec.routers", status_replicas = ".status.routers", selector = ".status.selector"))]
#[skeg(column(name = "CIDR", path = ".spec.cidr"), column(name = "Routers", path = ".spec.routers", priority = 1))]
#[skeg(column(name = "Since", path = ".status.since"), column(name = "Age", path = ".metadata.creationTimestamp"))]
#[skeg(column(name = "Ready", path = r#".status.conditions[?(@.type=="Ready")].status"#, description = "Usable"))]
struct NetworkSpec {
    /// The range of addresses.
    #[skeg(immutable, rule = "isCIDR(self)")]
    cidr: String,
    gateway: Option<String>,
    #[serde(default)]
    routers: u8,
}

parts! {
    #[derive(Default)]
    #[serde(default)]
    struct NetworkStatus {
        routers: u8,
        selector: String,
        since: Option<Time>,
        #[skeg(list_map_keys("type"))]
        conditions: Vec<Condition>,
    }
}

#[derive(CustomResource, Schema, Serialize, Deserialize)]
#[skeg(group = "example.com", version = "v1beta1", kind = "Person", root = "Human", scope = "Cluster")]
#[skeg(plural = "people", singular = "somebody", deprecated = "use v1")]
struct PersonSpec {}

#[test]
fn the_crd_says_what_the_options_say() {
    let crd = json!(Network::crd().unwrap());
    let annotations = json!({"api-approved.kubernetes.io": "unapproved, an example"});
    let metadata = json!({"name": "networks.samplecrd.k8s.io", "annotations": annotations, "labels": {"app": "net"}});
    assert_eq!(crd["metadata"], metadata);
    let names = json!({
        "kind": "Network", "listKind": "NetworkList", "plural": "networks", "singular": "network",
        "shortNames": ["net"], "categories": ["skeg-tests"],
    });
    assert_eq!(crd["spec"]["names"], names);
    let version = &crd["spec"]["versions"][0];
    let columns = version["additionalPrinterColumns"].as_array().unwrap();
    assert_eq!(Vec::from_iter(columns.iter().map(|it| &it["type"])), ["string", "integer", "date", "date", "string"]);
    let root = &version["schema"]["openAPIV3Schema"];
    assert_eq!(root["description"], "A network that pods can join.");
    assert_eq!(root["properties"]["spec"]["properties"]["cidr"]["description"], "The range of addresses.");
}

#[tokio::test]
async fn a_kind_may_have_no_namespace_and_no_status() {
    let crd = Human::crd().unwrap().spec;
    assert_eq!((crd.scope.as_str(), crd.names.singular.as_deref()), ("Cluster", Some("somebody")));
    assert_eq!(
        (&crd.versions[0].subresources, crd.versions[0].deprecation_warning.as_deref()),
        (&None, Some("use v1"))
    );
    let object = json!({"apiVersion": "example.com/v1beta1", "kind": "Person", "metadata": {"name": "a"}, "spec": {}});
    assert_eq!(json!(Human::new("a", PersonSpec {})), object);
    with_kind::<Human>(async |kind| assert_eq!(kind.admit(&json!({})).await, Ok(json!({})))).await;
}

#[tokio::test]
async fn scale_and_field_selectors_work() {
    with_kind::<Network>(async |kind| {
        for name in ["a", "b"] {
            kind.api.create(&kind.object(name, &json!({"cidr": "10.0.0.0/8", "gateway": name}))).await.unwrap();
        }
        let status = Patch::Merge(json!({"status": {"routers": 1, "selector": "app=a"}}));
        kind.api.patch("a", status).subresource("status").await.unwrap();
        let scale = kind.api.scale("a", 3).await.unwrap();
        assert_eq!(json!(scale.status), json!({"replicas": 1, "selector": "app=a"}));
        let selected = kind.api.list().fields("spec.gateway=a").await.unwrap();
        assert_eq!(Vec::from_iter(selected.into_iter().map(|it| it.data["spec"]["routers"].clone())), [3]);
    })
    .await;
}

/// A Rust type's group is fixed, so this one has a server to itself.
#[tokio::test]
async fn the_object_type_has_a_typed_client() {
    let cluster = skeg_testing::TestCluster::in_process().await.unwrap();
    cluster.install::<Network>().await.unwrap();
    let client = cluster.client();
    let networks = client.api::<Network>("default");
    let wanted = Network::new("a", NetworkSpec { cidr: "10.0.0.0/8".into(), ..NetworkSpec::default() });
    assert_eq!(networks.apply(&wanted, "test").await.unwrap().spec, wanted.spec);
    let edited = networks.modify_status("a", |it| it.status.get_or_insert_default().routers = 2).await.unwrap();
    assert_eq!(networks.get("a").await.unwrap(), edited.clone());
    assert_eq!(edited.status.unwrap().routers, 2);
}

#[test]
fn a_version_may_be_unserved() {
    crate::sample! { #[skeg(unserved)] struct Spec {} }
    assert!(!Sample::crd().unwrap().spec.versions[0].served);
}

#[test]
fn the_object_type_registers() {
    let scheme = Scheme::builder().hub::<Network>().build().unwrap();
    let manifest = "{apiVersion: samplecrd.k8s.io/v1, kind: Network, spec: {cidr: ''}}";
    assert_eq!(scheme.codecs().strict().decode(manifest).unwrap().downcast_ref(), Some(&Network::default()));
    assert_eq!(scheme.crd::<Network>().build(), Network::crd());
}
