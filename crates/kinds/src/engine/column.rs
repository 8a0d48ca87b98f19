//! The columns of `kubectl get`, and the forms that their cells share.

use std::fmt::Display;

use skeg_core::time::{self, Timestamp};
use skeg_core::{Str, Value};
use skeg_schema::{Schema, Shape};

use super::Cursor;
use super::cursor::schema_at;

/// What a cell shows for nothing.
pub(crate) const NONE: &str = "<none>";

/// What a cell shows for an optional field that is not set.
pub(crate) const UNSET: &str = "<unset>";

/// Bulky fields that no column of a built-in kind reads, at whatever depth. A row is the same without them.
pub const UNSHOWN: &[&str] = &[
    "affinity",
    "args",
    "command",
    "env",
    "livenessProbe",
    "managedFields",
    "readinessProbe",
    "schema",
    "securityContext",
    "tolerations",
    "volumeMounts",
    "volumes",
];

/// One column, with the way to its cells.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    name: &'static str,
    description: &'static str,
    source: Source,
    cell_type: Option<&'static str>,
    format: &'static str,
    priority: i32,
    fallback: &'static str,
}

#[derive(Clone, Copy)]
enum Source {
    Path(&'static str),
    Count(&'static str),
    Computed(fn(&Cursor<'_>) -> Value),
}

impl Column {
    pub(crate) const NAME: Self = Self::at("Name", "metadata.name").naming();
    pub(crate) const AGE: Self = Self::at("Age", "metadata.creationTimestamp").or("<unknown>");

    /// The columns of a kind that has none of its own.
    pub(crate) const PLAIN: &[Self] = &[
        Self::NAME,
        Self::computed("Created At", "When the object was created.", |object| {
            object.at("metadata.creationTimestamp").clone()
        })
        .typed("date"),
    ];

    /// The field at a dotted path. Integers and booleans keep their type, and a time shows as its age.
    pub(crate) const fn at(name: &'static str, path: &'static str) -> Self {
        Self {
            name,
            description: path,
            source: Source::Path(path),
            cell_type: None,
            format: "",
            priority: 0,
            fallback: "",
        }
    }

    /// What `cell` makes of the object. The column's type is `string`.
    pub(crate) const fn computed(
        name: &'static str,
        description: &'static str,
        cell: fn(&Cursor<'_>) -> Value,
    ) -> Self {
        Self { source: Source::Computed(cell), ..Self::at(name, description) }
    }

    /// The number of items or members at a dotted path.
    pub(crate) const fn count(name: &'static str, path: &'static str) -> Self {
        Self { source: Source::Count(path), ..Self::at(name, path) }.typed("integer")
    }

    /// Marks a column whose cells are names of objects.
    pub(crate) const fn naming(self) -> Self {
        Self { format: "name", ..self }
    }

    /// Gives each row a cell, but the table no heading for it.
    pub(crate) const fn unheaded(self) -> Self {
        Self { name: "", ..self }
    }

    pub(super) fn has_heading(&self) -> bool {
        !self.name.is_empty()
    }

    /// Shows only with `-o wide`.
    pub(crate) const fn wide(self) -> Self {
        Self { priority: 1, ..self }
    }

    /// Declares another type, and leaves the cells as they are.
    pub(crate) const fn typed(self, cell_type: &'static str) -> Self {
        Self { cell_type: Some(cell_type), ..self }
    }

    /// Shows `fallback` in place of empty text.
    pub(crate) const fn or(self, fallback: &'static str) -> Self {
        Self { fallback, ..self }
    }

    pub(super) fn definition(&self, schema: &Schema) -> crate::Column {
        let field = if let Source::Path(path) = self.source { schema_at(schema, path) } else { None };
        let cell_type = self.cell_type.unwrap_or(match field.map(|field| &field.shape) {
            Some(Shape::Int32 | Shape::Int64) => "integer",
            Some(Shape::Boolean) => "boolean",
            _ => "string",
        });
        crate::Column {
            name: Str::const_new(self.name),
            cell_type: Str::const_new(cell_type),
            format: Str::const_new(self.format),
            description: Str::const_new(self.description),
            priority: self.priority,
        }
    }

    pub(super) fn cell(&self, object: &Cursor<'_>) -> Value {
        let cell = match self.source {
            Source::Computed(cell) => cell(object),
            Source::Count(path) => object.get(path).len().into(),
            Source::Path(path) => {
                let field = object.get(path);
                match field.schema().shape {
                    Shape::Int32 | Shape::Int64 => field.int().into(),
                    Shape::Boolean => field.is_true().into(),
                    Shape::Time | Shape::MicroTime if !field.is_zero() => field.age().into(),
                    _ => field.value().clone(),
                }
            }
        };
        if cell.is_null() || cell == "" { self.fallback.into() } else { cell }
    }
}

impl Cursor<'_> {
    /// How long ago this time was.
    pub(crate) fn age(&self) -> String {
        age(self.text(), self.walk().now)
    }
}

/// How long before `now` an RFC 3339 `moment` was, as `kubectl get` shows it: `45s`, `3m20s`, `2d5h`.
pub fn age(moment: &str, now: Timestamp) -> String {
    time::parse(moment).map_or_else(|| "<unknown>".into(), |moment| duration(now.duration_since(moment).as_secs()))
}

/// A span of seconds, to two or three significant digits.
pub(crate) fn duration(seconds: i64) -> String {
    /// A number of seconds, and its letter.
    type Unit = (i64, char);
    const SECOND: Unit = (1, 's');
    const MINUTE: Unit = (60, 'm');
    const HOUR: Unit = (3600, 'h');
    const DAY: Unit = (24 * HOUR.0, 'd');
    const YEAR: Unit = (365 * DAY.0, 'y');
    // Each unit shows a smaller one beside it up to the first count, and gives way to the next unit at the second.
    const SCALES: [(Unit, Unit, i64, i64); 4] =
        [(SECOND, SECOND, 0, 120), (MINUTE, SECOND, 10, 180), (HOUR, MINUTE, 8, 48), (DAY, HOUR, 8, 730)];
    if seconds < -1 {
        return "<invalid>".into();
    }
    let seconds = seconds.max(0);
    let scale = SCALES.into_iter().find(|&((size, _), _, _, end)| seconds / size < end);
    let ((size, unit), (small_size, small_unit), detailed, _) = scale.unwrap_or((YEAR, DAY, 8, 0));
    match (seconds / size, seconds % size / small_size) {
        (count, rest) if count < detailed && rest > 0 => format!("{count}{unit}{rest}{small_unit}"),
        (count, _) => format!("{count}{unit}"),
    }
}

/// The name of a class, with a mark if any of `annotations` makes it the default.
pub(crate) fn class_name(class: &Cursor<'_>, annotations: &[&str]) -> Value {
    let is_default = annotations.iter().any(|key| class.value().annotation(key) == Some("true"));
    format!("{}{}", class.value().name(), if is_default { " (default)" } else { "" }).into()
}

/// The parts with commas between them.
pub(crate) fn joined(parts: impl IntoIterator<Item: Display>) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_lose_detail_as_they_grow() {
        let (minute, hour, day) = (60, 3600, 86400);
        let cases = [
            (-2, "<invalid>"),
            (-1, "0s"),
            (119, "119s"),
            (2 * minute, "2m"),
            (9 * minute + 59, "9m59s"),
            (179 * minute + 5, "179m"),
            (3 * hour + minute, "3h1m"),
            (47 * hour + minute, "47h"),
            (2 * day + hour, "2d1h"),
            (729 * day + hour, "729d"),
            (731 * day, "2y1d"),
            (8 * 365 * day + day, "8y"),
        ];
        for (seconds, shown) in cases {
            assert_eq!(duration(seconds), shown);
        }
    }
}
