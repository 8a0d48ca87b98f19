//! A CRD's names, its status and its life cycle.

use std::collections::BTreeMap;

use skeg_core::time::Timestamp;
use skeg_core::{Value, map, names};

use super::{approval, conversion, schema, versions};
use crate::custom::{CLEANUP_FINALIZER, awaits_cleanup, is_established, set_condition};
use crate::engine::{Cursor, Declarations, Kind, Subresource, types};
use crate::{Finalizers, Write};

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        finalizers: Finalizers::Any,
        update_needs_version: true,
        generation: &["spec"],
        subresources: &[
            Subresource { check, ..Subresource::OBJECT },
            Subresource { resets: &["metadata", "spec"], ..Subresource::STATUS },
        ],
        prepare,
        begin_deletion,
        ..Kind::new("apiextensions.k8s.io/v1", "CustomResourceDefinition")
    }],
    types: types! {
        "apiextensions.v1.CustomResourceDefinition" {
            self: Fill(fill);
        }
        "apiextensions.v1.CustomResourceDefinitionNames" {
            plural, singular: IfNotZero, Form(resource_name);
            kind, listKind: IfNotZero, Form(kind_name);
            shortNames: Each(&[Form(resource_name)]);
            listKind: IfNotZero, Check(differs_from_kind);
            categories: Each(&[Form(resource_name)]);
        }
    },
};

/// A DNS-1035 label, with all complaints in one.
pub(super) fn resource_name(text: &str) -> Vec<String> {
    in_one("", &names::dns_1035_label(text))
}

/// The form of a `kind`.
pub(crate) fn kind_name(text: &str) -> Vec<String> {
    in_one("may have mixed case, but should otherwise match: ", &names::dns_1035_label(&text.to_lowercase()))
}

fn group_name(text: &str) -> Vec<String> {
    match &names::dns_subdomain(text)[..] {
        [] if !text.contains('.') => vec!["should be a domain with at least one dot".into()],
        problems => in_one("", problems),
    }
}

fn in_one(prefix: &str, problems: &[String]) -> Vec<String> {
    if problems.is_empty() { Vec::new() } else { vec![format!("{prefix}{}", problems.join(","))] }
}

fn differs_from_kind(list_kind: &Cursor<'_>) {
    list_kind.ensure(list_kind.value() != list_kind.parent().at("kind"), "kind and listKind may not be the same");
}

fn fill(crd: &mut Value) {
    let kind = crd.at("spec.names.kind").text().to_owned();
    for (path, name) in [("spec.names.singular", kind.to_lowercase()), ("spec.names.listKind", format!("{kind}List"))] {
        if !kind.is_empty() && crd.at(path).is_null() {
            crd.set(path, name);
        }
    }
    if crd.at("spec.conversion").is_null() {
        crd.set("spec.conversion", map! { "strategy": "None" });
    }
    if crd.at("status.storedVersions").is_zero() {
        record_storage_version(crd);
    }
}

fn prepare(crd: &mut Value, write: &Write<'_>) {
    if write.subresource.is_empty() {
        record_storage_version(crd);
    }
}

fn record_storage_version(crd: &mut Value) {
    let Some(storage) = crd.at("spec.versions").items().iter().find(|version| version["storage"].is_true()) else {
        return;
    };
    let name = storage["name"].clone();
    let stored = crd.make_at("status.storedVersions").make_list();
    if !stored.contains(&name) {
        stored.push(name);
    }
}

fn begin_deletion(crd: &mut Value, now: Timestamp) {
    if !awaits_cleanup(crd) {
        crd.make_at("metadata.finalizers").make_list().push(CLEANUP_FINALIZER.into());
    }
    let message = "CustomResourceDefinition marked for deletion; CustomResource deletion will begin soon";
    set_condition(crd.make_at("status"), "Terminating", true, "InstanceDeletionPending", message, now);
}

fn check(crd: &Cursor<'_>) {
    let spec = crd.get("spec");
    if !crd.is_update() {
        let name = format!("{}.{}", spec.at("names.plural").text(), spec.at("group").text());
        for field in crd.set_among(&["metadata.generateName", "metadata.name"]) {
            field.ensure(field.is(&name), r#"must be spec.names.plural+"."+spec.group"#);
        }
    }
    check_spec(&spec);
    if crd.is_update() {
        // Once objects exist, their keys and bodies depend on the scope and the kind.
        let fixed = ["scope", "names.kind", "group", "names.plural"];
        let skipped = if is_established(crd.old().value()) { 0 } else { 2 };
        fixed[skipped..].iter().for_each(|field| spec.get(field).immutable());
    }
    crd.get("status").validate();
    check_stored_versions(&crd.get("status.storedVersions"), spec.at("versions").items());
    approval::check(crd);
    let preserve = spec.get("preserveUnknownFields");
    let advice =
        "cannot set to true, set x-kubernetes-preserve-unknown-fields to true in spec.versions[*].schema instead";
    preserve.ensure(!preserve.is_true(), advice);
    schema::warn_of_formats(&spec.get("versions"));
}

fn check_spec(spec: &Cursor<'_>) {
    let (group, scope, names) = (spec.get("group"), spec.get("scope"), spec.get("names"));
    if group.require("") {
        group.form(group_name);
    }
    if scope.require("") {
        scope.one_of(&["Cluster", "Namespaced"]);
    }
    versions::check_each(spec);
    for field in ["plural", "singular", "kind", "listKind"] {
        names.get(field).require("");
    }
    names.validate();
    versions::check_shared(spec);
    conversion::check(&spec.get("conversion"));
}

fn check_stored_versions(stored: &Cursor<'_>, versions: &[Value]) {
    if stored.is_zero() {
        return stored.invalid("must have at least one stored version");
    }
    let mut unmatched: BTreeMap<_, _> = stored.items().map(|name| (name.text(), name)).collect();
    for version in versions {
        let name = version["name"].text();
        if unmatched.remove(name).is_none() && version["storage"].is_true() {
            stored.invalid_as(versions::outline(version), format!("must have the storage version {name}"));
        }
    }
    for (name, entry) in unmatched {
        entry.invalid(format!(
            "missing from spec.versions; {name} was previously a storage version, and must remain in spec.versions \
             until a storage migration ensures no data remains persisted in {name} and removes {name} from \
             status.storedVersions"
        ));
    }
}
