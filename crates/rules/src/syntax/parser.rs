//! From tokens to a tree, by precedence climbing. The first mistake ends the parse.

#![expect(clippy::boxed_local, reason = "moving whole nodes between calls would widen every level of the recursion")]

use super::lexer::{Kind, Token};
use super::quoted::Quoted;
use super::{Expr, Form, MAX_HEIGHT, RESERVED};
use crate::Datum;
use crate::error::Issue;

/// Boxed, so that each level of recursion takes little stack.
type Parsed<'s> = Result<Box<Expr<'s>>, Issue>;

const OPERANDS: &str = "{'[', '{', '(', '.', '-', '!', 'true', 'false', 'null', \
                        NUM_FLOAT, NUM_INT, NUM_UINT, STRING, BYTES, IDENTIFIER}";

pub(super) fn parse(tokens: Vec<Token<'_>>) -> Result<Expr<'_>, Issue> {
    let mut parser = Parser { tokens, next: 0, depth: 0 };
    let expression = parser.expression()?;
    match (parser.peek(0).kind, parser.peek(1).kind) {
        (Kind::End, _) => Ok(*expression),
        (_, Kind::End) => Err(parser.unexpected("extraneous", "<EOF>")),
        _ => Err(parser.unexpected("mismatched", "<EOF>")),
    }
}

/// The precedence of a binary operator, and what it builds.
fn operator(token: Token<'_>) -> Option<(u8, Form<'static>)> {
    let (precedence, name) = match token.text {
        "||" => return Some((0, Form::Logic { decided_by: true })),
        "&&" => return Some((1, Form::Logic { decided_by: false })),
        "==" => (2, "_==_"),
        "!=" => (2, "_!=_"),
        "<" => (2, "_<_"),
        "<=" => (2, "_<=_"),
        ">" => (2, "_>_"),
        ">=" => (2, "_>=_"),
        "in" => (2, "@in"),
        "+" => (3, "_+_"),
        "-" => (3, "_-_"),
        "*" => (4, "_*_"),
        "/" => (4, "_/_"),
        "%" => (4, "_%_"),
        _ => return None,
    };
    Some((precedence, Form::Function(name)))
}

fn build<'s>(form: Form<'s>, args: Vec<Expr<'s>>, at: usize) -> Parsed<'s> {
    match args.iter().map(|arg| arg.height + 1).max().unwrap_or(0) {
        MAX_HEIGHT.. => Err(Issue::anywhere("max recursion depth exceeded")),
        height => Ok(Box::new(Expr { form, args, at, height })),
    }
}

/// Long chains of `&&` or `||` stay flat, and so within the limit on height.
fn combine<'s>(form: Form<'s>, mut left: Box<Expr<'s>>, right: Box<Expr<'s>>, at: usize) -> Parsed<'s> {
    match (&form, &left.form) {
        (Form::Logic { decided_by }, Form::Logic { decided_by: same })
            if decided_by == same && right.height + 1 < MAX_HEIGHT =>
        {
            left.height = left.height.max(right.height + 1);
            left.args.push(*right);
            Ok(left)
        }
        _ => build(form, vec![*left, *right], at),
    }
}

struct Parser<'s> {
    tokens: Vec<Token<'s>>,
    next: usize,
    depth: usize,
}

impl<'s> Parser<'s> {
    fn peek(&self, ahead: usize) -> Token<'s> {
        self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    fn take(&mut self) -> Token<'s> {
        let token = self.peek(0);
        self.next += 1;
        token
    }

    fn eat(&mut self, sign: &str) -> bool {
        let found = self.peek(0).text == sign;
        self.next += usize::from(found);
        found
    }

    fn unexpected(&self, how: &str, wanted: &str) -> Issue {
        let Token { text, at, .. } = self.peek(0);
        Issue::new(at, format!("Syntax error: {how} input '{text}' expecting {wanted}"))
    }

    fn expect(&mut self, sign: &str) -> Result<(), Issue> {
        let Token { kind, text, at } = self.peek(0);
        let could_follow = if sign == ":" { self.peek(0).is_operand() } else { kind == Kind::End };
        if self.eat(sign) {
            Ok(())
        } else if self.peek(1).text == sign {
            Err(self.unexpected("extraneous", &format!("'{sign}'")))
        } else if could_follow {
            Err(Issue::new(at, format!("Syntax error: missing '{sign}' at '{text}'")))
        } else {
            Err(self.unexpected("mismatched", &format!("'{sign}'")))
        }
    }

    /// Every recursion passes through here.
    fn descend(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<'s>) -> Parsed<'s> {
        if self.depth == MAX_HEIGHT {
            return Err(Issue::anywhere(format!("expression recursion limit exceeded: {MAX_HEIGHT}")));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn expression(&mut self) -> Parsed<'s> {
        self.descend(|parser| {
            let first = parser.binary(0)?;
            if parser.peek(0).text == "?" { parser.branches(first) } else { Ok(first) }
        })
    }

    fn branches(&mut self, condition: Box<Expr<'s>>) -> Parsed<'s> {
        let at = self.take().at;
        let then = self.binary(0)?;
        self.expect(":")?;
        let otherwise = self.expression()?;
        build(Form::Conditional, vec![*condition, *then, *otherwise], at)
    }

    fn binary(&mut self, lowest: u8) -> Parsed<'s> {
        let mut left = self.unary()?;
        while let Some((precedence, form)) = operator(self.peek(0)).filter(|(precedence, _)| *precedence >= lowest) {
            let at = self.take().at;
            left = combine(form, left, self.descend(|parser| parser.binary(precedence + 1))?, at)?;
        }
        Ok(left)
    }

    fn at_negative_number(&self) -> bool {
        self.peek(0).text == "-" && matches!(self.peek(1).kind, Kind::Int | Kind::Double)
    }

    fn unary(&mut self) -> Parsed<'s> {
        let (Token { text: sign, at, .. }, mut odd) = (self.peek(0), false);
        while matches!(sign, "!" | "-") && !self.at_negative_number() && self.eat(sign) {
            odd = !odd;
        }
        let mut operand = self.primary()?;
        while matches!(self.peek(0).text, "." | "[") {
            operand = if self.peek(0).text == "." { self.member(operand) } else { self.index(operand) }?;
        }
        if odd { build(Form::Function(if sign == "!" { "!_" } else { "-_" }), vec![*operand], at) } else { Ok(operand) }
    }

    fn member(&mut self, operand: Box<Expr<'s>>) -> Parsed<'s> {
        let (dot, optional) = (self.take().at, self.eat("?"));
        let field = self.field(if optional { ".?" } else { "." })?;
        match self.peek(0).text {
            "(" if !optional => self.call(Form::Method(field), vec![*operand]),
            _ => build(Form::Select { field, optional }, vec![*operand], dot),
        }
    }

    fn field(&mut self, after: &str) -> Result<&'s str, Issue> {
        let Token { kind, text, at } = self.take();
        let shown = match kind {
            Kind::Name => return Ok(text),
            Kind::EscapedName => return Err(Issue::new(at, "unsupported syntax: '`'")),
            Kind::End => "",
            _ => text,
        };
        Err(Issue::new(at, format!("Syntax error: no viable alternative at input '{after}{shown}'")))
    }

    fn index(&mut self, operand: Box<Expr<'s>>) -> Parsed<'s> {
        let (at, optional) = (self.take().at, self.eat("?"));
        let key = self.expression()?;
        self.expect("]")?;
        build(Form::Index { optional }, vec![*operand, *key], at)
    }

    fn call(&mut self, form: Form<'s>, mut args: Vec<Expr<'s>>) -> Parsed<'s> {
        let at = self.take().at;
        let mut more = self.peek(0).text != ")";
        while more {
            args.push(*self.expression()?);
            more = self.eat(",");
        }
        self.expect(")")?;
        build(form, args, at)
    }

    fn primary(&mut self) -> Parsed<'s> {
        match self.peek(0) {
            Token { text: "(", .. } => {
                self.next += 1;
                let inner = self.expression()?;
                self.expect(")").map(|()| inner)
            }
            Token { text: "[", .. } => self.aggregate(Form::List, "]"),
            Token { text: "{", .. } => self.aggregate(Form::Map, "}"),
            Token { text: ".", .. } | Token { kind: Kind::Name, .. } => self.name(),
            _ => self.literal(),
        }
    }

    fn aggregate(&mut self, form: Form<'s>, close: &str) -> Parsed<'s> {
        let (at, mut args) = (self.take().at, Vec::new());
        let mut more = !self.eat(",");
        while more && self.peek(0).text != close {
            let optional = self.eat("?");
            if close == "}" {
                args.push(*self.expression()?);
                self.expect(":")?;
            }
            let value = self.expression()?;
            let at = value.at;
            args.push(*if optional { build(Form::IfPresent, vec![*value], at)? } else { value });
            more = self.eat(",");
        }
        self.expect(close)?;
        build(form, args, at)
    }

    fn name(&mut self) -> Parsed<'s> {
        self.eat(".");
        let Token { at, .. } = self.peek(0);
        let name = self.field(".")?;
        if RESERVED.contains(&name) {
            return Err(Issue::new(at, format!("reserved identifier: {name}")));
        }
        let segments =
            (0..).step_by(2).take_while(|&n| self.peek(n).text == "." && self.peek(n + 1).kind == Kind::Name);
        match 2 * segments.count() {
            0 if self.peek(0).text == "(" => self.call(Form::Function(name), Vec::new()),
            length if self.peek(length).text == "{" => {
                let name = std::iter::once(name).chain((0..length).map(|_| self.take().text)).collect();
                self.aggregate(Form::Message(name), "}")
            }
            _ => build(Form::Name(name), Vec::new(), at),
        }
    }

    fn literal(&mut self) -> Parsed<'s> {
        let at = self.peek(0).at;
        let negative = self.at_negative_number() && self.eat("-");
        let Token { kind, text, .. } = self.peek(0);
        let sign = if negative { -1 } else { 1 };
        let magnitude = |digits: &str| match digits.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => digits.parse().ok(),
        };
        let (value, complaint) = match (kind, text) {
            (Kind::Int, _) => {
                let number = magnitude(text).and_then(|magnitude| (i128::from(magnitude) * sign).try_into().ok());
                (number.map(Datum::Int), "invalid int literal")
            }
            (Kind::Uint, _) => (magnitude(&text[..text.len() - 1]).map(Datum::Uint), "invalid uint literal"),
            (Kind::Double, _) => {
                let number = text.parse::<f64>().ok().filter(|number| number.is_finite());
                (number.map(|number| Datum::Double(number * sign as f64)), "invalid double literal")
            }
            (Kind::Quoted, _) => (Quoted::open(text).and_then(|quoted| quoted.value()), "invalid unicode code point"),
            (_, "true" | "false") => (Some(Datum::Bool(text == "true")), ""),
            (_, "null") => (Some(Datum::Null), ""),
            _ => {
                return Err(
                    self.unexpected(if self.peek(1).is_operand() { "extraneous" } else { "mismatched" }, OPERANDS)
                );
            }
        };
        self.next += 1;
        build(Form::Literal(value.ok_or_else(|| Issue::new(at, complaint))?), Vec::new(), at)
    }
}
