//! Containers of all three sorts, and their ports.

use skeg_core::Value;
use skeg_core::field::FieldError;
use skeg_core::names::dns_label;

use super::{enclosing_spec, image, is_sidecar, resources};
use crate::amounts::round_to_milli;
use crate::engine::{Cursor, Declarations, Seen, types};
use crate::formats::port_name;

const NOT_EPHEMERAL: &str = "cannot be set for an Ephemeral Container";

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[],
    types: types! {
        "core.v1.Container", "core.v1.EphemeralContainer" {
            self: Fill(default_pull_policy), Fill(drop_stop_signal);
            restartPolicyRules: Dropped;
            name: Required, Form(dns_label);
            image: Required;
            terminationMessagePath: Default(&"/dev/termination-log");
            terminationMessagePolicy: Default(&"File"), OneOf(&["File", "FallbackToLogsOnError"]);
            ports: Check(check_port_names);
            env, envFrom: Nested;
            imagePullPolicy: OneOf(&["Always", "IfNotPresent", "Never"]);
            resources: Unchecked, Check(resources::check_container);
            resizePolicy: Check(check_resize_policy);
            securityContext: Nested;
            volumeMounts, volumeDevices: Unchecked;
        }
        "core.v1.Container" {
            lifecycle, livenessProbe, readinessProbe, startupProbe: Unchecked, Check(check_if_long_running);
            livenessProbe.successThreshold, startupProbe.successThreshold:
                When(|threshold| runs_long(&threshold.parent())), Holds(|threshold| *threshold == 1, "must be 1");
        }
        "core.v1.EphemeralContainer" {
            ports, resizePolicy: Forbidden(NOT_EPHEMERAL);
            resources, lifecycle, livenessProbe, readinessProbe, startupProbe: Unchecked, Forbidden(NOT_EPHEMERAL);
            volumeMounts: Each(&[Check(|mount| {
                mount.set_among(&["subPath", "subPathExpr"]).for_each(|path| path.forbidden(NOT_EPHEMERAL));
            })]);
        }
        "core.v1.ContainerPort" {
            containerPort: Required, Port;
            hostPort: Port;
            protocol: Default(&"TCP"), OneOf(&["SCTP", "TCP", "UDP"]);
        }
        "core.v1.ResourceRequirements" {
            limits, requests: Fill(round_to_milli);
        }
    },
};

fn default_pull_policy(container: &mut Value) {
    if container["imagePullPolicy"].is_null() {
        let policy = if image::is_latest(container["image"].text()) { "Always" } else { "IfNotPresent" };
        container.set("imagePullPolicy", policy);
    }
}

/// Stop signals are behind a feature gate.
fn drop_stop_signal(container: &mut Value) {
    if let Some(lifecycle) = container.get_mut("lifecycle")
        && lifecycle.remove("stopSignal").is_some()
        && lifecycle.is_zero()
    {
        container.remove("lifecycle");
    }
}

fn runs_long(container: &Cursor<'_>) -> bool {
    container.parent().name() != "initContainers" || is_sidecar(container.value())
}

fn check_if_long_running(hook: &Cursor<'_>) {
    if runs_long(&hook.parent()) {
        hook.validate();
    } else {
        hook.forbidden("may not be set for init containers without restartPolicy=Always");
    }
}

fn check_port_names(ports: &Cursor<'_>) {
    let mut names = Seen::default();
    for port in ports.items() {
        let name = port.get("name");
        if name.is_set() && name.passes(|| name.form(port_name)) && !names.insert(port.at("name").text()) {
            name.duplicate();
        }
    }
}

/// No two ports of `containers` take the same port of the host.
pub(super) fn check_host_ports<'a>(containers: impl IntoIterator<Item = Cursor<'a>>) {
    let mut taken = std::collections::BTreeSet::new();
    for container in containers {
        for port in container.get("ports").items().filter(|port| !port.at("hostPort").is_zero()) {
            let number = port.get("hostPort");
            let key = format!("{}/{}/{}", port.at("protocol").text(), port.at("hostIP").text(), number.int());
            if let Some(key) = taken.replace(key) {
                number.report(FieldError::duplicate(number.path(), key));
            }
        }
    }
}

pub(super) fn check_host_network(spec: &Cursor<'_>) {
    for container in spec.get("containers").items() {
        for port in container.get("ports").items() {
            let host = port.get("hostPort");
            let matches = host.is_zero() || host.value() == port.at("containerPort");
            host.ensure(matches, "must match `containerPort` when `hostNetwork` is true");
        }
    }
}

fn check_resize_policy(policies: &Cursor<'_>) {
    let never_restarts = enclosing_spec(policies).at("restartPolicy") == "Never";
    let mut resources = Seen::default();
    for policy in policies.items() {
        let (resource, restart) = (policy.get("resourceName"), policy.get("restartPolicy"));
        if !resources.insert(policy.at("resourceName").text()) {
            resource.named("").duplicate();
        }
        for (field, supported) in [(resource, ["cpu", "memory"]), (restart, ["NotRequired", "RestartContainer"])] {
            let field = field.reported_at(*policies.path());
            if field.require("") {
                field.one_of(&supported);
            }
        }
        if never_restarts && !restart.is("NotRequired") {
            restart.reported_at(*policies.path()).invalid("must be 'NotRequired' when `restartPolicy` is 'Never'");
        }
    }
}
