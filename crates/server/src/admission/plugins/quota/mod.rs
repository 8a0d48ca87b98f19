//! ResourceQuota: a write may not take a namespace past a quota.
//!
//! Kubernetes enforces a quota's `status`, which kube-controller-manager keeps. Where nothing has written one, a server
//! that runs its own controllers enforces the `spec` by counting what is in the store. Either way the quota is written
//! in the object's transaction, so racing writes cannot both take the last of it.

mod scopes;
mod tally;
mod usage;

use skeg_core::Value;
use skeg_kinds::amount;
use skeg_store::{Guard, Revision, Transaction};

pub(crate) use self::tally::Tallies;
use self::usage::Usage;
use crate::admission::{Attributes, Plugin};
use crate::registry::{Known, PODS};
use crate::{Controllers, Result};

const QUOTAS: Known = Known("v1", "resourcequotas");

pub(crate) const PLUGIN: Plugin = Plugin {
    concerns: |attributes| {
        let can_grow = attributes.is_create() || (!attributes.is_delete() && usage::has_amounts(attributes.served));
        can_grow && !attributes.namespace.is_empty() && matches!(attributes.subresource, "" | "resize")
    },
    mutate: None,
    validate: Some(|attributes, object, transaction| {
        let mut quotas = attributes.find_all(QUOTAS, |_| true)?.into_iter();
        quotas.try_for_each(|quota| charge(attributes, object, quota, transaction))
    }),
};

fn charge(attributes: &Attributes<'_>, object: &Value, mut quota: Value, transaction: &mut Transaction) -> Result<()> {
    let is_counted_here =
        quota.at("status.hard").is_null() && attributes.cluster.config.controllers == Controllers::All;
    let hard = quota.at(if is_counted_here { "spec.hard" } else { "status.hard" }).clone();
    let refuse = |why: String| Err(attributes.forbidden(object, why));
    if let Some(unspecified) = unspecified(attributes, object, &quota, &hard) {
        return refuse(format!("failed quota: {}: must specify {unspecified}", quota.name()));
    }
    let (before, mut requested) = (share(attributes, &quota, attributes.old), share(attributes, &quota, object));
    requested.retain(|name, wanted| {
        *wanted = *wanted - before.get(name).copied().unwrap_or_default();
        hard.get(name).is_some() && wanted.sign() > 0
    });
    if requested.is_empty() {
        return Ok(());
    }
    let used = if is_counted_here { count(attributes, &quota, &requested)? } else { recorded(&quota) };
    let unknown = Vec::from_iter(requested.keys().filter(|name| !used.contains_key(*name)).cloned());
    if !unknown.is_empty() {
        return refuse(format!("status unknown for quota: {}, resources: {}", quota.name(), unknown.join(",")));
    }
    let exceeded =
        Vec::from_iter(requested.keys().filter(|name| used[*name] + requested[*name] > amount(&hard[name.as_str()])));
    if !exceeded.is_empty() {
        let list = |of: &dyn Fn(&str) -> _| {
            Vec::from_iter(exceeded.iter().map(|name| format!("{name}={}", of(name)))).join(",")
        };
        let (requested, used, limited) =
            (list(&|name| requested[name]), list(&|name| used[name]), list(&|name| amount(&hard[name])));
        return refuse(format!(
            "exceeded quota: {}, requested: {requested}, used: {used}, limited: {limited}",
            quota.name()
        ));
    }

    if !is_counted_here {
        quota
            .make_at("status.used")
            .make_map()
            .extend(requested.iter().map(|(name, more)| (name.as_str(), (used[name] + *more).to_string())));
    }
    let quotas = attributes.cluster.registry.known(QUOTAS);
    let key = quotas.collection.key(attributes.namespace, quota.name());
    transaction.guards.push(Guard::At(key.clone(), Revision(quota.resource_version().parse().unwrap_or(0))));
    transaction.writes.push((key, Some(skeg_codec::pack(&quota, quotas.layout(), ""))));
    Ok(())
}

/// What `object`, which may be null, counts for in `quota`.
fn share(attributes: &Attributes<'_>, quota: &Value, object: &Value) -> Usage {
    let counts = !object.is_null() && scopes::cover(quota, attributes.served, object);
    if counts { usage::of(attributes.served, object) } else { Usage::new() }
}

fn recorded(quota: &Value) -> Usage {
    quota.at("status.used").members().iter().map(|(name, used)| (name.to_string(), amount(used))).collect()
}

/// What the stored objects of the request's resource use, with at least the names in `wanted`.
fn count(attributes: &Attributes<'_>, quota: &Value, wanted: &Usage) -> Result<Usage> {
    let nothing = wanted.keys().map(|name| (name.clone(), Default::default()));
    Ok(nothing.chain(attributes.cluster.admission.tallies.used(attributes, quota)?).collect())
}

/// Under a quota on CPU or memory, every container has to say what it needs.
fn unspecified(attributes: &Attributes<'_>, pod: &Value, quota: &Value, hard: &Value) -> Option<String> {
    let spec = &pod["spec"];
    let is_judged =
        attributes.creates(PODS) && spec["resources"].is_zero() && scopes::cover(quota, attributes.served, pod);
    let missing = hard.members().keys().filter(|_| is_judged).filter_map(|name| {
        let (side, resource) = name.split_once('.').unwrap_or(("requests", name));
        let silent = super::containers(spec).filter(|container| container["resources"][side][resource].is_null());
        let mut silent = Vec::from_iter(silent.map(|container| container["name"].text()));
        silent.sort_unstable();
        (matches!(resource, "cpu" | "memory") && !silent.is_empty())
            .then(|| format!("{name} for: {}", silent.join(",")))
    });
    Some(Vec::from_iter(missing).join("; ")).filter(|text| !text.is_empty())
}
