//! Creating custom objects that have CEL rules.

use anyhow::Result;

use crate::call::Call;
use crate::check;
use crate::meter::Report;
use crate::objects::widget::{widget, widget_defaults, widget_definition};
use crate::run::{IN_FLIGHT, Run};

/// A group for the CRD of the workload that is running.
pub fn group(run: &Run) -> String {
    format!("g{}-{}-0.kubeload.invalid", run.seed, run.history.len())
}

pub async fn create(run: &Run) -> Result<Report> {
    let group = group(run);
    let path = format!("/apis/{group}/v1/namespaces/{}/widgets", run.namespace);
    let (widget, defaults) = (|index| widget(run.seed, &group, index), widget_defaults());
    check::created(&run.define(&widget_definition(&group), &path, widget).await?, &widget(0), &defaults)?;
    // Each of these breaks one CEL rule and nothing else.
    for (field, value) in [
        ("/spec/replicas", 11.into()),
        ("/spec/image", "registry.invalid/a:latest".into()),
        ("/spec/ports/1/port", widget(1)["spec"]["ports"][0]["port"].take()),
    ] {
        run.expect_invalid(&path, widget(1), field, value).await?;
    }

    let calls = (1..=run.scaled(3000)).map(|index| Call::post(&path, &widget(index))).collect();
    let (replies, report) = run.timed(calls, IN_FLIGHT).await?;
    for (index, reply) in (1..).zip(&replies) {
        check::created(&reply.json(201)?, &widget(index), &defaults)?;
    }
    Ok(report)
}
