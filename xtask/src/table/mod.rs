//! Writes the built-in table, whose format `crates/schema/src/builtin/text.rs` describes.

mod go;
mod reference;
mod resources;
mod types;

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;

use reference::Reference;

/// The minor versions of Kubernetes that `k8s-openapi` has types for.
const RELEASES: RangeInclusive<u8> = 33..=37;
/// The minor version that the server passes for.
const SERVED: u8 = 34;
const TABLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/schema/src/builtin/table.txt");

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Names a real kube-apiserver of the release that skeg passes for. It is only read from.
    #[arg(long)]
    kubeconfig: PathBuf,
    /// The kubectl to read it with.
    #[arg(long, default_value = "kubectl")]
    kubectl: PathBuf,
}

pub(crate) fn regenerate(options: &Options) -> Result<()> {
    let reference = Reference::read(options)?;
    let releases = RELEASES.map(go::Release::export).collect::<Result<Vec<_>>>()?;
    let mut rows = vec!["# Written by `cargo xtask table`. text.rs describes the format.".to_owned()];
    rows.extend(resources::rows(&reference));
    rows.extend(types::rows(&releases, &reference)?);
    std::fs::write(TABLE, rows.join("\n") + "\n").with_context(|| format!("writing {TABLE}"))
}

fn json_output<T: DeserializeOwned>(command: &mut Command) -> Result<T> {
    let output = command.stderr(Stdio::inherit()).output().with_context(|| format!("starting {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed");
    serde_json::from_slice(&output.stdout).with_context(|| format!("reading the output of {command:?}"))
}

/// ` key=a,b,c`, or nothing if there are no words.
fn list_fact(key: &str, words: &skeg_core::Value) -> String {
    let words: Vec<_> = words.items().iter().map(skeg_core::Value::text).collect();
    if words.is_empty() { String::new() } else { format!(" {key}={}", words.join(",").replace(' ', "%20")) }
}
