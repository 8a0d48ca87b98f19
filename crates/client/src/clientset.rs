//! A client for each built-in group and version, with a method for each of its resources.
//!
//! A resource is here if the chosen version of k8s-openapi has its type.

use crate::Client;

/// Declares a group's client. The macros after `if` say which releases of Kubernetes have a resource.
macro_rules! group {
    ($method:ident: $group:ident = $api_version:literal in $($module:ident)::+ { $($resources:tt)+ }) => {
        #[doc = concat!("The resources of `", $api_version, "`.")]
        #[derive(Clone, Debug)]
        pub struct $group(Client);

        impl Client {
            #[doc = concat!("The resources of `", $api_version, "`.")]
            pub fn $method(&self) -> $group {
                $group(self.clone())
            }
        }

        impl $group {
            /// The client for everything else.
            pub fn client(&self) -> &Client {
                &self.0
            }

            resources!([$($module)::+] $($resources)+);
        }
    };
}

macro_rules! resources {
    ($module:tt $($method:ident $scope:tt: $kind:ident $(if $($release:ident)+)?,)+) => {
        $(resource!($module $method $scope $kind $($($release)+)?);)+
    };
}

// These are inline so that a program compiles the decoders of only the kinds that it uses.
macro_rules! resource {
    ($module:tt $method:ident $scope:tt $kind:ident $release:ident $($others:ident)*) => {
        k8s_openapi::$release! { resource!($module $method $scope $kind $($others)*); }
    };
    ([$($module:ident)::+] $method:ident (namespace) $kind:ident) => {
        #[doc = concat!("The `", stringify!($kind), "` objects in a namespace.")]
        #[inline]
        pub fn $method(&self, namespace: &str) -> crate::Api<k8s_openapi::$($module)::+::$kind> {
            self.0.api(namespace)
        }
    };
    ([$($module:ident)::+] $method:ident () $kind:ident) => {
        #[doc = concat!("The cluster's `", stringify!($kind), "` objects.")]
        #[inline]
        pub fn $method(&self) -> crate::Api<k8s_openapi::$($module)::+::$kind> {
            self.0.api_all()
        }
    };
}

group!(admissionregistration_v1: AdmissionregistrationV1 = "admissionregistration.k8s.io/v1" in api::admissionregistration::v1 {
    mutating_admission_policies(): MutatingAdmissionPolicy if k8s_if_ge_1_36,
    mutating_admission_policy_bindings(): MutatingAdmissionPolicyBinding if k8s_if_ge_1_36,
    mutating_webhook_configurations(): MutatingWebhookConfiguration,
    validating_admission_policies(): ValidatingAdmissionPolicy,
    validating_admission_policy_bindings(): ValidatingAdmissionPolicyBinding,
    validating_webhook_configurations(): ValidatingWebhookConfiguration,
});
group!(admissionregistration_v1alpha1: AdmissionregistrationV1alpha1 = "admissionregistration.k8s.io/v1alpha1" in api::admissionregistration::v1alpha1 {
    mutating_admission_policies(): MutatingAdmissionPolicy,
    mutating_admission_policy_bindings(): MutatingAdmissionPolicyBinding,
});
group!(admissionregistration_v1beta1: AdmissionregistrationV1beta1 = "admissionregistration.k8s.io/v1beta1" in api::admissionregistration::v1beta1 {
    mutating_admission_policies(): MutatingAdmissionPolicy if k8s_if_ge_1_34,
    mutating_admission_policy_bindings(): MutatingAdmissionPolicyBinding if k8s_if_ge_1_34,
    validating_admission_policies(): ValidatingAdmissionPolicy if k8s_if_le_1_33,
    validating_admission_policy_bindings(): ValidatingAdmissionPolicyBinding if k8s_if_le_1_33,
});
group!(apiextensions_v1: ApiextensionsV1 = "apiextensions.k8s.io/v1" in apiextensions_apiserver::pkg::apis::apiextensions::v1 {
    custom_resource_definitions(): CustomResourceDefinition,
});
group!(apiregistration_v1: ApiregistrationV1 = "apiregistration.k8s.io/v1" in kube_aggregator::pkg::apis::apiregistration::v1 {
    api_services(): APIService,
});
group!(apiserverinternal_v1alpha1: ApiserverinternalV1alpha1 = "internal.apiserver.k8s.io/v1alpha1" in api::apiserverinternal::v1alpha1 {
    storage_versions(): StorageVersion,
});
group!(apps_v1: AppsV1 = "apps/v1" in api::apps::v1 {
    controller_revisions(namespace): ControllerRevision,
    daemon_sets(namespace): DaemonSet,
    deployments(namespace): Deployment,
    replica_sets(namespace): ReplicaSet,
    stateful_sets(namespace): StatefulSet,
});
group!(authentication_v1: AuthenticationV1 = "authentication.k8s.io/v1" in api::authentication::v1 {
    self_subject_reviews(): SelfSubjectReview,
    token_reviews(): TokenReview,
});
group!(authorization_v1: AuthorizationV1 = "authorization.k8s.io/v1" in api::authorization::v1 {
    local_subject_access_reviews(namespace): LocalSubjectAccessReview,
    self_subject_access_reviews(): SelfSubjectAccessReview,
    self_subject_rules_reviews(): SelfSubjectRulesReview,
    subject_access_reviews(): SubjectAccessReview,
});
group!(autoscaling_v1: AutoscalingV1 = "autoscaling/v1" in api::autoscaling::v1 {
    horizontal_pod_autoscalers(namespace): HorizontalPodAutoscaler,
});
group!(autoscaling_v2: AutoscalingV2 = "autoscaling/v2" in api::autoscaling::v2 {
    horizontal_pod_autoscalers(namespace): HorizontalPodAutoscaler,
});
group!(batch_v1: BatchV1 = "batch/v1" in api::batch::v1 {
    cron_jobs(namespace): CronJob,
    jobs(namespace): Job,
});
group!(certificates_v1: CertificatesV1 = "certificates.k8s.io/v1" in api::certificates::v1 {
    certificate_signing_requests(): CertificateSigningRequest,
    cluster_trust_bundles(): ClusterTrustBundle if k8s_if_ge_1_37,
    pod_certificate_requests(namespace): PodCertificateRequest if k8s_if_ge_1_37,
});
group!(certificates_v1alpha1: CertificatesV1alpha1 = "certificates.k8s.io/v1alpha1" in api::certificates::v1alpha1 {
    cluster_trust_bundles(): ClusterTrustBundle if k8s_if_le_1_36,
    pod_certificate_requests(namespace): PodCertificateRequest if k8s_if_ge_1_34 k8s_if_le_1_34,
});
group!(certificates_v1beta1: CertificatesV1beta1 = "certificates.k8s.io/v1beta1" in api::certificates::v1beta1 {
    cluster_trust_bundles(): ClusterTrustBundle,
    pod_certificate_requests(namespace): PodCertificateRequest if k8s_if_ge_1_35,
});
group!(coordination_v1: CoordinationV1 = "coordination.k8s.io/v1" in api::coordination::v1 {
    leases(namespace): Lease,
});
group!(coordination_v1alpha2: CoordinationV1alpha2 = "coordination.k8s.io/v1alpha2" in api::coordination::v1alpha2 {
    lease_candidates(namespace): LeaseCandidate,
});
group!(coordination_v1beta1: CoordinationV1beta1 = "coordination.k8s.io/v1beta1" in api::coordination::v1beta1 {
    lease_candidates(namespace): LeaseCandidate,
});
group!(core_v1: CoreV1 = "v1" in api::core::v1 {
    bindings(namespace): Binding,
    component_statuses(): ComponentStatus,
    config_maps(namespace): ConfigMap,
    endpoints(namespace): Endpoints,
    events(namespace): Event,
    limit_ranges(namespace): LimitRange,
    namespaces(): Namespace,
    nodes(): Node,
    persistent_volumes(): PersistentVolume,
    persistent_volume_claims(namespace): PersistentVolumeClaim,
    pods(namespace): Pod,
    pod_templates(namespace): PodTemplate,
    replication_controllers(namespace): ReplicationController,
    resource_quotas(namespace): ResourceQuota,
    secrets(namespace): Secret,
    services(namespace): Service,
    service_accounts(namespace): ServiceAccount,
});
group!(discovery_v1: DiscoveryV1 = "discovery.k8s.io/v1" in api::discovery::v1 {
    endpoint_slices(namespace): EndpointSlice,
});
group!(events_v1: EventsV1 = "events.k8s.io/v1" in api::events::v1 {
    events(namespace): Event,
});
group!(flowcontrol_v1: FlowcontrolV1 = "flowcontrol.apiserver.k8s.io/v1" in api::flowcontrol::v1 {
    flow_schemas(): FlowSchema,
    priority_level_configurations(): PriorityLevelConfiguration,
});
group!(lifecycle_v1alpha1: LifecycleV1alpha1 = "lifecycle.k8s.io/v1alpha1" in api::lifecycle::v1alpha1 {
    evictions(namespace): Eviction if k8s_if_ge_1_37,
    eviction_requests(namespace): EvictionRequest if k8s_if_ge_1_37,
});
group!(networking_v1: NetworkingV1 = "networking.k8s.io/v1" in api::networking::v1 {
    ip_addresses(): IPAddress,
    ingresses(namespace): Ingress,
    ingress_classes(): IngressClass,
    network_policies(namespace): NetworkPolicy,
    service_cidrs(): ServiceCIDR,
});
group!(networking_v1beta1: NetworkingV1beta1 = "networking.k8s.io/v1beta1" in api::networking::v1beta1 {
    ip_addresses(): IPAddress if k8s_if_le_1_36,
    service_cidrs(): ServiceCIDR if k8s_if_le_1_36,
});
group!(node_v1: NodeV1 = "node.k8s.io/v1" in api::node::v1 {
    runtime_classes(): RuntimeClass,
});
group!(policy_v1: PolicyV1 = "policy/v1" in api::policy::v1 {
    pod_disruption_budgets(namespace): PodDisruptionBudget,
});
group!(rbac_v1: RbacV1 = "rbac.authorization.k8s.io/v1" in api::rbac::v1 {
    cluster_roles(): ClusterRole,
    cluster_role_bindings(): ClusterRoleBinding,
    roles(namespace): Role,
    role_bindings(namespace): RoleBinding,
});
group!(resource_v1: ResourceV1 = "resource.k8s.io/v1" in api::resource::v1 {
    device_classes(): DeviceClass if k8s_if_ge_1_34,
    device_taint_rules(): DeviceTaintRule if k8s_if_ge_1_37,
    resource_claims(namespace): ResourceClaim if k8s_if_ge_1_34,
    resource_claim_templates(namespace): ResourceClaimTemplate if k8s_if_ge_1_34,
    resource_slices(): ResourceSlice if k8s_if_ge_1_34,
});
group!(resource_v1alpha3: ResourceV1alpha3 = "resource.k8s.io/v1alpha3" in api::resource::v1alpha3 {
    device_classes(): DeviceClass if k8s_if_le_1_33,
    device_taint_rules(): DeviceTaintRule,
    resource_claims(namespace): ResourceClaim if k8s_if_le_1_33,
    resource_claim_templates(namespace): ResourceClaimTemplate if k8s_if_le_1_33,
    resource_pool_status_requests(): ResourcePoolStatusRequest if k8s_if_ge_1_36,
    resource_slices(): ResourceSlice if k8s_if_le_1_33,
});
group!(resource_v1beta1: ResourceV1beta1 = "resource.k8s.io/v1beta1" in api::resource::v1beta1 {
    device_classes(): DeviceClass,
    resource_claims(namespace): ResourceClaim,
    resource_claim_templates(namespace): ResourceClaimTemplate,
    resource_slices(): ResourceSlice,
});
group!(resource_v1beta2: ResourceV1beta2 = "resource.k8s.io/v1beta2" in api::resource::v1beta2 {
    device_classes(): DeviceClass,
    device_taint_rules(): DeviceTaintRule if k8s_if_ge_1_36,
    resource_claims(namespace): ResourceClaim,
    resource_claim_templates(namespace): ResourceClaimTemplate,
    resource_slices(): ResourceSlice,
});
group!(scheduling_v1: SchedulingV1 = "scheduling.k8s.io/v1" in api::scheduling::v1 {
    priority_classes(): PriorityClass,
});
group!(scheduling_v1alpha1: SchedulingV1alpha1 = "scheduling.k8s.io/v1alpha1" in api::scheduling::v1alpha1 {
    workloads(namespace): Workload if k8s_if_ge_1_35 k8s_if_le_1_35,
});
group!(scheduling_v1alpha2: SchedulingV1alpha2 = "scheduling.k8s.io/v1alpha2" in api::scheduling::v1alpha2 {
    pod_groups(namespace): PodGroup if k8s_if_ge_1_36 k8s_if_le_1_36,
    workloads(namespace): Workload if k8s_if_ge_1_36 k8s_if_le_1_36,
});
group!(scheduling_v1alpha3: SchedulingV1alpha3 = "scheduling.k8s.io/v1alpha3" in api::scheduling::v1alpha3 {
    composite_pod_groups(namespace): CompositePodGroup if k8s_if_ge_1_37,
    pod_groups(namespace): PodGroup if k8s_if_ge_1_37,
    workloads(namespace): Workload if k8s_if_ge_1_37,
});
group!(scheduling_v1beta1: SchedulingV1beta1 = "scheduling.k8s.io/v1beta1" in api::scheduling::v1beta1 {
    pod_groups(namespace): PodGroup if k8s_if_ge_1_37,
    workloads(namespace): Workload if k8s_if_ge_1_37,
});
group!(storage_v1: StorageV1 = "storage.k8s.io/v1" in api::storage::v1 {
    csi_drivers(): CSIDriver,
    csi_nodes(): CSINode,
    csi_storage_capacities(namespace): CSIStorageCapacity,
    storage_classes(): StorageClass,
    volume_attachments(): VolumeAttachment,
    volume_attributes_classes(): VolumeAttributesClass if k8s_if_ge_1_34,
});
group!(storage_v1alpha1: StorageV1alpha1 = "storage.k8s.io/v1alpha1" in api::storage::v1alpha1 {
    volume_attributes_classes(): VolumeAttributesClass if k8s_if_le_1_34,
});
group!(storage_v1beta1: StorageV1beta1 = "storage.k8s.io/v1beta1" in api::storage::v1beta1 {
    volume_attributes_classes(): VolumeAttributesClass if k8s_if_le_1_36,
});
group!(storagemigration_v1: StoragemigrationV1 = "storagemigration.k8s.io/v1" in api::storagemigration::v1 {
    storage_version_migrations(): StorageVersionMigration if k8s_if_ge_1_37,
});
group!(storagemigration_v1alpha1: StoragemigrationV1alpha1 = "storagemigration.k8s.io/v1alpha1" in api::storagemigration::v1alpha1 {
    storage_version_migrations(): StorageVersionMigration if k8s_if_le_1_34,
});
group!(storagemigration_v1beta1: StoragemigrationV1beta1 = "storagemigration.k8s.io/v1beta1" in api::storagemigration::v1beta1 {
    storage_version_migrations(): StorageVersionMigration if k8s_if_ge_1_35,
});
