//! Brings a decoded tree into the one form that its schema allows.

mod custom;
mod scalar;
mod typed;

use std::cmp::Ordering;
use std::fmt::Display;

use skeg_core::field::Path;
use skeg_core::{Map, Str, Value};

use self::custom::Nulls;
use crate::{Field, Schema, Shape, StructRef};

/// How many pruned fields are reported, as in Kubernetes' strict decoding.
const MAX_REPORTED: usize = 100;

/// A value that its field cannot hold.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{path}{}{problem}", if path.is_empty() { "" } else { ": " })]
pub struct Mismatch {
    /// Such as `spec.ports[0].port`.
    pub path: String,
    /// What is wrong with the value.
    pub problem: String,
}

/// Boxed, since a walk returns one of these for every value.
type Outcome<T = ()> = Result<T, Box<Mismatch>>;

fn mismatch(path: &Path<'_>, problem: impl Display) -> Box<Mismatch> {
    Box::new(Mismatch { path: path.to_string(), problem: problem.to_string() })
}

/// Makes `value` what Kubernetes would write after reading it, and returns the paths of the unknown fields it lost.
///
/// In a built-in type, wrong types are refused, nulls and omitted zeros vanish, members that are always there appear,
/// and quantities, times and bytes become canonical. A custom object gets that for its metadata; elsewhere it only
/// loses unknown fields and nulls, and wrong types are left for validation. After an error, `value` is half done.
///
/// ```
/// use skeg_core::value;
/// let schema = skeg_schema::builtin::kind("v1", "ResourceQuota").unwrap();
/// let mut quota = value!({"spec": {"hard": {"cpu": 0.5}, "soft": {}}});
/// assert_eq!(skeg_schema::conform(&mut quota, &schema).unwrap(), ["spec.soft"]);
/// assert_eq!(quota, value!({"metadata": {}, "spec": {"hard": {"cpu": "500m"}}, "status": {}}));
/// ```
pub fn conform(value: &mut Value, schema: &Schema) -> Result<Vec<String>, Mismatch> {
    conform_with(value, schema, Nulls::Dropped)
}

/// [`conform`] for the result of server-side apply, where a custom object keeps its forbidden nulls for validation
/// to report.
///
/// ```
/// use skeg_core::value;
/// let schema = skeg_schema::from_openapi(&value!({"properties": {"text": {"type": "string"}, "any": {}}}));
/// let mut object = value!({"text": null, "any": null, "stray": 1});
/// skeg_schema::conform_applied(&mut object, &schema).unwrap();
/// assert_eq!(object, value!({"text": null}));
/// ```
pub fn conform_applied(value: &mut Value, schema: &Schema) -> Result<(), Mismatch> {
    conform_with(value, schema, Nulls::Kept).map(drop)
}

fn conform_with(value: &mut Value, schema: &Schema, nulls: Nulls) -> Result<Vec<String>, Mismatch> {
    let mut unknown = Unknown::default();
    let outcome = match schema.shape {
        Shape::Struct(StructRef::Builtin(_)) => typed::conform(value, schema, &Path::Root, &mut unknown),
        _ => custom::prune(value, Some(schema), &Path::Root, nulls, &mut unknown),
    };
    outcome.map(|()| unknown.0).map_err(|mismatch| *mismatch)
}

/// The paths of the fields that were pruned.
#[derive(Default)]
struct Unknown(Vec<String>);

impl Unknown {
    fn report(&mut self, path: &Path<'_>) {
        if self.0.len() < MAX_REPORTED {
            self.0.push(path.to_string());
        }
    }
}

/// The fields of a struct that a walk through its sorted members has not reached.
struct Remaining<'a>(&'a [Field]);

impl<'a> Remaining<'a> {
    /// Moves past the field called `name`, handing each earlier one to `skipped`.
    #[inline]
    fn seek(&mut self, name: &Str, mut skipped: impl FnMut(&'a Field)) -> Option<&'a Field> {
        while let Some((field, rest)) = self.0.split_first() {
            // Most names differ in their first byte, which an inlined loop sees sooner than `memcmp`.
            match field.name.bytes().cmp(name.bytes()) {
                Ordering::Greater => break,
                Ordering::Less => skipped(field),
                Ordering::Equal => {
                    self.0 = rest;
                    return Some(field);
                }
            }
            self.0 = rest;
        }
        None
    }
}

/// Keeps the members that `keep` accepts, up to its first error.
fn try_retain(members: &mut Map, mut keep: impl FnMut(&Str, &mut Value) -> Outcome<bool>) -> Outcome {
    let mut outcome = Ok(());
    members.retain(|name, member| {
        outcome.is_err()
            || keep(name, member).unwrap_or_else(|mismatch| {
                outcome = Err(mismatch);
                true
            })
    });
    outcome
}
