//! The rules that every custom object follows.

use skeg_core::field::{FieldError, Findings, Path};
use skeg_core::time::Timestamp;
use skeg_core::{Str, Value, map, names};
use skeg_rules::Validator;
use skeg_schema::{ApiResource, Schema, apply_defaults, repeated_items, validate};

use super::columns::PrinterColumns;
use super::{check_embedded, scale};
use crate::{Column, Finalizers, Naming, Rules, ScalePaths, Selectable, Write, validate_metadata};

pub(super) struct Custom {
    kind: Str,
    namespaced: bool,
    schema: Schema,
    expressions: Validator,
    has_status: bool,
    scale: Option<ScalePaths>,
    columns: PrinterColumns,
    selectable: Vec<Str>,
}

impl Custom {
    /// From one of a CRD's `spec.versions`.
    pub(super) fn new(version: &Value, api: &ApiResource, schema: &Schema) -> Self {
        Self {
            kind: api.gvk.kind.clone(),
            namespaced: api.namespaced,
            schema: schema.clone(),
            expressions: Validator::new(schema.clone()),
            has_status: !version.at("subresources.status").is_null(),
            scale: scale::paths(version.at("subresources.scale")),
            columns: PrinterColumns::new(version["additionalPrinterColumns"].items()),
            selectable: version["selectableFields"]
                .items()
                .iter()
                .map(|field| scale::dotted(&field["jsonPath"]))
                .collect(),
        }
    }

    fn check_object(&self, object: &Value, old: Option<&Value>, errors: &mut Vec<FieldError>) {
        errors.extend(validate(object, old, &self.schema, &Path::Root));
        if let Some(paths) = &self.scale {
            errors.extend(scale::check_spec(object, paths).into_iter().chain(scale::check_status(object, paths)));
        }
        errors.extend(check_embedded(object, &self.schema, &Path::Root));
    }

    fn check_status(&self, object: &Value, old: Option<&Value>, errors: &mut Vec<FieldError>) {
        if let Some((status, schema)) = object.get("status").zip(self.schema.member("status")) {
            errors.extend(validate(status, old.and_then(|old| old.get("status")), schema, &Path::Root.field("status")));
        }
        errors.extend(self.scale.iter().flat_map(|paths| scale::check_status(object, paths)));
    }
}

/// Gives `object` the member `name` of `source`, or takes it away if that has none.
fn copy_member(object: &mut Value, source: &Value, name: &str) {
    match source.get(name) {
        Some(member) => object.make_map().insert(name, member),
        None => object.remove(name),
    };
}

fn content(object: &Value) -> impl Iterator<Item = &(Str, Value)> {
    object.members().iter().filter(|(name, _)| name != "metadata")
}

impl Rules for Custom {
    fn default(&self, object: &mut Value) {
        apply_defaults(object, &self.schema);
    }

    fn prepare(&self, object: &mut Value, write: &Write<'_>) {
        if let (Some(old), "status") = (write.old, write.subresource) {
            let mut sent = std::mem::replace(object, old.clone());
            object.set("metadata.managedFields", sent.remove("metadata.managedFields"));
            return copy_member(object, &sent, "status");
        }
        if self.has_status {
            copy_member(object, write.old.unwrap_or_default(), "status");
            // The status that a create loses comes back as its default, which nobody owns.
            if write.old.is_none() && self.schema.member("status").is_some_and(|status| status.default.is_some()) {
                self.default(object);
            }
        }
        match write.old {
            None => object.set("metadata.generation", 1),
            Some(old) if content(object).eq(content(old)) => {}
            Some(old) => object.set("metadata.generation", old.generation().saturating_add(1)),
        }
    }

    fn validate(&self, object: &Value, write: &Write<'_>) -> Findings {
        if object.kind() != self.kind {
            let error = FieldError::invalid("kind", object.kind(), format!("must be {}", self.kind));
            return Findings { errors: vec![error], warnings: Vec::new() };
        }
        let naming = Naming { name: names::dns_subdomain, namespaced: self.namespaced, finalizers: Finalizers::Warned };
        let mut findings = validate_metadata(object, write.old, Path::Root, naming);
        match write.subresource {
            "status" => self.check_status(object, write.old, &mut findings.errors),
            _ => self.check_object(object, write.old, &mut findings.errors),
        }
        // An object that had repeats before its lists got their types may go on having them, anywhere.
        let repeats = repeated_items(object, &self.schema);
        if !repeats.is_empty() && write.old.is_none_or(|old| repeated_items(old, &self.schema).is_empty()) {
            findings.errors.extend(repeats);
        }
        self.expressions.validate(object, write.old, &mut findings);
        findings
    }

    fn reset_fields(&self, subresource: &str) -> &[&str] {
        match subresource {
            "status" => &["spec"],
            _ if self.has_status => &["status"],
            _ => &[],
        }
    }

    fn columns(&self) -> Vec<Column> {
        self.columns.definitions()
    }

    fn row(&self, object: &Value, now: Timestamp) -> Value {
        map! { "cells": self.columns.cells(object, now) }
    }

    fn selectable(&self, label: &str) -> Option<Selectable> {
        let path = self.selectable.iter().find(|path| *path == label)?;
        Some(Selectable::Path { path: path.clone(), absent: "" })
    }
}
