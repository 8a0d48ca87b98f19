//! Priority: a Pod's priority comes from its class and nowhere else.

use skeg_core::{Value, map};

use crate::Result;
use crate::admission::{Attributes, Plugin};
use crate::registry::{PODS, PRIORITY_CLASSES};

pub(crate) const PLUGIN: Plugin = Plugin {
    concerns: |attributes| !attributes.is_delete() && (attributes.is(PODS, "") || attributes.is(PRIORITY_CLASSES, "")),
    mutate: Some(|attributes, pod| {
        if attributes.creates_pod() {
            resolve(attributes, pod)?;
        } else if attributes.is(PODS, "") {
            for field in ["spec.priority", "spec.preemptionPolicy"] {
                pod.set_default(field, attributes.old.at(field));
            }
        }
        Ok(())
    }),
    validate: Some(|attributes, class, _| {
        let rival = if class["globalDefault"].is_true() { default_class(attributes)? } else { None };
        match rival.filter(|rival| attributes.is_create() || rival.name() != class.name()) {
            Some(rival) => {
                let why =
                    format!("PriorityClass {} is already marked as default. Only one default can exist", rival.name());
                Err(attributes.forbidden(class, why))
            }
            None => Ok(()),
        }
    }),
};

/// Racing writes can leave two defaults, and then the lower counts.
fn default_class(attributes: &Attributes<'_>) -> Result<Option<Value>> {
    let defaults = attributes.find_all(PRIORITY_CLASSES, |class| class.member("globalDefault").is_some())?;
    Ok(defaults.into_iter().min_by_key(|class| class["value"].int()))
}

fn resolve(attributes: &Attributes<'_>, pod: &mut Value) -> Result<()> {
    let class = match pod.at("spec.priorityClassName").as_str() {
        None => {
            default_class(attributes)?.unwrap_or_else(|| map! {"preemptionPolicy": "PreemptLowerPriority", "value": 0})
        }
        Some(name) => attributes
            .find(PRIORITY_CLASSES, name)?
            .ok_or_else(|| attributes.forbidden(pod, format!("no PriorityClass with name {name} was found")))?,
    };
    pod.set("spec.priorityClassName", class.at("metadata.name"));
    for (field, wanted, what) in [
        ("spec.priority", &class["value"], "integer value of priority"),
        ("spec.preemptionPolicy", &class["preemptionPolicy"], "string value of PreemptionPolicy"),
    ] {
        if !pod.at(field).is_null() && pod.at(field) != wanted {
            let [given, wanted] =
                [pod.at(field), wanted].map(|value| value.as_str().map_or_else(|| value.to_string(), String::from));
            let why = format!(
                "the {what} ({given}) must not be provided in pod spec; priority admission controller computed {wanted} \
                 from the given PriorityClass name"
            );
            return Err(attributes.forbidden(pod, why));
        }
        pod.set(field, wanted);
    }
    Ok(())
}
