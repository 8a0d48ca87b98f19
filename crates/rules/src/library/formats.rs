//! Named formats of text, such as `format.dns1123Label()`.

use skeg_core::{Url, names};

use super::{Function, function, opaque, scan};
use crate::Datum;

pub(super) const NAME: &str = "kubernetes.NamedFormat";

/// Kubernetes prices a check as a regular expression of 128 characters.
const PATTERN_COST: u64 = 32;

#[derive(Debug)]
struct NamedFormat {
    name: &'static str,
    check: names::Format,
}

impl PartialEq for NamedFormat {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

opaque!(NamedFormat, NAME);

/// Declares `format.NAME()` for each format, and `named`, which finds them all.
macro_rules! formats {
    ($($name:literal => $check:expr,)*) => {
        fn named(name: &str) -> Option<NamedFormat> {
            match name {
                $($name => Some(NamedFormat { name: $name, check: $check }),)*
                _ => None,
            }
        }

        pub(super) static FUNCTIONS: &[Function] = &[
            $(function(concat!("format.", $name, "() -> NamedFormat"), |_| {
                Ok(Datum::opaque(NamedFormat { name: $name, check: $check }))
            }),)*
            BY_NAME,
            VALIDATE,
        ];
    };
}

formats! {
    "dns1123Label" => names::dns_label,
    "dns1123Subdomain" => names::dns_subdomain,
    "dns1035Label" => names::dns_1035_label,
    "dns1123LabelPrefix" => |text| as_prefix(names::dns_label, text),
    "dns1123SubdomainPrefix" => |text| as_prefix(names::dns_subdomain, text),
    "dns1035LabelPrefix" => |text| as_prefix(names::dns_1035_label, text),
    "qualifiedName" => names::qualified_name,
    "labelValue" => names::label_value,
    "uri" => |text| Url::parse_request(text).err().iter().map(ToString::to_string).collect(),
    "uuid" => |text| as_openapi("uuid", text, "does not match the UUID format"),
    "byte" => |text| as_openapi("byte", text, "invalid base64"),
    "date" => |text| as_openapi("date", text, "invalid date"),
    "datetime" => |text| as_openapi("datetime", text, "invalid datetime"),
}

const BY_NAME: Function = function("format.named(string) -> optional<NamedFormat>", |call| {
    Ok(Datum::optional(named(call.text(0)?).map(Datum::opaque)))
});

const VALIDATE: Function = function("NamedFormat.validate(string) -> optional<list<string>>", |call| {
    let problems = (call.value::<NamedFormat>(0)?.check)(call.text(1)?);
    Ok(Datum::optional((!problems.is_empty()).then(|| problems.into_iter().collect())))
})
.costing(|args| scan(args.size(1)).saturating_mul(PATTERN_COST));

/// Checks the start of a name, which may end in a dash.
fn as_prefix(check: names::Format, text: &str) -> Vec<String> {
    match text.strip_suffix('-').filter(|rest| !rest.is_empty()) {
        Some(rest) => check(&format!("{}a", &rest[..rest.floor_char_boundary(rest.len() - 1)])),
        None => check(text),
    }
}

fn as_openapi(format: &str, text: &str, complaint: &str) -> Vec<String> {
    if skeg_schema::has_format(format, text) { Vec::new() } else { vec![complaint.into()] }
}
