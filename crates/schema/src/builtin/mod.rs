//! The table of built-in types and resources, as Kubernetes 1.34 has them. Each type is read on its first use.

mod member;
mod resources;
mod text;
mod wire;

use std::fmt;
use std::sync::{LazyLock, OnceLock};

pub(crate) use member::{Member, Union};
pub use resources::resources;
pub use wire::{Repetition, WireField, WireType};

use skeg_core::GroupVersionKind;

use crate::{Schema, Shape, Struct, StructRef};
use text::{Row, Section};

struct Type {
    name: &'static str,
    section: Section,
    definition: OnceLock<Struct>,
    wire: OnceLock<Box<[WireField]>>,
}

static TYPES: LazyLock<Box<[Type]>> = LazyLock::new(|| {
    let unread = |section: Section| Type {
        name: section.head.word(1),
        section,
        definition: OnceLock::new(),
        wire: OnceLock::new(),
    };
    Section::all("type").map(unread).collect()
});

static PACKAGES: LazyLock<Box<[Row]>> = LazyLock::new(|| Section::all("package").map(|section| section.head).collect());

/// A type in the table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(u16);

impl TypeId {
    /// How many types there are.
    pub fn count() -> usize {
        TYPES.len()
    }

    /// Every type, by rising [`index`](Self::index).
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::count() as u16).map(Self)
    }

    /// The type's place in the table.
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// Such as `core.v1.PodSpec`.
    pub fn name(self) -> &'static str {
        self.entry().name
    }

    /// The type's fields.
    #[inline]
    pub fn definition(self) -> &'static Struct {
        self.entry().definition.get_or_init(|| self.read_definition())
    }

    /// The type's protobuf fields, by rising number. `apiVersion` and `kind` travel in the envelope instead.
    #[inline]
    pub fn wire(self) -> &'static [WireField] {
        let entry = self.entry();
        entry.wire.get_or_init(|| entry.section.rows().filter_map(|row| Member::read(row).wire_field()).collect())
    }

    #[inline]
    fn entry(self) -> &'static Type {
        &TYPES[self.index()]
    }

    fn read_definition(self) -> Struct {
        let mut fields: Vec<_> = self.members().iter().map(Member::field).collect();
        fields.sort_by(|a, b| a.name.cmp(&b.name));
        Struct { fields, atomic: self.is_atomic(), ..Struct::default() }
    }

    /// The members that JSON has, those of inlined structs among them.
    pub(crate) fn members(self) -> Vec<Member> {
        let mut members = Vec::new();
        for member in self.entry().section.rows().map(Member::read) {
            match member.value {
                WireType::Inline(inlined) => members.extend(inlined.members()),
                _ => members.push(member),
            }
        }
        members
    }

    pub(crate) fn is_atomic(self) -> bool {
        self.entry().section.head.has("atomic")
    }

    /// The group, version and kind of a type that has them.
    pub(crate) fn gvk(self) -> Option<GroupVersionKind> {
        let (package, kind) = self.package()?;
        self.entry().section.head.has("kind").then(|| GroupVersionKind::new(package.word(2), kind))
    }

    /// Such as `io.k8s.api.core.v1.PodSpec`.
    pub(crate) fn openapi_name(self) -> String {
        [self.package().map_or("", |(package, _)| package.word(3)), self.name()].join(".")
    }

    /// The package's row, and the type's name within it.
    fn package(self) -> Option<(Row, &'static str)> {
        let (package, name) = self.name().rsplit_once('.')?;
        PACKAGES.iter().find(|row| row.word(1) == package).map(|row| (*row, name))
    }
}

impl fmt::Debug for TypeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl From<TypeId> for Schema {
    fn from(id: TypeId) -> Self {
        Shape::Struct(StructRef::Builtin(id)).into()
    }
}

/// The type with a name such as `core.v1.PodSpec`.
pub fn named(name: &str) -> Option<TypeId> {
    TYPES.binary_search_by(|entry| entry.name.cmp(name)).ok().map(|index| TypeId(index as u16))
}

/// The schema of a kind. `Status`, `DeleteOptions` and the like are in `meta.k8s.io/v1`.
///
/// ```
/// let deployment = skeg_schema::builtin::kind("apps/v1", "Deployment").unwrap();
/// assert!(deployment.member("spec").unwrap().member("replicas").is_some());
/// ```
pub fn kind(api_version: &str, kind: &str) -> Option<Schema> {
    type_of_kind(api_version, kind).map(Schema::from)
}

pub(crate) fn type_of_kind(api_version: &str, kind: &str) -> Option<TypeId> {
    let package = PACKAGES.iter().find(|package| package.word(2) == api_version)?.word(1);
    named(&[package, kind].join(".")).filter(|id| id.entry().section.head.has("kind"))
}

/// A type that the table or this crate names.
pub(crate) fn listed(name: &str) -> TypeId {
    named(name).expect("the table has every type that is mentioned")
}
