//! MutatingWebhookConfiguration and ValidatingWebhookConfiguration.

use skeg_core::Url;
use skeg_core::names::{dns_1035_label, dns_subdomain};

use super::{FAILURE_POLICIES, kind};
use crate::engine::{Column, Cursor, Declarations, Seen, types};
use crate::formats::check_domain;

const BAD_TIMEOUT: &str = "the timeout value must be between 1 and 30 seconds";
const BAD_PORT: &str = "port is not valid: must be between 1 and 65535, inclusive";

const COLUMNS: &[Column] = &[Column::NAME, Column::count("Webhooks", "webhooks"), Column::AGE];

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[
        kind("MutatingWebhookConfiguration", &["webhooks"], COLUMNS),
        kind("ValidatingWebhookConfiguration", &["webhooks"], COLUMNS),
    ],
    types: types! {
        "admissionregistration.v1.MutatingWebhookConfiguration",
        "admissionregistration.v1.ValidatingWebhookConfiguration" {
            webhooks: Nested, Check(|webhooks| webhooks.unique_where_set("name"));
        }
        "admissionregistration.v1.MutatingWebhook", "admissionregistration.v1.ValidatingWebhook" {
            name: Check(|name| check_domain(name, name.text(), 3));
            rules: Nested;
            failurePolicy: Default(&"Fail"), OneOf(FAILURE_POLICIES);
            sideEffects: Needed("must specify one of None, NoneOnDryRun"), OneOf(&["None", "NoneOnDryRun"]);
            timeoutSeconds: Default(&10), Holds(|seconds| (1..=30).contains(&seconds.int()), BAD_TIMEOUT);
            clientConfig: Nested;
            admissionReviewVersions: Needed("must specify one of v1, v1beta1"), Check(check_review_versions);
        }
        "admissionregistration.v1.MutatingWebhook" {
            reinvocationPolicy: Default(&"Never"), OneOf(&["IfNeeded", "Never"]);
        }
        "admissionregistration.v1.WebhookClientConfig", "apiextensions.v1.WebhookClientConfig" {
            service: Unchecked;
            self: Check(check_client);
        }
        "admissionregistration.v1.ServiceReference", "apiextensions.v1.ServiceReference" {
            // Kubernetes reports each of these two under the other's name.
            name: Named("namespace"), Required;
            namespace: Named("name"), Required;
            port: Default(&443), Holds(|port| (1..=65535).contains(&port.int()), BAD_PORT);
            path: Check(check_path);
        }
    },
};

pub(crate) fn check_review_versions(versions: &Cursor<'_>) {
    let mut seen = Seen::default();
    for version in versions.items() {
        if seen.insert(version.text()) { version.form(dns_1035_label) } else { version.invalid("duplicate version") }
    }
    versions.ensure(seen.contains(&"v1") || seen.contains(&"v1beta1"), "must include at least one of v1, v1beta1");
}

fn check_client(client: &Cursor<'_>) {
    let (url, service) = (client.get("url"), client.get("service"));
    match (url.is_set(), service.is_set()) {
        (true, false) => check_url(&url),
        (false, true) => service.validate(),
        _ => client.required("exactly one of url or service is required"),
    }
}

fn check_url(field: &Cursor<'_>) {
    const FORM: &str = "desired format: https://host[/path]";
    let url = match Url::parse(field.text()) {
        Ok(url) => url,
        Err(error) => return field.required(format!("url must be a valid URL: {error}; {FORM}")),
    };
    if !url.scheme.eq_ignore_ascii_case("https") {
        field.invalid_as(url.scheme, format!("'https' is the only allowed URL scheme; {FORM}"));
    }
    if url.host.is_empty() {
        field.invalid_as("", format!("host must be specified; {FORM}"));
    }
    if let Some(user) = url.user {
        field.invalid_as(user, "user information is not permitted in the URL");
    }
    for (part, noun) in [(url.fragment, "fragments"), (url.query, "query parameters")] {
        if !part.is_empty() {
            field.invalid_as(part, format!("{noun} are not permitted in the URL"));
        }
    }
}

fn check_path(path: &Cursor<'_>) {
    if path.is_any(&["", "/"]) {
        return;
    }
    path.ensure(path.text().starts_with('/'), "must start with a '/'");
    let rest = &path.text()[path.text().ceil_char_boundary(1)..];
    for (index, segment) in rest.strip_suffix('/').unwrap_or(rest).split('/').enumerate() {
        if segment.is_empty() {
            path.invalid(format!("segment[{index}] may not be empty"));
        } else {
            dns_subdomain(segment).iter().for_each(|problem| path.invalid(format!("segment[{index}]: {problem}")));
        }
    }
}
