//! The resources that answer a question and store nothing.

use skeg_core::{Map, Reason, Status, Value, map};

use super::Call;
use crate::Result;
use crate::read::{Presenter, Subject};
use crate::reply::Reply;

pub(super) fn answer(call: &Call<'_>) -> Result<Reply> {
    let Call { served, user, .. } = call;
    if served.api.gvk.kind != "SelfSubjectReview" {
        let message = format!("skeg does not serve {}", call.target.full_resource());
        return Err(Status::new(Reason::MethodNotAllowed, message));
    }
    let presenter = Presenter::new(call.request, served, Subject::Object)?;
    let (mut review, _) = call.transient_body(served.api_version(), &served.api.gvk.kind)?;
    let extra = Map::from_iter(user.extra.iter().map(|(key, values)| (key.clone(), Value::from_iter(values))));
    let groups = Value::from_iter(&user.groups);
    review.set("status.userInfo", map! {"extra": extra, "groups": groups, "uid": &user.uid, "username": &user.name});
    skeg_schema::conform(&mut review, &served.schema).map_err(Status::internal)?;
    Ok(presenter.reply_with(&review, &served.schema)?.with_code(201))
}
