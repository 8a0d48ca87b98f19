//! Access to devices that others are using, which only some namespaces may ask for.

use skeg_core::Value;
use skeg_core::field::FieldError;

use crate::Write;

/// The label that is `true` on a namespace whose claims may have `adminAccess`.
pub const ADMIN_ACCESS_LABEL: &str = "resource.kubernetes.io/admin-access";

/// Why this write of a ResourceClaim or its template is refused, unless its namespace has [`ADMIN_ACCESS_LABEL`].
pub fn admin_access_error(object: &Value, write: &Write<'_>) -> Option<FieldError> {
    const RESULTS: &str = "status.allocation.devices.results";
    let spec = object["spec"].get("spec").unwrap_or(&object["spec"]);
    let (path, list, flag) = match write.old {
        None => ("spec.devices.requests", spec.at("devices.requests"), "exactly.adminAccess"),
        Some(old) if old.at(RESULTS) != object.at(RESULTS) => (RESULTS, object.at(RESULTS), "adminAccess"),
        Some(_) => return None,
    };
    let index = list.items().iter().position(|item| item.at(flag).is_true())?;
    let detail =
        format!("admin access to devices requires the `{ADMIN_ACCESS_LABEL}: true` label on the containing namespace");
    Some(FieldError::forbidden(format_args!("{path}[{index}].adminAccess"), detail))
}
