//! The two versions of a Network, each from the other, and the webhook that converts them.

use std::iter;

use anyhow::{Result, bail};
use axum::Json;
use kube::ResourceExt;
use kube::core::Status;
use kube::core::conversion::{ConversionRequest, ConversionResponse, ConversionReview};
use serde_json::{Value, from_value, to_value};

use crate::{v1, v2};

/// The annotation for the ranges that `v1` has no field for.
const MORE: &str = "samplecrd.k8s.io/more-ranges";

impl From<v1::Network> for v2::Network {
    fn from(mut old: v1::Network) -> Self {
        let more = old.annotations_mut().remove(MORE).unwrap_or_default();
        let ranges = iter::once(old.spec.cidr).chain(more.split_terminator(',').map(String::from)).collect();
        Self { metadata: old.metadata, spec: v2::NetworkSpec { ranges, gateway: old.spec.gateway }, status: old.status }
    }
}

impl From<v2::Network> for v1::Network {
    fn from(mut new: v2::Network) -> Self {
        if let Some(more) = new.spec.ranges.get(1..).filter(|more| !more.is_empty()).map(|more| more.join(",")) {
            new.annotations_mut().insert(MORE.into(), more);
        }
        let cidr = new.spec.ranges.into_iter().next().unwrap_or_default();
        Self { metadata: new.metadata, spec: v1::NetworkSpec { cidr, gateway: new.spec.gateway }, status: new.status }
    }
}

/// Answers the API server's review.
pub async fn review(Json(review): Json<ConversionReview>) -> Json<ConversionReview> {
    let failure = |message: String| Status::failure(&message, "ConversionFailed");
    let response = match ConversionRequest::from_review(review) {
        Err(error) => ConversionResponse::invalid(failure(error.to_string())),
        Ok(mut request) => {
            let objects = request.objects.drain(..).map(|object| convert(object, &request.desired_api_version));
            match objects.collect() {
                Ok(objects) => ConversionResponse::for_request(request).success(objects),
                Err(error) => ConversionResponse::for_request(request).failure(failure(error.to_string())),
            }
        }
    };
    Json(response.into_review())
}

fn convert(object: Value, desired: &str) -> Result<Value> {
    Ok(match desired {
        _ if object["apiVersion"] == desired => object,
        "samplecrd.k8s.io/v1" => to_value(v1::Network::from(from_value::<v2::Network>(object)?))?,
        "samplecrd.k8s.io/v2" => to_value(v2::Network::from(from_value::<v1::Network>(object)?))?,
        _ => bail!("there is no version {desired}"),
    })
}
