//! A scheduler places a Pod on a node.

use skeg_core::field::FieldError;
use skeg_core::{Status, Value, map};

use crate::conditions::set_condition;
use crate::registry::PODS;
use crate::reply::Reply;
use crate::routes::Call;
use crate::{Result, write};

pub(crate) async fn bind(call: &Call<'_>) -> Result<Reply> {
    let (mut binding, options) = call.transient_body("v1", "Binding")?;
    if !call.target.name.is_empty() && call.target.name != binding.name() {
        return Err(Status::bad_request("name in URL does not match name in Binding object"));
    }
    call.admit(&mut binding, options.dry_run).await?;
    let (kind, node) = (binding.at("target.kind").text(), binding.at("target.name").text());
    let wrong_kind =
        (!matches!(kind, "" | "Node")).then(|| FieldError::not_supported("target.kind", kind, ["Node", "<empty>"]));
    let errors =
        Vec::from_iter(wrong_kind.into_iter().chain(node.is_empty().then(|| FieldError::required("target.name", ""))));
    if !errors.is_empty() {
        return Err(Status::invalid("", "Binding", binding.name(), &errors));
    }
    let pods = call.cluster.registry.known(PODS);
    let key = pods.collection.key(call.target.namespace, binding.name());
    write::modify(call.cluster, pods, &key, options.dry_run, |pod| place(pod, &binding)).await?;
    Ok(call.done())
}

fn place(pod: &mut Value, binding: &Value) -> Result<()> {
    if let Some(why) = obstacle(pod, binding) {
        return Err(Status::conflict("", "pods/binding", pod.name(), why));
    }
    pod.set("spec.nodeName", binding.at("target.name"));
    pod.make_at("metadata.annotations").make_map().extend(binding.at("metadata.annotations").members().clone());
    set_condition(pod, map! {"status": "True", "type": "PodScheduled"});
    Ok(())
}

fn obstacle(pod: &Value, binding: &Value) -> Option<String> {
    let name = pod.name();
    let is_stale =
        |field: &&str| !binding.metadata()[field].is_null() && binding.metadata()[field] != pod.metadata()[field];
    if let Some(field) = ["uid", "resourceVersion"].into_iter().find(is_stale) {
        Some(format!("Precondition failed: the binding's {field} is not that of pod {name}"))
    } else if pod.is_terminating() {
        Some(format!("pod {name} is being deleted, cannot be assigned to a host"))
    } else if let Some(node) = pod.at("spec.nodeName").as_str() {
        Some(format!("pod {name} is already assigned to node {node:?}"))
    } else {
        (!pod.at("spec.schedulingGates").is_zero()).then(|| format!("pod {name} has non-empty .spec.schedulingGates"))
    }
}
