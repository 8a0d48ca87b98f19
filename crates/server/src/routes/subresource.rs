//! The subresources that the embedding program answers.

use skeg_core::Status;

use super::Call;
use crate::reply::Reply;
use crate::request::WriteOptions;
use crate::{Handler, Invocation, OwnSubresource, Result, read};

pub(super) fn find<'a>(Call { served, target, .. }: &Call<'a>) -> Option<&'a OwnSubresource> {
    let subresources = served.collection.own()?.subresources();
    subresources.iter().find(|own| own.name == target.subresource && own.verb == target.verb)
}

pub(super) async fn answer(call: &Call<'_>, subresource: &OwnSubresource) -> Result<Reply> {
    let Call { cluster, request, user, served, target } = *call;
    if WriteOptions::of(request, "CreateOptions", false)?.dry_run {
        return Err(Status::bad_request(format!("{} has no dry run", target.full_resource())));
    }
    let object = served.read(&read::get(cluster, request, served, &target).await?).await?;
    let invocation =
        Invocation { object, body: request.body.clone(), user: user.clone(), server: Handler(cluster.clone()) };
    Ok(Reply::document(&(subresource.answer)(invocation).await?, request))
}
