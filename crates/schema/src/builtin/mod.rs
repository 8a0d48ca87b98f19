//! The table of built-in types and resources. It is read as Kubernetes 1.34 has it, unless other [`Releases`] are
//! asked for. Each type is read on its first use.

mod member;
mod releases;
mod resources;
mod text;
mod wire;

use std::fmt;
use std::sync::{LazyLock, OnceLock};

pub(crate) use member::{Member, Union};
pub use releases::Releases;
pub use resources::resources;
pub use wire::{Repetition, WireField, WireType};

use skeg_core::GroupVersionKind;

use crate::{Schema, Shape, Struct, StructRef};
use text::{Row, Section};

/// The kinds of `meta.k8s.io` that servers answer with in every group, and call `v1`.
pub const UNVERSIONED: [&str; 5] = ["APIGroup", "APIGroupList", "APIResourceList", "APIVersions", "Status"];

struct Type {
    name: &'static str,
    section: Section,
    definition: OnceLock<Struct>,
    wire: OnceLock<Box<[WireField]>>,
    type_meta: OnceLock<Option<[&'static str; 2]>>,
}

impl Type {
    fn all(releases: Releases) -> Box<[Self]> {
        let unread = |section: Section| Self {
            name: section.head.word(1),
            section,
            definition: OnceLock::new(),
            wire: OnceLock::new(),
            type_meta: OnceLock::new(),
        };
        Section::all("type", releases).map(unread).collect()
    }
}

struct Package {
    name: &'static str,
    api_version: &'static str,
    openapi_prefix: &'static str,
}

static PACKAGES: LazyLock<Box<[Package]>> = LazyLock::new(|| {
    let read = |row: Row| Package { name: row.word(1), api_version: row.word(2), openapi_prefix: row.word(3) };
    Section::all("package", Releases::Any).map(|section| read(section.head)).collect()
});

/// A type in the table, as some [`Releases`] have it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId {
    index: u16,
    releases: Releases,
}

impl TypeId {
    /// How many types are served.
    pub fn count() -> usize {
        Releases::Served.types().len()
    }

    /// Every served type, by rising [`index`](Self::index).
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::count() as u16).map(|index| Self { index, releases: Releases::Served })
    }

    /// The type's place among those of its [`Releases`].
    #[inline]
    pub fn index(self) -> usize {
        self.index.into()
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
        self.entry().wire.get_or_init(|| self.own_members().filter_map(|member| member.wire_field()).collect())
    }

    /// The `apiVersion` and `kind` of a type that has them.
    pub fn type_meta(self) -> Option<[&'static str; 2]> {
        *self.entry().type_meta.get_or_init(|| {
            let (package, kind) = self.package()?;
            self.entry().section.head.has("kind").then_some([package.api_version, kind])
        })
    }

    /// The names of the fields that the type's OpenAPI requires.
    pub fn required(self) -> impl Iterator<Item = &'static str> {
        self.members().into_iter().filter(|member| member.row.has("required")).map(|member| member.name)
    }

    fn own_members(self) -> impl Iterator<Item = Member> {
        self.entry().section.rows().map(move |row| Member::read(row, self.releases))
    }

    #[inline]
    fn entry(self) -> &'static Type {
        &self.releases.types()[self.index()]
    }

    fn read_definition(self) -> Struct {
        let mut fields: Vec<_> = self.members().iter().map(Member::field).collect();
        fields.sort_by(|a, b| a.name.cmp(&b.name));
        Struct { fields, atomic: self.is_atomic(), ..Struct::default() }
    }

    /// The members that JSON has, those of inlined structs among them.
    pub(crate) fn members(self) -> Vec<Member> {
        let mut members = Vec::new();
        for member in self.own_members() {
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
        self.type_meta().map(|[api_version, kind]| GroupVersionKind::new(api_version, kind))
    }

    /// Such as `io.k8s.api.core.v1.PodSpec`.
    pub(crate) fn openapi_name(self) -> String {
        [self.package().map_or("", |(package, _)| package.openapi_prefix), self.name()].join(".")
    }

    /// The package, and the type's name within it.
    fn package(self) -> Option<(&'static Package, &'static str)> {
        let (package, name) = self.name().rsplit_once('.')?;
        PACKAGES.iter().find(|it| it.name == package).map(|package| (package, name))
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

/// The served type with a name such as `core.v1.PodSpec`.
pub fn named(name: &str) -> Option<TypeId> {
    Releases::Served.named(name)
}

/// The schema of a kind. `Status`, `DeleteOptions` and the like are in `meta.k8s.io/v1`.
///
/// ```
/// let deployment = skeg_schema::builtin::kind("apps/v1", "Deployment").unwrap();
/// assert!(deployment.member("spec").unwrap().member("replicas").is_some());
/// ```
pub fn kind(api_version: &str, kind: &str) -> Option<Schema> {
    Releases::Served.kind(api_version, kind).map(Schema::from)
}

/// A served type that this crate names.
pub(crate) fn listed(name: &str) -> TypeId {
    Releases::Served.listed(name)
}
