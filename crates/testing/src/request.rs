use std::fmt;

use http::request::Parts;
use percent_encoding::percent_decode_str;
use skeg_client::Kind;
use skeg_codec::{Format, protobuf};
use skeg_core::Value;
use skeg_server::{Target, Verb};

/// One attempt at a request about objects. What it does not name is empty.
///
/// It displays as `patch networks.samplecrd.k8s.io/status default/example: 200`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// What it does. An apply is a patch.
    pub verb: Verb,
    /// The API group.
    pub group: String,
    /// The version that the client speaks.
    pub version: String,
    /// Such as `pods`.
    pub resource: String,
    /// Such as `status`.
    pub subresource: String,
    /// The namespace.
    pub namespace: String,
    /// The object's name, also for a create.
    pub name: String,
    /// The options, decoded.
    pub query: Vec<(String, String)>,
    /// The status code of the answer, if there has been one.
    pub code: Option<u16>,
}

impl Request {
    pub(crate) fn of(head: &Parts, body: &[u8]) -> Option<Self> {
        let path = percent_decode_str(head.uri.path()).decode_utf8_lossy();
        let Target { verb, group, version, namespace, resource, name, subresource, .. } = Target::of(head, &path)?;
        Some(Self {
            verb,
            group: group.into(),
            version: version.into(),
            resource: resource.into(),
            subresource: subresource.into(),
            namespace: namespace.into(),
            name: if verb == Verb::Create && name.is_empty() { object_in(body).name().into() } else { name.into() },
            query: form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).into_owned().collect(),
            code: None,
        })
    }

    /// Whether it is about objects of kind `K`, in any version.
    pub fn is<K: Kind>(&self) -> bool {
        self.group == K::group(&()) && self.resource == K::plural(&())
    }

    /// Whether it is anything but a get, a list or a watch.
    pub fn is_write(&self) -> bool {
        !matches!(self.verb, Verb::Get | Verb::List | Verb::Watch)
    }

    /// The value of an option, such as `labelSelector` or `fieldManager`.
    pub fn param(&self, key: &str) -> Option<&str> {
        self.query.iter().find(|(other, _)| other == key).map(|(_, value)| value.as_str())
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.verb.name(), self.resource)?;
        let name = if self.namespace.is_empty() { " " } else { "/" };
        let parts = [(".", &self.group), ("/", &self.subresource), (" ", &self.namespace), (name, &self.name)];
        for (separator, part) in parts.into_iter().filter(|(_, part)| !part.is_empty()) {
            write!(f, "{separator}{part}")?;
        }
        self.code.map_or(Ok(()), |code| write!(f, ": {code}"))
    }
}

/// The object in the body of a request or a reply, or null.
pub(crate) fn object_in(body: &[u8]) -> Value {
    match Format::recognize(body) {
        Format::Protobuf => protobuf::read_any(body),
        text => skeg_codec::decode(body, text, &skeg_schema::ANY).map(|decoded| decoded.value),
    }
    .unwrap_or_default()
}
