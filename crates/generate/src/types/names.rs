//! What the types are called in one module. No other module has a say in it.

use std::collections::BTreeMap;

use super::shapes::{Definition, Field, Id, Object, Shapes, Type};
use crate::identifier::{self, Scope};

/// What generated code names without a path.
const TAKEN: &str = "BTreeMap Default Deserialize IntOrString JsonSchema Option Quantity Self Serialize String Vec";

pub(super) struct Names {
    /// One for each object.
    pub(super) objects: Vec<String>,
    /// Each type that the objects hold, after the first that holds it. A spec or a status has a name for each kind.
    pub(super) all: Vec<(Id, String)>,
    /// The place in `all` of each type's first name.
    first: BTreeMap<Id, usize>,
}

struct Naming<'a> {
    shapes: &'a Shapes<'a>,
    scope: Scope,
    /// For each type, how many fields suggest each word. A type leaves when its own fields have been seen to.
    words: BTreeMap<Id, BTreeMap<String, usize>>,
    names: Names,
}

impl Names {
    pub(super) fn new(objects: &[Object<'_>], shapes: &Shapes<'_>) -> Self {
        let mut scope = Scope::default();
        TAKEN.split(' ').for_each(|name| drop(scope.claim(&[], name.into())));
        let kinds = objects.iter().map(|object| scope.claim(&[], identifier::of_kind(&object.version.kind)));
        let kinds = Vec::from_iter(kinds);
        let names = Self { objects: kinds.clone(), all: Vec::new(), first: BTreeMap::new() };
        let mut naming = Naming { shapes, scope, words: BTreeMap::new(), names };
        for (object, kind) in objects.iter().zip(&kinds) {
            naming.count(&object.fields);
            for (field, id) in holders(&object.fields).filter(|(field, _)| matches!(&*field.name, "spec" | "status")) {
                naming.claim(id, &[], format!("{kind}{}", word(field)));
            }
        }
        objects.iter().zip(&kinds).for_each(|(object, kind)| naming.descend(kind, &object.fields));
        naming.names
    }

    pub(super) fn of(&self, id: Id) -> &str {
        &self.all[self.first[&id]].1
    }
}

impl Naming<'_> {
    fn count(&mut self, fields: &[Field]) {
        for (field, id) in holders(fields) {
            if !self.words.contains_key(&id) {
                self.count(self.shapes.get(id).definition.fields());
            }
            *self.words.entry(id).or_default().entry(word(field)).or_default() += 1;
        }
    }

    /// A type that one field holds is named for that and its `parent`. One that several hold is named as most are.
    fn descend(&mut self, parent: &str, fields: &[Field]) {
        for (field, id) in holders(fields) {
            let Some(words) = self.words.remove(&id) else { continue };
            let definition = &self.shapes.get(id).definition;
            if !self.names.first.contains_key(&id) {
                let is_empty = matches!(definition, Definition::Struct(fields) if fields.is_empty());
                let usual = words.iter().rev().max_by_key(|(_, count)| **count).map(|(word, _)| word.clone());
                let shared = usual.filter(|_| words.values().sum::<usize>() > 1);
                let own = joined(parent, &word(field));
                let preferred = Vec::from_iter(is_empty.then(|| "Empty".into()).or(shared).into_iter().chain([own]));
                self.claim(id, &preferred, format!("{parent}{}", word(field)));
            }
            let name = self.names.of(id).to_owned();
            self.descend(&name, definition.fields());
        }
    }

    fn claim(&mut self, id: Id, preferred: &[String], last: String) {
        self.names.first.entry(id).or_insert(self.names.all.len());
        self.names.all.push((id, self.scope.claim(preferred, last)));
    }
}

fn holders(fields: &[Field]) -> impl Iterator<Item = (&Field, Id)> {
    fields.iter().filter_map(|field| Some((field, field.value.id()?)))
}

/// What a field suggests as a name for the type that it holds.
fn word(field: &Field) -> String {
    let name = identifier::camel(&field.name);
    if matches!(field.value, Type::List(_) | Type::Map(_)) { singular(&name) } else { name }
}

/// A field of `NetSpec` gives `NetRoute`, whether it is called `route` or `netRoute`.
fn joined(parent: &str, word: &str) -> String {
    let stem = parent.strip_suffix("Spec").unwrap_or(parent);
    let own = word.strip_prefix(stem).filter(|rest| rest.starts_with(char::is_uppercase));
    [stem, own.unwrap_or(word)].concat()
}

fn singular(name: &str) -> String {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    match name.strip_suffix('s') {
        Some(stem) if ends_in(&["ies"]) => format!("{}y", &stem[..stem.len() - 2]),
        Some(stem) if ends_in(&["ches", "shes", "sses", "tuses", "xes"]) => stem[..stem.len() - 1].into(),
        Some(stem) if !ends_in(&["Dns", "Tls", "is", "ss", "us"]) => stem.into(),
        _ => name.into(),
    }
}
