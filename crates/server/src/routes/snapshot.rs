//! `/snapshot`: every object, as the file that `skeg snapshot save` keeps.

use futures_util::{StreamExt, stream};
use skeg_core::User;

use crate::Result;
use crate::access::{self, Action, CHECKED, ResourceAction};
use crate::cluster::Cluster;
use crate::reply::{Content, Reply};

pub(super) fn answer(cluster: &Cluster, user: &User) -> Result<Reply> {
    // Monitoring roles often grant every path, and were never meant to grant every Secret.
    let everything = ResourceAction { verb: "*", group: "*", resource: "*", ..ResourceAction::default() };
    access::require(cluster, user, &Action::Resource(everything))?;
    // Those records speak of revisions, which a restore gives out anew.
    let pieces = cluster.store.snapshot(&[CHECKED]);
    Ok(Reply::new("application/octet-stream", Content::Chunks(stream::iter(pieces).map(|it| Ok(it.into())).boxed())))
}
