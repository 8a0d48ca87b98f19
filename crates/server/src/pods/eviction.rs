//! Deleting a Pod only if its disruption budget allows it.

use skeg_core::selector::LabelSelector;
use skeg_core::time::{self, Timestamp};
use skeg_core::{Cause, Reason, Status, Value, map};
use skeg_store::Page;

use crate::cluster::Cluster;
use crate::conditions::set_condition;
use crate::registry::Known;
use crate::reply::Reply;
use crate::request::DeleteOptions;
use crate::routes::Call;
use crate::{Result, write};

const BUDGETS: Known = Known("policy/v1", "poddisruptionbudgets");
/// A budget lists the Pods that it has let go until its controller has seen them leave.
const MAX_DISRUPTED: usize = 2000;

pub(crate) async fn evict(call: &Call<'_>) -> Result<Reply> {
    let Call { cluster, served: pods, target, .. } = *call;
    let (mut eviction, write_options) = call.transient_body("policy/v1", "Eviction")?;
    if eviction.name() != target.name {
        return Err(Status::bad_request("name in URL does not match name in Eviction object"));
    }
    call.admit(&mut eviction, write_options.dry_run).await?;
    let mut options = DeleteOptions::from_value(&eviction["deleteOptions"]).checked()?;
    options.dry_run.extend(write_options.dry_run.then(|| "All".into()));
    let (key, dry_run) = (pods.collection.key(target.namespace, target.name), options.is_dry_run());

    loop {
        let pod = pods.unpack(&cluster.store.get(&key).ok_or_else(|| pods.not_found(target.name))?.into())?;
        write::check_preconditions(pods, &pod, &options)?;
        let budget = budget_of(cluster, &pod)?.filter(|budget| counts_against(&pod, budget));
        if let Some(budget) = &budget {
            let budgets = cluster.registry.known(BUDGETS);
            let key = budgets.collection.key(target.namespace, budget.name());
            write::modify(cluster, budgets, &key, dry_run, |budget| spend(budget, target.name)).await?;
        }
        // A Pod that was judged by its state must still be in it: it may have just become ready.
        let judged = |current: &Value| {
            current.uid() == pod.uid() && (budget.is_some() || current.resource_version() == pod.resource_version())
        };
        let mark = |current: &mut Value| {
            if !judged(current) {
                return Err(pods.conflict(target.name, "the pod changed while it was being evicted"));
            }
            let (reason, message) = ("EvictionByEvictionAPI", "Eviction API: evicting");
            set_condition(
                current,
                map! {"message": message, "reason": reason, "status": "True", "type": "DisruptionTarget"},
            );
            Ok(())
        };
        match write::modify(cluster, pods, &key, dry_run, mark).await {
            Err(status) if status.is(Reason::Conflict) && budget.is_none() => continue,
            other => other?,
        }
        (options.preconditions.uid, options.preconditions.resource_version) = (Some(pod.uid().into()), None);
        return write::delete(cluster, pods, &key, &options, None).await.map(|_| call.done());
    }
}

/// The budget that protects `pod`. None protects one that is not running.
fn budget_of(cluster: &Cluster, pod: &Value) -> Result<Option<Value>> {
    if pod.is_terminating() || matches!(pod.at("status.phase").text(), "Pending" | "Succeeded" | "Failed") {
        return Ok(None);
    }
    let served = cluster.registry.known(BUDGETS);
    let listing = cluster
        .store
        .list(&served.collection.scope(pod.namespace()), Page::default(), |_| true)
        .map_err(Status::internal)?;
    let mut budgets: Vec<_> =
        listing.records.into_iter().map(|record| served.unpack(&record.into())).collect::<Result<_>>()?;
    budgets.retain(|budget| {
        let selector = budget.at("spec.selector");
        !selector.is_null()
            && LabelSelector::from_value(selector).is_ok_and(|it| it.matches_labels(pod.at("metadata.labels")))
    });
    if budgets.len() > 1 {
        let message =
            "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.";
        return Err(Status::unexplained(message));
    }
    Ok(budgets.pop())
}

fn counts_against(pod: &Value, budget: &Value) -> bool {
    let is_ready = pod.at("status.conditions").items().iter().any(|it| it["type"] == "Ready" && it["status"] == "True");
    let (healthy, desired) = (budget.at("status.currentHealthy").int(), budget.at("status.desiredHealthy").int());
    is_ready || !(budget.at("spec.unhealthyPodEvictionPolicy") == "AlwaysAllow" || (healthy >= desired && desired > 0))
}

fn spend(budget: &mut Value, pod: &str) -> Result<()> {
    let (name, status) = (budget.name(), &budget["status"]);
    let refuse = |why: String| {
        let cause = Cause {
            reason: "DisruptionBudget".into(),
            message: format!("The disruption budget {name} {why}"),
            field: String::new(),
        };
        let message = "Cannot evict pod as it would violate the pod's disruption budget.";
        Status::new(Reason::TooManyRequests, message).with_causes([cause])
    };
    let (allowed, observed) = (status["disruptionsAllowed"].int(), status["observedGeneration"].int());
    if observed < budget.generation() {
        return Err(refuse("is still being processed by the server.".into()).retry_after(10));
    } else if status["disruptedPods"].members().len() > MAX_DISRUPTED {
        let why = "DisruptedPods map too big - too many evictions not confirmed by PDB controller";
        return Err(Status::forbidden("policy", "poddisruptionbudget", name, why));
    } else if allowed <= 0 {
        let (desired, healthy) = (status["desiredHealthy"].int(), status["currentHealthy"].int());
        return Err(refuse(format!("needs {desired} healthy pods and has {healthy} currently")));
    }
    budget.set("status.disruptionsAllowed", allowed - 1);
    budget.make_at("status.disruptedPods").make_map().insert(pod, time::format(Timestamp::now()));
    if allowed == 1 {
        let exhausted = map! {"observedGeneration": observed, "reason": "InsufficientPods", "status": "False", "type": "DisruptionAllowed"};
        set_condition(budget, exhausted);
    }
    Ok(())
}
