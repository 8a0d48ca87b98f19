//! Mistakes in the use of kinds.

use skeg::custom::__derived::serde::{Deserialize, Serialize};
use skeg::prelude::*;

macro_rules! specs {
    ($($item:item)*) => {$(
        #[derive(CustomResource, Serialize, Deserialize)]
        #[serde(crate = "skeg::custom::__derived::serde")]
        $item
    )*};
}

specs! {
    #[derive(Schema)]
    #[skeg(group = "a.k8s.io", version = "v1", kind = "Zone", scope = "Cluster")]
    #[skeg(annotation("api-approved.kubernetes.io" = "https://example.com/1"))]
    struct ZoneSpec {}

    #[derive(Schema)]
    #[skeg(group = "a.k8s.io", version = "v1", kind = "Net")]
    #[skeg(annotation("api-approved.kubernetes.io" = "unapproved, a test"))]
    struct NetSpec {}

    #[derive(skeg::custom::schemars::JsonSchema)]
    #[schemars(crate = "skeg::custom::schemars")]
    #[skeg(group = "example.com", version = "v1", kind = "Pool")]
    struct PoolSpec { #[skeg(minimum = 1)] size: u8 }
    //^ `PoolSpec` has constraints in `#[skeg(..)]`, so it must derive `Schema`
}

fn namespaces(client: Client) {
    client.api::<Net>("default");
    client.api_all::<Zone>();
    client.api::<Zone>("default");
    //^ this kind is cluster-scoped, so it has no namespace
}

fn versions() {
    let _ = Scheme::builder().version::<Net>();
    //^ `Net` has no conversion to a hub
}
