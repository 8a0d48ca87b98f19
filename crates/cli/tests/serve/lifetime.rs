use http_body_util::BodyExt;
use rustix::process::Signal;
use serde_json::Value;

use crate::api::{CONFIG_MAPS, named, revision};
use crate::process::Sandbox;

#[tokio::test]
async fn the_example_network_and_the_kubeconfig_outlive_a_kill() {
    let networks = "/apis/samplecrd.k8s.io/v1/namespaces/default/networks";
    let sandbox = Sandbox::new();
    let server = sandbox.serve(&[]);
    let admin = server.admin.clone();
    let definition = include_str!("../../../../examples/network/deploy/crd.yaml");
    admin.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition).await;
    let network = admin.create(networks, include_str!("../../../../examples/network/deploy/network.yaml")).await;
    server.stop(Signal::KILL).await;

    let server = sandbox.serve(&[]);
    assert_eq!(admin.at(&server.admin.server).get(&format!("{networks}/example-network")).await, (200, network));
}

#[tokio::test]
async fn a_client_that_outlives_a_server_in_memory_is_told_that_its_revisions_are_gone() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve(&["--in-memory"]);
    let old = revision(&server.admin.create(CONFIG_MAPS, named("early")).await);
    let admin = server.admin.clone();
    server.stop(Signal::TERM).await;
    assert!(!sandbox.path(".skeg/store").exists());

    let server = sandbox.serve(&["--in-memory"]);
    let admin = admin.at(&server.admin.server);
    assert_eq!(admin.get(&format!("{CONFIG_MAPS}/early")).await.0, 404);
    for name in ["a", "b", "c"] {
        admin.create(CONFIG_MAPS, named(name)).await;
    }
    let (_, event) = admin.get(&format!("{CONFIG_MAPS}?watch=true&resourceVersion={old}")).await;
    assert_eq!((&event["type"], &event["object"]["code"]), (&Value::from("ERROR"), &Value::from(410)));
}

#[tokio::test]
async fn a_signal_ends_open_watches_and_then_the_server() {
    for signal in [Signal::TERM, Signal::INT] {
        let sandbox = Sandbox::new();
        let server = sandbox.serve(&[]);
        let watch = server.admin.open("GET", &format!("{CONFIG_MAPS}?watch=true"), String::new()).await.unwrap();
        assert_eq!(watch.status(), 200);
        assert!(server.stop(signal).await.success());
        assert!(watch.collect().await.is_ok(), "the watch should end, not break");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_server_that_runs_out_of_file_descriptors_recovers() {
    use std::io::{BufRead, BufReader};
    use std::net::TcpStream;
    use std::process::Stdio;

    use rustix::process::{Pid, Resource, Rlimit, prlimit};

    use crate::process::Running;

    let sandbox = Sandbox::new();
    let mut server = Running::start(sandbox.command(&[]).stderr(Stdio::piped()));
    let few = Rlimit { current: Some(32), maximum: Some(32) };
    prlimit(Some(Pid::from_child(&server.child)), Resource::Nofile, few).unwrap();
    let address = server.admin.server.trim_start_matches("https://");
    let crowd = Vec::from_iter((0..32).map(|_| TcpStream::connect(address).unwrap()));
    let mut log = BufReader::new(server.child.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("cannot accept a connection")));
    drop(crowd);
    assert_eq!(server.admin.get(CONFIG_MAPS).await.0, 200);
}
