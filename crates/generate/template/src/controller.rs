use std::sync::Arc;

use k8s_openapi::api::core::v1::ConfigMap;
use skeg::prelude::*;

type Object = crate::api::Widget;

/// Keeps a ConfigMap for each object. Kubernetes deletes it with its owner.
pub fn controller() -> Controller {
    Controller::builder::<Object>("widget-operator")
        .owns::<ConfigMap>()
        .build(reconcile)
}

/// Runs whenever an object or its ConfigMap changes, and again after an error.
async fn reconcile(object: Arc<Object>, cx: Context<Object>) -> skeg::Result<Action> {
    let mut map = ConfigMap::default();
    map.metadata.name = Some(object.name_any());
    map.data = Some([("message".into(), object.spec.message.clone())].into());
    cx.apply_owned(&map).await?;

    let mut status = object.status.clone().unwrap_or_default();
    let ready = conditions::observed(&*object, "Ready", true, "Published", "");
    conditions::set(&mut status.conditions, ready);
    cx.set_status(status).await?;
    Ok(Action::done())
}
