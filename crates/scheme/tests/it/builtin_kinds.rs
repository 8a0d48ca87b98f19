//! Every kind that `k8s-openapi` has, under whichever of its version features is on.

use k8s_openapi::{api, apiextensions_apiserver, apimachinery, kube_aggregator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use skeg_schema::builtin::{Releases, TypeId};

/// Something that is done with each kind.
pub(crate) trait Visit {
    fn kind<K: k8s_openapi::Resource + DeserializeOwned + Serialize + PartialEq + 'static>(&mut self);
}

/// `k8s-openapi` has `Status` and the kinds of discovery in `v1`.
pub(crate) fn table_entry<K: k8s_openapi::Resource>() -> Option<TypeId> {
    [K::API_VERSION, "meta.k8s.io/v1"].into_iter().find_map(|api_version| Releases::Any.kind(api_version, K::KIND))
}

pub(crate) fn visit_all(visitor: &mut impl Visit) {
    macro_rules! kinds {
        ($($($module:ident)::+: $($kind:ident)+;)*) => {$({
            use $($module)::+ as module;
            $(visitor.kind::<module::$kind>();)+
        })*};
    }
    kinds! {
        api::admissionregistration::v1: MutatingWebhookConfiguration ValidatingAdmissionPolicy
            ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration;
        api::admissionregistration::v1alpha1: MutatingAdmissionPolicy MutatingAdmissionPolicyBinding;
        api::apiserverinternal::v1alpha1: StorageVersion;
        api::apps::v1: ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet;
        api::authentication::v1: SelfSubjectReview TokenRequest TokenReview;
        api::authorization::v1: LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview
            SubjectAccessReview;
        api::autoscaling::v1: HorizontalPodAutoscaler Scale;
        api::autoscaling::v2: HorizontalPodAutoscaler;
        api::batch::v1: CronJob Job;
        api::certificates::v1: CertificateSigningRequest;
        api::certificates::v1beta1: ClusterTrustBundle;
        api::coordination::v1: Lease;
        api::coordination::v1alpha2: LeaseCandidate;
        api::coordination::v1beta1: LeaseCandidate;
        api::core::v1: Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume
            PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount;
        api::discovery::v1: EndpointSlice;
        api::events::v1: Event;
        api::flowcontrol::v1: FlowSchema PriorityLevelConfiguration;
        api::networking::v1: IPAddress Ingress IngressClass NetworkPolicy ServiceCIDR;
        api::node::v1: RuntimeClass;
        api::policy::v1: Eviction PodDisruptionBudget;
        api::rbac::v1: ClusterRole ClusterRoleBinding Role RoleBinding;
        api::resource::v1alpha3: DeviceTaintRule;
        api::resource::v1beta1: DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice;
        api::resource::v1beta2: DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice;
        api::scheduling::v1: PriorityClass;
        api::storage::v1: CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment;
        apiextensions_apiserver::pkg::apis::apiextensions::v1: CustomResourceDefinition;
        apimachinery::pkg::apis::meta::v1: APIGroup APIGroupList APIResourceList APIVersions Status;
        kube_aggregator::pkg::apis::apiregistration::v1: APIService;
    }
    k8s_openapi::k8s_if_le_1_33! { kinds! {
        api::admissionregistration::v1beta1: ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding;
        api::resource::v1alpha3: DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice;
    }}
    k8s_openapi::k8s_if_le_1_34! { kinds! {
        api::storage::v1alpha1: VolumeAttributesClass;
        api::storagemigration::v1alpha1: StorageVersionMigration;
    }}
    k8s_openapi::k8s_if_le_1_36! { kinds! {
        api::certificates::v1alpha1: ClusterTrustBundle;
        api::networking::v1beta1: IPAddress ServiceCIDR;
        api::storage::v1beta1: VolumeAttributesClass;
    }}
    k8s_openapi::k8s_if_ge_1_34! { k8s_openapi::k8s_if_le_1_34! { kinds! {
        api::certificates::v1alpha1: PodCertificateRequest;
    }}}
    k8s_openapi::k8s_if_ge_1_34! { kinds! {
        api::admissionregistration::v1beta1: MutatingAdmissionPolicy MutatingAdmissionPolicyBinding;
        api::resource::v1: DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice;
        api::storage::v1: VolumeAttributesClass;
    }}
    k8s_openapi::k8s_if_ge_1_35! { k8s_openapi::k8s_if_le_1_35! { kinds! {
        api::scheduling::v1alpha1: Workload;
    }}}
    k8s_openapi::k8s_if_ge_1_35! { kinds! {
        api::certificates::v1beta1: PodCertificateRequest;
        api::storagemigration::v1beta1: StorageVersionMigration;
    }}
    k8s_openapi::k8s_if_ge_1_36! { k8s_openapi::k8s_if_le_1_36! { kinds! {
        api::scheduling::v1alpha2: PodGroup Workload;
    }}}
    k8s_openapi::k8s_if_ge_1_36! { kinds! {
        api::admissionregistration::v1: MutatingAdmissionPolicy MutatingAdmissionPolicyBinding;
        api::resource::v1alpha3: ResourcePoolStatusRequest;
        api::resource::v1beta2: DeviceTaintRule;
    }}
    k8s_openapi::k8s_if_ge_1_37! { kinds! {
        api::certificates::v1: ClusterTrustBundle PodCertificateRequest;
        api::lifecycle::v1alpha1: Eviction EvictionRequest;
        api::resource::v1: DeviceTaintRule;
        api::scheduling::v1alpha3: CompositePodGroup PodGroup Workload;
        api::scheduling::v1beta1: PodGroup Workload;
        api::storagemigration::v1: StorageVersionMigration;
    }}
}
