//! No read is older than the controller's own writes, whatever goes wrong. `SKEG_TEST_SEEDS` says how many runs to make.
//!
//! Each ConfigMap's reconciles make random writes to Secrets that nothing else changes, so that after any of them, a
//! cached read must find exactly what the server has.

use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use futures_util::StreamExt;
use k8s_openapi::api::core::v1::Secret;
use skeg_client::{Body, Client, Service};
use skeg_runtime::{Action, ApiSource, Changes, Informers, Lister, Query, Selection, Source};
use skeg_testing::Fault;
use tokio::time::{sleep, timeout};
use tower::{ServiceExt, service_fn};

use super::*;

const DRIVERS: [&str; 2] = ["one", "two"];
const ROUNDS: usize = 12;

#[derive(Clone)]
struct Dice(Arc<Mutex<Rng>>);

impl Dice {
    fn roll(&self, sides: u32) -> u32 {
        self.0.lock().u32(..sides)
    }

    async fn pause(&self, longest_millis: u32) {
        sleep(Duration::from_millis(self.roll(longest_millis).into())).await;
    }
}

/// Holds back each event for a while, so that reads meet every state on the way.
struct Lagging(ApiSource, Dice);

impl Lagging {
    fn slow(&self, changes: Changes) -> Changes {
        let dice = self.1.clone();
        Box::pin(changes.then(move |change| {
            let dice = dice.clone();
            async move {
                dice.pause(if dice.roll(20) == 0 { 3000 } else { 20 }).await;
                change
            }
        }))
    }
}

impl Source for Lagging {
    fn list(&self, query: &Query) -> Changes {
        self.slow(self.0.list(query))
    }

    fn watch(&self, query: &Query, version: &str) -> Changes {
        self.slow(self.0.watch(query, version))
    }
}

/// After the server has acted, a reply comes late, comes as a 504, or never comes.
fn unreliable(client: &Client, dice: &Dice) -> Client {
    client.with_layer(tower::layer::layer_fn(|server: Service| {
        let dice = dice.clone();
        service_fn(move |request: http::Request<Body>| {
            let (server, dice, is_read) = (server.clone(), dice.clone(), request.method().is_safe());
            async move {
                let mut response = server.oneshot(request).await?;
                match dice.roll(12) {
                    0 if !is_read => *response.status_mut() = http::StatusCode::GATEWAY_TIMEOUT,
                    1 if !is_read => std::future::pending().await,
                    2 | 3 => dice.pause(50).await,
                    _ => {}
                }
                Result::<_>::Ok(response)
            }
        })
    }))
}

struct Run {
    dice: Dice,
    server: Client,
    selector: &'static str,
    /// The same cache, without the guarantee.
    unguarded: Lister<Secret>,
    stale_without_guarantee: AtomicUsize,
    rounds: AtomicUsize,
    violations: Log,
}

type Cx = Context<ConfigMap, Arc<Run>>;

async fn write(cx: &Cx, driver: &str) -> Result<()> {
    let (dice, secrets) = (&cx.state().dice, cx.api::<Secret>());
    let name = format!("{driver}-{}", dice.roll(3));
    let labels =
        json!({"driver": driver, "colour": dice.roll(2).to_string(), "selected": (dice.roll(4) > 0).to_string()});
    let secret = |metadata: Value| object::<Secret>(json!({"metadata": metadata}));
    let whole = secret(json!({"name": name, "labels": labels}));
    let patch = |metadata: Value| secrets.patch(&name, Patch::Merge(json!({"metadata": metadata})));
    match dice.roll(12) {
        0 => secrets.create(&whole).await.map(drop),
        1 => secrets.create(&secret(json!({"generateName": name, "labels": labels}))).await.map(drop),
        2 | 3 => cx.apply_owned(&whole).await.map(drop),
        4 => patch(json!({"labels": labels})).await.map(drop),
        5 => patch(json!({"finalizers": ["example.com/hold"]})).await.map(drop),
        6 => patch(json!({"finalizers": null})).await.map(drop),
        7 => secrets
            .modify(&name, |it| _ = it.annotations_mut().insert("n".into(), dice.roll(9).to_string()))
            .await
            .map(drop),
        8 => secrets.delete(&name).await.map(drop),
        9 => {
            cx.client().rest("v1")?.delete().namespace("default").resource("secrets").name(&name).send().await.map(drop)
        }
        10 => secrets.delete_collection().labels(format!("driver={driver},colour=0")).await,
        _ => secrets.apply(&whole, "other").dry_run().await.map(drop),
    }
}

async fn read(cx: &Cx, driver: &str) -> Result<()> {
    let run = cx.state();
    let live = run.server.api::<Secret>("default").list().labels(run.selector).await?.items;
    let name = format!("{driver}-{}", run.dice.roll(3));
    let own = |secrets: &mut dyn Iterator<Item = Secret>| {
        Vec::from_iter(secrets.filter(|it| it.labels()["driver"] == driver).map(|it| it.metadata))
    };
    let truth = |wanted: &dyn Fn(&Secret) -> bool| own(&mut live.iter().filter(|it| wanted(it)).cloned());
    if own(&mut run.unguarded.list()) != truth(&|_| true) {
        run.stale_without_guarantee.fetch_add(1, Ordering::Relaxed);
    }
    let (how, cached, live) = match run.dice.roll(5) {
        0 => ("get", own(&mut cx.get(&name).await?.into_iter()), truth(&|it| it.name_any() == name)),
        1 => ("list", own(&mut cx.list().await?), truth(&|_| true)),
        2 => ("list_all", own(&mut cx.list_all().await?), truth(&|_| true)),
        3 => ("owned", own(&mut cx.owned().await?), truth(&|it| !it.owner_references().is_empty())),
        _ => ("indexed", own(&mut cx.indexed("colour", "1").await?), truth(&|it| it.labels()["colour"] == "1")),
    };
    if cached != live {
        run.violations.push(format!("{how} found {cached:#?}\nbut the server has {live:#?}"));
    }
    Ok(())
}

async fn reconcile(map: Arc<ConfigMap>, cx: Cx) -> Result<Action> {
    let (run, driver) = (cx.state(), map.name_any());
    if run.server.api::<ConfigMap>("default").get(&driver).await? != *map {
        run.violations.push(format!("the reconcile of {driver} was given an old object"));
    }
    let round = run.rounds.fetch_add(1, Ordering::Relaxed);
    if round >= ROUNDS {
        return Ok(Action::done());
    }
    for _ in 0..3 {
        for _ in 0..run.dice.roll(4) {
            _ = timeout(SECOND / 10, write(&cx, &driver)).await;
        }
        run.dice.pause(30).await;
        read(&cx, &driver).await?;
    }
    let progress = cx.api::<ConfigMap>().patch(&driver, Patch::Merge(json!({"data": {"round": round.to_string()}})));
    _ = timeout(SECOND / 10, progress.into_future()).await;
    Ok(Action::requeue_after(Duration::ZERO))
}

async fn run_with(seed: u64) -> Arc<Run> {
    let (cluster, _) = cluster_with(&DRIVERS).await;
    let dice = Dice(Arc::new(Mutex::new(Rng::with_seed(seed))));
    let selector = if seed.is_multiple_of(2) { "" } else { "selected=true" };
    let informers = Informers::new(unreliable(&cluster.client(), &dice))
        .with_source(Lagging(ApiSource::default(), dice.clone()))
        .with_selection::<Secret>(Selection::all().labels(selector));
    let run = Arc::new(Run {
        dice: dice.clone(),
        server: cluster.plain_client(),
        selector,
        unguarded: informers.informer().lister(),
        stale_without_guarantee: AtomicUsize::default(),
        rounds: AtomicUsize::default(),
        violations: Log::default(),
    });
    let controller = builder("test").index("colour", |it: &Secret| it.labels().get("colour").cloned());
    let running = Manager::with_informers(informers).add(controller.state(run.clone()).build(reconcile)).start();
    while run.rounds.load(Ordering::Relaxed) < ROUNDS + DRIVERS.len() {
        dice.pause(600).await;
        match dice.roll(8) {
            0 => cluster.drop_watches(),
            1 => cluster.expire_watches(),
            2 => _ = cluster.inject(Fault::lost_reply()),
            3 => _ = cluster.inject(Fault::error(500)),
            4 => _ = cluster.inject(Fault::disconnect()),
            _ => {}
        }
    }
    running.stop().await.unwrap();
    run
}

#[tokio::test(start_paused = true)]
async fn no_read_is_behind_a_write_of_the_controller() {
    let seeds = std::env::var("SKEG_TEST_SEEDS").map_or(16, |seeds| seeds.parse().unwrap());
    let mut caught = 0;
    for seed in 0..seeds {
        let run = run_with(seed).await;
        if let Some(violation) = run.violations.take().await.first() {
            panic!("seed {seed}: {violation}");
        }
        caught += run.stale_without_guarantee.load(Ordering::Relaxed);
    }
    println!("in {seeds} runs, the cache alone was out of date {caught} times");
    assert!(caught > 0);
}
