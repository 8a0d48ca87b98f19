//! Real objects through the types of their CRDs. `tools/generated-types` makes those types and runs this.
#![cfg(test)]
#![deny(warnings)]

use std::path::Path;
use std::{env, fs};

use skeg::scheme::Registrable;
use skeg_codec::Manifest;
use skeg_core::Value;

#[expect(clippy::allow_attributes, reason = "what a program leaves unused differs from one to the next")]
mod crds {
    include!(concat!(env!("SKEG_GENERATED"), "/types.rs"));
}

type RoundTrip = fn(&Value) -> Result<Value, serde_json::Error>;

fn kind<K: Registrable>() -> (String, String, RoundTrip) {
    let round_trip =
        |object: &Value| serde_json::to_value(serde_json::from_str::<K>(&object.to_string())?).map(Value::from);
    (K::api_version(&()).into(), K::kind(&()).into(), round_trip)
}

/// The objects in the files of a folder, and of those within it.
fn objects(path: &Path) -> Vec<Value> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| objects(&entry.unwrap().path())).collect(),
        Err(_) => Manifest::read(&fs::read(path).unwrap()).unwrap().into_objects(),
    }
}

#[test]
fn every_accepted_object_decodes_and_encodes_without_loss() {
    let kinds = include!(concat!(env!("SKEG_GENERATED"), "/kinds.rs"));
    let projects = fs::read_dir(env::var_os("SKEG_CORPUS").unwrap()).unwrap().map(|entry| entry.unwrap().path());
    let projects = Vec::from_iter(projects.filter(|project| project.join("objects").is_dir()));
    let folders = projects.iter().map(|project| project.join("crds")).filter(|folder| folder.is_dir());
    let crds = Vec::from_iter(folders.flat_map(|folder| objects(&folder)));
    let mut count = 0;
    for sent in projects.iter().flat_map(|project| objects(&project.join("objects"))) {
        let (group, version) = skeg_core::split_api_version(sent.api_version());
        let is_its = |crd: &&Value| crd.at("spec.group") == group && crd.at("spec.names.kind") == sent.kind();
        let Some(crd) = crds.iter().find(is_its) else { continue };
        let version = crd.at("spec.versions").items().iter().find(|it| it["name"] == version).unwrap();
        let schema = skeg_schema::from_openapi(version.at("schema.openAPIV3Schema"));
        let (.., round_trip) = kinds.iter().find(|it| it.0 == sent.api_version() && it.1 == sent.kind()).unwrap();

        // As a server has it: without the nulls that it drops, and then with its defaults.
        let mut stored = sent.clone();
        skeg_schema::conform(&mut stored, &schema).unwrap();
        assert_eq!(round_trip(&sent).map_err(|error| error.to_string()), Ok(stored.clone()), "{sent}");
        skeg_schema::apply_defaults(&mut stored, &schema);
        assert_eq!(round_trip(&stored).unwrap(), stored);
        count += 1;
    }
    println!("{} CRDs, {count} objects", crds.len());
    assert!(count > 0);
}
