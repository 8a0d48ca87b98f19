//! The annotation that a CRD needs in a group that belongs to the Kubernetes project.

use std::mem::discriminant;

use skeg_core::definition::{APPROVAL, is_protected};
use skeg_core::{Url, Value};

use crate::engine::Cursor;

const POLICY: &str = "https://github.com/kubernetes/enhancements/pull/1111";

/// What a CRD says of its API review.
pub(crate) enum Approval<'a> {
    Needless,
    Missing,
    Malformed,
    /// With the address of the review.
    Granted(&'a str),
    /// With the reason for having none.
    Waived(&'a str),
}

impl<'a> Approval<'a> {
    pub(crate) fn of(crd: &'a Value) -> Self {
        match crd.annotation(APPROVAL).unwrap_or("") {
            _ if !is_protected(crd.at("spec.group").text()) => Self::Needless,
            "" => Self::Missing,
            text if text.starts_with("unapproved") => Self::Waived(text),
            text if Url::parse_request(text).is_ok_and(|url| !url.host.is_empty()) => Self::Granted(text),
            _ => Self::Malformed,
        }
    }
}

pub(super) fn check(crd: &Cursor<'_>) {
    let approval = Approval::of(crd.value());
    if discriminant(&approval) == discriminant(&Approval::of(crd.old().value())) {
        return;
    }
    let annotations = crd.get("metadata.annotations");
    let rule = format!("protected groups must have approval annotation {APPROVAL:?}");
    match approval {
        Approval::Missing => annotations.member(APPROVAL).required(format!("{rule}, see {POLICY}")),
        Approval::Malformed => annotations
            .member(APPROVAL)
            .invalid(format!(r#"{rule} with either a URL or a reason starting with "unapproved", see {POLICY}"#)),
        _ => {}
    }
}
