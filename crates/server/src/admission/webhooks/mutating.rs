//! Mutating webhooks, one after another.

use skeg_core::{Status, Value, map};

use super::{Configurations, Phase, Position, Webhook};
use crate::Result;
use crate::admission::Attributes;
use crate::admission::view::View;

const OWNERS: &str = "metadata.managedFields";

/// Calls each webhook once. If any changes the object, `plugins` run again, and then each webhook that has asked
/// for it and has not seen the latest change.
pub(in crate::admission) async fn mutate(
    configurations: &Configurations,
    attributes: &Attributes<'_>,
    object: &mut Value,
    plugins: impl FnOnce(&mut Value) -> Result<()>,
) -> Result<()> {
    let webhooks = Vec::from_iter(configurations.iter().flat_map(|configuration| configuration.iter()));
    let (mut changes, mut called) = (0, Vec::new());
    for (index, webhook) in webhooks.iter().enumerate() {
        if let Some(is_changed) = invoke(webhook, attributes, object, Position { round: 0, index }).await? {
            changes += usize::from(is_changed);
            called.push((index, changes));
        }
    }
    if changes == 0 {
        return Ok(());
    }
    called.retain(|(index, _)| webhooks[*index].is_reinvoked);
    let before = (!called.is_empty()).then(|| object.clone());
    plugins(object)?;
    changes += usize::from(before.is_some_and(|before| before != *object));
    for (index, seen) in called {
        if seen < changes {
            let is_changed = invoke(webhooks[index], attributes, object, Position { round: 1, index }).await?;
            changes += usize::from(is_changed == Some(true));
        }
    }
    Ok(())
}

/// If the webhook is concerned, whether it has changed the object.
async fn invoke(
    webhook: &Webhook,
    attributes: &Attributes<'_>,
    object: &mut Value,
    position: Position,
) -> Result<Option<bool>> {
    let Some(view) = webhook.view(attributes, object).await? else { return Ok(None) };
    let patch = webhook.consult(&view, Phase::Mutating, position).await?;
    let changed = apply(webhook, &view, &patch).await?.filter(|patched| patched != object);
    let is_changed = changed.is_some();
    let note = map! {"configuration": &webhook.configuration, "mutated": is_changed, "webhook": &webhook.name};
    attributes.caller.annotate(&position.key("mutation"), &note.to_string());
    if let Some(changed) = changed {
        *object = changed;
    }
    Ok(Some(is_changed))
}

/// A patch that does not fit is the request's failure whatever the webhook's failure policy.
async fn apply(webhook: &Webhook, view: &View<'_>, patch: &Value) -> Result<Option<Value>> {
    let refuse = |what: &str| Status::internal(format!("admission webhook {:?} {what}", webhook.name));
    if patch.items().is_empty() {
        return Ok(None);
    } else if view.object.is_null() {
        return Err(refuse("attempted to modify the object, which is not supported for this operation"));
    }
    let mut patched = Value::clone(&view.object);
    if skeg_merge::json_patch(&mut patched, patch).is_err() || patched.as_map().is_none() {
        return Err(refuse("returned a patch that does not apply to the object"));
    }
    if patched.at(OWNERS) != view.object.at(OWNERS) && !skeg_merge::has_readable_entries(&patched) {
        patched.set(OWNERS, view.object.at(OWNERS));
        view.attributes.caller.warn([format!(
            ".metadata.managedFields was in an invalid state after admission; the change that webhook {:?} made to it \
             was dropped",
            webhook.name
        )]);
    }
    view.accept(patched).await.map(Some)
}
