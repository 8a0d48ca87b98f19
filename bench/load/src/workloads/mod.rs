//! The workloads. Each builds its requests, times them, and then checks every reply.

mod admission;
mod applies;
mod credentials;
mod custom;
mod definitions;
mod kubectl;
mod large;
mod lifecycle;
mod lists;
mod patches;
mod pods;
mod rbac;
mod tenants;
mod versions;
mod watches;

use anyhow::{Result, bail};

pub use self::tenants::Tenants;
use crate::call::{JSON, PROTOBUF};
use crate::meter::Report;
use crate::run::{IN_FLIGHT, Run};

/// Runs a workload, after the one that makes its objects if that has not run yet.
pub async fn perform(run: &mut Run, name: &str) -> Result<Report> {
    if let Some(first) = prerequisite(name).filter(|first| run.times(first) == 0) {
        Box::pin(perform(run, first)).await?;
    }
    // kube-apiserver closes a connection after 90 s without a request, which checks can take on a busy machine.
    run.client = run.client.another().await?;
    run.history.push(name.into());
    match name {
        "idle" | "loaded" => lifecycle::rest(run).await,
        "restart" => lifecycle::restart(run).await,
        "delete-namespace" => lifecycle::delete_namespace(run).await,
        "create" => pods::create(run).await,
        "create-serial" => pods::create_serial(run).await,
        "create-proto" => pods::create_protobuf(run).await,
        "create-yaml" => pods::create_yaml(run).await,
        "get" => pods::get(run).await,
        "delete" => pods::delete(run).await,
        "list-json" => lists::whole(run, JSON).await,
        "list-proto" => lists::whole(run, PROTOBUF).await,
        "list-selector" => lists::selected(run).await,
        "list-paged" => lists::paged(run).await,
        "list-table" => lists::table(run).await,
        "list-metadata" => lists::metadata(run).await,
        "list-metadata-proto" => lists::metadata_protobuf(run).await,
        "patch" => patches::merge(run).await,
        "patch-strategic" => patches::strategic(run).await,
        "patch-json" => patches::json(run).await,
        "update" => patches::update(run).await,
        "watch" => watches::fan_out(run).await,
        "watch-selectors" => watches::selectors(run).await,
        "apply-create" | "apply-update" => applies::apply(run).await,
        "cr-create" => custom::create(run).await,
        "large-create" => large::create(run, large::Shape::ConfigMap).await,
        "large-get" => large::get(run, large::Shape::ConfigMap).await,
        "large-cr-create" => large::create(run, large::Shape::Custom).await,
        "large-cr-get" => large::get(run, large::Shape::Custom).await,
        "keyed-apply" => large::keyed_apply(run).await,
        "keyed-patch" => large::keyed_patch(run).await,
        "convert-builtin" => versions::built_in(run).await,
        "convert-cr" => versions::custom(run).await,
        "convert-webhook" => versions::by_webhook(run).await,
        "webhook-mutating" => admission::mutating(run).await,
        "webhook-validating" => admission::validating(run).await,
        "policies" => admission::policies(run).await,
        "rbac-bind" => rbac::bind(run).await,
        "rbac-get" => rbac::get(run).await,
        "rbac-change" => rbac::change(run).await,
        "token-issue" => credentials::issue_tokens(run).await,
        "token-use" => credentials::use_tokens(run).await,
        "connect" => credentials::connect(run).await,
        "crd-install" => definitions::install(run).await,
        "discovery" => definitions::discovery(run).await,
        "discovery-groups" => definitions::discovery_by_group(run).await,
        "discovery-changed" => definitions::discovery_changed(run).await,
        "openapi-v2" => definitions::openapi_v2(run).await,
        "openapi-v2-proto" => definitions::openapi_v2_protobuf(run).await,
        "openapi-v2-changed" => definitions::openapi_v2_changed(run).await,
        "openapi-v3" => definitions::openapi_v3(run).await,
        "openapi-v3-changed" => definitions::openapi_v3_changed(run).await,
        "kubectl-get" => kubectl::get(run).await,
        "kubectl-list" => kubectl::list(run).await,
        "kubectl-apply" => kubectl::apply(run).await,
        "grow" => tenants::grow(run).await,
        "tenant-patch" => tenants::patch(run, IN_FLIGHT).await,
        "tenant-patch-serial" => tenants::patch(run, 1).await,
        "tenant-create" => tenants::create(run).await,
        "tenant-delete" => tenants::delete(run).await,
        "tenant-cr" => tenants::create_and_delete_custom(run).await,
        "tenant-crd" => tenants::redefine(run).await,
        "tenant-list" => tenants::list_node(run).await,
        "tenant-restart" => tenants::restart(run).await,
        _ => bail!("there is no such workload; `bench/run --list` names them"),
    }
}

fn prerequisite(name: &str) -> Option<&'static str> {
    match name.split_once('-').unwrap_or((name, "")) {
        ("loaded" | "get" | "list" | "patch" | "update" | "watch", _) => Some("create"),
        ("delete", "") | ("kubectl", "get" | "list") => Some("create"),
        ("apply", "update") => Some("apply-create"),
        ("rbac", "get" | "change") => Some("rbac-bind"),
        ("discovery" | "openapi", _) => Some("crd-install"),
        ("tenant", "restart") => None,
        ("tenant", "delete") => Some("tenant-create"),
        ("tenant", _) => Some("grow"),
        _ => None,
    }
}
