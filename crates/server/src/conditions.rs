//! The conditions in an object's status.

use skeg_core::Value;
use skeg_core::time::{self, Timestamp};

/// Puts `condition` in the place of the one with its type. The time of the transition moves only with the status.
pub(crate) fn set_condition(object: &mut Value, mut condition: Value) {
    let conditions = object.make_at("status.conditions").make_list();
    let known = conditions.iter_mut().find(|known| known["type"] == condition["type"]);
    let since = known
        .as_ref()
        .filter(|known| known["status"] == condition["status"])
        .map(|known| known["lastTransitionTime"].clone());
    condition.set("lastTransitionTime", since.unwrap_or_else(|| time::format(Timestamp::now()).into()));
    match known {
        Some(known) => *known = condition,
        None => conditions.push(condition),
    }
}
