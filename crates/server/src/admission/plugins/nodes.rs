//! TaintNodesByCondition and DefaultTolerationSeconds: the taints of a node that is not ready, and tolerating them.

use skeg_core::{Value, map};

use crate::admission::Plugin;
use crate::registry::{Known, PODS};

const NOT_READY: &str = "node.kubernetes.io/not-ready";
const UNREACHABLE: &str = "node.kubernetes.io/unreachable";
const PATIENCE_SECONDS: i64 = 300;

pub(crate) const TAINT: Plugin = Plugin {
    concerns: |attributes| attributes.creates(Known("v1", "nodes")),
    mutate: Some(|_, node| {
        let taints = node.make_at("spec.taints").make_list();
        if !taints.iter().any(|taint| taint["key"] == NOT_READY && taint["effect"] == "NoSchedule") {
            taints.push(map! {"effect": "NoSchedule", "key": NOT_READY});
        }
        Ok(())
    }),
    validate: None,
};

pub(crate) const TOLERATIONS: Plugin = Plugin {
    concerns: |attributes| attributes.is(PODS, "") && !attributes.is_delete(),
    mutate: Some(|_, pod| {
        let tolerations = pod.make_at("spec.tolerations").make_list();
        for key in [NOT_READY, UNREACHABLE] {
            let covers = |own: &Value| {
                ["", key].contains(&own["key"].text()) && matches!(own["effect"].text(), "" | "NoExecute")
            };
            if !tolerations.iter().any(covers) {
                tolerations.push(map! {"effect": "NoExecute", "key": key, "operator": "Exists", "tolerationSeconds": PATIENCE_SECONDS});
            }
        }
        Ok(())
    }),
    validate: None,
};
