//! How a CRD's objects get from one version to another.

use skeg_core::Value;

use crate::admission::webhook::check_review_versions;
use crate::certificates::has_certificate;
use crate::custom::is_established;
use crate::embedded::bytes;
use crate::engine::Cursor;

pub(super) fn check(conversion: &Cursor<'_>) {
    let (strategy, webhook) = (conversion.get("strategy"), conversion.get("webhook"));
    let (client, reviews) = (webhook.get("clientConfig"), webhook.get("conversionReviewVersions"));
    // Errors name the fields as they were before `webhook` came to hold them.
    let client = client.reported_at(conversion.path().field("webhookClientConfig"));
    let reviews = reviews.reported_at(conversion.path().field("conversionReviewVersions"));
    let preserves = conversion.parent().at("preserveUnknownFields").is_true();
    strategy.ensure(!preserves || strategy.is("None"), "must be None if spec.preserveUnknownFields is true");
    if strategy.require("") {
        strategy.one_of(&["None", "Webhook"]);
    }
    if !strategy.is("Webhook") {
        return [client, reviews]
            .iter()
            .for_each(|field| field.forbid("should not be set when strategy is not set to Webhook"));
    }
    if client.require("required when strategy is set to Webhook") {
        client.validate();
        check_ca_bundle(&client.get("caBundle"));
    }
    if reviews.require("") {
        check_review_versions(&reviews);
    }
}

/// Installers create a CRD with a placeholder for a controller to replace. Only a working bundle may not be spoilt.
fn check_ca_bundle(bundle: &Cursor<'_>) {
    let (new, old) = (bundle.root().value(), bundle.root().old().value());
    if is_established(old) && !has_unusable_ca_bundle(old) && has_unusable_ca_bundle(new) {
        bundle.invalid("unable to load root certificates: unable to parse bytes as PEM block");
    }
}

/// Whether the conversion webhook has a CA bundle without any certificate in it.
pub(crate) fn has_unusable_ca_bundle(crd: &Value) -> bool {
    let bundle = bytes(crd.at("spec.conversion.webhook.clientConfig.caBundle"));
    !bundle.is_empty() && !has_certificate(&bundle)
}
