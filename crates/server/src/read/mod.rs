//! Get, list and watch: stored bytes are selected and sent, and become a tree only for a Table or a conversion.

mod conversions;
mod events;
mod list;
mod page;
mod presenter;
mod scale;
mod selection;
mod sieves;
mod table;
mod watch;

use std::time::Duration;

use skeg_core::{Cause, Reason, Status};
use skeg_store::{ReadError, Revision, Store};

pub(crate) use conversions::Conversions;
pub(crate) use events::FrameKey;
pub(crate) use list::respond as respond_with_list;
pub(crate) use page::{Page, read as read_page};
pub(crate) use presenter::{Presenter, Subject};
pub use watch::BookmarkAt;
pub(crate) use watch::watch;

use crate::Result;
use crate::cluster::Cluster;
use crate::registry::{Object, Served};
use crate::reply::Reply;
use crate::request::{ListOptions, Request, Target, parse_revision};

/// How long a read waits for a revision that it asks for.
const PATIENCE: Duration = Duration::from_secs(3);

/// The stored object that `target` names.
pub(crate) async fn get(cluster: &Cluster, request: &Request, served: &Served, target: &Target<'_>) -> Result<Object> {
    let options: ListOptions = request.query()?;
    reach(&cluster.store, parse_revision(&options.resource_version)?).await?;
    let record = cluster.store.get(&served.collection.key(target.namespace, target.name));
    record.map(Object::from).ok_or_else(|| served.not_found(target.name))
}

pub(crate) async fn list(cluster: &Cluster, request: &Request, served: &Served, target: &Target<'_>) -> Result<Reply> {
    let mut presenter = Presenter::new(request, served, Subject::List)?;
    presenter.conversions = Some(cluster.conversions.clone());
    let options = ListOptions::for_list(request)?;
    match page::read(cluster, served, target, &options).await {
        Ok(page) => list::respond(presenter, page).await,
        Err(status) if status.is(Reason::Expired) && !options.continue_token.is_empty() => {
            Ok(Reply::status(&page::expired(&options.continue_token)?, request).with_code(status.code))
        }
        Err(status) => Err(status),
    }
}

async fn reach(store: &Store, revision: Option<Revision>) -> Result<()> {
    let Some(revision) = revision.filter(|revision| *revision > store.revision()) else { return Ok(()) };
    let reached = tokio::time::timeout(PATIENCE, store.reach(revision)).await;
    reached.map(drop).map_err(|_| unreadable(ReadError::TooNew { current: store.revision() }, revision))
}

fn unreadable(error: ReadError, asked: Revision) -> Status {
    match error {
        ReadError::Expired { oldest } => {
            Status::new(Reason::Expired, format!("too old resource version: {asked} ({oldest})"))
        }
        ReadError::TooNew { current } => {
            // client-go lists afresh only when it finds this cause.
            let message = "Too large resource version";
            let cause =
                Cause { reason: "ResourceVersionTooLarge".into(), message: message.into(), field: String::new() };
            let status = Status::new(Reason::Timeout, format!("Timeout: {message}: {asked}, current: {current}"));
            status.with_causes([cause]).retry_after(1)
        }
    }
}
