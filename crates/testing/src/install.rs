//! Preparing a cluster: CRDs, manifests and namespaces.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use http::Method;
use k8s_openapi::api::core::v1::{Namespace, ServiceAccount};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde::Serialize;
use skeg_client::{Api, DynamicObject, ObjectMeta, ResourceExt, ResourceType};
use skeg_core::Value;
use skeg_scheme::CustomResource;
use tokio::time::{Instant, sleep};

use crate::{Error, Result, TestCluster};

const MANAGER: &str = "skeg-testing";
pub(crate) const ESTABLISH_TIMEOUT: Duration = Duration::from_secs(30);
pub(crate) const POLL: Duration = Duration::from_millis(10);

impl TestCluster {
    /// Installs the CRD of `K`, and returns once the kind is served. A real cluster that has the CRD keeps its own.
    pub async fn install<K: CustomResource>(&self) -> Result<()> {
        self.install_crd(&K::crd()?).await
    }

    /// Like [`install`](Self::install), for any CRD, such as one with several versions.
    pub async fn install_crd(&self, crd: &CustomResourceDefinition) -> Result<()> {
        self.put(ResourceType::of::<CustomResourceDefinition>(), &crd.name_any(), crd).await?;
        for version in crd.spec.versions.iter().filter(|version| version.served) {
            self.served(&crd.name_any(), &version.name).await?;
        }
        Ok(())
    }

    /// Applies the objects of a YAML or JSON manifest, and returns them once the kinds that it defines are served.
    pub async fn apply(&self, manifest: impl AsRef<[u8]>) -> Result<Vec<DynamicObject>> {
        let objects = self.installer.apply_manifest(manifest, MANAGER).force().await?;
        for crd in &objects {
            let (Some(types), Some(name)) = (&crd.types, &crd.metadata.name) else { continue };
            let versions = crd.data["spec"]["versions"].as_array().filter(|_| types.kind == "CustomResourceDefinition");
            for version in versions.into_iter().flatten().filter(|version| version["served"] == true) {
                self.served(name, version["name"].as_str().unwrap_or_default()).await?;
            }
        }
        Ok(objects)
    }

    /// Like [`apply`](Self::apply), for a file, or for a folder's `.yaml`, `.yml` and `.json` files in order of name.
    pub async fn apply_path(&self, path: impl AsRef<Path>) -> Result<Vec<DynamicObject>> {
        let unreadable = |path: &Path, error| Error::Read { path: path.into(), error };
        let mut objects = Vec::new();
        for path in manifests(path.as_ref()).map_err(|error| unreadable(path.as_ref(), error))? {
            let manifest = fs::read(&path).map_err(|error| unreadable(&path, error))?;
            objects.extend(self.apply(manifest).await.map_err(|error| Error::Apply { path, error: error.into() })?);
        }
        Ok(objects)
    }

    /// Creates a namespace that no other test has, even on a real cluster, and returns its name.
    pub async fn namespace(&self) -> Result<String> {
        let named = |name: &str| ObjectMeta { name: Some(name.into()), ..ObjectMeta::default() };
        let name = format!("skeg-test-{:x}", fastrand::Rng::new().u64(..));
        self.installer.api_all().create(&Namespace { metadata: named(&name), ..Namespace::default() }).await?;
        // Pods need this account, and a real cluster may be slow to make it, or run no controller that does.
        let account = ServiceAccount { metadata: named("default"), ..ServiceAccount::default() };
        self.installer.api(&name).apply(&account, MANAGER).await?;
        Ok(name)
    }

    /// Applies a cluster-scoped object as JSON. An `Api` would first find out whether its type fits protobuf, which for
    /// a CRD takes a debug build as long as the rest of the request.
    pub(crate) async fn put(&self, resource: ResourceType, name: &str, object: &impl Serialize) -> Result<()> {
        let body = serde_json::to_vec(object).map_err(|error| skeg_client::Error::Request(error.to_string()))?;
        let request = self.installer.rest(&resource.gvk.api_version())?.verb(Method::PATCH).resource(&resource.plural);
        let request = request.name(name).raw_body("application/apply-patch+yaml", body).param("fieldManager", MANAGER);
        request.param("force", "true").param("fieldValidation", "Strict").send().await?;
        Ok(())
    }

    async fn served(&self, name: &str, version: &str) -> Result<()> {
        let (plural, group) = name.split_once('.').unwrap_or_default();
        let (objects, start) = (self.installer.rest(&format!("{group}/{version}"))?, Instant::now());
        let not_served = |why: &str| Err(Error::NotServed { name: name.into(), why: why.into() });
        loop {
            match objects.get().resource(plural).param("limit", "1").send().await {
                Err(error) if error.is_not_found() => {}
                outcome => return Ok(outcome.map(drop)?),
            }
            let crd = Api::<Value>::new(&self.installer, ResourceType::of::<CustomResourceDefinition>(), None);
            let crd = crd.get(name).await?;
            let is_refusal = |it: &&Value| it["type"] == "NamesAccepted" && it["status"] == "False";
            if let Some(refusal) = crd.at("status.conditions").items().iter().find(is_refusal) {
                return not_served(refusal["message"].text());
            } else if !crd.at("spec.versions").items().iter().any(|it| it["name"] == version && it["served"].is_true())
            {
                return not_served(&format!("the one that the cluster has already lacks {version}"));
            } else if start.elapsed() > ESTABLISH_TIMEOUT {
                return not_served(&format!("it is not established after {ESTABLISH_TIMEOUT:?}"));
            }
            sleep(POLL).await;
        }
    }
}

fn manifests(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| {
        file.extension().is_some_and(|extension| ["yaml", "yml", "json"].iter().any(|it| extension == *it))
    });
    files.sort();
    if files.is_empty() { Err(io::Error::other("it has no .yaml, .yml or .json file")) } else { Ok(files) }
}
