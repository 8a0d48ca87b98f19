//! The rules of `LabelSelector`.

use skeg_core::Value;
use skeg_core::names::{label_value, qualified_name};
use skeg_core::selector::LabelSelector;

use crate::engine::{Cursor, Declarations, NONE, types};

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[],
    types: types! {
        "meta.v1.LabelSelector" {
            matchLabels: Labels;
        }
        "meta.v1.LabelSelectorRequirement" {
            self: Check(check_operands);
            key: Form(qualified_name);
            values: Each(&[Form(label_value)]);
        }
    },
};

/// The operator is one of the four set operators, and has the values that it needs.
pub(crate) fn check_operands(requirement: &Cursor<'_>) {
    let (operator, values) = (requirement.get("operator"), requirement.get("values"));
    match operator.text() {
        "In" | "NotIn" => _ = values.require("must be specified when `operator` is 'In' or 'NotIn'"),
        "Exists" | "DoesNotExist" => {
            values.forbid("may not be specified when `operator` is 'Exists' or 'DoesNotExist'")
        }
        _ => operator.invalid("not a valid selector operator"),
    }
}

/// A `LabelSelector` as a table's cell shows it.
pub(crate) fn shown(selector: &Value) -> String {
    match LabelSelector::from_value(selector) {
        Ok(selector) if selector.is_empty() => NONE.into(),
        Ok(selector) => selector.to_string(),
        Err(_) => "<error>".into(),
    }
}

/// A map of labels as a table's cell shows it.
pub(crate) fn shown_labels(labels: &Value) -> String {
    let pairs = labels.members().iter().map(|(key, value)| format!("{key}={}", value.text()));
    if labels.is_zero() { NONE.into() } else { crate::engine::joined(pairs) }
}
