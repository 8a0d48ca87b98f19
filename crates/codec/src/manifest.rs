//! Files of objects, as `kubectl apply -f` takes them.

use std::fmt::{self, Display};
use std::sync::Arc;

use serde::de::IgnoredAny;
use skeg_core::Value;
use skeg_schema::ANY;

use crate::{DecodeError, Decoded, Format, protobuf, yaml};

const NO_COMMENTS: &str = "JSON has no comments: remove this one, or use YAML";

/// The objects of a file, in order: YAML documents, JSON values or one protobuf message, with each `List` replaced by its items.
///
/// ```
/// let text = "apiVersion: v1\nkind: Namespace\n---\n# Nothing here.\n---\napiVersion: v1\nkind: Pod";
/// let objects = skeg_codec::Manifest::read(text.as_bytes())?.into_objects();
/// assert_eq!(Vec::from_iter(objects.iter().map(|object| object.kind())), ["Namespace", "Pod"]);
/// # Ok::<(), skeg_codec::ManifestError>(())
/// ```
#[derive(Default)]
pub struct Manifest {
    objects: Vec<(Value, Origin)>,
    repeated_key: Option<ManifestError>,
}

/// Where an object is in its file.
#[derive(Clone)]
pub struct Origin {
    file: Arc<str>,
    document: usize,
    /// The byte and the line at which the document begins.
    start: (usize, usize),
    /// Such as `items[2]`, in a `List`.
    item: String,
}

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("document {document}, line {line}: {field}{}{problem}", if field.is_empty() { "" } else { ": " })]
pub struct ManifestError {
    /// Counted from 1, without the empty ones.
    pub document: usize,
    /// Counted from 1, at the start of the file.
    pub line: usize,
    /// Such as `spec.ports[0].port`, or empty for the whole document.
    pub field: String,
    /// What is wrong there.
    pub problem: String,
}

/// The documents that are not empty, each with the byte and the line at which it begins, up to the first error.
type Documents = (Vec<((usize, usize), Decoded)>, Option<(usize, String)>);

impl Manifest {
    /// Reads UTF-8, or UTF-16 with a byte order mark. Every object has an `apiVersion` and a `kind`.
    pub fn read(bytes: &[u8]) -> Result<Self, ManifestError> {
        if Format::recognize(bytes) == Format::Protobuf {
            let origin = Origin { file: "".into(), document: 1, start: (0, 1), item: String::new() };
            let mut manifest = Self::default();
            manifest.add(protobuf::read_any(bytes).map_err(|error| origin.error("", error))?, origin)?;
            return Ok(manifest);
        }
        let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
        let (documents, failure) = match text.find(char::REPLACEMENT_CHARACTER).filter(|_| malformed) {
            Some(at) => {
                let problem = format!("invalid {}: save the file as UTF-8", encoding.name());
                let (mut before, _) = split(&text[..at]);
                before.pop();
                (before, Some((1 + breaks(&text[..at]), problem)))
            }
            None => split(&text),
        };
        if let Some((line, problem)) = failure {
            return Err(ManifestError { document: documents.len() + 1, line, field: String::new(), problem });
        }
        let (file, mut manifest) = (Arc::<str>::from(text), Self::default());
        for (document, (start, decoded)) in (1..).zip(documents) {
            let origin = Origin { file: file.clone(), document, start, item: String::new() };
            if manifest.repeated_key.is_none() && !decoded.duplicates.is_empty() {
                manifest.repeated_key = origin.repeated_key();
            }
            manifest.add(decoded.value, origin)?;
        }
        Ok(manifest)
    }

    /// The first key that a map has twice, for a strict reader to refuse. The object has its last value.
    pub fn repeated_key(&self) -> Option<&ManifestError> {
        self.repeated_key.as_ref()
    }

    /// The objects, without their origins.
    pub fn into_objects(self) -> Vec<Value> {
        self.into_iter().map(|(object, _)| object).collect()
    }

    fn add(&mut self, mut object: Value, origin: Origin) -> Result<(), ManifestError> {
        if object.as_map().is_none() {
            return Err(origin.error("", format_args!("expected an object, found {}", object.type_name())));
        }
        if let Some(field) = ["apiVersion", "kind"].into_iter().find(|field| object[field].text().is_empty()) {
            return Err(origin.error(field, "Required value: every object must have it, as a string"));
        }
        let is_list = object.kind() == "List" || object.kind().ends_with("List") && object.get("items").is_some();
        if !is_list {
            self.objects.push((object, origin));
            return Ok(());
        }
        let items = match object.remove("items").unwrap_or_default() {
            Value::List(items) => items,
            Value::Null => Vec::new(),
            other => return Err(origin.error("items", format_args!("expected a list, found {}", other.type_name()))),
        };
        let item_kind = object.kind().strip_suffix("List").filter(|kind| !kind.is_empty());
        for (index, mut item) in items.into_iter().enumerate() {
            // Servers leave the type out of the items of a `PodList`.
            if let (Some(kind), Some(_)) = (item_kind, item.as_map()) {
                item.set_default("apiVersion", object.api_version());
                item.set_default("kind", kind);
            }
            self.add(item, Origin { item: origin.path(&format!("items[{index}]")), ..origin.clone() })?;
        }
        Ok(())
    }
}

impl IntoIterator for Manifest {
    type Item = (Value, Origin);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.objects.into_iter()
    }
}

/// Objects may be Secrets, so only their places are shown.
impl fmt::Debug for Manifest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.objects.iter().map(|(_, origin)| origin)).finish()
    }
}

impl Origin {
    /// An error at a field of the object, such as `spec.replicas`, or at the object itself if `field` is empty.
    pub fn error(&self, field: &str, problem: impl Display) -> ManifestError {
        let field = self.path(field);
        self.error_at(yaml::line_of(self.text(), &field).unwrap_or(1), field, problem)
    }

    fn repeated_key(&self) -> Option<ManifestError> {
        yaml::first_repeated_key(self.text()).map(|(field, line)| self.error_at(line, field, "duplicate field"))
    }

    fn error_at(&self, line_within: usize, field: String, problem: impl Display) -> ManifestError {
        let line = self.start.1 + line_within - 1;
        ManifestError { document: self.document, line, field, problem: problem.to_string() }
    }

    fn text(&self) -> &str {
        &self.file[self.start.0..]
    }

    fn path(&self, field: &str) -> String {
        [self.item.as_str(), if self.item.is_empty() || field.is_empty() { "" } else { "." }, field].concat()
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { document, start: (_, line), item, .. } = self;
        f.debug_struct("Origin").field("document", document).field("line", line).field("item", item).finish()
    }
}

/// What begins like JSON may still be YAML. If it is neither, the error is that of the reader that came further.
fn split(text: &str) -> Documents {
    if Format::recognize(text.as_bytes()) != Format::Json {
        return split_yaml(text);
    }
    let json = split_json(text);
    let json_line = match &json.1 {
        // YAML would take such a comment for the start of the next key.
        Some((line, problem)) if problem != NO_COMMENTS => *line,
        _ => return json,
    };
    let yaml = split_yaml(text);
    if yaml.1.as_ref().is_some_and(|(line, _)| *line <= json_line) { json } else { yaml }
}

fn split_json(text: &str) -> Documents {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let (mut documents, mut start, mut line) = (Vec::new(), 0, 1);
    while let Some(skimmed) = stream.next() {
        if let Err(error) = skimmed {
            let at = text
                .lines()
                .nth(error.line().saturating_sub(1))
                .and_then(|line| line.get(error.column().saturating_sub(1)..));
            let is_comment = at.is_some_and(|rest| rest.starts_with("//") || rest.starts_with("/*"));
            return (
                documents,
                Some(if is_comment { (error.line(), NO_COMMENTS.into()) } else { failure(error.into(), 1) }),
            );
        }
        let whole = &text[start..stream.byte_offset()];
        let document = whole.trim_start();
        let first = (stream.byte_offset() - document.len(), line + breaks(whole) - breaks(document));
        match crate::decode(document.as_bytes(), Format::Json, &ANY) {
            Ok(decoded) => documents.push((first, decoded)),
            Err(error) => return (documents, Some(failure(error, first.1))),
        }
        (start, line) = (stream.byte_offset(), line + breaks(whole));
    }
    (documents, None)
}

fn split_yaml(text: &str) -> Documents {
    let (documents, error) = yaml::documents(text);
    let starts = Vec::from_iter([0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)));
    let place = |line: usize| (starts.get(line.saturating_sub(1)).copied().unwrap_or(text.len()), line);
    let filled = documents.into_iter().filter(|(_, decoded)| !decoded.value.is_null());
    (filled.map(|(line, decoded)| (place(line), decoded)).collect(), error.map(|error| failure(error, 1)))
}

/// The line and the problem, for text that begins at `first_line`.
fn failure(error: DecodeError, first_line: usize) -> (usize, String) {
    match error {
        DecodeError::Yaml { line, problem } => (first_line + line - 1, problem),
        DecodeError::Json(error) => {
            let position = format!(" at line {} column {}", error.line(), error.column());
            (first_line + error.line().saturating_sub(1), error.to_string().replace(&position, ""))
        }
        other => (first_line, other.to_string()),
    }
}

fn breaks(text: &str) -> usize {
    text.matches('\n').count()
}
