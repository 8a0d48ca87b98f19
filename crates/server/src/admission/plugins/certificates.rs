//! Who may approve or sign a certificate, and which certificate nobody may ask for.

use skeg_core::Value;

use crate::Result;
use crate::access::{self, Action, MASTERS, ResourceAction};
use crate::admission::{Attributes, Plugin};
use crate::registry::Known;

const REQUESTS: Known = Known("certificates.k8s.io/v1", "certificatesigningrequests");
const CLIENT_SIGNER: &str = "kubernetes.io/kube-apiserver-client";

pub(crate) const APPROVAL: Plugin = Plugin {
    concerns: |attributes| attributes.updates(REQUESTS, "approval"),
    mutate: None,
    validate: Some(|attributes, request, _| require_signer_right(attributes, request, "approve")),
};

pub(crate) const SIGNING: Plugin = Plugin {
    concerns: |attributes| attributes.updates(REQUESTS, "status"),
    mutate: None,
    validate: Some(|attributes, request, _| match request["status"] == attributes.old["status"] {
        true => Ok(()),
        false => require_signer_right(attributes, request, "sign"),
    }),
};

pub(crate) const SUBJECT_RESTRICTION: Plugin = Plugin {
    concerns: |attributes| attributes.creates(REQUESTS),
    mutate: None,
    validate: Some(|attributes, request, _| {
        if request.at("spec.signerName") == CLIENT_SIGNER && skeg_kinds::requests_group(request, MASTERS) {
            return Err(attributes
                .forbidden(request, format!("use of {CLIENT_SIGNER} signer with {MASTERS} group is not allowed")));
        }
        Ok(())
    }),
};

/// The right may be for the one signer, or for all in its domain.
fn require_signer_right(attributes: &Attributes<'_>, request: &Value, verb: &str) -> Result<()> {
    let signer = attributes.old.at("spec.signerName").text();
    let is_allowed = |name: &str| {
        let action = ResourceAction {
            verb,
            group: "certificates.k8s.io",
            resource: "signers",
            name,
            ..ResourceAction::default()
        };
        access::allows(attributes.cluster, attributes.caller.user, &Action::Resource(action))
    };
    if is_allowed(signer) || is_allowed(&format!("{}/*", signer.split('/').next().unwrap_or_default())) {
        return Ok(());
    }
    Err(attributes.forbidden(request, format!("user not permitted to {verb} requests with signerName {signer:?}")))
}
