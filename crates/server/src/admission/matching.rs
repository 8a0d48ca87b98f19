//! Which requests a webhook, a policy or a binding is about.

use skeg_core::selector::LabelSelector;
use skeg_core::{Status, Value};

use super::Attributes;
use crate::Result;
use crate::registry::{NAMESPACES, Served};

pub(super) struct Criteria {
    /// Absent where every resource is meant.
    rules: Option<Vec<Value>>,
    exclusions: Vec<Value>,
    /// Whether a rule for one version of a resource also covers its other versions.
    is_equivalent: bool,
    namespaces: Selector,
    objects: Selector,
}

/// A label selector as stored.
pub(super) struct Selector(Result<LabelSelector, String>);

impl Selector {
    pub(super) fn new(selector: &Value) -> Self {
        Self(LabelSelector::from_value(selector).map_err(|error| error.to_string()))
    }

    pub(super) fn get(&self) -> Result<&LabelSelector> {
        self.0.as_ref().map_err(Status::internal)
    }
}

impl Criteria {
    pub(super) fn of_webhook(webhook: &Value) -> Self {
        Self { rules: Some(webhook["rules"].items().to_vec()), ..Self::of_resources(webhook) }
    }

    /// From `matchConstraints` or `matchResources`.
    pub(super) fn of_resources(criteria: &Value) -> Self {
        Self {
            rules: Some(criteria["resourceRules"].items().to_vec()).filter(|rules| !rules.is_empty()),
            exclusions: criteria["excludeResourceRules"].items().to_vec(),
            is_equivalent: criteria["matchPolicy"] != "Exact",
            namespaces: Selector::new(&criteria["namespaceSelector"]),
            objects: Selector::new(&criteria["objectSelector"]),
        }
    }

    /// If the request is meant, the version of its resource that the rules name.
    pub(super) fn select(&self, attributes: &Attributes<'_>, object: &Value) -> Result<Option<Served>> {
        let version = match &self.rules {
            Some(rules) => self.version_in(rules, attributes),
            None => Some(attributes.served.clone()),
        };
        let is_meant = version.is_some()
            && self.version_in(&self.exclusions, attributes).is_none()
            && self.selects_object(attributes, object)?
            && self.selects_namespace(attributes, object)?;
        Ok(version.filter(|_| is_meant))
    }

    fn version_in(&self, rules: &[Value], attributes: &Attributes<'_>) -> Option<Served> {
        let Attributes { served, subresource, .. } = *attributes;
        let covering = || rules.iter().filter(|rule| covers(rule, attributes));
        if covering().any(|rule| names_version(rule, served)) {
            return Some(served.clone());
        }
        let has_subresource =
            |other: &Served| subresource.is_empty() || other.api.subresources.iter().any(|it| it.name == subresource);
        covering().filter(|_| self.is_equivalent).find_map(|rule| {
            Served::all(&served.collection).find(|other| names_version(rule, other) && has_subresource(other))
        })
    }

    fn selects_object(&self, attributes: &Attributes<'_>, object: &Value) -> Result<bool> {
        let selector = self.objects.get()?;
        let selects = |object: &Value| !object.is_null() && selector.matches_labels(object.at("metadata.labels"));
        Ok(selects(object) || selects(attributes.old))
    }

    fn selects_namespace(&self, attributes: &Attributes<'_>, object: &Value) -> Result<bool> {
        let selector = self.namespaces.get()?;
        if attributes.served.is(NAMESPACES) {
            let is_written = attributes.subresource.is_empty() && !attributes.is_delete();
            return Ok(selector.matches_labels(if is_written { object } else { attributes.old }.at("metadata.labels")));
        }
        if selector.is_empty() || attributes.namespace.is_empty() {
            return Ok(true);
        }
        let record = attributes.namespace_record()?;
        let namespace = attributes.cluster.registry.known(NAMESPACES).peek(record.bytes());
        Ok(selector.matches(|key| namespace.label(key)))
    }
}

fn lists(patterns: &Value, wanted: &str) -> bool {
    patterns.items().iter().any(|pattern| fits(pattern.text(), wanted))
}

fn fits(pattern: &str, wanted: &str) -> bool {
    pattern == "*" || pattern == wanted
}

fn names_version(rule: &Value, served: &Served) -> bool {
    lists(&rule["apiGroups"], &served.api.gvk.group) && lists(&rule["apiVersions"], &served.api.gvk.version)
}

/// Whether `rule` is about the request, whatever its group and version.
fn covers(rule: &Value, attributes: &Attributes<'_>) -> bool {
    let api = &attributes.served.api;
    let names_resource = |pattern: &Value| {
        let (resource, subresource) = pattern.text().split_once('/').unwrap_or((pattern.text(), ""));
        fits(resource, &api.plural) && fits(subresource, attributes.subresource)
    };
    let names = rule["resourceNames"].items();
    rule["resources"].items().iter().any(names_resource)
        && lists(&rule["operations"], attributes.operation.name())
        && rule["scope"] != if api.namespaced { "Cluster" } else { "Namespaced" }
        && (names.is_empty() || names.iter().any(|name| name.text() == attributes.name))
}
