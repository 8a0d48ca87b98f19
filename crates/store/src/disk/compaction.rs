use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::{io, mem};

use parking_lot::{Mutex, RwLock};
use skeg_core::Str;

use super::frame::Frame;
use super::header::Format;
use super::log::Log;
use super::{Folder, entry};
use crate::state::State;
use crate::transaction::Commit;
use crate::{Encryption, Record, Revision};

/// The history that any file may hold, so that a small store is not rewritten all the time.
const SLACK: u64 = 1 << 20;

/// Replaces the log by an image of the live objects, on a thread of its own while commits go on.
pub(super) struct Compactor {
    job: Job,
    /// The last run, and where the log ended when it began.
    running: Option<(JoinHandle<io::Result<()>>, u64)>,
    /// After a failure, no run begins until the log has grown to this.
    postponed_to: u64,
}

impl Compactor {
    pub(super) fn new(folder: Arc<Folder>, log: Arc<Mutex<Log>>, encryption: Encryption) -> Self {
        Self { job: Job { folder, log, encryption, cancelled: Arc::default() }, running: None, postponed_to: 0 }
    }

    /// Makes a whole run on this thread. `state` must hold exactly the commits in the log.
    pub(super) fn rewrite(&self, state: &State) -> io::Result<()> {
        let end = self.job.log.lock().end();
        self.job.run(Image::of(state), end)
    }

    /// Begins a run if one is due. `state` must hold exactly the commits in the log.
    pub(super) fn consider(&mut self, state: &RwLock<State>) {
        if let Some((thread, offset)) = self.running.take_if(|(thread, _)| thread.is_finished()) {
            self.note(thread.join().unwrap_or_else(|_| Err(io::Error::other("its thread panicked"))), offset);
        }
        if self.running.is_some() {
            return;
        }
        let (offset, state) = (self.job.log.lock().end(), state.read());
        if offset > self.postponed_to.max(2 * state.live_bytes as u64 + SLACK) {
            let (job, image) = (self.job.clone(), Image::of(&state));
            let run = move || job.run(image, offset);
            match thread::Builder::new().name("skeg-compaction".into()).spawn(run) {
                Ok(thread) => self.running = Some((thread, offset)),
                Err(error) => self.note(Err(error), offset),
            }
        }
    }

    fn note(&mut self, outcome: io::Result<()>, offset: u64) {
        self.postponed_to = 0;
        if let Err(error) = outcome {
            tracing::warn!("cannot compact {}: {error}", self.job.folder.log().display());
            self.postponed_to = offset + offset / 2;
        }
    }

    /// Abandons the run under way, if any.
    pub(super) fn stop(&mut self) {
        self.job.cancelled.store(true, Ordering::Relaxed);
        if let Some((thread, _)) = self.running.take() {
            thread.join().ok();
        }
    }
}

#[derive(Clone)]
struct Job {
    folder: Arc<Folder>,
    log: Arc<Mutex<Log>>,
    encryption: Encryption,
    cancelled: Arc<AtomicBool>,
}

impl Job {
    fn run(&self, image: Image, offset: u64) -> io::Result<()> {
        self.replace(image, offset).inspect_err(|_| self.folder.discard_draft())
    }

    /// Replaces the log up to `offset` by `image`. Commits wait only while those made since then are copied.
    fn replace(&self, image: Image, offset: u64) -> io::Result<()> {
        let birth = self.log.lock().birth();
        let mut draft = Log::create(&self.folder.draft(), birth, Format::of(&self.encryption))?;
        self.write(image, &mut draft)?;
        draft.finish_draft()?;

        let mut log = self.log.lock();
        draft.draft_from(&log, offset)?;
        draft.finish_draft()?;
        log.decisively(|_| self.folder.install_draft())?;
        let replaced = mem::replace(&mut *log, draft);
        // Closing the old file frees its blocks, which takes a while.
        drop(log);
        drop(replaced);
        Ok(())
    }

    fn write(&self, image: Image, draft: &mut Log) -> io::Result<()> {
        let mut frame = Frame::default();
        for record in image.records {
            entry::write_record(&record, &self.encryption, frame.payload());
            if frame.is_full() {
                if self.cancelled.load(Ordering::Relaxed) {
                    return Err(io::ErrorKind::Interrupted.into());
                }
                draft.draft(&mut frame)?;
            }
        }
        for (collection, floor) in image.floors {
            entry::write_floor(&collection, floor, frame.payload());
        }
        // No record need carry the last revision, which may have been a delete.
        entry::write_commit(
            &Commit { revision: image.revision, writes: Vec::new() },
            &self.encryption,
            frame.payload(),
        );
        draft.draft(&mut frame)
    }
}

struct Image {
    revision: Revision,
    records: Vec<Record>,
    floors: Vec<(Str, Revision)>,
}

impl Image {
    fn of(state: &State) -> Self {
        let records = state.collections.values().flat_map(|collection| &collection.records);
        let floors = state.collections.iter().map(|(name, collection)| (name.clone(), collection.last_change()));
        Self {
            revision: state.revision,
            records: records.map(|entry| entry.0.clone()).collect(),
            floors: floors.collect(),
        }
    }
}
