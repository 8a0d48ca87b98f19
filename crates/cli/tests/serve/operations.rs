use std::fs::{self, File};

use rustix::process::Signal;
use serde_json::Value;

use crate::process::{Running, Sandbox};

/// What a server with `flags` logs of one request.
async fn log(flags: &[&str]) -> String {
    let sandbox = Sandbox::new();
    let server = Running::start(sandbox.command(flags).stderr(File::create(sandbox.path("log")).unwrap()));
    assert_eq!(server.admin.get("/api/v1/nodes/a%0A%22b").await.0, 404);
    server.stop(Signal::TERM).await;
    fs::read_to_string(sandbox.path("log")).unwrap()
}

#[tokio::test]
async fn requests_are_logged_from_level_three_as_text_or_json() {
    assert!(!log(&["--v=2"]).await.contains("answered"));
    assert!(log(&["-v=3"]).await.contains(r#"answered method="GET" uri="/api/v1/nodes/a%0A%22b" code=404"#));

    let json = log(&["-v", "10", "--logging-format=json"]).await;
    let lines = Vec::from_iter(json.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let line = lines.iter().find(|line| line["message"] == "answered").unwrap();
    assert!(line["level"] == "DEBUG" && line["code"] == 404 && line["seconds"].is_f64(), "{line}");
}

#[tokio::test]
async fn the_limit_flags_reach_the_server() {
    const WATCH: &str = "/api/v1/nodes?watch=true";
    let sandbox = Sandbox::new();
    let server = sandbox.serve(&["--in-memory", "--max-watches=2", "--enable-priority-and-fairness=false"]);
    let mut open = Vec::new();
    for code in [200, 200, 429] {
        open.push(server.admin.open("GET", WATCH, String::new()).await.unwrap());
        assert_eq!(open[open.len() - 1].status(), code);
    }
    drop(server);

    let server = sandbox.serve(&["--in-memory", "--request-timeout=1ms"]);
    let (_, status) = server.admin.get("/api/v1/nodes/a?resourceVersion=9000000000000000000").await;
    assert_eq!(status["message"], "Timeout: request did not complete within the allotted timeout");
}
