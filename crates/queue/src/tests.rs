use std::collections::HashSet;
use std::time::Duration;

use tokio::time::Instant;

use crate::{Pacing, Priority, Queue, RateLimit, Stage};

const SECOND: Duration = Duration::from_secs(1);

async fn drain(queue: &Queue<u8>) -> Vec<u8> {
    queue.close();
    let mut keys = Vec::new();
    while let Some(work) = queue.take().await {
        keys.push(*work.key());
        work.done();
    }
    keys
}

#[tokio::test]
async fn changes_go_ahead_of_routine_work_and_closing_drains_all_but_delayed_keys() {
    let queue = Queue::default();
    (1..=3).for_each(|key| queue.add_as(key, Priority::Routine));
    [4, 3, 4].into_iter().for_each(|key| queue.add(key));
    queue.add_as(4, Priority::Routine);
    queue.add_after(5, SECOND * 1000);
    assert_eq!(drain(&queue).await, [4, 3, 1, 2]);
}

#[tokio::test(start_paused = true)]
async fn backoff_doubles_up_to_its_limit_and_resets_on_success() {
    let queue = Queue::new(Pacing { first_retry: SECOND, longest_retry: SECOND * 10, retries: None });
    queue.add(1);
    let mut waits = Vec::new();
    for succeeds in [false, false, false, false, false, true, false, true] {
        let began = Instant::now();
        let work = queue.take().await.unwrap();
        waits.push(began.elapsed().as_secs());
        if succeeds { work.again_after(Duration::ZERO) } else { work.retry() }
    }
    assert_eq!(waits, [0, 1, 2, 4, 8, 10, 0, 1]);
}

#[tokio::test(start_paused = true)]
async fn a_rate_limit_allows_its_burst_and_then_spaces_turns_out() {
    let mut limit = RateLimit::new(1.0, 2);
    assert_eq!([(); 4].map(|()| limit.reserve().as_secs()), [0, 0, 1, 2]);
    tokio::time::advance(SECOND * 60).await;
    assert_eq!([(); 3].map(|()| limit.reserve().as_secs()), [0, 0, 1]);
}

#[tokio::test]
async fn the_earlier_delay_holds_and_can_be_skipped() {
    let queue = Queue::default();
    [Duration::MAX, SECOND * 1000, SECOND * 9000].into_iter().for_each(|delay| queue.add_after(1, delay));
    queue.idle().await;
    assert_eq!(queue.stages(), [(1, Stage::Delayed)]);
    queue.advance(SECOND * 1000);
    assert_eq!(drain(&queue).await, [1]);
    assert_eq!(queue.stages(), []);
}

#[tokio::test]
async fn no_key_is_with_two_workers_and_no_add_is_lost() {
    let (queue, mut random) = (Queue::default(), fastrand::Rng::with_seed(1));
    let (mut taken, mut owed) = (Vec::<crate::Work<u8>>::new(), HashSet::new());
    for _ in 0..5000 {
        match random.u8(..3) {
            0 if queue.depth() > 0 => {
                let work = queue.take().await.unwrap();
                assert!(owed.remove(work.key()) && taken.iter().all(|other| other.key() != work.key()));
                taken.push(work);
            }
            1 if !taken.is_empty() => taken.swap_remove(random.usize(..taken.len())).done(),
            _ => {
                let key = random.u8(..8);
                queue.add_as(key, if random.bool() { Priority::Change } else { Priority::Routine });
                owed.insert(key);
            }
        }
    }
    taken.into_iter().for_each(crate::Work::done);
    assert_eq!(HashSet::from_iter(drain(&queue).await), owed);
}
