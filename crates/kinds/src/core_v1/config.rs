//! ConfigMap and Secret.

use base64::prelude::{BASE64_STANDARD, Engine};
use skeg_core::Value;
use skeg_core::field::FieldError;

use crate::certificates::key_pair_problem;
use crate::embedded::{bytes, parse_json};
use crate::engine::{Column, Cursor, Declarations, Kind, Selector, types};
use crate::formats::config_map_key;

const MAX_SIZE: usize = 1 << 20;
const SEALED: &str = "field is immutable when `immutable` is set";

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[
        Kind {
            columns: &[
                Column::NAME,
                Column::computed("Data", "The number of keys.", |map| {
                    (map.get("data").len() + map.get("binaryData").len()).into()
                }),
                Column::AGE,
            ],
            ..Kind::new("v1", "ConfigMap")
        },
        Kind {
            selectors: &[Selector::at("type")],
            columns: &[
                Column::NAME,
                Column::at("Type", "type"),
                Column::count("Data", "data").typed("string"),
                Column::AGE,
            ],
            ..Kind::new("v1", "Secret")
        },
    ],
    types: types! {
        "core.v1.ConfigMap" {
            immutable, data, binaryData: EvenAbsent, Check(check_seal);
            data: Each(&[Check(check_key), Check(is_not_binary_too)]);
            binaryData: Each(&[Check(check_key)]);
            self: Check(check_config_map_size);
        }
        "core.v1.Secret" {
            self: Fill(merge_string_data);
            type: Default(&"Opaque"), Immutable;
            immutable, data: EvenAbsent, Check(check_seal);
            data: Each(&[Check(check_key)]), Check(check_secret_size);
            self: Check(check_secret_type);
        }
    },
};

fn check_seal(field: &Cursor<'_>) {
    if field.parent().get("immutable").old().is_true() && field.changed() {
        field.forbidden(SEALED);
    }
}

fn check_key(member: &Cursor<'_>) {
    member.form_of(member.name(), config_map_key);
}

fn is_not_binary_too(member: &Cursor<'_>) {
    if member.root().at("binaryData").get(member.name()).is_some() {
        member.invalid_as(member.name(), "duplicate of key present in binaryData");
    }
}

fn decoded_size(data: &Value) -> usize {
    data.members().values().map(|encoded| encoded.text().trim_end_matches('=').len() * 3 / 4).sum()
}

fn check_config_map_size(map: &Cursor<'_>) {
    let text_size: usize = map.at("data").members().values().map(|text| text.text().len()).sum();
    if text_size + decoded_size(map.at("binaryData")) > MAX_SIZE {
        map.report(FieldError::too_long("[]", MAX_SIZE));
    }
}

fn check_secret_size(data: &Cursor<'_>) {
    if decoded_size(data.value()) > MAX_SIZE {
        data.report(FieldError::too_long(data.path(), MAX_SIZE));
    }
}

fn merge_string_data(secret: &mut Value) {
    if let Some(Value::Map(texts)) = secret.remove("stringData") {
        let encoded = texts.into_iter().map(|(key, text)| (key, BASE64_STANDARD.encode(text.text())));
        secret.make_at("data").make_map().extend(encoded);
    }
}

/// A secret of one of Kubernetes' own types has what that type stands for.
fn check_secret_type(secret: &Cursor<'_>) {
    let data = secret.get("data");
    let has = |key: &str| data.value().get(key).is_some();
    let require = |key: &str| {
        if !has(key) {
            data.member(key).required("");
        }
    };
    let require_json = |key: &str| {
        require(key);
        if let (true, Err(error)) = (has(key), parse_json(&bytes(&data.value()[key]), '{')) {
            data.member(key).invalid_as("<secret contents redacted>", error);
        }
    };
    match secret.at("type").text().strip_prefix("kubernetes.io/").unwrap_or_default() {
        "service-account-token" => {
            secret.get("metadata.annotations").member("kubernetes.io/service-account.name").require("");
        }
        "dockercfg" => require_json(".dockercfg"),
        "dockerconfigjson" => require_json(".dockerconfigjson"),
        "basic-auth" if !has("username") && !has("password") => ["username", "password"].into_iter().for_each(require),
        "ssh-auth" => _ = data.member("ssh-privatekey").require(""),
        "tls" => {
            ["tls.crt", "tls.key"].into_iter().for_each(require);
            if let Some(problem) = key_pair_problem(&bytes(&data.value()["tls.crt"]), &bytes(&data.value()["tls.key"]))
            {
                secret.remark(problem);
            }
        }
        _ => {}
    }
}
