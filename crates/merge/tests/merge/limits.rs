//! Sizes at which a quadratic walk would take minutes, and depths at which a wasteful one would overflow its stack.

use skeg_core::{MAX_DEPTH, Map, Value, map, value};
use skeg_merge::{json_patch, strategic_merge};

use crate::subject::Subject;

fn named(numbers: impl Iterator<Item = usize>) -> Value {
    numbers.map(|number| map! {"name": format!("n{number}")}).collect()
}

#[test]
fn long_keyed_lists_merge_in_every_way() {
    let volumes = |list| map! {"spec": map! {"volumes": list}};
    let mut subject = Subject::builtin("v1", "Pod");
    subject.apply("one", volumes(named(0..5000)));
    subject.apply("one", volumes(named((2500..7500).rev())));
    assert_eq!(*subject.at("spec.volumes"), named((2500..7500).rev()));

    let mut patch = volumes(named(0..5000));
    patch.set("spec.$setElementOrder/volumes", named(0..7500));
    let mut pod = subject.live.clone().unwrap();
    strategic_merge(&mut pod, &patch, &subject.schema).unwrap();
    assert_eq!(*pod.at("spec.volumes"), named(0..7500));
}

#[test]
fn large_maps_merge_in_every_way() {
    let data = |keys: std::ops::Range<usize>, value: Value| map! {"data": keys.map(|key| (key.to_string(), &value)).collect::<Map>()};
    let mut subject = Subject::config_map();
    subject.apply("one", data(0..20_000, "1".into()));
    subject.update("two", data(10_000..30_000, "2".into()));
    subject.apply("one", value!({}));
    let mut object = subject.live.clone().unwrap();
    strategic_merge(&mut object, &data(20_000..40_000, Value::Null), &subject.schema).unwrap();
    assert_eq!(object["data"], data(10_000..20_000, "2".into())["data"]);
}

#[test]
fn conflicts_below_a_long_name_are_not_all_listed() {
    let config = |value: i64| {
        let fields: Map = (0..1000).map(|key| (key.to_string(), value)).collect();
        map! {"spec": map! {"free": Map::from_iter([("k".repeat(1 << 20), fields)])}}
    };
    let mut subject = Subject::custom(value!({"free": {"x-kubernetes-preserve-unknown-fields": true}}));
    subject.apply("one", config(1));
    assert_eq!(subject.refusal("two", config(2)).details.unwrap().causes.len(), 4);
}

#[test]
fn the_deepest_objects_are_tracked_on_a_small_stack() {
    // Ownership nests five levels deeper than the value that it describes.
    let deep = |leaf: Value| map! {"spec": map! {"free": (8..MAX_DEPTH).fold(leaf, |inner, _| map! {"a": inner})}};
    let history = move || {
        let mut subject = Subject::custom(value!({"free": {"x-kubernetes-preserve-unknown-fields": true}}));
        subject.apply("one", deep(value!({"b": 1, "c": 1})));
        assert_eq!(subject.refusal("two", deep(value!({"b": 2}))).code, 409);
        subject.update("two", deep(value!({"b": 2})));
        subject.update("two", deep(value!({"d": 2})));
        let mut entries = subject.entries().to_vec();
        entries.reverse();
        subject.update("two", map! {"metadata": map! {"managedFields": entries}});
        subject.apply("one", deep(value!({})));
        assert_eq!(*subject.at("spec"), deep(value!({"b": 2, "d": 2}))["spec"]);
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(history).unwrap().join().unwrap();
}

#[test]
fn a_json_patch_may_not_shift_a_long_list_at_every_step() {
    let patch = |path: &str| Value::List(vec![map! {"op": "add", "path": path, "value": 0}; 2500]);
    let object = || map! {"a": Value::List(vec![Value::Null; 100_000])};
    assert!(json_patch(&mut object(), &patch("/a/-")).is_ok());
    assert_eq!(json_patch(&mut object(), &patch("/a/0")).unwrap_err().code, 422);
}
