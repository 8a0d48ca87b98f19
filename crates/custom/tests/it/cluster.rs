//! A CRD on a server, and the comparison of that server's verdicts with serde's.

use std::fmt::Debug;

use kube_core::object::HasSpec;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use skeg_client::{Api, DynamicObject, ResourceType};
use skeg_core::GroupVersionKind;
use skeg_custom::CustomResource;
use skeg_testing::TestCluster;

/// A kind in a group of the test's own.
pub(crate) struct Installed {
    pub(crate) api: Api<DynamicObject>,
}

/// Runs `test` with the CRD of `K`.
pub(crate) async fn with_kind<K: CustomResource>(test: impl AsyncFnOnce(&Installed)) {
    let cluster = TestCluster::start().await.unwrap();
    let mut crd = K::crd().unwrap();
    crd.spec.group = format!("skeg-test-{:x}.{}", fastrand::u64(..), crd.spec.group);
    let name = format!("{}.{}", crd.spec.names.plural, crd.spec.group);
    crd.metadata.name = Some(name);

    let gvk = GroupVersionKind::new(&format!("{}/{}", crd.spec.group, K::version(&())), &K::kind(&()));
    let resource =
        ResourceType { gvk, plural: (&crd.spec.names.plural).into(), namespaced: crd.spec.scope != "Cluster" };
    cluster.install_crd(&crd).await.unwrap();
    test(&Installed { api: cluster.plain_client().dynamic(&resource, Some("default")) }).await;
}

impl Installed {
    pub(crate) fn object(&self, name: &str, spec: &Value) -> DynamicObject {
        let gvk = &self.api.resource().gvk;
        let api_version = format!("{}/{}", gvk.group, gvk.version);
        let object = json!({"apiVersion": api_version, "kind": gvk.kind, "metadata": {"name": name}, "spec": spec});
        serde_json::from_value(object).unwrap()
    }

    /// The spec as the server would store it, or its objection.
    pub(crate) async fn admit(&self, spec: &Value) -> Result<Value, String> {
        verdict(self.api.create(&self.object("dry", spec)).dry_run().await)
    }

    /// Like `admit`, for a spec that replaces an `old` one.
    pub(crate) async fn admit_change(&self, old: &Value, new: &Value) -> Result<Value, String> {
        let name = format!("object-{:x}", fastrand::u64(..));
        let mut object = self.api.create(&self.object(&name, old)).await.unwrap();
        object.data["spec"] = new.clone();
        verdict(self.api.replace(&object).verbatim().await)
    }

    /// Whether the server and Rust accept `spec`. Whatever either accepts, the other must take from it unchanged.
    async fn verdicts<S: Serialize + DeserializeOwned + PartialEq + Debug>(&self, spec: &Value) -> (bool, bool) {
        let stored = self.admit(spec).await.ok();
        let stored = stored.map(|it| S::deserialize(&it).unwrap_or_else(|error| panic!("{it} is stored: {error}")));
        let Ok(read) = S::deserialize(spec) else { return (stored.is_some(), false) };
        assert!(stored.as_ref().is_none_or(|stored| *stored == read), "{spec} is stored as {stored:?}");
        let written = self.admit(&json!(read)).await.unwrap_or_else(|error| panic!("{read:?} is refused: {error}"));
        assert_eq!(S::deserialize(&written).unwrap(), read);
        (stored.is_some(), true)
    }
}

fn verdict(reply: skeg_client::Result<DynamicObject>) -> Result<Value, String> {
    match reply {
        Ok(object) => Ok(object.data["spec"].clone()),
        Err(error) if error.is_invalid() => Err(error.to_string()),
        Err(error) => panic!("{error}"),
    }
}

/// The server and Rust both accept each of `valid`, both refuse each of `invalid`, and agree on every small change to
/// a valid one.
pub(crate) async fn assert_agree<K>(valid: Value, invalid: Value)
where
    K: CustomResource + HasSpec<Spec: Serialize + DeserializeOwned + PartialEq + Debug>,
{
    with_kind::<K>(async |kind| {
        for spec in invalid.as_array().unwrap() {
            assert_eq!(kind.verdicts::<K::Spec>(spec).await, (false, false), "{spec}");
        }
        for spec in valid.as_array().unwrap() {
            assert_eq!(kind.verdicts::<K::Spec>(spec).await, (true, true), "{spec}");
            for changed in changes(spec) {
                let (server, rust) = kind.verdicts::<K::Spec>(&changed).await;
                assert_eq!(server, rust, "the server and Rust on {changed}");
            }
        }
    })
    .await;
}

/// `value` with one part removed, or replaced by a value of each type.
fn changes(value: &Value) -> Vec<Value> {
    let mut all = vec![json!("other"), json!(true), json!(-7), json!(5_000_000_000_i64), json!(0.5), json!({})];
    let replaced = |change: Value, index: &dyn serde_json::value::Index| {
        let mut copy = value.clone();
        copy[index] = change;
        copy
    };
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        all.extend(changes(item).into_iter().map(|change| replaced(change, &index)));
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        all.extend(changes(field).into_iter().map(|change| replaced(change, name)));
        all.push(value.as_object().unwrap().clone().into_iter().filter(|(other, _)| other != name).collect());
    }
    all
}

/// The schema of the spec of `K`.
pub(crate) fn spec_schema<K: CustomResource>() -> Value {
    json!(K::crd().unwrap().spec.versions[0].schema)["openAPIV3Schema"]["properties"]["spec"].clone()
}
