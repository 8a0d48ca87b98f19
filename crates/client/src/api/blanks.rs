//! Telling the empty fields that a Rust type emits by itself from those that someone set.
//!
//! `selector: {}` in a `DeploymentSpec` and `emptyDir: {}` in a `Volume` look alike. But leave both out, decode and
//! encode again, and only the first comes back.

use std::collections::HashSet;

use skeg_core::{Map, Str, Value};

use super::modify::Echo;

/// An object, and which of its members nobody set.
pub(super) struct Blanks {
    whole: Value,
    /// Without those members.
    set: Value,
    /// The names of those without which the type cannot read the object.
    pub(super) needed: HashSet<Str>,
    zero_is_blank: bool,
}

impl Blanks {
    /// For a built-in kind the server cannot tell a required `0` or `false` from none, so `zero_is_blank`.
    pub(super) fn find(whole: Value, echo: Echo, zero_is_blank: bool) -> Self {
        let mut blanks = Self { set: whole.clone(), whole, needed: HashSet::new(), zero_is_blank };
        // Nulls go first and alone, since leaving those out cannot upset the type.
        blanks.sift(echo, &Value::is_null);
        while blanks.sift(echo, &|value| is_empty(value, zero_is_blank)) {}
        blanks
    }

    /// The members that were set, and the others that have one of these names.
    pub(super) fn object_with(&self, names: &HashSet<Str>) -> Value {
        filter(&self.whole, &self.set, &|key, whole, set| set.is_some() || names.contains(key) && !whole.is_null())
    }

    /// Takes out of `set` those of the `suspect` members that the type emits by itself, and says if there were any.
    fn sift(&mut self, echo: Echo, suspect: &dyn Fn(&Value) -> bool) -> bool {
        let Some(echoed) = self.echo_without(echo, suspect) else { return false };
        let set = filter(&self.set, &echoed, &|key, set, echoed| {
            // An option that was set to something empty comes back as null, if at all.
            let came_back = echoed.is_some_and(|it| is_blank(it, self.zero_is_blank) && it.is_null() == set.is_null());
            !(suspect(set) && (came_back || self.needed.contains(key)))
        });
        std::mem::replace(&mut self.set, set) != self.set
    }

    fn echo_without(&mut self, echo: Echo, suspect: &dyn Fn(&Value) -> bool) -> Option<Value> {
        loop {
            let probe =
                filter(&self.whole, &self.set, &|key, _, set| !set.is_some_and(suspect) || self.needed.contains(key));
            if probe == self.whole && self.needed.is_empty() {
                return None;
            }
            match echo(probe.to_string().as_bytes()) {
                Ok(json) => return serde_json::from_slice(&json).ok(),
                Err(problem) => {
                    let name = problem.rsplit_once("missing field `")?.1.strip_suffix('`')?;
                    self.needed.insert(name.into()).then_some(())?;
                }
            }
        }
    }
}

/// `value` with only the members that `keep` accepts, given each one's key, value and counterpart in `other`.
fn filter(value: &Value, other: &Value, keep: &dyn Fn(&Str, &Value, Option<&Value>) -> bool) -> Value {
    const ABSENT: &Value = &Value::Null;
    match value {
        Value::Map(members) => {
            let kept = members.iter().filter(|(key, member)| keep(key, member, other.get(key)));
            Map::from_iter(kept.map(|(key, it)| (key.clone(), filter(it, other.get(key).unwrap_or(ABSENT), keep))))
                .into()
        }
        Value::List(items) => {
            items.iter().enumerate().map(|(at, it)| filter(it, other.items().get(at).unwrap_or(ABSENT), keep)).collect()
        }
        scalar => scalar.clone(),
    }
}

fn is_empty(value: &Value, zero_is_blank: bool) -> bool {
    value.is_zero() && (zero_is_blank || !matches!(value, Value::Bool(_) | Value::Int(_) | Value::Float(_)))
}

fn is_blank(value: &Value, zero_is_blank: bool) -> bool {
    match value {
        Value::Map(members) => members.values().all(|member| is_blank(member, zero_is_blank)),
        other => is_empty(other, zero_is_blank),
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::apps::v1::DeploymentSpec;
    use serde::de::DeserializeOwned;
    use serde::{Deserialize, Serialize};
    use skeg_core::value;

    use super::super::modify::echo;
    use super::*;

    fn blanks<T: DeserializeOwned + Serialize>(set: &Value, zero_is_blank: bool) -> Blanks {
        let whole = serde_json::from_slice(&echo::<T>(set.to_string().as_bytes()).unwrap()).unwrap();
        Blanks::find(whole, echo::<T>, zero_is_blank)
    }

    #[test]
    fn a_built_in_object_keeps_exactly_what_was_set() {
        for set in [
            value!({"replicas": 0, "paused": false}),
            value!({"template": {"metadata": {"labels": {"empty": ""}}, "spec": {"hostname": ""}}}),
            value!({"template": {"spec": {"volumes": [{"name": "a", "emptyDir": {}}, {"name": "b", "nfs": {}}]}}}),
            value!({"template": {"spec": {"containers": [{"name": "a", "args": [], "ports": [{"name": "p"}]}]}}}),
        ] {
            assert_eq!(blanks::<DeploymentSpec>(&set, true).object_with(&HashSet::new()), set);
        }
    }

    #[test]
    fn a_custom_object_keeps_its_numbers_and_knows_what_it_needs() {
        #[derive(Serialize, Deserialize)]
        struct Spec {
            cidr: String,
            count: u8,
            gateway: Option<String>,
            note: Option<String>,
            #[serde(default)]
            tags: Vec<String>,
        }
        let blanks = blanks::<Spec>(&value!({"cidr": "", "count": 0, "note": ""}), false);
        assert_eq!(blanks.object_with(&HashSet::new()), value!({"count": 0, "note": ""}));
        assert_eq!(blanks.object_with(&blanks.needed), value!({"cidr": "", "count": 0, "note": ""}));
    }
}
