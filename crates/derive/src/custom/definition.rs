//! The options on a spec that describe its CRD.

use std::collections::BTreeMap;

use skeg_core::names::{Format, dns_1035_label, dns_subdomain, label_value, qualified_name};
use skeg_core::{Value, definition, map};
use syn::punctuated::Punctuated;
use syn::{Error, Ident, LitStr, Result, Token, Type};

use super::option::{self, Meta, ensure, once};
use super::rules::Rules;
use super::{columns, names};

pub(super) const OPTIONS: [&str; 18] = [
    "group",
    "version",
    "kind",
    "root",
    "scope",
    "plural",
    "singular",
    "short_names",
    "categories",
    "annotation",
    "label",
    "status",
    "scale",
    "column",
    "selectable",
    "deprecated",
    "unserved",
    "object",
];
const MAX_SELECTABLE_FIELDS: usize = 8;

#[derive(Default)]
pub(super) struct Definition {
    /// By option, such as `group`.
    names: BTreeMap<String, LitStr>,
    root: Option<Ident>,
    pub(super) status: Option<Type>,
    scope: Option<String>,
    short_names: Option<Vec<LitStr>>,
    categories: Option<Vec<LitStr>>,
    annotations: BTreeMap<String, LitStr>,
    labels: BTreeMap<String, LitStr>,
    scale: Option<Value>,
    columns: Vec<Value>,
    selectable: Vec<LitStr>,
    /// With the warning, if it is not the server's own.
    deprecated: Option<Option<String>>,
    unserved: Option<()>,
    object_rules: Rules,
}

impl Definition {
    pub(super) fn read(&mut self, name: &str, meta: &Meta<'_>) -> Result<()> {
        match name {
            "group" => self.read_name(name, meta, definition::group),
            "kind" => self.read_name(name, meta, definition::kind),
            "version" | "plural" | "singular" => self.read_name(name, meta, dns_1035_label),
            "root" => once(self.root.replace(option::text(meta)?.parse()?), meta),
            "status" => once(self.status.replace(status(meta)?), meta),
            "scope" => once(self.scope.replace(option::choice(meta, &["Namespaced", "Cluster"])?), meta),
            "short_names" => once(self.short_names.replace(resource_names(meta, "short name")?), meta),
            "categories" => once(self.categories.replace(resource_names(meta, "category")?), meta),
            "annotation" => read_pairs(&mut self.annotations, meta, names::annotation_key, |_| Vec::new()),
            "label" => read_pairs(&mut self.labels, meta, qualified_name, label_value),
            "scale" => once(self.scale.replace(columns::scale(meta)?), meta),
            "column" => columns::column(meta).map(|column| self.columns.push(column)),
            "selectable" => option::push_new(&mut self.selectable, columns::field_path(meta, &[".spec.", ".status."])?),
            "deprecated" => once(self.deprecated.replace(warning(meta)?), meta),
            "unserved" => once(self.unserved.replace(()), meta),
            _ => option::each_within(meta, |name, meta| self.object_rules.read(name, meta)),
        }
    }

    fn read_name(&mut self, role: &str, meta: &Meta<'_>, form: Format) -> Result<()> {
        let name = option::text(meta)?;
        names::check(&name, role, form)?;
        once(self.names.insert(role.into(), name), meta)
    }

    fn name(&self, role: &str, spec: &Ident) -> Result<&LitStr> {
        let problem = || Error::new(spec.span(), format!("a custom resource needs `#[skeg({role} = \"..\")]`"));
        self.names.get(role).ok_or_else(problem)
    }

    /// The name of the type for whole objects.
    pub(super) fn object_type(&self, spec: &Ident) -> Result<Ident> {
        let kind = self.name("kind", spec)?;
        let advice = "name the type of the whole object with `root = \"..\"`";
        let problem = |_| Error::new(kind.span(), format!("this kind is not a Rust name: {advice}"));
        let name = self.root.clone().map_or_else(|| kind.parse().map_err(problem), Ok)?;
        ensure(name != *spec, kind, format!("`{spec}` is the spec: rename it `{spec}Spec`, or {advice}"))?;
        Ok(name)
    }

    /// The CRD, but for what depends on the types of the spec and the status.
    pub(super) fn outline(&self, spec: &Ident) -> Result<Value> {
        let (group, kind) = (self.name("group", spec)?, self.name("kind", spec)?);
        names::check_approval(group, self.annotations.get(definition::APPROVAL))?;
        let (given, noun) = (|role| self.names.get(role).map(LitStr::value), kind.value().to_ascii_lowercase());
        let plural = given("plural").unwrap_or_else(|| definition::plural(&noun));
        let name = format!("{plural}.{}", group.value());
        names::check(&LitStr::new(&name, group.span()), "name of a CRD", dns_subdomain)?;

        let texts =
            |texts: &Option<Vec<LitStr>>| texts.as_ref().map(|it| Value::from_iter(it.iter().map(LitStr::value)));
        let mut crd = Value::Null;
        crd.set("metadata.name", name);
        crd.set("metadata.annotations", pairs(&self.annotations));
        crd.set("metadata.labels", pairs(&self.labels));
        crd.set("spec.group", group.value());
        crd.set("spec.scope", self.scope.as_deref().unwrap_or("Namespaced"));
        crd.set("spec.names.kind", kind.value());
        crd.set("spec.names.listKind", format!("{}List", kind.value()));
        crd.set("spec.names.plural", plural);
        crd.set("spec.names.singular", given("singular").unwrap_or(noun));
        crd.set("spec.names.shortNames", texts(&self.short_names));
        crd.set("spec.names.categories", texts(&self.categories));
        crd.set("spec.versions", vec![self.version(spec)?]);
        Ok(crd)
    }

    fn version(&self, spec: &Ident) -> Result<Value> {
        if let Some(extra) = self.selectable.get(MAX_SELECTABLE_FIELDS) {
            return Err(Error::new(extra.span(), format!("at most {MAX_SELECTABLE_FIELDS} fields can be selectable")));
        }
        if self.scale.is_some() && self.status.is_none() {
            return Err(Error::new(spec.span(), "`scale` reads the status, so it needs `status = TYPE`"));
        }
        let list = |items: Vec<Value>| (!items.is_empty()).then_some(items);
        let selectable = self.selectable.iter().map(|path| map! {"jsonPath": path.value()});
        let name = self.name("version", spec)?.value();
        let mut version = map! {"name": name, "served": self.unserved.is_none(), "storage": true};
        version.set("deprecated", self.deprecated.as_ref().map(|_| true));
        version.set("deprecationWarning", self.deprecated.clone().flatten());
        version.set("subresources.status", self.status.as_ref().map(|_| map! {}));
        version.set("subresources.scale", self.scale.clone());
        version.set("additionalPrinterColumns", list(self.columns.clone()));
        version.set("selectableFields", list(selectable.collect()));
        version.set("schema.openAPIV3Schema.x-kubernetes-validations", list(self.object_rules.0.clone()));
        Ok(version)
    }
}

/// A type, which kube-derive has taught people to quote.
fn status(meta: &Meta<'_>) -> Result<Type> {
    let input = meta.value()?;
    if input.peek(LitStr) { input.parse::<LitStr>()?.parse() } else { input.parse() }
}

fn resource_names(meta: &Meta<'_>, role: &str) -> Result<Vec<LitStr>> {
    let names = option::texts(meta)?;
    names.iter().try_for_each(|name| names::check(name, role, dns_1035_label))?;
    Ok(names)
}

fn warning(meta: &Meta<'_>) -> Result<Option<String>> {
    if !meta.input.peek(Token![=]) {
        return Ok(None);
    }
    let text = option::text(meta)?;
    let warning = text.value();
    let is_printable = warning.chars().all(|sign| sign == ' ' || !(sign.is_control() || sign.is_whitespace()));
    ensure(is_printable && (1..=256).contains(&warning.len()), &text, "must be 1 to 256 bytes of printable text")?;
    Ok(Some(warning))
}

/// `("key" = "value", ..)`
fn read_pairs(pairs: &mut BTreeMap<String, LitStr>, meta: &Meta<'_>, keys: Format, values: Format) -> Result<()> {
    let inside;
    syn::parenthesized!(inside in meta.input);
    let given: Punctuated<(LitStr, Token![=], LitStr), Token![,]> =
        Punctuated::parse_terminated_with(&inside, |pair| Ok((pair.parse()?, pair.parse()?, pair.parse()?)))?;
    given.into_iter().try_for_each(|(key, _, value)| {
        names::check(&key, "key", keys)?;
        names::check(&value, "value", values)?;
        ensure(pairs.insert(key.value(), value).is_none(), &key, "this key is given twice")
    })
}

fn pairs(pairs: &BTreeMap<String, LitStr>) -> Option<Value> {
    (!pairs.is_empty()).then(|| Value::Map(pairs.iter().map(|(key, value)| (key.as_str(), value.value())).collect()))
}
