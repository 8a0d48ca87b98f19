mod chain;
pub(crate) mod mock;
mod policies;
mod webhooks;

use skeg_core::{Value, value};

use crate::harness::Answer;

const API: &str = "/apis/admissionregistration.k8s.io/v1";

fn rule(resource: &str, operation: &str) -> Value {
    value!({"apiGroups": ["*"], "apiVersions": ["*"], "resources": [resource], "operations": [operation]})
}

/// `base` with the members of `changes`.
fn with(mut base: Value, changes: &Value) -> Value {
    base.make_map().extend(changes.members().clone());
    base
}

fn warnings(answer: &Answer) -> Vec<&str> {
    answer.headers.get_all("warning").iter().map(|warning| warning.to_str().unwrap()).collect()
}

#[track_caller]
fn assert_refused(answer: &Answer, code: u16, part: &str) {
    let status = answer.expect(code);
    assert!(status["message"].text().contains(part), "{status} does not say {part:?}");
}
