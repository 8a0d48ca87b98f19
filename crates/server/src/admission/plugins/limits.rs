//! LimitRanger: the defaults and the bounds of a namespace's LimitRanges.

use skeg_core::{Map, Quantity, Value};
use skeg_kinds::{amount, pod_amounts};

use crate::Result;
use crate::admission::{Attributes, Plugin};
use crate::registry::{CLAIMS, Known, PODS};

const LIMIT_RANGES: Known = Known("v1", "limitranges");

pub(crate) const PLUGIN: Plugin = Plugin {
    concerns: |attributes| {
        let writes_claim = attributes.is(CLAIMS, "") && !attributes.is_delete();
        (attributes.creates_pod() || attributes.updates(PODS, "resize") || writes_claim)
            && !attributes.old.is_terminating()
    },
    mutate: Some(|attributes, pod| {
        if attributes.served.is(PODS) {
            attributes.find_all(LIMIT_RANGES, |_| true)?.iter().for_each(|range| fill(pod, range));
        }
        Ok(())
    }),
    validate: Some(|attributes, object, _| check(attributes, object)),
};

fn items<'a>(range: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> {
    range.at("spec.limits").items().iter().filter(move |item| item["type"] == kind)
}

fn fill(pod: &mut Value, range: &Value) {
    let mut filled = Vec::new();
    for (list, sort) in [("spec.containers", "container"), ("spec.initContainers", "init container")] {
        for container in pod.each_mut(list) {
            for (side, source, word) in [("requests", "defaultRequest", "request"), ("limits", "default", "limit")] {
                let mut missing =
                    Map::from_iter(items(range, "Container").flat_map(|item| item[source].members().clone()));
                missing.retain(|name, _| container["resources"][side][name.as_str()].is_null());
                if !missing.is_empty() {
                    let names = Vec::from_iter(missing.keys().map(|name| name.as_str())).join(", ");
                    filled.push(format!("{names} {word} for {sort} {}", container["name"].text()));
                    container.make_at("resources").make_at(side).make_map().extend(missing);
                }
            }
        }
    }
    if !filled.is_empty() {
        let note = format!("LimitRanger plugin set: {}", filled.join("; "));
        pod.make_at("metadata.annotations").make_map().insert("kubernetes.io/limit-ranger", note);
    }
}

fn check(attributes: &Attributes<'_>, object: &Value) -> Result<()> {
    let spec = &object["spec"];
    for range in attributes.find_all(LIMIT_RANGES, |_| true)? {
        let mut problems = Vec::new();
        for item in range.at("spec.limits").items() {
            let of = |resources: &Value, side: &str, name: &str| resources[side].get(name).map(amount);
            match (item["type"].text(), attributes.served.is(PODS)) {
                ("Container", true) => {
                    for container in spec["containers"].items().iter().chain(spec["initContainers"].items()) {
                        problems.extend(violations(item, |side, name| of(&container["resources"], side, name)));
                    }
                }
                ("Pod", true) => {
                    problems.extend(violations(item, |side, name| pod_amounts(spec, side).get(name).copied()))
                }
                // A claim's request is all that it gets.
                ("PersistentVolumeClaim", false) => {
                    problems.extend(violations(item, |_, name| of(&spec["resources"], "requests", name)))
                }
                _ => {}
            }
        }
        attributes.refuse_any(object, &problems)?;
    }
    Ok(())
}

/// `read` gives the amount under `requests` or `limits` for a resource.
fn violations(item: &Value, read: impl Fn(&str, &str) -> Option<Quantity>) -> Vec<String> {
    let (kind, mut found) = (item["type"].text(), Vec::new());
    let limit_word = if kind == "PersistentVolumeClaim" { "request" } else { "limit" };
    for (list, adjective, sides) in [
        ("min", "minimum", [("requests", "request"), ("limits", limit_word)]),
        ("max", "maximum", [("limits", limit_word), ("requests", "request")]),
    ] {
        for (name, bound) in item[list].members() {
            let (bound, [(needed, word), _]) = (amount(bound), sides);
            let rule = format!("{adjective} {name} usage per {kind} is {bound}");
            let is_beyond = |actual: &Quantity| if list == "min" { *actual < bound } else { *actual > bound };
            let beyond = sides.iter().find_map(|(side, word)| Some((word, read(side, name).filter(is_beyond)?)));
            found.extend(match read(needed, name) {
                None => Some(format!("{rule}.  No {word} is specified")),
                Some(_) => beyond.map(|(word, actual)| format!("{rule}, but {word} is {actual}")),
            });
        }
    }
    for (name, most) in item["maxLimitRequestRatio"].members() {
        let rule = format!("{name} max limit to request ratio per {kind} is {}", amount(most));
        let milli = |side| read(side, name).map(Quantity::to_milli).filter(|milli| *milli != 0).map(i128::from);
        found.extend(match (milli("requests"), milli("limits")) {
            (None, _) => Some(format!("{rule}, but no request is specified or request is 0")),
            (_, None) => Some(format!("{rule}, but no limit is specified or limit is 0")),
            (Some(request), Some(limit)) => (limit * 1000 > request * i128::from(amount(most).to_milli()))
                .then(|| format!("{rule}, but provided ratio is {:.6}", limit as f64 / request as f64)),
        });
    }
    found
}
