//! From text to a tree.

mod lexer;
mod parser;
mod quoted;

use crate::Datum;
use crate::error::Issue;

const MAX_CHARACTERS: usize = 100_000;

/// The greatest height of a tree, which bounds the recursion of every later step.
pub(crate) const MAX_HEIGHT: usize = 250;

/// The words that cannot name a variable.
pub(crate) const RESERVED: [&str; 21] = [
    "as",
    "break",
    "const",
    "continue",
    "else",
    "false",
    "for",
    "function",
    "if",
    "import",
    "in",
    "let",
    "loop",
    "namespace",
    "null",
    "package",
    "return",
    "true",
    "var",
    "void",
    "while",
];

/// An expression as it was written.
#[derive(Debug)]
pub(crate) struct Expr<'s> {
    pub form: Form<'s>,
    pub args: Vec<Expr<'s>>,
    /// The offset in bytes that errors point at: that of the operator, or of a call's parenthesis.
    pub at: usize,
    height: usize,
}

#[derive(Debug)]
pub(crate) enum Form<'s> {
    Literal(Datum<'static>),
    Name(&'s str),
    Select {
        field: &'s str,
        optional: bool,
    },
    Index {
        optional: bool,
    },
    /// Operators are functions with names such as `_+_`.
    Function(&'s str),
    /// The receiver is the first argument.
    Method(&'s str),
    Logic {
        decided_by: bool,
    },
    Conditional,
    List,
    Map,
    IfPresent,
    /// `Name{field: value}`, for which Kubernetes declares no types.
    Message(String),
}

impl Expr<'_> {
    /// Whether this is the dotted name `name`.
    pub(crate) fn spells(&self, name: &str) -> bool {
        match self.form {
            Form::Name(own) => own == name,
            Form::Select { field, optional: false } => {
                name.rsplit_once('.').is_some_and(|(parent, last)| last == field && self.args[0].spells(parent))
            }
            _ => false,
        }
    }
}

pub(crate) fn parse(source: &str) -> Result<Expr<'_>, Vec<Issue>> {
    let size = source.chars().count();
    if size > MAX_CHARACTERS {
        let message = format!("expression code point size exceeds limit: size: {size}, limit {MAX_CHARACTERS}");
        return Err(vec![Issue::anywhere(message)]);
    }
    let (tokens, mut issues) = lexer::tokens(source);
    match parser::parse(tokens) {
        Ok(expression) if issues.is_empty() => return Ok(expression),
        Ok(_) => {}
        Err(issue) => issues.push(issue),
    }
    Err(issues)
}
