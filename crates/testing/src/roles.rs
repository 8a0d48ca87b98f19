//! The default roles and bindings take most of a server's start, so a process makes them once.

use std::sync::OnceLock;

use skeg_store::{Limits, Page, Scope, Store, Transaction};

static TEMPLATE: OnceLock<Store> = OnceLock::new();

/// A new store, which has the default roles if another server has made them already.
pub(crate) fn store() -> Store {
    TEMPLATE.get().map_or_else(|| Store::memory(Limits::default()), Store::fork)
}

/// Keeps the roles of a server that has just started. Its other objects must have new uids in each cluster.
pub(crate) async fn keep(started: &Store) {
    if TEMPLATE.get().is_some() {
        return;
    }
    let (template, mut transaction) = (started.fork(), Transaction::default());
    // The server's own collection records that the roles are up to date.
    for collection in template.collections().iter().filter(|it| !it.starts_with("rbac.") && !it.starts_with("skeg/")) {
        let listing = template.list(&Scope::all(collection), Page::default(), |_| true);
        transaction.writes.extend(listing.iter().flat_map(|it| &it.records).map(|record| (record.key().clone(), None)));
    }
    if template.commit(transaction).await.is_ok() {
        TEMPLATE.get_or_init(|| template);
    }
}
