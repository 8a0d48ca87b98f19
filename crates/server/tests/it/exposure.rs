//! What is open to callers who have been given nothing.

use skeg_core::{Value, value};
use skeg_server::{Authorization, Config, Tokens};
use skeg_store::{Limits, Store};

use crate::harness::{Api, MAPS};

const METHODS: [&str; 9] = ["GET", "HEAD", "POST", "PUT", "PATCH", "APPLY", "DELETE", "OPTIONS", "TRACE"];
/// These lists are what kube-apiserver 1.34 leaves open.
const PUBLIC: [&str; 5] = ["/healthz", "/livez", "/readyz", "/version", "/version/"];
const DISCOVERY: [&str; 5] = ["/api", "/apis", "/apis/apps", "/openapi/v2", "/openapi/v3"];
const OPENID: [&str; 2] = ["/.well-known/openid-configuration", "/openid/v1/jwks"];
const SELF_REVIEWS: [&str; 3] = [
    "/apis/authentication.k8s.io/v1/selfsubjectreviews",
    "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
    "/apis/authorization.k8s.io/v1/selfsubjectrulesreviews",
];
const CLOSED: [&str; 12] = [
    "/",
    "/metrics",
    "/debug/pprof",
    "/healthz/",
    "/readyz/ping",
    "//version",
    "/%2Fversion",
    "/version/../api/v1/secrets",
    "/api/../metrics",
    "/api/v1//secrets",
    "/api/v1/%73ecrets",
    "/apis/unknown.example/v1/things",
];

/// The paths of the group versions, and those of every resource and subresource in them.
async fn routes(api: &Api) -> (Vec<String>, Vec<String>) {
    let groups = api.get("/apis").await.expect(200);
    let named = groups["groups"].items().iter().flat_map(|group| group["versions"].items());
    let mut roots = Vec::from_iter(named.map(|version| format!("/apis/{}", version["groupVersion"].text())));
    roots.push("/api/v1".into());
    let mut paths = Vec::new();
    for root in &roots {
        for resource in api.get(root).await.expect(200)["resources"].items() {
            let scopes = ["", "/namespaces/default"];
            for scope in &scopes[..=usize::from(resource["namespaced"].is_true())] {
                match resource["name"].text().split_once('/') {
                    Some((plural, part)) => paths.push(format!("{root}{scope}/{plural}/default/{part}")),
                    None => {
                        let plural = resource["name"].text();
                        paths.extend(["", "/default"].map(|name| format!("{root}{scope}/{plural}{name}")));
                        paths.push(format!("{root}/watch{scope}/{plural}"));
                    }
                }
            }
        }
    }
    (roots, paths)
}

#[tokio::test]
async fn every_verb_on_every_route_is_closed_unless_kubernetes_opens_it() {
    let api = Api::start().await;
    let subresources =
        value!({"status": {}, "scale": {"specReplicasPath": ".spec.n", "statusReplicasPath": ".status.n"}});
    let schema = value!({"openAPIV3Schema": {"type": "object"}});
    let version =
        value!({"name": "v1", "served": true, "storage": true, "schema": schema, "subresources": subresources});
    let names = value!({"plural": "widgets", "kind": "Widget"});
    let spec = value!({"group": "example.com", "scope": "Namespaced", "names": names, "versions": [version]});
    let definition = value!({"metadata": {"name": "widgets.example.com"}, "spec": spec});
    api.post("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", &definition).await.expect(201);
    let (roots, resources) = routes(&api).await;
    assert!(resources.len() > 300 && resources.iter().any(|path| path.ends_with("widgets/default/scale")));
    let (roots, resources) = (roots.iter().map(String::as_str), resources.iter().map(String::as_str));
    let discovery = Vec::from_iter(roots.chain(DISCOVERY));
    let paths = [&PUBLIC[..], &discovery, &OPENID, &CLOSED, &Vec::from_iter(resources)].concat();

    let token = api.token(value!({})).await;
    api.idle().await;
    let revision = api.store.revision();
    for (who, caller, refusal, readable, creatable) in [
        ("a stranger", api.bearer("unknown"), 401, vec![], &[][..]),
        ("anonymous", api.anonymous(), 403, PUBLIC.into(), &[]),
        ("a user", api.user("ada"), 403, [&PUBLIC[..], &discovery].concat(), &SELF_REVIEWS),
        ("an account", api.bearer(&token), 403, [&PUBLIC[..], &discovery, &OPENID].concat(), &SELF_REVIEWS),
    ] {
        for path in &paths {
            let collection = path.trim_end_matches("/default");
            for method in METHODS {
                let is_open = (method == "GET" && readable.contains(path))
                    || (method == "POST" && creatable.contains(&collection));
                let code = caller.call(method, path, &value!({})).await.code;
                assert_eq!(code != refusal, is_open, "{method} {path} as {who}: {code}");
            }
            if !readable.contains(path) {
                assert_eq!(caller.get(&format!("{path}?watch=true")).await.code, refusal, "watch {path} as {who}");
            }
        }
    }
    assert_eq!(api.store.revision(), revision);
}

#[tokio::test]
async fn the_mode_decides_for_all_but_masters_and_never_opens_everything_to_strangers() {
    for (authorization, anonymous_auth, expected) in [
        (Authorization::Rbac, true, [200, 200, 403, 200]),
        (Authorization::Rbac, false, [401, 200, 403, 200]),
        (Authorization::AlwaysAllow, true, [401, 200, 200, 200]),
        (Authorization::AlwaysDeny, true, [403, 403, 403, 200]),
    ] {
        let config = Config { authorization, anonymous_auth, ..Config::default() };
        let api = Api::on(Store::memory(Limits::default()), config).await;
        let answers = [
            api.anonymous().get("/healthz").await,
            api.user("ada").get("/healthz").await,
            api.user("ada").get(MAPS).await,
            api.get(MAPS).await,
        ];
        assert_eq!(answers.map(|answer| answer.code), expected, "{authorization:?} {anonymous_auth}");
    }
}

#[tokio::test]
async fn a_static_token_is_for_this_server_alone() {
    let config = Config { tokens: Tokens::parse("open-sesame,ada,1").unwrap(), ..Config::default() };
    let api = Api::on(Store::memory(Limits::default()), config).await;
    for (audiences, expected) in [(value!([]), value!("ada")), (value!(["vault"]), Value::Null)] {
        let review = value!({"spec": {"token": "open-sesame", "audiences": audiences}});
        let reviewed = api.post("/apis/authentication.k8s.io/v1/tokenreviews", &review).await.expect(201);
        assert_eq!(*reviewed.at("status.user.username"), expected);
    }
}
