//! ServiceAccount.

use crate::Write;
use crate::engine::{Column, Cursor, Declarations, Kind, types};
use skeg_core::Value;

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        delete_returns_object: true,
        prepare: keep_only_secret_names,
        columns: &[Column::NAME, Column::count("Secrets", "secrets").typed("string"), Column::AGE],
        ..Kind::new("v1", "ServiceAccount")
    }],
    types: types! {
        "core.v1.ServiceAccount" {
            metadata.annotations: Check(warn_of_mountable_secrets);
        }
    },
};

fn keep_only_secret_names(account: &mut Value, _: &Write<'_>) {
    for secret in account.each_mut("secrets") {
        secret.make_map().retain(|field, _| field == "name");
    }
}

fn warn_of_mountable_secrets(annotations: &Cursor<'_>) {
    let enforced = annotations.member("kubernetes.io/enforce-mountable-secrets");
    if !enforced.value().is_null() && enforced.old().value().is_null() {
        enforced.warn("deprecated in v1.32+; prefer separate namespaces to isolate access to mounted secrets");
    }
}
