use std::sync::Arc;

use fastrand::Rng;
use skeg_store::{Limits, Page, Record, Sieve, Store};

use crate::{delete, put, scope, sieve};

/// 1,000 Pods in two namespaces. Each holds `s`, and every hundredth `x` too.
async fn crowded() -> Store {
    let store = Store::memory(Limits::default());
    for number in 0..1000 {
        let namespace = if number < 50 { "small" } else { "large" };
        put(&store, &format!("pods/{namespace}/{number}"), if number % 100 == 0 { "sx" } else { "s" }).await;
    }
    store
}

fn looked_at(store: &Store, path: &str, sieves: &[Sieve]) -> usize {
    store.list_through(sieves, &scope(path), Page::default(), |_| true).unwrap().records.len()
}

#[tokio::test]
async fn a_large_list_looks_only_at_what_its_finest_sieve_passes() {
    let store = crowded().await;
    assert_eq!(looked_at(&store, "pods/small/*", &[sieve("x")]), 50);
    assert_eq!(looked_at(&store, "pods/*/*", &[sieve("s"), sieve("x")]), 10);
    assert_eq!(looked_at(&store, "pods/small/*", &[sieve("x")]), 1);
    assert_eq!(looked_at(&store, "pods/*/*", &[sieve("z")]), 0);
}

#[tokio::test]
async fn no_index_is_built_beside_one_that_leaves_few_records() {
    let (store, coarse) = (crowded().await, Sieve { name: "coarse".into(), ..sieve("s") });
    assert_eq!(looked_at(&store, "pods/*/*", &[sieve("x"), coarse.clone()]), 10);
    assert_eq!(Arc::strong_count(&coarse.tagger), 1);
}

#[tokio::test]
async fn a_collection_keeps_sixteen_indexes_for_as_long_as_they_are_used() {
    let store = crowded().await;
    let sieves = Vec::from_iter((0..17).map(|number| Sieve { name: number.to_string().into(), ..sieve("x") }));
    let counts = Vec::from_iter(sieves.chunks(1).map(|one| looked_at(&store, "pods/*/*", one)));
    assert_eq!(counts, [&[10; 16][..], &[1000]].concat());

    for _ in 0..2 {
        looked_at(&store, "pods/*/*", &sieves[..1]);
        for _ in 0..600 {
            put(&store, "pods/large/999", "s").await;
        }
    }
    let is_kept = |sieve: &Sieve| Arc::strong_count(&sieve.tagger) > 1;
    assert_eq!(Vec::from_iter(sieves.iter().map(is_kept)), [&[true][..], &[false; 16]].concat());
    assert_eq!(looked_at(&store, "pods/*/*", &sieves[16..]), 10);
}

#[tokio::test]
async fn any_page_is_the_same_with_an_index_as_without() {
    for seed in 0..10 {
        let (store, mut random) = (crowded().await, Rng::with_seed(seed));
        let letters = |random: &mut Rng| String::from_iter((0..random.usize(..4)).map(|_| random.char('u'..='z')));
        let mut revisions = Vec::new();
        for _ in 0..200 {
            let (namespace, name) = (["small", "large"][random.usize(..2)], random.usize(..120).to_string());
            let path = format!("pods/{namespace}/{name}");
            revisions.push(match random.u8(..4) {
                0 => delete(&store, &path).await,
                _ => put(&store, &path, letters(&mut random)).await,
            });

            let scope = scope(["pods/*/*", "pods/large/*", "pods/*/100"][random.usize(..3)]);
            let page = Page {
                at: random.bool().then(|| revisions[random.usize(..revisions.len())]),
                after: random.bool().then(|| (namespace.into(), name.into())),
                limit: random.bool().then(|| random.usize(1..20)),
            };
            let wanted = letters(&mut random);
            let keep = |record: &Record| record.bytes().iter().any(|byte| wanted.as_bytes().contains(byte));
            let listings =
                [store.list_through(&[sieve(&wanted)], &scope, page.clone(), keep), store.list(&scope, page, keep)];
            let [with, without] = listings.map(Result::unwrap).map(|listing| (listing.records, listing.remaining > 0));
            assert_eq!(with, without, "seed {seed}");
        }
    }
}
