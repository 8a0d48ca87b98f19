//! Validating webhooks, all at once.

use futures_util::future::join_all;
use skeg_core::Value;

use super::{Configurations, Phase, Position};
use crate::Result;
use crate::admission::Attributes;

/// Waits for every answer, so that the client gets all warnings, and the same refusal each time.
pub(in crate::admission) async fn validate(
    configurations: &Configurations,
    attributes: &Attributes<'_>,
    object: &Value,
) -> Result<()> {
    let mut due = Vec::new();
    for configuration in configurations {
        for webhook in configuration.iter() {
            due.extend(webhook.view(attributes, object).await?.map(|view| (webhook, view)));
        }
    }
    let mut calls = Vec::new();
    for (index, (webhook, view)) in due.iter().enumerate() {
        calls.push(webhook.consult(view, Phase::Validating, Position { round: 0, index }));
    }
    join_all(calls).await.into_iter().try_for_each(|verdict| verdict.map(drop))
}
