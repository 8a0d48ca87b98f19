use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::ConfigMap;
use skeg_client::{Client, Config, Status};
use skeg_runtime::{ApiSource, Informers, Selection};
use skeg_testing::{Fault, Request, Verb};
use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};

use super::{Setting, catch_up, drain, errors_of, names, next, ours, put, soon};

fn is_stream(request: &Request) -> bool {
    request.param("sendInitialEvents").is_some()
}

#[tokio::test]
async fn a_relist_announces_what_changed_meanwhile_and_nothing_else() {
    let setting = Setting::anywhere().await;
    let Setting { cluster, maps, .. } = &setting;
    for name in ["changed", "deleted", "replaced", "same"] {
        put(maps, name, "red").await;
    }
    let informer = setting.synced().await;
    catch_up(&informer, &put(maps, "same", "blue").await).await;
    let mut events = informer.events();
    assert_eq!(drain(&mut events).len(), 4);

    let _held = cluster.hold_watches();
    maps.delete("deleted").await.unwrap();
    maps.delete("replaced").await.unwrap();
    put(maps, "changed", "blue").await;
    put(maps, "replaced", "blue").await;
    cluster.expire_watches();
    assert_eq!(next(&mut events, 4).await, "changed:red>blue -replaced:red +replaced:blue -deleted:red");
    assert_eq!(drain(&mut events), []);
}

#[tokio::test(start_paused = true)]
async fn a_broken_or_silent_watch_resumes_without_a_list() {
    let setting = Setting::in_process().await;
    let informer = setting.synced().await;
    let mut events = informer.events();
    setting.cluster.drop_watches();
    put(&setting.maps, "a", "red").await;
    assert_eq!(next(&mut events, 1).await, "+a:red");

    let (_held, start) = (setting.cluster.hold_watches(), Instant::now());
    put(&setting.maps, "a", "blue").await;
    assert_eq!(next(&mut events, 1).await, "a:red>blue");
    assert_eq!(start.elapsed().as_secs(), 90);
    assert_eq!(setting.reads(), "stream watch watch");
}

#[tokio::test]
async fn a_proxy_that_stops_forwarding_without_closing_is_got_round() {
    let mut setting = Setting::in_process().await;
    let mut config = Config::from_kubeconfig(setting.cluster.kubeconfig().unwrap()).unwrap();
    let (proxy, freeze) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::new(Notify::new()));
    let (server, frozen) = (config.server.authority().unwrap().to_string(), freeze.clone());
    config.server = format!("https://{}", proxy.local_addr().unwrap()).parse().unwrap();
    config.ping_interval = Duration::from_secs(1);
    tokio::spawn(async move {
        let mut kept_open = Vec::new();
        loop {
            let (mut near, mut far) = (proxy.accept().await.unwrap().0, TcpStream::connect(&server).await.unwrap());
            tokio::select! {
                biased;
                () = frozen.notified() => kept_open.push((near, far)),
                _ = copy_bidirectional(&mut near, &mut far) => {}
            }
        }
    });
    setting.informers = Informers::new(Client::new(config).await.unwrap());
    let informer = setting.synced().await;
    freeze.notify_one();
    catch_up(&informer, &put(&setting.maps, "a", "red").await).await;
}

#[tokio::test(start_paused = true)]
async fn bookmarks_keep_a_quiet_watch_open_and_its_version_current() {
    let setting = Setting::in_process().await;
    let informer = setting.informers.select::<ConfigMap>(Selection::all().labels("color=blue"));
    soon(informer.synced()).await.unwrap();
    catch_up(&informer, &put(&setting.maps, "unselected", "red").await).await;
    sleep(Duration::from_secs(600)).await;
    assert_eq!(setting.reads(), "stream");
}

#[tokio::test(start_paused = true)]
async fn a_server_that_does_not_stream_lists_is_paged_from_then_on() {
    let refusals = [400, 403, 422, 500].map(Fault::error);
    for fault in refusals.into_iter().chain([Fault::delay(Duration::from_secs(3600))]) {
        let mut setting = Setting::in_process().await;
        let errors = errors_of(&mut setting.informers);
        setting.cluster.inject(fault.when(is_stream).always());
        let informer = setting.synced().await;
        catch_up(&informer, &put(&setting.maps, "a", "red").await).await;
        setting.cluster.expire_watches();
        sleep(Duration::from_secs(1)).await;
        assert_eq!(setting.reads(), "stream list watch list watch");
        assert_eq!(*errors.lock(), [""; 0]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_list_that_expires_between_pages_is_fetched_whole() {
    let mut setting = Setting::in_process().await;
    setting.informers = setting.informers.with_source(ApiSource::paged(2.try_into().unwrap()));
    for name in ["a", "b", "c"] {
        put(&setting.maps, name, "red").await;
    }
    setting.cluster.inject(Fault::gone().verb(Verb::List).always());
    assert_eq!(names(setting.synced().await.lister().list()), ["a", "b", "c"]);
    assert!(setting.reads().starts_with("list page whole"));
}

#[tokio::test(start_paused = true)]
async fn a_failing_server_is_asked_ever_less_often_until_it_recovers() {
    let setting = Setting::in_process().await;
    let informer = setting.synced().await;
    let outage = setting.cluster.inject(Fault::error(503).always());
    setting.cluster.drop_watches();
    let written = put(&setting.maps, "a", "red").await;
    sleep(Duration::from_secs(600)).await;
    // Ten pauses double up to the longest, which is 15 to 30 seconds.
    assert!((25..=52).contains(&outage.hits()), "{}", outage.hits());
    assert!(informer.is_synced());
    outage.remove();
    catch_up(&informer, &written).await;
}

#[tokio::test(start_paused = true)]
async fn a_server_that_expires_every_watch_is_not_hammered_with_lists() {
    let mut setting = Setting::in_process().await;
    setting.informers = setting.informers.with_source(ApiSource::paged(500.try_into().unwrap()));
    let expiry = setting.cluster.inject(Fault::gone().always());
    let _informer = setting.synced().await;
    sleep(Duration::from_secs(60)).await;
    assert!((5..=15).contains(&expiry.hits()), "{}", expiry.hits());
}

#[tokio::test(start_paused = true)]
async fn retry_after_is_obeyed() {
    let (setting, start) = (Setting::in_process().await, Instant::now());
    setting.cluster.inject(Fault::status(Status { code: 429, ..Status::unexplained("busy") }.retry_after(7)));
    setting.synced().await;
    assert_eq!(start.elapsed().as_secs(), 7);
}

#[tokio::test(start_paused = true)]
async fn waiting_for_the_first_list_ends_with_the_reason_and_can_begin_again() {
    for (code, attempts) in [(404, 1), (403, 2), (503, 11)] {
        let setting = Setting::in_process().await;
        let fault = setting.cluster.inject(Fault::error(code).always());
        let informer = setting.informers.select::<ConfigMap>(ours());
        let error = soon(setting.informers.synced()).await.unwrap_err();
        assert_eq!(error.status().unwrap().code, code);
        assert!(error.to_string().starts_with("cannot list configmaps in "), "{error}");
        assert!(fault.hits() >= attempts, "{code}: {}", fault.hits());
        fault.remove();
        soon(informer.synced()).await.unwrap();
    }
}

#[tokio::test]
async fn a_malformed_selector_is_an_error() {
    let setting = Setting::anywhere().await;
    for selection in [Selection::all().labels("a in b"), Selection::all().fields("spec.absent=1")] {
        let error = soon(setting.informers.select::<ConfigMap>(selection).synced()).await.unwrap_err();
        assert_eq!(error.status().unwrap().code, 400, "{error}");
    }
}
