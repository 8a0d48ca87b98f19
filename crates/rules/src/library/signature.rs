//! The notation in which functions are declared.

use std::sync::Arc;

use super::{authorizer, formats, network, quantity, semver, url};
use crate::Type;

/// The types of the libraries, which signatures call by the last part of their names.
const OPAQUE: [&str; 11] = [
    url::NAME,
    quantity::NAME,
    semver::NAME,
    formats::NAME,
    network::IP,
    network::CIDR,
    authorizer::AUTHORIZER,
    authorizer::PATH_CHECK,
    authorizer::GROUP_CHECK,
    authorizer::RESOURCE_CHECK,
    authorizer::DECISION,
];

/// What a function takes and gives.
#[derive(Debug)]
pub(crate) struct Signature {
    pub name: &'static str,
    /// Whether the first parameter is written before a dot.
    pub method: bool,
    pub parameters: Box<[Type]>,
    pub result: Type,
}

impl Signature {
    /// Reads signatures between semicolons, such as `size(list<A>) -> int; list<T>.min() -> T for int uint`.
    ///
    /// `A` and `B` stand for any type. `T`, and `U` as the last parameter, each stand for every type after `for`.
    pub(super) fn parse(text: &'static str) -> Option<Vec<Self>> {
        let mut signatures = Vec::new();
        for text in text.split(';') {
            let (text, choices) = text.trim().split_once(" for ").unwrap_or((text.trim(), "dyn"));
            for t in choices.split(' ') {
                for u in choices.split(' ').take(if text.contains("U)") { usize::MAX } else { 1 }) {
                    signatures.push(Self::parse_one(text, [t, u])?);
                }
            }
        }
        Some(signatures)
    }

    fn parse_one(text: &'static str, chosen: [&str; 2]) -> Option<Self> {
        let (head, rest) = text.split_once('(')?;
        let (parameters, result) = rest.split_once(") -> ")?;
        let receiver = head.rsplit_once('.').and_then(|(receiver, name)| Some((parse_type(receiver, chosen)?, name)));
        let (method, name) = (receiver.is_some(), receiver.as_ref().map_or(head, |(_, name)| name));
        let listed = parameters.split_terminator(", ").map(|parameter| parse_type(parameter, chosen));
        let parameters = receiver.map(|(ty, _)| Some(ty)).into_iter().chain(listed).collect::<Option<_>>()?;
        Some(Self { name, method, parameters, result: parse_type(result, chosen)? })
    }
}

pub(super) fn plain_type(text: &str) -> Option<Type> {
    parse_type(text, ["dyn"; 2])
}

fn parse_type(text: &str, chosen: [&str; 2]) -> Option<Type> {
    let part = |text| parse_type(text, chosen);
    Some(match text.strip_suffix('>').and_then(|text| text.split_once('<')).unwrap_or((text, "")) {
        ("A", _) => Type::Parameter(0),
        ("B", _) => Type::Parameter(1),
        ("T", _) => part(chosen[0])?,
        ("U", _) => part(chosen[1])?,
        ("dyn", _) => Type::Dyn,
        ("null", _) => Type::Null,
        ("bool", _) => Type::Bool,
        ("int", _) => Type::Int,
        ("uint", _) => Type::Uint,
        ("double", _) => Type::Double,
        ("string", _) => Type::String,
        ("bytes", _) => Type::Bytes,
        ("duration", _) => Type::Duration,
        ("timestamp", _) => Type::Timestamp,
        ("list", items) => Type::list(part(items)?),
        ("optional", content) => Type::optional(part(content)?),
        ("type", named) => Type::Meta(Arc::new(part(named)?)),
        ("map", parts) => {
            parts.split_once(',').and_then(|(keys, values)| Some(Type::map(part(keys)?, part(values)?)))?
        }
        _ => Type::Opaque(OPAQUE.into_iter().find(|name| name.rsplit('.').next() == Some(text))?),
    })
}
