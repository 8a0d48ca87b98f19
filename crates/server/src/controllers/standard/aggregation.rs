//! A ClusterRole with an `aggregationRule` has the rules of the roles that it selects.

use std::collections::HashSet;

use skeg_core::selector::LabelSelector;
use skeg_core::{Status, Value};
use skeg_store::{Page, Record};

use crate::Result;
use crate::cluster::Cluster;
use crate::controllers::unless_gone;
use crate::registry::CLUSTER_ROLES;
use crate::write::{Change, Write};

pub(super) fn selectors(aggregation_rule: &Value) -> Vec<LabelSelector> {
    aggregation_rule["clusterRoleSelectors"]
        .items()
        .iter()
        .filter_map(|selector| LabelSelector::from_value(selector).ok())
        .collect()
}

pub(super) async fn aggregate(cluster: &Cluster, name: &str) -> Result<()> {
    let roles = cluster.registry.known(CLUSTER_ROLES);
    let Some(record) = cluster.store.get(&roles.collection.key("", name)) else { return Ok(()) };
    let stored = |member| roles.peek(record.bytes()).member(member).unwrap_or_default();
    // Every start comes here for roles that are up to date.
    if gather(cluster, name, &stored("aggregationRule"))? == stored("rules").items() {
        return Ok(());
    }
    let update = |role: &mut Value| {
        if !role["aggregationRule"].is_null() {
            role.set("rules", gather(cluster, name, &role["aggregationRule"])?);
        }
        Ok(())
    };
    let mut write = Write::own(cluster, roles, "", name);
    write.options.manager = "clusterrole-aggregation-controller".into();
    unless_gone(write.run(Change::Edit(&update)).await)
}

fn gather(cluster: &Cluster, name: &str, aggregation_rule: &Value) -> Result<Vec<Value>> {
    let roles = cluster.registry.known(CLUSTER_ROLES);
    let (mut rules, mut seen) = (Vec::new(), HashSet::new());
    for selector in selectors(aggregation_rule) {
        let is_source =
            |other: &Record| other.name() != name && selector.matches(|key| roles.peek(other.bytes()).label(key));
        let sources = cluster.store.list(&roles.collection.scope(""), Page::default(), is_source);
        for source in sources.map_err(Status::internal)?.records {
            let found = roles.peek(source.bytes()).member("rules").unwrap_or_default();
            rules.extend(found.items().iter().filter(|rule| seen.insert((*rule).clone())).cloned());
        }
    }
    Ok(rules)
}
