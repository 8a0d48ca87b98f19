//! Random writes and faults. `SKEG_TEST_SEEDS` says how many runs there are.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use futures_util::StreamExt;
use k8s_openapi::api::core::v1::ConfigMap;
use parking_lot::Mutex;
use skeg_client::{Error, ResourceExt, ResourceType};
use skeg_runtime::{ApiSource, Changes, Informers, Namespaces, Query, Selection, Source};
use skeg_testing::{Fault, TestCluster};
use tokio::time::sleep;

use super::{Replica, catch_up, drain, put, soon};

const NAMESPACES: [&str; 2] = ["default", "kube-public"];
const COLORS: [&str; 3] = ["red", "green", "blue"];

/// Delays single events, and breaks lists and watches between any two.
struct Unsteady(ApiSource, Mutex<Rng>);

impl Unsteady {
    fn disturb(&self, changes: Changes) -> Changes {
        let mut random = self.1.lock().fork();
        let disturb = move |change| {
            let (pause, breaks) = (Duration::from_millis(random.u64(..20)), random.u8(..20) == 0);
            async move {
                sleep(pause).await;
                if breaks { Err(Error::Disconnected("unsteady".into())) } else { change }
            }
        };
        changes.then(disturb).boxed()
    }
}

impl Source for Unsteady {
    fn list(&self, query: &Query) -> Changes {
        self.disturb(self.0.list(query))
    }

    fn watch(&self, query: &Query, version: &str) -> Changes {
        self.disturb(self.0.watch(query, version))
    }
}

#[tokio::test(start_paused = true)]
async fn whatever_goes_wrong_the_cache_and_every_handler_end_equal_to_the_server() {
    for seed in 0..std::env::var("SKEG_TEST_SEEDS").map_or(20, |seeds| seeds.parse().unwrap()) {
        run(seed).await;
    }
}

async fn run(seed: u64) {
    // The informer's pauses come from this generator.
    fastrand::seed(seed);
    let (cluster, mut random) = (TestCluster::in_process().await.unwrap(), Rng::with_seed(seed));
    let source =
        if random.bool() { ApiSource::default() } else { ApiSource::paged(random.u32(1..4).try_into().unwrap()) };
    let informers = Informers::new(cluster.client()).with_source(Unsteady(source, random.fork().into()));
    let (namespaces, labels) = (Namespaces::new(NAMESPACES), ["color", "color in (red,green)"][random.usize(..2)]);
    let selection = Selection::all().labels(labels);
    let selection = if random.bool() { selection.namespaces(&namespaces) } else { selection };
    let informer = informers.select::<ConfigMap>(selection.clone());
    let by_color = informer.index(|map: &ConfigMap| map.labels().get("color").cloned());
    let observed = Arc::new(Mutex::new(Vec::new()));
    let notes = observed.clone();
    let _observer = informer.observe(move |event, _| notes.lock().push(event.map(|object| object.decode().unwrap())));
    let mut handlers = vec![(informer.events(), Replica::default())];
    let (all, mut held) = (cluster.plain_client().api_all::<ConfigMap>(), Vec::new());

    for _ in 0..100 {
        let namespace = NAMESPACES[random.usize(..2)];
        let (maps, name) = (all.within(namespace), format!("map-{}", random.u8(..5)));
        match random.u8(..40) {
            0..14 => drop(put(&maps, &name, COLORS[random.usize(..3)]).await),
            14..20 => assert!(maps.delete(&name).await.err().is_none_or(|error| error.is_not_found())),
            20..27 => sleep(Duration::from_millis(1 << random.u8(..12))).await,
            27 => cluster.drop_watches(),
            28 | 29 => cluster.expire_watches(),
            30 => held.push(cluster.hold_watches()),
            31 => held.clear(),
            32..35 => drop(cluster.inject(fault(&mut random).times(random.usize(1..3)))),
            35 => _ = namespaces.remove(namespace) || namespaces.insert(namespace),
            36 => handlers.push((informer.events().resync(Duration::from_secs(random.u64(..3))), Replica::default())),
            37 if random.u8(..4) == 0 => drop(informers.dynamic(&ResourceType::of::<ConfigMap>(), selection.clone())),
            _ => {
                let (events, replica) = random.choice(&mut handlers).unwrap();
                drain(events).into_iter().for_each(|event| replica.apply(event, &seed));
            }
        }
    }

    for namespace in NAMESPACES {
        namespaces.insert(namespace);
        catch_up(&informer, &put(&all.within(namespace), "last", "red").await).await;
    }
    while soon(informer.synced()).await.is_err() {}
    let expected = all.list().labels(labels).await.unwrap().items;
    assert_eq!(Vec::from_iter(informer.lister().list()), expected, "seed {seed}");
    for color in COLORS {
        let colored = expected.iter().filter(|map| map.labels()["color"] == color).cloned();
        assert_eq!(Vec::from_iter(by_color.get(color)), Vec::from_iter(colored), "seed {seed}");
    }
    let unread = handlers.into_iter().map(|(mut events, replica)| (drain(&mut events), replica));
    for (events, mut replica) in unread.chain([(observed.lock().clone(), Replica::default())]) {
        events.into_iter().for_each(|event| replica.apply(event, &seed));
        assert_eq!(replica.objects(), expected, "seed {seed}");
    }
}

fn fault(random: &mut Rng) -> Fault {
    match random.u8(..6) {
        0 => Fault::gone(),
        1 => Fault::disconnect(),
        2 => Fault::lost_reply(),
        3 => Fault::delay(Duration::from_millis(1 << random.u8(..18))),
        _ => Fault::error([401, 403, 429, 500, 503, 504][random.usize(..6)]),
    }
}
