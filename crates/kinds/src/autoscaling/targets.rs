//! The `Targets` column.

use skeg_core::Value;

use super::SOURCES;
use crate::engine::Cursor;

const UNKNOWN: &str = "<unknown>";
const MOST: usize = 2;

pub(super) fn shown(autoscaler: &Cursor<'_>) -> Value {
    let (metrics, measured) = (autoscaler.at("spec.metrics").items(), autoscaler.at("status.currentMetrics").items());
    let first = metrics.iter().take(MOST).enumerate();
    let shown: Vec<_> = first.map(|(index, metric)| target(metric, measured.get(index).unwrap_or_default())).collect();
    match metrics.len().saturating_sub(MOST) {
        0 => shown.join(", ").into(),
        more => format!("{} + {more} more...", shown.join(", ")).into(),
    }
}

fn target(metric: &Value, measured: &Value) -> String {
    let Some((kind, field)) = SOURCES.into_iter().find(|(kind, _)| metric["type"] == *kind) else {
        return "<unknown type>".into();
    };
    let (wanted, current) = (&metric[field]["target"], &measured[field]["current"]);
    let pair = |amount: &str| format!("{}/{}", current[amount].as_str().unwrap_or(UNKNOWN), wanted[amount].text());
    let resource = metric[field]["name"].text();
    match (kind, wanted["averageValue"].is_null()) {
        ("Pods", _) => pair("averageValue"),
        ("Object" | "External", true) => pair("value"),
        ("Object" | "External", false) => format!("{} (avg)", pair("averageValue")),
        (_, false) => format!("{resource}: {}", pair("averageValue")),
        (_, true) => {
            let share =
                |of: &Value| of["averageUtilization"].as_i64().map_or(UNKNOWN.into(), |share| format!("{share}%"));
            format!("{resource}: {}/{}", share(current), share(wanted))
        }
    }
}
