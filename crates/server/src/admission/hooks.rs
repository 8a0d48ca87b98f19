//! The admission that the embedding program brings.

use std::sync::Weak;

use skeg_core::{Status, Value};

use super::Attributes;
use super::view::View;
use crate::registry::{DEFINITIONS, Served};
use crate::{Handler, Hook, Result, Review, Stage, Verdict};

pub(super) async fn mutate(attributes: &Attributes<'_>, object: &mut Value) -> Result<()> {
    for (hook, version) in concerned(attributes, (!attributes.is_delete()).then_some(Stage::Mutate)) {
        let view = View::new(attributes, object, version).await?;
        if let Some(edited) = consult(hook, &view).await? {
            *object = view.accept(edited).await?;
        }
    }
    Ok(())
}

pub(super) async fn validate(attributes: &Attributes<'_>, object: &Value) -> Result<()> {
    let is_own = |crd: &Value| attributes.cluster.config.extensions.kind(crd.name()).is_some();
    // The status stays open, since that is where a stored version is retired.
    if attributes.is(DEFINITIONS, "") && attributes.caller.request.is_some() && is_own(attributes.old) {
        return Err(attributes.forbidden(attributes.old, "the server's own code defines this kind"));
    }
    let stage = if attributes.is_delete() { Stage::Delete } else { Stage::Validate };
    for (hook, version) in concerned(attributes, Some(stage)) {
        consult(hook, &View::new(attributes, object, version).await?).await?;
    }
    Ok(())
}

/// The hooks to ask, each with the version that it sees.
fn concerned<'a>(attributes: &Attributes<'a>, stage: Option<Stage>) -> Vec<(&'a Hook, Served)> {
    let Attributes { cluster, served, subresource, .. } = *attributes;
    let hooks = cluster.config.extensions.hooks.iter();
    let hooks =
        hooks.filter(|hook| Some(hook.stage) == stage && subresource.is_empty() && hook.plural == served.api.plural);
    let version = |hook: &Hook| Served::all(&served.collection).find(|it| it.api_version() == hook.api_version);
    hooks.filter_map(|hook| Some((hook, version(hook)?))).collect()
}

async fn consult(hook: &Hook, view: &View<'_>) -> Result<Option<Value>> {
    let Attributes { cluster, caller, dry_run, .. } = view.attributes;
    let cluster = cluster.admission.cluster.get().and_then(Weak::upgrade);
    let server = Handler(cluster.ok_or_else(|| Status::internal("the server has stopped"))?);
    let (object, old) = (Value::clone(&view.object), Value::clone(&view.old));
    let review = Review { object, old, user: caller.user.clone(), dry_run: *dry_run, server };
    let Verdict { outcome, warnings } = (hook.judge)(review).await;
    caller.warn(warnings);
    outcome
}
