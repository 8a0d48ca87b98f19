//! The list of conditions in a status.
//!
//! ```
//! use k8s_openapi::api::core::v1::Service;
//! use skeg_runtime::conditions;
//!
//! let (service, mut list) = (Service::default(), Vec::new());
//! conditions::set(&mut list, conditions::observed(&service, "Ready", false, "NoAddress", "The pool is empty"));
//! assert!(!conditions::is_true(&list, "Ready"));
//! ```

pub use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use skeg_client::Resource;

/// A condition of the current generation of `object`. Its `status` is true, false, or `None` for unknown.
pub fn observed(
    object: &impl Resource,
    type_: &str,
    status: impl Into<Option<bool>>,
    reason: &str,
    message: &str,
) -> Condition {
    Condition {
        type_: type_.into(),
        status: status.into().map_or("Unknown", |is_true| if is_true { "True" } else { "False" }).into(),
        reason: reason.into(),
        message: message.into(),
        observed_generation: object.meta().generation,
        last_transition_time: Time(Timestamp::now()),
    }
}

/// Puts `condition` in the place of the one of its type, and says whether anything changed.
///
/// The time of the last transition stays unless the status changes, so setting the same again causes no write.
pub fn set(conditions: &mut Vec<Condition>, mut condition: Condition) -> bool {
    let Some(old) = conditions.iter_mut().find(|old| old.type_ == condition.type_) else {
        conditions.push(condition);
        return true;
    };
    if old.status == condition.status {
        condition.last_transition_time = old.last_transition_time.clone();
    }
    std::mem::replace(old, condition) != *old
}

/// The condition of this type.
pub fn find<'a>(conditions: &'a [Condition], type_: &str) -> Option<&'a Condition> {
    conditions.iter().find(|condition| condition.type_ == type_)
}

/// Whether there is a condition of this type, and it is true.
pub fn is_true(conditions: &[Condition], type_: &str) -> bool {
    find(conditions, type_).is_some_and(|condition| condition.status == "True")
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::Service;

    use super::*;

    #[test]
    fn only_a_change_of_status_is_a_transition() {
        let ready = |status, reason| observed(&Service::default(), "Ready", status, reason, "");
        let long_ago = Time(Timestamp::UNIX_EPOCH);
        for (status, reason, changed, transition) in
            [(Some(true), "Old", false, false), (Some(true), "New", true, false), (None, "Old", true, true)]
        {
            let mut list = vec![Condition { last_transition_time: long_ago.clone(), ..ready(Some(true), "Old") }];
            assert_eq!(set(&mut list, ready(status, reason)), changed);
            assert_eq!((list.len(), list[0].last_transition_time != long_ago), (1, transition));
            assert_eq!(is_true(&list, "Ready"), status == Some(true));
        }
    }
}
