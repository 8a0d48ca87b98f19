//! Regular expressions in Go's dialect, as CRDs and CEL rules have them.

mod dialect;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use regex::{Regex, RegexBuilder};
use regex_syntax::hir::{Class, Hir, HirKind};

/// Go allows a thousand repeats of a Unicode class, which outgrows the library's usual limit.
const SIZE_LIMIT: usize = 64 << 20;

static SHARED: Mutex<BTreeMap<Arc<str>, Weak<Entry>>> = Mutex::new(BTreeMap::new());

/// Why text is not a regular expression, in Go's words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("error parsing regexp: {problem}: `{part}`")]
pub struct PatternError {
    problem: &'static str,
    part: String,
}

/// A regular expression that is compiled on first use, and only once however many schemas have it.
///
/// ```
/// let pattern = skeg_schema::Pattern::shared(r"^[\w-.]+$");
/// assert!(pattern.regex().unwrap().is_match("a-1.b"));
/// assert!(!pattern.regex().unwrap().is_match("é"));
/// ```
#[derive(Clone, Debug)]
pub struct Pattern(Arc<Entry>);

#[derive(Debug)]
struct Entry {
    text: Arc<str>,
    regex: OnceLock<Result<Regex, PatternError>>,
}

impl Pattern {
    /// The pattern with this text, which is not looked at yet.
    pub fn shared(text: &str) -> Self {
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        Self(shared.get(text).and_then(Weak::upgrade).unwrap_or_else(|| {
            let entry = Arc::new(Entry { text: text.into(), regex: OnceLock::new() });
            shared.insert(entry.text.clone(), Arc::downgrade(&entry));
            entry
        }))
    }

    /// Whether Go would accept `text`. This is far cheaper than compiling it.
    pub fn check(text: &str) -> Result<(), PatternError> {
        dialect::translate(text).map(drop)
    }

    /// The expression as written.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// How many characters and ranges the expression has once its repeats are spelled out, or 0 if it is malformed.
    /// The time and the memory that compiling takes grow with this.
    pub fn atoms(&self) -> usize {
        let tree = dialect::translate(self.text()).ok().and_then(|text| regex_syntax::parse(&text).ok());
        tree.as_ref().map_or(0, atoms)
    }

    /// The compiled expression.
    pub fn regex(&self) -> Result<&Regex, &PatternError> {
        let compile = || {
            let built = RegexBuilder::new(&dialect::translate(self.text())?).size_limit(SIZE_LIMIT).build();
            built.map_err(|_| PatternError { problem: "expression too large", part: self.text().into() })
        };
        self.0.regex.get_or_init(compile).as_ref()
    }
}

fn atoms(tree: &Hir) -> usize {
    match tree.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => class.ranges().len(),
        HirKind::Repetition(repeat) => {
            atoms(&repeat.sub).saturating_mul(repeat.max.unwrap_or(repeat.min).max(1) as usize)
        }
        other => other.subs().iter().map(atoms).fold(1, usize::saturating_add),
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        // Another thread may have replaced this entry since its last owner let go.
        if shared.get(&self.text).is_some_and(|entry| entry.strong_count() == 0) {
            shared.remove(&self.text);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_in_go() {
        let cases = [
            (r"^\d\w\s$", "1_ ", "٣_ "),
            (r"^[\w-.]+$", "a-.", "a/"),
            (r"^[^\W\d]$", "a", "1"),
            (r"^a{,2}}$", "a{,2}}", "aa}"),
            (r"^[]a[&&~~]+$", "]a[&~", "b"),
            (r"^\Q.*\E+\/\<\_$", ".**/<_", "ab/<_"),
            (r"^(?i)a(?-i:b)(?P<x>c)(?<x>d)$", "AbCD", "ABCD"),
            (r"^\101\x42\x{43}\0$", "ABC\0", "ABC"),
            (r"^\pL\p{Greek}\p{^N}[[:^alpha:]]$", "éλ-1", "éa-1"),
            (r"\bfoo\b", "éfooé", "afoo"),
            (r"^a$", "a", "a\n"),
            (r"^(a|)+? #$", "aa #", "aa"),
        ];
        for (text, good, bad) in cases {
            let pattern = Pattern::shared(text);
            let regex = pattern.regex().unwrap();
            assert!(regex.is_match(good) && !regex.is_match(bad), "{text}");
        }
    }

    #[test]
    fn what_go_refuses_is_refused_in_its_words() {
        let cases = [
            ("(?=a)b", "invalid or unsupported Perl syntax: `(?=`"),
            ("(?x)a", "invalid or unsupported Perl syntax: `(?x`"),
            ("(?<!a)b", "invalid named capture: `(?<!a)b`"),
            ("a**", "invalid nested repetition operator: `**`"),
            ("a|*", "missing argument to repetition operator: `*`"),
            ("a{1001}", "invalid repeat count: `{1001}`"),
            ("(a{100}){11}", "invalid repeat count: `{11}`"),
            (r"(a)\1", r"invalid escape sequence: `\1`"),
            (r"\u0041", r"invalid escape sequence: `\u`"),
            ("[z-a]", "invalid character class range: `z-a`"),
            (r"\p{Klingon}", r"invalid character class range: `\p{Klingon}`"),
            ("x[a", "missing closing ]: `[a`"),
            ("(a", "missing closing ): `(a`"),
            ("a)", "unexpected ): `a)`"),
            ("a\\", "trailing backslash at end of expression: ``"),
        ];
        for (text, message) in cases {
            assert_eq!(Pattern::check(text).unwrap_err().to_string(), format!("error parsing regexp: {message}"));
        }
    }

    #[test]
    fn whatever_passes_the_check_compiles() {
        let parts: Vec<_> =
            r"a é 1 , - ^ $ . | ( ) (? (?: i : [ ] { } {2} * + ? \ \d \b \Q \E & [:word:]".split(' ').collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let text: String = (0..random.usize(..7)).map(|_| parts[random.usize(..parts.len())]).collect();
            assert_eq!(Pattern::check(&text).is_ok(), Pattern::shared(&text).regex().is_ok(), "{text}");
        }
    }

    #[test]
    fn equal_patterns_are_one_until_the_last_is_dropped() {
        let (first, second) = (Pattern::shared("only here"), Pattern::shared("only here"));
        assert!(Arc::ptr_eq(&first.0, &second.0));
        drop((first, second));
        assert!(!SHARED.lock().unwrap().contains_key("only here"));
    }
}
