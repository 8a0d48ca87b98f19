//! Checks the codecs against Kubernetes' own fixtures: `testdata/HEAD` of `k8s.io/api`, where each kind has a
//! `.json`, a `.yaml` and a `.pb` file with every field set.
//!
//! ```sh
//! cargo run -p skeg-codec --example roundtrip -- DIR
//! ```
//!
//! Protobuf must match byte for byte, JSON embedded in it too, which is compact and in key order on both sides.
//! The text fixtures are indented and in Go's field order, so they are compared as trees.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use skeg_codec::{Format, Header, Layout, Packed, decode, encode, pack};
use skeg_core::Value;
use skeg_schema::{ANY, Schema, builtin, conform};

fn main() -> Result<()> {
    let folder = env::args_os().nth(1).context("usage: roundtrip DIR")?;
    let mut paths: Vec<PathBuf> = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths.sort();

    let (mut checked, mut different) = (0, 0);
    for path in &paths {
        let object = decode(&fs::read(path)?, Format::Json, &ANY)?.value;
        let Some(schema) = schema_of(&object) else { continue };
        checked += 1;
        if let Err(error) = check(path, &object, &schema) {
            different += 1;
            eprintln!("{}: {error:#}", path.display());
        }
    }
    println!("{} fixtures: {checked} of types in the table, {different} of them different", paths.len());
    ensure!(checked > 0 && different == 0, "the fixtures do not convert without loss");
    Ok(())
}

/// Kubernetes lends the kinds of `meta.k8s.io`, such as `Status`, to every group.
fn schema_of(object: &Value) -> Option<Schema> {
    builtin::kind(object.api_version(), object.kind()).or_else(|| builtin::kind("meta.k8s.io/v1", object.kind()))
}

fn check(path: &Path, object: &Value, schema: &Schema) -> Result<()> {
    for (extension, format) in [("json", Format::Json), ("yaml", Format::Yaml), ("pb", Format::Protobuf)] {
        let (fixture, mut written) = (fs::read(path.with_extension(extension))?, Vec::new());
        ensure!(decode(&fixture, format, schema)?.value == *object, "reading {format:?} gives another object");
        encode(object, format, schema, &mut written);
        ensure!(decode(&written, format, schema)?.value == *object, "written {format:?} reads as another object");
        ensure!(format != Format::Protobuf || written == fixture, "written protobuf has other bytes");
    }
    let mut conformed = object.clone();
    ensure!(conform(&mut conformed, schema)?.is_empty() && conformed == *object, "conforming changes the object");
    if object.name().is_empty() { Ok(()) } else { check_packed(object.clone(), schema) }
}

fn check_packed(mut object: Value, schema: &Schema) -> Result<()> {
    // The fixture's placeholder is no revision.
    object.set("metadata.resourceVersion", "7");
    // A stored StatefulSet is served with the type of its claims, and the fixture has none.
    for claim in object.each_mut("spec.volumeClaimTemplates") {
        claim.set("apiVersion", "v1");
        claim.set("kind", "PersistentVolumeClaim");
    }
    let bytes = pack(&object, Layout::Builtin(schema), "");
    let packed = Packed::new(&bytes, Layout::Builtin(schema));
    let header = Header { type_meta: Some((object.api_version(), object.kind())), revision: 7 };
    ensure!(packed.unpack(header)? == object, "unpacking gives another object");

    let (mut json, mut spliced, mut encoded) = (Vec::new(), Vec::new(), Vec::new());
    packed.write_json(header, &mut json)?;
    ensure!(decode(&json, Format::Json, schema)?.value == object, "transcoding gives another object");
    packed.write_protobuf(header, &mut spliced)?;
    encode(&object, Format::Protobuf, schema, &mut encoded);
    ensure!(spliced == encoded, "spliced protobuf has other bytes");
    Ok(())
}
