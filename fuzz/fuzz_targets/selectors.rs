//! Two selectors and a set of labels, with semicolons between them: `a in (b);!c;a=b,d=e`.

#![no_main]

use skeg_core::selector::{FieldSelector, LabelSelector};
use skeg_core::{Map, Value, map};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let mut parts = input.splitn(3, ';');
    let [first, second, labels] = std::array::from_fn(|_| parts.next().unwrap_or_default());
    let labels = Value::Map(labels.split(',').filter_map(|label| label.split_once('=')).collect::<Map>());

    fields_survive_escaping(first);
    the_object_form_is_the_text_form(&labels);
    if let (Some(a), Some(b)) = (selects(first, &labels), selects(second, &labels)) {
        assert_eq!(selects(&format!("{first},{second}"), &labels), Some(a && b), "a comma means both");
    }
});

/// Nothing if `text` is malformed or has no terms.
fn selects(text: &str, labels: &Value) -> Option<bool> {
    let selector = text.parse::<LabelSelector>().ok().filter(|selector| !selector.is_empty())?;
    assert_eq!(selector.to_string().parse().as_ref(), Ok(&selector));
    let selected = selector.matches_labels(labels);
    for (key, values) in selector.required_keys().filter(|_| selected) {
        let label = labels[key].as_str().expect("a required key");
        assert!(values.is_none_or(|values| values.iter().any(|value| value == label)));
    }
    Some(selected)
}

fn the_object_form_is_the_text_form(labels: &Value) {
    let Ok(selector) = LabelSelector::from_value(&map! {"matchLabels": labels}) else { return };
    assert!(selector.matches_labels(labels));
    assert_eq!(selector.to_string().parse(), Ok(selector));
}

fn fields_survive_escaping(text: &str) {
    let Ok(selector) = text.parse::<FieldSelector>() else { return };
    let terms = selector.terms.iter().map(|term| {
        let value = term.value.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=");
        format!("{}{}{value},", term.field, if term.negated { "!=" } else { "==" })
    });
    assert_eq!(terms.collect::<String>().parse(), Ok(selector));
}
