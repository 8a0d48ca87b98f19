//! Extracts the documentation of built-in types from `k8s-openapi`, so that binaries carry its text but not its code.

use std::collections::BTreeMap;
use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let text: String = descriptions().iter().map(|(name, description)| format!("{name}\0{description}\0")).collect();
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("descriptions"), text)?)
}

#[cfg(not(feature = "descriptions"))]
fn descriptions() -> BTreeMap<String, String> {
    BTreeMap::new()
}

/// By a type's name, a space, and the name of a field or nothing.
#[cfg(feature = "descriptions")]
fn descriptions() -> BTreeMap<String, String> {
    let mut generator = k8s_openapi::schemars::SchemaGenerator::default();
    macro_rules! visit {
        ($($($module:ident)::+ => $kinds:tt,)*) => {$({
            use k8s_openapi$(::$module)+ as module;
            visit!(module $kinds);
        })*};
        ($module:ident [$($kind:ident),*]) => { $(generator.subschema_for::<$module::$kind>();)* };
    }
    visit! {
        api::admissionregistration::v1 => [
            MutatingWebhookConfiguration, ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding,
            ValidatingWebhookConfiguration
        ],
        api::apps::v1 => [ControllerRevision, DaemonSet, Deployment, ReplicaSet, StatefulSet],
        api::authentication::v1 => [SelfSubjectReview, TokenRequest, TokenReview],
        api::authorization::v1 => [
            LocalSubjectAccessReview, SelfSubjectAccessReview, SelfSubjectRulesReview, SubjectAccessReview
        ],
        api::autoscaling::v1 => [HorizontalPodAutoscaler, Scale],
        api::autoscaling::v2 => [HorizontalPodAutoscaler],
        api::batch::v1 => [CronJob, Job],
        api::certificates::v1 => [CertificateSigningRequest],
        api::coordination::v1 => [Lease],
        api::core::v1 => [
            Binding, ComponentStatus, ConfigMap, Endpoints, Event, LimitRange, Namespace, Node, PersistentVolume,
            PersistentVolumeClaim, Pod, PodTemplate, ReplicationController, ResourceQuota, Secret, Service,
            ServiceAccount
        ],
        api::discovery::v1 => [EndpointSlice],
        api::events::v1 => [Event],
        api::networking::v1 => [IPAddress, Ingress, IngressClass, NetworkPolicy, ServiceCIDR],
        api::node::v1 => [RuntimeClass],
        api::policy::v1 => [Eviction, PodDisruptionBudget],
        api::rbac::v1 => [ClusterRole, ClusterRoleBinding, Role, RoleBinding],
        api::resource::v1 => [DeviceClass, ResourceClaim, ResourceClaimTemplate, ResourceSlice],
        api::scheduling::v1 => [PriorityClass],
        api::storage::v1 => [
            CSIDriver, CSINode, CSIStorageCapacity, StorageClass, VolumeAttachment, VolumeAttributesClass
        ],
        apiextensions_apiserver::pkg::apis::apiextensions::v1 => [CustomResourceDefinition],
        apimachinery::pkg::apis::meta::v1 => [DeleteOptions, Patch, Status],
    }

    let mut found = BTreeMap::new();
    for (owner, schema) in generator.definitions() {
        let fields = schema["properties"].as_object().into_iter().flatten();
        for (field, schema) in fields.map(|(field, schema)| (field.as_str(), schema)).chain([("", schema)]) {
            found.extend(schema["description"].as_str().map(|text| (format!("{owner} {field}"), text.to_owned())));
        }
    }
    found
}
