//! `skeg envtest`, started as controller-runtime and fabric8 start their binaries.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, Command, Output, Stdio};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use skeg_transport::Authority;
use tokio::task::JoinSet;

use crate::api::{Api, CONFIG_MAPS, named};
use crate::process::Sandbox;

const SKEG: &str = env!("CARGO_BIN_EXE_skeg");

fn envtest(sandbox: &Sandbox) -> Output {
    let mut command = Command::new(SKEG);
    command.args(["envtest", "assets"]).current_dir(sandbox.path("")).env("PATH", sandbox.path("bin")).output().unwrap()
}

fn assets(sandbox: &Sandbox) -> PathBuf {
    let output = envtest(sandbox);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim_end().into()
}

fn command(assets: &Path, program: &str, flags: &str) -> Command {
    let mut command = Command::new(assets.join(program));
    command.args(flags.split_whitespace()).current_dir(assets).env_remove("SKEG_CONTROLLERS").stderr(Stdio::piped());
    command
}

/// A program that listens. Dropping it sends SIGKILL.
struct Program {
    child: Child,
    url: String,
    _log: BufReader<ChildStderr>,
}

impl Program {
    /// The first line of the log has the URL, or the reason for not starting.
    fn try_start(mut command: Command) -> Result<Self, String> {
        let mut child = command.spawn().unwrap();
        let (mut log, mut line) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        log.read_line(&mut line).unwrap();
        if line.starts_with("error") {
            log.read_to_string(&mut line).unwrap();
            assert!(!child.wait().unwrap().success());
            return Err(line);
        }
        let url = line.split_whitespace().find(|word| word.starts_with("http")).expect(&line).into();
        Ok(Self { child, url, _log: log })
    }

    fn stops_cleanly(mut self) -> bool {
        kill_process(Pid::from_child(&self.child), Signal::TERM).unwrap();
        self.child.wait().unwrap().success()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

struct ControlPlane {
    etcd: Program,
    apiserver: Program,
    admin: Api,
}

/// The flags of etcd and of kube-apiserver. ETCD stands for the first one's URL, and CERTS for a folder.
type Framework = [&'static str; 2];

const CONTROLLER_RUNTIME: Framework = [
    "--advertise-client-urls=http://127.0.0.1:0 --data-dir=data --listen-client-urls=http://127.0.0.1:0
     --listen-peer-urls=http://127.0.0.1:0 --unsafe-no-fsync=true",
    "--allow-privileged=true --authorization-mode=RBAC --bind-address=127.0.0.1 --cert-dir=CERTS
     --client-ca-file=CERTS/ca.crt --disable-admission-plugins=ServiceAccount --etcd-servers=ETCD --secure-port=0
     --service-account-issuer=https://127.0.0.1/ --service-account-key-file=CERTS/apiserver.crt
     --service-account-signing-key-file=CERTS/apiserver.key --service-cluster-ip-range=10.0.0.0/24 --v=4",
];

const FABRIC8: Framework = [
    "-data-dir data -wal-dir wal --listen-client-urls http://0.0.0.0:0 --advertise-client-urls http://0.0.0.0:0
     --initial-cluster default=http://localhost:0 --initial-advertise-peer-urls http://localhost:0",
    "--cert-dir CERTS --secure-port 0 --etcd-servers ETCD --authorization-mode RBAC
     --service-account-issuer https://localhost --service-account-signing-key-file CERTS/apiserver.key
     --service-account-signing-key-file CERTS/apiserver.key --service-account-key-file CERTS/apiserver.key
     --service-account-issuer CERTS/apiserver.crt --disable-admission-plugins ServiceAccount
     --client-ca-file CERTS/ca.crt --service-cluster-ip-range 10.0.0.0/24 --allow-privileged",
];

fn start(assets: &Path, [etcd, apiserver]: Framework, controllers: &str) -> ControlPlane {
    let (authority, folder) = (Authority::generate("tests").unwrap(), tempfile::tempdir().unwrap());
    let (trusted, serving) = (&authority.identity().certificate, authority.server(["127.0.0.1"]).unwrap());
    for (name, pem) in [("ca.crt", trusted), ("apiserver.crt", &serving.certificate), ("apiserver.key", &serving.key)] {
        fs::write(folder.path().join(name), pem).unwrap();
    }
    let etcd = Program::try_start(command(assets, "etcd", etcd)).unwrap();
    let flags = apiserver.replace("ETCD", &etcd.url).replace("CERTS", folder.path().to_str().unwrap());
    let mut command = command(assets, "kube-apiserver", &flags);
    command.env("SKEG_CONTROLLERS", controllers);
    let apiserver = Program::try_start(command).unwrap();
    let admin = Api::with_identity(&apiserver.url, trusted, &authority.client("admin", "system:masters").unwrap());
    ControlPlane { etcd, apiserver, admin }
}

#[test]
fn only_the_absolute_path_is_printed_and_a_second_run_does_the_same() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        let output = envtest(&sandbox);
        assert_eq!(String::from_utf8(output.stdout).unwrap(), format!("{}\n", sandbox.path("assets").display()));
        assert!(output.status.success() && output.stderr.is_empty());
    }
}

#[test]
fn real_binaries_are_never_replaced() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("assets")).unwrap();
    fs::write(sandbox.path("assets/etcd"), "real").unwrap();
    let output = envtest(&sandbox);
    assert!(!output.status.success() && output.stdout.is_empty());
    assert!(String::from_utf8(output.stderr).unwrap().contains("assets/etcd exists"));
    assert_eq!(fs::read(sandbox.path("assets/etcd")).unwrap(), b"real");
    assert_eq!(fs::read_dir(sandbox.path("assets")).unwrap().count(), 1);
}

#[test]
fn help_succeeds_and_does_not_invite_the_insecure_port() {
    let sandbox = Sandbox::new();
    for program in ["etcd", "kube-apiserver"] {
        let output = command(&assets(&sandbox), program, "--help").output().unwrap();
        let help = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success() && help.contains("skeg") && !help.contains("--insecure-port"), "{help}");
    }
}

#[tokio::test]
async fn both_layouts_serve_on_loopback_with_the_flags_of_their_framework() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("bin")).unwrap();
    fs::write(sandbox.path("bin/kubectl"), "installed").unwrap();
    let root = assets(&sandbox);
    let release = fs::read_dir(root.join("k8s")).unwrap().next().unwrap().unwrap();
    assert!(release.file_name().to_str().unwrap().starts_with("1.34.3-"));

    for (folder, framework) in [(root, CONTROLLER_RUNTIME), (release.path(), FABRIC8)] {
        assert_eq!(fs::read(folder.join("kubectl")).unwrap(), b"installed");
        let ControlPlane { etcd, apiserver, admin } = start(&folder, framework, "");
        assert!(etcd.url.starts_with("http://127.0.0.1:") && apiserver.url.starts_with("https://127.0.0.1:"));
        assert_eq!(admin.with_token(None).get("/healthz").await.0, 200);
        assert_eq!(admin.with_token(None).get(CONFIG_MAPS).await.0, 403);
        admin.create(CONFIG_MAPS, named("kept-in-memory")).await;
        assert!(tokio::task::spawn_blocking(|| apiserver.stops_cleanly() && etcd.stops_cleanly()).await.unwrap());
        assert!(!folder.join("data").exists() && !folder.join(".skeg").exists());
    }
}

#[tokio::test]
async fn controllers_run_only_when_the_environment_asks() {
    let sandbox = Sandbox::new();
    let [off, on] = ["", "all"].map(|controllers| start(&assets(&sandbox), CONTROLLER_RUNTIME, controllers));
    let account = "/api/v1/namespaces/default/serviceaccounts/default";
    let created = async {
        while on.admin.get(account).await.0 != 200 {
            tokio::task::yield_now().await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), created).await.unwrap();
    assert_eq!(off.admin.get(account).await.0, 404);

    let mut misspelt = command(&assets(&sandbox), "kube-apiserver", "--secure-port=0");
    misspelt.env("SKEG_CONTROLLERS", "yes");
    assert!(Program::try_start(misspelt).err().unwrap().contains("SKEG_CONTROLLERS: expected all or none"));
}

#[test]
fn what_skeg_would_not_honour_is_refused_by_name() {
    let sandbox = Sandbox::new();
    let assets = assets(&sandbox);
    fs::create_dir_all(assets.join("used/member")).unwrap();
    for (program, flag) in [
        ("kube-apiserver", "--feature-gates=MutatingAdmissionPolicy=true"),
        ("kube-apiserver", "--runtime-config=api/all=true"),
        ("kube-apiserver", "--encryption-provider-config=keys.yaml"),
        ("kube-apiserver", "--authorization-mode=Webhook"),
        ("kube-apiserver", "--etcd-servers=https://127.0.0.1:0"),
        ("kube-apiserver", "--etcd-servers=unix://etcd.sock"),
        ("etcd", "--cert-file=etcd.crt"),
        ("etcd", "--listen-client-urls=https://127.0.0.1:0"),
        ("etcd", "--data-dir=used"),
    ] {
        let port = if program == "etcd" { "--listen-client-urls=http://127.0.0.1:0" } else { "--secure-port=0" };
        let message = Program::try_start(command(&assets, program, &format!("{port} {flag}"))).err().expect(flag);
        assert!(message.contains(flag.split_once('=').unwrap().0), "{flag}: {message}");
    }
}

#[test]
fn a_healthy_etcd_that_is_not_the_stand_in_is_refused() {
    let (sandbox, etcd) = (Sandbox::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let flags = format!("--secure-port=0 --etcd-servers=http://{}", etcd.local_addr().unwrap());
    thread::spawn(move || {
        let (mut stream, _) = etcd.accept().unwrap();
        BufReader::new(&stream).lines().map(Result::unwrap).find(String::is_empty);
        stream.write_all(b"HTTP/1.0 200 OK\r\n\r\n{\"health\":\"true\"}").unwrap();
    });
    let message = Program::try_start(command(&assets(&sandbox), "kube-apiserver", &flags)).err().unwrap();
    assert!(message.contains("--etcd-servers") && message.contains("another program answers"), "{message}");
}

#[test]
fn the_stand_in_refuses_to_store() {
    let sandbox = Sandbox::new();
    let etcd = Program::try_start(command(&assets(&sandbox), "etcd", CONTROLLER_RUNTIME[0])).unwrap();
    let (mut stream, mut reply) = (TcpStream::connect(&etcd.url["http://".len()..]).unwrap(), String::new());
    stream.write_all(b"POST /v3/kv/put HTTP/1.0\r\n\r\n").unwrap();
    stream.read_to_string(&mut reply).unwrap();
    assert!(reply.starts_with("HTTP/1.0 501") && reply.contains("stores nothing"), "{reply}");
}

#[tokio::test]
async fn sixteen_start_at_once_from_one_folder_and_share_no_objects() {
    let (sandbox, mut starting) = (std::sync::Arc::new(Sandbox::new()), JoinSet::new());
    for sandbox in std::iter::repeat_n(sandbox.clone(), 16) {
        starting.spawn_blocking(move || start(&assets(&sandbox), CONTROLLER_RUNTIME, "none"));
    }
    for plane in &starting.join_all().await {
        plane.admin.create(CONFIG_MAPS, named("the-same-in-each")).await;
    }
}
