//! Writes objects as the server would, for the tests of each kind.

use std::sync::LazyLock;

use skeg_codec::{Format, decode};
use skeg_core::field::Findings;
use skeg_core::time::Timestamp;
use skeg_core::{User, Value};
use skeg_schema::{ANY, conform};

use crate::{Resource, Write};

/// When every test's write happens.
pub(crate) const NOW: &str = "2020-01-01T00:00:00Z";

/// Reads YAML. Its flow style keeps a case on one line.
pub(crate) fn yaml(text: &str) -> Value {
    decode(text.as_bytes(), Format::Yaml, &ANY).unwrap_or_else(|error| panic!("{text}: {error}")).value
}

pub(crate) fn resource(object: &Value) -> &'static Resource {
    static RESOURCES: LazyLock<Vec<Resource>> = LazyLock::new(crate::builtin);
    let gvk = skeg_core::GroupVersionKind::new(object.api_version(), object.kind());
    RESOURCES.iter().find(|resource| resource.api.gvk == gvk).unwrap()
}

/// `object` with `changes`, a YAML map's entries such as `spec.ports.0.name: web, spec.type: null`.
pub(crate) fn edited(object: &Value, changes: &str) -> Value {
    let mut object = object.clone();
    for (path, value) in yaml(&format!("{{{changes}}}")).members() {
        *path.split('.').fold(&mut object, |at, step| match step.parse::<usize>() {
            Ok(index) => {
                let items = at.make_list();
                items.resize(items.len().max(index + 1), Value::Null);
                &mut items[index]
            }
            Err(_) => at.make_map().entry(step),
        }) = value.clone();
    }
    object
}

/// Conforms, defaults, prepares and validates. An object without a name or a namespace is given them.
pub(crate) fn write(object: Value, old: Option<&Value>, subresource: &str) -> (Value, Findings) {
    write_to(resource(&object), object, old, subresource)
}

pub(crate) fn write_to(
    resource: &Resource,
    mut object: Value,
    old: Option<&Value>,
    subresource: &str,
) -> (Value, Findings) {
    if object.name().is_empty() {
        object.set("metadata.name", "sample");
    }
    if resource.api.namespaced {
        object.set("metadata.namespace", "default");
    }
    object.set("metadata.uid", "1-2");
    assert_eq!(conform(&mut object, &resource.schema).unwrap(), [""; 0], "unknown fields");
    let user = User { name: "ada".into(), ..User::default() };
    let write = Write { old, subresource, user: &user, now: now(), allow_privileged: false };
    resource.rules.default(&mut object);
    let remarks = resource.rules.remarks(&object, &write);
    resource.rules.prepare(&mut object, &write);
    let mut findings = resource.rules.validate(&object, &write);
    findings.warnings.extend(remarks);
    (object, findings)
}

fn now() -> Timestamp {
    NOW.parse().unwrap()
}

/// What is stored for a valid new object.
pub(crate) fn created(object: &Value) -> Value {
    let (object, findings) = write(object.clone(), None, "");
    assert_eq!(summary(&findings), "");
    object
}

/// The findings in short: `Required spec.a, Invalid spec.b, Warning spec.c`.
pub(crate) fn summary(findings: &Findings) -> String {
    let errors = findings.errors.iter().map(|error| format!("{:?} {}", error.problem, error.field));
    let warnings = findings.warnings.iter().map(|text| format!("Warning {}", text.split(": ").next().unwrap()));
    let mut all: Vec<_> = errors.chain(warnings).collect();
    all.dedup();
    all.join(", ")
}

/// Creates `sample` with each case's changes, and expects that case's [`summary`].
#[track_caller]
pub(crate) fn assert_creates(sample: &Value, cases: &[(&str, &str)]) {
    assert_cases(cases, |changes| write(edited(sample, changes), None, "").1);
}

/// Updates the stored object `old` through `subresource` with each case's changes, and expects its [`summary`].
#[track_caller]
pub(crate) fn assert_updates(old: &Value, subresource: &str, cases: &[(&str, &str)]) {
    assert_cases(cases, |changes| write(edited(old, changes), Some(old), subresource).1);
}

#[track_caller]
fn assert_cases(cases: &[(&str, &str)], run: impl Fn(&str) -> Findings) {
    let outcomes = cases.iter().map(|&(changes, expected)| (changes, expected, summary(&run(changes))));
    let wrong = outcomes.filter(|(_, expected, found)| expected != found);
    let report: Vec<_> =
        wrong.map(|(case, want, found)| format!("{case}\n  expected {want}\n     found {found}")).collect();
    assert!(report.is_empty(), "\n{}", report.join("\n"));
}

/// The cells of the object's table row, with `|` between them.
pub(crate) fn row(object: &Value) -> String {
    let row = resource(object).rules.row(object, now());
    let cells = row["cells"].items().iter().map(|cell| cell.as_str().map_or_else(|| cell.to_string(), String::from));
    cells.collect::<Vec<_>>().join("|")
}
