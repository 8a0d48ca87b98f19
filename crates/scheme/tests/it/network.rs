//! A kind in three versions. Its objects come from kube-derive, which shows that such types work unchanged.

use skeg_scheme::{Scheme, SchemeBuilder};

pub(crate) fn builder() -> SchemeBuilder {
    Scheme::builder().hub::<v2::Network>().version::<v1::Network>().version::<v3::Network>()
}

/// Declares a type with all that a part of an object needs.
macro_rules! parts {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase")]
        $item
    )*};
}

/// Declares the spec of one version of `Network`.
macro_rules! spec {
    ($version:literal $(, status = $status:literal)?; $item:item) => {
        $crate::network::parts! {
            #[derive(kube_derive::CustomResource)]
            #[kube(group = "example.com", version = $version, kind = "Network", namespaced, derive = "PartialEq")]
            #[kube(crates(kube_core = "::kube_core") $(, status = $status)?)]
            $item
        }
    };
}
pub(crate) use {parts, spec};

pub(crate) mod v2 {
    use std::collections::BTreeMap;

    spec! {
        "v2", status = "NetworkStatus";
        pub struct NetworkSpec {
            pub ranges: Vec<String>,
            pub router: Option<String>,
            #[serde(default = "usual_mtu")]
            pub mtu: u16,
            #[serde(default)]
            pub routes: Vec<Route>,
            pub modes: Option<BTreeMap<String, Mode>>,
        }
    }

    parts! {
        pub struct Route {
            pub to: String,
            pub metric: Option<i32>,
        }

        pub enum Mode {
            Bridge { name: String },
            Overlay(i32),
        }

        pub struct NetworkStatus {
            pub free_addresses: i64,
        }
    }

    pub(crate) fn usual_mtu() -> u16 {
        1500
    }
}

pub(crate) mod v1 {
    use std::collections::BTreeMap;

    use skeg_scheme::Convert;

    use super::v2;

    spec! {
        "v1", status = "NetworkStatus";
        #[derive(Convert)]
        #[convert(hub = v2::NetworkSpec, keep(mtu = v2::usual_mtu()))]
        pub struct NetworkSpec {
            #[convert(rename = ranges, into_hub = |cidr| vec![cidr], from_hub = first, keep)]
            pub cidr: String,
            #[convert(rename = router)]
            pub gateway: Option<String>,
            #[convert(keep)]
            #[serde(default)]
            pub legacy_dns: bool,
            #[serde(default)]
            pub routes: Vec<Route>,
            pub modes: Option<BTreeMap<String, Mode>>,
        }
    }

    parts! {
        #[derive(Convert)]
        #[convert(hub = v2::Route, keep(metric))]
        pub struct Route {
            #[convert(key)]
            pub to: String,
        }

        #[derive(Convert)]
        #[convert(hub = v2::Mode)]
        pub enum Mode {
            Bridge { name: String },
            #[convert(rename = Overlay)]
            Vxlan(i32),
        }

        #[derive(Convert)]
        #[convert(hub = v2::NetworkStatus)]
        pub struct NetworkStatus {
            #[convert(rename = free_addresses)]
            pub free: i64,
        }
    }

    fn first(ranges: Vec<String>) -> String {
        ranges.into_iter().next().unwrap_or_default()
    }
}

/// The same shape as the hub.
pub(crate) mod v3 {
    use std::collections::BTreeMap;

    use super::v2::{self, Mode, NetworkStatus, Route};

    spec! {
        "v3alpha1", status = "NetworkStatus";
        /// Described in other words.
        #[derive(skeg_scheme::Convert)]
        #[convert(hub = v2::NetworkSpec)]
        pub struct NetworkSpec {
            pub ranges: Vec<String>,
            pub router: Option<String>,
            pub mtu: u16,
            pub routes: Vec<Route>,
            pub modes: Option<BTreeMap<String, Mode>>,
        }
    }
}
