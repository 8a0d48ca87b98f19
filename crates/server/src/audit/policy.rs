//! Which requests are audited, and in how much detail.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use skeg_codec::Manifest;
use skeg_core::names::dns_subdomain;
use skeg_core::{Str, User, Value};

use crate::access::{Action, ResourceAction, matches_path};

/// An `audit.k8s.io/v1` Policy. The first rule that matches a request decides, and without one nothing is logged.
#[derive(Debug)]
pub struct AuditPolicy {
    rules: Vec<Rule>,
}

/// What is wrong with an audit policy, and where.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct AuditPolicyError(String);

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    None,
    Metadata,
    Request,
    RequestResponse,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
pub(super) enum Stage {
    RequestReceived,
    ResponseStarted,
    ResponseComplete,
    Panic,
}

/// Unknown fields are refused throughout: a misspelt condition would make its rule match everything.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Document {
    api_version: Str,
    kind: Str,
    #[serde(rename = "metadata")]
    _metadata: IgnoredAny,
    omit_managed_fields: bool,
    omit_stages: Vec<Stage>,
    rules: Vec<Value>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Rule {
    pub(super) level: Level,
    #[serde(default)]
    pub(super) omit_stages: Vec<Stage>,
    pub(super) omit_managed_fields: Option<bool>,
    #[serde(default)]
    users: Vec<Str>,
    #[serde(default)]
    user_groups: Vec<Str>,
    #[serde(default)]
    verbs: Vec<Str>,
    #[serde(default)]
    namespaces: Vec<Str>,
    #[serde(default)]
    resources: Vec<Resources>,
    #[serde(default, rename = "nonResourceURLs")]
    paths: Vec<Str>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct Resources {
    group: Str,
    resources: Vec<Str>,
    resource_names: Vec<Str>,
}

impl AuditPolicy {
    /// Reads a policy from YAML or JSON.
    pub fn parse(text: &str) -> Result<Self, AuditPolicyError> {
        let objects =
            Manifest::read(text.as_bytes()).map_err(|error| AuditPolicyError(error.to_string()))?.into_objects();
        let [object] = &objects[..] else { return Err(AuditPolicyError("expected exactly one Policy".into())) };
        let document: Document = typed(object).map_err(AuditPolicyError)?;
        if document.api_version != "audit.k8s.io/v1" || document.kind != "Policy" || document.rules.is_empty() {
            return Err(AuditPolicyError("expected an audit.k8s.io/v1 Policy with at least one rule".into()));
        }
        let read = |(index, rule)| {
            let checked = typed(rule).and_then(Rule::checked);
            let mut rule = checked.map_err(|problem| AuditPolicyError(format!("rules[{index}]: {problem}")))?;
            rule.omit_stages.extend(&document.omit_stages);
            rule.omit_managed_fields.get_or_insert(document.omit_managed_fields);
            Ok(rule)
        };
        Ok(Self { rules: document.rules.iter().enumerate().map(read).collect::<Result<_, _>>()? })
    }

    /// The rule for a request that is to be logged.
    pub(super) fn rule(&self, user: &User, action: &Action<'_>) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.matches(user, action)).filter(|rule| rule.level > Level::None)
    }
}

/// A key without a value counts as absent.
fn typed<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    let mut value = value.clone();
    value.make_map().retain(|_, member| !member.is_null());
    serde_json::to_value(value).and_then(serde_json::from_value).map_err(|error| error.to_string())
}

/// An empty list sets no condition.
fn admits(list: &[Str], matches: impl Fn(&str) -> bool) -> bool {
    list.is_empty() || list.iter().any(|entry| matches(entry))
}

impl Rule {
    fn checked(self) -> Result<Self, String> {
        let is_path =
            |path: &&Str| *path == "*" || (path.starts_with('/') && !path.trim_end_matches('*').contains('*'));
        let is_group = |group: &str| matches!(group, "" | "*") || dns_subdomain(group).is_empty();
        if !self.paths.is_empty() && self.is_for_resources() {
            Err("a rule cannot apply to both regular resources and non-resource URLs".into())
        } else if let Some(path) = self.paths.iter().find(|path| !is_path(path)) {
            Err(format!("the non-resource URL {path:?} must begin with / and may have * only at its end"))
        } else if let Some(entry) = self.resources.iter().find(|entry| !is_group(&entry.group)) {
            Err(format!("{:?} is not the name of an API group", entry.group))
        } else if self.resources.iter().any(|entry| entry.resources.is_empty() && !entry.resource_names.is_empty()) {
            Err("using resourceNames requires at least one resource".into())
        } else {
            Ok(self)
        }
    }

    fn is_for_resources(&self) -> bool {
        !self.namespaces.is_empty() || !self.resources.is_empty()
    }

    fn matches(&self, user: &User, action: &Action<'_>) -> bool {
        admits(&self.users, |name| name == user.name)
            && admits(&self.user_groups, |group| user.is_in(group))
            && admits(&self.verbs, |verb| verb == action.verb())
            && match action {
                Action::Path { path, .. } => {
                    !self.is_for_resources() && admits(&self.paths, |pattern| matches_path(pattern, path))
                }
                Action::Resource(action) => {
                    self.paths.is_empty()
                        && admits(&self.namespaces, |namespace| namespace == action.namespace)
                        && (self.resources.is_empty() || self.resources.iter().any(|entry| entry.matches(action)))
                }
            }
    }
}

impl Resources {
    fn matches(&self, action: &ResourceAction<'_>) -> bool {
        let is_resource = |entry: &str| match entry.split_once('/') {
            None => entry == "*" || (entry == action.resource && action.subresource.is_empty()),
            Some((resource, "*")) => resource == action.resource,
            Some((resource, subresource)) => {
                (resource == "*" || resource == action.resource) && subresource == action.subresource
            }
        };
        (self.group == "*" || self.group == action.group)
            && admits(&self.resources, is_resource)
            && admits(&self.resource_names, |name| name == action.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy(rules: &str) -> Result<AuditPolicy, AuditPolicyError> {
        AuditPolicy::parse(&format!(
            "\u{feff}---\r\napiVersion: audit.k8s.io/v1\r\nkind: Policy\r\nrules: [{rules}]\r\n---\r\n"
        ))
    }

    #[test]
    fn a_rule_matches_when_all_of_its_conditions_do() {
        let ada = User { name: "ada".into(), groups: vec!["team".into()], ..User::default() };
        let pod = ResourceAction { verb: "get", resource: "pods", namespace: "a", name: "web", ..Default::default() };
        let actions = [
            Action::Resource(pod),
            Action::Resource(ResourceAction { subresource: "log", ..pod }),
            Action::Resource(ResourceAction { verb: "list", group: "apps", resource: "sets", ..Default::default() }),
            Action::Path { verb: "get", path: "/readyz/ping" },
        ];
        for (conditions, expected) in [
            ("users: [ada], userGroups: [other, team], verbs: null", "xxxx"),
            ("users: [bob]", "...."),
            ("userGroups: [other]", "...."),
            ("verbs: [get]", "xx.x"),
            ("namespaces: [a]", "xx.."),
            ("namespaces: ['']", "..x."),
            ("resources: [{group: apps}]", "..x."),
            ("resources: [{resources: [pods]}]", "x..."),
            ("resources: [{resources: ['*/log']}]", ".x.."),
            ("resources: [{resources: ['pods/*']}]", "xx.."),
            ("resources: [{resources: ['*'], resourceNames: [db]}]", "...."),
            ("nonResourceURLs: ['/readyz*']", "...x"),
            ("nonResourceURLs: [/readyz]", "...."),
        ] {
            let policy = policy(&format!("{{level: Metadata, {conditions}}}")).unwrap();
            let matched = actions.map(|action| if policy.rule(&ada, &action).is_some() { "x" } else { "." });
            assert_eq!(matched.concat(), expected, "{conditions}");
        }
    }

    #[test]
    fn a_policy_that_cannot_mean_what_it_says_is_refused() {
        for (rules, expected) in [
            ("", "at least one rule"),
            ("{level: None}, {level: All}", "rules[1]: unknown variant `All`"),
            ("{users: [ada]}", "missing field `level`"),
            ("{level: None, user: [ada]}", "unknown field `user`"),
            ("{level: None, omitStages: [Received]}", "unknown variant `Received`"),
            ("{level: None, nonResourceURLs: [/a], namespaces: [a]}", "both"),
            ("{level: None, nonResourceURLs: ['/*/a']}", "only at its end"),
            ("{level: None, resources: [{group: apps/v1}]}", "API group"),
            ("{level: None, resources: [{resourceNames: [a]}]}", "at least one resource"),
        ] {
            let message = policy(rules).unwrap_err().to_string();
            assert!(message.contains(expected), "{rules}: {message}");
        }
    }
}
