//! Rust types from CRDs: `version` reads them, `shapes` finds the distinct types, `names` names those in each module,
//! and `source` writes them.

mod builtin;
mod docs;
mod items;
mod names;
mod object;
mod shapes;
mod source;
mod version;

use std::collections::BTreeMap;

use skeg_codec::{Manifest, ManifestError};
use skeg_core::Str;

use version::Version;

/// The CRDs to make one module for. The order in which they are added does not matter.
///
/// ```
/// let mut crds = skeg_generate::Crds::default();
/// crds.add(br#"
/// apiVersion: apiextensions.k8s.io/v1
/// kind: CustomResourceDefinition
/// spec:
///   group: example.com
///   scope: Cluster
///   names: {kind: Zone, plural: zones}
///   versions: [{name: v1, schema: {openAPIV3Schema: {type: object}}}]
/// "#)?;
/// assert!(crds.module()?.contains("pub struct Zone {"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct Crds {
    /// By group, version and kind.
    versions: BTreeMap<[Str; 3], Version>,
}

/// There was nothing to make types for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the input has no CustomResourceDefinition")]
pub struct NoCrds;

impl Crds {
    /// Adds the CRDs among the objects of a YAML or JSON file.
    pub fn add(&mut self, file: &[u8]) -> Result<(), ManifestError> {
        let manifest = Manifest::read(file)?;
        if let Some(error) = manifest.repeated_key() {
            return Err(error.clone());
        }
        for (crd, origin) in manifest.into_iter().filter(|(object, _)| object.kind() == "CustomResourceDefinition") {
            for version in Version::all(crd, &origin)? {
                let key = [&version.group, &version.name, &version.kind].map(Str::clone);
                if self.versions.get(&key).is_some_and(|earlier| *earlier != version) {
                    let [group, name, kind] = key;
                    let problem = format!("{kind} of {group}/{name} has another definition earlier in the input");
                    return Err(origin.error("spec.names.kind", problem));
                }
                self.versions.insert(key, version);
            }
        }
        Ok(())
    }

    /// The source of a module that has one for each group, and in that one for each version.
    pub fn module(&self) -> Result<String, NoCrds> {
        if self.versions.is_empty() {
            return Err(NoCrds);
        }
        let mut shapes = shapes::Shapes::new();
        let objects = Vec::from_iter(self.versions.values().map(|version| shapes.object(version)));
        Ok(source::file(&objects, &shapes))
    }
}
