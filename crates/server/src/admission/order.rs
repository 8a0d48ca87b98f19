//! The plugins that Kubernetes has, and which of them run.

use std::fmt;

use self::Presence::{Missing, Off, On};
use super::plugins::{accounts, certificates, classes, limits, nodes, priority, quota, runtime, security, storage};
use super::{Plugin, Step, lifecycle};

enum Presence {
    /// Runs unless it is disabled.
    On(Step),
    /// Runs if it is enabled.
    Off(Step),
    Missing,
}

/// AlwaysAdmit, and the plugins whose feature gate is off in 1.34.
const INERT: Step = Step::Plugin(Plugin { concerns: |_| false, mutate: None, validate: None });

/// In the order in which they run.
static PLUGINS: &[(&str, Presence)] = &[
    ("AlwaysAdmit", Off(INERT)),
    ("NamespaceAutoProvision", Missing),
    ("NamespaceLifecycle", On(Step::Plugin(lifecycle::PLUGIN))),
    ("NamespaceExists", Missing),
    ("LimitPodHardAntiAffinityTopology", Missing),
    ("LimitRanger", On(Step::Plugin(limits::PLUGIN))),
    ("ServiceAccount", On(Step::Plugin(accounts::PLUGIN))),
    ("NodeRestriction", Missing),
    ("TaintNodesByCondition", On(Step::Plugin(nodes::TAINT))),
    ("AlwaysPullImages", Missing),
    ("ImagePolicyWebhook", Missing),
    ("PodSecurity", On(Step::Plugin(security::PLUGIN))),
    ("PodNodeSelector", Missing),
    ("Priority", On(Step::Plugin(priority::PLUGIN))),
    ("DefaultTolerationSeconds", On(Step::Plugin(nodes::TOLERATIONS))),
    ("PodTolerationRestriction", Missing),
    ("EventRateLimit", Missing),
    ("ExtendedResourceToleration", Missing),
    ("DefaultStorageClass", On(Step::Plugin(classes::STORAGE))),
    ("StorageObjectInUseProtection", On(Step::Plugin(storage::PROTECTION))),
    ("OwnerReferencesPermissionEnforcement", Missing),
    ("PersistentVolumeClaimResize", On(Step::Plugin(storage::RESIZE))),
    ("RuntimeClass", On(Step::Plugin(runtime::PLUGIN))),
    ("CertificateApproval", On(Step::Plugin(certificates::APPROVAL))),
    ("CertificateSigning", On(Step::Plugin(certificates::SIGNING))),
    ("ClusterTrustBundleAttest", On(INERT)),
    ("CertificateSubjectRestriction", On(Step::Plugin(certificates::SUBJECT_RESTRICTION))),
    ("DefaultIngressClass", On(Step::Plugin(classes::INGRESS))),
    ("DenyServiceExternalIPs", Missing),
    ("PodTopologyLabels", On(INERT)),
    ("MutatingAdmissionPolicy", On(INERT)),
    ("MutatingAdmissionWebhook", On(Step::MutatingWebhooks)),
    ("ValidatingAdmissionPolicy", On(Step::ValidatingPolicies)),
    ("ValidatingAdmissionWebhook", On(Step::ValidatingWebhooks)),
    ("ResourceQuota", On(Step::Plugin(quota::PLUGIN))),
    ("AlwaysDeny", Missing),
];

/// The admission plugins that run. The default is kube-apiserver's.
#[derive(Clone)]
pub struct AdmissionPlugins {
    names: Vec<&'static str>,
    steps: Vec<&'static Step>,
}

/// Why a choice of admission plugins cannot be followed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum AdmissionPluginsError {
    /// Kubernetes has no plugin of this name.
    #[error("the admission plugin {0:?} is unknown")]
    Unknown(String),
    /// The plugin is to be enabled, and only Kubernetes has it.
    #[error("the admission plugin {0} cannot be enabled: skeg does not implement it")]
    Unimplemented(String),
    /// The plugin is in both lists.
    #[error("the admission plugin {0} is both enabled and disabled")]
    Contradictory(String),
}

impl AdmissionPlugins {
    /// The default plugins, with those in `enable` and without those in `disable`. The lists' order does not matter.
    pub fn new(enable: &[impl AsRef<str>], disable: &[impl AsRef<str>]) -> Result<Self, AdmissionPluginsError> {
        let (enable, disable) = (named(enable), named(disable));
        for name in enable.iter().chain(&disable).copied() {
            match (PLUGINS.iter().find(|(known, _)| *known == name), enable.contains(&name)) {
                (None, _) => return Err(AdmissionPluginsError::Unknown(name.into())),
                (_, true) if disable.contains(&name) => return Err(AdmissionPluginsError::Contradictory(name.into())),
                (Some((_, Missing)), true) => return Err(AdmissionPluginsError::Unimplemented(name.into())),
                _ => {}
            }
        }
        Ok(Self::select(&enable, &disable))
    }

    fn select(enable: &[&str], disable: &[&str]) -> Self {
        let chosen = PLUGINS.iter().filter_map(|(name, presence)| match presence {
            On(step) if !disable.contains(name) => Some((*name, step)),
            Off(step) if enable.contains(name) => Some((*name, step)),
            _ => None,
        });
        let (names, steps) = chosen.unzip();
        Self { names, steps }
    }

    pub(super) fn steps(&self) -> &[&'static Step] {
        &self.steps
    }
}

/// A flag with no value gives one empty name.
fn named(list: &[impl AsRef<str>]) -> Vec<&str> {
    list.iter().map(AsRef::as_ref).filter(|name| !name.is_empty()).collect()
}

impl Default for AdmissionPlugins {
    fn default() -> Self {
        Self::select(&[], &[])
    }
}

impl fmt::Debug for AdmissionPlugins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.names.fmt(f)
    }
}
