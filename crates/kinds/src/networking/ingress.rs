//! Ingress and IngressClass.

use skeg_core::Value;
use skeg_core::field::Path;
use skeg_core::names::{self, dns_1035_label, dns_label, dns_subdomain, mismatch, path_segment};

use crate::address::check_not_ip;
use crate::engine::{Column, Cursor, Declarations, Kind, NONE, Rule, class_name, joined, types};
use crate::formats::check_domain_prefixed_path;
use crate::service::load_balancer;

const DEFAULT_MARKS: &[&str] = &["ingressclass.kubernetes.io/is-default-class"];
const CLASS: &str = "kubernetes.io/ingress.class";

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[
        Kind {
            generation: &["spec"],
            columns: &[
                Column::NAME,
                Column::at("Class", "spec.ingressClassName").or(NONE),
                Column::computed("Hosts", "The first hosts that it has rules for.", hosts).or("*"),
                Column::computed("Address", "Where its load balancer is.", |ingress| {
                    joined(load_balancer::addresses(ingress.value())).into()
                }),
                Column::computed("Ports", "The ports that it is served on.", |ingress| {
                    if ingress.get("spec.tls").is_set() { "80, 443" } else { "80" }.into()
                }),
                Column::AGE,
            ],
            ..Kind::new("networking.k8s.io/v1", "Ingress")
        },
        Kind {
            generation: &["spec"],
            columns: &[
                Column::computed("Name", "Its name.", |class| class_name(class, DEFAULT_MARKS)).naming(),
                Column::at("Controller", "spec.controller"),
                Column::computed("Parameters", "The object that configures it.", parameters),
                Column::AGE,
            ],
            ..Kind::new("networking.k8s.io/v1", "IngressClass")
        },
    ],
    types: types! {
        "networking.v1.Ingress" {
            spec: Check(has_a_backend);
            metadata.annotations: OnCreate, Check(check_class_annotation);
        }
        "networking.v1.IngressSpec" {
            defaultBackend, rules, tls: Nested;
            ingressClassName: Form(dns_subdomain);
        }
        "networking.v1.IngressTLS" {
            hosts: Each(&[Form(host)]);
            secretName: Form(dns_subdomain);
        }
        "networking.v1.IngressRule" {
            host: Check(check_not_ip), Form(host);
        }
        "networking.v1.HTTPIngressRuleValue" {
            paths: Required;
        }
        "networking.v1.HTTPIngressPath" {
            backend: Unchecked;
            pathType: Needed("pathType must be specified"), Check(check_path);
        }
        "networking.v1.IngressBackend" {
            resource, service: Unchecked;
            self: Check(check_backend);
        }
        "networking.v1.IngressClassSpec" {
            controller: MaxBytes(250), EvenAbsent, Check(check_domain_prefixed_path), Immutable;
        }
        "networking.v1.IngressClassParametersReference" {
            self: Check(check_reference);
            scope: Default(&"Cluster"), OneOf(&["Cluster", "Namespace"]);
            namespace: EvenAbsent, Check(check_parameters_namespace);
        }
    },
};

/// A subdomain, whose first label may be `*`.
fn host(text: &str) -> Vec<String> {
    if !text.contains('*') {
        return dns_subdomain(text);
    }
    let mut problems = names::length(text, 253);
    let is_label = |label: &str| dns_subdomain(label).is_empty();
    if !text.strip_prefix("*.").is_some_and(|domain| domain.split('.').all(is_label)) {
        let rule = "a wildcard DNS-1123 subdomain must start with '*.', followed by a valid DNS subdomain, which must \
                    consist of lower case alphanumeric characters, '-' or '.' and end with an alphanumeric character";
        let pattern = r"\*\.[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*";
        problems.push(mismatch(rule, &["*.example.com"], pattern));
    }
    problems
}

fn has_a_backend(spec: &Cursor<'_>) {
    if spec.set_among(&["defaultBackend", "rules"]).next().is_none() {
        spec.invalid_as(Value::Null, "either `defaultBackend` or `rules` must be specified");
    }
}

fn check_class_annotation(annotations: &Cursor<'_>) {
    let Some(class) = annotations.value().get(CLASS) else { return };
    match annotations.root().at("spec.ingressClassName") {
        Value::Null => annotations
            .remark(format!("annotation {CLASS:?} is deprecated, please use 'spec.ingressClassName' instead")),
        named if named == class => {}
        _ => annotations
            .reported_at(Path::Root.field("annotations").field(CLASS))
            .invalid_as(class, "must match `ingressClassName` when both are specified"),
    }
}

/// The path suits its type. Without a type, the backend is not looked at either.
fn check_path(path_type: &Cursor<'_>) {
    let entry = path_type.parent();
    let path = entry.get("path");
    let text = path.text();
    match path_type.text() {
        "Exact" | "Prefix" => {
            path.ensure(text.starts_with('/'), "must be an absolute path");
            for sequence in ["//", "/./", "/../", "%2f", "%2F"].iter().filter(|sequence| text.contains(*sequence)) {
                path.invalid(format!("must not contain '{sequence}'"));
            }
            for ending in ["/..", "/."].iter().filter(|ending| text.ends_with(*ending)) {
                path.invalid(format!("cannot end with '{ending}'"));
            }
        }
        "ImplementationSpecific" => path.ensure(text.is_empty() || text.starts_with('/'), "must be an absolute path"),
        _ => path_type.not_supported(&["Exact", "ImplementationSpecific", "Prefix"]),
    }
    entry.get("backend").validate();
}

fn check_backend(backend: &Cursor<'_>) {
    let (resource, service) = (backend.get("resource"), backend.get("service"));
    match (resource.is_set(), service.is_set()) {
        (true, true) => backend.invalid_as("", "cannot set both resource and service backends"),
        (false, false) => backend.invalid_as("", "resource or service backend is required"),
        (true, false) => check_reference(&resource),
        (false, true) => {
            service.get("name").apply(&[Rule::Required, Rule::Form(dns_1035_label)]);
            match service.set_among(&["port.name", "port.number"]).collect::<Vec<_>>()[..] {
                [] => backend.required("port name or number is required"),
                [port] => port.port(),
                _ => backend.invalid_as("", "cannot set both port name & port number"),
            }
        }
    }
}

fn check_reference(reference: &Cursor<'_>) {
    reference.get("apiGroup").apply(&[Rule::Form(dns_subdomain)]);
    for field in ["kind", "name"] {
        reference.get(field).apply(&[Rule::Required, Rule::Form(path_segment)]);
    }
}

fn check_parameters_namespace(namespace: &Cursor<'_>) {
    match namespace.parent().at("scope").text() {
        "Cluster" => namespace.forbid("`parameters.scope` is set to 'Cluster'"),
        "Namespace" => {
            namespace.apply(&[Rule::Needed("`parameters.scope` is set to 'Namespace'"), Rule::Form(dns_label)]);
        }
        _ => {}
    }
}

fn hosts(ingress: &Cursor<'_>) -> Value {
    let rules = ingress.at("spec.rules").items();
    let mut named = rules.iter().enumerate().filter_map(|(index, rule)| Some((index, rule["host"].as_str()?)));
    let shown = joined(named.clone().take(3).map(|(_, host)| host));
    match named.nth(2) {
        Some((third, _)) if third + 1 < rules.len() => format!("{shown} + {} more...", rules.len() - 3).into(),
        _ => shown.into(),
    }
}

fn parameters(class: &Cursor<'_>) -> Value {
    let reference = class.at("spec.parameters");
    let (kind, name) = (reference["kind"].text(), reference["name"].text());
    match reference["apiGroup"].as_str() {
        _ if reference.is_null() => NONE.into(),
        Some(group) => format!("{kind}.{group}/{name}").into(),
        None => format!("{kind}/{name}").into(),
    }
}
