//! Amounts: lists of compute resources, and counts that may be percentages.

use skeg_core::names::{mismatch, qualified_name};
use skeg_core::{Quantity, Value};

use crate::engine::Cursor;

pub(crate) const HUGE_PAGES: &str = "hugepages-";

/// What a container can ask for without a domain, besides huge pages.
const CONTAINER_RESOURCES: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

/// The standard resources that are counted in whole objects.
pub(crate) const COUNTED_RESOURCES: [&str; 9] = [
    "configmaps",
    "persistentvolumeclaims",
    "pods",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "services",
    "services.loadbalancers",
    "services.nodeports",
];

/// The default of every `ResourceList`: no amount is finer than a thousandth.
pub(crate) fn round_to_milli(list: &mut Value) {
    for (_, amount) in list.make_map().iter_mut() {
        // In canonical text, only these suffixes and a negative exponent are finer.
        if amount.text().contains(['u', 'n', '-'])
            && let Ok(exact) = amount.text().parse::<Quantity>()
            && exact.round_up_to_milli() != exact
        {
            *amount = exact.round_up_to_milli().to_string().into();
        }
    }
}

/// Whether Kubernetes itself defines the resource.
pub(crate) fn is_native(name: &str) -> bool {
    !name.contains('/') || name.contains("kubernetes.io/")
}

/// Whether the resource is one that a device or an operator adds, such as `example.com/gpu`.
pub(crate) fn is_extended(name: &str) -> bool {
    !is_native(name) && !name.starts_with("requests.") && qualified_name(&format!("requests.{name}")).is_empty()
}

/// Whether a request for the resource may be less than its limit.
pub(crate) fn can_overcommit(name: &str) -> bool {
    is_native(name) && !name.starts_with(HUGE_PAGES)
}

fn is_container_resource(name: &str) -> bool {
    CONTAINER_RESOURCES.contains(&name) || name.starts_with(HUGE_PAGES)
}

/// Whether the resource is one that needs no domain, in a container, a claim or a quota.
pub(crate) fn is_standard(name: &str) -> bool {
    let requested = name.strip_prefix("requests.").unwrap_or(name);
    is_container_resource(requested)
        || requested == "storage"
        || name.strip_prefix("limits.").is_some_and(|limited| CONTAINER_RESOURCES.contains(&limited))
        || COUNTED_RESOURCES.contains(&name)
}

/// Checks the key of `amount`, a member of a `ResourceList`.
pub(crate) fn check_resource_name(amount: &Cursor<'_>) {
    let name = amount.name();
    if amount.passes(|| amount.form_of(name, qualified_name)) && !name.contains('/') && !is_standard(name) {
        amount.invalid_as(name, "must be a standard resource type or fully qualified");
    }
}

/// Checks the key of `amount`, as something that a container can ask for.
pub(crate) fn check_container_resource_name(amount: &Cursor<'_>) {
    let name = amount.name();
    if CONTAINER_RESOURCES.contains(&name) {
        return;
    }
    check_resource_name(amount);
    if !name.contains('/') && !is_container_resource(name) {
        amount.invalid_as(name, "must be a standard resource for containers");
    } else if !is_native(name) && !is_extended(name) {
        amount.invalid_as(name, "doesn't follow extended resource name standard");
    }
}

/// Checks a member of a `ResourceList`: it is not negative, and whole if its resource cannot be split.
pub(crate) fn check_amount(amount: &Cursor<'_>) {
    amount.non_negative();
    if COUNTED_RESOURCES.contains(&amount.name()) || is_extended(amount.name()) {
        amount.ensure(amount.quantity().to_milli() % 1000 == 0, "must be an integer");
    }
}

/// The number in text such as `25%`.
fn percentage(text: &str) -> Option<i64> {
    let digits = text.strip_suffix('%').filter(|digits| !digits.is_empty())?;
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().unwrap_or(i64::MAX))
}

/// The number in a count or a percentage. Anything else is 0.
pub(crate) fn count_or_percentage(field: &Cursor<'_>) -> i64 {
    percentage(field.text()).or_else(|| field.text().parse().ok()).unwrap_or(field.int())
}

/// The field is a count that is not negative, or a percentage.
pub(crate) fn check_count_or_percentage(field: &Cursor<'_>) {
    match field.value().as_str() {
        None => field.non_negative(),
        Some(text) if percentage(text).is_some() => {}
        Some(_) => {
            let rule = "a valid percent string must be a numeric string followed by an ending '%'";
            field.invalid(mismatch(rule, &["1%", "93%"], "[0-9]+%"));
        }
    }
}

/// If the field is a percentage, it is of no more than the whole.
pub(crate) fn check_at_most_whole(field: &Cursor<'_>) {
    field.ensure(percentage(field.text()).is_none_or(|share| share <= 100), "must not be greater than 100%");
}
