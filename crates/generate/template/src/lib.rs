//! An operator for the kind `Widget`.

pub mod api;
mod controller;

pub use controller::controller;
use skeg::prelude::*;
use skeg::scheme::Format;

/// The CRD, as YAML.
pub fn crd() -> anyhow::Result<String> {
    let scheme = Scheme::builder().builtins().build()?;
    let crd = scheme.object(&api::Widget::crd()?)?;
    let yaml = scheme.codecs().format(Format::Yaml).encode(&crd)?;
    Ok(String::from_utf8(yaml)?)
}

/// The CRD, and all that runs the operator in a cluster, as YAML.
pub fn manifests() -> anyhow::Result<String> {
    Ok(crd()? + "---\n" + include_str!("../deploy/operator.yaml"))
}
