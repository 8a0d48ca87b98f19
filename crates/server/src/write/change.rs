//! How each verb makes the proposed object from the current one.

use skeg_codec::{Decoded, Format};
use skeg_core::field::FieldError;
use skeg_core::time::Timestamp;
use skeg_core::{MAX_DEPTH, Status, Value};
use skeg_merge::{Tracker, Versions};
use skeg_schema::ANY;

use super::form::{Misfit, complain};
use super::{Form, Write, identity};
use crate::Result;
use crate::request::FieldValidation;

/// Bodies stay encoded: an attempt consumes its tree, and a second attempt is too rare to keep a copy for.
pub(crate) enum Change<'a> {
    Create(Source<'a>),
    Replace(Source<'a>),
    Patch(PatchStyle, &'a [u8]),
    Apply(&'a [u8]),
    /// The server's own edit of the current object.
    Edit(&'a (dyn Fn(&mut Value) -> Result<()> + Sync)),
}

/// A whole object.
pub(crate) enum Source<'a> {
    Body(&'a [u8], Format),
    Own(&'a Value),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PatchStyle {
    Json,
    Merge,
    Strategic,
}

impl Change<'_> {
    pub(super) fn propose(
        &self,
        write: &Write<'_>,
        form: &Form<'_>,
        old: Option<&Value>,
        now: Timestamp,
        versions: &dyn Versions,
    ) -> Result<Value> {
        let tracker = Tracker {
            schema: form.schema,
            api_version: form.api_version,
            manager: &write.options.manager,
            subresource: write.subresource,
            reset_fields: form.reset_fields,
            now,
            versions,
        };
        let existing = || old.ok_or_else(|| write.served.not_found(write.name));
        let mut object = match self {
            Self::Create(source) | Self::Replace(source) => source.read(write, form)?,
            Self::Patch(style, body) => patched(write, form, *style, body, existing)?,
            Self::Apply(body) => applied(write, form, &tracker, body, old)?,
            Self::Edit(edit) => {
                let mut object = existing()?.clone();
                edit(&mut object)?;
                own(form, object)?
            }
        };
        identity::match_path(write, &mut object)?;
        match self {
            Self::Create(_) => identity::disclaim(&mut object),
            Self::Replace(_) => identity::check_replaceable(write, &object, old)?,
            _ => {}
        }
        if !matches!(self, Self::Apply(_)) {
            tracker.update(old, &mut object)?;
        }
        // Field ownership mirrors the object from inside its metadata, and so lies deeper than anything sent.
        if object.depth() > MAX_DEPTH {
            return Err(Status::bad_request(format!(
                "with its managedFields, the object nests deeper than {MAX_DEPTH} levels"
            )));
        }
        Ok(object)
    }
}

impl Source<'_> {
    fn read(&self, write: &Write<'_>, form: &Form<'_>) -> Result<Value> {
        match self {
            Self::Body(body, format) => form.decode(body, *format, write.options.validation, write.warnings()),
            Self::Own(object) => own(form, (*object).clone()),
        }
    }
}

fn own(form: &Form<'_>, object: Value) -> Result<Value> {
    form.accept(object, Vec::new(), FieldValidation::Ignore, None).map_err(|misfit| misfit.or(Status::internal))
}

fn patched<'a>(
    write: &Write<'_>,
    form: &Form<'_>,
    style: PatchStyle,
    body: &[u8],
    existing: impl Fn() -> Result<&'a Value>,
) -> Result<Value> {
    let mut object = existing()?.clone();
    let Decoded { value: patch, duplicates: mut complaints } = skeg_codec::decode_request(body, Format::Json, &ANY)
        .map_err(|error| Status::bad_request(format!("error decoding patch: {error}")))?;
    match style {
        PatchStyle::Json => {
            skeg_merge::json_patch(&mut object, &patch)?;
            complaints.extend(skeg_merge::unknown_in_json_patch(&patch).map(|path| format!("unknown field {path:?}")));
            complaints.iter_mut().for_each(|complaint| complaint.insert_str(0, "json patch "));
        }
        PatchStyle::Merge => skeg_merge::merge_patch(&mut object, &patch)?,
        PatchStyle::Strategic => skeg_merge::strategic_merge(&mut object, &patch, form.schema)?,
    }
    // Kubernetes quotes the patched object here, which would show a Secret to someone who may only patch it.
    let invalid = |why| Status::invalid("", "", "", &[FieldError::invalid("patch", "", why)]);
    form.accept(object, complaints, write.options.validation, write.warnings()).map_err(|misfit| misfit.or(invalid))
}

fn applied(
    write: &Write<'_>,
    form: &Form<'_>,
    tracker: &Tracker<'_>,
    body: &[u8],
    old: Option<&Value>,
) -> Result<Value> {
    let unreadable = |why: String| Status::bad_request(format!("error decoding YAML: {why}"));
    let Decoded { value: config, duplicates } =
        skeg_codec::decode_request(body, Format::Yaml, &ANY).map_err(|error| unreadable(error.to_string()))?;
    complain(duplicates, write.options.validation, write.warnings()).map_err(unreadable)?;
    if old.is_none() && !write.subresource.is_empty() {
        return Err(write.served.not_found(write.name));
    }
    form.check_applied_type(&config)?;
    let object = tracker.apply(old, config, write.options.force)?;
    if old.is_none() && !object.uid().is_empty() {
        let why = format!(
            "uid mismatch: the provided object specified uid {}, and no existing object was found",
            object.uid()
        );
        return Err(write.served.conflict(write.name, why));
    }
    form.accept_applied(object)
}

impl Misfit {
    fn or(self, unreadable: impl FnOnce(String) -> Status) -> Status {
        match self {
            Self::Unreadable(why) => unreadable(why),
            Self::Refused(status) => status,
        }
    }
}
