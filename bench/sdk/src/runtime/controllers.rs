//! A controller in each Rust library. It patches an object that lacks the stamp, and counts one that has it.

use std::future::ready;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use futures_util::StreamExt;
use kube::ResourceExt;
use kube::runtime::{WatchStreamExt, controller};
use serde_json::{Value, json};
use skeg_client::Patch;
use skeg_runtime::{Action, Context, Controller, Manager, Selection};

use super::{Task, informers};
use crate::job::Meter;
use crate::objects::Object;

struct Stamper {
    task: Task,
    patch: Value,
    meter: Mutex<Meter>,
}

impl Stamper {
    fn new(task: Task) -> Self {
        Self { patch: json!({"metadata": {"annotations": {"stamp": task.stamp}}}), task, meter: Meter::start().into() }
    }

    /// The patch that the object needs, if any.
    fn inspect(&self, object: &impl Object) -> Option<&Value> {
        if object.annotations().get("stamp") != Some(&self.task.stamp) {
            return Some(&self.patch);
        }
        let mut meter = self.meter.lock().expect("no reconcile panics");
        meter.add(object);
        meter.report_at(self.task.objects).expect("the output is open");
        None
    }
}

pub async fn kube_rs<K: Object>(client: kube::Client, task: Task) -> Result<()> {
    let (api, workers) = (kube::Api::<K>::namespaced(client, &task.namespace), task.workers);
    let state = Arc::new((Stamper::new(task), api.clone()));
    let (store, events) = informers::reflector(api);
    let reconcile = |object: Arc<K>, state: Arc<(Stamper, kube::Api<K>)>| async move {
        let (stamper, api) = &*state;
        if let Some(patch) = stamper.inspect(&*object) {
            api.patch(object.name(), &Default::default(), &kube::api::Patch::Merge(patch)).await?;
        }
        Ok::<_, kube::Error>(controller::Action::await_change())
    };
    controller::Controller::for_stream(events.applied_objects(), store)
        .with_config(controller::Config::default().concurrency(workers))
        .run(reconcile, |_, error, _| panic!("{error}"), state)
        .for_each(|_| ready(()))
        .await;
    Ok(())
}

pub async fn skeg<K: Object>(client: skeg_client::Client, task: Task) -> Result<()> {
    let controller = Controller::builder::<K>("bench")
        .select::<K>(Selection::all().namespace(&task.namespace))
        .concurrency(task.workers.into())
        .state(Stamper::new(task))
        .build(async |object: Arc<K>, cx: Context<K, Stamper>| {
            if let Some(patch) = cx.state().inspect(&*object) {
                cx.api::<K>().patch(object.name(), Patch::Merge(patch)).await?;
            }
            Ok::<_, skeg_client::Error>(Action::done())
        });
    Ok(Manager::new(client).add(controller).run().await?)
}
