//! The annotation of client-side apply, which lets kubectl move an object to server-side apply and back.

use skeg_core::Value;

use super::{Repeats, check_types};
use crate::Tracker;
use crate::fields::{Changes, FieldSet, stated_fields, step};

const KUBECTL: &str = "kubectl";
const ANNOTATION: &str = "kubectl.kubernetes.io/last-applied-configuration";
const ANNOTATIONS: &str = "metadata.annotations";
const MAX_ANNOTATION_BYTES: usize = 256 << 10;

/// The fields that kubectl may take without a conflict: those that still are as it last applied them.
pub(super) fn inherited_fields(tracker: &Tracker<'_>, live: &Value) -> Option<FieldSet> {
    let text = live.annotation(ANNOTATION).filter(|_| tracker.manager == KUBECTL)?;
    let last: Value = serde_json::from_str(text).ok()?;
    if last.api_version() != tracker.api_version || last.kind() != live.kind() {
        return None;
    }
    check_types(&last, tracker.schema, Repeats::Refused).ok()?;
    let mut fields = stated_fields(&last, tracker.schema);
    let since = Changes::between(&last, live, tracker.schema);
    fields.subtract(since.written.node());
    fields.subtract(since.removed.node());
    Some(fields)
}

/// What the annotation becomes, if `manager` keeps it up and the object has it.
pub(super) fn of_config(manager: &str, config: &Value, live: &Value) -> Option<String> {
    config.annotation(ANNOTATION).or(live.annotation(ANNOTATION)).filter(|_| manager == KUBECTL)?;
    let mut config = config.clone();
    if let Some(Value::Map(mut annotations)) = config.remove(ANNOTATIONS) {
        annotations.remove(ANNOTATION);
        config.set(ANNOTATIONS, annotations);
    }
    Some(step::go_json(&config) + "\n")
}

/// Sets the annotation if `object` still has it, or drops it if it would make the annotations too large.
pub(super) fn refresh(object: &mut Value, text: Option<String>) {
    if let Some(text) = text
        && let Some(Value::Map(annotations)) = object.at_mut(ANNOTATIONS)
        && annotations.get(ANNOTATION).is_some_and(|old| !old.is_zero())
    {
        annotations.insert(ANNOTATION, text);
        if annotations.iter().map(|(key, value)| key.len() + value.text().len()).sum::<usize>() > MAX_ANNOTATION_BYTES {
            annotations.remove(ANNOTATION);
        }
    }
}
