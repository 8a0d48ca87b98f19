//! Both forms of Event. The one of `events.k8s.io` is stored, checked and shown as the core group's.

use std::borrow::Cow;

use skeg_core::Value;
use skeg_core::names::{path_segment, qualified_name};

use crate::engine::{Column, Cursor, Declarations, Kind, Selector, Subresource, conformed};
use crate::{Finalizers, StoredAs};

/// The fields that the two forms name differently: in `events.k8s.io`, and in the core group.
const RENAMED: [(&str, &str); 7] = [
    ("deprecatedCount", "count"),
    ("deprecatedFirstTimestamp", "firstTimestamp"),
    ("deprecatedLastTimestamp", "lastTimestamp"),
    ("deprecatedSource", "source"),
    ("note", "message"),
    ("regarding", "involvedObject"),
    ("reportingController", "reportingComponent"),
];

const COLUMNS: &[Column] = &[
    Column::computed("Last Seen", "How long ago it last happened.", |event| {
        age_of_first(event, &["series.lastObservedTime", "lastTimestamp", "firstTimestamp", "eventTime"])
    }),
    Column::at("Type", "type"),
    Column::at("Reason", "reason"),
    Column::computed("Object", "What it happened to.", subject),
    Column::at("Subobject", "involvedObject.fieldPath").wide(),
    Column::computed("Source", "Who reported it.", reporter).wide(),
    Column::computed("Message", "What happened.", |event| event.at("message").text().trim().into()),
    Column::computed("First Seen", "How long ago it first happened.", |event| {
        age_of_first(event, &["firstTimestamp", "eventTime"])
    })
    .wide(),
    Column::computed("Count", "How often it happened.", count).wide(),
    Column::NAME.wide(),
];

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[
        Kind {
            name: path_segment,
            finalizers: Finalizers::Any,
            create_on_update: true,
            subresources: &[Subresource { name: "", resets: &[], check: |event| check(event, "reportingComponent") }],
            selectors: &[
                Selector::at("involvedObject.apiVersion"),
                Selector::at("involvedObject.fieldPath"),
                Selector::at("involvedObject.kind"),
                Selector::at("involvedObject.name"),
                Selector::at("involvedObject.namespace"),
                Selector::at("involvedObject.resourceVersion"),
                Selector::at("involvedObject.uid"),
                Selector::at("reason"),
                Selector::at("reportingComponent"),
                Selector::computed("source", |event| Cow::Borrowed(component(event))),
                Selector::at("type"),
            ],
            columns: COLUMNS,
            ..Kind::new("v1", "Event")
        },
        Kind {
            create_on_update: true,
            stored_as: Some(StoredAs { api_version: "v1", to_stored, from_stored }),
            subresources: &[Subresource { name: "", resets: &[], check: check_strictly }],
            selectors: &[
                Selector::at("reason"),
                Selector::renamed("regarding.apiVersion", "involvedObject.apiVersion"),
                Selector::renamed("regarding.fieldPath", "involvedObject.fieldPath"),
                Selector::renamed("regarding.kind", "involvedObject.kind"),
                Selector::renamed("regarding.name", "involvedObject.name"),
                Selector::renamed("regarding.namespace", "involvedObject.namespace"),
                Selector::renamed("regarding.resourceVersion", "involvedObject.resourceVersion"),
                Selector::renamed("regarding.uid", "involvedObject.uid"),
                Selector::renamed("reportingController", "reportingComponent"),
                Selector::at("type"),
            ],
            columns: COLUMNS,
            ..Kind::new("events.k8s.io/v1", "Event")
        },
    ],
    types: &[],
};

fn rename(event: &mut Value, from: &str, to: &str) {
    let value = event.remove(from);
    event.set(to, value);
}

fn to_stored(mut event: Value) -> Value {
    RENAMED.iter().for_each(|(newer, core)| rename(&mut event, newer, core));
    conformed(event, "core.v1.Event")
}

fn from_stored(mut event: Value) -> Value {
    RENAMED.iter().for_each(|(newer, core)| rename(&mut event, core, newer));
    conformed(event, "events.v1.Event")
}

/// What holds for both forms. An event with an `eventTime` comes from a newer client, and more is asked of it.
fn check(event: &Cursor<'_>, controller_name: &'static str) {
    let (home, subject_home) = (event.value().namespace(), event.get("involvedObject.namespace"));
    let timed = event.get("eventTime").is_set();
    let fits = match subject_home.text() {
        "" => home == "default" || (timed && home == "kube-system"),
        other => timed || other == home,
    };
    subject_home.ensure(fits, "does not match event.namespace");
    if !timed {
        return;
    }
    let controller = event.get("reportingComponent").named(controller_name);
    controller.require("");
    controller.form(qualified_name);
    for (name, limit) in [("reportingInstance", 128), ("action", 128), ("reason", 128), ("message", 1024)] {
        let field = event.get(name);
        if (name == "message" || field.require("")) && field.text().len() > limit {
            field.invalid_as("", format!("can have at most {limit} characters"));
        }
    }
}

fn check_strictly(event: &Cursor<'_>) {
    check(event, "reportingController");
    let series = event.get("series");
    if series.is_set() && (series.changed() || !event.is_update()) {
        if series.at("count").int() < 2 {
            series.get("count").invalid_as("", "should be at least 2");
        }
        series.get("lastObservedTime").require("");
    }
    if event.is_update() { check_only_series_changes(event) } else { check_new(event) }
}

fn check_new(event: &Cursor<'_>) {
    event.get("eventTime").require("");
    let kind = event.get("type");
    if !kind.is_any(&["Normal", "Warning"]) {
        kind.invalid_as("", format!("has invalid value: {}", kind.text()));
    }
    for deprecated in event.set_among(&["firstTimestamp", "lastTimestamp", "count", "source"]) {
        deprecated.invalid_as("", "needs to be unset");
    }
}

fn check_only_series_changes(event: &Cursor<'_>) {
    let fields =
        "involvedObject reason message source firstTimestamp lastTimestamp count type eventTime action related";
    fields.split(' ').for_each(|field| event.get(field).immutable());
    event.get("reportingComponent").named("reportingController").immutable();
    event.get("reportingInstance").immutable();
}

fn age_of_first(event: &Cursor<'_>, moments: &[&str]) -> Value {
    event.set_among(moments).next().map_or("<unknown>".into(), |moment| moment.age().into())
}

fn subject(event: &Cursor<'_>) -> Value {
    let kind = event.at("involvedObject.kind").text().to_lowercase();
    match event.at("involvedObject.name").text() {
        "" => kind.into(),
        name => format!("{kind}/{name}").into(),
    }
}

fn component(event: &Value) -> &str {
    event.at("source.component").as_str().unwrap_or(event["reportingComponent"].text())
}

fn reporter(event: &Cursor<'_>) -> Value {
    match event.at("source.host").as_str().unwrap_or(event.at("reportingInstance").text()) {
        "" => component(event.value()).into(),
        instance => format!("{}, {instance}", component(event.value())).into(),
    }
}

fn count(event: &Cursor<'_>) -> Value {
    if event.get("series").is_set() { event.at("series.count").int() } else { event.at("count").as_i64().unwrap_or(1) }
        .into()
}

#[cfg(test)]
mod tests {
    use crate::testing::{assert_creates, assert_updates, created, row, yaml};

    fn newer() -> skeg_core::Value {
        yaml(
            "{apiVersion: events.k8s.io/v1, kind: Event, eventTime: '2019-12-31T23:59:00.000000Z', type: Normal, \
             action: A, reason: B, note: C, reportingController: d, reportingInstance: e, \
             regarding: {kind: Node, name: f}}",
        )
    }

    #[test]
    fn an_old_event_only_has_to_be_where_its_subject_is() {
        let event = yaml("{apiVersion: v1, kind: Event}");
        assert_creates(
            &event,
            &[("type: Any", ""), ("involvedObject.namespace: other", "Invalid involvedObject.namespace")],
        );
    }

    #[test]
    fn a_new_event_is_complete_and_only_its_series_grows() {
        assert_creates(
            &newer(),
            &[
                ("reportingInstance: null", "Required reportingInstance"),
                ("deprecatedCount: 1", "Invalid count"),
                ("series: {count: 1}", "Invalid series.count, Required series.lastObservedTime"),
            ],
        );
        assert_updates(
            &created(&newer()),
            "",
            &[
                ("series: {count: 2, lastObservedTime: '2020-01-01T00:00:00.000000Z'}", ""),
                ("note: D", "Invalid message"),
            ],
        );
    }

    #[test]
    fn both_forms_hold_the_same() {
        let event = created(&newer());
        assert_eq!(super::to_stored(event.clone())["message"], "C");
        assert_eq!(super::from_stored(super::to_stored(event.clone())), event);
        assert_eq!(row(&event), "60s|Normal|B|node/f||d, e|C|60s|1|sample");
    }
}
