//! What Rust types can hold, where their schemas do not say it in words that a server checks.

use skeg_core::{Value, map, value};

use super::node::{INT_OR_STRING, PRESERVE};

const QUANTITY: &str = r"^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$";

/// A server's `ipv4` allows leading zeros and IPv6's way to write the address, and Rust's does not.
const IPV4: &str = r"^(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){3}$";

/// The constraints that stand for one of schemars' formats.
pub(super) fn of_format(format: &str) -> Value {
    match format {
        "int8" | "int16" | "uint8" | "uint16" => map! {"format": "int32"},
        "int32" => map! {"format": "int32", "minimum": i32::MIN, "maximum": i32::MAX},
        "uint32" => map! {"format": "int64", "maximum": u32::MAX},
        "int" | "int64" | "int128" | "uint" | "uint64" | "uint128" => map! {"format": "int64"},
        "ipv4" => map! {"format": "ipv4", "pattern": IPV4},
        "ip" => map! {"anyOf": vec![of_format("ipv4"), of_format("ipv6")]},
        _ if matches!(format, "float" | "double") || skeg_schema::is_known_format(format) => map! {"format": format},
        _ => map! {},
    }
}

/// The schema that replaces that of one of `k8s-openapi`'s types.
pub(super) fn of_builtin(name: &str) -> Option<Value> {
    Some(match name.strip_prefix("io.k8s.")?.rsplit_once('.')?.1 {
        "IntOrString" => value!({INT_OR_STRING: true, "minimum": i32::MIN, "maximum": i32::MAX}),
        "Quantity" => value!({INT_OR_STRING: true, "pattern": QUANTITY}),
        "FieldsV1" | "RawExtension" | "CustomResourceSubresourceStatus" => value!({"type": "object", PRESERVE: true}),
        "JSON" => map! {},
        _ => return None,
    })
}
