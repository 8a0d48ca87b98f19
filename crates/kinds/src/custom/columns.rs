//! A CRD's `additionalPrinterColumns`.

use skeg_core::time::{self, Timestamp};
use skeg_core::{JsonPath, Value, map};

use crate::{Column, age};

pub(super) struct PrinterColumns(Vec<(Column, JsonPath)>);

impl PrinterColumns {
    /// The name, and then the `declared` columns up to the first whose path does not parse, or else the age.
    pub(super) fn new(declared: &[Value]) -> Self {
        let name = map! { "name": "Name", "type": "string", "format": "name", "jsonPath": ".metadata.name" };
        let age = [map! { "name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp" }];
        let columns = std::iter::once(&name).chain(if declared.is_empty() { &age } else { declared });
        Self(columns.map_while(|column| Some((definition(column), column["jsonPath"].text().parse().ok()?))).collect())
    }

    pub(super) fn definitions(&self) -> Vec<Column> {
        self.0.iter().map(|(column, _)| column.clone()).collect()
    }

    pub(super) fn cells(&self, object: &Value, now: Timestamp) -> Value {
        self.0.iter().map(|(column, path)| Some(cell(path.find(object)?.first()?, &column.cell_type, now))).collect()
    }
}

fn definition(column: &Value) -> Column {
    let description = match column["description"].text() {
        "" => format!("Custom resource definition column (in JSONPath format): {}", column["jsonPath"].text()).into(),
        description => description.into(),
    };
    Column {
        name: column["name"].text().into(),
        cell_type: column["type"].text().into(),
        format: column["format"].text().into(),
        description,
        priority: column["priority"].int() as i32,
    }
}

/// A value of another type than its column's shows as nothing, unless the column is one of text.
fn cell(value: &Value, cell_type: &str, now: Timestamp) -> Value {
    match (cell_type, value) {
        ("string", Value::String(_))
        | ("boolean", Value::Bool(_))
        | ("integer" | "number", Value::Int(_))
        | ("number", Value::Float(_)) => value.clone(),
        ("string", Value::Null) => "<no value>".into(),
        ("string", _) => value.to_string().into(),
        ("integer", Value::Float(number)) => Value::Int(*number as i64),
        ("date", Value::String(text)) if !text.is_empty() && time::parse(text).is_none() => "<invalid>".into(),
        ("date", Value::String(text)) => age(text, now).into(),
        _ => Value::Null,
    }
}
