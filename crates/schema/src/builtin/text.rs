//! The format of `table.txt`, which `cargo xtask table` writes.
//!
//! A row is a few words in fixed places, then facts: `flag` or `key=a,b`. Indented rows belong to the row above.
//!
//! ```text
//! resource PLURAL API-VERSION KIND   singular= namespaced verbs= short= categories=
//!  SUBRESOURCE API-VERSION KIND      verbs=
//! package NAME API-VERSION OPENAPI-PREFIX
//! type NAME                          kind atomic unserved since= until=
//!  JSON-NAME PROTOBUF-NUMBER TYPE    omitempty omitzero required list= map= patch= keys= by= default= enum= since= until=
//! ```
//!
//! Types are sorted by name, and their fields by number. A field named `-` is inlined, and one numbered 0 is not in
//! protobuf. A field's type may start with `*` for a pointer, `[]` for a list or `{}` for a map. `since` and `until`
//! are the first and last minor versions of Kubernetes that have the row. An `unserved` type is for
//! clients only. In `enum`, a space is `%20`.

use super::Releases;

const TABLE: &str = include_str!("table.txt");

/// The minor version of Kubernetes that is [`Releases::Served`].
const SERVED: u8 = 34;

/// One line of the table.
#[derive(Clone, Copy)]
pub(crate) struct Row(&'static str);

impl Row {
    pub(crate) fn word(self, place: usize) -> &'static str {
        self.0.split_ascii_whitespace().nth(place).unwrap_or("")
    }

    /// The value of a fact, which is empty for a flag.
    pub(crate) fn fact(self, key: &str) -> Option<&'static str> {
        self.0.split_ascii_whitespace().skip(1).find_map(|word| match word.strip_prefix(key)? {
            "" => Some(""),
            rest => rest.strip_prefix('='),
        })
    }

    pub(crate) fn has(self, flag: &str) -> bool {
        self.fact(flag).is_some()
    }

    pub(crate) fn list(self, key: &str) -> impl Iterator<Item = &'static str> + use<> {
        self.fact(key).into_iter().flat_map(|words| words.split(','))
    }

    fn is_served(self) -> bool {
        let release = |key| self.fact(key).and_then(|minor| minor.parse().ok()).unwrap_or(SERVED);
        (release("since")..=release("until")).contains(&SERVED) && !self.has("unserved")
    }
}

/// A row with the indented rows below it.
#[derive(Clone, Copy)]
pub(super) struct Section {
    pub(super) head: Row,
    body: &'static str,
    releases: Releases,
}

impl Section {
    /// The sections whose head starts with `keyword`.
    pub(super) fn all(keyword: &'static str, releases: Releases) -> impl Iterator<Item = Self> {
        let mut rest = TABLE;
        let sections = std::iter::from_fn(move || {
            let (head, below) = rest.split_once('\n')?;
            let indented = below.split_inclusive('\n').take_while(|line| line.starts_with(' '));
            let body;
            (body, rest) = below.split_at(indented.map(str::len).sum());
            Some(Self { head: Row(head), body, releases })
        });
        let wanted = move |section: &Self| section.head.0.starts_with(keyword);
        let exists = move |section: &Self| releases != Releases::Served || section.head.is_served();
        sections.skip_while(move |section| !wanted(section)).take_while(wanted).filter(exists)
    }

    pub(super) fn rows(self) -> impl Iterator<Item = Row> {
        let rows = move || self.body.lines().map(Row);
        // A field whose tags changed has a row for each form, of which the newest stands for all.
        let changed = move |row: Row| {
            rows().filter(|other| other.word(0) == row.word(0) && other.word(1) == row.word(1)).count() > 1
        };
        rows().filter(move |&row| match self.releases {
            Releases::Served => row.is_served(),
            Releases::Any => !row.has("until") || !changed(row),
            Releases::Every => !row.has("until") && (!row.has("since") || changed(row)),
        })
    }
}
