//! A check, for tests, that conversions lose nothing.

mod generator;

use std::fmt;

use skeg_core::field::{Findings, Path};
use skeg_core::{Value, value};
use skeg_rules::Validator;
use skeg_schema::Schema;

use crate::registration::{Registration, stamped};
use crate::{Scheme, crd};
use generator::Generator;

/// How many objects are made up for each version.
const ATTEMPTS: usize = 300;

/// What a round trip lost, and the object that shows it. `Debug` is as readable as `Display`, for `unwrap` and `?`.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RoundTripError(String);

impl fmt::Debug for RoundTripError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Scheme {
    /// Makes up objects from the schema of each version, converts them to every other version and back, and reports
    /// the smallest that changed. The objects are the same in every run.
    ///
    /// They fit the schema but not always its CEL rules. One that breaks a rule may be refused or changed.
    pub fn check_round_trips(&self) -> Result<(), RoundTripError> {
        for from in self.all().filter(|entry| entry.custom.is_some()) {
            let others = self.siblings(&from.gvk.group, &from.gvk.kind).filter(|to| to.gvk != from.gvk);
            for to in others {
                let trip = format!("{} from {} to {} and back", from.gvk.kind, from.gvk.version, to.gvk.version);
                self.check_trip(from, &to.gvk.api_version())
                    .map_err(|problem| RoundTripError(format!("{trip}: {problem}")))?;
            }
        }
        Ok(())
    }

    fn check_trip(&self, from: &Registration, via: &str) -> Result<(), String> {
        let openapi =
            crd::definition(from).and_then(|(_, version)| crd::openapi(&version)).map_err(|error| error.to_string())?;
        let schema = skeg_schema::from_openapi(&openapi);
        let mut objects = valid_objects(from, &openapi, &schema);
        objects.sort_by_cached_key(|object| object.to_string().len());
        let mut unchecked = Some("no valid object could be made up from the schema".to_owned());
        for object in &objects {
            match self.check_object(object, via) {
                Ok(()) => unchecked = None,
                Err(problem) if breaks_a_rule(object, &schema) => {
                    unchecked =
                        unchecked.map(|_| format!("every object broke a rule and failed, the last with: {problem}"));
                }
                Err(problem) => return Err(format!("{problem}\nobject: {object}")),
            }
        }
        unchecked.map_or(Ok(()), Err)
    }

    fn check_object(&self, object: &Value, via: &str) -> Result<(), String> {
        let back = self.convert_value(object, via).and_then(|there| self.convert_value(&there, object.api_version()));
        change(object, &back.map_err(|error| error.to_string())?, &Path::Root).map_or(Ok(()), Err)
    }
}

fn breaks_a_rule(object: &Value, schema: &Schema) -> bool {
    let mut findings = Findings::default();
    if let Some(stored) = stored(object, schema) {
        Validator::new(schema.clone()).validate(&stored, None, &mut findings);
    }
    !findings.errors.is_empty()
}

/// The object without the nulls that Rust writes for `None`.
fn stored(object: &Value, schema: &Schema) -> Option<Value> {
    let mut stored = object.clone();
    skeg_schema::conform(&mut stored, schema).ok().map(|_| stored)
}

/// Objects that both the Rust type and the schema accept, as the type writes them.
fn valid_objects(entry: &Registration, openapi: &Value, schema: &Schema) -> Vec<Value> {
    let mut generator = Generator::new();
    let attempts = (0..ATTEMPTS).filter_map(|attempt| {
        let mut object = stamped(generator.object(openapi), &entry.gvk);
        object.set("metadata", value!({"name": "example"}));
        if attempt % 2 == 1 {
            object.set("metadata.annotations", value!({"note": "kept"}));
        }
        let rust = entry.rust?;
        let object = rust.write(&(rust.read)(&object).ok()?.0, &entry.gvk).ok()?;
        skeg_schema::validate(&stored(&object, schema)?, None, schema, &Path::Root).is_empty().then_some(object)
    });
    attempts.collect()
}

/// The first field that differs.
fn change(before: &Value, after: &Value, path: &Path<'_>) -> Option<String> {
    match (before, after) {
        _ if before == after => None,
        (Value::Map(own), Value::Map(other)) => {
            own.keys().chain(other.keys()).find_map(|name| change(&before[name], &after[name], &path.field(name)))
        }
        (Value::List(own), Value::List(other)) if own.len() == other.len() => {
            own.iter().zip(other).enumerate().find_map(|(index, (own, other))| change(own, other, &path.index(index)))
        }
        _ => Some(format!("{path} was {before} and became {after}")),
    }
}
