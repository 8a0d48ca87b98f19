use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;

use super::frame::{Frame, Prefix};
use super::header::{Format, Header};
use crate::Revision;

/// The least and the most by which the zeros are extended at a time.
const GROWTH: (u64, u64) = (64 << 10, 1 << 20);

/// The open file. Outside a draft, at least a prefix's worth of durable zeros follows its last frame.
pub(super) struct Log {
    file: File,
    birth: Revision,
    format: Format,
    /// Where the frames end and the zeros begin.
    end: u64,
    /// Where the zeros end.
    capacity: u64,
    /// Set by a failed write or sync, after which there is no knowing what the disk holds.
    broken: Option<String>,
}

impl Log {
    /// Begins a draft: a log that is not synced until [`Log::finish_draft`].
    pub(super) fn create(path: &Path, birth: Revision, format: Format) -> io::Result<Self> {
        let file = File::options().read(true).write(true).create(true).truncate(true).mode(0o600).open(path)?;
        Ok(Self { file, birth, format, end: Header::LEN as u64, capacity: 0, broken: None })
    }

    /// Continues a file after its `last` frame, having erased the `torn` bytes of a write that never finished.
    pub(super) fn resume(file: File, header: Header, last: Range<u64>, torn: u64) -> io::Result<Self> {
        let (Header { birth, format, sound }, end) = (header, last.end);
        let mut log = Self { capacity: file.metadata()?.len(), file, birth, format, end, broken: None };
        if end > sound {
            // This frame is about to become visible, and its sync may have failed or never begun. After a failure
            // Linux keeps the pages but counts them as clean, so a sync alone would not write them.
            let mut frame = vec![0; (end - last.start) as usize];
            log.file.read_exact_at(&mut frame, last.start)?;
            log.file.write_all_at(&frame, last.start)?;
        }
        log.zero(end, end + torn)?;
        if end > sound {
            log.seal()?;
        }
        Ok(log)
    }

    pub(super) fn format(&self) -> Format {
        self.format
    }

    pub(super) fn birth(&self) -> Revision {
        self.birth
    }

    pub(super) fn end(&self) -> u64 {
        self.end
    }

    /// Writes `frame` durably. Running out of space leaves the log usable, since space is claimed beforehand.
    pub(super) fn append(&mut self, frame: &mut Frame) -> io::Result<()> {
        frame.flush(self.birth, |bytes| {
            self.check()?;
            self.reserve(bytes.len() as u64)?;
            self.decisively(|log| {
                let written = log.file.write_all_at(bytes, log.end).and_then(|()| log.file.sync_data());
                // If the disk still takes this much, the failed write does not turn up after a restart.
                written.inspect_err(|_| _ = log.zero(log.end, log.end + bytes.len() as u64))
            })?;
            self.end += bytes.len() as u64;
            Ok(())
        })
    }

    /// Runs a step after whose failure the log takes no more writes.
    pub(super) fn decisively(&mut self, step: impl FnOnce(&Self) -> io::Result<()>) -> io::Result<()> {
        self.check()?;
        step(self).inspect_err(|error| self.broken = Some(error.to_string()))
    }

    fn check(&self) -> io::Result<()> {
        match &self.broken {
            Some(cause) => Err(io::Error::other(format!("the disk failed earlier ({cause}); check it and restart"))),
            None => Ok(()),
        }
    }

    /// Records in the header that every frame is durable.
    pub(super) fn seal(&mut self) -> io::Result<()> {
        self.decisively(|log| {
            log.write_header()?;
            log.file.sync_data()
        })
    }

    /// Adds `frame` to a draft.
    pub(super) fn draft(&mut self, frame: &mut Frame) -> io::Result<()> {
        let offset = self.end;
        self.end += frame.len() as u64;
        frame.flush(self.birth, |bytes| self.file.write_all_at(bytes, offset))
    }

    /// Adds to a draft the frames that `other` has from `offset` on.
    pub(super) fn draft_from(&mut self, other: &Self, offset: u64) -> io::Result<()> {
        (&other.file).seek(SeekFrom::Start(offset))?;
        self.file.seek(SeekFrom::Start(self.end))?;
        self.end += io::copy(&mut (&other.file).take(other.end - offset), &mut self.file)?;
        Ok(())
    }

    /// Makes a draft whole and durable.
    pub(super) fn finish_draft(&mut self) -> io::Result<()> {
        self.write_header()?;
        self.capacity = self.end;
        self.reserve(0)
    }

    fn write_header(&self) -> io::Result<()> {
        self.file.write_all_at(&Header { format: self.format, birth: self.birth, sound: self.end }.encode(), 0)
    }

    fn reserve(&mut self, len: u64) -> io::Result<()> {
        if self.end + len + Prefix::LEN as u64 > self.capacity {
            let capacity = self.end + len + (self.end / 4).clamp(GROWTH.0, GROWTH.1);
            self.zero(self.capacity, capacity)?;
            self.capacity = capacity;
        }
        Ok(())
    }

    /// Fills a range with zeros, and syncs the file.
    fn zero(&self, start: u64, end: u64) -> io::Result<()> {
        let zeros = vec![0; GROWTH.0.min(end - start) as usize];
        for offset in (start..end).step_by(GROWTH.0 as usize) {
            self.file.write_all_at(&zeros[..GROWTH.0.min(end - offset) as usize], offset)?;
        }
        self.file.sync_data()
    }
}
