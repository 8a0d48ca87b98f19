//! A kind that is stored in another form. Apart from some defaults, its rules see that form.

use skeg_core::Value;
use skeg_core::field::Findings;
use skeg_core::time::Timestamp;
use skeg_schema::{ANY, Schema, builtin, conform};

use super::plan::fill_defaults;
use crate::{Column, Rules, Selectable, StoredAs, Write};

/// The schema of a type of the table, such as `core.v1.Event`.
pub(crate) fn schema_of(name: &str) -> Schema {
    builtin::named(name).map_or_else(|| ANY.clone(), Schema::from)
}

/// The last step of a conversion: gives `value` the members that the type `name` always has, and no others.
pub(crate) fn conformed(mut value: Value, name: &str) -> Value {
    let outcome = conform(&mut value, &schema_of(name));
    debug_assert!(outcome.is_ok(), "a conversion made an ill-typed {name}: {outcome:?}");
    value
}

pub(super) struct Converted {
    pub(super) schema: Schema,
    pub(super) form: StoredAs,
    pub(super) stored: Box<dyn Rules>,
}

impl Converted {
    fn in_stored_form(&self, object: &Value) -> Value {
        let mut stored = (self.form.to_stored)(object.clone());
        self.stored.default(&mut stored);
        stored
    }
}

impl Rules for Converted {
    fn default(&self, object: &mut Value) {
        fill_defaults(object, &self.schema);
        *object = (self.form.from_stored)(self.in_stored_form(object));
    }

    fn prepare(&self, object: &mut Value, write: &Write<'_>) {
        let old = write.old.map(|old| self.in_stored_form(old));
        let mut stored = self.in_stored_form(object);
        self.stored.prepare(&mut stored, &Write { old: old.as_ref(), ..*write });
        *object = (self.form.from_stored)(stored);
    }

    fn validate(&self, object: &Value, write: &Write<'_>) -> Findings {
        let old = write.old.map(|old| self.in_stored_form(old));
        self.stored.validate(&self.in_stored_form(object), &Write { old: old.as_ref(), ..*write })
    }

    fn reset_fields(&self, subresource: &str) -> &[&str] {
        self.stored.reset_fields(subresource)
    }

    fn columns(&self) -> Vec<Column> {
        self.stored.columns()
    }

    fn row(&self, object: &Value, now: Timestamp) -> Value {
        self.stored.row(&self.in_stored_form(object), now)
    }

    fn selectable(&self, label: &str) -> Option<Selectable> {
        self.stored.selectable(label)
    }
}
