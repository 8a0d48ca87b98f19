//! What holds after any history of writes.

use std::collections::HashSet;

use fastrand::Rng;
use skeg_core::{Map, Value, map, value};
use skeg_merge::{json_patch, merge_patch, strategic_merge};

use crate::subject::{Subject, builtin_schema, paths};

fn some_letters(random: &mut Rng) -> Vec<String> {
    let mut letters = ["a", "b", "c", "d"].map(String::from);
    random.shuffle(&mut letters);
    letters[..random.usize(1..4)].to_vec()
}

/// Part of a Pod, with a keyed list, a set, an atomic list, and maps of both kinds.
fn part_of_pod(random: &mut Rng) -> Value {
    let text = |random: &mut Rng| Value::from(random.u8(..2).to_string());
    let members =
        |random: &mut Rng| Value::Map(some_letters(random).into_iter().map(|key| (key, text(random))).collect());
    let mut pod = map! {};
    for path in ["metadata.labels", "metadata.finalizers", "spec.nodeSelector", "spec.hostname", "spec.containers"] {
        let value = match path {
            _ if random.bool() => continue,
            "metadata.labels" | "spec.nodeSelector" => members(random),
            "metadata.finalizers" => some_letters(random).into(),
            "spec.hostname" => text(random),
            _ => {
                let names = some_letters(random).into_iter();
                names.map(|name| map! {"name": name, "image": text(random), "args": vec![text(random)]}).collect()
            }
        };
        pod.set(path, value);
    }
    pod
}

fn after_a_history(random: &mut Rng, with_updates: bool) -> Subject {
    let mut subject = Subject::builtin("v1", "Pod");
    for _ in 0..random.u8(1..8) {
        let (manager, fields) = (["one", "two", "three"][random.usize(..3)], part_of_pod(random));
        if with_updates && random.bool() { subject.update(manager, fields) } else { subject.force(manager, fields) }
    }
    subject
}

fn for_many_seeds(check: impl Fn(&mut Rng)) {
    for seed in 0..200 {
        println!("seed {seed}");
        check(&mut Rng::with_seed(seed));
    }
}

#[test]
fn what_was_forced_can_be_applied_by_anyone_without_changing_the_object() {
    for_many_seeds(|random| {
        let (mut subject, config) = (after_a_history(random, true), part_of_pod(random));
        subject.force("one", config.clone());
        let forced = subject.clone();
        subject.apply("one", config.clone());
        assert_eq!(subject.live, forced.live);
        subject.apply("newcomer", config);
        for path in ["spec", "metadata.labels", "metadata.finalizers"] {
            assert_eq!(subject.at(path), forced.at(path));
        }
    });
}

#[test]
fn nothing_is_left_when_every_applier_has_let_go() {
    for_many_seeds(|random| {
        let (mut subject, mut untouched) = (after_a_history(random, false), Subject::builtin("v1", "Pod"));
        ["one", "two", "three"].into_iter().for_each(|manager| subject.apply(manager, map! {}));
        untouched.apply("one", map! {});
        assert_eq!(subject.live, untouched.live);
    });
}

#[test]
fn only_fields_that_exist_are_owned() {
    for_many_seeds(|random| {
        let subject = after_a_history(random, true);
        let mut copy = Subject::builtin("v1", "Pod");
        let mut object = subject.live.clone().unwrap();
        object.remove("metadata.managedFields");
        copy.update("creator", object);
        let existing: HashSet<_> = copy.entries().iter().flat_map(|entry| paths(&entry["fieldsV1"])).collect();
        for path in subject.entries().iter().flat_map(|entry| paths(&entry["fieldsV1"])) {
            assert!(existing.contains(&path) || path == "spec.containers", "{path}");
        }
    });
}

#[test]
fn a_strategic_patch_that_lists_every_item_gives_that_order_and_is_idempotent() {
    let schema = builtin_schema("v1", "Pod");
    let names =
        |pod: &Value| pod.at("spec.containers").items().iter().map(|item| item["name"].clone()).collect::<Vec<_>>();
    for_many_seeds(|random| {
        let (mut pod, patch) = (part_of_pod(random), part_of_pod(random));
        strategic_merge(&mut pod, &patch, &schema).unwrap();
        assert_eq!(
            names(&pod).into_iter().filter(|name| names(&patch).contains(name)).collect::<Vec<_>>(),
            names(&patch)
        );
        strategic_merge(&mut pod, &patch, &schema).unwrap();
        let settled = pod.clone();
        strategic_merge(&mut pod, &patch, &schema).unwrap();
        assert_eq!(pod, settled);
    });
}

/// Any JSON, made of the words that patches give a meaning to.
fn nonsense(random: &mut Rng, depth: u8) -> Value {
    let words = "spec metadata containers finalizers name a $patch delete replace $retainKeys $setElementOrder/containers \
        $deleteFromPrimitiveList/finalizers op path from value add move copy /spec /spec/containers/0 /spec/containers/-1";
    let words: Vec<_> = words.split_whitespace().collect();
    let word = |random: &mut Rng| words[random.usize(..words.len())];
    match random.u8(..if depth == 0 { 3 } else { 9 }) {
        0 => Value::Null,
        1 => random.i64(-1..2).into(),
        2 => word(random).into(),
        3 | 4 => (0..random.u8(..3)).map(|_| nonsense(random, depth - 1)).collect(),
        _ => (0..random.u8(..5)).map(|_| (word(random), nonsense(random, depth - 1))).collect::<Map>().into(),
    }
}

#[test]
fn nonsense_is_the_clients_fault() {
    for_many_seeds(|random| {
        let mut subject = after_a_history(random, true);
        let (pod, patch) =
            (subject.live.clone().unwrap(), value!({"spec": nonsense(random, 3), "metadata": nonsense(random, 2)}));
        let outcomes = [
            json_patch(&mut pod.clone(), &nonsense(random, 3)),
            merge_patch(&mut pod.clone(), &nonsense(random, 3)),
            strategic_merge(&mut pod.clone(), &patch, &subject.schema),
            subject.try_apply("one", patch, false),
        ];
        for status in outcomes.into_iter().filter_map(Result::err) {
            assert!((400..500).contains(&status.code), "{status}");
        }
    });
}
