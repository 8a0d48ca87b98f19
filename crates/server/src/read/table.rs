//! The Table view, which `kubectl get` prints.

use serde::Deserialize;
use skeg_codec::{Header, json};
use skeg_core::field::FieldError;
use skeg_core::time::Timestamp;
use skeg_core::{Status, Str, Value, map};
use skeg_kinds::{Column, UNSHOWN};

use super::Presenter;
use crate::Result;
use crate::registry::Object;
use crate::request::Request;

/// How much of its object each row carries.
#[derive(Clone, Copy)]
pub(super) enum RowObject {
    None,
    Metadata,
    Whole,
}

impl RowObject {
    pub(super) fn of(request: &Request) -> Result<Self> {
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct TableOptions {
            include_object: Str,
        }
        match request.query::<TableOptions>()?.include_object.as_str() {
            "None" => Ok(Self::None),
            "Metadata" | "" => Ok(Self::Metadata),
            "Object" => Ok(Self::Whole),
            other => {
                let error =
                    FieldError::invalid("includeObject", other, "must be 'Metadata', 'Object', 'None', or empty");
                Err(Status::bad_request(format!("Unable to convert to Table as requested: {error}")))
            }
        }
    }
}

/// A Table without its rows.
pub(super) fn head(presenter: &Presenter, metadata: Value, with_columns: bool) -> Value {
    headed(presenter, metadata, with_columns.then(|| presenter.served.rules.columns()))
}

/// The same, with other columns than those of the resource.
pub(super) fn headed(presenter: &Presenter, metadata: Value, columns: Option<Vec<Column>>) -> Value {
    let definition = |column: Column| {
        map! {
            "description": column.description,
            "format": column.format,
            "name": column.name,
            "priority": column.priority,
            "type": column.cell_type,
        }
    };
    let columns = columns.map(|columns| Value::from_iter(columns.into_iter().map(definition)));
    let api_version = presenter.accepted.meta_version;
    map! {"apiVersion": api_version, "columnDefinitions": columns, "kind": "Table", "metadata": metadata}
}

pub(super) fn write_row(presenter: &Presenter, object: &Object, out: &mut Vec<u8>) -> Result<()> {
    let packed = presenter.packed(object);
    let whole = Header { type_meta: Some(presenter.type_meta()), revision: object.revision.0 };
    let partial = Header { type_meta: Some((presenter.accepted.meta_version, "PartialObjectMetadata")), ..whole };
    // A CRD's columns may show any field.
    let tree = if presenter.served.is_custom() { packed.unpack(whole) } else { packed.unpack_except(whole, UNSHOWN) };
    json::write(&presenter.served.rules.row(&tree.map_err(Status::internal)?, Timestamp::now()), out);
    out.pop();
    out.extend_from_slice(br#","object":"#);
    match presenter.row_object {
        RowObject::None => out.extend_from_slice(b"null"),
        RowObject::Metadata => packed.metadata_only().write_json(partial, out).map_err(Status::internal)?,
        RowObject::Whole => packed.write_json(whole, out).map_err(Status::internal)?,
    }
    out.push(b'}');
    Ok(())
}
