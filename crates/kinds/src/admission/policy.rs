//! ValidatingAdmissionPolicy and its binding.

use std::collections::BTreeMap;

use skeg_core::names::{dns_1035_label, dns_subdomain, path_segment, qualified_name};
use skeg_core::{JsonPath, Value};
use skeg_rules::{Environment, Type};

use super::expression::{self, with_authorizer};
use super::{FAILURE_POLICIES, kind};
use crate::engine::{Column, Cursor, Declarations, Kind, Subresource, UNSET, types};
use crate::formats::{check_group_version, is_word};
use crate::meta::selector;

const NO_EXPRESSION: &str = "expression is not specified";
const EXCLUSIVE: &str = "name and selector are mutually exclusive";

const RESERVED_WORDS: &str = "as break const continue else false for function if import in let loop namespace null \
                              package return true var void while";

const POLICY_COLUMNS: &[Column] = &[
    Column::NAME,
    Column::count("Validations", "spec.validations"),
    Column::computed("ParamKind", "The kind of its parameters.", |policy| {
        let kind = policy.at("spec.paramKind");
        kind.as_map().map(|_| format!("{}/{}", kind["apiVersion"].text(), kind["kind"].text())).into()
    })
    .or(UNSET),
    Column::AGE,
];

const BINDING_COLUMNS: &[Column] = &[
    Column::NAME,
    Column::at("PolicyName", "spec.policyName"),
    Column::computed("ParamRef", "Where its parameters are.", parameters).or(UNSET),
    Column::AGE,
];

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[
        Kind {
            subresources: &[Subresource { resets: &["metadata", "spec"], ..Subresource::STATUS }],
            ..kind("ValidatingAdmissionPolicy", &["spec"], POLICY_COLUMNS)
        },
        kind("ValidatingAdmissionPolicyBinding", &["spec"], BINDING_COLUMNS),
    ],
    types: types! {
        "admissionregistration.v1.ValidatingAdmissionPolicySpec" {
            failurePolicy: Default(&"Fail"), OneOf(FAILURE_POLICIES);
            paramKind: Nested;
            matchConstraints: Required, Nested, Check(|constraints| _ = constraints.get("resourceRules").require(""));
            self: Check(check_expressions);
            validations, auditAnnotations:
                When(|list| list.parent().set_among(&["validations", "auditAnnotations"]).next().is_none()),
                Needed("validations or auditAnnotations must contain at least one item");
            validations: Nested;
            auditAnnotations:
                Holds(|all| all.items().len() <= 20, "must not have more than 20 auditAnnotations"),
                Nested, Unique("key");
        }
        "admissionregistration.v1.ParamKind" {
            apiVersion: Required, Check(check_api_version);
            kind: Required, Check(check_kind);
        }
        "admissionregistration.v1.Variable" {
            name: Check(check_variable_name);
        }
        "admissionregistration.v1.Validation" {
            message:
                Holds(|message| !message.text().trim().is_empty(), "must be non-empty if specified"),
                Holds(|message| !message.text().trim().contains(['\n', '\r']), "must not contain line breaks");
            reason: OneOf(&["Forbidden", "Invalid", "RequestEntityTooLarge"]);
        }
        "admissionregistration.v1.AuditAnnotation" {
            key: Check(|key| key.form_of(&format!("{}/{}", key.root().value().name(), key.text()), qualified_name));
        }
        "admissionregistration.v1.ValidatingAdmissionPolicyStatus" {
            conditions: Unique("type");
        }
        "admissionregistration.v1.ExpressionWarning" {
            warning: Required;
            fieldRef: Check(check_field_reference);
        }
        "admissionregistration.v1.ValidatingAdmissionPolicyBindingSpec" {
            policyName: Required, Form(dns_subdomain);
            paramRef, matchResources: Nested;
            validationActions:
                Needed("at least one validation action is required"),
                Each(&[OneOf(&["Audit", "Deny", "Warn"])]), Unique(""), Check(does_not_warn_and_deny);
        }
        "admissionregistration.v1.ParamRef" {
            name: Form(path_segment);
            name, selector: When(|field| ways(&field.parent()) == 2), Forbidden(EXCLUSIVE);
            selector: Nested;
            self: Check(names_parameters);
            parameterNotFoundAction: EvenAbsent, Check(check_missing_action);
        }
    },
};

fn check_api_version(field: &Cursor<'_>) {
    let Some((group, version)) = check_group_version(field) else { return };
    let check = |part: &str, problems: Vec<String>| {
        if !problems.is_empty() {
            field.invalid_as(part, problems.join(","));
        }
    };
    if !group.is_empty() {
        check(group, dns_subdomain(group));
    }
    check(version, if version.is_empty() { vec!["version must be specified".into()] } else { dns_1035_label(version) });
}

fn check_kind(kind: &Cursor<'_>) {
    let problems = dns_1035_label(&kind.text().to_lowercase());
    if !problems.is_empty() {
        kind.invalid(format!("may have mixed case, but should otherwise match: {}", problems.join(",")));
    }
}

fn check_variable_name(name: &Cursor<'_>) {
    if expression::require(name, "name is not specified") {
        let text = name.text();
        let is_identifier = is_word(text, b"_") && !text.starts_with(|first: char| first.is_ascii_digit());
        let is_reserved = RESERVED_WORDS.split(' ').any(|word| word == text);
        name.ensure(is_identifier && !is_reserved, "must be a valid CEL identifier");
    }
}

/// Checks each variable, which sees those before it, and returns the environment that has them all.
fn check_variables(variables: &Cursor<'_>) -> Environment {
    let base = expression::environment_at(variables);
    let mut known = BTreeMap::new();
    let declare = |known: &BTreeMap<&str, Type>| {
        let fields = known.iter().map(|(name, result)| (*name, result.clone()));
        base.clone().with("variables", Type::object("kubernetes.variables", fields))
    };
    for variable in variables.items() {
        let field = variable.get("expression");
        if expression::require(&field, NO_EXPRESSION) {
            // Only the variables that the text mentions are declared, so that many of them take linear time.
            let words = expression::words(field.text());
            let used = words.filter_map(|word| Some((word, Type::clone(known.get(word)?)))).collect();
            let result = expression::check(&field, &with_authorizer(declare(&used)), &[]);
            known.insert(variable.at("name").text(), result.unwrap_or(Type::Dyn));
        }
    }
    if variables.is_set() { declare(&known) } else { base }
}

fn check_expressions(spec: &Cursor<'_>) {
    let for_messages = check_variables(&spec.get("variables"));
    let environment = with_authorizer(for_messages.clone());
    for validation in spec.get("validations").items() {
        let (test, message) = (validation.get("expression"), validation.get("messageExpression"));
        if expression::require(&test, NO_EXPRESSION) {
            expression::check(&test, &environment, &[Type::Bool]);
        }
        if !message.text().trim().is_empty() {
            expression::check(&message, &for_messages, &[Type::String]);
        } else if message.is_set() {
            message.invalid("must be non-empty if specified");
        }
    }
    for annotation in spec.get("auditAnnotations").items() {
        let value = annotation.get("valueExpression");
        if value.text().trim().len() > 5 << 10 {
            value.required("must not exceed 5120 bytes in length");
        } else if expression::require(&value, "valueExpression is not specified") {
            expression::check(&value, &environment, &[Type::String, Type::Null]);
        }
    }
}

fn check_field_reference(reference: &Cursor<'_>) {
    if expression::require(reference, "")
        && let Err(error) = reference.text().trim().parse::<JsonPath>()
    {
        reference.invalid(error.to_string());
    }
}

fn does_not_warn_and_deny(actions: &Cursor<'_>) {
    actions.ensure(
        !["Deny", "Warn"].iter().all(|wanted| actions.items().any(|action| action.is(wanted))),
        "must not contain both Deny and Warn (repeating the same validation failure information in the API response \
         and headers serves no purpose)",
    );
}

fn check_missing_action(action: &Cursor<'_>) {
    if action.is_zero() { action.required("") } else { action.one_of(&["Deny", "Allow"]) }
}

fn ways(reference: &Cursor<'_>) -> usize {
    reference.set_among(&["name", "selector"]).count()
}

fn names_parameters(reference: &Cursor<'_>) {
    if ways(reference) == 0 {
        reference.required("one of name or selector must be specified");
    }
}

fn parameters(binding: &Cursor<'_>) -> Value {
    let reference = binding.at("spec.paramRef");
    match reference["name"].as_str() {
        Some(name) => format!("{}/{name}", reference["namespace"].as_str().unwrap_or("*")).into(),
        None => reference.get("selector").map(selector::shown).into(),
    }
}
