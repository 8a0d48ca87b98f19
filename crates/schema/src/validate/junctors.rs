//! `anyOf`, `oneOf`, `allOf` and `not`.

use std::cmp::Reverse;

use skeg_core::Value;
use skeg_core::field::{FieldError, Path};

use super::Report;
use crate::{Junctors, Schema};

impl Report {
    /// Each alternative sees the value as new: were an unchanged part to pass them all, `oneOf` and `not` would fail.
    pub(super) fn check_junctors(&mut self, value: &Value, junctors: &Junctors, at: &Path<'_>) {
        let (valid, reports) = attempt(value, &junctors.any_of, at);
        if valid == 0 && !reports.is_empty() {
            self.unmet(at, "validate at least one schema (anyOf)");
        }
        self.absorb_closest(reports, valid);

        let (valid, reports) = attempt(value, &junctors.one_of, at);
        if valid != 1 && !reports.is_empty() {
            let found = if valid == 0 { "none valid".into() } else { format!("{valid} valid alternatives") };
            self.unmet(at, &format!("validate one and only one schema (oneOf). Found {found}"));
        }
        self.absorb_closest(reports, valid);

        let (valid, reports) = attempt(value, &junctors.all_of, at);
        reports.into_iter().for_each(|report| self.absorb(report));
        if valid < junctors.all_of.len() {
            let none = if valid == 0 { ". None validated" } else { "" };
            self.unmet(at, &format!("validate all the schemas (allOf){none}"));
        }

        if attempt(value, junctors.not.as_slice(), at).0 > 0 {
            self.unmet(at, "not validate the schema (not)");
        }
    }

    fn unmet(&mut self, at: &Path<'_>, rule: &str) {
        self.errors.push(FieldError::invalid("", "", format!("{:?} must {rule}", at.to_string())));
    }

    fn absorb(&mut self, report: Self) {
        self.errors.extend(report.errors);
        self.matches += report.matches;
    }

    /// Takes over the first valid alternative, or else the failure that got furthest.
    fn absorb_closest(&mut self, reports: Vec<Self>, valid: usize) {
        let mut candidates = reports.into_iter();
        let closest = match valid {
            0 => candidates.min_by_key(|report| Reverse(report.matches)),
            _ => candidates.find(|report| report.errors.is_empty()),
        };
        self.absorb(closest.unwrap_or_default());
    }
}

/// How many of `schemas` the value satisfies, and what each found.
fn attempt(value: &Value, schemas: &[Schema], at: &Path<'_>) -> (usize, Vec<Report>) {
    let mut reports = Vec::with_capacity(schemas.len());
    for schema in schemas {
        let mut report = Report::default();
        report.check(value, None, schema, at);
        reports.push(report);
    }
    (reports.iter().filter(|report| report.errors.is_empty()).count(), reports)
}
