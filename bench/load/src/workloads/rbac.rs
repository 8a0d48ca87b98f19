//! Authorization among 5,000 bindings, each for a user of its own. Every other one is for the whole cluster.

use anyhow::Result;
use serde_json::{Value, json};

use crate::call::{Call, Reply};
use crate::check::contains;
use crate::meter::Report;
use crate::objects::named;
use crate::run::{IN_FLIGHT, Run, core_path};

const GROUP: &str = "/apis/rbac.authorization.k8s.io/v1";
const BINDINGS: usize = 5000;
const ROLES: usize = 50;

pub async fn bind(run: &Run) -> Result<Report> {
    let role = |index| {
        let own = json!({"apiGroups": [format!("g{index}.kubeload.invalid")], "resources": ["*"], "verbs": ["*"]});
        let read = json!({"apiGroups": [""], "resources": ["pods", "configmaps"], "verbs": ["get", "list", "watch"]});
        json!({"metadata": {"name": role_name(run, index)}, "rules": [own, read]})
    };
    run.create_all(&core_path(&run.namespace, "configmaps"), &[guarded()]).await?;
    run.create_all(&format!("{GROUP}/clusterroles"), &Vec::from_iter((0..ROLES).map(role))).await?;
    let binding = |index| binding(run, index, &user(run, index));
    let (sent, calls): (Vec<_>, _) = (0..run.scaled(BINDINGS)).map(binding).unzip();
    let (replies, report) = run.timed(calls, IN_FLIGHT).await?;
    replies.iter().zip(&sent).try_for_each(|(reply, sent)| contains(&reply.json(201)?, sent))?;
    run.quiet().await?;
    Ok(report)
}

/// One user in eleven has no binding.
pub async fn get(run: &Run) -> Result<Report> {
    let bound = run.scaled(BINDINGS);
    let users = run.picks(run.scaled(5000), bound + bound / 10);
    let (replies, report) = run.timed(users.iter().map(|&index| get_as(run, index)).collect(), IN_FLIGHT).await?;
    for (reply, index) in replies.iter().zip(users) {
        if index < bound {
            check_allowed(reply)?;
        } else {
            contains(&reply.json(403)?, &json!({"reason": "Forbidden"}))?;
        }
    }
    Ok(report)
}

/// One operation is a new binding, and then a request that must be authorized.
pub async fn change(run: &Run) -> Result<Report> {
    let users = run.picks(run.scaled(500), run.scaled(BINDINGS));
    let bindings: Vec<_> = (0..users.len()).map(|at| binding(run, at, &run.unique(&at.to_string()))).collect();
    let step = async |at: usize| {
        Ok((run.client.send(&bindings[at].1).await?, run.client.send(&get_as(run, users[at])).await?))
    };
    let (replies, report) = run.timed_steps(users.len(), step).await?;
    for ((bound, got), (sent, _)) in replies.iter().zip(&bindings) {
        contains(&bound.json(201)?, sent)?;
        check_allowed(got)?;
    }
    Ok(report)
}

fn role_name(run: &Run, index: usize) -> String {
    format!("{}-role-{}", run.namespace, index % ROLES)
}

fn user(run: &Run, index: usize) -> String {
    format!("{}-user-{index}", run.namespace)
}

/// A binding, and the call that creates it.
fn binding(run: &Run, index: usize, user: &str) -> (Value, Call) {
    let binding = json!({
        "metadata": {"name": user},
        "subjects": [{"kind": "User", "name": user}],
        "roleRef": {"kind": "ClusterRole", "name": role_name(run, index)},
    });
    let call = match index % 2 {
        0 => Call::post(&format!("{GROUP}/clusterrolebindings"), &binding),
        _ => Call::post(&format!("{GROUP}/namespaces/{}/rolebindings", run.namespace), &binding),
    };
    (binding, call)
}

fn guarded() -> Value {
    named("ConfigMap", "guarded")
}

fn get_as(run: &Run, index: usize) -> Call {
    Call::get(&core_path(&run.namespace, "configmaps/guarded")).header("impersonate-user", &user(run, index))
}

fn check_allowed(reply: &Reply) -> Result<()> {
    contains(&reply.json(200)?, &guarded())
}
