//! The fields that a version lacks, in an annotation.

use std::collections::HashMap;
use std::fmt::{self, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;
use skeg_core::{Map, Value};

use super::ConversionError;
use crate::{Registrable, tree};

/// Carries fields through a version that lacks them.
///
/// Those of `example.com/v2` travel in the annotation `v2.example.com/kept`, as a JSON map from path to value. It
/// exists only while there is something to keep, and goes when the object returns to that version. Anyone who may
/// write the object can edit it, so what cannot be read from it is ignored.
#[derive(Default)]
pub struct Kept {
    /// What the wanted version left here earlier.
    waiting: Map,
    /// What the object's own version leaves now.
    leaving: Vec<(skeg_core::Str, Value)>,
    path: String,
}

impl Kept {
    /// Runs the conversion of a whole object, and then sets its annotations.
    pub fn convert<From: Registrable, To: Registrable>(
        mut object: From,
        convert: impl FnOnce(From, &mut Self) -> Result<To, ConversionError>,
    ) -> Result<To, ConversionError> {
        let annotations = &mut object.meta_mut().annotations;
        let waiting = annotations.as_mut().and_then(|all| {
            all.remove(&annotation::<From>());
            all.remove(&annotation::<To>())
        });
        annotations.take_if(|all| all.is_empty());
        let waiting: HashMap<String, Value> =
            waiting.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
        let mut kept = Self { waiting: waiting.into_iter().collect(), ..Self::default() };
        let mut converted = convert(object, &mut kept)?;
        if !kept.leaving.is_empty() {
            let json = Value::Map(kept.leaving.into()).to_string();
            converted.meta_mut().annotations.get_or_insert_default().insert(annotation::<From>(), json);
        }
        Ok(converted)
    }

    /// Converts the field `name`, which becomes part of the path of all that is kept or refused within.
    pub fn within<T>(
        &mut self,
        name: &str,
        convert: impl FnOnce(&mut Self) -> Result<T, ConversionError>,
    ) -> Result<T, ConversionError> {
        let dot = if self.path.is_empty() { "" } else { "." };
        self.step(format_args!("{dot}{name}"), convert)
    }

    /// Keeps the value of the field being converted.
    pub fn keep(&mut self, value: &impl Serialize) -> Result<(), ConversionError> {
        self.leaving.push((self.path.as_str().into(), json(value)?));
        Ok(())
    }

    /// The value that was kept for the field being converted.
    pub fn restore<T: DeserializeOwned>(&self) -> Option<T> {
        tree::read(self.waiting.get(&self.path)?).ok().map(|(value, _)| value)
    }

    pub(super) fn count(&self) -> usize {
        self.leaving.len()
    }

    pub(super) fn step<T>(
        &mut self,
        step: fmt::Arguments<'_>,
        convert: impl FnOnce(&mut Self) -> Result<T, ConversionError>,
    ) -> Result<T, ConversionError> {
        let outer = self.path.len();
        self.path.write_fmt(step).map_err(ConversionError::new)?;
        let outcome = convert(self).map_err(|error| match error.field.is_empty() {
            true => ConversionError { field: self.path.clone(), ..error },
            false => error,
        });
        self.path.truncate(outer);
        outcome
    }
}

impl fmt::Debug for Kept {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Kept").field("path", &self.path).finish_non_exhaustive()
    }
}

fn annotation<K: Registrable>() -> String {
    format!("{}.{}/kept", K::version(&()), K::group(&()))
}

pub(super) fn json(value: &impl Serialize) -> Result<Value, ConversionError> {
    tree::write(value).map_err(ConversionError::new)
}
