//! From schemars' JSON Schema to the structural kind that a CRD needs.
//!
//! `lower` follows references and leaves one node for each value, with `union` for enums. `finish` then puts each node
//! in its final form and checks it. Between the two a node may still have `additionalProperties: false`, `uniqueItems`,
//! exclusive bounds as numbers, and the docs of its variants.

mod alternative;
mod finish;
mod formats;
mod lists;
mod lower;
mod node;
mod union;

pub use lower::immutable;

use std::fmt::Display;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use skeg_core::Value;
use skeg_core::field::Path;

/// A failure says where and why.
pub(crate) type Outcome<T = ()> = Result<T, String>;

/// A Rust type, as a source of schemas.
pub struct Source(fn(&mut SchemaGenerator) -> schemars::Schema);

impl Source {
    /// The source for `T`.
    pub fn of<T: JsonSchema>() -> Self {
        Self(SchemaGenerator::subschema_for::<T>)
    }

    pub(crate) fn structural(&self, at: &Path<'_>) -> Outcome<Value> {
        let mut generator = SchemaSettings::draft2020_12().for_deserialize().into_generator();
        let schema = Value::from((self.0)(&mut generator).to_value());
        let definitions = Value::from(serde_json::Value::Object(generator.take_definitions(false)));
        let mut node = lower::Lowering::new(&definitions).value(&schema, at)?;
        finish::finish(&mut node, at)?;
        Ok(node)
    }
}

fn refuse<T>(at: &Path<'_>, problem: impl Display) -> Outcome<T> {
    Err(format!("{at}: {problem}"))
}
