//! A path and a document: `[".a[0]", {"a": [1]}]`.

#![no_main]

use skeg_core::{JsonPath, Value, map};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    skeg_fuzz::mutate_json(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = skeg_fuzz::json(input).unwrap_or_default();
    if let [Value::String(text), document] = input.items() {
        paths_compose(text, document);
        the_last_leaf_is_found(document);
    }
});

fn paths_compose(text: &str, document: &Value) {
    let Ok(path) = text.parse::<JsonPath>() else { return };
    let prefixed = |prefix| format!("{prefix} {text}").parse::<JsonPath>().expect("two paths make a path");
    let Some(found) = path.find(document) else { return };
    // A longer search may be given up.
    if let Some(below) = prefixed(".wrapper").find(&map! {"wrapper": document}) {
        assert_eq!(below, found);
    }
    if let Some(in_each) = prefixed("[*]").find(&vec![document, document].into()) {
        assert_eq!(in_each, found.repeat(2));
    }
}

fn the_last_leaf_is_found(document: &Value) {
    let (mut text, mut leaf) = (String::new(), document);
    loop {
        if let Some(item) = leaf.items().last() {
            text += "[-1]";
            leaf = item;
        // No path names a member that has a backslash, or is empty.
        } else if let Some((name, member)) =
            leaf.members().iter().rfind(|(name, _)| !name.is_empty() && !name.contains('\\'))
        {
            text.push('.');
            text.extend(name.chars().flat_map(|character| ['\\', character]));
            leaf = member;
        } else {
            return assert_eq!(text.parse::<JsonPath>().expect("a path").find(document), Some(vec![leaf]), "{text}");
        }
    }
}
