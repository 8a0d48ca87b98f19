//! CEL as Kubernetes has it: types from a schema, the extension libraries, and cost limits.
//!
//! An [`Environment`] turns text into a [`Program`]: it parses, checks types, and estimates the cost. A program runs
//! straight on the object's tree. On top of these, [`check_rules`] and [`Validator`] serve a CRD's
//! `x-kubernetes-validations`.
//!
//! ```
//! use skeg_rules::{Budget, Datum, Environment, Type};
//!
//! let program = Environment::default().with("object", Type::Dyn).compile("object.ports.all(p, p < 1024)")?;
//! let object = skeg_core::value!({"ports": [80, 443]});
//! assert_eq!(program.evaluate(&[Datum::from(&object)], &mut Budget::default())?, Datum::Bool(true));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod budget;
mod check;
mod datum;
mod environment;
mod error;
mod estimate;
mod evaluate;
mod library;
mod program;
mod syntax;
mod types;
mod validation;

pub use budget::Budget;
pub use datum::{Datum, List, Map, Moment, Opaque, Text};
pub use environment::Environment;
pub use error::{CompileError, EvalError};
pub use library::authorizer::{Access, Authorizer, Decision};
pub use program::Program;
pub use types::escape::escape;
pub use types::{Object, Type};
pub use validation::{Validator, check_default, check_rules};
