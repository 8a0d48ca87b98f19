use std::time::Duration;

use skeg_core::{Value, value};
use skeg_server::Config;
use skeg_store::{Limits, Store};

use crate::callers::{BINDINGS, RBAC, ROLES, binding, may, role};
use crate::harness::{Api, MAPS, named};

fn typed(kind: &str, mut object: Value) -> Value {
    object.set("apiVersion", "rbac.authorization.k8s.io/v1");
    object.set("kind", kind);
    object
}

/// With no log, the index cannot follow the changes and has to start over.
#[tokio::test]
async fn every_change_to_roles_and_bindings_holds_at_the_next_request() {
    for limits in [Limits::default(), Limits { log_bytes: 0, log_age: Duration::ZERO }] {
        let api = Api::on(Store::memory(limits), Config::default()).await;
        let mut random = fastrand::Rng::with_seed(7);
        let (mut role_allows, mut bound) = (false, [None; 3]);
        for _ in 0..150 {
            let (slot, user) = (random.usize(..3), ["ada", "bob"][random.usize(..2)]);
            let (own_role, own_binding) = (format!("{ROLES}/r"), format!("{BINDINGS}/b{slot}"));
            match random.u8(..6) {
                0 | 1 => {
                    role_allows = random.u8(..4) > 0;
                    api.put(&own_role, &role("r", &[may(if role_allows { "list" } else { "get" }, "configmaps", "")]))
                        .await
                }
                2 => {
                    role_allows = false;
                    api.delete(&own_role).await
                }
                3 => {
                    bound[slot] = None;
                    api.delete(&own_binding).await
                }
                _ => {
                    bound[slot] = Some(user);
                    api.put(&own_binding, &binding(&format!("b{slot}"), "Role", "r", user)).await
                }
            };
            if random.bool() {
                let expected = if role_allows && bound.contains(&Some(user)) { 200 } else { 403 };
                assert_eq!(api.user(user).get(MAPS).await.code, expected);
            }
        }
    }
}

#[tokio::test]
async fn a_binding_reaches_only_its_own_kind_of_subject_and_its_own_namespace() {
    let api = Api::start().await;
    let mut to_group = binding("group", "ClusterRole", "cluster-admin", "ada");
    to_group.each_mut("subjects").for_each(|subject| subject.set("kind", "Group"));
    api.post(BINDINGS, &to_group).await.expect(201);
    assert_eq!(api.user("ada").get(MAPS).await.code, 403);

    api.post(BINDINGS, &binding("user", "ClusterRole", "cluster-admin", "ada")).await.expect(201);
    for (path, expected) in [
        (MAPS, 200),
        ("/api/v1/namespaces/default", 200),
        ("/api/v1/namespaces/kube-system", 403),
        ("/api/v1/namespaces/kube-system/configmaps", 403),
        ("/api/v1/configmaps?fieldSelector=metadata.namespace=default", 403),
        ("/api/v1/namespaces/default/nodes", 404),
        ("/readyz/ping", 403),
    ] {
        assert_eq!(api.user("ada").get(path).await.code, expected, "{path}");
    }
}

#[tokio::test]
async fn a_name_in_a_rule_opens_only_lists_of_that_name() {
    let api = Api::start().await;
    api.grant("ada", "one", &[may("list deletecollection", "configmaps", "mine")]).await;
    for name in ["mine", "theirs"] {
        api.post(MAPS, &named(name)).await.expect(201);
    }
    for (method, query, expected) in [
        ("GET", "metadata.name=mine", Some(1)),
        ("GET", "metadata.name=mine,metadata.name=theirs", Some(0)),
        ("GET", "metadata.name=mine&fieldSelector=", Some(1)),
        ("GET", "&fieldSelector=metadata.name=mine", None),
        ("GET", "metadata.name!=mine", None),
        ("DELETE", "metadata.name=mine", None),
    ] {
        let answer = api.user("ada").call(method, &format!("{MAPS}?fieldSelector={query}"), &Value::Null).await;
        assert_eq!((answer.code != 403).then(|| answer.json()["items"].items().len()), expected, "{method} {query}");
    }
}

#[tokio::test]
async fn decisions_name_the_binding_or_the_missing_role() {
    let api = Api::start().await;
    api.post(BINDINGS, &binding("b", "Role", "r", "ada")).await.expect(201);
    let refusal = api.user("ada").get(MAPS).await.expect(403);
    assert!(refusal["message"].text().ends_with(r#""default": RBAC: role.rbac.authorization.k8s.io "r" not found"#));

    api.post(ROLES, &role("r", &[may("list", "pods", "")])).await.expect(201);
    let question = value!({"verb": "list", "resource": "pods", "namespace": "default"});
    let review = value!({"spec": {"user": "ada", "resourceAttributes": question}});
    let reviewed = api.post("/apis/authorization.k8s.io/v1/subjectaccessreviews", &review).await.expect(201);
    assert_eq!(*reviewed.at("status.reason"), r#"RBAC: allowed by RoleBinding "b/default" of Role "r" to User "ada""#);
}

#[tokio::test]
async fn an_update_or_apply_that_creates_needs_create() {
    let api = Api::start().await;
    let leases = "/apis/coordination.k8s.io/v1/namespaces/default/leases";
    for (verbs, expected) in [("update patch", 403), ("create", 201)] {
        api.grant("ada", verbs, &[may(verbs, "leases", "")]).await;
        for (method, name) in [("PUT", "a"), ("APPLY", "b")] {
            let lease = value!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {"name": name}});
            api.user("ada").call(method, &format!("{leases}/{name}"), &lease).await.expect(expected);
        }
    }
}

#[tokio::test]
async fn no_way_of_writing_hands_on_rights_without_escalate_or_bind() {
    let api = Api::start().await;
    let secrets = [may("get", "secrets", "")];
    api.grant("ada", "writer", &[may("create update patch", "roles rolebindings", "")]).await;
    api.grant("bob", "secrets", &secrets).await;
    api.post(ROLES, &role("old", &[])).await.expect(201);
    let add_ada = value!([{"op": "add", "path": "/subjects/-", "value": {"kind": "User", "name": "ada"}}]);
    let writes = [
        ("POST", ROLES.into(), role("a", &secrets)),
        ("POST", format!("{ROLES}?dryRun=All"), role("z", &secrets)),
        ("PUT", format!("{ROLES}/b"), role("b", &secrets)),
        ("APPLY", format!("{ROLES}/c"), typed("Role", role("c", &secrets))),
        ("PUT", format!("{ROLES}/old"), role("old", &secrets)),
        ("PATCH", format!("{ROLES}/old"), role("old", &secrets)),
        ("PATCH", format!("{ROLES}/old"), value!([{"op": "add", "path": "/rules", "value": secrets}])),
        (
            "APPLY",
            format!("{ROLES}/writer"),
            typed("Role", value!({"metadata": {"name": "writer", "labels": {"a": "b"}}})),
        ),
        ("POST", BINDINGS.into(), binding("a", "Role", "secrets", "eve")),
        ("PUT", format!("{BINDINGS}/b"), binding("b", "ClusterRole", "edit", "eve")),
        ("APPLY", format!("{BINDINGS}/c"), typed("RoleBinding", binding("c", "Role", "secrets", "eve"))),
        ("PATCH", format!("{BINDINGS}/secrets"), add_ada),
    ];
    for (method, path, body) in &writes {
        let code = api.user("ada").call(method, path, body).await.code;
        assert_eq!(code, if path.ends_with("writer") { 200 } else { 403 }, "{method} {path}");
    }
    // The garbage collector's edits hand nothing on.
    for path in [format!("{ROLES}/secrets"), format!("{BINDINGS}/secrets")] {
        api.user("ada").call("PATCH", &path, &value!({"metadata": {"finalizers": ["a.b/c"]}})).await.expect(200);
    }
    api.grant("ada", "trusted", &[may("escalate bind", "roles clusterroles", "")]).await;
    for (method, path, body) in &writes {
        assert!(matches!(api.user("ada").call(method, path, body).await.code, 200 | 201), "{method} {path}");
    }
}

#[tokio::test]
async fn cluster_roles_take_rights_in_the_whole_cluster_and_aggregation_takes_all() {
    let api = Api::start().await;
    let (roles, pods) = (format!("{RBAC}/clusterroles"), [may("get", "pods", "")]);
    api.grant_everywhere("ada", "writer", &[may("create patch", "clusterroles clusterrolebindings", "")]).await;
    api.grant("ada", "pods", &pods).await;
    let ada = api.user("ada");
    ada.call("POST", &roles, &role("pods", &pods)).await.expect(403);
    ada.call("POST", &format!("{RBAC}/clusterrolebindings"), &binding("a", "ClusterRole", "view", "ada"))
        .await
        .expect(403);
    ada.call("PATCH", &format!("{roles}/view"), &value!({"aggregationRule": null, "rules": null})).await.expect(403);
    let gathering = value!({"metadata": {"name": "all"}, "aggregationRule": {"clusterRoleSelectors": [{}]}});
    assert!(ada.call("POST", &roles, &gathering).await.expect(403)["message"].text().contains("cluster-admin"));
}

#[tokio::test]
async fn each_part_of_an_impersonation_needs_its_own_right() {
    let api = Api::start().await;
    let headers = [
        ("impersonate-user", "system:serviceaccount:default:robot", "serviceaccounts", "robot"),
        ("impersonate-group", "team", "groups", "team"),
        ("impersonate-extra-example.com%2fscope", "read", "userextras/example.com/scope", "read"),
        ("impersonate-uid", "42", "uids", "42"),
    ];
    let ada = headers.iter().fold(api.user("ada"), |ada, (header, value, ..)| ada.with(header, value));
    for (_, _, resource, name) in headers {
        assert_eq!(*ada.who_am_i().await.expect(403).at("details.name"), name);
        api.grant_everywhere("ada", name, &[may("impersonate", resource, name)]).await;
    }
    let (groups, extra) = (["team", "system:authenticated"], value!({"example.com/scope": ["read"]}));
    let expected = value!({"username": headers[0].1, "uid": "42", "groups": groups, "extra": extra});
    assert_eq!(*ada.who_am_i().await.expect(201).at("status.userInfo"), expected);
    ada.with("impersonate-group", "system:masters").who_am_i().await.expect(403);
    api.user("ada").with("impersonate-group", "team").who_am_i().await.expect(400);
}
