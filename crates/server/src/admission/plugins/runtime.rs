//! RuntimeClass: a Pod gets the overhead and the placement of its class.

use skeg_core::Value;
use skeg_kinds::amount;

use crate::Result;
use crate::admission::{Attributes, Plugin};
use crate::registry::Known;

const OTHER_OVERHEAD: &str = "pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead";

pub(crate) const PLUGIN: Plugin = Plugin {
    concerns: |attributes| attributes.creates_pod(),
    mutate: Some(|attributes, pod| {
        let class = class_of(attributes, pod)?;
        if !class.is_null() {
            pod.set_default("spec.overhead", class.at("overhead.podFixed"));
            place(pod.make_at("spec"), &class["scheduling"]).map_err(|why| attributes.forbidden(pod, why))?;
        }
        Ok(())
    }),
    validate: Some(|attributes, pod, _| {
        let class = class_of(attributes, pod)?;
        let amounts =
            |list: &Value| Vec::from_iter(list.members().iter().map(|(name, value)| (name.clone(), amount(value))));
        match &class["overhead"] {
            fixed if amounts(&fixed["podFixed"]) == amounts(pod.at("spec.overhead")) => Ok(()),
            Value::Null => {
                let why = "pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead";
                Err(attributes.forbidden(pod, why))
            }
            _ => Err(attributes.forbidden(pod, OTHER_OVERHEAD)),
        }
    }),
};

/// Null for a Pod that names none.
fn class_of(attributes: &Attributes<'_>, pod: &Value) -> Result<Value> {
    let Some(name) = pod.at("spec.runtimeClassName").as_str() else { return Ok(Value::Null) };
    let class = attributes.find(Known("node.k8s.io/v1", "runtimeclasses"), name)?;
    class.ok_or_else(|| attributes.forbidden(pod, format!("pod rejected: RuntimeClass {name:?} not found")))
}

fn place(spec: &mut Value, scheduling: &Value) -> Result<(), String> {
    for (key, wanted) in scheduling["nodeSelector"].members() {
        if let Some(own) =
            spec.make_at("nodeSelector").make_map().insert(key.clone(), wanted).filter(|own| own != wanted)
        {
            let (wanted, own) = (wanted.text(), own.text());
            return Err(format!(
                "conflict: runtimeClass.scheduling.nodeSelector[{key}] = {wanted}; pod.spec.nodeSelector[{key}] = {own}"
            ));
        }
    }
    if !scheduling["tolerations"].is_zero() {
        let all = [spec["tolerations"].items(), scheduling["tolerations"].items()].concat();
        let is_needed = |(index, toleration): &(usize, &Value)| {
            !all.iter()
                .enumerate()
                .any(|(at, other)| if other == *toleration { at < *index } else { covers(other, toleration) })
        };
        spec.set("tolerations", Value::from_iter(all.iter().enumerate().filter(is_needed).map(|(_, kept)| kept)));
    }
    Ok(())
}

/// Whether `wide` tolerates all that `narrow` does, for at least as long.
fn covers(wide: &Value, narrow: &Value) -> bool {
    let is_open = wide["operator"] == "Exists";
    let seconds = |toleration: &Value| toleration["tolerationSeconds"].as_i64().unwrap_or(i64::MAX);
    (wide["key"] == narrow["key"] || (is_open && wide["key"].is_null()))
        && (wide["effect"] == narrow["effect"] || wide["effect"].is_null())
        && (wide["effect"] != "NoExecute" || seconds(wide) >= seconds(narrow))
        && (is_open || (narrow["operator"] == "Equal" && wide["value"] == narrow["value"]))
}
