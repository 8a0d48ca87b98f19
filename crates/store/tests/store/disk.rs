use std::fs;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use futures_util::future::join_all;
use skeg_store::{Limits, OpenError, ReadError, Store};
use tempfile::{TempDir, tempdir};

use crate::{all, delete, drain, key, put, scope};

fn open(folder: &Path) -> Store {
    Store::disk(folder, Limits::default()).unwrap()
}

fn file(folder: &Path) -> PathBuf {
    folder.join("objects.db")
}

fn holding(bytes: &[u8]) -> TempDir {
    let folder = tempdir().unwrap();
    fs::write(file(folder.path()), bytes).unwrap();
    folder
}

/// A file after three commits of 2,000 bytes.
struct Sample {
    /// As a crash would leave it.
    crashed: Vec<u8>,
    closed: Vec<u8>,
    /// What each commit wrote.
    frames: Vec<Range<usize>>,
}

async fn sample() -> Sample {
    let folder = tempdir().unwrap();
    let (store, read) = (open(folder.path()), || fs::read(file(folder.path())).unwrap());
    let (mut start, mut frames) = (32, Vec::new());
    for name in ["pods/a/x", "pods/a/y", "pods/a/z"] {
        put(&store, name, [7; 2000]).await;
        let end = read().iter().rposition(|byte| *byte != 0).unwrap() + 1;
        frames.push(start..end);
        start = end;
    }
    let crashed = read();
    drop(store);
    Sample { crashed, closed: read(), frames }
}

fn edited(bytes: &[u8], edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    edit(&mut bytes);
    bytes
}

#[tokio::test]
async fn a_restart_keeps_the_objects_the_revision_and_recent_history() {
    let folder = tempdir().unwrap();
    let store = open(folder.path());
    let first = put(&store, "pods/a/x", "1").await;
    put(&store, "pods/a/y", "2").await;
    let last = delete(&store, "pods/a/y").await;
    let objects = all(&store, "pods/*/*");
    drop(store);

    let store = open(folder.path());
    assert_eq!((store.revision(), all(&store, "pods/*/*")), (last, objects));
    assert_eq!(drain(&mut store.watch(scope("pods/*/*"), first).unwrap()).len(), 2);
}

#[tokio::test]
async fn compaction_keeps_the_revision_of_a_delete_and_the_history_of_quiet_collections() {
    let folder = tempdir().unwrap();
    let store = open(folder.path());
    let quiet = put(&store, "nodes//n", "").await;
    put(&store, "pods/a/large", vec![1; 2 << 20]).await;
    let oldest = delete(&store, "pods/a/large").await;
    let last = delete(&store, "pods/a/absent").await;
    while fs::metadata(file(folder.path())).unwrap().len() > 1 << 20 {
        std::thread::yield_now();
    }
    drop(store);

    let store = open(folder.path());
    assert_eq!((store.revision(), all(&store, "nodes/*/*").len()), (last, 1));
    assert_eq!(store.watch(scope("nodes/*/*"), quiet).err(), None);
    assert_eq!(store.watch(scope("pods/*/*"), quiet).err(), Some(ReadError::Expired { oldest }));
}

/// Set `SKEG_REWRITES=1000000` for the full run.
#[tokio::test]
async fn the_file_does_not_grow_when_one_object_is_rewritten() {
    let rewrites = std::env::var("SKEG_REWRITES").map_or(10_000, |count| count.parse().unwrap());
    let folder = tempdir().unwrap();
    let (store, size) = (open(folder.path()), || fs::metadata(file(folder.path())).unwrap().len());
    let mut sizes = Vec::new();
    for _ in 0..rewrites / 20 {
        join_all((0..20).map(|_| put(&store, "pods/a/x", [1; 6000]))).await;
        sizes.push(size());
    }
    // The median, since the file does grow for as long as the compacting thread is kept from running.
    sizes.sort();
    let (median, largest) = (sizes[sizes.len() / 2], sizes[sizes.len() - 1]);
    println!("after {rewrites} rewrites: {} bytes; median {median}, largest {largest}", size());
    assert!(median < 4 << 20);
}

#[tokio::test]
async fn a_compaction_that_cannot_write_costs_no_commit() {
    let folder = tempdir().unwrap();
    let store = open(folder.path());
    fs::create_dir(folder.path().join("objects.db.draft")).unwrap();
    for round in 0..10 {
        put(&store, "pods/a/x", vec![round; 500_000]).await;
    }
    drop(store);
    assert_eq!(open(folder.path()).get(&key("pods/a/x")).unwrap().bytes()[0], 9);
}

#[tokio::test]
async fn a_write_that_was_interrupted_is_dropped_whole() {
    let Sample { crashed, frames, .. } = sample().await;
    let Range { start, end } = frames[2].clone();
    let sector = start.next_multiple_of(512);
    for unwritten in [start..sector, sector..sector + 512, sector..end, end / 512 * 512..end] {
        let folder = holding(&edited(&crashed, |bytes| bytes[unwritten.clone()].fill(0)));
        let store = open(folder.path());
        assert_eq!(all(&store, "pods/*/*").len(), 2, "{unwritten:?}");
        put(&store, "pods/a/short", "").await;
        drop(store);
        assert_eq!(all(&open(folder.path()), "pods/*/*").len(), 3, "{unwritten:?}");
    }
}

#[tokio::test]
async fn damage_is_reported_and_the_file_is_left_alone() {
    let Sample { crashed, closed, frames } = sample().await;
    let flipped = |at: usize| edited(&crashed, |bytes| bytes[at] ^= 1);
    for (damage, bytes, expected) in [
        ("an empty file", Vec::new(), 0),
        ("another kind of file", vec![b'x'; 5000], 0),
        ("a bit of the header", flipped(14), 0),
        ("a bit of a length", flipped(frames[1].start), frames[1].start),
        ("a bit of an early object", flipped(frames[0].end - 9), frames[0].start),
        ("a bit of the last object", flipped(frames[2].end - 9), frames[2].start),
        ("a hole", edited(&crashed, |bytes| bytes[frames[1].clone()].fill(0)), frames[1].start),
        ("a cut within a commit", crashed[..frames[2].end - 9].to_vec(), frames[2].start),
        ("a cut between commits", crashed[..frames[1].end].to_vec(), frames[1].end),
        ("a blank end after closing", edited(&closed, |bytes| bytes[frames[2].clone()].fill(0)), frames[2].start),
    ] {
        let folder = holding(&bytes);
        let refusal = Store::disk(folder.path(), Limits::default()).err();
        assert!(
            matches!(refusal, Some(OpenError::Damaged { offset, .. }) if offset == expected as u64),
            "{damage}: {refusal:?}"
        );
        assert!(fs::read(file(folder.path())).unwrap() == bytes, "{damage}");
    }
}

#[tokio::test]
async fn damage_at_any_offset_is_reported_or_costs_nothing() {
    let folder = tempdir().unwrap();
    let store = open(folder.path());
    for index in 0..12 {
        put(&store, &format!("pods/a/{}", index % 5), vec![index; 100 * usize::from(index)]).await;
    }
    delete(&store, "pods/a/3").await;
    let expected = (store.revision(), all(&store, "pods/*/*"));
    drop(store);
    let sound = fs::read(file(folder.path())).unwrap();
    let used = sound.iter().rposition(|byte| *byte != 0).unwrap();

    let mut rng = fastrand::Rng::with_seed(8);
    for _ in 0..1000 {
        let (at, len, kind) = (rng.usize(..used + 200), rng.usize(1..1500), rng.u8(..6));
        let bytes = edited(&sound, |bytes| match kind {
            0 => bytes[at] ^= 1 << rng.u8(..8),
            1 => bytes[at..at + len].fill(0),
            2 => rng.fill(&mut bytes[at..at + len]),
            3 => bytes.truncate(at),
            4 => _ = bytes.drain(at..at + len),
            _ => bytes.copy_within(at..at + len, rng.usize(..used)),
        });
        fs::write(file(folder.path()), &bytes).unwrap();
        match Store::disk(folder.path(), Limits::default()) {
            Ok(store) => assert_eq!((store.revision(), all(&store, "pods/*/*")), expected, "{kind} at {at}"),
            Err(_) => assert!(fs::read(file(folder.path())).unwrap() == bytes, "{kind} at {at}"),
        }
    }
}

#[tokio::test]
async fn what_one_start_has_read_is_never_taken_for_an_interrupted_write() {
    let Sample { crashed, frames, .. } = sample().await;
    let folder = holding(&crashed);
    let _running = open(folder.path());
    let crashed_again = fs::read(file(folder.path())).unwrap();
    let blanked = holding(&edited(&crashed_again, |bytes| bytes[frames[2].clone()].fill(0)));
    assert!(matches!(Store::disk(blanked.path(), Limits::default()).err(), Some(OpenError::Damaged { .. })));
}

#[test]
fn a_link_to_a_missing_file_is_not_replaced_by_an_empty_store() {
    let folder = tempdir().unwrap();
    std::os::unix::fs::symlink(folder.path().join("unmounted/objects.db"), file(folder.path())).unwrap();
    assert!(matches!(Store::disk(folder.path(), Limits::default()).err(), Some(OpenError::Io { .. })));
    assert!(file(folder.path()).is_symlink());
}

#[tokio::test]
async fn a_newer_format_is_reported_and_left_alone() {
    let bytes = edited(&sample().await.closed, |bytes| bytes[8] = 3);
    let folder = holding(&bytes);
    let refusal = Store::disk(folder.path(), Limits::default()).err();
    assert!(matches!(refusal, Some(OpenError::NewerFormat { found: 3, supported: 2, .. })));
    assert!(fs::read(file(folder.path())).unwrap() == bytes);
}

#[tokio::test]
async fn a_folder_holds_one_store_at_a_time() {
    let folder = tempdir().unwrap();
    let first = open(folder.path());
    assert!(matches!(Store::disk(folder.path(), Limits::default()).err(), Some(OpenError::Locked(_))));
    first.close().await;
    assert!(open(folder.path()).health().is_ok());
}

#[test]
fn a_draft_left_by_a_crash_is_ignored() {
    let folder = tempdir().unwrap();
    for _ in ["before the first start", "before a later one"] {
        fs::write(folder.path().join("objects.db.draft"), "half").unwrap();
        open(folder.path());
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn only_the_owner_can_read_the_data() {
    let parent = tempdir().unwrap();
    let folder = parent.path().join("new");
    open(&folder);
    assert_eq!([&folder, &file(&folder)].map(|path| fs::metadata(path).unwrap().mode() & 0o777), [0o700, 0o600]);
}
