//! Kubernetes' dialect of JSONPath, as a CRD's printer columns use it.

mod parse;

use std::cmp::Ordering;

use crate::{Str, Value};

/// How many values one search may visit. Unions, filters and `..` multiply them, so a short path could otherwise
/// run without end.
const MAX_VISITS: usize = 1 << 18;
/// Comparing this much text counts as one more visit.
const BYTES_PER_VISIT: usize = 256;

/// A path to some of the values in an object.
///
/// ```
/// let path: skeg_core::JsonPath = r#".conditions[?(@.type=="Ready")].status"#.parse().unwrap();
/// let object = skeg_core::value!({"conditions": [{"type": "Up"}, {"type": "Ready", "status": "True"}]});
/// assert_eq!(path.find(&object).unwrap(), ["True"].map(skeg_core::Value::from).each_ref());
/// ```
#[derive(Clone, Debug)]
pub struct JsonPath(Vec<Step>);

/// Text that is not a [`JsonPath`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("invalid JSONPath at {0:?}")]
pub struct JsonPathError(String);

#[derive(Clone, Debug)]
enum Step {
    Member(Str),
    Children,
    Containers,
    Index(i64),
    Slice {
        start: Option<i64>,
        end: Option<i64>,
        stride: i64,
    },
    Union(Vec<JsonPath>),
    Filter(JsonPath, Option<(Str, JsonPath)>),
    Literal(Value),
    /// A bare word, which only a template gives a meaning.
    Word,
}

impl JsonPath {
    /// The selected values, of which a missing member gives none.
    ///
    /// Nothing if the path does not fit the object: it indexes past the end or into a map, or compares unlike values.
    /// Nothing either if the search is too long.
    pub fn find<'a>(&'a self, root: &'a Value) -> Option<Vec<&'a Value>> {
        self.search(root, &mut Visits(MAX_VISITS))
    }

    fn search<'a>(&'a self, root: &'a Value, visits: &mut Visits) -> Option<Vec<&'a Value>> {
        visits.spend(1 + self.0.len())?;
        self.0.iter().try_fold(vec![root], |values, step| {
            let mut selected = Vec::new();
            for value in values {
                let before = selected.len();
                step.select(value, &mut selected, visits)?;
                visits.spend(1 + selected.len() - before)?;
            }
            Some(selected)
        })
    }
}

/// What is left of [`MAX_VISITS`].
struct Visits(usize);

impl Visits {
    /// Once it has failed, it always does.
    fn spend(&mut self, count: usize) -> Option<()> {
        self.0 = self.0.saturating_sub(count);
        (self.0 > 0).then_some(())
    }

    fn read(&mut self, text: &str) -> Option<()> {
        self.spend(text.len() / BYTES_PER_VISIT)
    }
}

impl Step {
    fn select<'a>(&'a self, value: &'a Value, selected: &mut Vec<&'a Value>, visits: &mut Visits) -> Option<()> {
        let length = value.items().len() as i64;
        let position = |index: i64| usize::try_from(if index < 0 { index + length } else { index }).ok();
        match self {
            Self::Literal(literal) => selected.push(literal),
            Self::Word => return None,
            Self::Member(name) => selected.extend(visits.read(name).map(|()| value.get(name))?),
            Self::Children => selected.extend(children(value)),
            Self::Containers => containers(value, selected, visits)?,
            Self::Index(_) | Self::Slice { .. } if value.is_null() => {}
            Self::Index(index) => selected.push(value.as_list()?.get(position(*index)?)?),
            Self::Slice { start, end, stride } => {
                let range = position(start.unwrap_or(0))?..position(end.unwrap_or(length))?;
                let stride = usize::try_from(*stride).ok().filter(|&stride| stride > 0)?;
                selected.extend(value.as_list()?.get(range)?.iter().step_by(stride));
            }
            Self::Union(paths) => {
                for path in paths {
                    selected.extend(path.search(value, visits)?);
                }
            }
            Self::Filter(left, comparison) => {
                for item in value.as_list()? {
                    let passes = match comparison {
                        Some((operator, right)) => {
                            let (left, right) = (left.search(item, visits)?, right.search(item, visits)?);
                            visits.read(left.first().map_or("", |first| first.text()))?;
                            compare(&left, operator, &right)?
                        }
                        None => left.search(item, visits).is_some_and(|found| !found.is_empty()),
                    };
                    selected.extend(passes.then_some(item));
                }
            }
        }
        Some(())
    }
}

fn children(value: &Value) -> impl Iterator<Item = &Value> {
    value.items().iter().chain(value.members().values())
}

fn containers<'a>(value: &'a Value, selected: &mut Vec<&'a Value>, visits: &mut Visits) -> Option<()> {
    visits.spend(1)?;
    selected.extend(children(value).next().map(|_| value));
    children(value).try_for_each(|child| containers(child, selected, visits))
}

fn compare(left: &[&Value], operator: &str, right: &[&Value]) -> Option<bool> {
    let order = match (left, right) {
        ([], _) | (_, []) => return Some(false),
        ([Value::Int(left)], [Value::Int(right)]) => left.cmp(right),
        ([Value::Float(left)], [Value::Float(right)]) => left.total_cmp(right),
        ([Value::String(left)], [Value::String(right)]) => left.cmp(right),
        ([Value::Bool(left)], [Value::Bool(right)]) if matches!(operator, "==" | "!=") => left.cmp(right),
        _ => return None,
    };
    let holds = match operator {
        "==" => Ordering::is_eq,
        "!=" => Ordering::is_ne,
        "<" => Ordering::is_lt,
        "<=" => Ordering::is_le,
        ">" => Ordering::is_gt,
        ">=" => Ordering::is_ge,
        _ => return None,
    };
    Some(holds(order))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value;

    fn sample() -> Value {
        value!({"a.b": 1, "m": {"x": 1, "y": 2}, "l": [{"n": 1, "s": "a)"}, {"n": 2, "on": true}, {"n": 3}]})
    }

    #[test]
    fn each_form_selects_what_kubectl_does() {
        let cases = [
            (r".a\.b", value!([1])),
            (".missing.deeper", value!([])),
            (".m.*", value!([1, 2])),
            (".m['y','x']", value!([2, 1])),
            (".l[-1].n", value!([3])),
            (".l[*].n", value!([1, 2, 3])),
            (".l[1:].n", value!([2, 3])),
            (".l[::2].n", value!([1, 3])),
            ("..n", value!([1, 2, 3])),
            (".l[?(@.n >= 2)].n", value!([2, 3])),
            (".l[?(@.s=='a)')].n", value!([1])),
            (".l[?(@.on==true)].n", value!([2])),
            (".l[?(@.on)].n", value!([2])),
            (".m x", Value::Null),
            (".l[3]", Value::Null),
            (".m[0]", Value::Null),
            (".l[?(@.n=='1')]", Value::Null),
        ];
        for (text, expected) in cases {
            assert_eq!(Value::from(text.parse::<JsonPath>().unwrap().find(&sample())), expected, "{text}");
        }
    }

    #[test]
    fn malformed_paths_are_refused() {
        for text in [".a[", ".a[x]", r#".a["x"]"#, ".a[?(@.b]", ".a[?(@.b=='c)]", ".a | b", ".a....b"] {
            assert!(text.parse::<JsonPath>().is_err(), "{text}");
        }
    }

    #[test]
    fn selections_stay_bounded() {
        let nested = (0..30).fold(value!(1), |inner, _| Value::List(vec![inner]));
        assert_eq!("[0,0,0,0]".repeat(30).parse::<JsonPath>().unwrap().find(&nested), None);
    }

    #[test]
    fn a_long_search_is_given_up_however_little_it_selects() {
        let (copies, long) = (format!("[{}0]", "0,".repeat(999)), "a".repeat(100_000));
        let document = value!([{"flat": vec![1; 1000], "texts": [long]}]);
        for rest in [
            ".flat[?(@ == 2)]".to_owned(),
            ".flat[?(@.a)]".to_owned(),
            ".flat..a".to_owned(),
            ".texts[?(@ != @)]".to_owned(),
            format!(".{long}"),
            format!(".texts[?(@{})]", ".a".repeat(1000)),
        ] {
            let find = |start: &str| {
                format!("{start}{rest}").parse::<JsonPath>().unwrap().find(&document).map(|all| all.len())
            };
            assert_eq!((find("[0]"), find(&copies)), (Some(0), None), "{rest:.20}");
        }
    }
}
