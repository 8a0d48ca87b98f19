//! A Job's status. Any controller may manage a job, so the server holds them all to the same life cycle.

use super::indexes::Indexes;
use super::job::is_indexed;
use crate::engine::{Cursor, Declarations, Seen, types};
use crate::meta::condition::holds;

const COMPLETE: &str = "Complete";
const FAILED: &str = "Failed";
const WILL_FAIL: &str = "FailureTarget";
const WILL_COMPLETE: &str = "SuccessCriteriaMet";

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[],
    types: types! {
        "batch.v1.JobStatus" {
            active, succeeded, failed, ready, terminating: NonNegative;
            uncountedTerminatedPods: Check(check_uncounted);
            self: Check(check_times), Check(check_indexes), Check(check_conditions), Check(check_finished),
                Check(check_counters);
        }
    },
};

fn check_uncounted(pods: &Cursor<'_>) {
    let mut seen = Seen::default();
    for list in pods.set_among(&["succeeded", "failed"]) {
        for (uid, value) in list.items().zip(list.value().items()) {
            if uid.is_zero() {
                uid.invalid("must not be empty");
            } else if !seen.insert(value.text()) {
                uid.duplicate();
            }
        }
    }
}

fn check_times(status: &Cursor<'_>) {
    let (start, end) = (status.get("startTime"), status.get("completionTime"));
    if holds(status.value(), COMPLETE) {
        end.require("completionTime is required for Complete jobs");
    } else {
        end.ensure(!end.is_set(), "cannot set completionTime when there is no Complete=True condition");
    }
    // Times are all in UTC, so their text is in order.
    end.ensure(!end.is_set() || end.text() >= start.text(), "must be equal to or after `startTime`");
    if end.is_set() && end.old().is_set() {
        end.immutable();
    }
    if start.old().is_set() && start.changed() && !status.root().at("spec.suspend").is_true() {
        start.required("startTime cannot be removed for unsuspended job");
    }
}

fn check_indexes(status: &Cursor<'_>) {
    let job = status.root();
    let (spec, completed, failed) = (job.get("spec"), status.get("completedIndexes"), status.get("failedIndexes"));
    if completed.is_set() && !is_indexed(&spec) {
        completed.invalid("cannot set non-empty completedIndexes when non-indexed completion mode");
    }
    if failed.is_set() && !spec.get("backoffLimitPerIndex").is_set() {
        failed.invalid("cannot set non-null failedIndexes when backoffLimitPerIndex is null");
    }
    let Some(completions) = spec.at("completions").as_i64() else { return };
    // A job that has shrunk may still list indexes that it no longer has.
    let parsed = [completed, failed].map(|field| {
        let parsed = Indexes::parse(field.text(), completions);
        if let Some(complaint) = parsed.as_ref().err().filter(|_| field.changed()) {
            field.invalid(format!("error parsing {}: {complaint}", field.name()));
        }
        parsed
    });
    if let [Ok(succeeded), Ok(others)] = parsed
        && let Some(index) = succeeded.first_shared(&others)
    {
        failed.invalid(format!("failedIndexes and completedIndexes overlap at index: {index}"));
    }
}

fn check_conditions(status: &Cursor<'_>) {
    let has = |condition| holds(status.value(), condition);
    let had = |condition| holds(status.old().value(), condition);
    let conditions = status.get("conditions");
    let mistakes = [
        (has(COMPLETE) && has(FAILED), "cannot set Complete=True and Failed=true conditions"),
        (has(COMPLETE) && has(WILL_FAIL), "cannot set Complete=True and FailureTarget=true conditions"),
        (has(FAILED) && !has(WILL_FAIL), "cannot set Failed=True condition without the FailureTarget=true condition"),
        (
            has(COMPLETE) && !has(WILL_COMPLETE),
            "cannot set Complete=True condition without the SuccessCriteriaMet=true condition",
        ),
        (has(WILL_COMPLETE) && has(FAILED), "cannot set SuccessCriteriaMet=True and Failed=true conditions"),
        (has(WILL_COMPLETE) && has(WILL_FAIL), "cannot set SuccessCriteriaMet=True and FailureTarget=true conditions"),
        (had(WILL_COMPLETE) && !has(WILL_COMPLETE), "cannot disable the SuccessCriteriaMet=True condition"),
    ];
    mistakes.into_iter().filter(|(made, _)| *made).for_each(|(_, detail)| conditions.invalid_bare(detail));
    for terminal in [FAILED, COMPLETE, WILL_FAIL].into_iter().filter(|&terminal| had(terminal) && !has(terminal)) {
        conditions.invalid_bare(format!("cannot disable the terminal {terminal}=True condition"));
    }
}

fn check_finished(status: &Cursor<'_>) {
    if !holds(status.value(), COMPLETE) && !holds(status.value(), FAILED) {
        return;
    }
    let spec = status.root().at("spec");
    for count in status.set_among(&["active", "terminating"]).filter(|count| count.int() > 0) {
        count.invalid(format!("{}>0 is invalid for finished job", count.name()));
    }
    if !(spec["suspend"].is_true() && spec["completions"] == 0) {
        status.get("startTime").require("startTime is required for finished job");
    }
    let uncounted = status.get("uncountedTerminatedPods");
    uncounted.ensure(uncounted.is_zero(), "must be empty for finished job");
}

fn check_counters(status: &Cursor<'_>) {
    let job = status.root();
    let (spec, ready) = (job.get("spec"), status.get("ready"));
    let elastic = is_indexed(&spec) && spec.at("completions") == spec.at("parallelism");
    ready.ensure(!ready.is_set() || ready.int() <= status.at("active").int(), "cannot set more ready pods than active");
    for name in if elastic { &["failed"][..] } else { &["failed", "succeeded"] } {
        let count = status.get(name);
        if count.int() < count.old().int() {
            count.invalid(format!("cannot decrease the {name} counter"));
        }
    }
}
