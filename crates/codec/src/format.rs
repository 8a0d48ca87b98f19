//! The formats of a body.

use skeg_core::Value;
use skeg_schema::Schema;

use crate::decoded::Allowance;
use crate::{DecodeError, Decoded, json, protobuf, yaml};

/// How a body is encoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Format {
    /// JSON.
    #[default]
    Json,
    /// YAML 1.1.
    Yaml,
    /// Protobuf in Kubernetes' envelope. Only built-in types have it.
    Protobuf,
}

impl Format {
    /// Every format, the preferred one first.
    pub const ALL: [Self; 3] = [Self::Json, Self::Yaml, Self::Protobuf];

    /// The format's name in `Content-Type` and `Accept`.
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Json => "application/json",
            Self::Yaml => "application/yaml",
            Self::Protobuf => "application/vnd.kubernetes.protobuf",
        }
    }

    /// Whether the format needs no schema, so that custom objects have it too.
    pub fn is_text(self) -> bool {
        self != Self::Protobuf
    }

    /// The format of an object, by how it begins. YAML in flow style looks like JSON.
    pub fn recognize(bytes: &[u8]) -> Self {
        match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start() {
            _ if bytes.starts_with(protobuf::envelope::MAGIC) => Self::Protobuf,
            [b'{', ..] => Self::Json,
            _ => Self::Yaml,
        }
    }

    /// The format that a `Content-Type` header names. Without one it is JSON.
    pub fn of_content_type(header: Option<&str>) -> Option<Self> {
        let Some(header) = header.filter(|header| !header.is_empty()) else { return Some(Self::Json) };
        let mut parts = header.split(';').map(str::trim);
        let name = parts.next()?;
        let well_formed = parts.all(|parameter| parameter.is_empty() || parameter.contains('='));
        Self::ALL.into_iter().find(|format| well_formed && format.media_type().eq_ignore_ascii_case(name))
    }
}

/// Reads a body that should be an object of `schema`, or anything at all under [`skeg_schema::ANY`].
pub fn decode(bytes: &[u8], format: Format, schema: &Schema) -> Result<Decoded, DecodeError> {
    decode_within(bytes, format, schema, Allowance::unlimited())
}

/// Like [`decode`], for what a stranger sends: it stops after [`MAX_VALUES`](skeg_core::MAX_VALUES).
pub fn decode_request(bytes: &[u8], format: Format, schema: &Schema) -> Result<Decoded, DecodeError> {
    decode_within(bytes, format, schema, Allowance::of_request())
}

fn decode_within(bytes: &[u8], format: Format, schema: &Schema, values: Allowance) -> Result<Decoded, DecodeError> {
    match format {
        Format::Json => json::read(bytes, schema, values),
        Format::Yaml => yaml::read(bytes, values),
        Format::Protobuf => Ok(Decoded { value: protobuf::read(bytes, schema, values)?, duplicates: Vec::new() }),
    }
}

/// Appends an object that conforms to `schema`. JSON gets no final line break.
pub fn encode(object: &Value, format: Format, schema: &Schema, out: &mut Vec<u8>) {
    match format {
        Format::Json => json::write(object, out),
        Format::Yaml => yaml::write(object, out),
        Format::Protobuf => protobuf::write(object, schema, out),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_content_type_may_be_missing_or_carry_parameters() {
        for (header, format) in [
            (None, Some(Format::Json)),
            (Some(""), Some(Format::Json)),
            (Some("Application/JSON; charset=UTF-8"), Some(Format::Json)),
            (Some(" application/yaml ;"), Some(Format::Yaml)),
            (Some("application/vnd.kubernetes.protobuf"), Some(Format::Protobuf)),
            (Some("application/json;x"), None),
            (Some("application/merge-patch+json"), None),
            (Some("*/*"), None),
        ] {
            assert_eq!(Format::of_content_type(header), format, "{header:?}");
        }
    }
}
