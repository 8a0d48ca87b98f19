//! The rules of the standard `Condition`. A list of them also takes `Unique("type")`.

use skeg_core::Value;
use skeg_core::names::{self, qualified_name};

use crate::engine::{Declarations, types};

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[],
    types: types! {
        "meta.v1.Condition" {
            type: Form(qualified_name);
            status: OneOf(&["False", "True", "Unknown"]);
            observedGeneration: Holds(|generation| generation.int() >= 0, "must be greater than or equal to zero");
            lastTransitionTime: Required;
            reason: Required, Form(reason), MaxBytes(1024);
            message: MaxBytes(32 << 10);
        }
    },
};

fn reason(text: &str) -> Vec<String> {
    let word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    if text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.ends_with(word)
        && text.chars().all(|character| word(character) || matches!(character, ',' | ':'))
    {
        return Vec::new();
    }
    let rule = "a condition reason must start with alphabetic character, optionally followed by a string of \
                alphanumeric characters or '_,:', and must end with an alphanumeric character or '_'";
    let examples = ["my_name", "MY_NAME", "MyName", "ReasonA,ReasonB", "ReasonA:ReasonB"];
    vec![names::mismatch(rule, &examples, "[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?")]
}

/// Whether a status has a condition of this type that is `True`. Any kind's own condition type will do.
pub(crate) fn holds(status: &Value, condition: &str) -> bool {
    status["conditions"].items().iter().any(|each| each["type"] == condition && each["status"] == "True")
}
