//! What stands between a write and the store: built-in plugins, webhooks and validating policies.

mod attributes;
mod authorizer;
mod compiled;
mod expression;
mod hooks;
mod lifecycle;
mod matching;
mod order;
mod plugins;
mod policies;
mod view;
mod webhooks;

use std::sync::{Arc, OnceLock, Weak};

use skeg_core::Value;
use skeg_store::Transaction;

pub(crate) use attributes::{Attributes, Caller, Operation};
pub(crate) use compiled::Compiled;
pub use order::{AdmissionPlugins, AdmissionPluginsError};
pub(crate) use policies::check_parameter_access;

use self::policies::Policies;
use self::webhooks::Webhooks;
use crate::cluster::Cluster;
use crate::registry::Registry;
use crate::{Extensions, Result};

/// A plugin that decides from the store alone.
pub(crate) struct Plugin {
    /// Whether either function is to run for a request. It is asked about every write.
    pub(crate) concerns: fn(&Attributes<'_>) -> bool,
    /// Runs before the kind's rules, and again if a webhook changes the object. Nothing prunes or defaults its edits.
    pub(crate) mutate: Option<fn(&Attributes<'_>, &mut Value) -> Result<()>>,
    /// Sees the object as it will be stored. What it adds to the transaction is committed with the object or not at
    /// all, and a guard that fails starts the write over.
    pub(crate) validate: Option<Validate>,
}

type Validate = fn(&Attributes<'_>, &Value, &mut Transaction) -> Result<()>;

/// One link of the chain.
enum Step {
    Plugin(Plugin),
    MutatingWebhooks,
    ValidatingPolicies,
    ValidatingWebhooks,
}

/// The state of one server's admission.
pub(crate) struct Chain {
    /// Set once the chain is in force.
    cluster: OnceLock<Weak<Cluster>>,
    webhooks: Webhooks,
    policies: Policies,
    tallies: plugins::quota::Tallies,
}

impl Chain {
    pub(crate) fn new(registry: &Registry) -> Self {
        Self {
            cluster: OnceLock::new(),
            webhooks: Webhooks::new(registry),
            policies: Policies::new(registry),
            tallies: Default::default(),
        }
    }
}

/// Until this call everything is admitted, so that nothing a user has stored can keep the server from starting.
pub(crate) fn enforce(cluster: &Arc<Cluster>) {
    cluster.admission.cluster.get_or_init(|| Arc::downgrade(cluster));
}

fn steps(cluster: &Cluster) -> &[&'static Step] {
    if cluster.admission.cluster.get().is_some() { cluster.config.admission_plugins.steps() } else { &[] }
}

fn has_hooks(cluster: &Cluster) -> bool {
    let Extensions { kinds, hooks } = &cluster.config.extensions;
    !(kinds.is_empty() && hooks.is_empty()) && cluster.admission.cluster.get().is_some()
}

/// Lets each step change or refuse `object`, which is null in a delete.
pub(crate) async fn mutate(attributes: &Attributes<'_>, object: &mut Value) -> Result<()> {
    let (cluster, steps) = (attributes.cluster, steps(attributes.cluster));
    let plugins = |object: &mut Value| {
        steps.iter().try_for_each(|step| match step {
            Step::Plugin(Plugin { concerns, mutate: Some(mutate), .. }) if concerns(attributes) => {
                mutate(attributes, object)
            }
            _ => Ok(()),
        })
    };
    plugins(object)?;
    if has_hooks(cluster) {
        Box::pin(hooks::mutate(attributes, object)).await?;
    }
    // No plugin that mutates comes after the webhooks.
    if steps.iter().any(|step| matches!(step, Step::MutatingWebhooks)) {
        let configurations = cluster.admission.webhooks.mutating.get(cluster)?;
        if !configurations.is_empty() {
            Box::pin(webhooks::mutate(&configurations, attributes, object, plugins)).await?;
        }
    }
    Ok(())
}

/// Lets each step refuse `object`, which is null in a delete.
pub(crate) async fn validate(attributes: &Attributes<'_>, object: &Value, transaction: &mut Transaction) -> Result<()> {
    let cluster = attributes.cluster;
    for step in steps(cluster) {
        match step {
            Step::Plugin(Plugin { concerns, validate: Some(validate), .. }) if concerns(attributes) => {
                validate(attributes, object, transaction)?;
            }
            Step::Plugin(_) | Step::MutatingWebhooks => {}
            Step::ValidatingPolicies => {
                let bindings = cluster.admission.policies.bindings.get(cluster)?;
                if !bindings.is_empty() {
                    Box::pin(policies::validate(&bindings, attributes, object)).await?;
                }
            }
            Step::ValidatingWebhooks => {
                let configurations = cluster.admission.webhooks.validating.get(cluster)?;
                if !configurations.is_empty() {
                    Box::pin(webhooks::validate(&configurations, attributes, object)).await?;
                }
            }
        }
    }
    if has_hooks(cluster) {
        Box::pin(hooks::validate(attributes, object)).await?;
    }
    Ok(())
}

/// Both phases, for a request with no rules of a kind between them.
pub(crate) async fn admit(attributes: &Attributes<'_>, object: &mut Value) -> Result<Transaction> {
    let mut transaction = Transaction::default();
    mutate(attributes, object).await?;
    validate(attributes, object, &mut transaction).await?;
    Ok(transaction)
}
