use bytes::Bytes;
use http::Request;
use skeg_core::{User, value};

use crate::admission::mock::{Mock, configure};
use crate::harness::{Api, MAPS, named};

async fn text(api: &Api, path: &str) -> (u16, String) {
    let answer = api.get_as(path, "*/*").await;
    (answer.code, String::from_utf8(answer.bytes.into()).unwrap())
}

/// The value of the sample that is written as `series`.
async fn sample(api: &Api, series: &str) -> Option<f64> {
    let (_, page) = text(api, "/metrics").await;
    page.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok())
}

fn labels(dry_run: &str, scope: &str, verb: &str) -> String {
    format!(
        r#"component="apiserver",dry_run="{dry_run}",group="",resource="configmaps",scope="{scope}",subresource="",verb="{verb}",version="v1""#
    )
}

#[tokio::test]
async fn requests_are_counted_under_kube_apiservers_labels() {
    let api = Api::start().await;
    for path in [MAPS, MAPS, MAPS, &format!("{MAPS}?dryRun=All")] {
        api.post(path, &named("a")).await;
    }
    let apply =
        Request::patch(format!("{MAPS}/b?fieldManager=m")).header("content-type", "application/apply-patch+yaml");
    api.send(apply, "{apiVersion: v1, kind: ConfigMap, metadata: {name: b}}").await;
    get_each(&api, [MAPS, "/api/v1/configmaps", &format!("{MAPS}/missing")]).await;
    for (code, labels, count) in [
        (201, labels("", "resource", "POST"), 1.0),
        (409, labels("", "resource", "POST"), 2.0),
        (409, labels("All", "resource", "POST"), 1.0),
        (201, labels("", "resource", "APPLY"), 1.0),
        (200, labels("", "namespace", "LIST"), 1.0),
        (200, labels("", "cluster", "LIST"), 1.0),
        (404, labels("", "resource", "GET"), 1.0),
    ] {
        let series = format!(r#"apiserver_request_total{{code="{code}",{labels}}}"#);
        assert_eq!(sample(&api, &series).await, Some(count), "{series}");
    }
    let posts = labels("", "resource", "POST");
    for (series, value) in [
        (format!(r#"apiserver_request_duration_seconds_bucket{{{posts},le="+Inf"}}"#), 3.0),
        (format!("apiserver_request_duration_seconds_count{{{posts}}}"), 3.0),
        (r#"apiserver_storage_objects{resource="configmaps"}"#.into(), 2.0),
        (r#"apiserver_resource_objects{group="apps",resource="deployments"}"#.into(), 0.0),
        (r#"apiserver_current_inflight_requests{request_kind="readOnly"}"#.into(), 1.0),
    ] {
        assert_eq!(sample(&api, &series).await, Some(value), "{series}");
    }
}

async fn get_each(api: &Api, paths: impl IntoIterator<Item = &str>) {
    for path in paths {
        api.get(path).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_watch_is_long_running_until_it_ends() {
    let (api, labels) = (Api::start().await, labels("", "namespace", "WATCH"));
    let open = format!("apiserver_longrunning_requests{{{}}}", labels.replace(r#"dry_run="","#, ""));
    let within = |bound| format!(r#"apiserver_request_duration_seconds_bucket{{{labels},le="{bound}"}}"#);
    let mut events = api.watch(MAPS, "timeoutSeconds=7").await;
    assert_eq!((sample(&api, &open).await, sample(&api, &within("+Inf")).await), (Some(1.0), Some(0.0)));
    assert!(events.next().await.is_none());
    drop(events);
    assert_eq!(sample(&api, &open).await, Some(0.0));
    assert_eq!((sample(&api, &within("6")).await, sample(&api, &within("8")).await), (Some(0.0), Some(1.0)));
}

#[tokio::test]
async fn a_webhooks_refusal_is_counted_under_a_known_code() {
    let (api, mock) = (Api::start().await, Mock::start(|_, _| value!({"status": {"code": 418}})));
    configure(&api, "validating", &[mock.hook("tea", &value!({}))]).await;
    api.post(MAPS, &named("a")).await.expect(418);
    let calls = r#"apiserver_admission_webhook_admission_duration_seconds_count{name="tea.example.com",operation="CREATE",rejected="true",type="validating"}"#;
    let requests = format!(r#"apiserver_request_total{{code="400",{}}}"#, labels("", "resource", "POST"));
    assert_eq!([sample(&api, calls).await, sample(&api, &requests).await], [Some(1.0); 2]);
}

#[tokio::test]
async fn no_client_can_make_up_a_label() {
    let api = Api::start().await;
    let paths =
        ["/made-up", "/apis/made-up/v1/a", "/api/made-up/pods", "/api/v1/made-up%22", "/api/v1/nodes/a/made-up"];
    get_each(&api, paths.into_iter().chain(["/openapi/made-up", "/api/v1/namespaces/made-up/pods/made-up"])).await;
    api.send(Request::builder().method("made-up").uri(MAPS), "").await;
    let (_, page) = text(&api, "/metrics").await;
    assert!(!page.contains("made-up"));
    assert!(page.contains(r#"resource="",scope="",subresource="",verb="LIST",version=""} 3"#));
}

#[tokio::test]
async fn metrics_are_for_monitors_and_admins() {
    let api = Api::start().await;
    for (group, code) in [(None, 403), (Some("staff"), 403), (Some("system:monitoring"), 200)] {
        let user = group.map(|group| User { name: "ann".into(), groups: vec![group.into()], ..User::default() });
        let answer = api.open_as(user, Request::get("/metrics").body(Bytes::new()).unwrap()).await;
        assert_eq!(answer.status(), code, "{group:?}");
    }
}

#[tokio::test]
async fn a_failed_store_is_unready_but_alive() {
    let api = Api::start().await;
    let report = "[+]ping ok\n[+]storage ok\n[+]shutdown ok\nreadyz check passed\n";
    assert_eq!(text(&api, "/readyz?verbose").await, (200, report.into()));
    api.store.close().await;
    for (path, code, part) in [
        ("/readyz", 500, "[-]storage failed: reason withheld\n[+]shutdown ok\nreadyz check failed"),
        ("/healthz", 500, "healthz check failed"),
        ("/livez", 200, "ok"),
        ("/readyz/storage", 500, "closed"),
        ("/readyz/etcd", 500, "closed"),
        ("/readyz/ping", 200, "ok"),
        ("/readyz/other", 404, "not found"),
        ("/readyz?exclude=storage", 200, "ok"),
        ("/readyz?exclude=etcd&verbose", 200, "[+]storage excluded: ok"),
        ("/livez?exclude=a%0Ab&verbose", 200, r#"no matches for "a\nb""#),
    ] {
        let answer = text(&api, path).await;
        assert!(answer.0 == code && answer.1.contains(part), "{path}: {answer:?}");
    }
}
