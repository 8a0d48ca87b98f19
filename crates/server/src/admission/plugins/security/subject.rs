//! The Pod that is being judged, and how its parts are named in a refusal.

use std::collections::BTreeSet;

use skeg_core::Value;

use crate::admission::plugins::containers;

pub(super) struct Subject<'a> {
    pub(super) pod: &'a Value,
    /// The minor release whose standards hold.
    pub(super) version: u32,
    /// Whether the restricted checks run too, which replace some baseline ones.
    pub(super) is_restricted: bool,
}

impl Subject<'_> {
    pub(super) fn spec(&self) -> &Value {
        &self.pod["spec"]
    }

    pub(super) fn containers(&self) -> impl Iterator<Item = &Value> + Clone {
        containers(self.spec())
    }

    /// The Pod's own security context and that of each container.
    pub(super) fn contexts(&self) -> impl Iterator<Item = &Value> {
        [self.spec()].into_iter().chain(self.containers()).map(|holder| &holder["securityContext"])
    }

    /// Such as `containers "a", "b"`, if any `offends`.
    pub(super) fn containers_where(&self, offends: impl Fn(&Value) -> bool) -> Option<String> {
        listed(
            "container",
            self.containers().filter(|container| offends(container)).map(|container| &container["name"]),
        )
    }

    /// Such as `pod and container "a"`, if the value at `path` in any security context `offends`.
    pub(super) fn setters(&self, path: &str, offends: impl Fn(&Value) -> bool) -> Option<String> {
        let offends = |holder: &Value| offends(holder["securityContext"].at(path));
        joined(" and ", [offends(self.spec()).then(|| "pod".into()), self.containers_where(offends)])
    }

    /// Since 1.25, what only Linux has is not asked of a Pod for Windows.
    pub(super) fn needs_linux_settings(&self, since: u32) -> bool {
        self.version >= since && !(self.version >= 25 && self.spec().at("os.name") == "windows")
    }
}

/// Such as `volume "a"` or `volumes "a", "b"`, unless there are no `values`.
pub(super) fn listed<'a>(noun: &str, values: impl IntoIterator<Item = &'a Value>) -> Option<String> {
    let values = Vec::from_iter(values.into_iter().map(Value::to_string));
    (!values.is_empty()).then(|| format!("{noun}{} {}", if values.len() == 1 { "" } else { "s" }, values.join(", ")))
}

/// Each of `values` once, in the order of their text.
pub(super) fn distinct<'a>(values: impl IntoIterator<Item = &'a Value>) -> Vec<&'a Value> {
    let mut seen = BTreeSet::new();
    let mut values = Vec::from_iter(values.into_iter().filter(|value| seen.insert(value.to_string())));
    values.sort_by_cached_key(|value| value.to_string());
    values
}

/// Such as `"a", "b"`.
pub(super) fn quoted<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
    Vec::from_iter(distinct(values).into_iter().map(Value::to_string)).join(", ")
}

/// Those of `parts` that there are, if any.
pub(super) fn joined(separator: &str, parts: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    Some(Vec::from_iter(parts.into_iter().flatten()).join(separator)).filter(|text| !text.is_empty())
}

/// The verb for a list that [`listed`] made.
pub(super) fn uses(list: &str) -> &'static str {
    if list.contains("\", \"") { "use" } else { "uses" }
}
