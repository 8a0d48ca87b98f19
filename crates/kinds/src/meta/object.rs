//! The rules of `ObjectMeta`.

use std::sync::LazyLock;

use skeg_core::field::{Findings, Path};
use skeg_core::names::{self, Format};
use skeg_core::{Value, split_api_version};
use skeg_schema::{ANY, Schema, builtin};

use crate::engine::{Cursor, Seen, Walk};

const STANDARD_FINALIZERS: [&str; 3] = ["kubernetes", "orphan", "foregroundDeletion"];

/// How the rules of metadata differ between kinds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Naming {
    /// The format of an object's name.
    pub(crate) name: Format,
    /// Whether an object has a namespace.
    pub(crate) namespaced: bool,
    /// What a finalizer without a domain draws.
    pub(crate) finalizers: Finalizers,
}

/// What a finalizer without a domain, such as `cleanup`, draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Finalizers {
    /// An error.
    Qualified,
    /// A warning when it is added, as for custom resources.
    Warned,
    /// Nothing.
    Any,
}

/// Checks the metadata of `object`, which lies at `path`. With an `old` object, it also checks what has changed.
pub(crate) fn validate_metadata(object: &Value, old: Option<&Value>, path: Path<'_>, naming: Naming) -> Findings {
    static SCHEMA: LazyLock<Schema> =
        LazyLock::new(|| builtin::kind("meta.k8s.io/v1", "PartialObjectMetadata").unwrap_or(ANY.clone()));
    Walk::new(&SCHEMA, old).run(object, path, |object| check_metadata(&object.get("metadata"), naming))
}

pub(crate) fn check_metadata(metadata: &Cursor<'_>, naming: Naming) {
    check_name(metadata, if metadata.is_update() { names::path_segment } else { naming.name });
    let namespace = metadata.get("namespace");
    if !naming.namespaced {
        namespace.forbid("not allowed on this type");
    } else if namespace.require("") {
        namespace.form(names::dns_label);
    }
    metadata.get("generation").non_negative();
    metadata.get("labels").labels();
    metadata.get("annotations").annotations();
    check_owners(&metadata.get("ownerReferences"));
    check_finalizers(&metadata.get("finalizers"), naming.finalizers);
    metadata.get("managedFields").items().for_each(|entry| check_manager(&entry));
    if metadata.is_update() {
        check_update(metadata);
    }
}

/// These kinds hold `generateName` to the format of names on an update too.
pub(crate) fn recheck_prefix(metadata: &Cursor<'_>, kind: &str, format: Format) {
    const KINDS: &str = "CSINode CSIStorageCapacity ConfigMap ControllerRevision DeviceClass EndpointSlice Endpoints \
        IPAddress Ingress IngressClass Job LimitRange MutatingWebhookConfiguration Namespace NetworkPolicy Node \
        PersistentVolume PersistentVolumeClaim Pod ReplicationController ResourceClaim ResourceClaimTemplate \
        RuntimeClass Secret ServiceAccount StorageClass ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding \
        ValidatingWebhookConfiguration VolumeAttachment VolumeAttributesClass";
    let prefix = metadata.get("generateName");
    if prefix.is_set() && prefix.changed() && KINDS.split(' ').any(|listed| listed == kind) {
        prefix.form_of_prefix(format);
    }
}

/// The metadata of a template that has only labels and annotations to pass on.
pub(crate) fn check_template_metadata(metadata: &Cursor<'_>) {
    metadata.get("annotations").annotations();
    metadata.get("labels").labels();
    for field in metadata.value().members().keys().filter(|field| *field != "labels" && *field != "annotations") {
        metadata.get(field).forbid("cannot be set");
    }
}

fn check_name(metadata: &Cursor<'_>, format: Format) {
    let prefix = metadata.get("generateName");
    if prefix.is_set() {
        prefix.form_of_prefix(format);
    }
    let name = metadata.get("name");
    if name.require("name or generateName is required") {
        name.form(format);
    }
}

fn check_owners(owners: &Cursor<'_>) {
    let mut controller = None;
    for owner in owners.items() {
        let owner = owner.named("");
        let (group, version) = split_api_version(owner.at("apiVersion").text());
        owner.get("apiVersion").ensure(!version.is_empty() && !version.contains('/'), "version must not be empty");
        for field in ["kind", "name", "uid"] {
            owner.get(field).ensure(!owner.at(field).is_zero(), "must not be empty");
        }
        let (kind, name) = (owner.at("kind").text(), owner.at("name").text());
        owner
            .ensure((group, version, kind) != ("", "v1", "Event"), "/v1, Kind=Event is disallowed from being an owner");
        if owner.at("controller").is_true() {
            match controller {
                None => controller = Some((kind, name)),
                Some((first_kind, first_name)) => owners.invalid(format!(
                    "Only one reference can have Controller set to true. \
                     Found \"true\" in references for {first_kind}/{first_name} and {kind}/{name}"
                )),
            }
        }
    }
}

fn lacks_domain(finalizer: &Cursor<'_>) -> bool {
    !finalizer.text().contains('/') && !finalizer.is_any(&STANDARD_FINALIZERS)
}

pub(crate) fn check_finalizer_domain(finalizer: &Cursor<'_>) {
    finalizer.ensure(!lacks_domain(finalizer), "name is neither a standard finalizer name nor is it fully qualified");
}

fn check_finalizers(finalizers: &Cursor<'_>, policy: Finalizers) {
    if finalizers.is_zero() {
        return;
    }
    finalizers.items().for_each(|finalizer| finalizer.named("").form(names::qualified_name));
    let has = |name: &str| finalizers.items().any(|finalizer| finalizer.is(name));
    let both = has("orphan") && has("foregroundDeletion");
    finalizers.ensure(!both, "finalizer orphan and foregroundDeletion cannot be both set");

    let old: Seen<_> = finalizers.old().value().items().iter().map(Value::text).collect();
    for bare in finalizers.items().filter(lacks_domain) {
        match policy {
            Finalizers::Qualified => check_finalizer_domain(&bare),
            Finalizers::Warned if !old.contains(&bare.text()) => {
                let path = if bare.text().contains('.') { " including a path (/)" } else { "" };
                finalizers.warn(format_args!(
                    "{:?}: prefer a domain-qualified finalizer name{path} \
                     to avoid accidental conflicts with other finalizer writers",
                    bare.text()
                ));
            }
            _ => {}
        }
    }
}

fn check_manager(entry: &Cursor<'_>) {
    let (operation, fields_type, manager) = (entry.get("operation"), entry.get("fieldsType"), entry.get("manager"));
    operation.ensure(operation.is_any(&["Apply", "Update"]), "must be `Apply` or `Update`");
    fields_type.ensure(fields_type.is_any(&["", "FieldsV1"]), "must be `FieldsV1`");
    manager.max_bytes(128);
    for (index, character) in manager.text().char_indices().filter(|(_, character)| character.is_control()) {
        manager.invalid(format!("invalid character U+{:04X} (at position {index})", u32::from(character)));
    }
    entry.get("subresource").max_bytes(256);
}

fn check_update(metadata: &Cursor<'_>) {
    if metadata.get("deletionTimestamp").old().is_set() {
        let finalizers = metadata.get("finalizers");
        let old: Seen<_> = finalizers.old().value().items().iter().map(Value::text).collect();
        let mut added: Vec<_> = finalizers.items().map(|name| name.text()).filter(|name| !old.contains(name)).collect();
        added.sort_unstable();
        added.dedup();
        if !added.is_empty() {
            let added: Vec<_> = added.iter().map(|name| format!("{name:?}")).collect();
            finalizers.forbidden(format!(
                "no new finalizers can be added if the object is being deleted, found new finalizers []string{{{}}}",
                added.join(", ")
            ));
        }
    }
    let generation = metadata.get("generation");
    generation.ensure(generation.int() >= generation.old().int(), "must not be decremented");
    for field in ["name", "namespace", "uid", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"] {
        metadata.get(field).immutable();
    }
}
