use std::fmt;
use std::iter::Peekable;
use std::str::FromStr;

use super::SelectorError;
use crate::field::FieldError;
use crate::{Str, Value, names};

/// A selector such as `tier in (web,api),!canary`. The default one selects everything.
///
/// ```
/// use skeg_core::{selector::LabelSelector, value};
/// let selector: LabelSelector = "tier in (web,api), !canary".parse()?;
/// assert!(selector.matches_labels(&value!({"tier": "web"})));
/// # Ok::<(), skeg_core::selector::SelectorError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LabelSelector(Vec<Requirement>);

#[derive(Clone, Debug, PartialEq)]
struct Requirement {
    key: Str,
    test: Test,
}

/// Sets are sorted.
#[derive(Clone, Debug, PartialEq)]
enum Test {
    Equals(Str),
    Differs(Str),
    In(Vec<Str>),
    NotIn(Vec<Str>),
    Exists,
    Absent,
    Above(i64),
    Below(i64),
}

impl LabelSelector {
    /// Reads the form that objects carry: `matchLabels` and `matchExpressions`.
    pub fn from_value(selector: &Value) -> Result<Self, SelectorError> {
        let labels = selector["matchLabels"].members().iter();
        let equalities = labels.map(|(key, value)| Requirement::new(key, Test::Equals(value.text().into())));
        let expressions = selector["matchExpressions"].items().iter().map(|expression| {
            let values: Vec<Str> = expression["values"].items().iter().map(|value| value.text().into()).collect();
            let test = match (expression["operator"].text(), values.is_empty()) {
                ("In", false) => Test::In(values),
                ("NotIn", false) => Test::NotIn(values),
                ("Exists", true) => Test::Exists,
                ("DoesNotExist", true) => Test::Absent,
                (operator, _) => {
                    return Err(SelectorError(format!(
                        "{operator:?} is not a valid operator for the values {values:?}"
                    )));
                }
            };
            Requirement::new(expression["key"].text(), test)
        });
        equalities.chain(expressions).collect::<Result<_, _>>().map(Self::sorted)
    }

    fn sorted(mut requirements: Vec<Requirement>) -> Self {
        requirements.sort_by(|a, b| a.key.cmp(&b.key));
        Self(requirements)
    }

    /// Whether this selects everything.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The keys that a selected object must have, each with its possible values if they are listed.
    pub fn required_keys(&self) -> impl Iterator<Item = (&str, Option<&[Str]>)> {
        self.0.iter().filter_map(|Requirement { key, test }| match test {
            Test::Equals(value) => Some((key.as_str(), Some(std::slice::from_ref(value)))),
            Test::In(set) => Some((key.as_str(), Some(&set[..]))),
            Test::Exists | Test::Above(_) | Test::Below(_) => Some((key.as_str(), None)),
            Test::Differs(_) | Test::NotIn(_) | Test::Absent => None,
        })
    }

    /// Whether this selects the object whose labels `label` looks up.
    pub fn matches<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        self.0.iter().all(|requirement| requirement.test.passes(label(&requirement.key)))
    }

    /// Whether this selects an object with the map `labels`.
    pub fn matches_labels(&self, labels: &Value) -> bool {
        self.matches(|key| labels[key].as_str())
    }
}

impl Test {
    fn passes(&self, label: Option<&str>) -> bool {
        let among =
            |set: &[Str]| label.is_some_and(|label| set.binary_search_by(|item| item.as_str().cmp(label)).is_ok());
        let number = || label?.parse::<i64>().ok();
        match self {
            Self::Equals(value) => label == Some(value),
            Self::Differs(value) => label != Some(value),
            Self::In(set) => among(set),
            Self::NotIn(set) => !among(set),
            Self::Exists => label.is_some(),
            Self::Absent => label.is_none(),
            Self::Above(bound) => number().is_some_and(|number| number > *bound),
            Self::Below(bound) => number().is_some_and(|number| number < *bound),
        }
    }
}

impl Requirement {
    fn new(key: &str, mut test: Test) -> Result<Self, SelectorError> {
        let check = |field: &dyn fmt::Display, text: &str, format: names::Format| match &format(text)[..] {
            [] => Ok(()),
            problems => Err(SelectorError(FieldError::invalid(field, text, problems.join("; ")).to_string())),
        };
        check(&"<nil>", key, names::qualified_name)?;
        let values = match &mut test {
            Test::Equals(value) | Test::Differs(value) => std::slice::from_ref(value),
            Test::In(set) | Test::NotIn(set) => {
                set.sort();
                set.dedup();
                &set[..]
            }
            _ => &[],
        };
        for (index, value) in values.iter().enumerate() {
            check(&format_args!("values[{index}][{key}]"), value, names::label_value)?;
        }
        Ok(Self { key: key.into(), test })
    }
}

/// The text form, with keys and values sorted.
impl fmt::Display for LabelSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Requirement { key, test }) in self.0.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "," })?;
            match test {
                Test::Equals(value) => write!(f, "{key}={value}"),
                Test::Differs(value) => write!(f, "{key}!={value}"),
                Test::In(set) => write!(f, "{key} in ({})", set.join(",")),
                Test::NotIn(set) => write!(f, "{key} notin ({})", set.join(",")),
                Test::Exists => write!(f, "{key}"),
                Test::Absent => write!(f, "!{key}"),
                Test::Above(bound) => write!(f, "{key}>{bound}"),
                Test::Below(bound) => write!(f, "{key}<{bound}"),
            }?;
        }
        Ok(())
    }
}

impl FromStr for LabelSelector {
    type Err = SelectorError;

    fn from_str(text: &str) -> Result<Self, SelectorError> {
        let mut parser = Parser(Tokens(text).peekable());
        let mut requirements = Vec::new();
        while parser.0.peek().is_some() {
            if !requirements.is_empty() && !parser.take(",") {
                return Err(parser.expected("',' or 'end of string'"));
            }
            let requirement = parser.requirement();
            requirements.push(requirement.map_err(|why| SelectorError(format!("unable to parse requirement: {why}")))?);
        }
        Ok(Self::sorted(requirements))
    }
}

const SYMBOLS: [char; 7] = ['=', '!', '(', ')', ',', '>', '<'];
const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

struct Tokens<'a>(&'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text = self.0.trim_start_matches(SPACES);
        let length = match text.find(|sign| SYMBOLS.contains(&sign) || SPACES.contains(&sign)) {
            Some(0) if text.starts_with("==") || text.starts_with("!=") => 2,
            Some(0) => 1,
            end => end.unwrap_or(text.len()),
        };
        self.0 = &text[length..];
        (length > 0).then(|| &text[..length])
    }
}

struct Parser<'a>(Peekable<Tokens<'a>>);

impl<'a> Parser<'a> {
    fn take(&mut self, token: &str) -> bool {
        self.0.next_if(|next| *next == token).is_some()
    }

    fn word(&mut self) -> Option<&'a str> {
        self.0.next_if(|token| !token.starts_with(SYMBOLS))
    }

    fn at_end_of_term(&mut self) -> bool {
        matches!(self.0.peek(), None | Some(&","))
    }

    fn expected(&mut self, what: &str) -> SelectorError {
        SelectorError(format!("found '{}', expected: {what}", self.0.peek().unwrap_or(&"")))
    }

    fn requirement(&mut self) -> Result<Requirement, SelectorError> {
        let negated = self.take("!");
        let key = self.word().ok_or_else(|| self.expected("identifier"))?;
        let test = match () {
            () if negated => Test::Absent,
            () if self.at_end_of_term() => Test::Exists,
            () if self.take("=") || self.take("==") => Test::Equals(self.value()?),
            () if self.take("!=") => Test::Differs(self.value()?),
            () if self.take("in") => Test::In(self.set()?),
            () if self.take("notin") => Test::NotIn(self.set()?),
            () if self.take(">") => Test::Above(self.integer()?),
            () if self.take("<") => Test::Below(self.integer()?),
            () => return Err(self.expected("in, notin, =, ==, !=, gt, lt")),
        };
        Requirement::new(key, test)
    }

    fn value(&mut self) -> Result<Str, SelectorError> {
        let value = if self.at_end_of_term() { Some("") } else { self.word() };
        value.map(Str::from).ok_or_else(|| self.expected("identifier"))
    }

    fn integer(&mut self) -> Result<i64, SelectorError> {
        let value = self.value()?;
        let error =
            || FieldError::invalid("values[0]", &value, "for 'Gt', 'Lt' operators, the value must be an integer");
        let unsigned = value.parse().ok().filter(|_| names::label_value(&value).is_empty());
        unsigned.ok_or_else(|| SelectorError(error().to_string()))
    }

    /// An empty place between the brackets and commas stands for the empty value.
    fn set(&mut self) -> Result<Vec<Str>, SelectorError> {
        if !self.take("(") {
            return Err(self.expected("'('"));
        }
        let mut set = Vec::new();
        loop {
            set.push(self.word().unwrap_or_default().into());
            if self.take(")") {
                return Ok(set);
            } else if !self.take(",") {
                return Err(self.expected("',' or ')'"));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value;

    #[test]
    fn each_operator_selects_as_kubernetes_does() {
        let labels = value!({"tier": "web", "rank": "20", "blank": ""});
        let selecting = ["", "tier=web", "tier==web", "other!=x", " tier in ( db , web ) , ! other", "other notin (x)"];
        for selector in selecting.into_iter().chain(["blank=", "blank in ()", "blank in (a,)", "rank>3", "rank"]) {
            assert!(selector.parse::<LabelSelector>().unwrap().matches_labels(&labels), "{selector}");
        }
        for selector in ["tier=Web", "tier!=web", "other=", "other in ()", "tier>1", "rank<20", "!tier", "rank,other"] {
            assert!(!selector.parse::<LabelSelector>().unwrap().matches_labels(&labels), "{selector}");
        }
    }

    #[test]
    fn malformed_selectors_are_refused() {
        for selector in ["a in b", "a in (b", "=b", "a=b,", "!a=b", "a b", "a/b/c=x", "a=-x", "a>x", "a=(b)", ","] {
            assert!(selector.parse::<LabelSelector>().is_err(), "{selector}");
        }
    }

    #[test]
    fn the_object_form_prints_as_sorted_text() {
        let expressions =
            value!([{"key": "a", "operator": "In", "values": ["y", "x"]}, {"key": "c", "operator": "DoesNotExist"}]);
        let selector = LabelSelector::from_value(&value!({"matchLabels": {"b": "1"}, "matchExpressions": expressions}));
        assert_eq!(selector.unwrap().to_string(), "a in (x,y),b=1,!c");
    }
}
