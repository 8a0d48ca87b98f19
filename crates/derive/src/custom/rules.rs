//! CEL rules, each followed by its options.

use skeg_core::{Value, map};
use skeg_rules::{Environment, Type};
use syn::{Error, Result};

use super::option::{self, Meta};

pub(super) const OPTIONS: [&str; 6] =
    ["rule", "message", "message_expression", "reason", "field_path", "optional_old_self"];
const REASONS: [&str; 4] = ["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"];

/// The items of `x-kubernetes-validations`.
#[derive(Default)]
pub(super) struct Rules(pub(super) Vec<Value>);

impl Rules {
    pub(super) fn read(&mut self, name: &str, meta: &Meta<'_>) -> Result<()> {
        let (key, value): (_, Value) = match name {
            "rule" => {
                self.0.push(map! {"rule": expression(meta, &Type::Bool)?});
                return Ok(());
            }
            "message" => ("message", message(meta)?.into()),
            "message_expression" => ("messageExpression", expression(meta, &Type::String)?.into()),
            "reason" => ("reason", option::choice(meta, &REASONS)?.into()),
            "field_path" => ("fieldPath", option::text(meta)?.value().into()),
            "optional_old_self" => ("optionalOldSelf", true.into()),
            _ => return Err(option::unknown(meta, OPTIONS)),
        };
        let rule = self.0.last_mut().ok_or_else(|| meta.error(format_args!("`{name}` must follow a `rule`")))?;
        option::once(rule.make_map().insert(key, value), meta)
    }
}

/// The type of `self` is not known here, so what depends on it is checked when the CRD is made.
fn expression(meta: &Meta<'_>, wanted: &Type) -> Result<String> {
    let text = option::text(meta)?;
    let environment = Environment::default().with("self", Type::Dyn).with("oldSelf", Type::Dyn);
    let program = environment.compile(&text.value()).map_err(|error| Error::new(text.span(), error))?;
    let found = program.result_type();
    option::ensure(found == wanted || *found == Type::Dyn, &text, format!("must give a {wanted}, but gives {found}"))?;
    Ok(text.value())
}

fn message(meta: &Meta<'_>) -> Result<String> {
    let text = option::text(meta)?;
    let message = text.value();
    option::ensure(!message.trim().is_empty() && !message.contains(['\n', '\r']), &text, "must be one line of text")?;
    Ok(message)
}
