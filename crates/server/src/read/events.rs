//! Watch events as they go over the wire.

use bytes::Bytes;
use skeg_codec::{Accepted, Format, View, protobuf};
use skeg_core::{Status, Value, map};
use skeg_store::{Record, Revision};

use super::presenter::open_list;
use super::{Presenter, table};
use crate::Result;
use crate::cache::Cache;
use crate::registry::{Object, meta_schema};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Change {
    Added,
    Modified,
    Deleted,
}

/// Everything that the bytes of an event depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct FrameKey {
    served: u64,
    revision: Revision,
    /// The address of the record's bytes, which tells apart the objects of one transaction.
    record: usize,
    change: Change,
    accepted: Accepted,
}

pub(super) struct EventWriter {
    presenter: Presenter,
    /// A Table names its columns in the first event only.
    has_named_columns: bool,
}

impl EventWriter {
    pub(super) fn new(presenter: Presenter) -> Self {
        Self { presenter, has_named_columns: false }
    }

    pub(super) fn media_type(&self) -> &'static str {
        match self.presenter.accepted.format {
            Format::Protobuf => "application/vnd.kubernetes.protobuf;stream=watch",
            format => format.media_type(),
        }
    }

    /// One change, encoded by whichever watcher comes to it first.
    pub(super) async fn change(
        &mut self,
        cache: &Cache<FrameKey>,
        change: Change,
        record: &Record,
        revision: Revision,
    ) -> Result<Bytes> {
        let Presenter { served, accepted, .. } = &self.presenter;
        let key = FrameKey {
            served: served.id(),
            revision,
            record: record.bytes().as_ptr().addr(),
            change,
            accepted: *accepted,
        };
        // A row shows an age, and depends on the watcher's options.
        let is_shared = accepted.view != View::Table;
        if let Some(frame) = cache.get(&key) {
            return Ok(frame);
        }
        let mut frame = Vec::with_capacity(2 * record.bytes().len() + 256);
        self.objects(change, &mut [Object::from(record.clone()).at(revision)], &mut frame).await?;
        Ok(if is_shared { cache.insert(key, frame) } else { frame.into() })
    }

    pub(super) async fn objects(&mut self, change: Change, stored: &mut [Object], out: &mut Vec<u8>) -> Result<()> {
        let name = match change {
            Change::Added => "ADDED",
            Change::Modified => "MODIFIED",
            Change::Deleted => "DELETED",
        };
        self.presenter.present(stored).await?;
        for object in stored {
            let with_columns = !std::mem::replace(&mut self.has_named_columns, true);
            self.frame(name, out, |out| self.presenter.write(object, with_columns, out))?;
        }
        Ok(())
    }

    pub(super) fn bookmark(&self, revision: Revision, annotations: Value, out: &mut Vec<u8>) -> Result<()> {
        let presenter = &self.presenter;
        self.frame("BOOKMARK", out, |out| {
            if presenter.accepted.view != View::Table {
                let object = presenter.served.pack(&map! {"metadata": map! {"annotations": annotations}}, revision);
                return presenter.write(&object, false, out);
            }
            open_list(&table::head(presenter, map! {"resourceVersion": revision.to_string()}, false), "rows", out);
            out.extend_from_slice(b"]}");
            Ok(())
        })
    }

    pub(super) fn error(&self, status: &Status) -> Result<Bytes> {
        let mut frame = Vec::new();
        self.frame("ERROR", &mut frame, |out| {
            skeg_codec::encode(&status.to_value(), self.presenter.accepted.format, &meta_schema("Status"), out);
            Ok(())
        })?;
        Ok(frame.into())
    }

    fn frame(&self, name: &str, out: &mut Vec<u8>, object: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Result<()> {
        if self.presenter.accepted.format == Format::Protobuf {
            let mut enveloped = Vec::new();
            object(&mut enveloped)?;
            protobuf::watch_frame(name, &enveloped, out);
        } else {
            [r#"{"type":""#, name, r#"","object":"#].iter().for_each(|part| out.extend_from_slice(part.as_bytes()));
            object(out)?;
            out.extend_from_slice(b"}\n");
        }
        Ok(())
    }
}
