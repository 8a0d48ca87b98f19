//! The one pipeline for creates, updates, patches and applies, to an object or through a subresource.

mod change;
mod commit;
mod conversions;
mod delete;
mod form;
mod identity;
mod scale;

use skeg_core::time::Timestamp;
use skeg_core::{Status, Str, Value};
use skeg_kinds::{ADMIN_ACCESS_LABEL, admin_access_error};

pub(crate) use change::{Change, PatchStyle, Source};
pub(crate) use commit::{Outcome, modify};
pub(crate) use delete::{Deleted, FOREGROUND, ORPHAN, check_preconditions, delete, delete_all, orphaning_warning};
pub(crate) use form::Form;
pub(crate) use identity::generate_name;
pub(crate) use identity::match_namespace;
pub(crate) use scale::{scale_of, scale_schema};

use self::conversions::Conversions;
use crate::admission::{self, Attributes, Caller, Operation};
use crate::cluster::Cluster;
use crate::registry::{CLAIM_TEMPLATES, NAMESPACES, Object, RESOURCE_CLAIMS, SERVICES, Served};
use crate::request::{Warnings, WriteOptions};
use crate::{Result, access, services};

/// One write to one object.
pub(crate) struct Write<'a> {
    pub(crate) cluster: &'a Cluster,
    pub(crate) served: &'a Served,
    /// Empty for a cluster-scoped resource.
    pub(crate) namespace: &'a str,
    /// Empty for a create, whose object brings its own.
    pub(crate) name: &'a str,
    pub(crate) subresource: &'a str,
    pub(crate) caller: Caller<'a>,
    pub(crate) options: WriteOptions,
}

/// The object that a write starts from.
struct Current {
    stored: Object,
    /// In the request's version.
    object: Value,
}

impl<'a> Write<'a> {
    /// A write that the server makes itself.
    pub(crate) fn own(cluster: &'a Cluster, served: &'a Served, namespace: &'a str, name: &'a str) -> Self {
        let options = WriteOptions { manager: Str::const_new("kube-apiserver"), ..WriteOptions::default() };
        Self { cluster, served, namespace, name, subresource: "", caller: Caller::own(cluster), options }
    }

    pub(crate) fn through(self, subresource: &'a str) -> Self {
        Self { subresource, ..self }
    }

    /// Makes the change, starting over whenever another write gets in between.
    pub(crate) async fn run(&self, change: Change<'_>) -> Result<Outcome> {
        let (now, mut conversions) = (Timestamp::now(), Conversions::new(&self.served.collection));
        loop {
            let current = self.current().await?;
            let old = current.as_ref().map(|current| &current.object);
            let proposed = self.propose(&change, old, now, &conversions).await;
            if conversions.fetch_missing().await? {
                continue;
            }
            if let Some(outcome) = self.attempt(&change, proposed?, current, now).await? {
                return Ok(outcome);
            }
        }
    }

    async fn current(&self) -> Result<Option<Current>> {
        let record = (!self.name.is_empty())
            .then(|| self.cluster.store.get(&self.served.collection.key(self.namespace, self.name)));
        let Some(stored) = record.flatten().map(Object::from) else { return Ok(None) };
        Ok(Some(Current { object: self.served.read(&stored).await?, stored }))
    }

    /// The object that the client wants: pruned, defaulted, with its field owners worked out, and mutated.
    async fn propose(
        &self,
        change: &Change<'_>,
        old: Option<&Value>,
        now: Timestamp,
        versions: &Conversions<'_>,
    ) -> Result<Value> {
        if self.subresource == "scale" {
            let parent = old.ok_or_else(|| self.served.not_found(self.name))?;
            return Box::pin(scale::propose(self, change, parent, now)).await;
        }
        let proposed = change.propose(self, &Form::of(self.served, self.subresource), old, now, versions)?;
        self.mutate(proposed, old).await
    }

    async fn mutate(&self, mut object: Value, old: Option<&Value>) -> Result<Value> {
        admission::mutate(&self.attributes(&object, old), &mut object).await?;
        identity::match_path(self, &mut object)?;
        Ok(object)
    }

    /// Nothing comes back if the race was lost.
    async fn attempt(
        &self,
        change: &Change<'_>,
        mut object: Value,
        current: Option<Current>,
        now: Timestamp,
    ) -> Result<Option<Outcome>> {
        let old = current.as_ref().map(|current| &current.object);
        let write = skeg_kinds::Write {
            old,
            subresource: if self.subresource == "scale" { "" } else { self.subresource },
            user: self.caller.user,
            now,
            allow_privileged: self.cluster.config.allow_privileged,
        };
        let mut transaction = skeg_store::Transaction::default();
        let name = match old {
            Some(old) => identity::carry_over(self, &mut object, old)?,
            None => identity::begin(self, change, &mut object, now, &mut transaction.guards)?,
        };
        self.caller.warn(self.served.rules.remarks(&object, &write));
        self.served.rules.prepare(&mut object, &write);
        if self.served.is(SERVICES) {
            services::allocate(self.cluster, &mut object, old, self.options.dry_run, &mut transaction)?;
        }
        access::check_write(self, change, &object, old)?;
        self.validate(&object, &write)?;
        match old.filter(|_| self.subresource == "scale") {
            Some(old) => Box::pin(scale::admit(self, &object, old, &mut transaction)).await?,
            None => admission::validate(&self.attributes(&object, old), &object, &mut transaction).await?,
        }
        commit::commit(self, object, name, current, transaction).await
    }

    fn validate(&self, object: &Value, write: &skeg_kinds::Write<'_>) -> Result<()> {
        let mut findings = self.served.rules.validate(object, write);
        if self.served.is(RESOURCE_CLAIMS) || self.served.is(CLAIM_TEMPLATES) {
            findings.errors.extend(admin_access_error(object, write).filter(|_| !self.is_in_admin_namespace()));
        }
        let old = write.old.unwrap_or_default();
        findings.errors.extend(admission::check_parameter_access(self.cluster, self.served, write.user, object, old));
        if !findings.errors.is_empty() {
            return Err(Status::invalid(
                &self.served.stored().api.gvk.group,
                object.kind(),
                object.name(),
                &findings.errors,
            ));
        }
        self.caller.warn(findings.warnings);
        Ok(())
    }

    fn is_in_admin_namespace(&self) -> bool {
        let namespaces = self.cluster.registry.known(NAMESPACES);
        let record = self.cluster.store.get(&namespaces.collection.key("", self.namespace));
        record.is_some_and(|record| namespaces.peek(record.bytes()).label(ADMIN_ACCESS_LABEL) == Some("true"))
    }

    fn attributes<'b>(&'b self, object: &Value, old: Option<&'b Value>) -> Attributes<'b> {
        let Self { cluster, served, subresource, namespace, caller, .. } = *self;
        let operation = if old.is_some() { Operation::Update } else { Operation::Create };
        let (name, old, dry_run) = (object.name().into(), old.unwrap_or_default(), self.options.dry_run);
        Attributes { cluster, served, subresource, namespace, name, operation, old, dry_run, caller }
    }

    fn warnings(&self) -> Option<&'a Warnings> {
        self.caller.request.map(|request| &request.warnings)
    }
}
