//! The options of each verb, and the rules for them.

use http::header;
use serde::Deserialize;
use skeg_core::field::FieldError;
use skeg_core::{Status, Str, Value, map};
use skeg_store::Revision;

use super::Request;
use crate::Result;
use crate::registry::meta_schema;

const MAX_MANAGER: usize = 128;

/// A `resourceVersion`. Empty and `0` both mean none in particular.
pub(crate) fn parse_revision(text: &str) -> Result<Option<Revision>> {
    match text.parse() {
        Ok(number) => Ok((number > 0).then_some(Revision(number))),
        Err(_) if text.is_empty() => Ok(None),
        Err(_) => {
            let error = FieldError::invalid("resourceVersion", text, "must be a whole number");
            Err(Status::bad_request(format!("invalid resource version: {error}")))
        }
    }
}

fn refuse_any(kind: &str, errors: &[FieldError]) -> Result<()> {
    if errors.is_empty() { Ok(()) } else { Err(Status::invalid("meta.k8s.io", kind, "", errors)) }
}

fn check_dry_run(values: &[Str]) -> Option<FieldError> {
    let unknown = values.iter().any(|value| value != "All");
    unknown.then(|| FieldError::not_supported("dryRun", Value::from_iter(values), ["All"]))
}

/// The options of a get, list, watch or deletecollection.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ListOptions {
    pub(crate) label_selector: String,
    pub(crate) field_selector: String,
    pub(crate) resource_version: Str,
    pub(crate) resource_version_match: Str,
    pub(crate) limit: i64,
    #[serde(rename = "continue")]
    pub(crate) continue_token: String,
    pub(crate) timeout_seconds: Option<i64>,
    pub(crate) allow_watch_bookmarks: bool,
    pub(crate) send_initial_events: Option<bool>,
}

impl ListOptions {
    pub(crate) fn for_list(request: &Request) -> Result<Self> {
        let options: Self = request.query()?;
        let (version, matching) = (&options.resource_version, &options.resource_version_match);
        let mut errors = options.match_errors(&["Exact", "NotOlderThan", ""]);
        if !matching.is_empty() && version.is_empty() {
            errors.push(forbidden_match("is forbidden unless resourceVersion is provided"));
        }
        if matching == "Exact" && version == "0" {
            errors.push(forbidden_match(r#""exact" is forbidden for resourceVersion "0""#));
        }
        if options.send_initial_events.is_some() {
            errors.push(FieldError::forbidden("sendInitialEvents", "sendInitialEvents is forbidden for list"));
        }
        refuse_any("ListOptions", &errors).map(|()| options)
    }

    pub(crate) fn for_watch(request: &Request) -> Result<Self> {
        let options: Self = request.query()?;
        let mut errors = Vec::from_iter(match (options.send_initial_events, &*options.resource_version_match) {
            (None, "") | (Some(_), "NotOlderThan") => None,
            (None, _) => Some(forbidden_match("is forbidden for watch unless sendInitialEvents is provided")),
            (Some(_), _) => Some(FieldError::forbidden(
                "resourceVersionMatch",
                "sendInitialEvents requires setting resourceVersionMatch to NotOlderThan",
            )),
        });
        errors.extend(options.match_errors(&["NotOlderThan"]));
        refuse_any("ListOptions", &errors).map(|()| options)
    }

    fn match_errors(&self, supported: &[&str]) -> Vec<FieldError> {
        let (matching, mut errors) = (self.resource_version_match.as_str(), Vec::new());
        if !matching.is_empty() && !self.continue_token.is_empty() {
            errors.push(forbidden_match("is forbidden when continue is provided"));
        }
        if !matching.is_empty() && !supported.contains(&matching) {
            errors.push(FieldError::not_supported("resourceVersionMatch", matching, supported));
        }
        errors
    }
}

fn forbidden_match(why: &str) -> FieldError {
    FieldError::forbidden("resourceVersionMatch", format!("resourceVersionMatch {why}"))
}

/// What becomes of unknown and duplicate fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum FieldValidation {
    Ignore,
    #[default]
    Warn,
    Strict,
}

/// The options of a create, update or patch.
#[derive(Clone, Debug, Default)]
pub(crate) struct WriteOptions {
    pub(crate) dry_run: bool,
    pub(crate) manager: Str,
    pub(crate) validation: FieldValidation,
    pub(crate) force: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WriteQuery {
    dry_run: Vec<Str>,
    field_manager: Str,
    field_validation: Str,
    force: Option<bool>,
}

impl WriteOptions {
    /// `kind` is what Kubernetes calls this verb's options.
    pub(crate) fn of(request: &Request, kind: &str, applying: bool) -> Result<Self> {
        let query: WriteQuery = request.query()?;
        let (manager, mut errors) = (query.field_manager, Vec::new());
        if applying && manager.is_empty() {
            errors.push(FieldError::required("fieldManager", "is required for apply patch"));
        }
        if !applying && kind == "PatchOptions" && query.force.is_some() {
            errors.push(FieldError::forbidden("force", "may not be specified for non-apply patch"));
        }
        if manager.len() > MAX_MANAGER {
            errors.push(FieldError::too_long("fieldManager", MAX_MANAGER));
        }
        errors.extend(manager.char_indices().find(|(_, sign)| sign.is_control()).map(|(at, sign)| {
            let detail = format!("invalid character U+{:04X} (at position {at})", u32::from(sign));
            FieldError::invalid("fieldManager", &manager, detail)
        }));
        errors.extend(check_dry_run(&query.dry_run));
        let validation = match query.field_validation.as_str() {
            "Ignore" => FieldValidation::Ignore,
            "Strict" => FieldValidation::Strict,
            "Warn" | "" => FieldValidation::Warn,
            other => {
                errors.push(FieldError::not_supported("fieldValidation", other, ["", "Ignore", "Strict", "Warn"]));
                FieldValidation::Warn
            }
        };
        refuse_any(kind, &errors)?;
        let manager = if manager.is_empty() { program_name(request) } else { manager };
        Ok(Self { dry_run: !query.dry_run.is_empty(), manager, validation, force: query.force == Some(true) })
    }

    /// The manager and the validation, if the client named them.
    pub(crate) fn as_sent(request: &Request) -> Value {
        let query: WriteQuery = request.query().unwrap_or_default();
        let mut options = map! {"fieldManager": query.field_manager, "fieldValidation": query.field_validation};
        options.make_map().retain(|_, value| !value.is_zero());
        options
    }
}

/// The start of the user agent.
fn program_name(request: &Request) -> Str {
    let agent = request.header(header::USER_AGENT).unwrap_or_default();
    let mut name = Str::from_iter(agent.chars().take_while(|sign| *sign != '/').filter(|sign| !sign.is_control()));
    name.truncate(name.floor_char_boundary(MAX_MANAGER));
    name
}

/// The options of a delete.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct DeleteOptions {
    pub(crate) grace_period_seconds: Option<i64>,
    pub(crate) preconditions: Preconditions,
    pub(crate) orphan_dependents: Option<bool>,
    pub(crate) propagation_policy: Option<Str>,
    pub(crate) dry_run: Vec<Str>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Preconditions {
    pub(crate) uid: Option<Str>,
    pub(crate) resource_version: Option<Str>,
}

impl DeleteOptions {
    /// From the body, or without one from the query.
    pub(crate) fn of(request: &Request) -> Result<Self> {
        let query: Self = request.query()?;
        if request.body.is_empty() {
            return Self { preconditions: request.query()?, ..query }.checked();
        }
        let unreadable = |error: &dyn std::error::Error| Status::bad_request(format!("invalid DeleteOptions: {error}"));
        let schema = meta_schema("DeleteOptions");
        let decoded = skeg_codec::decode_request(&request.body, request.format(|_| true)?, &schema);
        let mut body = decoded.map_err(|error| unreadable(&error))?.value;
        if !matches!(body.kind(), "" | "DeleteOptions") {
            return Err(Status::bad_request(format!("expected DeleteOptions as the body, and got {:?}", body.kind())));
        }
        skeg_schema::conform(&mut body, &schema).map_err(|error| unreadable(&error))?;
        let mut options = Self::from_value(&body);
        // Kubernetes reads only the body here, and so deletes what was meant as a dry run.
        options.dry_run.extend(query.dry_run);
        options.checked()
    }

    pub(crate) fn from_value(options: &Value) -> Self {
        let text = |path| options.at(path).as_str().map(Str::from);
        Self {
            grace_period_seconds: options["gracePeriodSeconds"].as_i64(),
            preconditions: Preconditions {
                uid: text("preconditions.uid"),
                resource_version: text("preconditions.resourceVersion"),
            },
            orphan_dependents: options["orphanDependents"].as_bool(),
            propagation_policy: text("propagationPolicy"),
            dry_run: options["dryRun"].items().iter().map(|value| value.text().into()).collect(),
        }
    }

    pub(crate) fn to_value(&self) -> Value {
        let mut options = map! {};
        options.set("dryRun", self.is_dry_run().then(|| Value::from_iter(&self.dry_run)));
        options.set("gracePeriodSeconds", self.grace_period_seconds);
        options.set("orphanDependents", self.orphan_dependents);
        options.set("preconditions.resourceVersion", self.preconditions.resource_version.clone());
        options.set("preconditions.uid", self.preconditions.uid.clone());
        options.set("propagationPolicy", self.propagation_policy.clone());
        options
    }

    pub(crate) fn checked(self) -> Result<Self> {
        let mut errors = Vec::new();
        if let Some(policy) = &self.propagation_policy {
            let supported = ["Foreground", "Background", "Orphan", "nil"];
            if self.orphan_dependents.is_some() {
                let detail = "orphanDependents and deletionPropagation cannot be both set";
                errors.push(FieldError::invalid("propagationPolicy", policy, detail));
            }
            if !supported[..3].contains(&policy.as_str()) {
                errors.push(FieldError::not_supported("propagationPolicy", policy, supported));
            }
        }
        errors.extend(check_dry_run(&self.dry_run));
        refuse_any("DeleteOptions", &errors).map(|()| self)
    }

    pub(crate) fn is_dry_run(&self) -> bool {
        !self.dry_run.is_empty()
    }
}
