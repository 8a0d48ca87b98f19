//! DeviceClass, and the selectors and configuration that claims have too.

use std::sync::LazyLock;

use skeg_rules::{Environment, Type};

use super::{check_opaque, kind};
use crate::engine::{Column, Cursor, Declarations, Kind, types};
use crate::formats::check_driver_name;

const MAX_COST: u64 = 1_000_000;

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind { generation: &["spec"], columns: &[Column::NAME, Column::AGE], ..kind("DeviceClass") }],
    types: types! {
        "resource.v1.DeviceClassSpec" {
            extendedResourceName: Dropped;
            selectors, config: MaxItems(32);
        }
        "resource.v1.DeviceSelector" {
            cel: Required;
        }
        "resource.v1.CELDeviceSelector" {
            expression: IfChanged, Check(check_expression);
        }
        "resource.v1.DeviceClassConfiguration", "resource.v1.DeviceClaimConfiguration",
        "resource.v1.DeviceAllocationConfiguration" {
            opaque: Required;
        }
        "resource.v1.OpaqueDeviceConfiguration" {
            driver: Check(check_driver_name);
            parameters: Check(check_opaque), EvenAbsent, When(|parameters| parameters.value().is_null()), Required;
        }
    },
};

/// What a selector sees, with the limits of a ResourceSlice, from which its cost is estimated.
static DEVICE: LazyLock<Environment> = LazyLock::new(|| {
    let domain = || Type::String.at_most(63);
    let by_name = |value| Type::map(domain(), Type::map(Type::String.at_most(32), value).at_most(32)).at_most(32);
    let fields =
        [("driver", domain()), ("attributes", by_name(Type::Dyn.at_most(64))), ("capacity", by_name(Type::QUANTITY))];
    Environment::default().with("device", Type::object("kubernetes.DRADevice", fields)).with_bindings()
});

fn check_expression(expression: &Cursor<'_>) {
    if !expression.passes(|| expression.max_bytes(10 << 10)) {
        return;
    }
    match DEVICE.compile(expression.text()) {
        Err(error) => expression.invalid(format!("compilation failed: {error}")),
        Ok(program) if ![Type::Bool, Type::Dyn].contains(program.result_type()) => {
            expression.invalid(format!("must evaluate to bool or the unknown type, not {}", program.result_type()));
        }
        Ok(program) if program.estimated_cost() > MAX_COST => expression.forbidden("too complex, exceeds cost limit"),
        Ok(_) => {}
    }
}
