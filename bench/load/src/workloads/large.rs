//! Large objects. The scale changes their size and not their number, up to 1 MB, which is near the servers' limit.

use anyhow::Result;
use serde_json::{Value, json};

use super::custom::group;
use crate::call::Call;
use crate::check::{self, contains, meta};
use crate::meter::Report;
use crate::objects::pod::deployment;
use crate::objects::{config_map, definition, fields, metadata};
use crate::random::Rng;
use crate::run::{Run, core_path, deployments_path};

#[derive(Clone, Copy)]
pub enum Shape {
    /// Each kilobyte is one value.
    ConfigMap,
    /// Each kilobyte is an object of ten fields.
    Custom,
}

impl Shape {
    fn object(self, run: &Run, index: usize) -> Value {
        let Self::Custom = self else { return config_map(run.seed, index, kilobytes(run), 1000) };
        let rng = &mut Rng::new(run.seed, "ledger", index);
        let spec: Value = (0..kilobytes(run)).map(|_| (rng.word(12), fields(10, || rng.word(88).into()))).collect();
        let api_version = format!("{}/v1", group(run));
        json!({"apiVersion": api_version, "kind": "Ledger", "metadata": metadata(rng, index), "spec": spec})
    }

    /// The path of a new collection, which holds the object 0.
    async fn collection(self, run: &Run) -> Result<String> {
        let namespace = run.own_namespace("large").await?;
        let Self::Custom = self else {
            let path = core_path(&namespace, "configmaps");
            return run.create_all(&path, &[self.object(run, 0)]).await.map(|()| path);
        };
        let entry = json!({"type": "object", "properties": fields(10, || json!({"type": "string", "maxLength": 99}))});
        let definition = definition(&group(run), "Ledger", json!({"type": "object", "additionalProperties": entry}));
        let path = format!("/apis/{}/v1/namespaces/{namespace}/ledgers", group(run));
        run.define(&definition, &path, |index| self.object(run, index)).await?;
        run.quiet().await.map(|()| path)
    }
}

fn kilobytes(run: &Run) -> usize {
    run.scaled(1000).min(1000)
}

pub async fn create(run: &Run, shape: Shape) -> Result<Report> {
    let path = shape.collection(run).await?;
    let sent: Vec<_> = (1..=30).map(|index| shape.object(run, index)).collect();
    let (replies, report) = run.timed(sent.iter().map(|object| Call::post(&path, object)).collect(), 1).await?;
    for (reply, sent) in replies.iter().zip(&sent) {
        check::created(&reply.json(201)?, sent, &json!({}))?;
    }
    Ok(report.sized(kilobytes(run)))
}

pub async fn get(run: &Run, shape: Shape) -> Result<Report> {
    let (path, sent) = (shape.collection(run).await?, shape.object(run, 0));
    let call = Call::get(&format!("{path}/{}", meta(&sent, "name")?));
    Ok(run.timed_read(call, 100, |body| contains(&serde_json::from_slice(body)?, &sent)).await?.sized(kilobytes(run)))
}

pub async fn keyed_apply(run: &Run) -> Result<Report> {
    change_keyed(run, |path, object, _| Call::apply(path, object)).await
}

/// The patch has the order of the whole list, as kubectl's does.
pub async fn keyed_patch(run: &Run) -> Result<Report> {
    change_keyed(run, |path, object, changed| {
        let variables = check::elements(&object["spec"]["template"]["spec"]["containers"][0]["env"]);
        let order: Value = variables.map(|variable| json!({"name": variable["name"]})).collect();
        let containers = json!([{"name": "app", "$setElementOrder/env": order, "env": changed}]);
        Call::strategic_patch(path, &json!({"spec": {"template": {"spec": {"containers": containers}}}}))
    })
    .await
}

/// Changes one in a hundred of a Deployment's 5,000 variables, several times.
/// `call` is given the path, the Deployment as it is to be, and the variables that change.
async fn change_keyed(run: &Run, call: fn(&str, &Value, &[Value]) -> Call) -> Result<Report> {
    let (mut rng, mut object) = (run.rng("variables"), deployment(run.seed, 0, 1));
    let path = format!("{}/{}", deployments_path(&run.own_namespace("keyed").await?), meta(&object, "name")?);
    let variable = |index| json!({"name": format!("{}_{index}", rng.word(10)), "value": rng.word(24)});
    let mut variables: Vec<_> = (0..run.scaled(5000).min(10_000)).map(variable).collect();
    let mut with = |variables: &[Value]| {
        object["spec"]["template"]["spec"]["containers"][0]["env"] = variables.into();
        object.clone()
    };
    run.client.send(&Call::apply(&path, &with(&variables))).await?.body(201)?;
    run.quiet().await?;

    let (mut wanted, mut calls) = (Vec::new(), Vec::new());
    for round in 0..5 {
        let mut changed = Vec::new();
        for variable in variables.iter_mut().step_by(100) {
            variable["value"] = rng.word(24).into();
            changed.push(variable.clone());
        }
        wanted.push(with(&variables));
        calls.push(call(&path, &wanted[round], &changed));
    }
    let (replies, report) = run.timed(calls, 1).await?;
    replies.iter().zip(&wanted).try_for_each(|(reply, wanted)| contains(&reply.json(200)?, wanted))?;
    Ok(report.sized(variables.len()))
}
