use std::pin::pin;

use futures_util::FutureExt;
use k8s_openapi::api::coordination::v1::Lease;
use skeg_runtime::{LeaderElection, ManagerError};
use skeg_testing::Fault;
use tokio::time::{Instant, sleep, timeout};

use super::*;

fn candidate(identity: &str) -> LeaderElection {
    LeaderElection::new("lock").identity(identity)
}

async fn holder(cluster: &TestCluster) -> (String, i32) {
    let spec = cluster.plain_client().api::<Lease>("default").get("lock").await.unwrap().spec.unwrap();
    (spec.holder_identity.unwrap(), spec.lease_transitions.unwrap())
}

#[tokio::test(start_paused = true)]
async fn one_candidate_leads_through_passing_faults_until_it_resigns() {
    let (cluster, _) = cluster_with(&[]).await;
    let (client, plain) = (cluster.client(), cluster.plain_client());
    let first = candidate("first").acquire(&client).await.unwrap();
    let mut second = pin!(candidate("second").acquire(&plain));
    for fault in [Fault::error(500), Fault::lost_reply(), Fault::conflict(), Fault::delay(SECOND * 1000)] {
        cluster.inject(fault);
        assert!(timeout(SECOND * 60, &mut second).await.is_err() && first.is_held());
    }
    first.resign().await.unwrap();
    let _second = timeout(SECOND * 4, second).await.unwrap().unwrap();
    assert_eq!(holder(&cluster).await, ("second".into(), 1));
}

#[tokio::test(start_paused = true)]
async fn a_leader_that_is_cut_off_stops_before_a_rival_starts() {
    for fault in [Fault::disconnect(), Fault::lost_reply(), Fault::delay(SECOND * 1000)] {
        let (cluster, _) = cluster_with(&[]).await;
        let first = candidate("first").acquire(&cluster.client()).await.unwrap();
        cluster.inject(fault.always());
        let plain = cluster.plain_client();
        let lost = first.lost().map(|()| Instant::now());
        let (lost, second) = tokio::join!(lost, candidate("second").acquire(&plain).map(|_| Instant::now()));
        assert!(second >= lost + SECOND * 5 && !first.is_held());
    }
}

#[tokio::test(start_paused = true)]
async fn the_times_in_a_lease_count_for_nothing_and_its_deletion_frees_nothing() {
    for (renewed, is_deleted) in [("2001-01-01T00:00:00.000000Z", true), ("2999-01-01T00:00:00.000000Z", false)] {
        let (cluster, _) = cluster_with(&[]).await;
        let (client, began) = (cluster.client(), Instant::now());
        let spec = json!({"holderIdentity": "other", "leaseDurationSeconds": 40, "renewTime": renewed});
        client
            .api::<Lease>("default")
            .create(&object(json!({"metadata": {"name": "lock"}, "spec": spec})))
            .await
            .unwrap();
        let mut ours = pin!(candidate("ours").acquire(&client));
        assert!(timeout(SECOND, &mut ours).await.is_err());
        if is_deleted {
            client.api::<Lease>("default").delete("lock").await.unwrap();
        }
        ours.await.unwrap();
        assert!((40..44).contains(&began.elapsed().as_secs()));
    }
}

#[tokio::test(start_paused = true)]
async fn a_lease_that_cannot_exist_is_an_error() {
    let (cluster, _) = cluster_with(&[]).await;
    for election in [LeaderElection::new("No Name"), LeaderElection::new(""), candidate("")] {
        assert!(election.acquire(&cluster.client()).await.is_err());
    }
}

#[tokio::test(start_paused = true)]
async fn a_leader_that_wakes_from_a_pause_takes_no_further_step() {
    type Escaped = Arc<Mutex<Option<Api<ConfigMap>>>>;
    let ((cluster, _), log) = (cluster_with(&["a"]).await, Log::default());
    let escaped = Escaped::default();
    let reconcile = async |_, cx: Context<ConfigMap, (Log, Escaped)>| {
        *cx.state().1.lock() = Some(cx.api());
        cx.state().0.push("before");
        sleep(SECOND / 2).await;
        cx.state().0.push("after");
        Result::<()>::Ok(())
    };
    let controller = builder("test").state((log.clone(), escaped.clone())).build(reconcile);
    let running = Manager::new(cluster.client()).leader_election("lock").add(controller).start();
    assert_eq!(log.take().await, ["before"]);

    tokio::time::advance(SECOND * 11).await;
    let maps = escaped.lock().take().unwrap();
    assert!(maps.delete("a").await.unwrap_err().to_string().contains("no longer leads"));
    running.ended().await;
    assert!(matches!(running.stop().await, Err(ManagerError::LeadLost)));
    assert!(log.take().await.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_standby_reconciles_nothing_until_the_leader_has_finished_and_left() {
    let ((cluster, _), log) = (cluster_with(&["a"]).await, Log::default());
    let replica = |name: &'static str| {
        let reconcile = move |_, cx: Context<ConfigMap, Log>| async move {
            cx.state().push(format!("{name} begins"));
            sleep(SECOND * 18).await;
            cx.state().push(format!("{name} ends"));
            Result::<()>::Ok(())
        };
        let controller = builder("test").state(log.clone()).build(reconcile);
        Manager::new(cluster.client()).leader_election(candidate(name)).add(controller).start()
    };
    let first = replica("first");
    assert_eq!(log.take().await, ["first begins"]);
    let second = replica("second");
    first.stop().await.unwrap();
    assert!(timeout(SECOND * 4, second.started()).await.unwrap());
    assert_eq!(log.take().await, ["first ends", "second begins"]);
}
