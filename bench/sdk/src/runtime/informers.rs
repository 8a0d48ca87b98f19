//! An informer with one handler, in each Rust library.
//!
//! Each reports the sync, a read of all objects, a read of each by its name, and then every so many updates.

use std::pin::pin;

use anyhow::{Context, Result};
use futures_util::{Stream, StreamExt, TryStreamExt};
use kube::runtime::reflector::{self, ObjectRef, Store};
use kube::runtime::{WatchStreamExt, watcher};
use skeg_runtime::{Informer, Informers, Selection};

use super::Task;
use crate::job::{Meter, object_name};
use crate::objects::Object;

/// kube-rs at its leanest: without `managedFields`, and with small pages.
pub fn reflector<K: Object>(api: kube::Api<K>) -> (Store<K>, impl Stream<Item = watcher::Result<watcher::Event<K>>>) {
    let (store, writer) = reflector::store();
    let events = watcher(api, watcher::Config::default().page_size(50));
    (store, events.modify(|object| object.meta_mut().managed_fields = None).reflect(writer))
}

pub async fn kube_rs<K: Object>(client: kube::Client, task: &Task) -> Result<()> {
    let mut meter = Meter::start();
    let (store, events) = reflector(kube::Api::<K>::namespaced(client, &task.namespace));
    let mut events = pin!(events);
    while let Some(event) = events.try_next().await? {
        match event {
            watcher::Event::InitApply(object) => meter.add_name(object.name()),
            watcher::Event::InitDone => {
                meter.report()?;
                store.state().iter().for_each(|object| meter.add(&**object));
                meter.report()?;
                for number in 0..task.objects {
                    let key = ObjectRef::new(&object_name(number)).within(&task.namespace);
                    meter.add(&*store.get(&key).context("an object is missing")?);
                }
                meter.report()?;
            }
            watcher::Event::Apply(object) => {
                meter.add_name(object.name());
                meter.report_at(task.events)?;
            }
            watcher::Event::Init | watcher::Event::Delete(_) => {}
        }
    }
    Ok(())
}

pub async fn skeg<K: Object>(client: skeg_client::Client, task: &Task) -> Result<()> {
    let (meter, informer) = (Meter::start(), informer::<K>(client, task));
    follow(meter, &informer, informer.events().cached(), |event| event.object().name(), task).await
}

pub async fn skeg_typed<K: Object>(client: skeg_client::Client, task: &Task) -> Result<()> {
    let (meter, informer) = (Meter::start(), informer::<K>(client, task));
    follow(meter, &informer, informer.events(), |event| event.object().name(), task).await
}

fn informer<K: Object>(client: skeg_client::Client, task: &Task) -> Informer<K> {
    Informers::new(client).select(Selection::all().namespace(&task.namespace))
}

async fn follow<K: Object, E>(
    mut meter: Meter,
    informer: &Informer<K>,
    mut events: impl Stream<Item = E> + Unpin,
    name: fn(&E) -> &str,
    task: &Task,
) -> Result<()> {
    for _ in 0..task.objects {
        meter.add_name(name(&events.next().await.context("the events have ended")?));
    }
    informer.synced().await?;
    meter.report()?;
    let lister = informer.lister();
    lister.list().for_each(|object| meter.add(&object));
    meter.report()?;
    for number in 0..task.objects {
        meter.add(&lister.get(&task.namespace, &object_name(number))?.context("an object is missing")?);
    }
    meter.report()?;
    while let Some(event) = events.next().await {
        meter.add_name(name(&event));
        meter.report_at(task.events)?;
    }
    Ok(())
}
