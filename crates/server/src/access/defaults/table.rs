//! The reader of `policy.txt`, whose first lines give its format.

use skeg_core::{Map, Value, map};

use crate::access::RBAC;

pub(super) const TABLE: &str = include_str!("policy.txt");
pub(super) const AUTOUPDATE: &str = "rbac.authorization.kubernetes.io/autoupdate";

/// One role or binding, not yet decoded.
pub(super) struct Entry {
    pub(super) kind: &'static str,
    pub(super) namespace: &'static str,
    pub(super) name: &'static str,
    /// The role of a binding.
    role: &'static str,
    body: &'static str,
}

pub(super) fn entries() -> Vec<Entry> {
    let mut entries = Vec::new();
    for (heading, body) in TABLE.split("\n\n").skip(1).filter_map(|paragraph| paragraph.split_once('\n')) {
        let (namespace, name) = heading.split_once('/').unwrap_or(("", heading));
        let [role, binding] =
            if namespace.is_empty() { ["ClusterRole", "ClusterRoleBinding"] } else { ["Role", "RoleBinding"] };
        entries.push(Entry { kind: role, namespace, name, role: "", body });
        if let Some(rest) = body.strip_prefix("  bound") {
            let (line, _) = rest.split_once('\n').unwrap_or((rest, ""));
            let (alias, subjects) = line.split_once(" to").unwrap_or_default();
            let own_name = alias.strip_prefix(" as ").unwrap_or(name);
            entries.push(Entry { kind: binding, namespace, name: own_name, role: name, body: subjects });
        }
    }
    entries
}

impl Entry {
    pub(super) fn object(&self, all: &[Self]) -> Value {
        let (annotations, labels) =
            (Map::from_iter([(AUTOUPDATE, "true")]), map! {"kubernetes.io/bootstrapping": "rbac-defaults"});
        let metadata =
            map! {"annotations": annotations, "labels": labels, "name": self.name, "namespace": self.namespace};
        let mut object = map! {"metadata": metadata};
        if let Some(kind) = self.kind.strip_suffix("Binding") {
            object.set("roleRef", map! {"apiGroup": RBAC, "kind": kind, "name": self.role});
            object.set("subjects", Value::from_iter(self.body.split_ascii_whitespace().map(subject)));
            return object;
        }
        if let Some(target) = self.directive("part of ") {
            object.make_at("metadata.labels").make_map().insert(aggregation_label(target), "true");
        }
        if self.directive("gathers ").is_some() {
            let labels = Map::from_iter([(aggregation_label(self.name), "true")]);
            object.set("aggregationRule.clusterRoleSelectors", vec![map! {"matchLabels": labels}]);
        }
        object.set("rules", self.rules(all));
        object
    }

    fn directive(&self, start: &str) -> Option<&'static str> {
        self.body.lines().take(2).find_map(|line| line.trim_start().strip_prefix(start))
    }

    /// An aggregated role's are what its controller would give it.
    fn rules(&self, all: &[Self]) -> Vec<Value> {
        let Some(sources) = self.directive("gathers ") else {
            return self.body.lines().filter_map(|line| line.split_once(" | ")).map(rule).collect();
        };
        let sources = sources.split(' ').filter_map(|name| all.iter().find(|entry| entry.name == name));
        sources.flat_map(|source| source.rules(all)).collect()
    }
}

fn aggregation_label(role: &str) -> String {
    format!("{RBAC}/aggregate-to-{role}")
}

fn subject(text: &str) -> Value {
    match (text.split_once('/'), text.strip_prefix('@')) {
        (Some((namespace, name)), _) => map! {"kind": "ServiceAccount", "name": name, "namespace": namespace},
        (_, Some(group)) => map! {"apiGroup": RBAC, "kind": "Group", "name": group},
        _ => map! {"apiGroup": RBAC, "kind": "User", "name": text},
    }
}

fn rule((verbs, rest): (&str, &str)) -> Value {
    let list =
        |text: &str| Value::from_iter(text.split_ascii_whitespace().map(|word| if word == "core" { "" } else { word }));
    let mut lists = rest.split('|').map(list);
    match (lists.next(), lists.next(), lists.next()) {
        (paths, None, _) => map! {"nonResourceURLs": paths, "verbs": list(verbs)},
        (groups, resources, names) => {
            map! {"apiGroups": groups, "resourceNames": names, "resources": resources, "verbs": list(verbs)}
        }
    }
}
