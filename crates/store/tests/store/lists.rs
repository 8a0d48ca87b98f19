use std::time::Duration;

use skeg_store::{Limits, Page, ReadError, Record, Revision};

use crate::{FORGETFUL, all, delete, on_each_backend, put, scope};

fn paths(records: &[Record]) -> String {
    Vec::from_iter(records.iter().map(|record| format!("{}/{}", record.namespace(), record.name()))).join(" ")
}

fn after(namespace: &str, name: &str) -> Page {
    Page { after: Some((namespace.into(), name.into())), ..Page::default() }
}

#[tokio::test]
async fn a_list_holds_its_scope_in_the_byte_order_of_namespace_slash_name() {
    on_each_backend(Limits::default(), async |store| {
        for path in ["pods/a0/x", "pods/a/y", "pods/a/x", "pods/a-b/x", "pods/a0-/y", "podsx/a/x"] {
            put(&store, path, "").await;
        }
        for (wanted, page, expected) in [
            ("pods/*/*", Page::default(), "a-b/x a/x a/y a0-/y a0/x"),
            ("pods/a/*", Page::default(), "a/x a/y"),
            ("pods/*/x", Page::default(), "a-b/x a/x a0/x"),
            ("pods/a/y", Page::default(), "a/y"),
            ("nodes/*/*", Page::default(), ""),
            ("pods/*/*", after("a", "xx"), "a/y a0-/y a0/x"),
            ("pods/a/*", after("", ""), "a/x a/y"),
            ("pods/a/*", after("z", "z"), ""),
            ("pods/a/*", after("a/", ""), ""),
            ("pods/a/y", after("a", "y"), ""),
        ] {
            let listing = store.list(&scope(wanted), page.clone(), |_| true).unwrap();
            assert_eq!(paths(&listing.records), expected, "{wanted} {page:?}");
        }
    })
    .await;
}

#[tokio::test]
async fn remaining_counts_unfiltered_records_unless_none_would_be_kept() {
    on_each_backend(Limits::default(), async |store| {
        for name in ["a", "b", "c", "d", "e"] {
            put(&store, &format!("pods/n/{name}"), "").await;
        }
        for (kept, limit, expected, remaining) in [
            ("abcde", 2, "n/a n/b", 3),
            ("abcde", 5, "n/a n/b n/c n/d n/e", 0),
            ("bd", 1, "n/b", 3),
            ("bd", 2, "n/b n/d", 0),
        ] {
            let page = Page { limit: Some(limit), ..Page::default() };
            let listing = store.list(&scope("pods/*/*"), page, |record| kept.contains(record.name())).unwrap();
            assert_eq!((paths(&listing.records).as_str(), listing.remaining), (expected, remaining));
        }
    })
    .await;
}

#[tokio::test]
async fn a_past_revision_shows_none_of_the_later_changes() {
    on_each_backend(Limits::default(), async |store| {
        for name in ["a", "c", "d"] {
            put(&store, &format!("pods/n/{name}"), "old").await;
        }
        let (then, expected) = (store.revision(), all(&store, "pods/*/*"));
        delete(&store, "pods/n/a").await;
        for name in ["b", "c", "c"] {
            put(&store, &format!("pods/n/{name}"), "new").await;
        }
        let listing = store.list(&scope("pods/*/*"), Page { at: Some(then), ..Page::default() }, |_| true).unwrap();
        assert_eq!((listing.revision, listing.records), (then, expected));
    })
    .await;
}

#[tokio::test]
async fn history_expires_by_size_or_age_but_only_in_collections_that_changed() {
    for limits in [FORGETFUL, Limits { log_bytes: usize::MAX, log_age: Duration::ZERO }] {
        on_each_backend(limits, async |store| {
            let start = put(&store, "nodes//n", "").await;
            let oldest = put(&store, "pods/a/x", "1").await;
            let current = put(&store, "pods/a/x", "2").await;
            for (path, at, expected) in [
                ("pods/*/*", start, Err(ReadError::Expired { oldest })),
                ("pods/*/*", oldest, Ok(1)),
                ("pods/*/*", Revision(current.0 + 1), Err(ReadError::TooNew { current })),
                ("nodes/*/*", start, Ok(1)),
                ("secrets/*/*", start, Ok(0)),
            ] {
                let listing = store.list(&scope(path), Page { at: Some(at), ..Page::default() }, |_| true);
                assert_eq!(listing.map(|listing| listing.records.len()), expected, "{path}");
                assert_eq!(store.watch(scope(path), at).err(), expected.err(), "{path}");
            }
        })
        .await;
    }
}
