//! Job.

use skeg_core::names::{dns_label, label_value};
use skeg_core::selector::LabelSelector;
use skeg_core::{Map, Value, time};

use super::policies;
use crate::Write;
use crate::engine::{Column, Cursor, Declarations, Kind, Selector, duration, types};
use crate::formats::check_domain_prefixed_path;
use crate::meta::condition::holds;
use crate::pod::template::{self, CONTAINERS_COLUMN, IMAGES_COLUMN, SELECTOR_COLUMN};
use crate::pod::update::copy_node_affinity;

const UID_LABEL: &str = "batch.kubernetes.io/controller-uid";

/// These keep the lists of indexes in a status small enough to store.
const MOST_INDEXES: i64 = 100_000;
const MOST_INDEXES_OF_A_LARGE_JOB: i64 = 10_000;

pub(super) const NEEDS_INDEXES: &str = "requires indexed completion mode";

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        delete_returns_object: true,
        generation: &["spec"],
        prepare,
        selectors: &[Selector::renamed("status.successful", "status.succeeded")],
        columns: &[
            Column::NAME,
            Column::computed("Status", "How the job stands, in a word.", |job| standing(job.value()).into()),
            Column::computed("Completions", "How many of the needed pods have succeeded.", completions),
            Column::computed("Duration", "How long the job ran, or has run.", running_time),
            Column::AGE,
            CONTAINERS_COLUMN,
            IMAGES_COLUMN,
            SELECTOR_COLUMN,
        ],
        ..Kind::new("batch/v1", "Job")
    }],
    types: types! {
        "batch.v1.Job" {
            self: Fill(default_labels);
            self: When(|job| generates_selector(job.value()) && job.get("spec.selector").is_set()), Check(check_generated_selector);
            spec: Fill(default_spec), Nested, Check(check_selector), Check(check_host_names);
            spec: OnUpdate, Check(check_completions_change), Check(check_template_change);
            spec.selector, spec.completionMode, spec.podFailurePolicy, spec.backoffLimitPerIndex, spec.managedBy,
                spec.successPolicy: Immutable;
            self: Check(template::warn);
        }
        "batch.v1.JobSpec" {
            parallelism, completions, activeDeadlineSeconds, backoffLimit, ttlSecondsAfterFinished,
                backoffLimitPerIndex: NonNegative;
            maxFailedIndexes: NonNegative, Check(|field| {
                field.parent().get("backoffLimitPerIndex").require("when maxFailedIndexes is specified");
            });
            managedBy: Check(check_domain_prefixed_path), MaxBytes(63);
            completionMode: OneOf(&["NonIndexed", "Indexed"]);
            self: Check(check_indexes);
            podFailurePolicy: Nested, Check(policies::check_fits_spec);
            successPolicy: Unchecked, Check(policies::check_success_policy);
            podReplacementPolicy: Check(check_replacement_policy);
            selector: Unchecked;
            template: Unchecked, Check(template::check), Check(check_restart_policy);
        }
    },
};

pub(super) fn is_indexed(spec: &Cursor<'_>) -> bool {
    spec.at("completionMode") == "Indexed"
}

fn generates_selector(job: &Value) -> bool {
    !job.at("spec.manualSelector").is_true()
}

/// A CronJob's template has none of these.
fn default_spec(spec: &mut Value) {
    let defaults: [(&str, Value); 7] = [
        ("completions", spec["parallelism"].is_null().then_some(1).into()),
        ("parallelism", 1.into()),
        ("backoffLimit", if spec["backoffLimitPerIndex"].is_null() { 6 } else { i32::MAX }.into()),
        ("completionMode", "NonIndexed".into()),
        ("suspend", false.into()),
        ("manualSelector", false.into()),
        (
            "podReplacementPolicy",
            if spec["podFailurePolicy"].is_null() { "TerminatingOrFailed" } else { "Failed" }.into(),
        ),
    ];
    for (field, value) in defaults {
        spec.set_default(field, value);
    }
}

/// A job that is about to get a selector inherits its template's labels only once those are complete.
fn default_labels(job: &mut Value) {
    if !generates_selector(job) || !job.at("spec.selector").is_null() {
        template::inherit_labels(job);
    }
}

/// The labels that tie a job's pods to it.
fn generated_labels(job: &Value) -> [(&str, &str); 4] {
    let (uid, name) = (job.uid(), job.name());
    [("controller-uid", uid), ("job-name", name), (UID_LABEL, uid), ("batch.kubernetes.io/job-name", name)]
}

fn prepare(job: &mut Value, write: &Write<'_>) {
    if write.old.is_some() || !generates_selector(job) {
        return;
    }
    let own = job.at("spec.template.metadata.labels").members().clone();
    // A name that is no label value is reported where the client can see labels, and not also on the job's own.
    let inherits = !own.is_empty() || label_value(job.name()).is_empty();
    let mut labels = Map::from_iter(generated_labels(job));
    labels.extend(own);
    job.set("spec.template.metadata.labels", labels);
    let uid = Value::from(job.uid());
    let selected = job.make_at("spec.selector.matchLabels").make_map();
    if !selected.contains_key(UID_LABEL) {
        selected.insert(UID_LABEL, uid);
    }
    if inherits {
        template::inherit_labels(job);
    }
}

fn check_generated_selector(job: &Cursor<'_>) {
    let (labels, selector) = (job.get("spec.template.metadata.labels"), job.get("spec.selector"));
    let generated = generated_labels(job.value());
    // A job from before the labels had a prefix need not gain them.
    let needed = generated
        .into_iter()
        .filter(|(key, _)| !key.contains('/') || !job.is_update() || labels.member(key).old().is_set());
    for (key, value) in needed.filter(|(key, value)| !labels.member(key).is(value)) {
        let (label, detail) = (labels.member(key), format!("must be '{value}'"));
        if label.value().is_null() { label.required(detail) } else { label.invalid_as(labels.value(), detail) }
    }
    if let Ok(parsed) = LabelSelector::from_value(selector.value()) {
        selector.ensure(parsed.matches_labels(&Map::from_iter(generated).into()), "`selector` not auto-generated");
    }
}

fn check_selector(spec: &Cursor<'_>) {
    let (selector, template) = (spec.get("selector"), spec.get("template"));
    if selector.require("") {
        selector.validate();
    }
    template::check_selected(&template, template::selects(selector.value(), &template) != Some(false));
}

/// Each pod of an indexed job has the host name `NAME-INDEX`.
fn check_host_names(spec: &Cursor<'_>) {
    let (job, completions) = (spec.parent(), spec.at("completions").int());
    if is_indexed(spec) && completions > 0 {
        let longest = format!("{}-{}", job.value().name(), completions - 1);
        if !dns_label(&longest).is_empty() {
            job.get("metadata.name").invalid(format!("will not able to create pod with invalid DNS label: {longest}"));
        }
    }
}

fn check_indexes(spec: &Cursor<'_>) {
    if matches!(spec.at("completionMode").as_str(), None | Some("NonIndexed")) {
        spec.set_among(&["backoffLimitPerIndex", "maxFailedIndexes"]).for_each(|field| field.invalid(NEEDS_INDEXES));
    }
    if !is_indexed(spec) {
        return;
    }
    let (completions, parallelism, failures) =
        (spec.get("completions"), spec.get("parallelism"), spec.get("maxFailedIndexes"));
    let at_most = |field: &Cursor<'_>, most: i64, when: &str| {
        if field.int() > most {
            field.invalid(format!("must be less than or equal to {most}{when}"));
        }
    };
    let counted = completions.require("when completion mode is Indexed");
    at_most(&parallelism, MOST_INDEXES, " when completion mode is Indexed");
    if counted && failures.is_set() {
        failures.ensure(failures.int() <= completions.int(), "must be less than or equal to completions");
    }
    at_most(&failures, MOST_INDEXES, "");
    if completions.int() > MOST_INDEXES {
        if spec.get("backoffLimitPerIndex").is_set() {
            failures.require("must be specified when completions is above 100000");
            for field in [parallelism, failures] {
                let when = " when completions are above 100000 and used with backoff limit per index";
                at_most(&field, MOST_INDEXES_OF_A_LARGE_JOB, when);
            }
        } else if parallelism.int() > MOST_INDEXES_OF_A_LARGE_JOB && spec.is_new_generation() {
            spec.warn(
                "In Indexed Jobs with a number of completions higher than 10^5 and a parallelism higher than 10^4, \
                 Kubernetes might not be able to track completedIndexes when a big number of indexes fail",
            );
        }
    }
}

fn check_replacement_policy(policy: &Cursor<'_>) {
    let any = policy.parent().at("podFailurePolicy").is_null();
    policy.one_of(if any { &["Failed", "TerminatingOrFailed"] } else { &["Failed"] });
}

fn check_restart_policy(template: &Cursor<'_>) {
    let policy = template.get("spec.restartPolicy");
    match policy.text() {
        "Always" => policy.required("valid values: \"OnFailure\", \"Never\""),
        "OnFailure" => policy.ensure(
            template.parent().at("podFailurePolicy").is_null(),
            "only \"Never\" is supported when podFailurePolicy is specified",
        ),
        _ => policy.one_of(&["OnFailure", "Never"]),
    }
}

fn check_completions_change(spec: &Cursor<'_>) {
    let completions = spec.get("completions");
    if !is_indexed(spec) {
        completions.immutable();
    } else if completions.is_set() && completions.changed() {
        let in_tandem = completions.value() == spec.at("parallelism");
        completions.ensure(in_tandem, "can only be modified in tandem with spec.parallelism");
    }
}

/// A job that is suspended and has never started may still be told where to run.
fn check_template_change(spec: &Cursor<'_>) {
    let (template, old) = (spec.get("template"), spec.parent().old());
    if !template.changed() {
        return;
    }
    let mut allowed = template.old().value().clone();
    if old.at("spec.suspend").is_true() && old.at("status.startTime").is_null() {
        for path in
            ["metadata.annotations", "metadata.labels", "spec.nodeSelector", "spec.tolerations", "spec.schedulingGates"]
        {
            allowed.set(path, template.at(path));
        }
        copy_node_affinity(allowed.make_at("spec"), template.at("spec"));
    }
    template.ensure(template.means(&allowed), "field is immutable");
}

fn standing(job: &Value) -> &'static str {
    let first =
        |conditions: &[&'static str]| conditions.iter().copied().find(|condition| holds(&job["status"], condition));
    first(&["Complete", "Failed"])
        .or(job.is_terminating().then_some("Terminating"))
        .or(first(&["Suspended", "FailureTarget", "SuccessCriteriaMet"]))
        .unwrap_or("Running")
}

fn completions(job: &Cursor<'_>) -> Value {
    let succeeded = job.at("status.succeeded").int();
    match (job.at("spec.completions").as_i64(), job.at("spec.parallelism").int()) {
        (None, parallelism @ 2..) => format!("{succeeded}/1 of {parallelism}"),
        (completions, _) => format!("{succeeded}/{}", completions.unwrap_or(1)),
    }
    .into()
}

fn running_time(job: &Cursor<'_>) -> Value {
    let end = time::parse(job.at("status.completionTime").text()).unwrap_or(job.walk().now);
    time::parse(job.at("status.startTime").text()).map(|start| duration(end.duration_since(start).as_secs())).into()
}
