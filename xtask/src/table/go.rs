//! The facts that only Go's struct tags have.

use std::collections::BTreeMap;
use std::process::Command;

use anyhow::Result;
use serde::Deserialize;

const EXPORTER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/export/main.go");

/// The structs of one release, by names such as `core.v1.Pod`.
pub(super) struct Release {
    pub(super) minor: u8,
    pub(super) structs: BTreeMap<String, Vec<Field>>,
}

/// A field as the exporter prints it.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Field {
    pub(super) number: u32,
    pub(super) name: String,
    pub(super) r#type: String,
    pub(super) omit: String,
}

impl Release {
    pub(super) fn export(minor: u8) -> Result<Self> {
        let structs = super::json_output(Command::new("go").args(["run", EXPORTER, &format!("v0.{minor}.0")]))?;
        Ok(Self { minor, structs })
    }
}

impl Field {
    /// The struct that the field holds, or holds several of.
    pub(super) fn target(&self) -> Option<&str> {
        Some(self.r#type.trim_start_matches(['*', '[', ']', '{', '}'])).filter(|name| name.contains('.'))
    }

    pub(super) fn is_type_meta(&self) -> bool {
        self.r#type == "meta.v1.TypeMeta"
    }
}
