//! A Pod with the `managedFields` that a client wrote, and a configuration to apply to it: `[{...}, {...}]`.

#![no_main]

use skeg_codec::{Header, Layout, Packed, pack};
use skeg_core::time::Timestamp;
use skeg_core::{Status, Value};
use skeg_merge::{Tracker, Versions, has_readable_entries};
use skeg_schema::{Schema, builtin, conform, conform_applied};

const ENTRIES: &str = "metadata.managedFields";

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    skeg_fuzz::mutate_json(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = skeg_fuzz::json(input).unwrap_or_default();
    let [object @ Value::Map(_), config @ Value::Map(_)] = input.items() else { return };
    let schema = builtin::kind("v1", "Pod").expect("a built-in kind");
    let tracker = Tracker {
        schema: &schema,
        api_version: "v1",
        manager: "fuzzer",
        subresource: "",
        reset_fields: &["status"],
        now: Timestamp::UNIX_EPOCH,
        versions: &NoOthers,
    };
    if let Some(live) = create(tracker, as_pod(object)) {
        entries_are_canonical(tracker, &live);
        what_was_forced_is_settled(tracker, &live, &as_pod(config));
    }
});

struct NoOthers;

impl Versions for NoOthers {
    fn schema(&self, _: &str) -> Option<&Schema> {
        None
    }

    fn convert(&self, _: &Value, api_version: &str) -> Result<Value, Status> {
        panic!("{api_version} has no schema, so nothing is converted to it")
    }
}

fn as_pod(fields: &Value) -> Value {
    let mut pod = fields.clone();
    pod.set("apiVersion", "v1");
    pod.set("kind", "Pod");
    pod
}

fn create(tracker: Tracker<'_>, mut object: Value) -> Option<Value> {
    conform(&mut object, tracker.schema).ok()?;
    // The entries stay whole only if the write changes no field.
    let mut before = object.clone();
    before.remove(ENTRIES);
    tracker.update(Some(&before), &mut object).expect("no conversion");
    Some(stored(&object, tracker.schema))
}

fn stored(object: &Value, schema: &Schema) -> Value {
    let (layout, header) = (Layout::Builtin(schema), Header { type_meta: Some(("v1", "Pod")), revision: 0 });
    Packed::new(&pack(object, layout, ""), layout).unpack(header).expect("what was packed unpacks")
}

/// What the server stores reads back unchanged when a client writes it.
fn entries_are_canonical(tracker: Tracker<'_>, object: &Value) {
    assert!(has_readable_entries(object));
    assert_eq!(create(tracker, object.clone()).as_ref().map(|again| again.at(ENTRIES)), Some(object.at(ENTRIES)));
}

fn what_was_forced_is_settled(tracker: Tracker<'_>, live: &Value, config: &Value) {
    let apply = |tracker: Tracker<'_>, live, force| {
        let applied = tracker.apply(Some(live), config.clone(), force);
        let mut object = applied.map_err(|status| assert!((400..500).contains(&status.code), "{status}")).ok()?;
        conform_applied(&mut object, tracker.schema).ok().map(|()| stored(&object, tracker.schema))
    };
    let unforced = apply(tracker, live, false);
    let Some(forced) = apply(tracker, live, true) else { return assert_eq!(unforced, None) };
    assert!(unforced.is_none_or(|unforced| unforced == forced), "force matters only in a conflict");
    entries_are_canonical(tracker, &forced);
    // An item whose key is null or empty is stored under another key, so each apply adds it anew, as in Kubernetes.
    if !skeg_fuzz::nodes(config).into_iter().any(|node| node.is_null() || *node == "") {
        let again = apply(tracker, &forced, false).expect("no conflict with oneself");
        assert_eq!(again.at("spec"), forced.at("spec"));
    }
}
