//! Roles and their bindings.

use skeg_core::Value;
use skeg_core::names::{dns_subdomain, path_segment};
use skeg_core::selector::LabelSelector;

use crate::engine::{Column, Cursor, Declarations, Kind, types};

const GROUP: &str = "rbac.authorization.k8s.io";

const BINDING_COLUMNS: &[Column] = &[
    Column::NAME,
    Column::computed("Role", "The role that is granted.", |binding| {
        format!("{}/{}", binding.at("roleRef.kind").text(), binding.at("roleRef.name").text()).into()
    }),
    Column::AGE,
    Column::computed("Users", "The users who get the role.", |binding| subjects(binding, "User")).wide(),
    Column::computed("Groups", "The groups that get the role.", |binding| subjects(binding, "Group")).wide(),
    Column::computed("ServiceAccounts", "The accounts that get the role.", |binding| {
        subjects(binding, "ServiceAccount")
    })
    .wide(),
];

const fn kind(name: &'static str, columns: &'static [Column]) -> Kind {
    Kind { name: path_segment, create_on_update: true, columns, ..Kind::new("rbac.authorization.k8s.io/v1", name) }
}

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[
        kind("Role", Column::PLAIN),
        kind("ClusterRole", Column::PLAIN),
        kind("RoleBinding", BINDING_COLUMNS),
        kind("ClusterRoleBinding", BINDING_COLUMNS),
    ],
    types: types! {
        "rbac.v1.PolicyRule" {
            verbs: Needed("verbs must contain at least one value");
            nonResourceURLs: Check(check_urls);
            apiGroups: When(is_for_resources), Needed("resource rules must supply at least one api group");
            resources: When(is_for_resources), Needed("resource rules must supply at least one resource");
        }
        "rbac.v1.AggregationRule" {
            clusterRoleSelectors:
                Needed("at least one clusterRoleSelector required if aggregationRule is non-nil"),
                Each(&[Nested, Check(check_selector)]);
        }
        "rbac.v1.RoleBinding", "rbac.v1.ClusterRoleBinding" {
            roleRef, subjects: Nested;
            roleRef: Check(|role| role.ensure(!role.changed(), "cannot change roleRef"));
        }
        "rbac.v1.RoleRef" {
            apiGroup: Default(&GROUP), OneOf(&[GROUP]);
            kind: Check(check_role_kind);
            name: Required, Form(path_segment);
        }
        "rbac.v1.Subject" {
            name: Required;
            self: Fill(default_group), Check(check_subject);
        }
    },
};

fn is_namespaced(place: &Cursor<'_>) -> bool {
    !place.root().value().namespace().is_empty()
}

fn is_for_resources(field: &Cursor<'_>) -> bool {
    field.parent().get("nonResourceURLs").is_zero()
}

fn check_urls(urls: &Cursor<'_>) {
    urls.ensure(!is_namespaced(urls), "namespaced rules cannot apply to non-resource URLs");
    let alone = urls.parent().set_among(&["apiGroups", "resources", "resourceNames"]).next().is_none();
    urls.ensure(alone, "rules cannot apply to both regular resources and non-resource URLs");
}

fn check_selector(selector: &Cursor<'_>) {
    if LabelSelector::from_value(selector.value()).is_err() {
        selector.invalid_as(Value::Null, "invalid label selector.");
    }
}

fn check_role_kind(kind: &Cursor<'_>) {
    kind.one_of(if is_namespaced(kind) { &["Role", "ClusterRole"] } else { &["ClusterRole"] });
}

fn default_group(subject: &mut Value) {
    if subject["apiGroup"].is_zero() && matches!(subject["kind"].text(), "User" | "Group") {
        subject.set("apiGroup", GROUP);
    }
}

fn check_subject(subject: &Cursor<'_>) {
    let [kind, group, name] = ["kind", "apiGroup", "name"].map(|field| subject.get(field));
    match kind.text() {
        "ServiceAccount" => {
            if name.is_set() {
                name.form(dns_subdomain);
            }
            group.one_of(&[""]);
            if !is_namespaced(subject) {
                subject.get("namespace").require("");
            }
        }
        "User" | "Group" => group.one_of(&[GROUP]),
        _ => kind.not_supported(&["ServiceAccount", "User", "Group"]),
    }
}

fn subjects(binding: &Cursor<'_>, kind: &str) -> Value {
    let subjects = binding.at("subjects").items().iter().filter(|subject| subject["kind"] == kind);
    let names = subjects.map(|subject| match kind {
        "ServiceAccount" => format!("{}/{}", subject["namespace"].text(), subject["name"].text()),
        _ => subject["name"].text().to_owned(),
    });
    names.collect::<Vec<_>>().join(", ").into()
}

#[cfg(test)]
mod tests {
    use crate::testing::{assert_creates, assert_updates, created, row, yaml};

    #[test]
    fn a_rule_is_about_resources_or_about_urls() {
        let role = yaml(
            "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, rules: [{nonResourceURLs: [/a], \
             verbs: [get]}]}",
        );
        assert_creates(
            &role,
            &[
                ("metadata.name: 'system:A'", ""),
                ("kind: Role", "Invalid rules[0].nonResourceURLs"),
                ("rules.0.resources: [pods]", "Invalid rules[0].nonResourceURLs"),
                ("rules.0: {}", "Required rules[0].verbs, Required rules[0].apiGroups, Required rules[0].resources"),
                ("aggregationRule: {}", "Required aggregationRule.clusterRoleSelectors"),
            ],
        );
    }

    #[test]
    fn a_binding_keeps_its_role() {
        let binding = yaml(
            "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: Role, name: a}, \
             subjects: [{kind: ServiceAccount, name: b}, {kind: User, name: c}]}",
        );
        assert_creates(
            &binding,
            &[
                ("kind: ClusterRoleBinding", "NotSupported roleRef.kind, Required subjects[0].namespace"),
                ("subjects.1.apiGroup: other", "NotSupported subjects[1].apiGroup"),
            ],
        );
        assert_updates(&created(&binding), "", &[("subjects: []", ""), ("roleRef.name: b", "Invalid roleRef")]);
        assert_eq!(row(&created(&binding)), "sample|Role/a|<unknown>|c||/b");
    }
}
