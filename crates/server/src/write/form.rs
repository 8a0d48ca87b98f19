//! The type that a client sends, and how what it sends is made to fit.

use skeg_codec::Format;
use skeg_core::field::FieldError;
use skeg_core::{GroupVersionKind, Status, Value, split_api_version};
use skeg_kinds::Rules;
use skeg_schema::Schema;

use crate::Result;
use crate::registry::Served;
use crate::request::{FieldValidation, Warnings};

/// A resource's own type, or that of a subresource such as Scale.
pub(crate) struct Form<'a> {
    pub(super) api_version: &'a str,
    pub(super) kind: &'a str,
    pub(super) schema: &'a Schema,
    pub(super) reset_fields: &'a [&'a str],
    rules: Option<&'a dyn Rules>,
    custom: Option<&'a Served>,
}

/// What is wrong with an object that does not fit its form.
pub(super) enum Misfit {
    /// It cannot be read as the form's type.
    Unreadable(String),
    Refused(Status),
}

impl<'a> Form<'a> {
    pub(super) fn of(served: &'a Served, subresource: &str) -> Self {
        Self {
            api_version: served.api_version(),
            kind: &served.api.gvk.kind,
            schema: &served.schema,
            reset_fields: served.rules.reset_fields(subresource),
            rules: Some(&*served.rules),
            custom: served.is_custom().then_some(served),
        }
    }

    /// A built-in type that is sent and never stored.
    pub(crate) fn transient(api_version: &'a str, kind: &'a str, schema: &'a Schema) -> Self {
        Self { api_version, kind, schema, reset_fields: &[], rules: None, custom: None }
    }

    /// Reads a whole object from a request's body.
    pub(crate) fn decode(
        &self,
        body: &[u8],
        format: Format,
        validation: FieldValidation,
        warnings: Option<&Warnings>,
    ) -> Result<Value> {
        let decoded = skeg_codec::decode_request(body, format, self.schema).map_err(|error| self.unreadable(&error))?;
        self.accept(decoded.value, decoded.duplicates, validation, warnings).map_err(|misfit| match misfit {
            Misfit::Unreadable(why) => self.unreadable(&why),
            Misfit::Refused(status) => status,
        })
    }

    fn unreadable(&self, why: &dyn std::fmt::Display) -> Status {
        let (kind, (_, version)) = (self.kind, split_api_version(self.api_version));
        Status::bad_request(format!("{kind} in version {version:?} cannot be handled as a {kind}: {why}"))
    }

    /// Prunes and defaults `object`. `complaints` are the duplicate fields that decoding found.
    pub(super) fn accept(
        &self,
        mut object: Value,
        mut complaints: Vec<String>,
        validation: FieldValidation,
        warnings: Option<&Warnings>,
    ) -> Result<Value, Misfit> {
        self.check_type(&mut object, warnings)?;
        if self.custom.is_none()
            && let Some(Value::List(entries)) = object.at_mut("metadata.managedFields")
            && entries.is_empty()
        {
            // An empty list clears the entries, as one empty entry does, but would be pruned.
            entries.push(skeg_core::map! {});
        }
        let unknown =
            skeg_schema::conform(&mut object, self.schema).map_err(|error| Misfit::Unreadable(error.to_string()))?;
        complaints.extend(unknown.iter().map(|path| format!("unknown field {path:?}")));
        complain(complaints, validation, warnings).map_err(Misfit::Unreadable)?;
        self.rules.inspect(|rules| rules.default(&mut object));
        Ok(object)
    }

    /// Prunes and defaults what server-side apply has merged.
    pub(super) fn accept_applied(&self, mut object: Value) -> Result<Value> {
        skeg_schema::conform_applied(&mut object, self.schema)
            .map_err(|error| Status::bad_request(error.to_string()))?;
        self.rules.inspect(|rules| rules.default(&mut object));
        Ok(object)
    }

    fn check_type(&self, object: &mut Value, warnings: Option<&Warnings>) -> Result<(), Misfit> {
        if object.as_map().is_none() && !object.is_null() {
            return Err(Misfit::Unreadable(format!("expected an object, got {}", object.type_name())));
        }
        if let Some(served) = self.custom {
            return self.check_custom_type(served, object, warnings);
        }
        for (field, expected) in [("apiVersion", self.api_version), ("kind", self.kind)] {
            match &object[field] {
                given if *given == expected => {}
                given if given.is_null() || *given == "" => object.set(field, expected),
                // The one type that is still taken in a version that is no longer served.
                given if *given == "policy/v1beta1" && (field, self.kind) == ("apiVersion", "Eviction") => {
                    object.set(field, expected);
                }
                given => return Err(Misfit::Unreadable(format!("its {field} is {given}, not {expected:?}"))),
            }
        }
        Ok(())
    }

    fn check_custom_type(&self, served: &Served, object: &Value, warnings: Option<&Warnings>) -> Result<(), Misfit> {
        let (api_version, kind) = (object.api_version(), object.kind());
        if kind.is_empty() || api_version.is_empty() {
            let missing = if kind.is_empty() { "Kind" } else { "apiVersion" };
            return Err(Misfit::Unreadable(format!("Object '{missing}' is missing")));
        }
        if api_version != self.api_version {
            if served.collection.version(api_version).is_none() {
                let content =
                    object.members().keys().filter(|key| !matches!(key.as_str(), "apiVersion" | "kind" | "metadata"));
                warnings.inspect(|warnings| warnings.add(content.map(|key| format!("unknown field {key:?}"))));
            }
            let expected = self.api_version;
            let message = format!(
                "the API version in the data ({api_version}) does not match the expected API version ({expected})"
            );
            return Err(Misfit::Refused(Status::bad_request(message)));
        }
        if kind != self.kind {
            let error = FieldError::invalid("kind", kind, format!("must be {}", self.kind));
            return Err(Misfit::Refused(Status::invalid(&served.api.gvk.group, kind, object.name(), &[error])));
        }
        Ok(())
    }

    /// An applied configuration has to say what it is.
    pub(super) fn check_applied_type(&self, config: &Value) -> Result<()> {
        if config.api_version() == self.api_version && config.kind() == self.kind {
            return Ok(());
        }
        let GroupVersionKind { group, version, kind } = GroupVersionKind::new(config.api_version(), config.kind());
        Err(Status::bad_request(format!("invalid object type: {group}/{version}, Kind={kind}")))
    }
}

/// Deals with unknown and duplicate fields as the client asked.
pub(super) fn complain(
    complaints: Vec<String>,
    validation: FieldValidation,
    warnings: Option<&Warnings>,
) -> Result<(), String> {
    match validation {
        _ if complaints.is_empty() => {}
        FieldValidation::Ignore => {}
        FieldValidation::Warn => drop(warnings.inspect(|warnings| warnings.add(complaints))),
        FieldValidation::Strict => return Err(format!("strict decoding error: {}", complaints.join(", "))),
    }
    Ok(())
}
