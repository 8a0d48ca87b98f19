//! A cluster that others use too, and that is left as it was found.

mod ledger;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use futures_util::future::join_all;
use skeg_client::{Client, Patch, Request, Result};
use skeg_core::{Value, value};
use tower::BoxError;

pub(crate) use self::ledger::ForeignCrd;
use self::ledger::{Created, Ledger, Place};

/// How long an object may take to go.
const PATIENCE: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(20);

pub(crate) struct Real {
    pub(crate) kubeconfig: PathBuf,
    pub(crate) ledger: Arc<Ledger>,
}

impl Drop for Real {
    /// The test's runtime is blocked meanwhile, and its connections with it, so this has others.
    fn drop(&mut self) {
        let (kubeconfig, created) = (self.kubeconfig.clone(), Vec::from_iter(self.ledger.take()));
        let cleaning = thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            runtime.block_on(delete_all(&kubeconfig, &created))
        });
        if let Ok(Err(error)) = cleaning.join() {
            eprintln!("cannot delete what the test created: {error}");
        }
    }
}

async fn delete_all(kubeconfig: &Path, created: &[(Place, Created)]) -> Result<(), BoxError> {
    let client = &Client::from_kubeconfig(kubeconfig).await?;
    // The test's webhooks have stopped, and would refuse the rest. Namespaces and CRDs wait for their objects.
    let turn = |place: &Place| match &*place.group {
        "admissionregistration.k8s.io" => 0,
        _ => 1 + u8::from(place.is_namespace() || place.is_definition()),
    };
    for now in 0..3 {
        let due = created.iter().filter(|(place, _)| turn(place) == now);
        join_all(due.map(async |(place @ Place { resource, namespace, name, .. }, created)| {
            let outcome = tokio::time::timeout(PATIENCE, delete(client, place, created)).await;
            match outcome.unwrap_or(Err(skeg_client::Error::Timeout(PATIENCE))) {
                // A conflict means that the name is another object's by now.
                Err(error) if !error.is_not_found() && !error.is_conflict() => {
                    eprintln!("the test leaves {resource} {namespace}/{name} behind: {error}");
                }
                _ => {}
            }
        }))
        .await;
    }
    Ok(())
}

async fn delete(client: &Client, place: &Place, created: &Created) -> Result<()> {
    let rest = client.rest(&created.api_version)?;
    let send = async |request: Request| {
        let request = if place.namespace.is_empty() { request } else { request.namespace(&place.namespace) };
        request.resource(&place.resource).name(&place.name).send().await?.decode::<Value>()
    };
    let options =
        value!({"gracePeriodSeconds": 0, "preconditions": {"uid": &created.uid}, "propagationPolicy": "Background"});
    send(rest.delete().body(&options)).await?;
    loop {
        let object = send(rest.get()).await?;
        let finalizers = object.at("metadata.finalizers").items();
        let others = Vec::from_iter(finalizers.iter().filter(|it| !created.finalizers.contains(it.text())).cloned());
        if object.uid() == created.uid && others.len() < finalizers.len() {
            let patch = value!({"metadata": {"finalizers": others, "resourceVersion": object.resource_version()}});
            match send(rest.patch(Patch::Merge(patch))).await {
                Err(error) if !error.is_conflict() => return Err(error),
                _ => continue,
            }
        }
        // A namespace goes only if the cluster has a controller for that.
        if object.uid() != created.uid || place.is_namespace() {
            return Ok(());
        }
        tokio::time::sleep(POLL).await;
    }
}
