//! Two servers on one etcd, of which the far one hears of everything late.

use futures_util::future::join_all;
use skeg_core::{Value, value};
use skeg_server::{Config, Controllers};
use skeg_store::{Etcd, Limits, Store};
use skeg_test_etcd::{EtcdCluster, Network, Relay};

use crate::callers::{ACCOUNTS, BINDINGS, may};
use crate::definitions::{CRDS, WIDGETS, definition, widget};
use crate::harness::{Api, MAPS, named, names};

const NAMESPACES: &str = "/api/v1/namespaces";
const SERVICES: &str = "/api/v1/namespaces/default/services";

struct Pair {
    near: Api,
    far: Api,
    relay: Relay,
    _etcd: EtcdCluster,
}

impl Pair {
    /// The two start at the same time, on an empty etcd.
    async fn start(near: Config) -> Option<Self> {
        let etcd = EtcdCluster::start(1, &[])?;
        let relay = Relay::to(&etcd.urls()[0]);
        let start = async |servers, config| {
            Api::on(Store::etcd(&Etcd { servers, ..Etcd::default() }, Limits::default()).await.unwrap(), config).await
        };
        let (near, far) = tokio::join!(start(etcd.urls(), near), start(vec![relay.url()], Config::default()));
        relay.set(Network::Slow);
        Some(Self { near, far, relay, _etcd: etcd })
    }
}

fn holding(text: &str) -> Value {
    value!({"metadata": {"name": "a"}, "data": {"key": text}})
}

#[tokio::test(flavor = "multi_thread")]
async fn every_answer_reflects_what_the_other_server_has_acknowledged() {
    let Some(Pair { near, far, .. }) = &Pair::start(Config::default()).await else { return };
    let path = format!("{MAPS}/a");
    let created = near.post(MAPS, &holding("1")).await.expect(201);
    assert_eq!(far.get(&path).await.expect(200), created);

    // By the far server's memory this would change nothing.
    near.put(&path, &holding("2")).await.expect(200);
    let restored = far.put(&path, &holding("1")).await.expect(200);
    assert_eq!(near.get(&path).await.expect(200), restored);

    near.delete(&path).await.expect(200);
    far.post(&format!("{MAPS}?dryRun=All"), &holding("3")).await.expect(201);

    near.post(MAPS, &named("b")).await.expect(201);
    let last = near.post(MAPS, &named("c")).await.expect(201);
    let mut events = far.watch(MAPS, &format!("resourceVersion={}", last.resource_version())).await;
    near.post(MAPS, &named("d")).await.expect(201);
    let page = near.get(&format!("{MAPS}?limit=1")).await.expect(200);
    let rest = far.get(&format!("{MAPS}?limit=5&continue={}", page.at("metadata.continue").text())).await.expect(200);
    assert_eq!((names(&rest), events.take(1).await), (vec!["c", "d"], vec!["ADDED d".into()]));
}

#[tokio::test(flavor = "multi_thread")]
async fn definitions_roles_tokens_and_webhooks_take_effect_on_both_at_once() {
    let Some(Pair { near, far, .. }) = &Pair::start(Config::default()).await else { return };
    let limited = |maximum: i64| definition(value!({"type": "integer", "maximum": maximum}));
    near.post(CRDS, &limited(9)).await.expect(201);
    far.post(WIDGETS, &widget("a", 5.into())).await.expect(201);
    near.patch(&format!("{CRDS}/widgets.example.com"), &limited(1)).await.expect(200);
    far.post(WIDGETS, &widget("b", 5.into())).await.expect(422);

    near.grant("ada", "writer", &[may("create", "configmaps", "")]).await;
    far.user("ada").call("POST", MAPS, &named("a")).await.expect(201);
    near.delete(&format!("{BINDINGS}/writer")).await.expect(200);
    far.user("ada").call("POST", MAPS, &named("b")).await.expect(403);

    let token = far.token(value!({})).await;
    far.bearer(&token).who_am_i().await.expect(201);
    near.delete(&format!("{ACCOUNTS}/default")).await.expect(200);
    far.bearer(&token).who_am_i().await.expect(401);

    let rule =
        value!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]});
    let missing = value!({"service": {"namespace": "default", "name": "missing"}});
    let webhook = value!({
        "name": "a.example.com", "rules": [rule], "clientConfig": missing,
        "sideEffects": "None", "admissionReviewVersions": ["v1"],
    });
    let configuration = value!({"metadata": {"name": "a"}, "webhooks": [webhook]});
    near.post("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations", &configuration)
        .await
        .expect(201);
    assert!(far.post(MAPS, &named("c")).await.expect(500)["message"].text().contains("a.example.com"));
}

#[tokio::test(flavor = "multi_thread")]
async fn racing_servers_share_no_port_and_keep_within_a_quota() {
    let Some(Pair { near, far, .. }) = &Pair::start(Config::default()).await else { return };
    let race = async |path, object: Value| {
        let answers = join_all([near, far].repeat(4).into_iter().map(|api| api.post(path, &object))).await;
        let mut codes = Vec::from_iter(answers.iter().map(|answer| answer.code));
        codes.sort_unstable();
        codes
    };
    let generated = value!({"generateName": "a-"});
    for spec in [
        value!({"type": "NodePort", "ports": [{"port": 80, "nodePort": 30001}]}),
        value!({"clusterIP": "10.0.0.7", "ports": [{"port": 80}]}),
    ] {
        let codes = race(SERVICES, value!({"metadata": &generated, "spec": spec})).await;
        assert_eq!(codes, [201, 422, 422, 422, 422, 422, 422, 422]);
    }
    let quota = value!({"metadata": {"name": "few"}, "spec": {"hard": {"configmaps": "3"}}});
    near.post("/api/v1/namespaces/default/resourcequotas", &quota).await.expect(201);
    assert_eq!(race(MAPS, value!({"metadata": generated})).await, [201, 201, 201, 403, 403, 403, 403, 403]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_service_may_have_more_node_ports_than_etcd_takes_operations() {
    let Some(Pair { near, far, .. }) = &Pair::start(Config::default()).await else { return };
    let port = |number: i64| value!({"name": format!("p{number}"), "port": number, "nodePort": number});
    let spec = value!({"type": "NodePort", "ports": Value::from_iter((30000..30300).map(port))});
    for api in [near, far] {
        api.post(SERVICES, &value!({"metadata": {"name": "wide"}, "spec": &spec})).await.expect(201);
        api.delete(&format!("{SERVICES}/wide")).await.expect(200);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_that_was_cut_off_empties_a_namespace_of_kinds_that_it_never_served() {
    let idle = Config { controllers: Controllers::None, ..Config::default() };
    let Some(Pair { near, far, relay, .. }) = &Pair::start(idle).await else { return };
    let widgets = WIDGETS.replace("default", "doomed");
    relay.set(Network::Down);
    near.post(CRDS, &definition(value!({"type": "object"}))).await.expect(201);
    near.post(NAMESPACES, &named("doomed")).await.expect(201);
    near.post(&widgets, &widget("a", value!({}))).await.expect(201);
    near.delete(&format!("{NAMESPACES}/doomed")).await.expect(200);
    relay.set(Network::Sound);
    near.gone(NAMESPACES, "doomed").await;
    far.idle().await;
    assert_eq!(names(&near.get(&widgets).await.expect(200)), [""; 0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_late_deletion_spares_the_contents_of_a_namespace_of_the_same_name() {
    let Some(Pair { near, far, .. }) = &Pair::start(Config::default()).await else { return };
    let maps = MAPS.replace("default", "again");
    for _ in 0..4 {
        near.post(NAMESPACES, &named("again")).await.expect(201);
        near.post(&maps, &named("a")).await.expect(201);
        far.get(&maps).await.expect(200);
        far.idle().await;
        near.get(&format!("{maps}/a")).await.expect(200);
        near.delete(&format!("{NAMESPACES}/again")).await.expect(200);
        near.gone(NAMESPACES, "again").await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_without_etcd_is_not_ready_and_answers_only_what_may_be_stale() {
    let Some(Pair { near, far, relay, .. }) = &Pair::start(Config::default()).await else { return };
    let known = far.post(MAPS, &named("a")).await.expect(201);
    let mut events = far.watch(MAPS, &format!("resourceVersion={}", known.resource_version())).await;
    relay.set(Network::Down);
    let unknown = near.post(MAPS, &named("b")).await.expect(201);
    assert_eq!(events.next().await, None);
    for (path, code) in [
        ("/readyz".into(), 500),
        ("/version".into(), 200),
        ("/apis/apps/v1".into(), 200),
        ("/snapshot".into(), 503),
        (MAPS.into(), 503),
        (format!("{MAPS}/a"), 503),
        (format!("{MAPS}?watch=true&resourceVersion=0"), 503),
        (format!("{MAPS}?resourceVersion=0"), 200),
        (format!("{MAPS}/a?resourceVersion={}", known.resource_version()), 200),
        (format!("{MAPS}/a?resourceVersion={}", unknown.resource_version()), 503),
    ] {
        assert_eq!(far.get(&path).await.code, code, "{path}");
    }
    far.post(MAPS, &named("c")).await.expect(503);
}
