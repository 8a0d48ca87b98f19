//! What a PolicyRule allows.

use std::collections::BTreeMap;

use skeg_core::{Value, value};

use super::Action;

/// A role that is refused is told at most so many of the permissions that its author lacks.
const MAX_GAPS: usize = 50;

/// One of the lists that a rule has. A rule allows each combination of their entries.
#[derive(Clone, Copy)]
enum Axis {
    Group,
    Resource,
    Name,
    Path,
    Verb,
}

impl Axis {
    /// The list's field, and what Kubernetes calls it in messages.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Group => ("apiGroups", "APIGroups"),
            Self::Resource => ("resources", "Resources"),
            Self::Name => ("resourceNames", "ResourceNames"),
            Self::Path => ("nonResourceURLs", "NonResourceURLs"),
            Self::Verb => ("verbs", "Verbs"),
        }
    }

    fn entries(self, rule: &Value) -> impl ExactSizeIterator<Item = &str> {
        rule[self.names().0].items().iter().map(Value::text)
    }

    fn admits(self, rule: &Value, wanted: &str) -> bool {
        let mut entries = self.entries(rule);
        match self {
            Self::Group | Self::Verb => entries.any(|entry| entry == "*" || entry == wanted),
            Self::Resource => {
                let (resource, subresource) = wanted.split_once('/').unwrap_or((wanted, ""));
                entries.any(|entry| entry == wanted || matches_resource(entry, resource, subresource))
            }
            Self::Name => entries.len() == 0 || entries.any(|entry| entry == wanted),
            Self::Path => entries.any(|entry| matches_path(entry, wanted)),
        }
    }
}

fn matches_resource(entry: &str, resource: &str, subresource: &str) -> bool {
    match subresource {
        _ if entry == "*" => true,
        "" => entry == resource,
        _ => entry
            .split_once('/')
            .is_some_and(|(owner, part)| part == subresource && (owner == "*" || owner == resource)),
    }
}

/// A pattern is a path, or the start of one and then `*`.
pub(crate) fn matches_path(pattern: &str, path: &str) -> bool {
    pattern == path || (pattern.ends_with('*') && path.starts_with(pattern.trim_end_matches('*')))
}

pub(super) fn allows(rule: &Value, action: &Action<'_>) -> bool {
    Axis::Verb.admits(rule, action.verb())
        && match action {
            Action::Path { path, .. } => Axis::Path.admits(rule, path),
            Action::Resource(action) => {
                let is_resource = |entry| matches_resource(entry, action.resource, action.subresource);
                Axis::Group.admits(rule, action.group)
                    && Axis::Resource.entries(rule).any(is_resource)
                    && Axis::Name.admits(rule, action.name)
            }
        }
}

/// The rules of one who may do anything.
pub(super) fn everything() -> [Value; 2] {
    [
        value!({"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"]}),
        value!({"verbs": ["*"], "nonResourceURLs": ["*"]}),
    ]
}

/// What the `wanted` rules allow and the `held` ones do not, a line for each, as Kubernetes writes rules.
pub(super) fn gaps(held: &[&Value], wanted: &[Value]) -> Vec<String> {
    let mut gaps = Vec::new();
    for rule in wanted {
        let is_named = Axis::Name.entries(rule).len() > 0;
        let held = Vec::from_iter(held.iter().copied().filter(|held| is_named || Axis::Name.entries(held).len() == 0));
        let on_resources = [Axis::Group, Axis::Resource].into_iter().chain(is_named.then_some(Axis::Name));
        for axes in [Vec::from_iter(on_resources.chain([Axis::Verb])), vec![Axis::Path, Axis::Verb]] {
            if axes.iter().all(|axis| axis.entries(rule).len() > 0) {
                find_gaps(rule, &axes, &held, &mut Vec::new(), &mut gaps);
            }
        }
    }
    gaps.sort();
    gaps.dedup();
    gaps
}

/// Narrows `held` down one axis at a time. Entries that the same rules admit go on together, so the work does not
/// grow with the product of the lists' lengths.
fn find_gaps<'a>(
    wanted: &'a Value,
    axes: &[Axis],
    held: &[&Value],
    chosen: &mut Vec<Vec<&'a str>>,
    gaps: &mut Vec<String>,
) {
    let Some(axis) = axes.get(chosen.len()) else {
        return gaps.extend(held.is_empty().then(|| describe(axes, chosen)));
    };
    let mut alike: BTreeMap<Vec<usize>, Vec<&str>> = BTreeMap::new();
    for entry in axis.entries(wanted) {
        let admitting = (0..held.len()).filter(|at| axis.admits(held[*at], entry));
        alike.entry(admitting.collect()).or_default().push(entry);
    }
    for (admitting, entries) in alike {
        if gaps.len() < MAX_GAPS {
            chosen.push(entries);
            find_gaps(wanted, axes, &Vec::from_iter(admitting.iter().map(|at| held[*at])), chosen, gaps);
            chosen.pop();
        }
    }
}

fn describe(axes: &[Axis], chosen: &[Vec<&str>]) -> String {
    let lists = axes.iter().zip(chosen).map(|(axis, entries)| format!("{}:{}", axis.names().1, quoted(entries)));
    format!("{{{}}}", Vec::from_iter(lists).join(", "))
}

/// A list of strings as Go prints it.
pub(crate) fn quoted(entries: &[impl std::fmt::Debug]) -> String {
    format!("[{}]", Vec::from_iter(entries.iter().map(|entry| format!("{entry:?}"))).join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::access::ResourceAction;

    /// `verbs | groups | resources | names`, or `verbs | paths`.
    fn rule(text: &str) -> Value {
        let lists = Vec::from_iter(text.split('|').map(|list| Value::from_iter(list.split_whitespace())));
        let fields: &[_] = if lists.len() == 2 {
            &["verbs", "nonResourceURLs"]
        } else {
            &["verbs", "apiGroups", "resources", "resourceNames"]
        };
        skeg_core::Map::from_iter(fields.iter().copied().zip(lists)).into()
    }

    /// `verb group resource name`, where the name is optional, or `verb path`.
    fn action(text: &str) -> Action<'_> {
        match Vec::from_iter(text.split(' '))[..] {
            [verb, path] => Action::Path { verb, path },
            ref words => {
                let (resource, subresource) = words[2].split_once('/').unwrap_or((words[2], ""));
                let (verb, group, name) = (words[0], words[1], words.get(3).copied().unwrap_or_default());
                Action::Resource(ResourceAction { verb, group, resource, subresource, name, namespace: "" })
            }
        }
    }

    #[test]
    fn a_rule_allows_what_it_lists_and_nothing_like_it() {
        for (text, allowed, refused) in [
            ("get | a | pods", "get a pods x", "list a pods"),
            ("get | a | pods", "get a pods", "get b pods"),
            ("get | a | pods", "get a pods", "get a pods/log"),
            ("get | a | pods/log", "get a pods/log", "get a pods"),
            ("get | a | pods/*", "get a pods/*", "get a pods/log"),
            ("get | a | */scale", "get a sets/scale", "get a scale"),
            ("get | a | pods | x", "get a pods x", "get a pods"),
            ("get | a | pods | *", "get a pods *", "get a pods x"),
            ("* | * | *", "juggle b pods/log x", "get /healthz"),
            ("* | *", "post /a", "get a pods"),
            ("get | /a/*", "get /a/b/c", "get /a"),
            ("get | /a", "get /a", "get /a/"),
        ] {
            assert!(allows(&rule(text), &action(allowed)), "{text}: {allowed}");
            assert!(!allows(&rule(text), &action(refused)), "{text}: {refused}");
        }
    }

    #[test]
    fn a_gap_is_what_no_held_rule_covers() {
        for (held, wanted, expected) in [
            ("get | a | pods; list | * | pods", "get list | a | pods", ""),
            ("get list | a | pods", "* | a | pods", r#"{APIGroups:["a"], Resources:["pods"], Verbs:["*"]}"#),
            ("get | a | */scale", "get | a | sets/scale */scale", ""),
            ("get | a | pods | x", "get | a | pods", r#"{APIGroups:["a"], Resources:["pods"], Verbs:["get"]}"#),
            (
                "get | a | b | x",
                "get | a | b | x y",
                r#"{APIGroups:["a"], Resources:["b"], ResourceNames:["y"], Verbs:["get"]}"#,
            ),
            ("* | * | *; get | /a/*", "get | /a/b* /a*", r#"{NonResourceURLs:["/a*"], Verbs:["get"]}"#),
        ] {
            let rules = Vec::from_iter(held.split(';').map(rule));
            assert_eq!(gaps(&Vec::from_iter(&rules), &[rule(wanted)]).concat(), expected, "{held} over {wanted}");
        }
    }

    #[test]
    fn a_rule_has_no_gap_exactly_when_each_of_its_combinations_is_allowed() {
        let mut random = fastrand::Rng::with_seed(4);
        let words = [["get", "list", "*"], ["a", "b", "*"], ["pods", "pods/log", "*/log"], ["x", "y", "z"]];
        let mut any_lists = || words.map(|words| Vec::from_iter((0..2).map(|_| words[random.usize(..3)])));
        let as_rule = |lists: &[Vec<&str>; 4]| rule(&lists.each_ref().map(|list| list.join(" ")).join("|"));
        let mut covered = 0;
        for _ in 0..500 {
            let (held, wanted) = ([(); 6].map(|()| as_rule(&any_lists())), any_lists());
            let each_is_allowed = (0..16).all(|bits| {
                let words = [0, 1, 2, 3].map(|axis| wanted[axis][bits >> axis & 1]).join(" ");
                held.iter().any(|held| allows(held, &action(&words)))
            });
            assert_eq!(gaps(&held.each_ref(), &[as_rule(&wanted)]).is_empty(), each_is_allowed, "{held:?} {wanted:?}");
            covered += usize::from(each_is_allowed);
        }
        assert!((50..450).contains(&covered), "{covered}");
    }

    #[test]
    fn long_lists_are_not_multiplied_out() {
        let list = Vec::from_iter((0..5000).map(|n| format!("n{n}"))).join(" ");
        assert!(gaps(&[&rule("* | * | *")], &[rule(&[list.as_str(); 4].join("|"))]).is_empty());
    }
}
