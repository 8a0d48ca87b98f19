//! Where the fields of a document are. Trees keep no lines, so the text is read again when an error needs one.

use std::collections::HashSet;

use granit_parser::Event;

use super::reader::parser;

/// The line of a field such as `spec.ports[0].name` in the first document, or of the nearest one that encloses it.
pub(crate) fn line_of(text: &str, field: &str) -> Option<usize> {
    // Errors have the key of a map either after a dot or in brackets.
    let dotted = |path: &str| path.replace('[', ".").replace(']', "") + ".";
    let (wanted, mut nearest) = (dotted(field), None);
    each_field(text, |path, line, _| {
        let path = dotted(path);
        if wanted.starts_with(&path) {
            nearest = nearest.max(Some((path.len(), line)));
        }
    });
    nearest.map(|(_, line)| line)
}

/// The path and the line of the first key that its map has already, in the first document.
pub(crate) fn first_repeated_key(text: &str) -> Option<(String, usize)> {
    let mut first = None;
    each_field(text, |path, line, repeats| {
        if repeats {
            first.get_or_insert_with(|| (path.to_owned(), line));
        }
    });
    first
}

/// A map or a list that has begun.
struct Open {
    path_len: usize,
    /// How many nodes it has had: keys and values, or items.
    nodes: usize,
    /// A list has none.
    keys: Option<HashSet<String>>,
}

/// Gives each member's and item's path and line, and whether its key is a repeat, up to the first syntax error.
fn each_field(text: &str, mut visit: impl FnMut(&str, usize, bool)) {
    let (mut path, mut open) = (String::new(), Vec::<Open>::new());
    for (event, span) in parser(text).map_while(Result::ok) {
        match event {
            Event::DocumentEnd { .. } => return,
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => drop(open.pop()),
            Event::StreamStart { .. } | Event::DocumentStart { .. } => {}
            node => {
                if let Some(repeats) = open.last_mut().and_then(|parent| parent.step(&node, &mut path)) {
                    visit(path.strip_prefix('.').unwrap_or(&path), span.start.line(), repeats);
                }
                let is_map = matches!(node, Event::MappingStart { .. });
                if is_map || matches!(node, Event::SequenceStart { .. }) {
                    open.push(Open { path_len: path.len(), nodes: 0, keys: is_map.then(HashSet::new) });
                }
            }
        }
    }
}

impl Open {
    /// If `node` is a key or an item, makes `path` lead to it, and says whether it is a repeat.
    fn step(&mut self, node: &Event<'_>, path: &mut String) -> Option<bool> {
        let place = self.nodes;
        self.nodes += 1;
        let (step, repeats) = match (&mut self.keys, node) {
            (None, _) => (format!("[{place}]"), false),
            (Some(keys), Event::Scalar { value, .. }) if place.is_multiple_of(2) => {
                (format!(".{value}"), value != "<<" && !keys.insert(value.to_string()))
            }
            _ => return None,
        };
        path.replace_range(self.path_len.., &step);
        Some(repeats)
    }
}
