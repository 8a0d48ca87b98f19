//! How a container uses the pod's volumes: mounted, or as block devices.

use skeg_core::Value;

use super::volume::Volumes;
use crate::engine::{Cursor, Seen};
use crate::formats::{descending_path, no_backsteps};

pub(super) fn check(container: &Cursor<'_>, volumes: &Volumes<'_>) {
    let (mounts, devices) = (container.get("volumeMounts"), container.get("volumeDevices"));
    let mut paths = Seen::default();
    for mount in mounts.items() {
        let (name, path) = (mount.get("name"), mount.get("mountPath"));
        name.require("");
        if !volumes.all.contains(&name.text()) {
            name.not_found();
        }
        path.require("");
        path.ensure(paths.insert(mount.at("mountPath").text()), "must be unique");
        check_options(&mount, container);
    }
    if devices.is_set() {
        check_devices(&devices, volumes);
        check_apart(&mounts, "mountPath", &devices, "devicePath");
        check_apart(&devices, "devicePath", &mounts, "mountPath");
    }
}

fn check_options(mount: &Cursor<'_>, container: &Cursor<'_>) {
    if !mount.at("subPath").is_zero() && mount.get("subPathExpr").is_set() {
        mount.get("subPathExpr").invalid("subPathExpr and subPath are mutually exclusive");
    }
    let mount = mount.named("");
    mount.set_among(&["subPath", "subPathExpr"]).for_each(|path| path.form(descending_path));
    let (propagation, recursive) = (mount.get("mountPropagation"), mount.get("recursiveReadOnly"));
    if propagation.is_set() {
        propagation.one_of(&["Bidirectional", "HostToContainer", "None"]);
        if propagation.is("Bidirectional") && !container.at("securityContext.privileged").is_true() {
            propagation.forbidden("Bidirectional mount propagation is available only to privileged containers");
        }
    }
    if recursive.is_any(&["Enabled", "IfPossible"]) {
        if !mount.at("readOnly").is_true() {
            recursive.forbidden("may only be specified when readOnly is true");
        }
        if propagation.is_set() && !propagation.is("None") {
            recursive.forbidden("may only be specified when mountPropagation is None or not specified");
        }
    } else if recursive.is_set() {
        recursive.one_of(&["Disabled", "Enabled", "IfPossible"]);
    }
}

fn check_devices(devices: &Cursor<'_>, volumes: &Volumes<'_>) {
    let (mut names, mut paths) = (Seen::default(), Seen::default());
    for device in devices.items() {
        let (name, path) = (device.get("name"), device.get("devicePath"));
        name.require("");
        name.ensure(names.insert(device.at("name").text()), "must be unique");
        if !volumes.all.contains(&name.text()) {
            name.not_found();
        } else if !volumes.claimed.contains(&name.text()) {
            name.invalid("can only use volume source type of PersistentVolumeClaim or Ephemeral for block mode");
        }
        path.require("");
        if no_backsteps(path.text()).is_empty() {
            path.ensure(paths.insert(device.at("devicePath").text()), "must be unique");
        } else {
            path.invalid("can not contain backsteps ('..')");
        }
    }
}

/// No item of `list` has the name or the path of one in `other`.
fn check_apart(list: &Cursor<'_>, path: &str, other: &Cursor<'_>, other_path: &str) {
    for (field, other_field, role) in [("name", "name", ""), (path, other_path, " as a path")] {
        let taken: Seen<_> = other.items().map(|item| item.at(other_field)).map(Value::text).collect();
        for item in list.items().filter(|item| taken.contains(&item.at(field).text())) {
            item.get(field).invalid(format!("must not already exist{role} in {}", other.name()));
        }
    }
}
