//! A Scale in the representation that a client has asked for.

use skeg_codec::View;
use skeg_core::time::Timestamp;
use skeg_core::{Value, map};
use skeg_kinds::{Column, age};

use super::Presenter;
use super::table::{self, RowObject};
use crate::Result;
use crate::registry::meta_schema;
use crate::reply::Reply;
use crate::write::scale_schema;

const METADATA: &str = "PartialObjectMetadata";

impl Presenter {
    pub(crate) fn reply_with_scale(&self, scale: Value) -> Result<Reply> {
        let metadata =
            || map! {"apiVersion": self.accepted.meta_version, "kind": METADATA, "metadata": scale.metadata()};
        match self.accepted.view {
            View::Metadata => self.reply_with(&metadata(), &meta_schema(METADATA)),
            View::Table => {
                let object = match self.row_object {
                    RowObject::None => Value::Null,
                    RowObject::Metadata => metadata(),
                    RowObject::Whole => scale.clone(),
                };
                let revision = map! {"resourceVersion": scale.resource_version()};
                let mut table = table::headed(self, revision, Some(columns(self.served.is_custom())));
                table.set("rows", vec![map! {"cells": cells(&scale), "object": object}]);
                self.reply_with(&table, &skeg_schema::ANY)
            }
            _ => self.reply_with(&scale, &scale_schema()),
        }
    }
}

fn columns(is_custom: bool) -> Vec<Column> {
    let column = |name: &str, cell_type: &str, format: &str, description: &str| Column {
        name: name.into(),
        cell_type: cell_type.into(),
        format: format.into(),
        description: description.into(),
        priority: 0,
    };
    let (name_format, age_type) = if is_custom { ("name", "date") } else { ("", "string") };
    vec![
        column("Name", "string", name_format, "The object's name."),
        column("Desired", "integer", "", "How many replicas are asked for."),
        column("Available", "integer", "", "How many replicas there are."),
        column("Age", age_type, "", "How long ago the object was created."),
    ]
}

fn cells(scale: &Value) -> Vec<Value> {
    let [desired, available] = ["spec.replicas", "status.replicas"].map(|path| scale.at(path).int().into());
    let age = age(scale.at("metadata.creationTimestamp").text(), Timestamp::now());
    vec![scale.name().into(), desired, available, age.into()]
}
