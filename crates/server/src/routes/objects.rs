//! The verbs on stored objects, from the request's options and body to the answer.

use http::header;
use skeg_codec::Format;
use skeg_core::{Reason, Status, Value, map};

use super::Call;
use crate::Result;
use crate::read::{self, Presenter, Subject};
use crate::registry::{DEFINITIONS, Object};
use crate::reply::Reply;
use crate::request::{DeleteOptions, ListOptions, Verb, WriteOptions, unsupported_media_type};
use crate::write::{self, Change, Deleted, PatchStyle, Source, Write};

const APPLY: &str = "application/apply-patch+yaml";
const PATCH_STYLES: [(&str, PatchStyle); 3] = [
    ("application/json-patch+json", PatchStyle::Json),
    ("application/merge-patch+json", PatchStyle::Merge),
    ("application/strategic-merge-patch+json", PatchStyle::Strategic),
];

pub(super) async fn answer(call: &Call<'_>) -> Result<Reply> {
    let Call { cluster, request, served, target, .. } = call;
    match target.verb {
        Verb::Get => {
            let presenter = Presenter::new(request, served, Subject::Object)?;
            show(call, &presenter, read::get(cluster, request, served, target).await?).await
        }
        Verb::List => Box::pin(read::list(cluster, request, served, target)).await,
        Verb::Watch => Box::pin(read::watch(cluster, request, served, target)).await,
        Verb::Delete => Box::pin(delete(call)).await,
        Verb::DeleteCollection => Box::pin(delete_collection(call)).await,
        _ => Box::pin(write(call)).await,
    }
}

async fn show(call: &Call<'_>, presenter: &Presenter, stored: Object) -> Result<Reply> {
    if call.target.subresource != "scale" {
        return presenter.reply(stored).await;
    }
    presenter.reply_with_scale(write::scale_of(call.served, &Box::pin(call.served.read(&stored)).await?)?)
}

async fn write(call: &Call<'_>) -> Result<Reply> {
    let Call { cluster, request, served, target, .. } = *call;
    let presenter = Presenter::new(request, served, Subject::Object)?;
    let whole = || {
        let has_protobuf = !served.is_custom() || target.subresource == "scale";
        Ok::<_, Status>(Source::Body(&request.body, request.format(|format: Format| format.is_text() || has_protobuf)?))
    };
    let (change, options) = match target.verb {
        Verb::Create => (Change::Create(whole()?), "CreateOptions"),
        Verb::Update => (Change::Replace(whole()?), "UpdateOptions"),
        _ => (patch(call)?, "PatchOptions"),
    };
    let write = Write {
        cluster,
        served,
        namespace: target.namespace,
        name: target.name,
        subresource: target.subresource,
        caller: call.caller(),
        options: WriteOptions::of(request, options, matches!(change, Change::Apply(_)))?,
    };
    let outcome = write.run(change).await?;
    take_effect(call, write.options.dry_run).await;
    Ok(show(call, &presenter, outcome.stored).await?.with_code(if outcome.created { 201 } else { 200 }))
}

fn patch<'a>(call: &Call<'a>) -> Result<Change<'a>> {
    let content_type = call.request.header(header::CONTENT_TYPE).unwrap_or_default();
    let (media_type, body) = (content_type.split(';').next().unwrap_or_default().trim(), &call.request.body);
    // A strategic merge needs merge keys, which a CRD cannot give.
    let styles = &PATCH_STYLES[..if call.served.is_custom() { 2 } else { 3 }];
    match styles.iter().find(|(name, _)| *name == media_type) {
        Some((_, style)) => Ok(Change::Patch(*style, body)),
        None if media_type == APPLY => Ok(Change::Apply(body)),
        None if call.served.is_custom() => {
            Err(unsupported_media_type(styles.iter().map(|(name, _)| *name).chain([APPLY])))
        }
        None => Err(Status::new(Reason::UnsupportedMediaType, "415: Unsupported Media Type").with_causes([])),
    }
}

/// Holds the answer to a write to a CRD back until its resource is served accordingly.
async fn take_effect(call: &Call<'_>, dry_run: bool) {
    if call.served.is(DEFINITIONS) && !dry_run {
        call.cluster.registry.settle(call.cluster.store.revision()).await;
    }
}

async fn delete(call: &Call<'_>) -> Result<Reply> {
    let Call { cluster, request, served, target, .. } = call;
    let (presenter, options) = (Presenter::new(request, served, Subject::Object)?, DeleteOptions::of(request)?);
    let key = served.collection.key(target.namespace, target.name);
    let Deleted { stored, is_gone } = write::delete(cluster, served, &key, &options, Some(call.caller())).await?;
    take_effect(call, options.is_dry_run()).await;
    request.warnings.add(write::orphaning_warning(served, &options));
    if !is_gone || served.policy.delete_returns_object {
        let is_pending = !is_gone && options.orphan_dependents == Some(false);
        return Ok(presenter.reply(stored).await?.with_code(if is_pending { 202 } else { 200 }));
    }
    let mut details = map! {"kind": &served.api.plural, "name": target.name, "uid": served.peek(stored.bytes()).scalar("metadata.uid")};
    details.set("group", Value::from((!target.group.is_empty()).then_some(target.group)));
    let status =
        map! {"apiVersion": "v1", "details": details, "kind": "Status", "metadata": map! {}, "status": "Success"};
    Ok(Reply::status(&status, request))
}

async fn delete_collection(call: &Call<'_>) -> Result<Reply> {
    let Call { cluster, request, served, target, .. } = call;
    let (presenter, options) = (Presenter::new(request, served, Subject::List)?, DeleteOptions::of(request)?);
    let page = read::read_page(cluster, served, target, &ListOptions::for_list(request)?).await?;
    write::delete_all(cluster, served, &page.records, &options, Some(call.caller())).await?;
    take_effect(call, options.is_dry_run()).await;
    read::respond_with_list(presenter, page).await
}
