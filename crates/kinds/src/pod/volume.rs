//! A pod's volumes and their sources. Those that a PersistentVolume shares have the same rules there.

use skeg_core::names::{dns_label, dns_subdomain};
use skeg_core::{Map, Value};

use crate::engine::{Cursor, Declarations, Seen, types};
use crate::formats::{check_driver_name, descending_path, is_word, no_backsteps};

/// In the order that decides which of two sources is the one too many.
const SOURCES: &[&str] = &[
    "emptyDir",
    "hostPath",
    "gitRepo",
    "gcePersistentDisk",
    "awsElasticBlockStore",
    "secret",
    "nfs",
    "iscsi",
    "glusterfs",
    "flocker",
    "persistentVolumeClaim",
    "rbd",
    "cinder",
    "cephfs",
    "quobyte",
    "downwardAPI",
    "fc",
    "flexVolume",
    "configMap",
    "azureFile",
    "vsphereVolume",
    "photonPersistentDisk",
    "portworxVolume",
    "azureDisk",
    "storageos",
    "projected",
    "scaleIO",
    "csi",
    "ephemeral",
];

const HOST_PATH_TYPES: &[&str] =
    &["", "BlockDevice", "CharDevice", "Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket"];

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[],
    types: types! {
        "core.v1.Volume" {
            self: Fill(default_source), Unchecked, Check(check_source);
            name: Required, Form(dns_label);
        }
        "core.v1.EmptyDirVolumeSource" {
            sizeLimit: When(|limit| limit.text().starts_with('-')),
                Forbidden("SizeLimit field must be a valid resource quantity");
        }
        "core.v1.HostPathVolumeSource" {
            type: Default(&"");
            path: Required, Form(no_backsteps);
            type: When(|kind| !kind.parent().at("path").is_zero()), OneOf(HOST_PATH_TYPES);
        }
        "core.v1.PersistentVolumeClaimVolumeSource" {
            claimName: Required;
        }
        "core.v1.EphemeralVolumeSource" {
            volumeClaimTemplate: Required;
        }
        "core.v1.PersistentVolumeClaimTemplate" {
            metadata: Check(crate::meta::check_template_metadata);
        }
        "core.v1.CSIVolumeSource" {
            driver: Check(check_driver_name);
            nodePublishSecretRef: Check(check_secret_is_named);
            nodePublishSecretRef.name: Named("name"), Form(dns_subdomain);
        }
        "core.v1.NFSVolumeSource" {
            server, path: Required;
            path: Holds(|path| path.text().starts_with('/'), "must be an absolute path");
        }
        "core.v1.GitRepoVolumeSource" {
            repository: Required;
            directory: Form(descending_path);
        }
        "core.v1.GCEPersistentDiskVolumeSource" {
            self: Named("persistentDisk"), Check(|disk| {
                disk.get("pdName").require("");
                check_partition(&disk.get("partition"));
            });
        }
        "core.v1.AWSElasticBlockStoreVolumeSource" {
            volumeID: Required;
            partition: Check(check_partition);
        }
        "core.v1.ISCSIVolumeSource", "core.v1.ISCSIPersistentVolumeSource" {
            iscsiInterface: Default(&"default");
            targetPortal: Required;
            iqn: Required, Check(check_iscsi_name);
            lun: Between(0, 255);
            self: Check(check_chap);
            initiatorName: Named("initiatorname"), Check(check_iscsi_name);
        }
        "core.v1.ISCSIVolumeSource" {
            initiatorName: Check(check_initiator_fits);
        }
        "core.v1.FCVolumeSource" {
            self: Check(check_fibre_channel);
        }
        "core.v1.GlusterfsVolumeSource", "core.v1.GlusterfsPersistentVolumeSource" {
            endpoints, path: Required;
        }
        "core.v1.FlockerVolumeSource" {
            self: Check(check_one_dataset);
            datasetName: Holds(|name| !name.text().contains('/'), "must not contain '/'");
        }
        "core.v1.RBDVolumeSource", "core.v1.RBDPersistentVolumeSource" {
            monitors, image: Required;
            pool: Default(&"rbd");
            user: Default(&"admin");
            keyring: Default(&"/etc/ceph/keyring");
        }
        "core.v1.CinderVolumeSource", "core.v1.CinderPersistentVolumeSource" {
            volumeID: Required;
            secretRef: Check(check_secret_is_named);
        }
        "core.v1.CephFSVolumeSource", "core.v1.CephFSPersistentVolumeSource" {
            monitors: Required;
        }
        "core.v1.QuobyteVolumeSource" {
            self: Check(check_quobyte_registry);
            volume: Required;
        }
        "core.v1.FlexVolumeSource", "core.v1.FlexPersistentVolumeSource" {
            driver: Required;
            options: Check(check_flex_options);
        }
        "core.v1.AzureFileVolumeSource", "core.v1.AzureFilePersistentVolumeSource" {
            secretName, shareName: Required;
        }
        "core.v1.AzureDiskVolumeSource" {
            diskName, diskURI: Required;
            cachingMode: Default(&"ReadWrite"), OneOf(&["None", "ReadOnly", "ReadWrite"]);
            kind: Default(&"Shared"), OneOf(&["Dedicated", "Managed", "Shared"]);
            fsType: Default(&"ext4");
            readOnly: Default(&false);
            diskURI: Check(check_azure_uri);
        }
        "core.v1.VsphereVirtualDiskVolumeSource" {
            volumePath: Required;
        }
        "core.v1.PhotonPersistentDiskVolumeSource" {
            pdID: Required;
        }
        "core.v1.PortworxVolumeSource" {
            volumeID: Required;
        }
        "core.v1.ScaleIOVolumeSource", "core.v1.ScaleIOPersistentVolumeSource" {
            gateway, system, volumeName: Required;
            storageMode: Default(&"ThinProvisioned");
            fsType: Default(&"xfs");
        }
        "core.v1.StorageOSVolumeSource", "core.v1.StorageOSPersistentVolumeSource" {
            volumeName: Required, Form(dns_label);
            volumeNamespace: Form(dns_label);
            secretRef: Check(check_secret_is_named);
        }
    },
};

/// The names of a pod's valid volumes.
#[derive(Default)]
pub(super) struct Volumes<'a> {
    pub(super) all: Seen<&'a str>,
    /// Those that a claim is behind.
    pub(super) claimed: Seen<&'a str>,
}

pub(super) fn check_all<'a>(list: &Cursor<'a>) -> Volumes<'a> {
    let mut volumes = Volumes::default();
    for (volume, value) in list.items().zip(list.value().items()) {
        let name = value["name"].text();
        let valid = volume.passes(|| volume.validate());
        if volumes.all.contains(&name) {
            volume.get("name").duplicate();
        } else if valid {
            volumes.all.insert(name);
            if volume.set_among(&["persistentVolumeClaim", "ephemeral"]).next().is_some() {
                volumes.claimed.insert(name);
            }
        }
    }
    volumes
}

/// No volume uses the claim that is made for an ephemeral one of the same pod.
pub(super) fn check_no_claim_is_shared(list: &Cursor<'_>, pod: &str) {
    let ephemeral = list.items().filter(|volume| !volume.at("ephemeral").is_null());
    let made: Seen<_> = ephemeral.map(|volume| volume.at("name").text()).collect();
    for volume in list.items() {
        let claim = volume.get("persistentVolumeClaim.claimName");
        let suffix = claim.text().strip_prefix(pod).and_then(|rest| rest.strip_prefix('-'));
        let shared = suffix.is_some_and(|name| made.contains(&name));
        claim.ensure(!shared, "must not reference a PVC that gets created for an ephemeral volume");
    }
}

fn default_source(volume: &mut Value) {
    if volume.members().keys().all(|field| field == "name") {
        volume.set("emptyDir", Map::new());
    }
}

fn check_source(volume: &Cursor<'_>) {
    // All that a volume has besides its name is sources, so the search can end once they are found.
    check_one_source(volume, volume.set_among(SOURCES).take(volume.len().saturating_sub(1)));
}

/// Checks the first of a volume's `sources`, which should be its only one.
pub(crate) fn check_one_source<'a>(volume: &Cursor<'_>, mut sources: impl Iterator<Item = Cursor<'a>>) {
    sources.next().map_or_else(|| volume.required("must specify a volume type"), |source| source.validate());
    for extra in sources {
        // Kubernetes spells two of these its own way.
        let name = match extra.name() {
            "cephfs" => "cephFS",
            "downwardAPI" => "downwarAPI",
            name => name,
        };
        extra.named(name).forbidden("may not specify more than 1 volume type");
    }
}

fn check_secret_is_named(secret: &Cursor<'_>) {
    secret.get("name").require("");
}

fn check_partition(partition: &Cursor<'_>) {
    if partition.is_set() {
        partition.between(1, 255);
    }
}

/// An iSCSI qualified name, or one of the two hexadecimal forms.
fn check_iscsi_name(name: &Cursor<'_>) {
    let digits = |text: &str, len: usize| text.len() == len && text.bytes().all(|byte| byte.is_ascii_digit());
    let qualified = |text: &str| {
        let (year, rest) = text.strip_prefix('.')?.split_once('-')?;
        let (month, rest) = rest.split_once('.')?;
        let (authority, own) = rest.split_once(':')?;
        let plain =
            !own.is_empty() && !own.contains(|sign: char| sign.is_ascii_whitespace() || ",;*&$|".contains(sign));
        Some(digits(year, 4) && digits(month, 2) && is_word(authority, b"-.") && plain)
    };
    let coded = |text: &str, len: usize| text.get(1..).is_some_and(|code| code.len() == len && is_word(code, b""));
    let valid = match name.text().split_at_checked(3) {
        Some(("iqn", rest)) => qualified(rest) == Some(true),
        Some(("eui", rest)) => coded(rest, 16),
        Some(("naa", rest)) => coded(rest, 32),
        _ => return name.invalid("must be valid format starting with iqn, eui, or naa"),
    };
    name.ensure(valid, "must be valid format");
}

fn check_chap(iscsi: &Cursor<'_>) {
    if iscsi.at("chapAuthDiscovery").is_true() || iscsi.at("chapAuthSession").is_true() {
        iscsi.get("secretRef").require("");
    }
}

fn check_initiator_fits(initiator: &Cursor<'_>) {
    let iscsi = initiator.parent();
    let volume = iscsi.parent();
    let name = volume.get("name");
    let detail = "Total length of <volume name>:<iscsi.targetPortal> must be under 64 characters \
                  if iscsi.initiatorName is specified.";
    name.ensure(name.text().len() + iscsi.at("targetPortal").text().len() < 64, detail);
}

fn check_fibre_channel(channel: &Cursor<'_>) {
    let (targets, lun) = (channel.get("targetWWNs"), channel.get("lun"));
    if targets.is_set() == channel.get("wwids").is_set() {
        let detail = "must specify either targetWWNs or wwids, but not both";
        if targets.is_set() {
            targets.invalid("targetWWNs and wwids can not be specified simultaneously")
        } else {
            targets.required(detail)
        }
    }
    if targets.is_set() && lun.require("lun is required if targetWWNs is specified") {
        lun.between(0, 255);
    }
}

fn check_one_dataset(flocker: &Cursor<'_>) {
    match flocker.len() {
        0 => flocker.required("one of datasetName and datasetUUID is required"),
        1 => {}
        _ => flocker.invalid_as("resource", "datasetName and datasetUUID can not be specified simultaneously"),
    }
}

fn check_quobyte_registry(quobyte: &Cursor<'_>) {
    const PAIRS: &str = "must be a host:port pair or multiple pairs separated by commas";
    let is_pair = |pair: &str| {
        let bare = |text: &str| !text.contains([':', '[', ']']);
        let bracketed = |host: &str| host.starts_with('[') && host.ends_with(']');
        pair.rsplit_once(':').is_some_and(|(host, port)| bare(port) && (bare(host) || bracketed(host)))
    };
    let registry = quobyte.get("registry");
    if !registry.require(PAIRS) {
    } else if quobyte.at("tenant").text().len() > 64 {
        quobyte.get("tenant").required("must be a UUID and may not exceed a length of 64 characters");
    } else {
        registry.ensure(registry.text().split(',').all(is_pair), PAIRS);
    }
}

fn check_flex_options(options: &Cursor<'_>) {
    for (key, option) in options.members() {
        let domain = format!(".{}", key.split('/').next().unwrap_or(key).to_lowercase());
        if domain.ends_with(".kubernetes.io") || domain.ends_with(".k8s.io") {
            option.invalid_as(key, "kubernetes.io and k8s.io namespaces are reserved");
        }
    }
}

fn check_azure_uri(uri: &Cursor<'_>) {
    let (start, rest) = match uri.parent().at("kind").text() {
        "Managed" => {
            ("/subscriptions/", "{sub-id}/resourcegroups/{group-name}/providers/microsoft.compute/disks/{disk-id}")
        }
        _ => ("https://", "{account-name}.blob.core.windows.net/{container-name}/{disk-name}.vhd"),
    };
    if !uri.text().starts_with(start) {
        uri.not_supported(&[&format!("{start}{rest}")]);
    }
}
