//! ControllerRevision.

use skeg_core::{Value, split_api_version};

use crate::engine::{Column, Cursor, Declarations, Kind, NONE, types};

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        columns: &[
            Column::NAME,
            Column::computed("Controller", "The object that this is a revision of.", controller).or(NONE),
            Column::at("Revision", "revision").typed("string"),
            Column::AGE,
        ],
        ..Kind::new("apps/v1", "ControllerRevision")
    }],
    types: types! {
        "apps.v1.ControllerRevision" {
            revision: NonNegative;
            data: OnCreate, EvenAbsent, Check(check_data);
            data: Immutable;
        }
    },
};

fn check_data(data: &Cursor<'_>) {
    match data.value() {
        Value::Null => data.required("data is mandatory"),
        Value::Map(_) => {}
        _ => data.required("data must be a valid JSON object"),
    }
}

fn controller(revision: &Cursor<'_>) -> Value {
    let owner = revision.at("metadata.ownerReferences").items().iter().find(|owner| owner["controller"].is_true());
    let shown = owner.map(|owner| {
        let (group, _) = split_api_version(owner.api_version());
        let dot = if group.is_empty() { "" } else { "." };
        format!("{}{dot}{group}/{}", owner.kind().to_lowercase(), owner["name"].text())
    });
    shown.into()
}
