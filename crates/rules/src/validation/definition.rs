//! What is checked when a CRD is written.

use skeg_core::Value;
use skeg_core::field::{FieldError, Path, Problem};
use skeg_schema::{CelRule, ListKind, Schema, Shape};

use super::field_path;
use super::rule::{REASONS, Rule, UNTYPED};
use super::site::Site;
use crate::types::schema::{REQUEST_BYTES, least_bytes};

const KEYWORD: &str = "x-kubernetes-validations";
const EXPRESSION_LIMIT: u64 = 10_000_000;
const SCHEMA_LIMIT: u64 = 100_000_000;
/// How many expressions are named when the whole schema costs too much.
const CULPRITS: usize = 4;

/// What is wrong with the rules of a CRD version's `schema`, whose `openAPIV3Schema` is `at`.
pub fn check_rules(schema: &Schema, at: &Path<'_>) -> Vec<FieldError> {
    let mut review = Review::default();
    if let Some(site) = Site::of(schema) {
        review.visit(&site, at, Context { repeats: Some(1), uncorrelated: None });
    }
    review.check_total(at);
    review.malformed.extend(review.errors);
    review.malformed
}

#[derive(Default)]
struct Review {
    /// Mistakes that need no compiler to be found. No rule at or above one is compiled.
    malformed: Vec<FieldError>,
    errors: Vec<FieldError>,
    /// The estimated cost of each expression, and its path.
    costs: Vec<(u64, String)>,
}

/// What the enclosing lists and maps mean for a rule.
#[derive(Clone, Copy)]
struct Context<'a> {
    /// How often it can run on one object, if the schema limits that.
    repeats: Option<u64>,
    /// The outermost list whose items have no old versions.
    uncorrelated: Option<&'a Path<'a>>,
}

impl Review {
    fn visit(&mut self, site: &Site, at: &Path<'_>, context: Context<'_>) {
        let known = self.malformed.len();
        let limits = site.schema.constraints.as_deref();
        let times = |most: Option<u64>| context.repeats.zip(most).map(|(outer, most)| outer.saturating_mul(most));
        for (name, below) in &site.below {
            match &site.schema.shape {
                Shape::List(list) => {
                    let uncorrelated =
                        context.uncorrelated.or((!matches!(list.kind, ListKind::Keyed(_))).then_some(at));
                    let repeats = times(limits.and_then(|limits| limits.max_items));
                    self.visit(below, &at.field("items"), Context { repeats, uncorrelated });
                }
                Shape::Map(_) => {
                    let repeats = times(limits.and_then(|limits| limits.max_properties));
                    self.visit(below, &at.field("additionalProperties"), Context { repeats, ..context });
                }
                _ => self.visit(below, &at.field("properties").key(name), context),
            }
        }
        let at = at.field(KEYWORD);
        for (index, written) in site.written().iter().enumerate() {
            check_form(written, &site.schema, &at.index(index), &mut self.malformed);
        }
        if self.malformed.len() == known {
            self.check_compiled(site, &at, context);
        }
    }

    fn check_compiled(&mut self, site: &Site, at: &Path<'_>, context: Context<'_>) {
        let Some(rules) = site.rules() else {
            let detail = format!("internal error: failed to construct type information for {KEYWORD} rules: {UNTYPED}");
            return self.errors.push(FieldError::new(Problem::Internal, at, detail));
        };
        for (index, (written, rule)) in site.written().iter().zip(rules).enumerate() {
            let repeats = context.repeats.unwrap_or_else(|| REQUEST_BYTES / (least_bytes(&site.schema) + 1));
            self.check_programs(written, rule, &at.index(index), repeats);
            self.errors.extend(check_old_self(written, rule, &at.index(index), context));
        }
    }

    fn check_programs(&mut self, written: &CelRule, rule: &Rule, at: &Path<'_>, repeats: u64) {
        // Kubernetes counts a message once, however often its rule can fail.
        let message = rule.message.iter().map(|message| ("messageExpression", message, 1));
        for (name, program, repeats) in [("rule", &rule.condition, repeats)].into_iter().chain(message) {
            let at = at.field(name);
            match program {
                Ok(program) => {
                    let cost = program.estimated_cost().saturating_mul(repeats);
                    self.errors.extend(over_limit(&at, &format!("estimated {name} cost"), cost, EXPRESSION_LIMIT));
                    self.costs.push((cost, at.to_string()));
                }
                Err(why) => {
                    self.errors.push(FieldError::new(Problem::Invalid, at, format!("{}: {why}", shown(written))))
                }
            }
        }
    }

    fn check_total(&mut self, at: &Path<'_>) {
        let total = self.costs.iter().fold(0, |sum: u64, (cost, _)| sum.saturating_add(*cost));
        let what = "x-kubernetes-validations estimated rule cost total for entire OpenAPIv3 schema";
        let Some(error) = over_limit(at, what, total, SCHEMA_LIMIT) else { return };
        self.costs.sort_by_key(|(cost, _)| std::cmp::Reverse(*cost));
        let blame = "contributed to estimated rule cost total exceeding cost limit for entire OpenAPIv3 schema";
        let culprits = self.costs.iter().take(CULPRITS).filter(|(cost, _)| *cost >= SCHEMA_LIMIT / 100);
        self.errors.extend(culprits.map(|(_, at)| FieldError::forbidden(at, blame)).chain([error]));
    }
}

fn check_form(written: &CelRule, schema: &Schema, at: &Path<'_>, errors: &mut Vec<FieldError>) {
    let blank = |text: &str| !text.is_empty() && text.trim().is_empty();
    let broken = |text: &str| text.contains(['\n', '\r']);
    let invalid = |name, text: &str, why: &str| FieldError::invalid(at.field(name), text, why);
    let required = |name, why: &str| FieldError::required(at.field(name), why);
    let CelRule { rule, message, message_expression, reason, field_path, .. } = written;
    if rule.trim().is_empty() {
        errors.push(required("rule", "rule is not specified"));
    } else if blank(message) {
        errors.push(invalid("message", message, "must be non-empty if specified"));
    } else if broken(message.trim()) {
        errors.push(invalid("message", message, "must not contain line breaks"));
    } else if broken(rule.trim()) && message.is_empty() {
        errors.push(required("message", "message must be specified if rule contains line breaks"));
    }
    if blank(message_expression) {
        errors.push(required("messageExpression", "messageExpression must be non-empty if specified"));
    }
    let reasons = REASONS.map(Problem::reason);
    if !reason.is_empty() && !reasons.contains(&reason.as_str()) {
        errors.push(FieldError::not_supported(at.field("reason"), reason, reasons));
    }
    let flaws = [
        (blank(field_path), "must be non-empty if specified"),
        (broken(field_path), "must not contain line breaks"),
        (field_path::resolve(field_path, schema).is_none(), "must be a valid path"),
    ];
    errors.extend(flaws.into_iter().filter(|(found, _)| *found).map(|(_, why)| invalid("fieldPath", field_path, why)));
}

fn check_old_self(written: &CelRule, rule: &Rule, at: &Path<'_>, context: Context<'_>) -> Option<FieldError> {
    if rule.transition {
        let list = context.uncorrelated?;
        let why = format!("oldSelf cannot be used on the uncorrelatable portion of the schema within {list}");
        return Some(FieldError::invalid(at.field("rule"), &written.rule, why));
    }
    let why = "may not be set if oldSelf is not used in rule";
    Some(FieldError::invalid(at.field("optionalOldSelf"), written.optional_old_self?, why))
}

fn over_limit(at: &Path<'_>, what: &str, cost: u64, limit: u64) -> Option<FieldError> {
    let factor = match cost as f64 / limit as f64 {
        _ if cost <= limit => return None,
        factor @ ..1.5 => format!("{factor:.6}x"),
        factor @ ..=100.0 => format!("{factor:.1}x"),
        _ => "more than 100x".into(),
    };
    let advice = "try simplifying the rule, or adding maxItems, maxProperties, and maxLength \
                  where arrays, maps, and strings are declared";
    Some(FieldError::forbidden(at, format!("{what} exceeds budget by factor of {factor} ({advice})")))
}

/// A rule as Kubernetes shows it: the fields of its Go struct in their order, with HTML's signs escaped.
fn shown(written: &CelRule) -> String {
    let fields: [(_, Value); 6] = [
        ("Rule", (&written.rule).into()),
        ("Message", (&written.message).into()),
        ("MessageExpression", (&written.message_expression).into()),
        ("Reason", Some(&written.reason).filter(|reason| !reason.is_empty()).into()),
        ("FieldPath", (&written.field_path).into()),
        ("OptionalOldSelf", written.optional_old_self.into()),
    ];
    let fields = fields.map(|(name, value)| format!("\"{name}\":{value}")).join(",");
    format!("{{{fields}}}").replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026")
}
