//! Pod templates: the kind, and what the kinds that hold one share.

use skeg_core::Value;
use skeg_core::selector::LabelSelector;

use super::{annotations, warnings};
use crate::engine::{Column, Cursor, Declarations, Kind, Rule, joined, types};
use crate::meta::selector;

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        delete_returns_object: true,
        generation: &["template"],
        columns: &[
            Column::NAME,
            Column::computed("Containers", NAMES, |object| of_containers(&object.get("template"), "name")),
            Column::computed("Images", IMAGES, |object| of_containers(&object.get("template"), "image")),
            Column::computed("Pod Labels", "The labels of the pods.", |object| {
                selector::shown_labels(object.at("template.metadata.labels")).into()
            }),
        ],
        ..Kind::new("v1", "PodTemplate")
    }],
    types: types! {
        "core.v1.PodTemplate" {
            template: IfNewGeneration, Check(warnings::warn_of_pod);
        }
        "core.v1.PodTemplateSpec" {
            self: Fill(annotations::drop_retired);
            metadata.labels: Named("labels"), Labels;
            metadata.annotations: Named("annotations"), Annotations,
                Check(|annotations| annotations::check(annotations, &annotations.parent().get("spec")));
            spec: Nested, Check(|spec| annotations::check_against_fields(spec.parent().at("metadata.annotations"), spec));
            spec.ephemeralContainers: Forbidden("ephemeral containers not allowed in pod template");
        }
    },
};

const NAMES: &str = "The names of the template's containers.";
const IMAGES: &str = "The images of the template's containers.";

pub(crate) const CONTAINERS_COLUMN: Column =
    Column::computed("Containers", NAMES, |object| of_containers(&object.get(path_in(object)), "name")).wide();

pub(crate) const IMAGES_COLUMN: Column =
    Column::computed("Images", IMAGES, |object| of_containers(&object.get(path_in(object)), "image")).wide();

pub(crate) const SELECTOR_COLUMN: Column = Column::computed("Selector", "Which pods belong to it.", |object| {
    selector::shown(object.at("spec.selector")).into()
})
.wide();

fn path_in(workload: &Cursor<'_>) -> &'static str {
    if workload.value()["spec"].get("jobTemplate").is_some() {
        "spec.jobTemplate.spec.template"
    } else {
        "spec.template"
    }
}

fn of_containers(template: &Cursor<'_>, field: &str) -> Value {
    joined(template.get("spec.containers").items().map(|container| container.at(field).text())).into()
}

/// Whether a `LabelSelector` selects the template's pods, unless it is malformed. A missing one selects nothing.
pub(crate) fn selects(selector: &Value, template: &Cursor<'_>) -> Option<bool> {
    let parsed = LabelSelector::from_value(selector).ok()?;
    Some(!selector.is_null() && parsed.matches_labels(template.at("metadata.labels")))
}

pub(crate) fn check_selected(template: &Cursor<'_>, selected: bool) {
    template.get("metadata.labels").ensure(selected, "`selector` does not match template `labels`");
}

/// Runs the template's rules, unless it is as it was stored.
pub(crate) fn check(template: &Cursor<'_>) {
    template.apply(&[Rule::IfChanged, Rule::Nested]);
}

/// The pods of a `kind` run until they are deleted.
pub(crate) fn check_runs_forever(template: &Cursor<'_>, kind: &str) {
    template.get("spec.restartPolicy").one_of(&["Always"]);
    let deadline = template.get("spec.activeDeadlineSeconds");
    if deadline.is_set() {
        deadline.forbidden(format!("activeDeadlineSeconds in {kind} is not Supported"));
    }
}

/// The warnings of a workload that names its pods after itself.
pub(crate) fn warn(workload: &Cursor<'_>) {
    if !workload.is_update() {
        warnings::warn_of_name(workload, "Pod names and hostnames");
    }
    warn_of_template(workload);
}

pub(crate) fn warn_of_template(workload: &Cursor<'_>) {
    if workload.is_new_generation() {
        warnings::warn_of_pod(&workload.get(path_in(workload)));
    }
}

/// A workload without labels takes those of its template.
pub(crate) fn inherit_labels(workload: &mut Value) {
    if workload.at("metadata.labels").is_zero() {
        workload.set("metadata.labels", workload.at("spec.template.metadata.labels").clone());
    }
}
