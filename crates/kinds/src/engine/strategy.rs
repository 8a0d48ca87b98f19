//! A declared kind as the server sees it.

use skeg_core::field::{Findings, Path};
use skeg_core::time::Timestamp;
use skeg_core::{Map, Value, map};
use skeg_schema::{ApiResource, Schema, builtin, conform};

use super::converted::Converted;
use super::cursor::{equivalent, schema_at};
use super::plan::fill_defaults;
use super::{Kind, Subresource, Walk};
use crate::meta::{self, Naming};
use crate::{Column, Policy, Resource, Rules, ScalePaths, Selectable, Write};

/// What a subresource that resets `metadata` cannot change. It still writes `managedFields`.
const CLIENT_METADATA: [&str; 5] = [
    "metadata.annotations",
    "metadata.deletionTimestamp",
    "metadata.finalizers",
    "metadata.labels",
    "metadata.ownerReferences",
];

/// Joins a kind's declaration to what the table says of it.
pub(crate) fn resource(kind: &'static Kind, api: &'static ApiResource, schema: Schema) -> Resource {
    let has = |name: &str| api.subresources.iter().any(|subresource| subresource.name == name);
    let policy = Policy {
        create_on_update: kind.create_on_update,
        update_needs_version: kind.update_needs_version,
        delete_returns_object: kind.delete_returns_object,
        scale: has("scale").then(|| ScalePaths {
            spec_replicas: "spec.replicas".into(),
            status_replicas: "status.replicas".into(),
            selector: Some("spec.selector".into()),
        }),
        stored_as: kind.stored_as,
        deprecation: kind.deprecation.map(String::from),
    };
    let strategy = |schema| Box::new(Strategy { kind, schema, namespaced: api.namespaced, has_status: has("status") });
    let rules: Box<dyn Rules> =
        match kind.stored_as.and_then(|form| Some((form, builtin::kind(form.api_version, kind.kind)?))) {
            Some((form, stored)) => Box::new(Converted { schema: schema.clone(), form, stored: strategy(stored) }),
            None => strategy(schema.clone()),
        };
    Resource { api: api.clone(), schema, policy, rules }
}

struct Strategy {
    kind: &'static Kind,
    schema: Schema,
    namespaced: bool,
    has_status: bool,
}

impl Strategy {
    fn subresource(&self, name: &str) -> &'static Subresource {
        self.kind.subresources.iter().find(|subresource| subresource.name == name).unwrap_or(match name {
            "status" => &Subresource::STATUS,
            _ if self.has_status => &Subresource::OBJECT,
            _ => &Subresource { resets: &[], ..Subresource::OBJECT },
        })
    }

    /// A status that has nothing but zero values and defaults.
    fn blank_status(&self) -> Value {
        let mut status = Value::Map(Map::new());
        if let Some(schema) = self.schema.member("status")
            && conform(&mut status, schema).is_ok()
        {
            fill_defaults(&mut status, schema);
        }
        status
    }

    fn moves_generation(&self, object: &Value, old: &Value) -> bool {
        self.kind.generation.iter().any(|path| {
            let (new, old) = (object.at(path), old.at(path));
            new != old && !schema_at(&self.schema, path).is_some_and(|schema| equivalent(new, old, schema))
        })
    }

    fn conforms(&self, object: &Value) -> bool {
        let mut copy = object.clone();
        conform(&mut copy, &self.schema).is_ok() && copy == *object
    }
}

/// Gives `path` its old value again.
pub(crate) fn reset(object: &mut Value, old: &Value, path: &str) {
    if path == "metadata" {
        CLIENT_METADATA.iter().for_each(|path| reset(object, old, path));
    } else if object.at(path) != old.at(path) {
        object.set(path, old.at(path));
    }
}

impl Rules for Strategy {
    fn default(&self, object: &mut Value) {
        let conformed = cfg!(debug_assertions) && self.conforms(object);
        fill_defaults(object, &self.schema);
        debug_assert!(!conformed || self.conforms(object), "defaults are not in their canonical form: {object}");
    }

    fn remarks(&self, object: &Value, write: &Write<'_>) -> Vec<String> {
        Walk::of_write(&self.schema, write).run(object, Path::Root, self.kind.remarks).warnings
    }

    fn prepare(&self, object: &mut Value, write: &Write<'_>) {
        match write.old {
            Some(old) => self.reset_fields(write.subresource).iter().for_each(|path| reset(object, old, path)),
            None if self.has_status && !self.kind.creates_status => object.set("status", self.blank_status()),
            None => {}
        }
        (self.kind.prepare)(object, write);
        match write.old {
            None if !self.kind.generation.is_empty() => object.set("metadata.generation", 1),
            Some(old) if write.subresource != "status" && self.moves_generation(object, old) => {
                object.set("metadata.generation", old.generation().saturating_add(1));
            }
            _ => {}
        }
    }

    fn validate(&self, object: &Value, write: &Write<'_>) -> Findings {
        let naming = Naming { name: self.kind.name, namespaced: self.namespaced, finalizers: self.kind.finalizers };
        Walk::of_write(&self.schema, write).run(object, Path::Root, |object| {
            meta::check_metadata(&object.get("metadata"), naming);
            if write.subresource.is_empty() {
                meta::recheck_prefix(&object.get("metadata"), self.kind.kind, self.kind.name);
            }
            (self.subresource(write.subresource).check)(object);
        })
    }

    fn reset_fields(&self, subresource: &str) -> &[&str] {
        self.subresource(subresource).resets
    }

    fn columns(&self) -> Vec<Column> {
        self.kind
            .columns
            .iter()
            .filter(|column| column.has_heading())
            .map(|column| column.definition(&self.schema))
            .collect()
    }

    fn row(&self, object: &Value, now: Timestamp) -> Value {
        let mut row = Value::Null;
        Walk::new(&self.schema, None).at_time(now).run(object, Path::Root, |object| {
            row = map! { "cells": self.kind.columns.iter().map(|column| column.cell(object)).collect::<Value>() };
            row.set("conditions", (self.kind.row_conditions)(object));
        });
        row
    }

    fn selectable(&self, label: &str) -> Option<Selectable> {
        self.kind.selectors.iter().find(|selector| selector.label == label).map(|selector| selector.bind(&self.schema))
    }

    fn has_selectors(&self) -> bool {
        !self.kind.selectors.is_empty()
    }

    fn grace_period(&self, object: &Value, requested: Option<i64>) -> Option<i64> {
        (self.kind.grace_period)(object, requested)
    }

    fn begin_deletion(&self, object: &mut Value, now: Timestamp) {
        (self.kind.begin_deletion)(object, now);
    }

    fn holds_deletion(&self, object: &Value) -> bool {
        (self.kind.holds_deletion)(object)
    }
}
