//! Namespace.

use skeg_core::Value;
use skeg_core::names::{dns_label, qualified_name};

use crate::Write;
use crate::engine::{Column, Cursor, Declarations, Kind, Selector, Subresource, types};
use crate::meta::check_finalizer_domain;

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        name: dns_label,
        delete_returns_object: true,
        subresources: &[Subresource { name: "finalize", resets: &["status"], check: check_finalize }],
        prepare,
        selectors: &[Selector::at("status.phase")],
        columns: &[Column::NAME, Column::at("Status", "status.phase"), Column::AGE],
        begin_deletion: |namespace, _| namespace.set("status.phase", "Terminating"),
        holds_deletion: |namespace| !namespace.at("spec.finalizers").is_zero(),
        ..Kind::new("v1", "Namespace")
    }],
    types: types! {
        "core.v1.Namespace" {
            self: Fill(label_with_name);
        }
        "core.v1.NamespaceSpec" {
            finalizers: OnCreate, Each(&[Named(""), Form(qualified_name), Check(check_finalizer_domain)]);
        }
        "core.v1.NamespaceStatus" {
            phase: Default(&"Active"), Named("Phase"), Check(check_phase);
        }
    },
};

fn label_with_name(namespace: &mut Value) {
    let name = namespace.at("metadata.name").clone();
    if !name.is_zero() {
        namespace.make_at("metadata.labels").make_map().insert("kubernetes.io/metadata.name", name);
    }
}

fn prepare(namespace: &mut Value, write: &Write<'_>) {
    // A generated name is known only now.
    label_with_name(namespace);
    match write.old {
        Some(_) if write.subresource == "finalize" => {}
        Some(old) => namespace.set("spec.finalizers", old.at("spec.finalizers")),
        None => {
            let finalizers = namespace.make_at("spec.finalizers").make_list();
            if !finalizers.iter().any(|finalizer| finalizer == "kubernetes") {
                finalizers.push("kubernetes".into());
            }
        }
    }
}

fn check_finalize(namespace: &Cursor<'_>) {
    for finalizer in namespace.get("spec.finalizers").items() {
        finalizer.form(qualified_name);
        check_finalizer_domain(&finalizer);
    }
}

fn check_phase(phase: &Cursor<'_>) {
    if phase.root().value().is_terminating() {
        phase.ensure(phase.is("Terminating"), "may only be 'Terminating' if `deletionTimestamp` is not empty");
    } else {
        phase.ensure(phase.is("Active"), "may only be 'Active' if `deletionTimestamp` is empty");
    }
}
