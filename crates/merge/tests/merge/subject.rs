//! One object, and the part of a server that managers write to it through.

use skeg_core::time::{SignedDuration, Timestamp};
use skeg_core::{Status, Value, value};
use skeg_merge::{Tracker, Versions, merge_patch};
use skeg_schema::{Schema, builtin, conform, from_openapi};

/// Each write comes one second after the last.
#[derive(Clone)]
pub(crate) struct Subject {
    pub(crate) live: Option<Value>,
    pub(crate) schema: Schema,
    pub(crate) api_version: &'static str,
    pub(crate) subresource: &'static str,
    pub(crate) reset_fields: &'static [&'static str],
    pub(crate) versions: &'static dyn Versions,
    kind: &'static str,
    now: Timestamp,
}

struct NoOtherVersions;

impl Versions for NoOtherVersions {
    fn schema(&self, _: &str) -> Option<&Schema> {
        None
    }

    fn convert(&self, _: &Value, api_version: &str) -> Result<Value, Status> {
        Err(Status::internal(format!("there is no {api_version}")))
    }
}

pub(crate) fn builtin_schema(api_version: &str, kind: &str) -> Schema {
    builtin::kind(api_version, kind).expect("a built-in kind")
}

/// The schema of a custom object whose `spec` has these properties.
pub(crate) fn spec_schema(properties: Value) -> Schema {
    from_openapi(&value!({"type": "object", "properties": {"spec": {"type": "object", "properties": properties}}}))
}

impl Subject {
    pub(crate) fn builtin(api_version: &'static str, kind: &'static str) -> Self {
        Self::new(api_version, kind, builtin_schema(api_version, kind))
    }

    pub(crate) fn config_map() -> Self {
        Self::builtin("v1", "ConfigMap")
    }

    pub(crate) fn custom(spec_properties: Value) -> Self {
        Self::new("example.com/v1", "Widget", spec_schema(spec_properties))
    }

    fn new(api_version: &'static str, kind: &'static str, schema: Schema) -> Self {
        let (versions, now) = (&NoOtherVersions, Timestamp::UNIX_EPOCH);
        Self { live: None, schema, api_version, kind, subresource: "", reset_fields: &[], versions, now }
    }

    fn tracker<'a>(&'a self, manager: &'a str) -> Tracker<'a> {
        let Self { ref schema, api_version, subresource, reset_fields, now, versions, .. } = *self;
        Tracker { schema, api_version, manager, subresource, reset_fields, now, versions }
    }

    pub(crate) fn whole(&self, mut fields: Value) -> Value {
        fields.set("apiVersion", self.api_version);
        fields.set("kind", self.kind);
        fields.set("metadata.name", "a");
        fields
    }

    fn conformed(&self, mut object: Value) -> Value {
        conform(&mut object, &self.schema).expect("an object that fits");
        object
    }

    fn store(&mut self, object: Value) {
        self.live = Some(object);
        self.now += SignedDuration::from_secs(1);
    }

    pub(crate) fn try_apply(&mut self, manager: &str, fields: Value, force: bool) -> Result<(), Status> {
        let object = self.tracker(manager).apply(self.live.as_ref(), self.whole(fields), force)?;
        self.store(self.conformed(object));
        Ok(())
    }

    #[track_caller]
    pub(crate) fn apply(&mut self, manager: &str, fields: Value) {
        self.try_apply(manager, fields, false).expect("no conflict");
    }

    #[track_caller]
    pub(crate) fn force(&mut self, manager: &str, fields: Value) {
        self.try_apply(manager, fields, true).expect("a configuration that fits");
    }

    #[track_caller]
    pub(crate) fn refusal(&mut self, manager: &str, fields: Value) -> Status {
        self.try_apply(manager, fields, false).expect_err("a refusal")
    }

    /// Creates or changes the object with a merge patch.
    pub(crate) fn update(&mut self, manager: &str, patch: Value) {
        let mut object = self.live.clone().unwrap_or_else(|| self.whole(value!({})));
        merge_patch(&mut object, &patch).expect("a map");
        let mut object = self.conformed(object);
        self.tracker(manager).update(self.live.as_ref(), &mut object).expect("no failed conversion");
        self.store(object);
    }

    pub(crate) fn at(&self, path: &str) -> &Value {
        self.live.as_ref().unwrap_or_default().at(path)
    }

    pub(crate) fn entries(&self) -> &[Value] {
        self.at("metadata.managedFields").items()
    }

    pub(crate) fn managers(&self) -> Vec<&str> {
        self.entries().iter().map(|entry| entry["manager"].text()).collect()
    }

    /// A line for each entry, such as `one: data data.a`.
    pub(crate) fn owners(&self) -> Vec<String> {
        let line = |entry: &Value| format!("{}: {}", entry["manager"].text(), paths(&entry["fieldsV1"]).join(" "));
        self.entries().iter().map(line).collect()
    }
}

/// The paths in `fieldsV1`, without quotes and the prefixes of their steps.
pub(crate) fn paths(fields: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for (step, below) in fields.members().iter().filter(|(step, _)| step != ".") {
        let name = step[2..].replace('"', "");
        if below.is_zero() || below.get(".").is_some() {
            found.push(name.clone());
        }
        found.extend(paths(below).iter().map(|rest| format!("{name}.{rest}")));
    }
    found
}
