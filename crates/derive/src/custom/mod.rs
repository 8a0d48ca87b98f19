//! `#[derive(CustomResource)]` and `#[derive(Schema)]`, which share the attribute `#[skeg(..)]`.

mod columns;
mod constraints;
mod definition;
mod names;
mod object;
mod option;
mod rules;
mod schema;

pub(crate) use object::expand as expand_object;
pub(crate) use schema::expand as expand_schema;

use syn::{Attribute, Result};

use constraints::Constraints;
use definition::Definition;

/// What a type's attributes say: of the CRD, if it is a spec, and of its own values.
fn read_type(attributes: &[Attribute]) -> Result<(Definition, Constraints)> {
    let (mut definition, mut constraints) = (Definition::default(), Constraints::default());
    option::each(attributes, |name, meta| {
        if definition::OPTIONS.contains(&name) {
            definition.read(name, meta)
        } else if constraints::knows(name) {
            constraints.read(name, meta)
        } else {
            Err(option::unknown(meta, definition::OPTIONS.into_iter().chain(constraints::options())))
        }
    })?;
    Ok((definition, constraints))
}
