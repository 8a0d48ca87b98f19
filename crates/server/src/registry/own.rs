//! A custom resource whose rules go on in the code of the program.

use std::sync::Arc;

use skeg_core::Value;
use skeg_core::field::Findings;
use skeg_core::time::Timestamp;
use skeg_kinds::{Column, Resource, Rules, Selectable, Write};
use skeg_schema::{Schema, Subresource};

use crate::OwnKind;

pub(super) fn extend(Resource { mut api, schema, policy, rules }: Resource, kind: &Arc<dyn OwnKind>) -> Resource {
    for own in kind.subresources() {
        match api.subresources.iter_mut().find(|known| known.name == own.name) {
            Some(known) => known.verbs.push(own.verb.name()),
            None => api.subresources.push(Subresource {
                name: own.name.clone(),
                gvk: api.gvk.clone(),
                verbs: vec![own.verb.name()],
            }),
        }
    }
    let rules = Box::new(Extended { rules, schema: schema.clone(), kind: kind.clone() });
    Resource { api, schema, policy, rules }
}

struct Extended {
    rules: Box<dyn Rules>,
    schema: Schema,
    kind: Arc<dyn OwnKind>,
}

impl Rules for Extended {
    fn default(&self, object: &mut Value) {
        self.rules.default(object);
        self.kind.default(object);
        // What the code has added is pruned and defaulted like the rest. A misfit is left for validation to report.
        skeg_schema::conform(object, &self.schema).ok();
        self.rules.default(object);
    }

    fn prepare(&self, object: &mut Value, write: &Write<'_>) {
        self.rules.prepare(object, write);
    }

    fn validate(&self, object: &Value, write: &Write<'_>) -> Findings {
        let mut findings = self.rules.validate(object, write);
        if findings.errors.is_empty() {
            findings.errors = self.kind.validate(object, write.old);
        }
        findings
    }

    fn reset_fields(&self, subresource: &str) -> &[&str] {
        self.rules.reset_fields(subresource)
    }

    fn columns(&self) -> Vec<Column> {
        self.rules.columns()
    }

    fn row(&self, object: &Value, now: Timestamp) -> Value {
        self.rules.row(object, now)
    }

    fn selectable(&self, label: &str) -> Option<Selectable> {
        self.rules.selectable(label)
    }
}
