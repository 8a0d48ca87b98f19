//! Node.

use std::collections::BTreeSet;

use skeg_core::Value;
use skeg_core::field::{FieldError, Problem};
use skeg_core::names::{label_value, qualified_name};

use crate::amounts::{check_amount, round_to_milli};
use crate::block::{check_cidr, is_dual_stack, parse_block, warn_of_cidr};
use crate::embedded::parse_json;
use crate::engine::{Column, Cursor, Declarations, Kind, NONE, Seen, Selector, joined, types};

const UNKNOWN: &str = "<unknown>";

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        creates_status: true,
        selectors: &[Selector::at("spec.unschedulable")],
        columns: &[
            Column::NAME,
            Column::computed("Status", "Whether the node is ready for pods.", readiness),
            Column::computed("Roles", "The roles that its labels name.", roles).or(NONE),
            Column::AGE,
            Column::at("Version", "status.nodeInfo.kubeletVersion"),
            Column::computed("Internal-IP", "Its first internal address.", |node| address(node, "InternalIP")).wide(),
            Column::computed("External-IP", "Its first external address.", |node| address(node, "ExternalIP")).wide(),
            Column::at("OS-Image", "status.nodeInfo.osImage").or(UNKNOWN).wide(),
            Column::at("Kernel-Version", "status.nodeInfo.kernelVersion").or(UNKNOWN).wide(),
            Column::at("Container-Runtime", "status.nodeInfo.containerRuntimeVersion").or(UNKNOWN).wide(),
        ],
        ..Kind::new("v1", "Node")
    }],
    types: types! {
        "core.v1.Node" {
            metadata.annotations: Check(check_old_taints), Check(check_avoided_pods);
            spec.taints: Named("metadata.taints"), Check(check_taints);
            spec, status: Nested;
        }
        "core.v1.NodeSpec" {
            self: Fill(align_pod_cidrs);
            configSource: Dropped;
            taints: Unchecked;
            podCIDRs: Each(&[Check(check_cidr), Check(warn_of_cidr)]), Check(has_one_block_per_family);
            podCIDRs, providerID: EvenAbsent, Check(is_set_once);
            externalID: Fixed("may not be updated"), Warn("this field is deprecated, and is unused by Kubernetes");
        }
        "core.v1.NodeStatus" {
            self: Fill(allocate_whole_capacity);
            config: Dropped;
            capacity, allocatable: Fill(round_to_milli), Check(check_amounts);
            addresses: OnUpdate, Check(check_addresses);
        }
        "core.v1.NodeSwapStatus" {
            capacity:
                When(|bytes| bytes.walk().subresource.is_empty()),
                Holds(|bytes| bytes.int() > 0, "must be greater than zero");
        }
        "core.v1.Taint" {
            key: Form(qualified_name);
            value: Check(check_taint_value);
            effect: Required, OneOf(&["NoSchedule", "PreferNoSchedule", "NoExecute"]);
        }
    },
};

/// Where the two fields disagree, the older one wins: an old client knows only that.
fn align_pod_cidrs(spec: &mut Value) {
    let first = spec["podCIDRs"].items().first().cloned().unwrap_or_default();
    if spec["podCIDR"].is_zero() {
        spec.set("podCIDR", Some(first).filter(|first| !first.is_zero()));
    } else if spec["podCIDR"] != first {
        spec.set("podCIDRs", vec![spec["podCIDR"].clone()]);
    }
}

fn allocate_whole_capacity(status: &mut Value) {
    status.set_default("allocatable", status["capacity"].clone());
}

fn has_one_block_per_family(blocks: &Cursor<'_>) {
    if blocks.len() > 1 {
        if let Some((index, wrong)) = blocks.items().enumerate().find(|(_, block)| parse_block(block.text()).is_none())
        {
            let cause = format!("invalid CIDR[{index}]: <nil> (invalid CIDR address: {})", wrong.text());
            let detail = format!("invalid PodCIDRs. failed to check with dual stack with error:{cause}");
            blocks.report(FieldError::new(Problem::Internal, blocks.path(), detail));
        }
        blocks.ensure(is_dual_stack(blocks), "may specify no more than one CIDR for each IP family");
    }
}

fn is_set_once(field: &Cursor<'_>) {
    if !field.old().is_zero() && field.changed() {
        let name = field.name().trim_end_matches('s');
        field.forbidden(format!("node updates may not change {name} except from \"\" to valid"));
    }
}

fn check_amounts(list: &Cursor<'_>) {
    list.members().for_each(|(name, amount)| check_amount(&amount.named(name)));
}

fn check_addresses(addresses: &Cursor<'_>) {
    let mut seen = Seen::default();
    let repeats = addresses.items().filter(|each| !seen.insert((each.at("type").text(), each.at("address").text())));
    repeats.for_each(|address| address.duplicate());
}

fn check_taint_value(value: &Cursor<'_>) {
    let problems = label_value(value.text());
    value.ensure(problems.is_empty(), &problems.join(";"));
}

fn check_taints(taints: &Cursor<'_>) {
    let mut seen = Seen::default();
    for taint in taints.items() {
        taint.validate();
        if !seen.insert((taint.at("key").text(), taint.at("effect").text())) {
            let detail = "taints must be unique by key and effect pair";
            taint.report(FieldError::new(Problem::Duplicate, taint.path(), detail).showing(taint.value()));
        }
    }
}

/// Taints were an annotation before they were a field.
fn check_old_taints(annotations: &Cursor<'_>) {
    const KEY: &str = "scheduler.alpha.kubernetes.io/taints";
    let Some(text) = annotations.value()[KEY].as_str().filter(|text| !text.is_empty()) else { return };
    match parse_json(text.as_bytes(), '[') {
        Err(error) => annotations.invalid_as(KEY, error),
        Ok(taints) => {
            let node = annotations.root();
            check_taints(&node.get("spec.taints").showing(&taints).reported_at(annotations.path().field(KEY)));
        }
    }
}

fn check_avoided_pods(annotations: &Cursor<'_>) {
    const KEY: &str = "scheduler.alpha.kubernetes.io/preferAvoidPods";
    let Some(text) = annotations.value()[KEY].as_str().filter(|text| !text.is_empty()) else { return };
    let avoided = match parse_json(text.as_bytes(), '{') {
        Ok(avoided) => avoided,
        Err(error) => return annotations.below("AvoidPods").invalid_as(KEY, error),
    };
    for (index, entry) in avoided["preferAvoidPods"].items().iter().enumerate() {
        let at = |field: &str| format!("{}.{KEY}[{index}].{field}", annotations.path());
        let controller = entry.at("podSignature.podController");
        if controller.is_null() {
            annotations.report(FieldError::required(at("PodSignature"), ""));
        } else if !controller["controller"].is_true() {
            let at = at("PodSignature.PodController.Controller");
            annotations.report(FieldError::invalid(at, false, "must point to a controller"));
        }
    }
}

fn readiness(node: &Cursor<'_>) -> Value {
    let ready = node.at("status.conditions").items().iter().rfind(|condition| condition["type"] == "Ready");
    let state = ready.map_or("Unknown", |ready| if ready["status"] == "True" { "Ready" } else { "NotReady" });
    joined([state].into_iter().chain(node.at("spec.unschedulable").is_true().then_some("SchedulingDisabled"))).into()
}

fn roles(node: &Cursor<'_>) -> Value {
    let roles = node.at("metadata.labels").members().iter().filter_map(|(key, value)| {
        if key == "kubernetes.io/role" { value.as_str() } else { key.strip_prefix("node-role.kubernetes.io/") }
    });
    joined(roles.filter(|role| !role.is_empty()).collect::<BTreeSet<_>>()).into()
}

fn address(node: &Cursor<'_>, kind: &str) -> Value {
    let found = node.at("status.addresses").items().iter().find(|address| address["type"] == kind);
    found.map_or(NONE, |address| address["address"].text()).into()
}
