use crate::testing::{assert_creates, assert_updates, created, edited, row, write, yaml};

fn claim() -> skeg_core::Value {
    yaml(
        "{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, spec: {devices: {requests: [{name: a, \
         exactly: {deviceClassName: b}}, {name: c, firstAvailable: [{name: d, deviceClassName: b}]}]}}}",
    )
}

#[test]
fn a_selector_is_a_cheap_test_of_a_device() {
    let class = yaml("{apiVersion: resource.k8s.io/v1, kind: DeviceClass}");
    let nested = "device.attributes.all(a, device.attributes.all(b, device.attributes.all(c, \
                  device.attributes.all(d, a == d))))";
    for (expression, expected) in [
        ("device.attributes['a'].b", ""),
        ("cel.bind(c, device.capacity['a'], c.b.isLessThan(quantity('1')))", ""),
        ("device.driver", "Invalid spec.selectors[0].cel.expression"),
        ("device.missing", "Invalid spec.selectors[0].cel.expression"),
        (nested, "Forbidden spec.selectors[0].cel.expression"),
    ] {
        assert_creates(&class, &[(&format!("spec.selectors.0.cel.expression: {expression:?}"), expected)]);
    }
}

#[test]
fn a_claim_refers_only_to_its_own_requests() {
    assert_eq!(created(&claim()).at("spec.devices.requests").items()[0].at("exactly.count").int(), 1);
    assert_creates(
        &claim(),
        &[
            ("spec.devices.constraints: [{requests: [a, c/d], matchAttribute: example.com/e}]", ""),
            (
                "spec.devices.constraints: [{requests: [a/d], matchAttribute: example.com/e}]",
                "Invalid spec.devices.constraints[0].requests[0]",
            ),
            ("spec.devices.constraints: [{matchAttribute: e}]", "Invalid spec.devices.constraints[0].matchAttribute"),
            ("spec.devices.requests.0.exactly: null", "Required spec.devices.requests[0]"),
            ("spec.devices.requests.1.name: a", "Duplicate spec.devices.requests[1].name"),
            (
                "spec.devices.config: [{opaque: {driver: a, parameters: 7}}]",
                "Invalid spec.devices.config[0].opaque.parameters",
            ),
        ],
    );
    assert_updates(&created(&claim()), "", &[("spec.devices.requests.0.exactly.count: 2", "Invalid spec")]);
}

#[test]
fn an_allocation_is_made_whole_and_released_whole() {
    const DEVICE: &str = "driver: e, pool: f, device: g";
    let pending = created(&claim());
    assert_updates(
        &pending,
        "status",
        &[
            ("status.reservedFor: [{resource: pods, name: a, uid: b}]", "Forbidden status.reservedFor"),
            (&format!("status.devices: [{{{DEVICE}}}]"), "Invalid status.devices[0]"),
        ],
    );
    let status =
        format!("status.allocation.devices.results: [{{request: a, {DEVICE}}}], status.devices: [{{{DEVICE}}}]");
    let allocated = write(edited(&pending, &status), Some(&pending), "status").0;
    assert_eq!(row(&allocated), "sample|allocated|<unknown>");
    assert_updates(
        &allocated,
        "status",
        &[("", ""), ("status.allocation.devices.results.0.request: c/d", "Invalid status.allocation")],
    );
    assert_eq!(write(edited(&allocated, "status.allocation: null"), Some(&allocated), "status").0, pending);
}

#[test]
fn a_slice_is_in_one_place_and_its_attributes_have_one_value() {
    let slice = yaml(
        "{apiVersion: resource.k8s.io/v1, kind: ResourceSlice, spec: {driver: a, allNodes: true, \
         pool: {name: b/c, resourceSliceCount: 1}, devices: [{name: d}]}}",
    );
    assert_creates(
        &slice,
        &[
            ("spec.nodeName: e", "Invalid spec"),
            ("spec.allNodes: null, spec.perDeviceNodeSelection: true", "Required spec"),
            ("spec.devices.0.attributes.e: {version: 1.2.3-rc.1}", ""),
            ("spec.devices.0.attributes.e: {version: '1.2'}", "Invalid spec.devices[0].attributes[e].version"),
            ("spec.devices.0.attributes.e: {int: 0, bool: false}", "Invalid spec.devices[0].attributes[e]"),
        ],
    );
    assert_updates(
        &created(&slice),
        "",
        &[("spec.pool.generation: 2", ""), ("spec.pool.name: e", "Invalid spec.pool.name")],
    );
}
