//! What the CEL of an admission policy or a match condition can see.

use std::sync::LazyLock;

use skeg_rules::{Environment, Type};

use crate::engine::Cursor;

fn texts<const N: usize>(names: [&'static str; N]) -> impl Iterator<Item = (&'static str, Type)> {
    names.into_iter().map(|name| (name, Type::String))
}

fn request() -> Type {
    let kind = Type::object("kubernetes.GroupVersionKind", texts(["group", "version", "kind"]));
    let resource = Type::object("kubernetes.GroupVersionResource", texts(["group", "version", "resource"]));
    let memberships =
        [("groups", Type::list(Type::String)), ("extra", Type::map(Type::String, Type::list(Type::String)))];
    let others = [
        ("kind", kind.clone()),
        ("requestKind", kind),
        ("resource", resource.clone()),
        ("requestResource", resource),
        ("userInfo", Type::object("kubernetes.UserInfo", texts(["username", "uid"]).chain(memberships))),
        ("dryRun", Type::Bool),
        ("options", Type::Dyn),
    ];
    let names = texts(["subResource", "requestSubResource", "name", "namespace", "operation"]);
    Type::object("kubernetes.AdmissionRequest", names.chain(others))
}

fn namespace() -> Type {
    let finalizers = || ("finalizers", Type::list(Type::String));
    let metadata = texts(["name", "generateName", "namespace", "UID", "resourceVersion"]).chain([
        ("labels", Type::map(Type::String, Type::String)),
        ("annotations", Type::map(Type::String, Type::String)),
        ("creationTimestamp", Type::Timestamp),
        ("deletionTimestamp", Type::Timestamp),
        ("deletionGracePeriodSeconds", Type::Int),
        ("generation", Type::Int),
        finalizers(),
    ]);
    let condition = texts(["status", "type", "message", "reason"]).chain([("lastTransitionTime", Type::Timestamp)]);
    let conditions = ("conditions", Type::list(Type::object("kubernetes.NamespaceCondition", condition)));
    let fields = [
        ("metadata", Type::object("kubernetes.NamespaceMetadata", metadata)),
        ("spec", Type::object("kubernetes.NamespaceSpec", [finalizers()])),
        ("status", Type::object("kubernetes.NamespaceStatus", texts(["phase"]).chain([conditions]))),
    ];
    Type::object("kubernetes.Namespace", fields)
}

/// `object`, `oldObject`, `request`, `namespaceObject` and perhaps `params`, in this order.
pub fn environment(has_params: bool) -> Environment {
    static BASE: LazyLock<Environment> = LazyLock::new(|| {
        let objects = Environment::default().with("object", Type::Dyn).with("oldObject", Type::Dyn);
        objects.with("request", request()).with("namespaceObject", namespace())
    });
    if has_params { BASE.clone().with("params", Type::Dyn) } else { BASE.clone() }
}

/// What every expression of the object that `place` is in can see.
pub(super) fn environment_at(place: &Cursor<'_>) -> Environment {
    environment(!place.root().value().at("spec.paramKind").is_null())
}

/// Adds `authorizer` and `authorizer.requestResource`.
pub fn with_authorizer(environment: Environment) -> Environment {
    environment.with("authorizer", Type::AUTHORIZER).with("authorizer.requestResource", Type::RESOURCE_CHECK)
}

/// Whatever in `source` could be the name of a variable.
pub fn words(source: &str) -> impl Iterator<Item = &str> {
    source.split(|sign: char| !sign.is_ascii_alphanumeric() && sign != '_')
}

/// Compiles the expression at `field`, and returns its type. That must be among `results`, unless there are none.
pub(super) fn check(field: &Cursor<'_>, environment: &Environment, results: &[Type]) -> Option<Type> {
    let compiled = environment.compile(field.text().trim());
    let program = compiled.map_err(|error| field.invalid(format!("compilation failed: {error}"))).ok()?;
    let result = program.result_type();
    match results {
        _ if results.is_empty() || results.contains(result) => {}
        [only] => field.invalid(format!("must evaluate to {only} but got {result}")),
        _ => {
            let names: Vec<_> = results.iter().map(Type::to_string).collect();
            field.invalid(format!("must evaluate to one of [{}] but got {result}", names.join(" ")));
        }
    }
    Some(result.clone())
}

/// Returns whether there is more than white space.
pub(super) fn require(field: &Cursor<'_>, detail: &str) -> bool {
    let blank = field.text().trim().is_empty();
    if blank {
        field.required(detail);
    }
    !blank
}
