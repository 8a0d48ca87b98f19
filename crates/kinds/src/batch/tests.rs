use skeg_core::Value;

use crate::testing::{assert_creates, assert_updates, created, edited, row, yaml};

const SPEC: &str = "{template: {spec: {restartPolicy: Never, containers: [{name: app, image: 'app:1'}]}}}";
const INDEXED: &str = "spec.completionMode: Indexed, spec.completions: 5, spec.parallelism: 2";
const STARTED: &str = "status.startTime: '2019-12-31T23:00:00Z'";

fn job(changes: &str) -> Value {
    edited(&yaml(&format!("{{apiVersion: batch/v1, kind: Job, spec: {SPEC}}}")), changes)
}

#[test]
fn a_new_job_is_tied_to_its_pods_by_its_uid() {
    let stored = created(&job(""));
    let labels = "{controller-uid: 1-2, job-name: sample, \
                  batch.kubernetes.io/controller-uid: 1-2, batch.kubernetes.io/job-name: sample}";
    assert_eq!([stored.at("metadata.labels"), stored.at("spec.template.metadata.labels")], [&yaml(labels); 2]);
    assert_eq!(row(&stored), "sample|Running|0/1||<unknown>|app|app:1|batch.kubernetes.io/controller-uid=1-2");
}

#[test]
fn mistakes_in_a_job_are_refused() {
    assert_creates(
        &job(""),
        &[
            ("spec.template.spec.restartPolicy: null", "Required spec.template.spec.restartPolicy"),
            ("spec.selector.matchLabels.a: b, spec.template.metadata.labels.a: b", "Invalid spec.selector"),
            ("spec.manualSelector: true", "Required spec.selector, Invalid spec.template.metadata.labels"),
            ("spec.managedBy: queue", "Invalid spec.managedBy"),
            ("spec.backoffLimitPerIndex: 1", "Invalid spec.backoffLimitPerIndex"),
            ("spec.podFailurePolicy.rules: [{action: Count}]", "Invalid spec.podFailurePolicy.rules[0]"),
            (
                "spec.podFailurePolicy.rules: [{action: Count, onExitCodes: {operator: In, values: [2, 1]}}]",
                "Invalid spec.podFailurePolicy.rules[0].onExitCodes.values",
            ),
        ],
    );
    assert_creates(
        &job(INDEXED),
        &[
            ("spec.completions: null", "Required spec.completions"),
            ("metadata.name: a.b", "Invalid metadata.name, Warning metadata.name"),
            ("spec.backoffLimitPerIndex: 1, spec.maxFailedIndexes: 6", "Invalid spec.maxFailedIndexes"),
            (
                "spec.successPolicy.rules: [{succeededIndexes: 0-1, succeededCount: 3}]",
                "Invalid spec.successPolicy.rules[0].succeededCount",
            ),
        ],
    );
}

#[test]
fn a_job_changes_only_before_it_starts_or_in_step() {
    let placed = "spec.template.spec.nodeSelector.a: b";
    assert_updates(
        &created(&job("")),
        "",
        &[
            ("spec.parallelism: 3", ""),
            ("spec.completions: 3", "Invalid spec.completions"),
            (placed, "Invalid spec.template"),
        ],
    );
    assert_updates(
        &created(&job("spec.suspend: true")),
        "",
        &[(placed, ""), ("spec.template.spec.hostname: a", "Invalid spec.template")],
    );
    assert_updates(
        &created(&job(INDEXED)),
        "",
        &[("spec.completions: 2", ""), ("spec.completions: 3", "Invalid spec.completions")],
    );
}

#[test]
fn a_status_follows_the_life_cycle() {
    let complete = "status.completionTime: '2019-12-31T23:05:30Z', \
                    status.conditions: [{type: SuccessCriteriaMet, status: 'True'}, {type: Complete, status: 'True'}]";
    let running = edited(&created(&job(INDEXED)), &format!("{STARTED}, status.failed: 1"));
    assert_updates(
        &running,
        "status",
        &[
            (complete, ""),
            ("status.conditions: [{type: Failed, status: 'True'}]", "Invalid status.conditions"),
            ("status.startTime: null", "Required status.startTime"),
            ("status.failed: 0", "Invalid status.failed"),
            ("status.ready: 1", "Invalid status.ready"),
            ("status.completedIndexes: 3-5", "Invalid status.completedIndexes"),
        ],
    );
    let finished = edited(&running, complete);
    assert_updates(&finished, "status", &[("status.active: 1", "Invalid status.active")]);
    assert!(row(&finished).starts_with("sample|Complete|0/5|5m30s|"));
}

#[test]
fn a_cron_job_needs_a_schedule_that_can_run() {
    let cron = yaml(&format!(
        "{{apiVersion: batch/v1, kind: CronJob, spec: {{schedule: '@daily', jobTemplate: {{spec: {SPEC}}}}}}}"
    ));
    assert_creates(
        &cron,
        &[
            ("spec.timeZone: Asia/Seoul", ""),
            ("spec.timeZone: asia/seoul", "Invalid spec.timeZone"),
            ("spec.schedule: TZ=UTC 0 0 * * *", "Invalid spec.schedule"),
            ("spec.jobTemplate.spec.selector: {}", "Invalid spec.jobTemplate.spec.selector"),
            (&format!("metadata.name: {}", "a".repeat(53)), "Invalid metadata.name"),
        ],
    );
    assert_eq!(row(&created(&cron)), "sample|@daily|<none>|False|0|<none>|<unknown>|app|app:1|<none>");
}
