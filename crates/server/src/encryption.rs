//! Kubernetes' `EncryptionConfiguration`, as the store's [`Encryption`].
//!
//! The file holds secrets, so it is read without serde, whose errors quote values.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use skeg_codec::{Manifest, ManifestError, Origin};
use skeg_core::{Str, Value};
use skeg_store::{Algorithm, Encryption, Provider};

const API_VERSION: &str = "apiserver.config.k8s.io/v1";
const KIND: &str = "EncryptionConfiguration";
const PROVIDERS: &str = "identity, aescbc, aesgcm or secretbox";

/// What is wrong with an `EncryptionConfiguration`, and where. It never quotes a secret.
#[derive(Debug, thiserror::Error)]
pub enum EncryptionConfigError {
    /// The file has no document, or several.
    #[error("expected exactly one {KIND}")]
    NotOne,
    /// The document is not valid.
    #[error(transparent)]
    Invalid(#[from] ManifestError),
}

/// Reads an `EncryptionConfiguration` from YAML or JSON.
pub fn encryption_from_config(file: &[u8]) -> Result<Encryption, EncryptionConfigError> {
    let manifest = Manifest::read(file)?;
    if let Some(repeated) = manifest.repeated_key() {
        return Err(repeated.clone().into());
    }
    let [(value, origin)] = &Vec::from_iter(manifest)[..] else { return Err(EncryptionConfigError::NotOne) };
    let rules = rules(&Node { value, origin, path: String::new() })?;
    Ok(Encryption::new(move |collection| {
        let (plural, group) = resource_of(collection);
        rules.iter().find(|(pattern, _)| pattern.covers(plural, group)).map(|(_, providers)| providers.clone())
    }))
}

/// A built-in resource is stored as `group/plural`, and a custom one as `plural.group`.
fn resource_of(collection: &str) -> (&str, &str) {
    match collection.split_once('/') {
        Some((group, plural)) => (plural, group),
        None => collection.split_once('.').unwrap_or((collection, "")),
    }
}

type Rules = Vec<(Pattern, Arc<[Provider]>)>;

fn rules(document: &Node<'_>) -> Result<Rules, ManifestError> {
    if document.value.api_version() != API_VERSION || document.value.kind() != KIND {
        return Err(document.error(format!("expected an {API_VERSION} {KIND}")));
    }
    document.only(&["apiVersion", "kind", "resources"])?;
    let mut rules = Rules::new();
    for entry in document.list("resources")? {
        entry.only(&["resources", "providers"])?;
        let providers = entry.list("providers")?.iter().map(providers).collect::<Result<Vec<_>, _>>()?.concat();
        let mut listed = Vec::<Pattern>::new();
        for resource in entry.list("resources")? {
            let pattern = Pattern::parse(resource.text()?).map_err(|problem| resource.error(problem))?;
            if listed.iter().any(|other| other.includes(&pattern) || pattern.includes(other)) {
                return Err(resource.error("overlaps with another resource of this list"));
            }
            if rules.iter().any(|(earlier, _)| earlier.plural == "*" && earlier.includes(&pattern)) {
                return Err(resource.error("is masked by an earlier wildcard; move it before that one"));
            }
            match rules.iter_mut().find(|(earlier, _)| *earlier == pattern) {
                Some((_, earlier)) => *earlier = [earlier, &providers[..]].concat().into(),
                None => rules.push((pattern.clone(), providers[..].into())),
            }
            pattern.warn_if_unknown();
            listed.push(pattern);
        }
    }
    Ok(rules)
}

/// One for each key of an item of `providers`.
fn providers(item: &Node<'_>) -> Result<Vec<Provider>, ManifestError> {
    item.only(&["identity", "aescbc", "aesgcm", "secretbox", "kms"])?;
    let given = item.value.as_map().into_iter().flat_map(|map| map.iter()).filter(|(_, value)| !value.is_null());
    let [(name, _)] = Vec::from_iter(given)[..] else {
        return Err(item.error(format!("expected exactly one of {PROVIDERS}, such as `identity: {{}}`")));
    };
    let provider = item.field(name);
    let algorithm = match name.as_str() {
        "aescbc" => Algorithm::AesCbc,
        "aesgcm" => Algorithm::AesGcm,
        "secretbox" => Algorithm::Secretbox,
        "identity" => return provider.only(&[]).map(|()| vec![Provider::identity()]),
        _ => return Err(provider.error(format!("skeg has no KMS provider; use {PROVIDERS}"))),
    };
    provider.only(&["keys"])?;
    let keyed = |key: &Node<'_>| {
        key.only(&["name", "secret"])?;
        let (name, secret) = (key.field("name"), key.field("secret"));
        // Go's decoder skips line breaks, which a block scalar ends with.
        let bytes = BASE64_STANDARD.decode(secret.text()?.replace(['\r', '\n'], ""));
        let bytes =
            bytes.map_err(|_| secret.error("expected base64, such as from `head -c 32 /dev/urandom | base64`"))?;
        Provider::new(algorithm, name.text()?, &bytes).map_err(|error| secret.error(error))
    };
    provider.list("keys")?.iter().map(keyed).collect()
}

/// A resource, or with `*` for its plural all of a group, or with `*` for both all there are.
#[derive(Clone, PartialEq)]
struct Pattern {
    plural: Str,
    group: Str,
}

impl Pattern {
    fn parse(text: &str) -> Result<Self, &'static str> {
        let (plural, group) = text.split_once('.').unwrap_or((text, ""));
        let is_name = |part: &str| part.chars().all(|char| matches!(char, 'a'..='z' | '0'..='9' | '-' | '.'));
        match (plural, group) {
            _ if text == "*" => Err("write '*.' for the core group, or '*.*' for all resources"),
            (_, "*") if plural != "*" => Err("only '*.*' may span groups"),
            (_, "events.k8s.io") => Err("those are stored as the core group's; write 'events'"),
            (_, "extensions") => Err("the extensions group is gone"),
            _ if plural.is_empty() || ![plural, group].iter().all(|part| *part == "*" || is_name(part)) => {
                Err("expected a plural in lower case, such as 'secrets' or 'deployments.apps'")
            }
            _ => Ok(Self { plural: plural.into(), group: group.into() }),
        }
    }

    fn covers(&self, plural: &str, group: &str) -> bool {
        (self.plural == "*" || self.plural == plural) && (self.group == "*" || self.group == group)
    }

    fn includes(&self, other: &Self) -> bool {
        self.covers(&other.plural, &other.group)
    }

    /// Kubernetes takes a misspelt name in silence. The group of a CRD, which may come later, has a dot.
    fn warn_if_unknown(&self) {
        let mut builtin = skeg_schema::builtin::resources().iter();
        if !self.group.contains('.') && !builtin.any(|api| self.covers(&api.plural, &api.gvk.group)) {
            let Self { plural, group } = self;
            tracing::warn!("the {KIND} names {plural:?} in the group {group:?}, and there is no such resource");
        }
    }
}

/// A value that knows where in the file it is.
struct Node<'a> {
    value: &'a Value,
    origin: &'a Origin,
    path: String,
}

impl Node<'_> {
    fn error(&self, problem: impl std::fmt::Display) -> ManifestError {
        self.origin.error(self.path.trim_start_matches('.'), problem)
    }

    fn field(&self, name: &str) -> Self {
        Self { value: &self.value[name], path: format!("{}.{name}", self.path), ..*self }
    }

    fn text(&self) -> Result<&str, ManifestError> {
        Some(self.value.text()).filter(|text| !text.is_empty()).ok_or_else(|| self.error("expected a string"))
    }

    fn list(&self, name: &str) -> Result<Vec<Self>, ManifestError> {
        let list = self.field(name);
        let item = |(index, value)| Self { value, path: format!("{}[{index}]", list.path), ..*self };
        let items = Vec::from_iter(list.value.items().iter().enumerate().map(item));
        if items.is_empty() { Err(list.error("expected a list of at least one")) } else { Ok(items) }
    }

    /// The stray field is not named: one missing space makes a secret part of a field's name.
    fn only(&self, fields: &[&str]) -> Result<(), ManifestError> {
        match self.value.as_map() {
            Some(map) if map.iter().all(|(name, _)| fields.contains(&name.as_str())) => Ok(()),
            _ => Err(self.error(format!("expected a map with no fields but {fields:?}"))),
        }
    }
}

#[cfg(test)]
mod tests {
    use skeg_store::{Key, Options, Store, Transaction};

    use super::*;

    const SECRET: &str = "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=";

    /// `KEY(a)` stands for a provider with one key of that name.
    fn parse(entries: &[(&str, &str)]) -> Result<Encryption, EncryptionConfigError> {
        let entry = |(resources, providers): &(&str, &str)| {
            let providers = providers.replace("KEY(", "{aesgcm: {keys: [{name: ").replace(')', ", secret: SECRET}]}}");
            format!("- {{resources: [{resources}], providers: [{}]}}\n", providers.replace("SECRET", SECRET))
        };
        let entries = String::from_iter(entries.iter().map(entry));
        encryption_from_config(format!("apiVersion: {API_VERSION}\nkind: {KIND}\nresources:\n{entries}").as_bytes())
    }

    #[tokio::test]
    async fn the_first_key_of_the_first_entry_that_covers_a_resource_writes_it() {
        let encryption = parse(&[
            ("events", "{identity: {}}, KEY(unused)"),
            ("secrets, pandas.bears.example", "KEY(named), KEY(unused)"),
            ("secrets", "KEY(unused)"),
            ("'*.apps', '*.cats.example'", "KEY(group)"),
            ("'*.'", "KEY(core)"),
            ("'*.*'", "KEY(rest)"),
        ]);
        let options = Options { encryption: encryption.unwrap(), ..Options::default() };
        for (collection, expected) in [
            ("/events", "plain"),
            ("/secrets", "aesgcm:named"),
            ("pandas.bears.example", "aesgcm:named"),
            ("apps/deployments", "aesgcm:group"),
            ("lions.cats.example", "aesgcm:group"),
            ("/pods", "aesgcm:core"),
            ("batch/jobs", "aesgcm:rest"),
            ("secrets.bears.example", "aesgcm:rest"),
        ] {
            let store = Store::memory(options.clone());
            let writes = vec![(Key::new(collection, "", "x"), Some("plain".into()))];
            store.commit(Transaction { guards: Vec::new(), writes }).await.unwrap();
            let snapshot = Vec::from_iter(store.snapshot(&[])).concat();
            assert!(String::from_utf8_lossy(&snapshot).contains(expected), "{collection}");
        }
    }

    #[test]
    fn a_fault_is_reported_at_its_place_without_the_secret() {
        let resources = |resources| vec![(resources, "KEY(a)")];
        let providers = |providers| vec![("secrets", providers)];
        for (entries, expected) in [
            (vec![], "resources: expected a list"),
            (resources(""), "resources[0].resources: expected a list"),
            (resources("'*'"), "resources[0]: write '*.'"),
            (resources("secrets.*"), "may span groups"),
            (resources("Secrets"), "in lower case"),
            (resources("'secrets,pods'"), "in lower case"),
            (resources("events.events.k8s.io"), "write 'events'"),
            (resources("'*.extensions'"), "is gone"),
            (resources("pods, pods"), "resources[1]: overlaps"),
            (resources("pods, '*.'"), "resources[1]: overlaps"),
            (vec![("'*.'", "KEY(a)"), ("pods", "KEY(b)")], "line 5: resources[1].resources[0]: is masked"),
            (vec![("'*.*'", "KEY(a)"), ("'*.*'", "KEY(b)")], "is masked"),
            (providers(""), "providers: expected a list"),
            (providers("{identity: null}"), "exactly one of"),
            (providers("{identity: {}, aescbc: {}}"), "exactly one of"),
            (providers("{rot13: {}}"), "providers[0]: expected a map with no fields but"),
            (providers("KEY(a), {kms: {name: vault}}"), "providers[1].kms: skeg has no KMS provider"),
            (providers("{aescbc: {keys: SECRET}}"), "keys: expected a list"),
            (providers("{aescbc: {keys: [SECRET]}}"), "keys[0]: expected a map"),
            (providers("{aescbc: {keys: [{name: a, secret:SECRET}]}}"), "keys[0]: expected a map"),
            (providers("{aescbc: {keys: [{secret: SECRET}]}}"), "name: expected a string"),
            (providers("{aescbc: {keys: [{name: a, secret: SECRET!}]}}"), "secret: expected base64"),
            (providers("{aescbc: {keys: [{name: a, secret: YWJj}]}}"), "has 3 bytes, and aescbc takes 16, 24 or 32"),
            (providers("{aescbc: {keys: [{name: a, secret: SECRET, secret: SECRET}]}}"), "duplicate field"),
            (providers("{aescbc: {keys: [{name: a, secret: \"SECRET}]}}"), "line"),
        ] {
            let message = parse(&entries).unwrap_err().to_string();
            assert!(message.contains(expected) && !message.contains(&SECRET[..12]), "{entries:?}: {message}");
        }
    }
}
