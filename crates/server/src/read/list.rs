//! A list on its way out, a chunk at a time.

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use skeg_codec::{Format, View, json, protobuf, yaml};
use skeg_core::{Status, Value, map};
use skeg_store::Record;

use super::presenter::{open_list, parse};
use super::{Page, Presenter, table};
use crate::Result;
use crate::registry::Object;
use crate::reply::{Content, GZIP_THRESHOLD, Reply};

/// The stored bytes in one chunk. A list of several chunks is therefore worth compressing.
const CHUNK: usize = GZIP_THRESHOLD;

pub(crate) async fn respond(presenter: Presenter, page: Page) -> Result<Reply> {
    let media_type = presenter.accepted.format.media_type();
    let mut writer = ListWriter { presenter, rest: page.records.into_iter(), is_empty: true };
    let mut start = Vec::new();
    writer.start(page.metadata, &mut start).await?;
    // The first chunk is made before the status line is sent, so that a failing webhook gets a proper answer.
    let first = writer.chunk(start).await?;
    if writer.rest.len() == 0 {
        return Ok(Reply::whole(media_type, first));
    }
    let rest = stream::try_unfold(writer, |mut writer| async move {
        Ok(if writer.rest.len() == 0 { None } else { Some((writer.chunk(Vec::new()).await?, writer)) })
    });
    Ok(Reply::new(media_type, Content::Chunks(stream::iter([Ok(first)]).chain(rest).boxed())))
}

/// Takes the next chunk's worth of objects.
pub(super) fn next_batch(records: &mut impl Iterator<Item = Record>) -> (Vec<Object>, usize) {
    let (mut batch, mut size) = (Vec::new(), 0);
    while size < CHUNK
        && let Some(record) = records.next()
    {
        size += record.bytes().len();
        batch.push(Object::from(record));
    }
    // The first bytes of each are rarely in cache, and a loop this tight fetches them all at once.
    std::hint::black_box(batch.iter().filter_map(|object| object.bytes().first()).max());
    (batch, size)
}

struct ListWriter {
    presenter: Presenter,
    rest: std::vec::IntoIter<Record>,
    /// Whether no item has been written.
    is_empty: bool,
}

impl ListWriter {
    /// The list without its items, and the name of the member that holds them.
    fn head(&self, mut metadata: Value) -> (Value, &'static str) {
        let Presenter { served, accepted, .. } = &self.presenter;
        let (api_version, kind) = match accepted.view {
            View::Table => return (table::head(&self.presenter, metadata, true), "rows"),
            View::MetadataList => (accepted.meta_version, "PartialObjectMetadataList"),
            _ => (served.api_version(), served.api.list_kind.as_str()),
        };
        if served.is_custom() && accepted.view == View::Object && metadata["continue"].is_null() {
            metadata.set("continue", "");
        }
        (map! {"apiVersion": api_version, "kind": kind, "metadata": metadata}, "items")
    }

    async fn start(&self, metadata: Value, out: &mut Vec<u8>) -> Result<()> {
        let (head, key) = self.head(metadata);
        match self.presenter.accepted.format {
            Format::Protobuf => {
                protobuf::list_start(
                    head.api_version(),
                    head.kind(),
                    head.metadata(),
                    self.protobuf_size().await?,
                    out,
                );
            }
            Format::Yaml => {
                yaml::write(&head, out);
                out.extend_from_slice([key, if self.rest.len() == 0 { ": []\n" } else { ":\n" }].concat().as_bytes());
            }
            Format::Json if self.presenter.pretty => {
                json::prettify(head.to_string().as_bytes(), out);
                out.truncate(out.trim_ascii_end().len() - "\n}".len());
                out.extend_from_slice([",\n  \"", key, "\": ["].concat().as_bytes());
            }
            Format::Json => open_list(&head, key, out),
        }
        Ok(())
    }

    /// Protobuf states a list's length before its items.
    async fn protobuf_size(&self) -> Result<usize> {
        let (mut records, mut size) = (self.rest.as_slice().iter().cloned(), 0);
        while records.len() > 0 {
            let (mut batch, _) = next_batch(&mut records);
            self.presenter.present(&mut batch).await?;
            for object in &batch {
                size += self.presenter.packed(object).item_len(object.revision.0).map_err(Status::internal)?;
            }
        }
        Ok(size)
    }

    async fn chunk(&mut self, mut out: Vec<u8>) -> Result<Bytes> {
        let (mut batch, size) = next_batch(&mut self.rest);
        self.presenter.present(&mut batch).await?;
        out.reserve(2 * size);
        batch.iter().try_for_each(|object| self.item(object, &mut out))?;
        if self.rest.len() == 0 {
            self.end(&mut out);
        }
        Ok(out.into())
    }

    fn item(&mut self, object: &Object, out: &mut Vec<u8>) -> Result<()> {
        let presenter = &self.presenter;
        let compact = || {
            let mut item = Vec::new();
            presenter.write_item(object, &mut item).map(|()| item)
        };
        let separator: &[u8] = if std::mem::take(&mut self.is_empty) { b"" } else { b"," };
        match presenter.accepted.format {
            Format::Protobuf => {
                presenter.packed(object).write_item(object.revision.0, out).map_err(Status::internal)?
            }
            Format::Yaml => yaml::write(&Value::List(vec![parse(&compact()?)?]), out),
            Format::Json if presenter.pretty => {
                let mut item = Vec::new();
                json::prettify(&compact()?, &mut item);
                out.extend_from_slice(separator);
                for line in item.trim_ascii_end().split(|byte| *byte == b'\n') {
                    out.extend_from_slice(b"\n    ");
                    out.extend_from_slice(line);
                }
            }
            Format::Json => {
                out.extend_from_slice(separator);
                presenter.write_item(object, out)?;
            }
        }
        Ok(())
    }

    fn end(&self, out: &mut Vec<u8>) {
        match self.presenter.accepted.format {
            Format::Protobuf => protobuf::list_end(out),
            Format::Yaml => {}
            Format::Json if self.presenter.pretty => {
                out.extend_from_slice(if self.is_empty { b"]\n}\n" } else { b"\n  ]\n}\n" })
            }
            Format::Json => out.extend_from_slice(b"]}\n"),
        }
    }
}
