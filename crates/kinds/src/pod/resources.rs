//! What containers and whole pods ask for, and the class of service that follows from it.

use std::collections::BTreeMap;

use skeg_core::field::{FieldError, Problem};
use skeg_core::names::dns_label;
use skeg_core::{Quantity, Value};

use super::{enclosing_spec, is_sidecar};
use crate::amounts::{HUGE_PAGES, can_overcommit, check_amount, check_container_resource_name, check_resource_name};
use crate::engine::{Cursor, Seen};

/// The resources that decide a pod's class, and that can be resized.
pub(super) const COMPUTE: [&str; 2] = ["cpu", "memory"];

/// The quantity that `value` spells, or zero.
pub fn amount(value: &Value) -> Quantity {
    value.text().parse().unwrap_or_default()
}

fn is_pod_level(name: &str) -> bool {
    COMPUTE.contains(&name) || name.starts_with(HUGE_PAGES)
}

/// Adds those of `amounts` that a `ResourceList` lacks.
fn complete(resources: &mut Value, list: &str, amounts: Vec<(skeg_core::Str, Value)>) {
    if !amounts.is_empty() {
        let list = resources.make_at(list).make_map();
        *list = amounts.into_iter().chain(std::mem::take(list)).collect();
    }
}

/// Whatever has a limit and no request asks for its limit.
pub(super) fn request_limits(resources: &mut Value) {
    let requests = &resources["requests"];
    let unrequested = resources["limits"].members().iter().filter(|(name, _)| requests.get(name).is_none());
    complete(resources, "requests", unrequested.cloned().collect());
}

/// The most that the containers' `requests` or `limits` add up to at any one time.
fn peak<'a>(spec: &'a Value, side: &str) -> BTreeMap<&'a str, Quantity> {
    let (mut running, mut peak) = (BTreeMap::<_, Quantity>::new(), BTreeMap::new());
    let starting = spec["initContainers"].items().iter().map(|container| (container, is_sidecar(container)));
    for (container, stays) in starting.chain(spec["containers"].items().iter().map(|container| (container, true))) {
        for (name, value) in container["resources"][side].members() {
            let before = running.entry(name.as_str()).or_default();
            let during = amount(value) + *before;
            peak.entry(name.as_str()).and_modify(|most| *most = during.max(*most)).or_insert(during);
            if stays {
                *before = during;
            }
        }
    }
    peak
}

/// A pod's `requests` or `limits` without its overhead: what it says of itself, or else what its containers add up to.
pub fn pod_amounts<'a>(spec: &'a Value, side: &str) -> BTreeMap<&'a str, Quantity> {
    let own = spec["resources"][side].members().iter().filter(|(name, _)| is_pod_level(name));
    peak(spec, side).into_iter().chain(own.map(|(name, value)| (name.as_str(), amount(value)))).collect()
}

/// Completes `spec.resources` from what the containers ask for.
pub(super) fn default_pod_level(spec: &mut Value) {
    if spec["resources"]["limits"].is_zero() && spec["resources"]["requests"].is_zero() {
        return;
    }
    let totals = |side, wanted: &dyn Fn(&str) -> bool| {
        let totals = peak(spec, side).into_iter().filter(|(name, _)| wanted(name));
        totals.map(|(name, total)| (name.into(), total.to_string().into())).collect()
    };
    let pages = totals("limits", &|name| name.starts_with(HUGE_PAGES) && spec["resources"]["requests"][name].is_null());
    let compute = totals("requests", &|name| COMPUTE.contains(&name));
    let resources = spec.make_at("resources");
    complete(resources, "limits", pages);
    if !resources["limits"].is_zero() {
        complete(resources, "requests", compute);
        let limits = resources["limits"].members().iter().filter(|(name, _)| is_pod_level(name));
        complete(resources, "requests", limits.cloned().collect());
    }
}

/// `Guaranteed`, `Burstable` or `BestEffort`.
pub(super) fn qos_class(spec: &Value) -> &'static str {
    let pod_level = !spec["resources"].is_null();
    let lists = [std::slice::from_ref(spec), spec["containers"].items(), spec["initContainers"].items()];
    let holders = if pod_level { &lists[..1] } else { &lists[1..] }.iter().copied().flatten();
    let (mut any, mut guaranteed) = (false, true);
    for name in COMPUTE {
        let (mut requested, mut limited) = (Quantity::default(), Quantity::default());
        for resources in holders.clone().map(|holder| &holder["resources"]) {
            let [request, limit] = ["requests", "limits"].map(|side| amount(&resources[side][name]).max(0.into()));
            (requested, limited) = (requested + request, limited + limit);
            guaranteed &= limit.sign() > 0;
        }
        any |= requested.sign() > 0 || limited.sign() > 0;
        guaranteed &= requested == limited;
    }
    match (any, guaranteed) {
        (false, _) => "BestEffort",
        (true, true) => "Guaranteed",
        (true, false) => "Burstable",
    }
}

pub(super) fn check_container(resources: &Cursor<'_>) {
    check_requirements(resources, check_container_resource_name);
}

/// Overhead has the rules of a container's limits, and its errors say `limits`. A RuntimeClass's has them too.
pub(crate) fn check_overhead(overhead: &Cursor<'_>) {
    check_list(&overhead.below("limits"), check_container_resource_name);
    check_huge_pages_have_company(overhead, overhead.members().map(|(name, _)| name));
}

fn check_list(list: &Cursor<'_>, check_name: fn(&Cursor<'_>)) {
    for (name, each) in list.members() {
        check_name(&each);
        check_amount(&each);
        if let Some(size) = name.strip_prefix(HUGE_PAGES) {
            let size = size.parse::<Quantity>().ok().filter(|size| size.sign() > 0 && size.is_integer());
            if size.is_none_or(|size| each.quantity().to_i64() % size.to_i64() != 0) {
                each.invalid(format!("{} is not positive integer multiple of {name}", each.text()));
            }
        }
    }
}

fn check_huge_pages_have_company<'a>(at: &Cursor<'_>, mut names: impl Iterator<Item = &'a str> + Clone) {
    if names.clone().any(|name| name.starts_with(HUGE_PAGES)) && !names.any(|name| COMPUTE.contains(&name)) {
        at.forbidden("HugePages require cpu or memory");
    }
}

fn check_requirements(resources: &Cursor<'_>, check_name: fn(&Cursor<'_>)) {
    let (limits, requests) = (resources.get("limits"), resources.get("requests"));
    check_list(&limits, check_name);
    check_list(&requests, check_name);
    for (name, request) in requests.members() {
        let (request, limit) = (request.named(""), limits.member(name));
        if !limit.is_set() {
            if !can_overcommit(name) {
                limits.required("Limit must be set for non overcommitable resources");
            }
        } else if !can_overcommit(name) && request.quantity() != limit.quantity() {
            request.invalid(format!("must be equal to {name} limit of {}", limit.text()));
        } else if request.value() != limit.value() && request.quantity() > limit.quantity() {
            request.invalid(format!("must be less than or equal to {name} limit of {}", limit.text()));
        }
    }
    check_huge_pages_have_company(resources, limits.members().chain(requests.members()).map(|(name, _)| name));
}

/// A container uses each claim, or each request in it, once, and only claims that the pod has `declared`.
pub(super) fn check_claims(resources: &Cursor<'_>, declared: &Seen<&str>) {
    let claims = resources.get("claims");
    if claims.is_zero() {
        return;
    }
    let (mut named, mut used) = (Seen::default(), Seen::default());
    for claim in claims.items() {
        let (name, request) = (claim.at("name").text(), claim.at("request").text());
        if name.is_empty() {
            claim.required("");
            continue;
        }
        let seen = !named.insert(name);
        if used.contains(&(name, "")) || (seen && request.is_empty()) {
            claim.report(FieldError::duplicate(claim.path(), name));
        } else {
            claim.set_among(&["request"]).for_each(|request| request.form(dns_label));
            if !used.insert((name, request)) {
                claim.report(FieldError::duplicate(claim.path(), format!("{name}/{request}")));
            }
        }
        if !declared.contains(&name) {
            let spec = enclosing_spec(resources);
            let mut names: Vec<_> =
                spec.at("resourceClaims").items().iter().take(32).map(|each| each["name"].text()).collect();
            names.sort_unstable();
            let choices = if names.is_empty() { " which is empty".into() } else { format!(": {}", names.join(", ")) };
            let detail = format!("must be one of the names in pod.spec.resourceClaims{choices}");
            claim.report(FieldError::new(Problem::NotFound, claim.path(), detail).showing(name));
        }
    }
}

/// Checks `spec.resources`, by itself and against the containers.
pub(super) fn check_pod_level(resources: &Cursor<'_>) {
    let spec = resources.parent();
    if spec.at("os.name") == "windows" {
        return resources.forbidden("may not be set for a windows pod");
    }
    resources.get("claims").forbid("claims may not be set for Resources at pod-level");
    check_requirements(resources, |each| {
        if each.passes(|| check_resource_name(each)) && !is_pod_level(each.name()) {
            each.showing(&each.name().into()).not_supported(&["cpu", HUGE_PAGES, "memory"]);
        }
    });
    for side in ["requests", "limits"] {
        let list = resources.get(side);
        for (name, total) in peak(spec.value(), side) {
            let own = list.member(name);
            if own.is_set() && total > own.quantity() && (side == "requests" || name.starts_with(HUGE_PAGES)) {
                own.invalid(format!("must be greater than or equal to aggregate container {side} of {total}"));
            }
        }
    }
    let containers = spec.get("containers");
    for container in containers.reported_at(resources.path().field("containers")).items() {
        for (name, limit) in container.get("resources.limits").named("").members() {
            let ceiling = &resources.at("limits")[name];
            if !ceiling.is_null() && limit.quantity() > amount(ceiling) {
                limit
                    .below("limits")
                    .invalid(format!("must be less than or equal to pod limits of {}", ceiling.text()));
            }
        }
    }
}
