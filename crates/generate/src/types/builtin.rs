//! The types of `k8s-openapi` that can stand for a part of a CRD, whichever version feature a program chooses.

use std::collections::BTreeSet;

use skeg_core::Str;
use skeg_schema::builtin::{Releases, TypeId};
use skeg_schema::{Field, Schema, Shape, Struct, StructRef};

/// CRDs embed these types, and those within them.
const ROOTS: [&str; 5] = [
    "core.v1.ObjectReference",
    "core.v1.PodTemplateSpec",
    "core.v1.SecretReference",
    "core.v1.ServiceSpec",
    "core.v1.TypedLocalObjectReference",
];

/// A struct with this many fields does not look like a Kubernetes type by chance.
const DISTINCTIVE: usize = 4;

/// A type with this many fields is known without those that came after the CRD was made.
const LARGE: usize = 8;

/// The smaller types that are known under other names than Kubernetes has for them, if a name has the given word.
const SMALL: [(&str, &str); 14] = [
    ("core.v1.Affinity", ""),
    ("core.v1.ConfigMapKeySelector", "configmap"),
    ("core.v1.EmptyDirVolumeSource", ""),
    ("core.v1.EnvVar", ""),
    ("core.v1.HostAlias", ""),
    ("core.v1.LocalObjectReference", "ref"),
    ("core.v1.LocalObjectReference", "secret"),
    ("core.v1.NodeAffinity", ""),
    ("core.v1.NodeSelector", ""),
    ("core.v1.ResourceRequirements", ""),
    ("core.v1.SecretKeySelector", ""),
    ("core.v1.SecretReference", "secret"),
    ("core.v1.TypedLocalObjectReference", ""),
    ("meta.v1.LabelSelector", ""),
];

pub(super) struct Builtins {
    /// Each type, with each name of a field that holds it.
    uses: BTreeSet<(TypeId, &'static str)>,
}

impl Builtins {
    pub(super) fn new() -> Self {
        let mut uses = BTreeSet::new();
        let mut unseen = Vec::from_iter(ROOTS.into_iter().filter_map(|name| Some((Releases::Every.named(name)?, ""))));
        while let Some((id, name)) = unseen.pop() {
            if uses.insert((id, name)) {
                let fields = id.definition().fields.iter();
                unseen.extend(fields.filter_map(|field| Some((held(&field.schema)?, field.name.as_str()))));
            }
        }
        Self { uses }
    }

    /// The type that the struct in the field `name` was made from, if it keeps all that the struct may hold.
    pub(super) fn find(&self, name: &str, schema: &Schema) -> Option<TypeId> {
        let (count, lowercase) = (schema.as_struct()?.fields.len(), name.to_ascii_lowercase());
        let size = |id: &TypeId| id.definition().fields.len();
        let by_name = self.uses.iter().filter(|(_, used)| *used == name).map(|(id, _)| *id);
        let by_name = by_name.filter(|id| count == size(id) || size(id) >= LARGE && 3 * count >= 2 * size(id));
        let small = SMALL.iter().filter(|(_, word)| lowercase.contains(word));
        let distinctive = self.uses.iter().map(|(id, _)| *id).filter(|_| count >= DISTINCTIVE);
        let by_shape = small.filter_map(|(name, _)| Releases::Every.named(name)).chain(distinctive);
        by_name.chain(by_shape.filter(|id| count == size(id))).find(|id| keeps_struct(*id, schema))
    }
}

/// Such as `core_v1::Affinity`, by the names under which a module imports the two packages.
pub(super) fn path(id: TypeId) -> String {
    id.name().replace(".v1.", "_v1::")
}

fn held(schema: &Schema) -> Option<TypeId> {
    match &schema.shape {
        Shape::Struct(StructRef::Builtin(id)) => Some(*id),
        Shape::List(list) => held(&list.items),
        _ => None,
    }
}

/// Whether each value of the CRD's `own` schema comes out of the `builtin` type as it went in.
///
/// No time does, since `Time` drops fractions of a second and the offset from UTC.
fn keeps(builtin: &Schema, own: &Schema) -> bool {
    match (&builtin.shape, &own.shape) {
        _ if own.nullable || own.constraints.as_ref().is_some_and(|it| it.untyped) => false,
        (Shape::Boolean, Shape::Boolean) | (Shape::Int64, Shape::Int64) | (Shape::String, Shape::String) => true,
        (Shape::Int32, Shape::Int64) => is_int32(own),
        (Shape::IntOrString, Shape::IntOrString) => !is_quantity(own),
        (Shape::Quantity, Shape::IntOrString) => is_quantity(own),
        (Shape::List(builtin), Shape::List(own)) => keeps(&builtin.items, &own.items),
        (Shape::Map(builtin), Shape::Map(own)) => keeps(&builtin.values, &own.values),
        (Shape::Struct(StructRef::Builtin(id)), Shape::Struct(definition)) => {
            resembles(*id, definition) && keeps_struct(*id, own)
        }
        _ => false,
    }
}

/// A type that has much more than the CRD would invite fields that a server prunes. Generators of CRDs cut the
/// metadata of templates down, and those are what they were all the same.
fn resembles(id: TypeId, own: &Struct) -> bool {
    2 * own.fields.len() >= id.definition().fields.len() || id.name() == "meta.v1.ObjectMeta"
}

fn keeps_struct(id: TypeId, schema: &Schema) -> bool {
    let (builtin, Some(own)) = (id.definition(), schema.as_struct()) else { return false };
    let is_kept = |field: &Field| builtin.field(&field.name).is_some_and(|it| keeps(&it.schema, &field.schema));
    // These are no `Option` in `k8s-openapi`, which writes a zero for one that it did not read.
    let named = builtin.fields.iter().filter(|field| is_empty_by_default(field)).map(|field| field.name.as_str());
    let is_given = |name: &str| {
        own.field(name).is_some_and(|field| {
            is_empty_by_default(field) || field.schema.default.is_none() && required(schema).contains(&field.name)
        })
    };
    !own.preserve_unknown && own.fields.iter().all(is_kept) && id.required().chain(named).all(is_given)
}

fn is_empty_by_default(field: &Field) -> bool {
    field.schema.default.as_deref().is_some_and(|default| *default == "")
}

pub(super) fn required(schema: &Schema) -> &[Str] {
    schema.constraints.as_ref().map_or(&[], |constraints| &constraints.required)
}

pub(super) fn is_int32(schema: &Schema) -> bool {
    schema.constraints.as_ref().is_some_and(|constraints| constraints.format == "int32")
}

/// Only its pattern tells a quantity from another integer or string.
pub(super) fn is_quantity(schema: &Schema) -> bool {
    let pattern = schema.constraints.as_ref().and_then(|constraints| constraints.pattern.as_ref());
    pattern.is_some_and(|pattern| pattern.text().contains("[KMGTPE]i") && pattern.text().contains("[numkMGTPE]"))
}
