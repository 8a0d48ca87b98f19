//! Every namespace has a ServiceAccount named `default`.

use skeg_core::map;

use crate::Result;
use crate::cluster::Cluster;
use crate::controllers::{ensure, unless_gone};
use crate::registry::{NAMESPACES, SERVICE_ACCOUNTS};

pub(super) async fn provide(cluster: &Cluster, namespace: &str) -> Result<()> {
    let namespaces = cluster.registry.known(NAMESPACES);
    let is_active = || {
        cluster
            .store
            .get(&namespaces.collection.key("", namespace))
            .is_some_and(|it| !namespaces.is_terminating(it.bytes()))
    };
    if !is_active() {
        return Ok(());
    }
    let outcome =
        ensure(cluster, SERVICE_ACCOUNTS, &map! {"metadata": map! {"name": "default", "namespace": namespace}}).await;
    if is_active() { unless_gone(outcome) } else { Ok(()) }
}
