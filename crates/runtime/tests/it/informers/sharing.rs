use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::json;
use skeg_client::{Impersonation, ResourceType};
use skeg_runtime::{Informers, Namespaces, Selection};

use super::script::Script;
use super::{Setting, catch_up, drain, names, next, ours, put, soon};

#[tokio::test]
async fn all_who_ask_for_the_same_objects_share_one_watch() {
    let setting = Setting::in_process().await;
    let selection = |labels| Selection::all().labels(labels);
    let informers = setting.informers.clone().with_selection::<ConfigMap>(selection("a=1,b"));
    let _users = (
        informers.informer::<ConfigMap>(),
        setting.informers.select::<ConfigMap>(selection("b").labels("a == 1")),
        informers.dynamic(&ResourceType::of::<ConfigMap>(), selection("b, a=1")),
    );
    soon(informers.synced()).await.unwrap();
    assert_eq!(setting.reads(), "stream");

    let _other = informers.select::<ConfigMap>(selection("a=2"));
    soon(informers.synced()).await.unwrap();
    assert_eq!(setting.reads(), "stream");
}

#[tokio::test]
async fn a_dynamic_user_changes_a_typed_informer_over_to_json() {
    let setting = Setting::anywhere().await;
    put(&setting.maps, "a", "red").await;
    let typed = setting.synced().await;
    let mut events = typed.events();
    let dynamic = setting.informers.dynamic(&ResourceType::of::<ConfigMap>(), ours());
    assert!(!dynamic.is_synced());
    soon(dynamic.synced()).await.unwrap();
    catch_up(&dynamic, &put(&setting.maps, "a", "blue").await).await;

    let object = dynamic.lister().get(&setting.namespace, "a").unwrap().unwrap();
    assert_eq!((&*object.types.unwrap().kind, &object.data["data"]["color"]), ("ConfigMap", &json!("blue")));
    assert_eq!(next(&mut events, 3).await, "+a:red a:red>red a:red>blue");
    assert_eq!(drain(&mut events), []);
}

#[tokio::test]
async fn an_informer_runs_until_its_last_user_goes() {
    let script = Script::new();
    let lister = script.synced().await.lister();
    script.put("a", "red");
    script.end_list(&script.informers.informer::<ConfigMap>()).await;
    assert_eq!(names(lister.list()), ["a"]);

    drop(lister);
    let fresh = script.informers.informer::<ConfigMap>();
    assert!(!fresh.is_synced() && fresh.lister().is_empty());
    // Only one of the two could get this.
    script.end_list(&fresh).await;
}

#[tokio::test]
async fn namespaces_come_and_go_with_permissions_for_them_alone() {
    let Setting { cluster, namespace: a, maps, .. } = Setting::anywhere().await;
    let (b, forbidden) = (cluster.namespace().await.unwrap(), cluster.namespace().await.unwrap());
    for namespace in [&a, &b] {
        let rbac = format!(
            "
            apiVersion: rbac.authorization.k8s.io/v1
            kind: Role
            metadata: {{name: reader, namespace: {namespace}}}
            rules: [{{apiGroups: [''], resources: [configmaps], verbs: [list, watch]}}]\n---
            apiVersion: rbac.authorization.k8s.io/v1
            kind: RoleBinding
            metadata: {{name: reader, namespace: {namespace}}}
            roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}}
            subjects: [{{kind: User, name: tenant}}]"
        );
        cluster.apply(rbac).await.unwrap();
    }
    put(&maps, "in-a", "red").await;
    put(&maps.within(&b), "in-b", "red").await;
    let tenant = cluster.client().with_impersonation(&Impersonation::user("tenant")).unwrap();
    let namespaces = Namespaces::new([&a]);
    let informer = Informers::new(tenant).within(&namespaces).select::<ConfigMap>(ours());
    let mut events = informer.events();
    assert_eq!(next(&mut events, 1).await, "+in-a:red");

    namespaces.insert(&b);
    assert_eq!(next(&mut events, 1).await, "+in-b:red");
    namespaces.insert(&forbidden);
    let error = soon(informer.synced()).await.unwrap_err();
    assert!(error.is_forbidden() && error.to_string().starts_with(&format!("cannot list configmaps in {forbidden:?}")));
    put(&maps.within(&b), "in-b", "blue").await;
    assert_eq!(next(&mut events, 1).await, "in-b:red>blue");

    namespaces.remove(&forbidden);
    namespaces.remove(&a);
    soon(informer.synced()).await.unwrap();
    assert_eq!(next(&mut events, 1).await, "-in-a:red");
    assert_eq!(names(informer.lister().list()), ["in-b"]);
    assert!(!informer.reached(Some(&a), 1).await);
}

#[tokio::test]
async fn an_empty_set_watches_nothing_and_an_empty_name_is_an_error() {
    let setting = Setting::in_process().await;
    put(&setting.maps, "a", "red").await;
    let namespaces = Namespaces::default();
    let informer = setting.informers.select::<ConfigMap>(ours().namespaces(&namespaces));
    soon(informer.synced()).await.unwrap();
    assert_eq!(setting.reads(), "");

    namespaces.insert(&setting.namespace);
    soon(informer.synced()).await.unwrap();
    namespaces.insert("");
    assert!(soon(informer.synced()).await.is_err());
    namespaces.remove("");
    soon(informer.synced()).await.unwrap();
    assert_eq!(names(informer.lister().list()), ["a"]);
}
