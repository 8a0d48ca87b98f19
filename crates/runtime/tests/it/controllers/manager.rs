use std::net::SocketAddr;

use k8s_openapi::api::events::v1::Event;
use skeg_runtime::prometheus_client::metrics::counter::Counter;
use skeg_runtime::prometheus_client::registry::Registry;
use skeg_runtime::queue::Stage;
use skeg_runtime::{Action, ManagerError};
use skeg_testing::Fault;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::{Instant, sleep};

use super::*;

fn idle(name: &str) -> Controller {
    builder(name).state(Log::default()).build(log_name)
}

async fn fetch(address: SocketAddr, path: &str) -> String {
    let (mut stream, mut reply) = (tokio::net::TcpStream::connect(address).await.unwrap(), String::new());
    stream.write_all(format!("GET {path} HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n").as_bytes()).await.unwrap();
    stream.read_to_string(&mut reply).await.unwrap();
    reply
}

#[tokio::test]
async fn probes_and_metrics_follow_the_controllers() {
    let (cluster, _) = cluster_with(&["a", "b"]).await;
    let forbidden = cluster.inject(Fault::error(403).always());
    let mut registry = Registry::default();
    registry.register("own", "The program's own", Counter::<u64>::default());
    let manager = Manager::new(cluster.client()).health(([127, 0, 0, 1], 0).into()).metrics(registry);
    let running = manager.add(idle("test")).start();
    while forbidden.hits() == 0 {
        tokio::task::yield_now().await;
    }
    let address = running.health_addr().unwrap();
    for (path, status) in [("/healthz", "200"), ("/readyz", "503"), ("/other", "404")] {
        assert_eq!(&fetch(address, path).await[9..12], status, "{path}");
    }
    let taken = Manager::new(cluster.client()).health(address).run_until(async {}).await;
    assert!(matches!(taken, Err(ManagerError::Listen { .. })));

    forbidden.remove();
    assert!(running.started().await);
    running.idle().await;
    assert!(fetch(address, "/readyz").await.ends_with("ok"));
    let metrics = fetch(address, "/metrics").await;
    for line in [
        "own_total 0",
        r#"controller_runtime_reconcile_total{controller="test",result="success"} 2"#,
        r#"controller_runtime_reconcile_time_seconds_count{controller="test"} 2"#,
        r#"workqueue_depth{controller="test",name="test"} 0"#,
    ] {
        assert!(metrics.lines().any(|found| found == line), "{line} is not in {metrics}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_manager_that_cannot_start_says_why() {
    let (cluster, _) = cluster_with(&[]).await;
    cluster.inject(Fault::error(403).always());
    for (names, expected) in
        [(["a", "a"], "is used twice"), (["a", "b c"], "\"b c\""), (["a", "b"], "cannot list configmaps")]
    {
        let manager = names.map(idle).into_iter().fold(Manager::new(cluster.client()), Manager::add);
        let error = manager.run_until(std::future::pending::<()>()).await.unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[tokio::test(start_paused = true)]
async fn at_shutdown_a_reconcile_gets_its_grace_and_no_other_begins() {
    for (seconds, expected, events) in [(3, 3, 1), (1000, 20, 0)] {
        let ((cluster, _), log) = (cluster_with(&["a", "b"]).await, Log::default());
        let reconcile = move |map, cx: Context<ConfigMap, Log>| async move {
            log_name(map, cx.clone()).await?;
            sleep(SECOND * seconds).await;
            cx.event("Finished", "");
            Result::<()>::Ok(())
        };
        let began = Instant::now();
        let running = start(&cluster, builder("test").concurrency(1).state(log.clone()).build(reconcile)).await;
        quiet().await;
        running.stop().await.unwrap();
        assert_eq!((began.elapsed().as_secs(), log.take().await), (expected, vec!["a".into()]));
        assert_eq!(cluster.client().api::<Event>("default").list().await.unwrap().items.len(), events);
    }
}

#[tokio::test(start_paused = true)]
async fn waiting_keys_can_be_seen_and_hurried() {
    let ((cluster, _), log) = (cluster_with(&["fails", "waits"]).await, Log::default());
    let reconcile = async |map: Arc<ConfigMap>, _| match &*map.name_any() {
        "waits" => Ok(Action::requeue_after(SECOND * 50)),
        _ => Err("on purpose"),
    };
    let pacing = skeg_runtime::queue::Pacing { first_retry: SECOND * 100, ..Default::default() };
    let (heard, controller) = (log.clone(), builder("test").pacing(pacing).build(reconcile));
    let manager =
        Manager::new(cluster.client()).on_reconcile(move |it| heard.push(format!("{} {:?}", it.key, it.error)));
    let running = manager.add(controller).start();
    log.take().await;
    let mut pending = running.pending();
    pending.sort_by_key(|it| it.key.clone());
    assert_eq!(Vec::from_iter(pending.iter().map(|it| it.stage)), [Stage::BackingOff(1), Stage::Delayed]);

    assert!(running.is_idle());
    running.retry_now();
    assert!(!running.is_idle());
    assert_eq!(log.take().await, [r#"default/fails Some("on purpose")"#]);
    running.advance(SECOND * 50);
    assert_eq!(log.take().await, ["default/waits None"]);
}
