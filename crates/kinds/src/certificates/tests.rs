use crate::testing::{assert_creates, assert_updates, created, edited, row, write, yaml};

use base64::prelude::{BASE64_STANDARD, Engine};
use skeg_core::Value;

const REQUEST: &str = include_str!("fixtures/request.pem");
const CERTIFICATE: &str = include_str!("fixtures/certificate.pem");
const APPROVED: &str = "status.conditions: [{type: Approved, status: 'True'}]";

fn holding(field: &str, pem: &str) -> String {
    format!("{field}: {}", BASE64_STANDARD.encode(pem))
}

fn request() -> Value {
    let request = "{apiVersion: certificates.k8s.io/v1, kind: CertificateSigningRequest, \
                   spec: {signerName: example.com/a, usages: [any], username: other, groups: [others]}}";
    edited(&yaml(request), &holding("spec.request", REQUEST))
}

#[test]
fn a_request_is_signed_by_its_key_and_names_its_sender() {
    let stored = created(&request());
    assert_eq!((stored.at("spec.username").text(), stored.at("spec.groups")), ("ada", &Value::Null));
    // The subject's `clerk` becomes `clerK`, which leaves the request well-formed.
    let der = x509_parser::pem::parse_x509_pem(REQUEST.as_bytes()).unwrap().1.contents;
    let at = der.windows(5).position(|name| name == b"clerk").unwrap();
    let forged = BASE64_STANDARD.encode([&der[..at], b"clerK", &der[at + 5..]].concat());
    let forged = format!("-----BEGIN CERTIFICATE REQUEST-----\n{forged}\n-----END CERTIFICATE REQUEST-----\n");
    assert_creates(
        &request(),
        &[
            (&holding("spec.request", &forged), "Invalid spec.request"),
            (&holding("spec.request", CERTIFICATE), "Invalid spec.request"),
            ("spec.usages.1: any", "Duplicate spec.usages[1]"),
            ("spec.signerName: example/a", "Invalid spec.signerName"),
            ("spec.expirationSeconds: 599", "Invalid spec.expirationSeconds"),
        ],
    );
}

#[test]
fn a_decision_is_made_once_and_only_through_approval() {
    let pending = created(&request());
    assert_updates(&pending, "status", &[(APPROVED, "Forbidden status.conditions")]);
    let approved = write(edited(&pending, APPROVED), Some(&pending), "approval").0;
    assert_eq!(approved.at("status.conditions").items()[0]["lastTransitionTime"], crate::testing::NOW);
    assert_updates(
        &approved,
        "approval",
        &[
            ("status.conditions: []", "Forbidden status.conditions"),
            ("status.conditions.0.status: 'False'", "NotSupported status.conditions[0].status"),
            ("status.conditions.1: {type: Denied, status: 'True'}", "Invalid status.conditions"),
        ],
    );
}

#[test]
fn a_certificate_is_issued_once() {
    let pending = created(&request());
    assert_updates(&pending, "status", &[(&holding("status.certificate", REQUEST), "Invalid status.certificate")]);
    let issued = write(edited(&pending, &holding("status.certificate", CERTIFICATE)), Some(&pending), "status").0;
    assert_updates(&issued, "status", &[("", ""), ("status.certificate: null", "Forbidden status.certificate")]);
    assert_eq!(row(&issued), "sample|<unknown>|example.com/a|ada|<none>|Pending,Issued");
}
