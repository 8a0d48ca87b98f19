//! The keywords that judge one value without looking into its parts.

use skeg_core::Value;
use skeg_core::field::{FieldError, Path, gather};

use super::{Report, has_format};
use crate::Constraints;

impl Report {
    pub(super) fn check_keywords(&mut self, value: &Value, constraints: &Constraints, at: &Path<'_>) {
        match value {
            Value::String(text) => self.check_text(text, constraints, at),
            Value::Int(_) | Value::Float(_) => {
                constraints.range.iter().for_each(|range| self.check_range(value, range, at))
            }
            Value::List(items) => {
                self.check_count(items.len(), constraints.min_items, constraints.max_items, "items", at)
            }
            Value::Map(members) => {
                self.check_count(
                    members.len(),
                    constraints.min_properties,
                    constraints.max_properties,
                    "properties",
                    at,
                );
                let forbidden = members.keys().filter(|_| constraints.allows_members == Some(false));
                let refuse =
                    |name| FieldError::invalid(at, name, format!("{at}.{name} in body is a forbidden property"));
                gather(&mut self.errors, forbidden.map(refuse));
            }
            Value::Null | Value::Bool(_) => {}
        }
        let choices = &constraints.choices;
        if !choices.is_empty() && !choices.iter().any(|choice| is_choice(value, choice)) {
            let names = choices.iter().map(|choice| choice.as_str().map_or_else(|| choice.to_string(), str::to_owned));
            self.errors.push(FieldError::not_supported(at, value, names));
        }
    }

    pub(super) fn check_required(&mut self, value: &Value, constraints: &Constraints, at: &Path<'_>) {
        let Some(members) = value.as_map() else { return };
        let missing = constraints.required.iter().filter(|name| !members.contains_key(name));
        gather(&mut self.errors, missing.map(|name| FieldError::required(at.field(name), "")));
    }

    fn check_text(&mut self, text: &str, constraints: &Constraints, at: &Path<'_>) {
        let length = || text.chars().count() as u64;
        if let Some(limit) = constraints.max_length.filter(|&limit| text.len() as u64 > limit && length() > limit) {
            self.errors.push(FieldError::too_long(at, limit as usize));
        } else if let Some(limit) = constraints.min_length.filter(|&limit| length() < limit) {
            self.invalid(at, text, format_args!("be at least {limit} chars long"));
        } else if let Some(pattern) = &constraints.pattern {
            let written = pattern.text();
            match pattern.regex() {
                Ok(regex) if regex.is_match(text) => {}
                Ok(_) => self.invalid(at, text, format_args!("match '{written}'")),
                Err(why) => self.invalid(at, text, format_args!("match '{written}, but pattern is invalid: {why}'")),
            }
        }
        if !has_format(&constraints.format, text) {
            self.mistyped(at, &constraints.format, text);
        }
    }

    fn check_count(&mut self, count: usize, least: Option<u64>, most: Option<u64>, noun: &str, at: &Path<'_>) {
        if let Some(limit) = least.filter(|&limit| (count as u64) < limit) {
            self.invalid(at, count, format_args!("have at least {limit} {noun}"));
        }
        if let Some(limit) = most.filter(|&limit| count as u64 > limit) {
            self.errors.push(FieldError::too_many(at, count, limit as usize));
        }
    }
}

/// Kubernetes casts a number to the type of each choice, and never finds null among them.
fn is_choice(value: &Value, choice: &Value) -> bool {
    match (value, choice) {
        (Value::Null, _) => false,
        (Value::Float(number), Value::Int(choice)) => *number as i64 == *choice,
        _ => value == choice,
    }
}
