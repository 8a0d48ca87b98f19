//! What a cursor can report and check. Unlike a [`Rule`](super::Rule), each of these also checks a missing value.

use std::fmt::Display;

use skeg_core::field::{FieldError, Problem};
use skeg_core::names::{self, Format};
use skeg_core::{Str, Value};
use skeg_schema::Shape;

use super::{Cursor, Seen};

/// Reporting.
impl Cursor<'_> {
    /// The value as a message shows it, where a missing scalar is its zero.
    fn shown(&self) -> Value {
        match (self.value(), &self.schema().shape) {
            (Value::Null, Shape::String) => "".into(),
            (Value::Null, Shape::Int32 | Shape::Int64) => 0.into(),
            (Value::Null, Shape::Boolean) => false.into(),
            (value, _) => value.clone(),
        }
    }

    #[cold]
    pub(crate) fn invalid(&self, detail: impl Into<String>) {
        self.report(FieldError::invalid(self.path(), self.shown(), detail));
    }

    /// As `invalid`, with another value in the message.
    #[cold]
    pub(crate) fn invalid_as(&self, shown: impl Into<Value>, detail: impl Into<String>) {
        self.report(FieldError::invalid(self.path(), shown, detail));
    }

    /// As `invalid`, with no value in the message.
    #[cold]
    pub(crate) fn invalid_bare(&self, detail: impl Into<String>) {
        self.report(FieldError::new(Problem::Invalid, self.path(), detail));
    }

    #[cold]
    pub(crate) fn required(&self, detail: impl Into<String>) {
        self.report(FieldError::required(self.path(), detail));
    }

    #[cold]
    pub(crate) fn forbidden(&self, detail: impl Into<String>) {
        self.report(FieldError::forbidden(self.path(), detail));
    }

    #[cold]
    pub(crate) fn duplicate(&self) {
        self.report(FieldError::duplicate(self.path(), self.shown()));
    }

    #[cold]
    pub(crate) fn not_found(&self) {
        self.report(FieldError::new(Problem::NotFound, self.path(), "").showing(self.shown()));
    }

    #[cold]
    pub(crate) fn not_supported(&self, supported: &[&str]) {
        self.report(FieldError::not_supported(self.path(), self.shown(), supported));
    }

    /// Records a warning that starts with the path.
    #[cold]
    pub(crate) fn warn(&self, warning: impl Display) {
        self.remark(format!("{}: {warning}", self.path()));
    }
}

/// Checking.
impl Cursor<'_> {
    /// Returns whether the value is set.
    pub(crate) fn require(&self, detail: &str) -> bool {
        let set = self.is_set();
        if !set {
            self.required(detail);
        }
        set
    }

    /// The value may not be set.
    pub(crate) fn forbid(&self, detail: &str) {
        if self.is_set() {
            self.forbidden(detail);
        }
    }

    /// The value is invalid unless `holds`.
    pub(crate) fn ensure(&self, holds: bool, detail: &str) {
        if !holds {
            self.invalid(detail);
        }
    }

    pub(crate) fn one_of(&self, supported: &[&str]) {
        if !self.is_any(supported) {
            self.not_supported(supported);
        }
    }

    pub(crate) fn form(&self, format: Format) {
        self.form_of(self.text(), format);
    }

    /// Checks other text, such as a map's key, and reports it here.
    pub(crate) fn form_of(&self, text: &str, format: Format) {
        format(text).into_iter().for_each(|problem| self.invalid_as(text, problem));
    }

    /// The start of a name. A suffix will follow, so it may end in a dash, or be dots that are no path by themselves.
    pub(crate) fn form_of_prefix(&self, format: Format) {
        let prefix = self.text();
        let completed: Str = match prefix.strip_suffix('-') {
            Some(stem) if !stem.is_empty() => {
                [&stem[..stem.floor_char_boundary(stem.len() - 1)], "a"].into_iter().collect()
            }
            _ if self.is_any(&[".", ".."]) => [prefix, "a"].into_iter().collect(),
            _ => prefix.into(),
        };
        format(&completed).into_iter().for_each(|problem| self.invalid(problem));
    }

    pub(crate) fn between(&self, least: i64, most: i64) {
        if !(least..=most).contains(&self.int()) {
            self.invalid(format!("must be between {least} and {most}, inclusive"));
        }
    }

    pub(crate) fn at_least(&self, least: i64) {
        if self.int() < least {
            self.invalid(format!("must be greater than or equal to {least}"));
        }
    }

    /// For integers and quantities.
    pub(crate) fn non_negative(&self) {
        let negative = self.int() < 0 || self.text().starts_with('-') && self.quantity().sign() < 0;
        self.ensure(!negative, "must be greater than or equal to 0");
    }

    /// A port's number or, where the field allows text, its name.
    pub(crate) fn port(&self) {
        if self.value().as_str().is_some() { self.form(crate::formats::port_name) } else { self.between(1, 65535) }
    }

    pub(crate) fn max_bytes(&self, limit: usize) {
        if self.text().len() > limit {
            self.report(FieldError::too_long(self.path(), limit));
        }
    }

    pub(crate) fn max_items(&self, limit: usize) {
        if self.len() > limit {
            self.report(FieldError::too_many(self.path(), self.len(), limit));
        }
    }

    /// No two items of this list have the same text in the field `key`, or are the same text if `key` is `""`.
    pub(crate) fn unique(&self, key: &str) {
        let mut seen = Seen::default();
        for item in self.items() {
            let value = if key.is_empty() { item.value() } else { item.at(key) };
            if !seen.insert(value.text()) {
                if key.is_empty() { item.duplicate() } else { item.get(key).duplicate() }
            }
        }
    }

    /// As `unique`, passing over the items that lack the field.
    pub(crate) fn unique_where_set(&self, key: &str) {
        let mut seen = Seen::default();
        let repeats = self.items().filter(|item| !item.at(key).is_zero() && !seen.insert(item.at(key).text()));
        repeats.for_each(|item| item.get(key).duplicate());
    }

    pub(crate) fn immutable(&self) {
        self.ensure(!self.changed(), "field is immutable");
    }

    /// The keys and values of a map of labels.
    pub(crate) fn labels(&self) {
        for (key, value) in self.value().members() {
            self.form_of(key, names::qualified_name);
            self.form_of(value.text(), names::label_value);
        }
    }

    /// The keys and the size of a map of annotations.
    pub(crate) fn annotations(&self) {
        const LIMIT: usize = 256 << 10;
        let members = self.value().members();
        for key in members.keys().filter(|key| !names::qualified_name(key).is_empty()) {
            names::qualified_name(&key.to_lowercase()).into_iter().for_each(|problem| self.invalid_as(key, problem));
        }
        if members.iter().map(|(key, value)| key.len() + value.text().len()).sum::<usize>() > LIMIT {
            self.report(FieldError::too_long(self.path(), LIMIT));
        }
    }

    /// Those of `fields` that are set.
    pub(crate) fn set_among<'b>(&'b self, fields: &'b [&'b str]) -> impl Iterator<Item = Cursor<'b>> + Clone {
        fields.iter().map(|field| self.get(field)).filter(Cursor::is_set)
    }
}
