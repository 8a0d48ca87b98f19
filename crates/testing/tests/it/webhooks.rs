use skeg::prelude::*;
use skeg::testing::TestCluster;

mod v2 {
    use serde::{Deserialize, Serialize};
    use skeg::prelude::*;

    #[derive(CustomResource, Schema, Clone, Debug, Serialize, Deserialize)]
    #[skeg(group = "testing.example.com", version = "v2", kind = "Port")]
    pub(super) struct PortSpec {
        pub(super) number: u16,
    }
}

mod v1 {
    use serde::{Deserialize, Serialize};
    use skeg::prelude::*;

    #[derive(CustomResource, Convert, Schema, Clone, Debug, Serialize, Deserialize)]
    #[skeg(group = "testing.example.com", version = "v1", kind = "Port")]
    #[convert(hub = super::v2::PortSpec)]
    pub(super) struct PortSpec {
        #[convert(rename = number)]
        pub(super) port: u16,
    }
}

#[tokio::test]
async fn registered_webhooks_convert_mutate_and_validate_from_the_first_request() -> anyhow::Result<()> {
    let default = async |mut request: Admission<v2::Port>| {
        request.object.spec.number = request.object.spec.number.max(80);
        anyhow::Ok(request.object)
    };
    let check =
        async |request: Admission<v2::Port>| if request.object.spec.number == 666 { Err("unlucky") } else { Ok(()) };
    let scheme = Scheme::builder().hub::<v2::Port>().version::<v1::Port>().build()?;
    let cluster = TestCluster::start().await?;
    cluster
        .register(Webhooks::new().convert("/convert", scheme).mutate("/mutate", default).validate("/validate", check))
        .await?;

    let (ports, port) = (cluster.client().api("default"), |port| v1::Port::new("web", v1::PortSpec { port }));
    assert!(ports.create(&port(666)).await.unwrap_err().to_string().ends_with("unlucky"));
    assert_eq!(ports.create(&port(0)).await?.spec.port, 80);
    assert_eq!(cluster.client().api::<v2::Port>("default").get("web").await?.spec.number, 80);
    Ok(())
}
