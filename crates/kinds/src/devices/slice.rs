//! ResourceSlice.

use skeg_core::Value;
use skeg_core::names::{dns_label, dns_subdomain};

use super::{check_attribute_name, check_pool_name, kind};
use crate::engine::{Column, Cursor, Declarations, Kind, Selector, types};
use crate::formats::check_driver_name;

const ONE_PLACE: &str = "exactly one of `nodeName`, `nodeSelector`, `allNodes`, `perDeviceNodeSelection` is required";

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[Kind {
        generation: &["spec"],
        selectors: &[Selector::at("spec.driver"), Selector::at("spec.nodeName")],
        columns: &[
            Column::NAME,
            Column::at("Node", "spec.nodeName"),
            Column::at("Driver", "spec.driver"),
            Column::at("Pool", "spec.pool.name"),
            Column::AGE,
        ],
        ..kind("ResourceSlice")
    }],
    types: types! {
        "resource.v1.ResourceSliceSpec" {
            perDeviceNodeSelection, sharedCounters: Dropped;
            driver: Check(check_driver_name), Immutable;
            pool: Nested;
            nodeName:
                Immutable, Holds(|name| !name.is_zero(), "must be either unset or set to a non-empty string"),
                IfNotZero, Form(dns_subdomain);
            nodeSelector: Nested, Check(has_one_term);
            allNodes: Holds(|all| all.is_true(), "must be either unset or set to true");
            self: Check(has_one_place);
            devices: Nested, Unique("name"), MaxItems(128);
        }
        "resource.v1.ResourcePool" {
            name: Check(check_pool_name), Immutable;
            resourceSliceCount: Holds(|count| count.int() > 0, "must be greater than zero");
            generation: Holds(|generation| generation.int() >= 0, "must be greater than or equal to zero");
        }
        "resource.v1.Device" {
            allNodes, allowMultipleAllocations, bindingConditions, bindingFailureConditions, bindsToNode,
            consumesCounters, nodeName, nodeSelector, taints: Dropped;
            name: Form(dns_label);
            self: Check(has_few_properties);
            attributes, capacity: Each(&[Check(|property| check_attribute_name(property, property.name()))]);
        }
        "resource.v1.DeviceCapacity" {
            requestPolicy: Dropped;
        }
        "resource.v1.DeviceAttribute" {
            string: MaxBytes(64);
            version: Holds(is_semver, "must be a string compatible with semver.org spec 2.0.0"), MaxBytes(64);
            self: Check(has_one_value);
        }
    },
};

fn is_semver(version: &Value) -> bool {
    semver::Version::parse(version.text()).is_ok()
}

fn has_one_term(selector: &Cursor<'_>) {
    let terms = selector.get("nodeSelectorTerms");
    terms.ensure(terms.len() == 1, "must have exactly one node selector term");
}

fn has_one_place(spec: &Cursor<'_>) {
    let places = spec.set_among(&["nodeName", "nodeSelector", "allNodes"]);
    let places = places.filter(|place| !place.is_zero() || place.name() == "nodeSelector");
    match &places.map(|place| format!("`{}`", place.name())).collect::<Vec<_>>()[..] {
        [] => spec.required(ONE_PLACE),
        [_] => {}
        many => {
            spec.invalid_as(format!("{{{}}}", many.join(", ")), format!("{ONE_PLACE}, but multiple fields are set"))
        }
    }
}

fn has_few_properties(device: &Cursor<'_>) {
    let count = device.get("attributes").len() + device.get("capacity").len();
    if count > 32 {
        device.invalid_as(count, "the total number of attributes and capacities must not exceed 32");
    }
}

fn has_one_value(attribute: &Cursor<'_>) {
    match attribute.len() {
        0 => attribute.required("exactly one value must be specified"),
        1 => {}
        _ => attribute.invalid("exactly one value must be specified"),
    }
}
