//! Does one job with one Rust client.

use std::pin::pin;

use anyhow::{Result, bail};
use futures_util::{StreamExt, TryStreamExt};
use k8s_openapi::api::core::v1::Pod;

use crate::clients::{Verbs, kube_rs};
use crate::job::{Job, Kind, Meter, Verb};
use crate::objects::{Object, Widget};

pub async fn run(client: &str, kubeconfig: &str, job: &Job) -> Result<()> {
    match job.kind {
        Kind::Pod => with_client::<Pod>(client, kubeconfig, job).await,
        Kind::Widget => with_client::<Widget>(client, kubeconfig, job).await,
    }
}

async fn with_client<K: Object>(client: &str, kubeconfig: &str, job: &Job) -> Result<()> {
    let skeg = skeg_client::Client::from_kubeconfig(kubeconfig);
    match client {
        "skeg" => measure(skeg.await?.api::<K>(&job.namespace), job).await,
        "skeg-full" => measure(skeg.await?.with_managed_fields().api::<K>(&job.namespace), job).await,
        "kube-rs" => measure(kube::Api::<K>::namespaced(kube_rs(kubeconfig).await?, &job.namespace), job).await,
        _ => bail!("no client is called {client:?}"),
    }
}

async fn measure<K: Object>(api: impl Verbs<K>, job: &Job) -> Result<()> {
    let mut template: K = serde_json::from_value(job.template.clone())?;
    let mut meter = Meter::start();
    for pass in 0..=job.passes {
        let mut count = |object: K| meter.add(&object);
        match job.verb {
            Verb::Get => {
                for name in job.names(pass) {
                    count(api.get(&name).await?);
                }
            }
            Verb::Create => {
                for name in job.names(pass) {
                    template.meta_mut().name = Some(name);
                    count(api.create(&template).await?);
                }
            }
            Verb::List => api.list().await?.into_iter().for_each(count),
            Verb::Watch => {
                let mut objects = pin!(api.watch().await?.take(job.objects));
                while let Some(object) = objects.try_next().await? {
                    count(object);
                }
            }
        }
        if pass == 0 {
            meter.restart();
        }
    }
    meter.report()
}
