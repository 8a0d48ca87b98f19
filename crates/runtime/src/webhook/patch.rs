//! The JSON patch that a mutating webhook answers with.

use skeg_core::{Value, map};

/// The operations that turn `old` into `new`.
pub(super) fn between(old: &Value, new: &Value) -> Vec<Value> {
    let mut operations = Vec::new();
    compare("", old, new, &mut operations);
    operations
}

fn compare(path: &str, old: &Value, new: &Value, operations: &mut Vec<Value>) {
    let below = |key: &str| format!("{path}/{}", key.replace('~', "~0").replace('/', "~1"));
    match (old, new) {
        _ if old == new => {}
        (Value::Map(old), Value::Map(new)) => {
            let removed = old.keys().filter(|key| !new.contains_key(key));
            operations.extend(removed.map(|key| map! {"op": "remove", "path": below(key)}));
            for (key, member) in new.iter() {
                match old.get(key) {
                    Some(old) => compare(&below(key), old, member, operations),
                    None => operations.push(map! {"op": "add", "path": below(key), "value": member}),
                }
            }
        }
        _ => operations.push(map! {"op": "replace", "path": path, "value": new}),
    }
}
