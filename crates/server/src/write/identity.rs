//! The metadata that the server owns: name, namespace, uid, timestamps and `resourceVersion`.

use std::collections::HashSet;

use skeg_core::field::FieldError;
use skeg_core::time::{self, Timestamp};
use skeg_core::{Status, Str, Value};
use skeg_store::{Guard, Record};

use super::{Change, Write};
use crate::Result;
use crate::registry::DEFINITIONS;

/// Without vowels, so that no word is spelt by chance.
const NAME_LETTERS: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
const SUFFIX: usize = 5;
const MAX_GENERATED_NAME: usize = 63;

/// Where an object's name came from, which decides what a clash means.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Naming {
    /// From the body of a create: a clash is the client's mistake.
    Chosen,
    /// From `generateName` or the path: a clash is a lost race.
    Retried,
}

/// Makes the object's namespace that of the path, or refuses it.
pub(crate) fn match_namespace(namespace: &str, object: &mut Value) -> Result<()> {
    if namespace.is_empty() {
        object.remove("metadata.namespace");
    } else if object.namespace().is_empty() {
        object.set("metadata.namespace", namespace);
    } else if object.namespace() != namespace {
        return Err(Status::bad_request(
            "the namespace of the provided object does not match the namespace sent on the request",
        ));
    }
    Ok(())
}

/// Makes the object's name and namespace those of the path, or refuses it.
pub(super) fn match_path(write: &Write<'_>, object: &mut Value) -> Result<()> {
    match_namespace(write.namespace, object)?;
    match (object.name(), write.name) {
        (given, wanted) if wanted.is_empty() || given == wanted => Ok(()),
        ("", wanted) => {
            Err(format!("the name of the object ({wanted} based on URL) was undeterminable: name must be provided"))
        }
        (given, wanted) => {
            Err(format!("the name of the object ({given}) does not match the name on the URL ({wanted})"))
        }
    }
    .map_err(Status::bad_request)
}

/// A replacement's uid is a precondition, and only some kinds are created by replacing nothing.
pub(super) fn check_replaceable(write: &Write<'_>, object: &Value, old: Option<&Value>) -> Result<()> {
    let missing = || Err(write.served.not_found(write.name));
    if old.is_none() && !write.served.policy.create_on_update {
        return missing();
    }
    let (expected, actual) = (object.uid(), old.map_or("", Value::uid));
    if !expected.is_empty() && expected != actual {
        let why = format!("Precondition failed: UID in precondition: {expected}, UID in object meta: {actual}");
        return Err(write.served.conflict(write.name, why));
    }
    if old.is_none() && !write.subresource.is_empty() {
        return missing();
    }
    Ok(())
}

/// Drops what only the server may say of a new object, so that no manager owns it and no webhook believes it.
pub(super) fn disclaim(object: &mut Value) {
    let server_only = ["creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "selfLink", "uid"];
    object.make_at("metadata").make_map().retain(|key, _| !server_only.contains(&key.as_str()));
}

/// Gives a new object its identity, and adds the guard that keeps its CRD in place.
pub(super) fn begin(
    write: &Write<'_>,
    change: &Change<'_>,
    object: &mut Value,
    now: Timestamp,
    guards: &mut Vec<Guard>,
) -> Result<Naming> {
    guards.extend(hold_definition(write, object)?);
    let (is_create, is_generated) = (matches!(change, Change::Create(_)), object.name().is_empty());
    disclaim(object);
    let metadata = object.make_at("metadata");
    if let Some(prefix) = metadata["generateName"].as_str().filter(|_| is_generated) {
        metadata.set("name", generate_name(prefix));
    }
    metadata.set("uid", &*uuid::Uuid::new_v4().hyphenated().encode_lower(&mut uuid::Uuid::encode_buffer()));
    metadata.set("creationTimestamp", time::format(now));
    if !is_create {
        metadata.remove("resourceVersion");
    }
    drop_repeated_owners(write, metadata);
    Ok(if is_create && !is_generated { Naming::Chosen } else { Naming::Retried })
}

/// Checks an update's `resourceVersion`, and keeps what a client cannot change.
pub(super) fn carry_over(write: &Write<'_>, object: &mut Value, old: &Value) -> Result<Naming> {
    let api = &write.served.api;
    match object.resource_version() {
        "" | "0" if write.served.policy.update_needs_version => {
            let error = FieldError::invalid("metadata.resourceVersion", 0, "must be specified for an update");
            return Err(Status::invalid(&api.gvk.group, &api.plural, write.name, &[error]));
        }
        "" | "0" => {}
        given if given == old.resource_version() => {}
        _ => {
            let why = "the object has been modified; please apply your changes to the latest version and try again";
            return Err(write.served.conflict(write.name, why));
        }
    }
    let (metadata, old) = (object.make_at("metadata"), old.metadata());
    for always in ["resourceVersion", "generation", "creationTimestamp", "selfLink"] {
        metadata.set(always, &old[always]);
    }
    if !old["deletionTimestamp"].is_null() {
        metadata.set("deletionTimestamp", &old["deletionTimestamp"]);
    }
    for unless_given in ["uid", "deletionGracePeriodSeconds"] {
        if metadata[unless_given].is_null() {
            metadata.set(unless_given, &old[unless_given]);
        }
    }
    drop_repeated_owners(write, metadata);
    Ok(Naming::Retried)
}

pub(crate) fn generate_name(prefix: &str) -> Str {
    let suffix = std::iter::repeat_with(|| char::from(NAME_LETTERS[fastrand::usize(..NAME_LETTERS.len())]));
    prefix[..prefix.floor_char_boundary(MAX_GENERATED_NAME - SUFFIX)].chars().chain(suffix.take(SUFFIX)).collect()
}

fn drop_repeated_owners(write: &Write<'_>, metadata: &mut Value) {
    let Some(owners) =
        metadata.get_mut("ownerReferences").and_then(Value::as_list_mut).filter(|owners| owners.len() > 1)
    else {
        return;
    };
    let mut seen = HashSet::new();
    let repeated = Vec::from_iter(owners.extract_if(.., |owner| !seen.insert(owner.clone())));
    if !repeated.is_empty() {
        let uids = Vec::from_iter(repeated.iter().map(|owner| owner["uid"].text())).join(", ");
        write.caller.warn([format!(
            ".metadata.ownerReferences contains duplicate entries; API server dedups owner references in 1.20+, and may \
             reject such requests as early as 1.24; please fix your requests; duplicate UID(s) observed: {uids}"
        )]);
    }
}

fn hold_definition(write: &Write<'_>, object: &Value) -> Result<Option<Guard>> {
    let Some(definition) = &write.served.collection.definition else { return Ok(None) };
    let definitions = write.cluster.registry.known(DEFINITIONS);
    let key = definitions.collection.key("", &definition.name);
    let is_live = |record: &Record| {
        !definitions.is_terminating(record.bytes())
            && definitions.peek(record.bytes()).scalar("metadata.uid").as_ref() == Some(&definition.uid)
    };
    let Some(record) = write.cluster.store.get(&key).filter(is_live) else {
        let why = "create not allowed while custom resource definition is terminating";
        return Err(write.attributes(object, None).forbidden(object, why));
    };
    Ok(Some(Guard::At(key, record.revision())))
}
