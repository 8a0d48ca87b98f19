//! One rule, compiled.

use skeg_core::field::Problem;
use skeg_schema::{CelRule, Schema};

use crate::types::schema::declare_root;
use crate::{CompileError, Environment, Program, Type};

/// The index of `oldSelf` among the variables.
const OLD_SELF: usize = 1;

/// What a rule may give as its `reason`.
pub(super) const REASONS: [Problem; 4] = [Problem::Duplicate, Problem::Forbidden, Problem::Invalid, Problem::Required];

/// Why a schema's rules cannot be compiled at all.
pub(super) const UNTYPED: &str = "unable to convert structural schema to CEL declarations";

/// The programs of a rule, or what is wrong with them.
#[derive(Debug)]
pub(super) struct Rule {
    pub condition: Result<Program, String>,
    pub message: Option<Result<Program, String>>,
    /// Whether it compares with `oldSelf`.
    pub transition: bool,
}

impl Rule {
    pub(super) fn compile(written: &CelRule, schema: &Schema) -> Option<Self> {
        let own = declare_root(schema)?;
        let old = if written.optional_old_self == Some(true) { Type::optional(own.clone()) } else { own.clone() };
        let environment = Environment::default().with("self", own).with("oldSelf", old);
        let condition = match environment.compile(&written.rule) {
            Ok(program) if *program.result_type() == Type::Bool => Ok(program),
            Ok(_) => Err("cel expression must evaluate to a bool".into()),
            Err(CompileError::Source(why)) => Err(format!("compilation failed: {why}")),
            Err(CompileError::Constant(why)) => Err(format!("program instantiation failed: {why}")),
        };
        let has_message = condition.is_ok() && !written.message_expression.is_empty();
        let message = has_message.then(|| match environment.compile(&written.message_expression) {
            Ok(program) if *program.result_type() == Type::String => Ok(program),
            Ok(_) => Err("messageExpression must evaluate to a string".into()),
            Err(CompileError::Source(why)) => Err(format!("messageExpression compilation failed: {why}")),
            Err(CompileError::Constant(why)) => Err(format!("messageExpression instantiation failed: {why}")),
        });
        let transition = condition.as_ref().is_ok_and(|program| program.uses(OLD_SELF));
        Some(Self { condition, message, transition })
    }
}
