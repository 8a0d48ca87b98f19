//! The variables that an expression may use.

use skeg_core::Str;

use crate::{CompileError, Program, Type, check, estimate, syntax};

/// Named, typed variables, with all of Kubernetes' libraries.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub(crate) variables: Vec<(Str, Type)>,
    pub(crate) bindings: bool,
}

impl Environment {
    /// Adds a variable, whose name may contain dots. [`Program::evaluate`] takes values in the order of these calls.
    pub fn with(mut self, name: &str, declared: Type) -> Self {
        self.variables.push((name.into(), declared));
        self
    }

    /// Allows `cel.bind(name, value, expression)`, which only device selectors have.
    pub fn with_bindings(self) -> Self {
        Self { bindings: true, ..self }
    }

    /// Parses and checks `source`, and estimates its cost.
    pub fn compile(&self, source: &str) -> Result<Program, CompileError> {
        let checked = syntax::parse(source).and_then(|expression| check::check(&expression, self));
        let mut root = checked.map_err(|issues| CompileError::of(source, issues))?;
        let estimated_cost = estimate::cost(&root, self);
        check::fold_constants(&mut root).map_err(|error| CompileError::Constant(error.to_string()))?;
        Ok(Program { root, estimated_cost })
    }
}
