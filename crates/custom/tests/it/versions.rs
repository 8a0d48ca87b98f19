//! Kinds in two versions: `CustomResource` together with `Convert`.

use skeg_client::ResourceExt;
use skeg_runtime::Webhooks;
use skeg_scheme::Scheme;
use skeg_testing::TestCluster;

/// Declares one version of `Network` as a module, with the options and fields of its spec and then other types.
macro_rules! version {
    ($module:ident = $version:literal; $(#[$option:meta])* { $($fields:tt)* } $($item:item)*) => {
        #[expect(unreachable_pub, reason = "kinds are declared as a library declares them")]
        mod $module {
            $crate::parts! {
                #[derive(skeg_custom::CustomResource)]
                #[skeg(group = "versions.skeg-test.example.com", version = $version, kind = "Network")]
                $(#[$option])*
                pub struct NetworkSpec { $($fields)* }

                $($item)*
            }
        }
    };
}

version! {
    v2 = "v2";
    #[skeg(status = NetworkStatus)]
    {
        #[skeg(min_items = 1, max_items = 8, items(max_length = 43, rule = "isCIDR(self)"))]
        pub ranges: Vec<String>,
        pub servers: Option<[std::net::IpAddr; 4]>,
        pub mtu: Option<u16>,
        pub links: Vec<Link>,
    }

    #[serde(tag = "kind")]
    pub enum Link {
        Bridge { name: String },
        Overlay { id: u32 },
    }

    pub struct NetworkStatus {
        pub ready: bool,
    }
}

version! {
    v1 = "v1";
    #[derive(skeg_scheme::Convert)]
    #[skeg(status = NetworkStatus)]
    #[convert(hub = super::v2::NetworkSpec, keep(mtu, servers))]
    {
        #[skeg(immutable, rule = "isCIDR(self)")]
        #[convert(rename = ranges, into_hub = |cidr| vec![cidr], from_hub = super::first, keep)]
        pub cidr: String,
        pub links: Vec<super::v2::Link>,
    }

    #[derive(skeg_scheme::Convert)]
    #[convert(hub = super::v2::NetworkStatus)]
    pub struct NetworkStatus {
        pub ready: bool,
        #[convert(keep)]
        pub note: Option<String>,
    }
}

fn first(ranges: Vec<String>) -> String {
    ranges.into_iter().next().unwrap_or_default()
}

fn scheme() -> Scheme {
    Scheme::builder().hub::<v2::Network>().version::<v1::Network>().build().unwrap()
}

#[tokio::test]
async fn a_client_of_either_version_leaves_the_others_fields_alone() {
    let cluster = TestCluster::start().await.unwrap();
    cluster.register(Webhooks::new().convert("/", scheme())).await.unwrap();
    let client = cluster.client();
    let (old, new) = (client.api::<v1::Network>("default"), client.api::<v2::Network>("default"));
    let ranges = vec!["10.0.0.0/24".to_owned(), "10.0.1.0/24".to_owned()];
    let mut spec = v2::NetworkSpec { ranges, servers: None, mtu: Some(9000), links: Vec::new() };
    new.create(&v2::Network::new("a", spec.clone())).await.unwrap();

    spec.links = vec![v2::Link::Overlay { id: 7 }];
    old.modify("a", |network| network.spec.links.clone_from(&spec.links)).await.unwrap();
    let edited = new.get("a").await.unwrap();
    assert_eq!((&edited.spec, edited.annotations().len()), (&spec, 0));

    spec.links = vec![v2::Link::Bridge { name: "br0".into() }];
    let wanted = v1::NetworkSpec { cidr: "10.0.0.0/24".into(), links: spec.links.clone() };
    old.apply(&v1::Network::new("a", wanted), "old").force().await.unwrap();
    assert_eq!(new.get("a").await.unwrap().spec, spec);

    let noted = |ready| Some(v1::NetworkStatus { ready, note: Some("only in v1".into()) });
    old.modify_status("a", |network| network.status = noted(false)).await.unwrap();
    new.modify_status("a", |network| network.status = Some(v2::NetworkStatus { ready: true })).await.unwrap();
    assert_eq!(old.get("a").await.unwrap().status, noted(true));
}

#[test]
fn lossless_conversions_pass_the_round_trip_check() {
    assert_eq!(scheme().check_round_trips(), Ok(()));
}

version! {
    forgetful = "v1";
    #[derive(skeg_scheme::Convert)]
    #[skeg(status = super::v2::NetworkStatus)]
    #[convert(hub = super::v2::NetworkSpec, keep(ranges, mtu, links))]
    {
        #[convert(into_hub = |_| None, from_hub = |_| None)]
        pub servers: Option<bool>,
    }
}

#[test]
fn the_round_trip_check_reaches_values_that_are_hard_to_hit_by_chance() {
    let scheme = Scheme::builder().hub::<v2::Network>().version::<forgetful::Network>().build().unwrap();
    let error = scheme.check_round_trips().unwrap_err().to_string();
    assert!(error.starts_with("Network from v2 to v1 and back: spec.servers was ["), "{error}");
}

version! {
    numeric = "v2";
    {
        #[skeg(immutable)]
        pub size: u8,
    }
}

version! {
    digits = "v1";
    #[derive(skeg_scheme::Convert)]
    #[convert(hub = super::numeric::NetworkSpec)]
    {
        #[skeg(rule = "self == '7'")]
        #[convert(into_hub = |text: String| text.parse::<u8>(), from_hub = |size: u8| size.to_string())]
        pub size: String,
    }
}

version! {
    any_text = "v1";
    #[derive(skeg_scheme::Convert)]
    #[convert(hub = super::numeric::NetworkSpec)]
    {
        #[skeg(immutable)]
        #[convert(into_hub = |text: String| text.parse::<u8>(), from_hub = |size: u8| size.to_string())]
        pub size: String,
    }
}

#[test]
fn a_conversion_may_refuse_only_what_a_rule_refuses() {
    let hub = || Scheme::builder().hub::<numeric::Network>();
    assert_eq!(hub().version::<digits::Network>().build().unwrap().check_round_trips(), Ok(()));
    let error = hub().version::<any_text::Network>().build().unwrap().check_round_trips().unwrap_err().to_string();
    assert!(error.contains("spec.size: cannot parse integer from empty string"), "{error}");
}

version! {
    strict = "v2";
    {
        pub mode: Mode,
    }

    pub enum Mode {
        Overlay,
    }
}

version! {
    renamed = "v1";
    #[derive(skeg_scheme::Convert)]
    #[convert(hub = super::strict::NetworkSpec)]
    {
        pub mode: Mode,
    }

    #[derive(skeg_scheme::Convert)]
    #[convert(hub = super::strict::Mode)]
    pub enum Mode {
        #[convert(rename = Overlay)]
        Vxlan,
    }
}

version! {
    optional = "v1";
    #[derive(skeg_scheme::Convert)]
    #[convert(hub = super::strict::NetworkSpec)]
    {
        #[convert(into_hub = |_| super::strict::Mode::Overlay, from_hub = Some, keep)]
        pub mode: Option<super::strict::Mode>,
    }
}

#[test]
fn versions_that_could_not_read_each_others_objects_need_a_webhook() {
    let hub = || Scheme::builder().hub::<strict::Network>();
    for builder in [hub().version::<renamed::Network>(), hub().version::<optional::Network>()] {
        let error = builder.build().unwrap().crd::<strict::Network>().build().unwrap_err().to_string();
        assert!(error.contains("v1 and v2 differ at spec.mode"), "{error}");
    }
}
