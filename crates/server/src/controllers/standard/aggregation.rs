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
    let gather = |role: &mut Value| {
        let (mut rules, mut seen) = (Vec::new(), HashSet::new());
        for selector in selectors(&role["aggregationRule"]) {
            let is_source =
                |other: &Record| other.name() != name && selector.matches(|key| roles.peek(other.bytes()).label(key));
            for source in cluster
                .store
                .list(&roles.collection.scope(""), Page::default(), is_source)
                .map_err(Status::internal)?
                .records
            {
                let found = roles.peek(source.bytes()).member("rules").unwrap_or_default();
                rules.extend(found.items().iter().filter(|rule| seen.insert((*rule).clone())).cloned());
            }
        }
        if !role["aggregationRule"].is_null() {
            role.set("rules", rules);
        }
        Ok(())
    };
    let mut write = Write::own(cluster, roles, "", name);
    write.options.manager = "clusterrole-aggregation-controller".into();
    unless_gone(write.run(Change::Edit(&gather)).await)
}
