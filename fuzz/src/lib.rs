//! Inputs that are trees. Most changes to the bytes of JSON only break its syntax, so these are changed as trees too.

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;
use skeg_codec::{Format, decode};
use skeg_core::{Value, map};
use skeg_schema::ANY;

/// The tree that `bytes` spell, if they are JSON.
pub fn json(bytes: &[u8]) -> Option<Value> {
    decode(bytes, Format::Json, &ANY).ok().map(|decoded| decoded.value)
}

/// `value` and all that is in it.
pub fn nodes(value: &Value) -> Vec<&Value> {
    let children = value.items().iter().chain(value.members().values());
    std::iter::once(value).chain(children.flat_map(nodes)).collect()
}

/// Whether there is a null anywhere in `value`.
pub fn has_null(value: &Value) -> bool {
    nodes(value).into_iter().any(Value::is_null)
}

/// A mutator for libFuzzer whose inputs are JSON.
pub fn mutate_json(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    mutate(data, size, max_size, seed, json, |tree| Some(tree.to_string().into()))
}

/// A mutator for libFuzzer whose inputs `read` makes a tree of, and `write` makes from one.
pub fn mutate(
    data: &mut [u8],
    size: usize,
    max_size: usize,
    seed: u32,
    read: fn(&[u8]) -> Option<Value>,
    write: fn(Value) -> Option<Vec<u8>>,
) -> usize {
    let mut random = Rng::with_seed(seed.into());
    let tree = if random.bool() { read(&data[..size]) } else { None };
    match tree.and_then(|tree| write(grafted(tree, &mut random))).filter(|bytes| bytes.len() <= max_size) {
        Some(bytes) => {
            data[..bytes.len()].copy_from_slice(&bytes);
            bytes.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
}

/// `tree` with one place changed, mostly to a copy of another.
fn grafted(mut tree: Value, random: &mut Rng) -> Value {
    let all = nodes(&tree);
    let name = random.choice(all.iter().flat_map(|node| node.members().keys().cloned()).collect::<Vec<_>>());
    let graft = match random.u8(..12) {
        0 => Value::Null,
        1 => map! {},
        2 => Value::List(Vec::new()),
        3 => (random.i64(..) >> random.u8(..64)).into(),
        _ => all[random.usize(..all.len())].clone(),
    };
    match (somewhere(&mut tree, random), random.u8(..4)) {
        (Value::List(items), 0) => items.retain(|_| random.u8(..3) > 0),
        (Value::List(items), 1) => random.shuffle(items),
        (Value::List(items), 2) => items.push(random.choice(items.iter()).cloned().unwrap_or(graft)),
        (Value::Map(members), 0) => members.retain(|_, _| random.u8(..3) > 0),
        (Value::Map(members), 1 | 2) => *members.entry(&name.unwrap_or_default()) = graft,
        (place, _) => *place = graft,
    }
    tree
}

fn somewhere<'a>(value: &'a mut Value, random: &mut Rng) -> &'a mut Value {
    if value.items().len() + value.members().len() == 0 || random.u8(..6) == 0 {
        return value;
    }
    let children: Vec<_> = match value {
        Value::Map(members) => members.iter_mut().map(|(_, member)| member).collect(),
        list => list.items_mut().iter_mut().collect(),
    };
    somewhere(random.choice(children).expect("a child"), random)
}
