//! Does one job with one Rust client.

use std::pin::pin;
use std::time::Duration;

use anyhow::{Result, bail};
use futures_util::{StreamExt, TryStreamExt};
use k8s_openapi::api::core::v1::Pod;
use kube::config::Kubeconfig;
use rustix::time::{ClockId, clock_gettime};

use crate::clients::Verbs;
use crate::job::{Job, Kind, Outcome, Tally, Verb};
use crate::objects::{Object, Widget};

pub async fn run(client: &str, kubeconfig: &str, job: &Job) -> Result<()> {
    let outcome = match job.kind {
        Kind::Pod => with_client::<Pod>(client, kubeconfig, job).await?,
        Kind::Widget => with_client::<Widget>(client, kubeconfig, job).await?,
    };
    println!("{}", serde_json::to_string(&outcome)?);
    Ok(())
}

async fn with_client<K: Object>(client: &str, kubeconfig: &str, job: &Job) -> Result<Outcome> {
    let skeg = skeg_client::Client::from_kubeconfig(kubeconfig);
    match client {
        "skeg" => measure(skeg.await?.api::<K>(&job.namespace), job).await,
        "skeg-full" => measure(skeg.await?.with_managed_fields().api::<K>(&job.namespace), job).await,
        "kube-rs" => {
            let file = Kubeconfig::read_from(kubeconfig)?;
            let config = kube::Config::from_custom_kubeconfig(file, &Default::default()).await?;
            measure(kube::Api::<K>::namespaced(config.try_into()?, &job.namespace), job).await
        }
        _ => bail!("no client is called {client:?}"),
    }
}

async fn measure<K: Object>(api: impl Verbs<K>, job: &Job) -> Result<Outcome> {
    let mut template: K = serde_json::from_value(job.template.clone())?;
    let (mut start, mut tally) = (Duration::ZERO, Tally::default());
    for pass in 0..=job.passes {
        let mut count = |object: K| {
            let metadata = object.meta();
            tally.add(metadata.name.as_deref().unwrap_or_default(), object.marker(), metadata.managed_fields.is_some());
        };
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
            start = cpu_time()?;
        }
    }
    Ok(Outcome { nanoseconds: (cpu_time()? - start).as_nanos().try_into()?, tally })
}

fn cpu_time() -> Result<Duration> {
    Ok(clock_gettime(ClockId::ProcessCPUTime).try_into()?)
}
