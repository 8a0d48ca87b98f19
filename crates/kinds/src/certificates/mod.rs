//! CertificateSigningRequest.

#[cfg(test)]
mod tests;
mod x509;

pub use x509::requests_group;

use std::collections::BTreeMap;

use skeg_core::field::FieldError;
use skeg_core::names::{dns_label, dns_subdomain};
use skeg_core::{Map, Value, time};

pub(crate) use x509::{has_certificate, key_pair_problem};

use crate::Write;
use crate::embedded::bytes;
use crate::engine::{Column, Cursor, Declarations, Kind, NONE, Selector, Subresource, duration, joined, types};

const DECISIONS: [&str; 2] = ["Approved", "Denied"];
const OUTCOMES: [&str; 3] = ["Approved", "Denied", "Failed"];

const USAGES: &[&str] = &[
    "any",
    "cert sign",
    "client auth",
    "code signing",
    "content commitment",
    "crl sign",
    "data encipherment",
    "decipher only",
    "digital signature",
    "email protection",
    "encipher only",
    "ipsec end system",
    "ipsec tunnel",
    "ipsec user",
    "key agreement",
    "key encipherment",
    "microsoft sgc",
    "netscape sgc",
    "ocsp signing",
    "s/mime",
    "server auth",
    "signing",
    "timestamping",
];

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        name: skeg_core::names::path_segment,
        subresources: &[
            Subresource { resets: &["spec", "status"], ..Subresource::OBJECT },
            Subresource { name: "approval", resets: &["spec", "status.certificate"], ..Subresource::STATUS },
        ],
        prepare,
        selectors: &[Selector::at("spec.signerName")],
        columns: &[
            Column::NAME,
            Column::AGE,
            Column::at("SignerName", "spec.signerName"),
            Column::at("Requestor", "spec.username"),
            Column::computed("RequestedDuration", "How long the certificate should last.", |request| {
                request.at("spec.expirationSeconds").as_i64().map(duration).into()
            })
            .or(NONE),
            Column::computed("Condition", "How far it has come.", progress),
        ],
        ..Kind::new("certificates.k8s.io/v1", "CertificateSigningRequest")
    }],
    types: types! {
        "certificates.v1.CertificateSigningRequestSpec" {
            request: EvenAbsent, Check(check_request);
            usages: Required, Each(&[OneOf(USAGES)]), Unique("");
            signerName: Required, Check(check_signer);
            expirationSeconds:
                Holds(|seconds| seconds.int() >= 600, "may not specify a duration less than 600 seconds (10 minutes)");
        }
        "certificates.v1.CertificateSigningRequestStatus" {
            conditions: Nested, Check(check_one_decision), Unique("type"), EvenAbsent, Check(check_outcomes_stay);
            certificate: IfChanged, EvenAbsent, Check(check_certificate);
        }
        "certificates.v1.CertificateSigningRequestCondition" {
            type: Required;
            status: Required, Check(|status| {
                let is_outcome = status.parent().get("type").is_any(&OUTCOMES);
                status.one_of(if is_outcome { &["True"] } else { &["False", "True", "Unknown"] });
            });
        }
    },
};

fn prepare(request: &mut Value, write: &Write<'_>) {
    match write.old {
        None => name_the_sender(request.make_at("spec"), write.user),
        Some(_) if write.subresource.is_empty() => {}
        Some(old) => {
            if write.subresource == "status" {
                keep_decisions(request, old);
            }
            stamp_conditions(request, old, write);
        }
    }
}

fn name_the_sender(spec: &mut Value, user: &skeg_core::User) {
    let extra: Map = user.extra.iter().map(|(key, values)| (key.clone(), values.clone())).collect();
    let identity: [(_, Value); 4] = [
        ("username", (&user.name).into()),
        ("uid", (&user.uid).into()),
        ("groups", user.groups.clone().into()),
        ("extra", extra.into()),
    ];
    identity.into_iter().for_each(|(field, value)| spec.set(field, Some(value).filter(|value| !value.is_zero())));
}

fn of_type<'a>(conditions: &'a Value, kind: &'a str) -> impl Iterator<Item = &'a Value> + Clone {
    conditions.items().iter().filter(move |condition| condition["type"] == kind)
}

/// Only `approval` may edit a decision. Adding or removing one here is left for validation to refuse.
fn keep_decisions(request: &mut Value, old: &Value) {
    for kind in DECISIONS {
        let before = of_type(old.at("status.conditions"), kind);
        if before.clone().count() == of_type(request.at("status.conditions"), kind).count() {
            let after = request.each_mut("status.conditions").filter(|condition| condition["type"] == kind);
            after.zip(before).for_each(|(after, before)| after.clone_from(before));
        }
    }
}

fn stamp_conditions(request: &mut Value, old: &Value, write: &Write<'_>) {
    let now = Value::from(time::format(write.now));
    let before = old.at("status.conditions").items().iter().filter(|old| !old["lastTransitionTime"].is_null());
    let since: BTreeMap<_, _> =
        before.map(|old| ((old["type"].text(), old["status"].text()), &old["lastTransitionTime"])).collect();
    for condition in request.each_mut("status.conditions") {
        let since =
            since.get(&(condition["type"].text(), condition["status"].text())).map_or(&now, |since| since).clone();
        condition.set_default("lastUpdateTime", &now);
        condition.set_default("lastTransitionTime", since);
    }
}

fn check_request(request: &Cursor<'_>) {
    if let Some(problem) = x509::request_problem(&bytes(request.value())) {
        request.invalid(problem);
    }
}

fn check_signer(signer: &Cursor<'_>) {
    if signer.is("kubernetes.io/legacy-unknown") {
        return signer.invalid("the legacy signerName is not allowed via this API version");
    }
    let Some((domain, path)) = signer.text().split_once('/').filter(|(_, path)| !path.contains('/')) else {
        return signer.invalid("must be a fully qualified domain and path of the form 'example.com/signer-name'");
    };
    if domain.len() > 253 {
        signer.report(FieldError::too_long(signer.path(), 253));
    }
    for (part, format) in [(domain, dns_label as skeg_core::names::Format), (path, dns_subdomain)] {
        if let Some(label) = part.split('.').find(|label| !format(label).is_empty()) {
            format(label).iter().for_each(|why| signer.invalid_as(part, format!("validating label {label:?}: {why}")));
        }
    }
    if !domain.contains('.') {
        signer.invalid_as(domain, "should be a domain with at least two segments separated by dots");
    }
    signer.max_bytes(571);
}

fn check_one_decision(conditions: &Cursor<'_>) {
    let mut decisions = conditions.items().filter(|condition| condition.get("type").is_any(&DECISIONS));
    let Some(first) = decisions.next() else { return };
    for later in decisions.skip_while(|later| later.at("type") == first.at("type")) {
        conditions.invalid_as(later.at("type"), "Approved and Denied conditions are mutually exclusive");
    }
}

fn check_outcomes_stay(conditions: &Cursor<'_>) {
    for kind in OUTCOMES {
        let [before, after] = [conditions.old(), *conditions].map(|list| of_type(list.value(), kind).count());
        if after < before {
            conditions.forbidden(format!("updates may not remove a condition of type {kind:?}"));
        } else if after > before && DECISIONS.contains(&kind) && conditions.walk().subresource != "approval" {
            conditions.forbidden(format!("updates may not add a condition of type {kind:?}"));
        }
    }
}

fn check_certificate(certificate: &Cursor<'_>) {
    if certificate.is_set()
        && let Some(problem) = x509::chain_problem(&bytes(certificate.value()))
    {
        certificate.invalid_as("<certificate data>", problem);
    }
    if certificate.old().is_set() {
        certificate.forbidden("updates may not modify existing certificate content");
    }
}

fn progress(request: &Cursor<'_>) -> Value {
    let has = |kind| of_type(request.at("status.conditions"), kind).next().is_some();
    let decision = ["Denied", "Approved"].into_iter().find(|kind| has(kind)).unwrap_or("Pending");
    let issued = request.get("status.certificate").is_set();
    joined([Some(decision), has("Failed").then_some("Failed"), issued.then_some("Issued")].into_iter().flatten()).into()
}
