//! One candidate's reads and writes of the Lease.

use std::time::Duration;

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use skeg_client::{Api, Client, Error, ObjectMeta, Result};
use tokio::time::Instant;

use super::LeaderElection;

pub(super) struct Candidate {
    leases: Api<Lease>,
    election: LeaderElection,
    /// For each request, so that one that hangs leaves time for another.
    timeout: Duration,
    /// The Lease, and since when its spec has been so. The times within it are by another machine's clock.
    seen: Option<(Lease, Instant)>,
}

impl Candidate {
    pub(super) fn new(client: &Client, election: LeaderElection, timeout: Duration) -> Result<Self> {
        if election.identity.is_empty() {
            return Err(Error::Request("a candidate's identity may not be empty".into()));
        }
        let leases = client.api(election.namespace.as_deref().unwrap_or(client.default_namespace()));
        Ok(Self { leases, election, timeout, seen: None })
    }

    pub(super) fn lease_name(&self) -> &str {
        &self.election.name
    }

    pub(super) fn report(&self, error: &Error) {
        tracing::warn!(lease = self.lease_name(), error = error.to_string(), "cannot claim the lease");
    }

    /// Takes or renews the Lease, unless it is another's.
    pub(super) async fn claim(&mut self) -> Result<bool> {
        if let Some((lease, _)) = self.seen.as_ref().filter(|(lease, _)| self.holds(lease)) {
            match self.write(lease.clone()).await {
                Err(error) if error.is_conflict() || error.is_not_found() => {}
                written => return written.map(|()| true),
            }
        }
        let lease = self.read().await?;
        // A deleted Lease still binds: its holder goes on until it next renews.
        if self.seen.as_ref().is_some_and(|(lease, since)| !self.holds(lease) && since.elapsed() < validity(lease)) {
            return Ok(false);
        }
        let metadata = ObjectMeta { name: Some(self.election.name.clone()), ..ObjectMeta::default() };
        match self.write(lease.unwrap_or(Lease { metadata, spec: None })).await {
            Err(error) if error.is_conflict() || error.is_already_exists() => self.is_still_held().await,
            written => written.map(|()| true),
        }
    }

    /// After a lost race, which may have been with something that only touched the Lease.
    async fn is_still_held(&mut self) -> Result<bool> {
        match self.read().await? {
            Some(lease) if self.holds(&lease) => self.write(lease).await.map(|()| true),
            _ => Ok(false),
        }
    }

    pub(super) async fn release(&mut self) -> Result<()> {
        let Some(mut lease) = self.read().await?.filter(|lease| self.holds(lease)) else { return Ok(()) };
        let spec = lease.spec.get_or_insert_default();
        (spec.holder_identity, spec.lease_duration_seconds) = (Some(String::new()), Some(1));
        match self.leases.replace(&lease).verbatim().timeout(self.timeout).await {
            // A renewal that was cut off has landed after all.
            Err(error) if error.is_conflict() => Box::pin(self.release()).await,
            released => released.map(drop),
        }
    }

    fn holds(&self, lease: &Lease) -> bool {
        holder(lease) == self.election.identity
    }

    async fn read(&mut self) -> Result<Option<Lease>> {
        let lease = match self.leases.get(&self.election.name).timeout(self.timeout).await {
            Err(error) if error.is_not_found() => return Ok(None),
            lease => lease?,
        };
        let is_news = self.seen.as_ref().is_none_or(|(seen, _)| holder(seen) != holder(&lease));
        if is_news && !holder(&lease).is_empty() && !self.holds(&lease) {
            tracing::info!(lease = self.lease_name(), leader = holder(&lease), "another candidate leads");
        }
        let unchanged = self.seen.take().filter(|(seen, _)| seen.spec == lease.spec);
        self.seen = Some((lease.clone(), unchanged.map_or_else(Instant::now, |(_, since)| since)));
        Ok(Some(lease))
    }

    async fn write(&mut self, mut lease: Lease) -> Result<()> {
        let (now, exists) = (MicroTime(Timestamp::now()), lease.metadata.resource_version.is_some());
        let is_renewal = self.holds(&lease);
        let spec = lease.spec.get_or_insert_default();
        if !is_renewal {
            let transitions = spec.lease_transitions.unwrap_or(0).saturating_add(exists.into());
            (spec.holder_identity, spec.lease_transitions) = (Some(self.election.identity.clone()), Some(transitions));
            spec.acquire_time = Some(now.clone());
        }
        (spec.renew_time, spec.lease_duration_seconds) = (Some(now), Some(self.election.seconds.into()));
        let call = if exists { self.leases.replace(&lease).verbatim() } else { self.leases.create(&lease) };
        self.seen = Some((call.timeout(self.timeout).await?, Instant::now()));
        Ok(())
    }
}

fn holder(lease: &Lease) -> &str {
    lease.spec.as_ref().and_then(|spec| spec.holder_identity.as_deref()).unwrap_or_default()
}

/// How long the Lease keeps others out after it has changed.
fn validity(lease: &Lease) -> Duration {
    match &lease.spec {
        Some(LeaseSpec { lease_duration_seconds: Some(seconds), .. }) if !holder(lease).is_empty() => {
            Duration::from_secs(seconds.unsigned_abs().into())
        }
        _ => Duration::ZERO,
    }
}
