//! A running server whose disk fills up or fails.

use std::fs;
use std::process::Command;

use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, prlimit};
use serde_json::{Value, json};

use crate::api::{Api, CONFIG_MAPS, named};
use crate::process::{Running, Sandbox};
use crate::snapshots::SAVE;

const LOG: &str = ".skeg/store/objects.db";

fn object(round: usize, bytes: usize) -> Value {
    json!({"metadata": {"name": "x"}, "data": {"round": round.to_string(), "filler": "x".repeat(bytes)}})
}

/// Whether the write was acknowledged.
async fn rewrite(api: &Api, round: usize, bytes: usize) -> bool {
    let (status, _) = api.send("PUT", &format!("{CONFIG_MAPS}/x"), object(round, bytes)).await.unwrap();
    assert!(matches!(status, 200 | 500), "{status}");
    status == 200
}

async fn stored_round(api: &Api) -> usize {
    api.get(&format!("{CONFIG_MAPS}/x")).await.1["data"]["round"].as_str().unwrap().parse().unwrap()
}

/// A server with round 0 stored, whose calls fail as `fixtures/failing_disk.c` says.
async fn on_failing_disk() -> (Sandbox, Running) {
    let sandbox = Sandbox::new();
    let (source, library) = (sandbox.path("failing_disk.c"), sandbox.path("failing_disk.so"));
    fs::write(&source, include_str!("fixtures/failing_disk.c")).unwrap();
    let built = Command::new("cc").args(["-shared", "-fPIC", "-o"]).args([&library, &source]).arg("-ldl").status();
    assert!(built.unwrap().success());
    let server = Running::start(sandbox.command(&["--controllers=none"]).env("LD_PRELOAD", library));
    server.admin.create(CONFIG_MAPS, object(0, 0)).await;
    (sandbox, server)
}

#[tokio::test]
async fn a_full_disk_fails_writes_until_there_is_room_and_loses_nothing() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve(&["--controllers=none"]);
    let (api, unlimited) = (&server.admin, getrlimit(Resource::Fsize));
    let limit = |limit| prlimit(Some(Pid::from_child(&server.child)), Resource::Fsize, limit).unwrap();
    api.create(CONFIG_MAPS, object(0, 0)).await;

    limit(Rlimit { current: Some(fs::metadata(sandbox.path(LOG)).unwrap().len() + 1000), ..unlimited });
    assert!(!rewrite(api, 1, 500_000).await);
    assert_eq!((stored_round(api).await, api.get("/readyz").await.0 >= 500), (0, true));
    sandbox.snapshot(SAVE).unwrap();

    limit(unlimited);
    assert!(rewrite(api, 2, 500_000).await);
    assert_eq!(api.get("/readyz").await.0, 200);
    server.stop(Signal::KILL).await;
    assert_eq!(stored_round(&sandbox.serve(&[]).admin).await, 2);
}

#[tokio::test]
async fn after_a_failed_write_or_fsync_nothing_is_acknowledged_until_a_restart() {
    for fault in ["fail.fdatasync.objects.db", "fail.pwrite.objects.db"] {
        let (sandbox, server) = on_failing_disk().await;
        fs::write(sandbox.path(fault), "").unwrap();
        assert!(!rewrite(&server.admin, 1, 5000).await, "{fault}");
        fs::remove_file(sandbox.path(fault)).unwrap();
        let (_, refusal) = server.admin.send("POST", CONFIG_MAPS, named("later")).await.unwrap();
        assert!(refusal["message"].to_string().contains("check it and restart"), "{fault}: {refusal}");
        assert_eq!((stored_round(&server.admin).await, server.admin.get("/readyz").await.0 >= 500), (0, true));

        server.stop(Signal::KILL).await;
        let server = sandbox.serve(&[]);
        assert_eq!(stored_round(&server.admin).await, 0, "{fault}");
        assert!(rewrite(&server.admin, 2, 0).await);
    }
}

#[tokio::test]
async fn a_fault_at_any_step_of_a_compaction_loses_no_acknowledged_write() {
    // From the rename on, there is no knowing which file a crash would leave.
    for (fault, goes_on) in [
        ("fail.pwrite.objects.db.draft", true),
        ("fail.fdatasync.objects.db.draft", true),
        ("fail.rename.objects.db.draft", false),
        ("fail.fsync.store", false),
    ] {
        let (sandbox, server) = on_failing_disk().await;
        fs::write(sandbox.path(fault), "").unwrap();
        let mut round = 0;
        while !sandbox.path("failed").exists() && rewrite(&server.admin, round + 1, 200_000).await {
            round += 1;
        }
        assert!(sandbox.path("failed").exists(), "{fault}");
        assert_eq!(rewrite(&server.admin, round + 1, 0).await, goes_on, "{fault}");
        server.stop(Signal::KILL).await;
        assert_eq!(stored_round(&sandbox.serve(&[]).admin).await, round + usize::from(goes_on), "{fault}");
    }
}

#[tokio::test]
async fn a_damaged_file_stops_the_start_and_gives_way_only_to_a_restore_by_hand() {
    let sandbox = Sandbox::new();
    let server = sandbox.serve(&[]);
    server.admin.create(CONFIG_MAPS, object(7, 0)).await;
    sandbox.snapshot(SAVE).unwrap();
    server.stop(Signal::KILL).await;
    let mut bytes = fs::read(sandbox.path(LOG)).unwrap();
    bytes[100] ^= 1;
    fs::write(sandbox.path(LOG), bytes).unwrap();
    assert!(sandbox.refusal(&[]).contains("objects.db is damaged at byte 32"));

    fs::rename(sandbox.path(LOG), sandbox.path("damaged")).unwrap();
    sandbox.snapshot(&["restore", "backup"]).unwrap();
    assert_eq!(stored_round(&sandbox.serve(&[]).admin).await, 7);
}
