//! Bytes to objects and back, with the server's own readers and writers.

use std::borrow::Cow;

use skeg_codec::{Format, Manifest, ManifestError, Origin, json, negotiate, protobuf};
use skeg_core::{Str, Value, split_api_version};
use skeg_schema::ANY;

use crate::{Error, Object, Scheme};

/// Decodes and encodes the types of a [`Scheme`].
///
/// ```
/// # let scheme = skeg_scheme::Scheme::builder().builtins().build()?;
/// let object = scheme.codecs().decode(r#"{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}}"#)?;
/// let yaml = scheme.codecs().media_type("application/yaml")?.encode(&object)?;
/// assert_eq!(yaml, b"apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Codecs {
    scheme: Scheme,
    format: Option<Format>,
    pretty: bool,
    strict: bool,
    api_versions: Vec<Str>,
}

impl Codecs {
    pub(crate) fn new(scheme: Scheme) -> Self {
        Self { scheme, format: None, pretty: false, strict: false, api_versions: Vec::new() }
    }

    /// Reads and writes only this format.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Reads and writes the format that a `Content-Type` names, or the best that an `Accept` does.
    /// `application/json;pretty=1` is indented.
    pub fn media_type(self, media_type: &str) -> Result<Self, Error> {
        let accepted = negotiate(Some(media_type), |accepted| accepted.view == Default::default());
        let accepted = accepted.ok_or_else(|| Error::MediaType(media_type.into()))?;
        Ok(Self { pretty: self.pretty || accepted.pretty, ..self.format(accepted.format) })
    }

    /// Indents JSON.
    pub fn pretty(self) -> Self {
        Self { pretty: true, ..self }
    }

    /// Refuses unknown and repeated fields, which are otherwise left out.
    pub fn strict(self) -> Self {
        Self { strict: true, ..self }
    }

    /// Converts the objects of one group, on their way in and out, to an `apiVersion` such as `example.com/v2`.
    /// Call it once for each group.
    pub fn version(mut self, api_version: &str) -> Self {
        self.api_versions.push(api_version.into());
        self
    }

    /// Reads exactly one object, with its defaults.
    pub fn decode(&self, bytes: impl AsRef<[u8]>) -> Result<Object, Error> {
        let [object] = <[_; 1]>::try_from(self.decode_all(bytes)?).map_err(|all| Error::NotOne(all.len()))?;
        Ok(object)
    }

    /// Reads every object, with its defaults: each document of a manifest, and each item of a `List`.
    pub fn decode_all(&self, bytes: impl AsRef<[u8]>) -> Result<Vec<Object>, Error> {
        Ok(self.read_all(bytes.as_ref())?)
    }

    /// Writes an object. Only built-in kinds have protobuf.
    pub fn encode(&self, object: &Object) -> Result<Vec<u8>, Error> {
        let object = self.versioned(Cow::Borrowed(object))?;
        let (value, mut out) = (object.as_value(), Vec::new());
        match self.format.unwrap_or_default() {
            Format::Protobuf => {
                let id =
                    object.registration().builtin.ok_or_else(|| Error::invalid("", protobuf::WireError::NotBuiltin))?;
                return protobuf::to_vec(value, id).map_err(|error| Error::invalid(error.field(), error.problem()));
            }
            Format::Json if self.pretty => {
                let mut compact = Vec::new();
                json::write(value, &mut compact);
                json::prettify(&compact, &mut out);
            }
            format => skeg_codec::encode(value, format, &ANY, &mut out),
        }
        Ok(out)
    }

    /// Writes a manifest: YAML documents, or JSON objects that each begin a line. Protobuf holds only one object.
    pub fn encode_all<'a>(&self, objects: impl IntoIterator<Item = &'a Object>) -> Result<Vec<u8>, Error> {
        let each = objects.into_iter().map(|object| self.encode(object)).collect::<Result<Vec<_>, _>>()?;
        match self.format.unwrap_or_default() {
            Format::Protobuf if each.len() != 1 => Err(Error::NotOne(each.len())),
            Format::Yaml => Ok(each.join(&b"---\n"[..])),
            Format::Json | Format::Protobuf => Ok(each.join(&b'\n')),
        }
    }

    fn read_all(&self, bytes: &[u8]) -> Result<Vec<Object>, ManifestError> {
        match (self.format, Format::recognize(bytes)) {
            (None, _) | (Some(Format::Yaml), Format::Json) => {}
            (Some(wanted), found) if wanted == found => {}
            (Some(wanted), _) => {
                let problem = format!("the data is not {}", wanted.media_type());
                return Err(ManifestError { document: 1, line: 1, field: String::new(), problem });
            }
        }
        let manifest = Manifest::read(bytes)?;
        if let Some(repeat) = manifest.repeated_key().filter(|_| self.strict) {
            return Err(repeat.clone());
        }
        manifest.into_iter().map(|(value, origin)| self.read(value).map_err(|error| locate(error, &origin))).collect()
    }

    fn read(&self, mut value: Value) -> Result<Object, Error> {
        let registration = self.scheme.find_for(&value)?;
        if let Some(unknown) = registration.settle(&mut value)?.filter(|_| self.strict) {
            return Err(Error::invalid(unknown, "unknown field"));
        }
        self.versioned(Cow::Owned(Object::new(&self.scheme, registration, value))).map(Cow::into_owned)
    }

    fn versioned<'a>(&self, object: Cow<'a, Object>) -> Result<Cow<'a, Object>, Error> {
        let gvk = object.gvk();
        match self.api_versions.iter().rfind(|wanted| split_api_version(wanted).0 == gvk.group) {
            Some(wanted) if *wanted != gvk.api_version() => object.to_version(wanted).map(Cow::Owned),
            _ => Ok(object),
        }
    }
}

fn locate(error: Error, origin: &Origin) -> ManifestError {
    match error {
        Error::Invalid { field, problem } => origin.error(&field, problem),
        Error::NotRegistered(_) => origin.error("kind", error),
        _ => origin.error("", error),
    }
}
