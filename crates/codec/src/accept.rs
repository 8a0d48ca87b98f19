//! Choosing the form of an answer from an `Accept` header.

use crate::Format;

const META_V1: &str = "meta.k8s.io/v1";
const META_V1BETA1: &str = "meta.k8s.io/v1beta1";

/// What an answer shows of its objects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum View {
    /// The objects themselves.
    #[default]
    Object,
    /// A `Table` of them.
    Table,
    /// A `PartialObjectMetadata`.
    Metadata,
    /// A `PartialObjectMetadataList`.
    MetadataList,
    /// Aggregated discovery, v2.
    Discovery,
}

/// One form of answer that a client takes. The default is the object as compact JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Accepted {
    /// The encoding.
    pub format: Format,
    /// The content.
    pub view: View,
    /// The `apiVersion` of a table or of partial metadata.
    pub meta_version: &'static str,
    /// Whether JSON is to be indented.
    pub pretty: bool,
}

impl Default for Accepted {
    fn default() -> Self {
        Self { format: Format::Json, view: View::Object, meta_version: META_V1, pretty: false }
    }
}

/// The client's best choice among the forms that are `offered`: by quality, then names before wildcards, then order.
pub fn negotiate(accept: Option<&str>, offered: impl Fn(&Accepted) -> bool) -> Option<Accepted> {
    let ranges = accept.filter(|header| !header.is_empty()).unwrap_or("*/*").split(',').filter_map(Range::parse);
    let choices = ranges.filter_map(|range| Some((range.rank(), range.forms().find(&offered)?)));
    choices.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, accepted)| accepted)
}

/// One of the comma-separated parts of the header.
struct Range<'a> {
    media_type: &'a str,
    quality: f32,
    /// All but the format, which a wildcard leaves open.
    form: Accepted,
}

impl<'a> Range<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let mut parts = text.split(';');
        let mut range = Self { media_type: parts.next()?.trim(), quality: 1.0, form: Accepted::default() };
        let (mut group, mut version, mut kind) = (None, None, None);
        for (name, value) in parts.filter_map(|parameter| parameter.split_once('=')) {
            match (name.trim(), value.trim()) {
                ("q", quality) => range.quality = quality.parse().unwrap_or(0.0),
                ("g", value) => group = Some(value),
                ("v", value) => version = Some(value),
                ("as", value) => kind = Some(value),
                ("pretty", value) => range.form.pretty = value == "1",
                ("stream", value) if !matches!(value, "" | "watch") => return None,
                _ => {}
            }
        }
        range.form.view = match (group, version, kind) {
            (None, None, None) => View::Object,
            (Some("meta.k8s.io"), Some("v1" | "v1beta1"), Some("Table")) => View::Table,
            (Some("meta.k8s.io"), Some("v1" | "v1beta1"), Some("PartialObjectMetadata")) => View::Metadata,
            (Some("meta.k8s.io"), Some("v1" | "v1beta1"), Some("PartialObjectMetadataList")) => View::MetadataList,
            (Some("apidiscovery.k8s.io"), Some("v2"), Some("APIGroupDiscoveryList")) => View::Discovery,
            _ => return None,
        };
        if version == Some("v1beta1") {
            range.form.meta_version = META_V1BETA1;
        }
        Some(range)
    }

    fn rank(&self) -> (f32, bool, bool) {
        (self.quality, !self.media_type.starts_with('*'), !self.media_type.ends_with('*'))
    }

    fn forms(&self) -> impl Iterator<Item = Accepted> {
        let any = matches!(self.media_type, "*/*" | "application/*");
        let formats = Format::ALL.into_iter().filter(move |format| any || format.media_type() == self.media_type);
        formats.map(|format| Accepted { format, ..self.form })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TABLE: &str = "application/json;as=Table;g=meta.k8s.io;v=v1";

    #[test]
    fn formats_go_by_quality_then_precision_then_order() {
        for (header, format) in [
            (None, Some(Format::Json)),
            (Some(""), Some(Format::Json)),
            (Some("*/*"), Some(Format::Json)),
            (Some("application/json; charset=utf-8"), Some(Format::Json)),
            (Some("application/vnd.kubernetes.protobuf, application/json"), Some(Format::Protobuf)),
            (Some("application/json, application/vnd.kubernetes.protobuf"), Some(Format::Json)),
            (Some("application/json;q=0.5, application/yaml"), Some(Format::Yaml)),
            (Some("*/*, application/*, application/yaml"), Some(Format::Yaml)),
            (Some("text/html, application/json;q=0"), Some(Format::Json)),
            (Some("application/yaml;q=x, application/json;q=0.1"), Some(Format::Json)),
            (Some("application/json;stream=watch"), Some(Format::Json)),
            (Some("application/json;stream=other"), None),
            (Some("text/*"), None),
        ] {
            assert_eq!(negotiate(header, |_| true).map(|accepted| accepted.format), format, "{header:?}");
        }
    }

    #[test]
    fn a_view_needs_its_group_version_and_kind() {
        for (header, view) in [
            (TABLE, Some(View::Table)),
            ("*/* ; v = v1; g=meta.k8s.io;as=PartialObjectMetadata", Some(View::Metadata)),
            ("application/yaml;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1beta1", Some(View::MetadataList)),
            ("application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList", Some(View::Discovery)),
            ("application/json;as=Table;g=meta.k8s.io;v=v9, application/json", Some(View::Object)),
            ("application/json;as=Table", None),
        ] {
            assert_eq!(negotiate(Some(header), |_| true).map(|accepted| accepted.view), view, "{header}");
        }
    }

    #[test]
    fn a_form_that_is_not_offered_gives_way_to_the_next() {
        let header = format!("{TABLE}, application/vnd.kubernetes.protobuf, */*");
        let offered = |form: &Accepted| form.view == View::Object && form.format != Format::Protobuf;
        assert_eq!(negotiate(Some(&header), offered), Some(Accepted::default()));
    }

    #[test]
    fn the_version_of_a_table_and_indentation_are_kept() {
        let accepted = negotiate(Some(&format!("{TABLE}beta1;pretty=1")), |_| true).unwrap();
        assert_eq!((accepted.meta_version, accepted.pretty), ("meta.k8s.io/v1beta1", true));
    }
}
