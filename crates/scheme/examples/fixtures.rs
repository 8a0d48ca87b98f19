//! Checks protobuf with the types of `k8s-openapi` against Kubernetes' own fixtures: `testdata/HEAD` of `k8s.io/api`,
//! where each kind has a `.json` and a `.pb` file with every field set.
//!
//! ```sh
//! cargo run -p skeg-scheme --example fixtures -- DIR
//! ```

#[path = "../tests/it/builtin_kinds.rs"]
mod builtin_kinds;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use builtin_kinds::{Visit, table_entry, visit_all};
use serde::Serialize;
use serde::de::DeserializeOwned;
use skeg_codec::protobuf;
use skeg_core::Value;

#[derive(Default)]
struct Fixtures {
    /// By `apiVersion` and `kind`.
    paths: BTreeMap<(String, String), PathBuf>,
    checked: usize,
    different: usize,
}

fn main() -> Result<()> {
    let mut fixtures = Fixtures::default();
    for entry in fs::read_dir(env::args_os().nth(1).context("usage: fixtures DIR")?)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "json") {
            let object: Value = serde_json::from_slice(&fs::read(&path)?)?;
            fixtures.paths.insert((object.api_version().into(), object.kind().into()), path);
        }
    }
    visit_all(&mut fixtures);
    let Fixtures { paths, checked, different } = fixtures;
    println!("{} fixtures: {checked} with a type in k8s-openapi, {different} of them different", paths.len());
    ensure!(checked > 0 && different == 0, "the fixtures do not convert without loss");
    Ok(())
}

impl Visit for Fixtures {
    fn kind<K: k8s_openapi::Resource + DeserializeOwned + Serialize + PartialEq + 'static>(&mut self) {
        let Some(path) = self.paths.get(&(K::API_VERSION.into(), K::KIND.into())) else { return };
        self.checked += 1;
        if let Err(error) = check::<K>(path) {
            self.different += 1;
            eprintln!("{}: {error:#}", path.display());
        }
    }
}

fn check<K: k8s_openapi::Resource + DeserializeOwned + Serialize + PartialEq>(path: &Path) -> Result<()> {
    let id = table_entry::<K>().context("the kind is not in the table")?;
    let (json, fixture) = (fs::read(path)?, fs::read(path.with_extension("pb"))?);
    let object = match (protobuf::from_slice::<K>(&fixture, id), serde_json::from_slice::<K>(&json)) {
        (Err(error), Err(_)) => {
            println!("{}: the type can hold neither form: {error}", path.display());
            return Ok(());
        }
        (object, from_json) => Some(object?).filter(|object| from_json.is_ok_and(|other| other == *object)),
    };
    let object = object.context("protobuf and JSON give different values")?;
    let written = protobuf::to_vec(&object, id)?;
    if serde_json::to_value(&object)? == serde_json::from_slice::<serde_json::Value>(&json)? {
        ensure!(written == fixture, "written protobuf has other bytes");
    } else {
        println!("{}: the type has other fields than the fixture's release", path.display());
        ensure!(protobuf::from_slice::<K>(&written, id)? == object, "written protobuf reads as another value");
    }
    Ok(())
}
