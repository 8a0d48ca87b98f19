//! A CRD's versions, with their subresources, printer columns and selectable fields.
//!
//! What all versions have alike, Kubernetes checks once and reports directly below `spec`.

use skeg_core::field::FieldError;
use skeg_core::{Value, map};

use super::definition::resource_name;
use super::schema;
use crate::engine::{Cursor, Seen};

const MAX_SELECTABLE_FIELDS: usize = 8;
const COLUMN_TYPES: [&str; 5] = ["boolean", "date", "integer", "number", "string"];
const COLUMN_FORMATS: [&str; 8] = ["byte", "date", "date-time", "double", "float", "int32", "int64", "password"];

/// The parts of a version that others may have alike.
const PARTS: [&str; 4] = ["schema", "subresources", "additionalPrinterColumns", "selectableFields"];

fn shared_parts(versions: &[Value]) -> Vec<&'static str> {
    PARTS.into_iter().filter(|part| versions.windows(2).all(|pair| pair[0][part] == pair[1][part])).collect()
}

/// A version as a message shows it.
pub(super) fn outline(version: &Value) -> Value {
    map! { "name": &version["name"], "served": &version["served"], "storage": &version["storage"] }
}

pub(super) fn check_each(spec: &Cursor<'_>) {
    let versions = spec.get("versions");
    let all = versions.value().items();
    for version in versions.items() {
        version.get("schema.openAPIV3Schema").require("");
    }
    let preserve = spec.get("preserveUnknownFields");
    let defaults = preserve.is_true() && schema::has_keyword(all, "default");
    preserve.ensure(!defaults, "must be false in order to use defaults in the schema");

    let shared = shared_parts(all);
    let own: Vec<_> = PARTS.into_iter().filter(|part| !shared.contains(part)).collect();
    for version in versions.items() {
        version.get("name").form(resource_name);
        check_deprecation(&version.get("deprecationWarning"), version.at("deprecated").is_true());
        check_parts(&version, &own, "schema", has_status(version.value()));
    }

    let invalid = |detail| versions.invalid_as(all.iter().map(outline).collect::<Value>(), detail);
    let mut names = Seen::default();
    if !all.iter().all(|version| names.insert(version["name"].text())) {
        invalid("must contain unique version names");
    }
    if all.iter().filter(|version| version["storage"].is_true()).count() != 1 {
        invalid("must have exactly one version marked as storage version");
    }
    if let Some(first) = all.first().filter(|first| !first["name"].is_zero()) {
        spec.below("version").form_of(first["name"].text(), resource_name);
    }
}

pub(super) fn check_shared(spec: &Cursor<'_>) {
    let versions = spec.get("versions");
    let all = versions.value().items();
    check_parts(
        &versions.item(0).reported_at(*spec.path()),
        &shared_parts(all),
        "validation",
        all.iter().any(has_status),
    );
}

fn has_status(version: &Value) -> bool {
    !version.at("subresources.status").is_null()
}

fn check_parts(version: &Cursor<'_>, parts: &[&str], schema_name: &str, has_status: bool) {
    let holder = version.get("schema").named(schema_name);
    let root = Some(holder.get("openAPIV3Schema")).filter(|root| parts.contains(&"schema") && root.is_set());
    for part in version.set_among(parts) {
        match (part.name(), root) {
            ("schema", Some(root)) => schema::check(&root, has_status),
            ("subresources", _) => check_scale(&part.get("scale")),
            ("additionalPrinterColumns", _) => part.items().for_each(|column| check_column(&column)),
            ("selectableFields", Some(root)) => check_selectable_fields(&part, root.value()),
            ("selectableFields", None) => part.invalid_as(
                "",
                match schema_name {
                    "schema" => "may only be set when `version.schema.openAPIV3Schema` is not included",
                    _ => "may only be set when validations.schema is included",
                },
            ),
            _ => {}
        }
    }
}

fn check_deprecation(warning: &Cursor<'_>, deprecated: bool) {
    let Some(text) = warning.value().as_str() else { return };
    if !deprecated {
        return warning.invalid("can only be set for deprecated versions");
    }
    warning.ensure(text.len() <= 256, "must be <= 256 characters long");
    warning.ensure(!text.is_empty(), "must not be an empty string");
    if let Some(index) = text.find(|sign: char| sign.is_control() || (sign.is_whitespace() && sign != ' ')) {
        warning.invalid(format!(
            "must only contain printable UTF-8 characters; non-printable character found at index {index}"
        ));
    }
}

/// Returns whether the path starts as it should.
fn check_simple_path(path: &Cursor<'_>) -> bool {
    path.passes(|| path.ensure(path.text().starts_with('.'), "must be a simple json path starting with ."))
}

fn check_scale(scale: &Cursor<'_>) {
    let fields: [(_, &[_], _); 3] = [
        ("specReplicasPath", &[".spec."], ".spec"),
        ("statusReplicasPath", &[".status."], ".status"),
        ("labelSelectorPath", &[".spec.", ".status."], "either .spec or .status"),
    ];
    for (field, prefixes, place) in fields.into_iter().filter(|_| scale.is_set()) {
        let path = scale.get(field);
        let given = if field == "labelSelectorPath" { !path.is_zero() } else { path.require("") };
        if given && check_simple_path(&path) && !prefixes.iter().any(|prefix| path.text().starts_with(prefix)) {
            path.invalid(format!("should be a json path under {place}"));
        }
    }
}

fn check_column(column: &Cursor<'_>) {
    let among = |choices: &[&str]| format!("must be one of {}", choices.join(","));
    let (cell_type, format) = (column.get("type"), column.get("format"));
    column.get("name").require("");
    if cell_type.require(&among(&COLUMN_TYPES)) {
        cell_type.ensure(cell_type.is_any(&COLUMN_TYPES), &among(&COLUMN_TYPES));
    }
    format.ensure(format.is_zero() || format.is_any(&COLUMN_FORMATS), &among(&COLUMN_FORMATS));
    let path = column.get("jsonPath").named("JSONPath");
    if path.require("") {
        check_simple_path(&path);
    }
}

fn check_selectable_fields(fields: &Cursor<'_>, root: &Value) {
    let (mut seen, mut count) = (Seen::default(), 0);
    for field in fields.items() {
        let (path, text) = (field.get("jsonPath"), field.at("jsonPath").text());
        match path.require("").then(|| resolve(text, root)) {
            None => {}
            Some(Err(problem)) => path.invalid(format!("is an invalid path: {problem}")),
            Some(Ok(node)) => {
                path.ensure(text.split('.').nth(1) != Some("metadata"), "must not point to fields in metadata");
                path.ensure(
                    matches!(node["type"].text(), "string" | "boolean" | "integer"),
                    "must point to a field of type string, boolean or integer. \
                     Enum string fields and strings with formats are allowed.",
                );
                if seen.insert(text) { count += 1 } else { path.duplicate() }
            }
        }
    }
    if count > MAX_SELECTABLE_FIELDS {
        fields.report(FieldError::too_many(fields.path(), count, MAX_SELECTABLE_FIELDS));
    }
}

/// The schema of the field that a path of `.name` steps leads to.
fn resolve<'a>(path: &str, mut node: &'a Value) -> Result<&'a Value, String> {
    let mut rest = path;
    let word = |text: &str| text.find(['.', '[', ']']).unwrap_or(text.len());
    while !rest.is_empty() {
        let Some(step) = rest.strip_prefix('.') else {
            return Err(match &rest[..word(rest).max(1)] {
                "[" => "array notation is not allowed".into(),
                found => format!("expected [ or . but got: {found}"),
            });
        };
        let (name, after) = step.split_at(word(step));
        let member = node.get("properties").map_or(node.get("additionalProperties"), |properties| properties.get(name));
        let problem = if step.is_empty() { "unexpected end of JSON path" } else { "does not refer to a valid field" };
        (node, rest) = (member.filter(|_| !name.is_empty()).ok_or(problem)?, after);
    }
    Ok(node)
}
