//! The representation that a client has asked for, and one object in it.

use skeg_codec::{Accepted, Format, Header, Layout, Packed, View, json, yaml};
use skeg_core::{Reason, Status, Value, map};

use super::Conversions;
use super::table::{self, RowObject};
use crate::Result;
use crate::registry::{Object, Served};
use crate::reply::Reply;
use crate::request::Request;

/// What is being presented, which decides the representations on offer.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Subject {
    Object,
    List,
    Events,
}

#[derive(Clone)]
pub(crate) struct Presenter {
    pub(super) served: Served,
    pub(super) accepted: Accepted,
    pub(super) pretty: bool,
    pub(super) row_object: RowObject,
    pub(super) conversions: Option<Conversions>,
}

impl Presenter {
    pub(crate) fn new(request: &Request, served: &Served, subject: Subject) -> Result<Self> {
        let is_offered = |accepted: &Accepted| {
            let has_view = match accepted.view {
                View::Object => accepted.format.is_text() || !served.is_custom(),
                View::Table => accepted.format.is_text(),
                View::Metadata => subject != Subject::List,
                View::MetadataList => subject == Subject::List,
                View::Discovery => false,
            };
            has_view && (accepted.format != Format::Yaml || subject != Subject::Events)
        };
        let accepted = request.negotiate(is_offered).ok_or_else(not_acceptable)?;
        let row_object = if accepted.view == View::Table { RowObject::of(request)? } else { RowObject::Metadata };
        let pretty = accepted.format == Format::Json
            && subject != Subject::Events
            && (accepted.pretty || request.wants_pretty());
        Ok(Self { served: served.clone(), accepted, pretty, row_object, conversions: None })
    }

    fn shows_metadata_only(&self) -> bool {
        matches!(self.accepted.view, View::Metadata | View::MetadataList)
    }

    /// Brings stored objects into the version that is shown. A webhook is not asked for mere metadata.
    pub(super) async fn present(&self, objects: &mut [Object]) -> Result<()> {
        match &self.conversions {
            _ if self.shows_metadata_only() && self.served.is_custom() => Ok(()),
            Some(conversions) => conversions.present(&self.served, objects).await,
            None => self.served.present(objects).await,
        }
    }

    /// Answers with a stored object.
    pub(crate) async fn reply(&self, mut stored: Object) -> Result<Reply> {
        self.present(std::slice::from_mut(&mut stored)).await?;
        let mut body = Vec::new();
        self.write(&stored, true, &mut body)?;
        self.finish(body)
    }

    /// Answers with an object of another built-in kind, such as a Scale.
    pub(crate) fn reply_with(&self, object: &Value, schema: &skeg_schema::Schema) -> Result<Reply> {
        let mut body = Vec::new();
        let format = if self.accepted.format.is_text() { Format::Json } else { Format::Protobuf };
        skeg_codec::encode(object, format, schema, &mut body);
        self.finish(body)
    }

    fn finish(&self, mut body: Vec<u8>) -> Result<Reply> {
        match self.accepted.format {
            Format::Json if self.pretty => json::prettify(&std::mem::take(&mut body), &mut body),
            Format::Json => body.push(b'\n'),
            Format::Yaml => yaml::write(&parse(&std::mem::take(&mut body))?, &mut body),
            Format::Protobuf => {}
        }
        Ok(Reply::whole(self.accepted.format.media_type(), body))
    }

    /// The `apiVersion` and `kind` that each object is shown with.
    pub(super) fn type_meta(&self) -> (&str, &str) {
        match self.shows_metadata_only() {
            true => (self.accepted.meta_version, "PartialObjectMetadata"),
            false => (self.served.api_version(), &self.served.api.gvk.kind),
        }
    }

    /// The part of a presented object that is shown.
    pub(super) fn packed<'a>(&'a self, object: &'a Object) -> Packed<'a> {
        let packed = Packed::new(object.bytes(), self.served.layout());
        if self.shows_metadata_only() { packed.metadata_only() } else { packed }
    }

    /// Writes a presented object that stands alone, as protobuf or else compact JSON.
    pub(super) fn write(&self, object: &Object, with_columns: bool, out: &mut Vec<u8>) -> Result<()> {
        if self.accepted.view == View::Table {
            let metadata = map! {"resourceVersion": (object.revision.0 > 0).then(|| object.revision.to_string())};
            open_list(&table::head(self, metadata, with_columns), "rows", out);
            table::write_row(self, object, out)?;
            out.extend_from_slice(b"]}");
            return Ok(());
        }
        let header = Header { type_meta: Some(self.type_meta()), revision: object.revision.0 };
        match self.accepted.format {
            Format::Protobuf => self.packed(object).write_protobuf(header, out),
            Format::Json | Format::Yaml => self.packed(object).write_json(header, out),
        }
        .map_err(Status::internal)
    }

    /// Writes a presented object as an item of a JSON list, where built-in objects carry no kind.
    pub(super) fn write_item(&self, object: &Object, out: &mut Vec<u8>) -> Result<()> {
        if self.accepted.view == View::Table {
            return table::write_row(self, object, out);
        }
        let names_its_kind = self.shows_metadata_only() || matches!(self.served.layout(), Layout::Custom);
        let header = Header { type_meta: names_its_kind.then(|| self.type_meta()), revision: object.revision.0 };
        self.packed(object).write_json(header, out).map_err(Status::internal)
    }
}

/// Writes the map `head` as JSON, left open inside one more member: the list `key`.
pub(super) fn open_list(head: &Value, key: &str, out: &mut Vec<u8>) {
    json::write(head, out);
    out.pop();
    out.extend_from_slice([",\"", key, "\":["].concat().as_bytes());
}

/// Reads back JSON that was written here, to write it as YAML.
pub(super) fn parse(json: &[u8]) -> Result<Value> {
    Ok(skeg_codec::decode(json, Format::Json, &skeg_schema::ANY).map_err(Status::internal)?.value)
}

fn not_acceptable() -> Status {
    let available = Format::ALL.map(Format::media_type).join(", ");
    Status::new(Reason::NotAcceptable, format!("406: Not Acceptable\n\nAvailable representations: {available}"))
        .with_causes([])
}
