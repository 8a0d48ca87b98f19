//! A place in an object, through which rules read.

use std::cell::RefCell;

use skeg_core::field::{self, FieldError, Findings, Path};
use skeg_core::time::Timestamp;
use skeg_core::{Quantity, Value, is_same_name};
use skeg_schema::{ANY, Presence, Schema, Shape};

use crate::Write;

/// What all cursors into one object share.
pub(crate) struct Walk<'a> {
    schema: &'a Schema,
    old: Option<&'a Value>,
    /// The subresource that is written through, or `""`.
    pub(crate) subresource: &'a str,
    pub(crate) allow_privileged: bool,
    pub(crate) now: Timestamp,
}

impl<'a> Walk<'a> {
    /// A walk that no write is behind.
    pub(crate) fn new(schema: &'a Schema, old: Option<&'a Value>) -> Self {
        Self { schema, old, subresource: "", allow_privileged: true, now: Timestamp::UNIX_EPOCH }
    }

    pub(crate) fn of_write(schema: &'a Schema, write: &Write<'a>) -> Self {
        let &Write { old, subresource, allow_privileged, now, .. } = write;
        Self { schema, old, subresource, allow_privileged, now }
    }

    pub(crate) fn at_time(self, now: Timestamp) -> Self {
        Self { now, ..self }
    }

    /// Hands `visit` a cursor at `object`, and returns what it reported.
    pub(crate) fn run(self, object: &Value, path: Path<'_>, visit: impl FnOnce(&Cursor<'_>)) -> Findings {
        let findings = RefCell::default();
        visit(&Cursor {
            value: object,
            path,
            origin: Origin::Root,
            shared: &Shared { walk: self, findings: &findings },
        });
        findings.into_inner()
    }
}

struct Shared<'a> {
    walk: Walk<'a>,
    findings: &'a RefCell<Findings>,
}

/// How a cursor was reached. Its schema and its old value are worked out from this, and only when asked for.
#[derive(Clone, Copy)]
enum Origin<'a> {
    Root,
    Field(&'a Cursor<'a>, &'a str),
    Item(&'a Cursor<'a>, usize),
    Member(&'a Cursor<'a>, &'a str),
}

/// A value that knows its path, its schema and what it was before this write. A missing value reads as zero.
///
/// A cursor borrows its parent, so moving about allocates nothing. Debug builds assert that each field name exists.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    value: &'a Value,
    path: Path<'a>,
    origin: Origin<'a>,
    shared: &'a Shared<'a>,
}

/// Moving about.
impl<'a> Cursor<'a> {
    /// The field at a dotted path below this struct.
    #[inline]
    pub(crate) fn get<'b>(&'b self, path: &'b str) -> Cursor<'b> {
        self.field(path, self.at(path))
    }

    /// The same as `get`, for a caller that has already looked `value` up.
    #[inline]
    pub(super) fn field<'b>(&'b self, path: &'b str, value: &'b Value) -> Cursor<'b> {
        Cursor { value, path: self.path.field(path), origin: Origin::Field(self, path), shared: self.shared }
    }

    /// The plain value at a dotted path, which may outlive this cursor.
    #[inline]
    pub(crate) fn at(&self, path: &str) -> &'a Value {
        debug_assert!(schema_at(self.schema(), path).is_some(), "{} has no field {path}", self.path);
        field_at(self.value, path).unwrap_or_default()
    }

    /// The items of this list, or none once errors are being dropped.
    pub(crate) fn items(&self) -> impl DoubleEndedIterator<Item = Cursor<'_>> + ExactSizeIterator + Clone {
        (0..if self.has_enough_errors() { 0 } else { self.value.items().len() }).map(|index| self.item(index))
    }

    /// One item of this list, which need not exist.
    pub(crate) fn item(&self, index: usize) -> Cursor<'_> {
        let value = self.value.items().get(index).unwrap_or_default();
        Cursor { value, path: self.path.index(index), origin: Origin::Item(self, index), shared: self.shared }
    }

    /// The keys and members of this map, each at the path `map[key]`.
    pub(crate) fn members(&self) -> impl Iterator<Item = (&'a str, Cursor<'_>)> + Clone {
        self.value.members().iter().map(|(key, value)| (key.as_str(), self.keyed(key, value)))
    }

    /// One member of this map, which need not exist.
    pub(crate) fn member<'b>(&'b self, key: &'b str) -> Cursor<'b> {
        self.keyed(key, &self.value[key])
    }

    fn keyed<'b>(&'b self, key: &'b str, value: &'b Value) -> Cursor<'b> {
        Cursor { value, path: self.path.key(key), origin: Origin::Member(self, key), shared: self.shared }
    }

    /// The cursor that this one came from. The root is its own parent.
    pub(crate) fn parent(&self) -> Cursor<'a> {
        match self.origin {
            Origin::Root => *self,
            Origin::Field(parent, _) | Origin::Item(parent, _) | Origin::Member(parent, _) => *parent,
        }
    }

    /// The whole object.
    pub(crate) fn root(&self) -> Cursor<'a> {
        if self.is_root() { *self } else { self.parent().root() }
    }

    pub(crate) fn is_root(&self) -> bool {
        matches!(self.origin, Origin::Root)
    }

    /// The name or dotted path that this field was reached by, or this member's key.
    pub(crate) fn name(&self) -> &'a str {
        if let Origin::Field(_, name) | Origin::Member(_, name) = self.origin { name } else { "" }
    }
}

/// Reporting somewhere else, as Kubernetes often does. Each of these keeps the value and changes only the path.
impl<'a> Cursor<'a> {
    /// Where errors are reported.
    pub(crate) fn path(&self) -> &Path<'a> {
        &self.path
    }

    /// Reports at `path`.
    pub(crate) fn reported_at<'b>(&self, path: Path<'b>) -> Cursor<'b>
    where
        'a: 'b,
    {
        Cursor { path, ..*self }
    }

    /// Reports under another name than the last step of the path. `""` drops that step, be it a name or an index.
    pub(crate) fn named(&self, name: &'a str) -> Self {
        match self.path {
            Path::Root => *self,
            Path::Field(above, _) | Path::Index(above, _) | Path::Key(above, _) => {
                self.reported_at(if name.is_empty() { *above } else { above.field(name) })
            }
        }
    }

    /// Reports one step further down, under a name that need not exist.
    pub(crate) fn below<'b>(&'b self, name: &'b str) -> Cursor<'b> {
        self.reported_at(self.path.field(name))
    }

    /// Stands another value in for this one, to check it or show it here.
    pub(crate) fn showing<'b>(&self, value: &'b Value) -> Cursor<'b>
    where
        'a: 'b,
    {
        Cursor { value, ..*self }
    }

    /// Records an error that no method of the cursor makes.
    pub(crate) fn report(&self, error: FieldError) {
        field::gather(&mut self.shared.findings.borrow_mut().errors, [error]);
    }

    /// Whether more errors would be dropped.
    pub(super) fn has_enough_errors(&self) -> bool {
        field::are_enough(&self.shared.findings.borrow().errors)
    }

    /// Records a warning, word for word.
    pub(crate) fn remark(&self, warning: impl Into<String>) {
        self.shared.findings.borrow_mut().warn(|| warning.into());
    }

    /// Whether `check` reports no error.
    pub(crate) fn passes(&self, check: impl FnOnce()) -> bool {
        let count = || self.shared.findings.borrow().errors.len();
        let before = count();
        check();
        count() == before && !self.has_enough_errors()
    }
}

/// Reading.
impl<'a> Cursor<'a> {
    pub(crate) fn value(&self) -> &'a Value {
        self.value
    }

    pub(crate) fn text(&self) -> &'a str {
        self.value.text()
    }

    pub(crate) fn int(&self) -> i64 {
        self.value.int()
    }

    pub(crate) fn is_true(&self) -> bool {
        self.value.is_true()
    }

    pub(crate) fn quantity(&self) -> Quantity {
        self.text().parse().unwrap_or_default()
    }

    /// The number of items or members.
    pub(crate) fn len(&self) -> usize {
        self.value.items().len() + self.value.members().len()
    }

    pub(crate) fn is(&self, text: &str) -> bool {
        self.text() == text
    }

    pub(crate) fn is_any(&self, texts: &[&str]) -> bool {
        texts.contains(&self.text())
    }

    /// Whether this is missing, false, 0, or empty.
    pub(crate) fn is_zero(&self) -> bool {
        self.value.is_zero()
    }

    /// Whether the client set this. Zero counts only for an optional field, where it can be told from absence.
    #[inline]
    pub(crate) fn is_set(&self) -> bool {
        !self.value.is_null() && (!self.is_zero() || self.is_optional())
    }

    fn is_optional(&self) -> bool {
        let Origin::Field(parent, path) = self.origin else { return false };
        let (holder, name) = match path.rsplit_once('.') {
            Some((above, name)) => (schema_at(parent.schema(), above), name),
            None => (Some(parent.schema()), path),
        };
        let field = holder.and_then(|holder| holder.as_struct()?.field(name));
        field.is_some_and(|field| matches!(field.presence, Presence::WhenSet | Presence::AlwaysOrNull))
    }

    pub(crate) fn schema(&self) -> &'a Schema {
        match self.origin {
            Origin::Root => Some(self.shared.walk.schema),
            Origin::Field(parent, path) => schema_at(parent.schema(), path),
            Origin::Item(parent, _) => parent.schema().items(),
            Origin::Member(parent, key) => parent.schema().member(key),
        }
        .unwrap_or(&ANY)
    }

    /// The circumstances of the write.
    pub(crate) fn walk(&self) -> &'a Walk<'a> {
        &self.shared.walk
    }

    pub(crate) fn is_update(&self) -> bool {
        self.shared.walk.old.is_some()
    }

    /// This place before the write, with list items paired by position. On a create it is missing.
    pub(crate) fn old(&self) -> Self {
        self.showing(self.old_value())
    }

    fn old_value(&self) -> &'a Value {
        match self.origin {
            Origin::Root => self.shared.walk.old.unwrap_or_default(),
            Origin::Field(parent, path) => field_at(parent.old_value(), path).unwrap_or_default(),
            Origin::Item(parent, index) => parent.old_value().items().get(index).unwrap_or_default(),
            Origin::Member(parent, key) => &parent.old_value()[key],
        }
    }

    /// Whether this write creates the object or moves its generation.
    pub(crate) fn is_new_generation(&self) -> bool {
        self.walk().old.is_none_or(|old| old.generation() != self.root().value.generation())
    }

    /// Whether this is an update that changes the value.
    pub(crate) fn changed(&self) -> bool {
        self.is_update() && !self.means(self.old_value())
    }

    /// Whether the value equals `other`, where `1Ki` is `1024` and an empty list is a missing one.
    pub(crate) fn means(&self, other: &Value) -> bool {
        self.value == other || equivalent(self.value, other, self.schema())
    }
}

/// `Value::at` for the few members of a struct. Most fields are absent, and this finds so without reading `path`.
fn field_at<'v>(value: &'v Value, path: &str) -> Option<&'v Value> {
    let path_bytes = path.as_bytes();
    for (name, member) in value.as_map()? {
        let len = name.len();
        if is_same_name(name, path) {
            return Some(member);
        } else if path_bytes.get(len) == Some(&b'.') && path_bytes.starts_with(name.as_bytes()) {
            return field_at(member, &path[len + 1..]);
        }
    }
    None
}

/// The schema at a dotted path of struct fields.
pub(super) fn schema_at<'s>(schema: &'s Schema, path: &str) -> Option<&'s Schema> {
    schema.member(path).or_else(|| path.split('.').try_fold(schema, Schema::member))
}

pub(super) fn equivalent(a: &Value, b: &Value, schema: &Schema) -> bool {
    let alike = |key: &str| equivalent(&a[key], &b[key], schema.member(key).unwrap_or(&ANY));
    match &schema.shape {
        Shape::Quantity => a == b || a.text().parse::<Quantity>().is_ok_and(|a| b.text().parse() == Ok(a)),
        Shape::List(list) => {
            let mut pairs = a.items().iter().zip(b.items());
            a.items().len() == b.items().len() && pairs.all(|(a, b)| equivalent(a, b, &list.items))
        }
        Shape::Map(_) => a.members().keys().eq(b.members().keys()) && a.members().keys().all(|key| alike(key)),
        Shape::Struct(_) => {
            let mut added = b.members().keys().filter(|key| a.get(key).is_none());
            a.is_null() == b.is_null() && a.members().keys().all(|key| alike(key)) && added.all(|key| alike(key))
        }
        _ => a == b,
    }
}
