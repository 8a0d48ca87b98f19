//! `UPDATE_GENERATED=1 cargo test -p network-operator` writes the files anew.

use std::path::Path;
use std::{env, fs};

use network_operator::{scheme, v1, v2};
use skeg::prelude::*;
use skeg::scheme::Format;

#[test]
fn the_crds_in_deploy_are_those_of_the_rust_types() -> anyhow::Result<()> {
    // Stored as v1, so that objects can be read, and the operator can start, while the webhook is down.
    let both = scheme()?.crd::<v2::Network>().storage("v1");
    let both = both.webhook_service("network-system", "network-webhook", "/convert").build()?;
    let builtins = Scheme::builder().builtins().build()?;
    for (file, crd) in [("crd.yaml", v1::Network::crd()?), ("v2/crd.yaml", both)] {
        let mut crd = builtins.object(&crd)?.into_value();
        // The descriptions of a condition's fields are Kubernetes' text, and not ours to keep.
        for version in crd.each_mut("spec.versions") {
            let condition = version.make_at("schema.openAPIV3Schema.properties.status.properties.conditions.items");
            condition.remove("description");
            condition
                .make_at("properties")
                .make_map()
                .iter_mut()
                .for_each(|(_, field)| _ = field.remove("description"));
        }
        let yaml = builtins.codecs().format(Format::Yaml).encode(&builtins.decode_value(crd)?)?;
        let wanted =
            format!("# Generated from the Rust types by tests/network/generated.rs.\n{}", str::from_utf8(&yaml)?);
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("deploy").join(file);
        if env::var_os("UPDATE_GENERATED").is_some() {
            fs::write(&path, &wanted)?;
        }
        assert_eq!(fs::read_to_string(&path)?, wanted, "{file} is stale: run this with UPDATE_GENERATED=1");
    }
    Ok(())
}
