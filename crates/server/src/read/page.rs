//! Which revision a list reads, and where its next page starts.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::Deserialize;
use skeg_core::{Reason, Status, Str, Value, map};
use skeg_store::{Record, Revision};

use super::reach;
use super::selection::Selection;
use crate::Result;
use crate::cluster::Cluster;
use crate::registry::Served;
use crate::request::{ListOptions, Target, parse_revision};

/// The objects of one answer.
pub(crate) struct Page {
    pub(crate) records: Vec<Record>,
    /// The list's `metadata`.
    pub(crate) metadata: Value,
}

/// What `continue` holds.
#[derive(Deserialize)]
struct Token {
    /// 0 goes on at whatever revision is current.
    revision: u64,
    namespace: Str,
    name: Str,
}

impl Token {
    fn parse(text: &str) -> Result<Self> {
        let token = BASE64_URL_SAFE_NO_PAD.decode(text).ok().and_then(|json| serde_json::from_slice(&json).ok());
        token.ok_or_else(|| Status::bad_request("invalid continue token: it is not one that this server gave out"))
    }

    fn encode(revision: Revision, namespace: &str, name: &str) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(map! {"name": name, "namespace": namespace, "revision": revision.0}.to_string())
    }
}

pub(crate) async fn read(
    cluster: &Cluster,
    served: &Served,
    target: &Target<'_>,
    options: &ListOptions,
) -> Result<Page> {
    let selection = Selection::new(served, target, options)?;
    let asked = parse_revision(&options.resource_version)?;
    let token = (!options.continue_token.is_empty()).then(|| Token::parse(&options.continue_token)).transpose()?;
    if token.is_some() && asked.is_some() {
        return Err(Status::bad_request("specifying resource version is not allowed when using continue"));
    }
    // Kubernetes answers a list at "any version" from its cache, whole, and informers count on that.
    let is_paged = options.resource_version != "0" || token.is_some();
    let limit = usize::try_from(options.limit).ok().filter(|limit| *limit > 0 && is_paged);
    let at = match (&token, options.resource_version_match.as_str()) {
        (Some(token), _) => Some(Revision(token.revision)).filter(|revision| revision.0 > 0),
        (None, "Exact") => asked,
        (None, "") if limit.is_some() => asked,
        _ => None,
    };
    reach(&cluster.store, asked).await?;

    let after = token.map(|token| (token.namespace, token.name));
    let (listing, last) = selection.list(&cluster.store, skeg_store::Page { at, after, limit }).await?;
    let mut metadata = map! {"resourceVersion": listing.revision.to_string()};
    if let Some(last) = last.filter(|_| listing.remaining > 0) {
        metadata.set("continue", Token::encode(listing.revision, last.namespace(), last.name()));
        metadata.set("remainingItemCount", selection.is_whole().then_some(listing.remaining));
    }
    Ok(Page { records: listing.records, metadata })
}

/// The refusal of a token whose revision is gone, with one that goes on without consistency.
pub(super) fn expired(token: &str) -> Result<Value> {
    let token = Token::parse(token)?;
    let message = "The provided continue parameter is too old to display a consistent list result. List again without \
                   it, or go on with the token in this answer, which shows the remaining objects as they are now.";
    let mut status = Status::new(Reason::Expired, message).to_value();
    status.set("metadata.continue", Token::encode(Revision(0), &token.namespace, &token.name));
    Ok(status)
}
