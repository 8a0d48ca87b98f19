//! A pod's row in `kubectl get`.

use skeg_core::{Value, map};

use super::is_sidecar;
use super::status::is_finished;
use crate::engine::{Column, Cursor, NONE, Seen, age};
use crate::meta::condition::holds;

pub(super) const COLUMNS: &[Column] = &[
    Column::NAME,
    Column::computed("Ready", "How many of the long-running containers are ready.", |pod| {
        let total = pod.get("spec.containers").len() + sidecars(pod.value()).count();
        format!("{}/{total}", Summary::of(pod.value()).ready).into()
    }),
    Column::computed("Status", "The state of the containers, in a word.", |pod| Summary::of(pod.value()).status.into()),
    Column::computed(
        "Restarts",
        "How often containers have restarted, and when one last did.",
        |pod| match Summary::of(pod.value()).restarts {
            Restarts { count, last } if count == 0 || last.is_empty() => count.to_string().into(),
            Restarts { count, last } => format!("{count} ({} ago)", age(last, pod.walk().now)).into(),
        },
    ),
    Column::AGE,
    Column::at("IP", "status.podIP").or(NONE).wide(),
    Column::at("Node", "spec.nodeName").or(NONE).wide(),
    Column::at("Nominated Node", "status.nominatedNodeName").or(NONE).wide(),
    Column::computed("Readiness Gates", "How many of the readiness gates are open.", |pod| {
        let gates = pod.at("spec.readinessGates").items();
        let conditions = pod.at("status.conditions").items().iter().filter(|condition| condition["status"] == "True");
        let met: Seen<_> = conditions.map(|condition| condition["type"].text()).collect();
        let open = gates.iter().filter(|gate| met.contains(&gate["conditionType"].text())).count();
        (!gates.is_empty()).then(|| format!("{open}/{}", gates.len())).into()
    })
    .or(NONE)
    .wide(),
];

pub(super) fn conditions(pod: &Cursor<'_>) -> Value {
    let phase = pod.at("status.phase");
    let message = match phase.text() {
        "Succeeded" => "The pod has completed successfully.",
        "Failed" => "The pod failed.",
        _ => return Value::Null,
    };
    vec![map! { "message": message, "reason": phase, "status": "True", "type": "Completed" }].into()
}

fn sidecars(pod: &Value) -> impl Iterator<Item = &str> {
    pod["spec"]["initContainers"].items().iter().filter(|each| is_sidecar(each)).map(|each| each["name"].text())
}

#[derive(Clone, Copy, Default)]
struct Restarts<'a> {
    count: i64,
    /// Times are all in UTC, so the latest is the greatest text.
    last: &'a str,
}

impl<'a> Restarts<'a> {
    fn add(&mut self, container: &'a Value) {
        self.count += container["restartCount"].int();
        self.last = self.last.max(container.at("lastState.terminated.finishedAt").text());
    }
}

struct Summary<'a> {
    ready: usize,
    status: String,
    restarts: Restarts<'a>,
}

impl<'a> Summary<'a> {
    fn of(pod: &'a Value) -> Self {
        let status = &pod["status"];
        let gated = |each: &Value| each["type"] == "PodScheduled" && each["reason"] == "SchedulingGated";
        let overall = match status.get("reason").unwrap_or(&status["phase"]).text() {
            _ if status["conditions"].items().iter().any(gated) => "SchedulingGated",
            overall => overall,
        };
        let mut summary = Self { ready: 0, status: overall.into(), restarts: Restarts::default() };
        let (initializing, of_sidecars) = summary.read_init_containers(pod);
        if !initializing || holds(status, "Initialized") {
            summary.restarts = of_sidecars;
            summary.read_containers(status);
        }
        if pod.is_terminating() && status["reason"] == "NodeLost" {
            summary.status = "Unknown".into();
        } else if pod.is_terminating() && !is_finished(status) {
            summary.status = "Terminating".into();
        }
        summary
    }

    /// Returns whether one of them holds the pod up, and the restarts of the sidecars.
    fn read_init_containers(&mut self, pod: &'a Value) -> (bool, Restarts<'a>) {
        let sidecars: Seen<_> = sidecars(pod).collect();
        let mut of_sidecars = Restarts::default();
        for (index, container) in pod["status"]["initContainerStatuses"].items().iter().enumerate() {
            let (ended, waiting) = (&container["state"]["terminated"], container.at("state.waiting.reason").text());
            let is_sidecar = sidecars.contains(&container["name"].text());
            self.restarts.add(container);
            if is_sidecar {
                of_sidecars.add(container);
            }
            self.status = if !ended.is_null() && ended["exitCode"].int() == 0 {
                continue;
            } else if is_sidecar && container["started"].is_true() {
                self.ready += usize::from(container["ready"].is_true());
                continue;
            } else if !ended.is_null() {
                format!("Init:{}", ending(ended))
            } else if !matches!(waiting, "" | "PodInitializing") {
                format!("Init:{waiting}")
            } else {
                format!("Init:{index}/{}", pod["spec"]["initContainers"].items().len())
            };
            return (true, of_sidecars);
        }
        (false, of_sidecars)
    }

    /// The first container with something to say gives the status.
    fn read_containers(&mut self, status: &'a Value) {
        let (mut any_running, mut failure) = (false, None);
        for container in status["containerStatuses"].items().iter().rev() {
            let state = &container["state"];
            self.restarts.add(container);
            if let Some(waiting) = state["waiting"]["reason"].as_str() {
                self.status = waiting.into();
            } else if let Some(ended) = state.get("terminated") {
                self.status = ending(ended);
                if ended["exitCode"].int() != 0 {
                    failure = Some(self.status.clone());
                }
            } else if container["ready"].is_true() && !state["running"].is_null() {
                any_running = true;
                self.ready += 1;
            }
        }
        if self.status == "Completed" {
            self.status = match failure {
                _ if any_running && holds(status, "Ready") => "Running".into(),
                Some(failure) => failure,
                None if any_running => "NotReady".into(),
                None => return,
            };
        }
    }
}

fn ending(terminated: &Value) -> String {
    match (terminated["reason"].text(), terminated["signal"].int()) {
        ("", 0) => format!("ExitCode:{}", terminated["exitCode"].int()),
        ("", signal) => format!("Signal:{signal}"),
        (reason, _) => reason.into(),
    }
}
