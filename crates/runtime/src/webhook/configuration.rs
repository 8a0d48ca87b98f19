//! The objects that tell an API server about admission webhooks.

use k8s_openapi::api::admissionregistration::v1::{
    MutatingWebhook, MutatingWebhookConfiguration, RuleWithOperations, ValidatingWebhook,
    ValidatingWebhookConfiguration, WebhookClientConfig,
};
use skeg_client::{ObjectMeta, ResourceType};

use super::{Purpose, WRITES, Webhooks};

/// The two kinds of webhook have the same fields, and nothing in common as types.
macro_rules! webhook {
    ($kind:ident, $index:expr, $resource:expr, $operations:expr, $client_config:expr) => {
        $kind {
            // A name must be unique and have three parts.
            name: format!("{}-{}.webhooks.skeg", $resource.plural, $index),
            rules: Some(vec![rule($resource, $operations)]),
            client_config: $client_config,
            admission_review_versions: vec!["v1".into()],
            side_effects: "NoneOnDryRun".into(),
            failure_policy: Some("Fail".into()),
            ..$kind::default()
        }
    };
}

impl Webhooks {
    /// The configuration `name` for the validating webhooks, if there are any. `address` says where a path is served.
    pub fn validating_configuration(
        &self,
        name: &str,
        address: impl Fn(&str) -> WebhookClientConfig,
    ) -> Option<ValidatingWebhookConfiguration> {
        let webhooks = Vec::from_iter(self.hooks.iter().enumerate().filter_map(|(index, hook)| {
            let Purpose::Validating(resource, operations) = &hook.purpose else { return None };
            Some(webhook!(ValidatingWebhook, index, resource, operations, address(&hook.path)))
        }));
        (!webhooks.is_empty())
            .then(|| ValidatingWebhookConfiguration { metadata: named(name), webhooks: Some(webhooks) })
    }

    /// Like [`validating_configuration`](Self::validating_configuration), for the mutating webhooks.
    pub fn mutating_configuration(
        &self,
        name: &str,
        address: impl Fn(&str) -> WebhookClientConfig,
    ) -> Option<MutatingWebhookConfiguration> {
        let webhooks = Vec::from_iter(self.hooks.iter().enumerate().filter_map(|(index, hook)| {
            let Purpose::Mutating(resource) = &hook.purpose else { return None };
            Some(webhook!(MutatingWebhook, index, resource, WRITES, address(&hook.path)))
        }));
        (!webhooks.is_empty()).then(|| MutatingWebhookConfiguration { metadata: named(name), webhooks: Some(webhooks) })
    }
}

fn named(name: &str) -> ObjectMeta {
    ObjectMeta { name: Some(name.into()), ..ObjectMeta::default() }
}

fn rule(resource: &ResourceType, operations: &[&str]) -> RuleWithOperations {
    RuleWithOperations {
        api_groups: Some(vec![resource.gvk.group.to_string()]),
        api_versions: Some(vec![resource.gvk.version.to_string()]),
        resources: Some(vec![resource.plural.to_string()]),
        operations: Some(operations.iter().map(|&operation| operation.into()).collect()),
        scope: None,
    }
}
