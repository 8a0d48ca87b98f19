//! What stands between a write and the store: built-in plugins, webhooks and validating policies.

mod attributes;
mod lifecycle;
mod order;

use std::sync::atomic::{AtomicBool, Ordering};

use skeg_core::Value;
use skeg_store::Transaction;

pub(crate) use attributes::{Attributes, Caller, Operation};
pub use order::{AdmissionPlugins, AdmissionPluginsError};

use crate::Result;

/// A plugin that decides from the store alone.
pub(crate) struct Plugin {
    /// Whether either function is to run for a request. It is asked about every write.
    pub(crate) concerns: fn(&Attributes<'_>) -> bool,
    /// Runs before the kind's rules, and again if a webhook changes the object. Nothing prunes or defaults its edits.
    pub(crate) mutate: Option<fn(&Attributes<'_>, &mut Value) -> Result<()>>,
    /// Sees the object as it will be stored. What it adds to the transaction is committed with the object or not at
    /// all, and a guard that fails starts the write over.
    pub(crate) validate: Option<fn(&Attributes<'_>, &Value, &mut Transaction) -> Result<()>>,
}

/// One link of the chain.
enum Step {
    Plugin(Plugin),
}

/// The state of one server's admission.
#[derive(Default)]
pub(crate) struct Chain {
    is_in_force: AtomicBool,
}

impl Chain {
    /// Until this call everything is admitted, so that nothing a user has stored can keep the server from starting.
    pub(crate) fn enforce(&self) {
        self.is_in_force.store(true, Ordering::Relaxed);
    }
}

fn steps<'a>(attributes: &Attributes<'a>) -> &'a [&'static Step] {
    let cluster = attributes.cluster;
    if cluster.admission.is_in_force.load(Ordering::Relaxed) { cluster.config.admission_plugins.steps() } else { &[] }
}

/// Lets each step change or refuse `object`, which is null in a delete.
pub(crate) async fn mutate(attributes: &Attributes<'_>, object: &mut Value) -> Result<()> {
    for step in steps(attributes) {
        match step {
            Step::Plugin(Plugin { concerns, mutate: Some(mutate), .. }) if concerns(attributes) => {
                mutate(attributes, object)?;
            }
            Step::Plugin(_) => {}
        }
    }
    Ok(())
}

/// Lets each step refuse `object`, which is null in a delete.
pub(crate) async fn validate(attributes: &Attributes<'_>, object: &Value, transaction: &mut Transaction) -> Result<()> {
    for step in steps(attributes) {
        match step {
            Step::Plugin(Plugin { concerns, validate: Some(validate), .. }) if concerns(attributes) => {
                validate(attributes, object, transaction)?;
            }
            Step::Plugin(_) => {}
        }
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
