//! Probes and lifecycle hooks.

use skeg_core::names::mismatch;

use super::enclosing_spec;
use crate::engine::{Cursor, Declarations, types};
use crate::formats::is_word;

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[],
    types: types! {
        "core.v1.Probe" {
            self: Unchecked, Check(|probe| check_handler(probe, &["exec", "httpGet", "tcpSocket", "grpc"]));
            initialDelaySeconds: NonNegative;
            timeoutSeconds: Default(&1), NonNegative;
            periodSeconds: Default(&10), NonNegative;
            successThreshold: Default(&1), NonNegative;
            failureThreshold: Default(&3), NonNegative;
            terminationGracePeriodSeconds: Check(check_grace_period);
        }
        "core.v1.LifecycleHandler" {
            self: Unchecked, Check(|hook| check_handler(hook, &["exec", "httpGet", "tcpSocket", "sleep"]));
        }
        "core.v1.ExecAction" {
            command: Required;
        }
        "core.v1.HTTPGetAction" {
            path: Default(&"/");
            port: Port;
            scheme: Default(&"HTTP"), OneOf(&["HTTP", "HTTPS"]);
            httpHeaders: Each(&[Named(""), Check(|header| header.form_of(header.at("name").text(), header_name))]);
        }
        "core.v1.TCPSocketAction" {
            port: Port;
        }
        "core.v1.GRPCAction" {
            port: Port;
            service: Default(&"");
        }
        "core.v1.SleepAction" {
            seconds: Named(""), Check(check_sleep);
        }
    },
};

fn check_handler(handler: &Cursor<'_>, actions: &[&str]) {
    let mut actions = handler.set_among(actions);
    actions.next().map_or_else(|| handler.required("must specify a handler type"), |action| action.validate());
    actions.for_each(|extra| extra.forbidden("may not specify more than 1 handler type"));
}

fn check_grace_period(seconds: &Cursor<'_>) {
    seconds.ensure(seconds.int() > 0, "must be greater than 0");
    seconds.ensure(seconds.parent().name() != "readinessProbe", "must not be set for readinessProbes");
}

fn check_sleep(seconds: &Cursor<'_>) {
    let grace = enclosing_spec(seconds).at("terminationGracePeriodSeconds").int();
    if !(0..=grace).contains(&seconds.int()) {
        seconds.invalid(format!("must be non-negative and less than terminationGracePeriodSeconds ({grace})"));
    }
}

fn header_name(text: &str) -> Vec<String> {
    let rule = "a valid HTTP header must consist of alphanumeric characters or '-'";
    if is_word(text, b"-") { Vec::new() } else { vec![mismatch(rule, &["X-Header-Name"], "[-A-Za-z0-9]+")] }
}
