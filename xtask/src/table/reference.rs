//! What a real kube-apiserver says in discovery and OpenAPI.

use std::collections::BTreeMap;
use std::process::Command;

use anyhow::{Result, ensure};
use skeg_core::Value;

use super::{Options, SERVED};

pub(super) struct Reference {
    /// The `APIResourceList` of each built-in group version, in the order of discovery.
    pub(super) resource_lists: Vec<Value>,
    /// OpenAPI schemas, by names such as `core.v1.Pod`.
    pub(super) schemas: BTreeMap<String, Value>,
    /// By names such as `core.v1`.
    pub(super) packages: BTreeMap<String, Package>,
}

pub(super) struct Package {
    pub(super) api_version: String,
    /// What OpenAPI puts before the package's name, such as `io.k8s.api`.
    pub(super) prefix: String,
}

impl Reference {
    pub(super) fn read(options: &Options) -> Result<Self> {
        let get = |path: &str| -> Result<Value> {
            let mut kubectl = Command::new(&options.kubectl);
            super::json_output(kubectl.arg("--kubeconfig").arg(&options.kubeconfig).args(["get", "--raw", path]))
        };
        let version = get("/version")?;
        ensure!(version["minor"] == *SERVED.to_string(), "the server is {}, not 1.{SERVED}", version["gitVersion"]);

        let mut reference = Self { resource_lists: Vec::new(), schemas: BTreeMap::new(), packages: BTreeMap::new() };
        let definitions = get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions")?;
        let is_custom = |group: &Value| definitions["items"].items().iter().any(|crd| crd.at("spec.group") == group);
        let mut roots = vec!["api/v1".to_owned()];
        for group in get("/apis")?["groups"].items().iter().filter(|group| !is_custom(&group["name"])) {
            let versions = group["versions"].items().iter();
            roots.extend(versions.map(|version| format!("apis/{}", version["groupVersion"].text())));
        }
        for root in roots {
            let resources = get(&format!("/{root}"))?;
            reference.add_schemas(resources["groupVersion"].text(), &get(&format!("/openapi/v3/{root}"))?);
            reference.resource_lists.push(resources);
        }
        Ok(reference)
    }

    fn add_schemas(&mut self, api_version: &str, document: &Value) {
        let (group, version) = skeg_core::split_api_version(api_version);
        let own = format!("{}.{version}", group.split('.').next().filter(|_| !group.is_empty()).unwrap_or("core"));
        for (full_name, schema) in document.at("components.schemas").members() {
            let Some((dot, _)) = full_name.rmatch_indices('.').nth(2) else { continue };
            let (prefix, name) = (&full_name[..dot], &full_name[dot + 1..]);
            for (package, api_version) in [(own.as_str(), api_version), ("meta.v1", "meta.k8s.io/v1")] {
                if name.rsplit_once('.').is_some_and(|(found, _)| found == package) {
                    let facts = Package { api_version: api_version.into(), prefix: prefix.into() };
                    self.packages.insert(package.into(), facts);
                }
            }
            self.schemas.insert(name.into(), schema.clone());
        }
    }
}
