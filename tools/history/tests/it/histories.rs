//! Small histories, written by hand. All are about object 0.

use std::time::Duration;

use skeg_history::Answer::{Absent, Conflict, Deleted, Unknown};
use skeg_history::Write::{Append, Create, Delete, Replace};
use skeg_history::{Action, Answer, Change, Event, Expiry, History, Listing, Operation, Start, Version, Watch, Write};

const GET: Action = Action::Get(0);

fn write(write: Write) -> Action {
    Action::Write(0, write)
}

fn object(revision: u64, numbers: &[u32]) -> Answer {
    Answer::Object(Version { revision, numbers: numbers.into() })
}

fn listing(revision: u64, item: Option<(u64, &[u32])>) -> Listing {
    let objects = item.map(|(revision, numbers)| (0, Version { revision, numbers: numbers.into() }));
    Listing { revision, objects: objects.into_iter().collect() }
}

/// One request a second, after an empty list at revision 10 and a create at 11.
fn sequence(requests: Vec<(Action, Answer)>) -> History {
    let first = [(Action::List, Answer::Listed(listing(10, None))), (write(Create(1)), object(11, &[1]))];
    let operations = (0..).zip(first.into_iter().chain(requests)).map(|(second, (action, answer))| {
        let called = Duration::from_secs(second);
        Operation { client: 0, server: 0, called, returned: called + Duration::from_millis(1), action, answer }
    });
    History { operations: operations.collect(), ..History::default() }
}

/// The names of the violations.
pub(crate) fn verdict(history: &History) -> String {
    let name = |violation| String::from_iter(format!("{violation:?}").chars().take_while(char::is_ascii_alphabetic));
    Vec::from_iter(skeg_history::check(history).into_iter().map(name)).join(" ")
}

#[test]
fn a_write_without_an_answer_may_happen_at_any_later_time_or_never() {
    for requests in [
        vec![(write(Append(2)), Unknown), (GET, object(11, &[1]))],
        vec![(write(Append(2)), Unknown), (GET, object(11, &[1])), (GET, object(12, &[1, 2]))],
        vec![(write(Append(2)), Unknown), (write(Delete(11)), Conflict), (write(Append(3)), object(13, &[1, 2, 3]))],
        vec![(write(Delete(11)), Unknown), (GET, object(11, &[1]))],
        vec![(write(Delete(11)), Unknown), (write(Delete(11)), Unknown), (GET, object(11, &[1])), (GET, Absent)],
    ] {
        assert_eq!(verdict(&sequence(requests.clone())), "", "{requests:?}");
    }
}

#[test]
fn requests_that_overlap_may_take_effect_in_either_order() {
    let mut history = sequence(vec![(write(Append(2)), object(12, &[1, 2])), (GET, object(11, &[1]))]);
    assert_eq!(verdict(&history), "NotLinearizable");
    history.operations[2].returned += Duration::from_secs(1);
    assert_eq!(verdict(&history), "");
}

#[test]
fn each_way_to_break_a_store_is_caught() {
    let list = |revision| (Action::List, Answer::Listed(listing(revision, Some((11, &[1])))));
    for (fault, requests, expected) in [
        ("a lost create", vec![(GET, Absent)], "NotLinearizable"),
        ("a lost delete", vec![(write(Delete(11)), Deleted), (GET, object(11, &[1]))], "NotLinearizable"),
        ("an ignored precondition", vec![(write(Replace(9, 2)), object(12, &[2]))], "NotLinearizable"),
        ("a falling revision", vec![(write(Append(2)), object(9, &[1, 2]))], "NotLinearizable"),
        ("a list that goes back", vec![list(15), list(14)], "NotLinearizable"),
        ("a write behind a list", vec![list(15), (write(Append(2)), object(15, &[1, 2]))], "NotLinearizable"),
        ("a reused revision", vec![(write(Append(2)), object(11, &[1, 2]))], "Ambiguous NotLinearizable"),
        ("a retry", vec![(write(Append(2)), Unknown), (GET, object(13, &[1, 2, 2]))], "NotLinearizable"),
        (
            "a false refusal",
            vec![(write(Replace(11, 2)), Conflict), (GET, object(12, &[2]))],
            "Invented NotLinearizable",
        ),
        (
            "a write that was seen and then lost",
            vec![(write(Append(2)), Unknown), (GET, object(12, &[1, 2])), (GET, object(11, &[1]))],
            "NotLinearizable",
        ),
        ("a 403", vec![(GET, Answer::Unexpected("forbidden".into()))], "Unexpected"),
    ] {
        assert_eq!(verdict(&sequence(requests)), expected, "{fault}");
    }
}

fn watched(edit: impl FnOnce(&mut Watch, &mut Vec<Start>)) -> String {
    let mut history = sequence(vec![
        (write(Append(2)), object(12, &[1, 2])),
        (write(Delete(12)), Deleted),
        (Action::List, Answer::Listed(listing(13, None))),
        (write(Create(3)), object(15, &[3])),
    ]);
    let events = [
        (11, Change::Added(0, vec![1])),
        (12, Change::Modified(0, vec![1, 2])),
        (13, Change::Deleted(0, vec![1, 2])),
        (13, Change::Bookmark),
        (15, Change::Added(0, vec![3])),
    ];
    let events = events.map(|(revision, change)| Event { revision, change }).into();
    let mut watch = Watch { from: listing(10, None), events, connections: 1, expiry: None };
    edit(&mut watch, &mut history.restarts);
    history.watches.push(watch);
    verdict(&history)
}

#[test]
fn each_way_to_break_a_watch_is_caught() {
    type Edit = fn(&mut Vec<Event>);
    let edits: [(Edit, &str); 8] = [
        (|_| {}, ""),
        (|events| _ = events.remove(1), "Gap"),
        (|events| _ = events.remove(2), "Diverged"),
        (|events| events.insert(1, events[0].clone()), "OutOfOrder"),
        (|events| events.swap(0, 1), "OutOfOrder"),
        (|events| events[3].revision = 15, "OutOfOrder"),
        (|events| events[0].change = Change::Modified(0, vec![1]), "Inconsistent"),
        (|events| _ = events.pop(), "Stalled"),
    ];
    for (index, (edit, expected)) in edits.into_iter().enumerate() {
        assert_eq!(watched(|watch, _| edit(&mut watch.events)), expected, "{index}");
    }
}

#[test]
fn only_a_server_that_started_since_may_refuse_to_resume() {
    for (server, events, expected) in [(0, 1, ""), (1, 1, "NotResumable"), (0, 3, "NotResumable")] {
        let verdict = watched(|watch, restarts| {
            restarts.push(Start { server: 0, ready: Duration::from_secs(3) });
            watch.events.truncate(events);
            watch.expiry = Some(Expiry { server, at: Duration::from_secs(9) });
        });
        assert_eq!(verdict, expected, "server {server} after {events} events");
    }
}
