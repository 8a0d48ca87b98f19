//! Which objects of a kind an informer caches.

use std::collections::BTreeSet;
use std::fmt;

use skeg_core::Str;
use skeg_core::selector::LabelSelector;
use tokio::sync::watch;

/// Which objects of a kind an informer caches. Informers with equal selections share a watch.
///
/// ```
/// let selection = skeg_runtime::Selection::all().namespace("shop").labels("app=web");
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Selection {
    labels: String,
    fields: String,
    pub(super) reach: Reach,
    pub(super) managed_fields: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Reach {
    #[default]
    Everywhere,
    One(Str),
    Several(Namespaces),
}

impl Selection {
    /// Every object in the factory's namespaces, which are all unless it was made [`within`](crate::Informers::within)
    /// some.
    pub fn all() -> Self {
        Self::default()
    }

    /// Only the objects whose labels match a selector such as `app=web,tier!=cache`, and any that was given before.
    pub fn labels(self, selector: impl fmt::Display) -> Self {
        let text = both(&self.labels, &selector);
        // Two spellings of one selector share a watch. What is wrong with a malformed one, the server will say.
        Self { labels: text.parse::<LabelSelector>().map_or(text, |parsed| parsed.to_string()), ..self }
    }

    /// Only the objects whose fields match a selector such as `spec.nodeName=node-1`, and any that was given before.
    pub fn fields(self, selector: impl fmt::Display) -> Self {
        Self { fields: both(&self.fields, &selector), ..self }
    }

    /// Only the objects of one namespace. A cluster-scoped kind ignores it.
    pub fn namespace(self, namespace: &str) -> Self {
        Self { reach: Reach::One(namespace.into()), ..self }
    }

    /// Only the objects of the namespaces that are in the set at the time. A cluster-scoped kind ignores it.
    pub fn namespaces(self, namespaces: &Namespaces) -> Self {
        Self { reach: Reach::Several(namespaces.clone()), ..self }
    }

    /// Keeps `metadata.managedFields`, which are often half of an object.
    pub fn managed_fields(self) -> Self {
        Self { managed_fields: true, ..self }
    }

    /// The label selector, which is empty if there is none.
    pub fn label_selector(&self) -> &str {
        &self.labels
    }

    /// The field selector, which is empty if there is none.
    pub fn field_selector(&self) -> &str {
        &self.fields
    }
}

fn both(earlier: &str, selector: &dyn fmt::Display) -> String {
    let selector = selector.to_string();
    if earlier.is_empty() || selector.is_empty() { selector + earlier } else { format!("{earlier},{selector}") }
}

/// What one list and watch covers: a namespace, or all of them.
pub(super) type Scope = Option<Str>;

impl Reach {
    pub(super) fn scopes(&self) -> Vec<Scope> {
        match self {
            Self::Everywhere => vec![None],
            Self::One(namespace) => vec![Some(namespace.clone())],
            Self::Several(namespaces) => namespaces.0.borrow().iter().cloned().map(Some).collect(),
        }
    }

    pub(super) fn scope_of(&self, namespace: Option<&str>) -> Option<Scope> {
        let is_covered = match self {
            Self::Everywhere => return Some(None),
            Self::One(own) => own == namespace?,
            Self::Several(namespaces) => namespaces.contains(namespace?),
        };
        is_covered.then(|| namespace.map(Str::from))
    }

    /// Hears of each change to the scopes, if they can change.
    pub(super) fn changes(&self) -> Option<watch::Receiver<BTreeSet<Str>>> {
        if let Self::Several(namespaces) = self { Some(namespaces.0.subscribe()) } else { None }
    }
}

/// A set of namespaces that can change while informers follow it. Clones are the same set.
///
/// Each namespace has its own list and watch, so no cluster-wide permission is needed.
#[derive(Clone, Default)]
pub struct Namespaces(watch::Sender<BTreeSet<Str>>);

impl Namespaces {
    /// A set of these namespaces.
    pub fn new(names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self(watch::Sender::new(names.into_iter().map(|name| name.as_ref().into()).collect()))
    }

    /// Starts watching a namespace, and says whether it is new. Informers are not synced until they have listed it.
    pub fn insert(&self, name: &str) -> bool {
        self.0.send_if_modified(|names| names.insert(name.into()))
    }

    /// Stops watching a namespace, and says whether it was there. Its objects are announced as deleted.
    pub fn remove(&self, name: &str) -> bool {
        self.0.send_if_modified(|names| names.remove(name))
    }

    /// Whether a namespace is in the set.
    pub fn contains(&self, name: &str) -> bool {
        self.0.borrow().contains(name)
    }
}

/// Two sets are equal if they will stay so.
impl PartialEq for Namespaces {
    fn eq(&self, other: &Self) -> bool {
        self.0.same_channel(&other.0)
    }
}

impl fmt::Debug for Namespaces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.borrow().fmt(f)
    }
}
