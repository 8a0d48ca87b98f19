//! The security contexts of pods and containers.

use super::enclosing_spec;
use crate::engine::{Cursor, Declarations, Rule, Seen, types};
use crate::formats::{descending_path, is_word};

/// The range of user and group ids.
pub(super) const ID: Rule = Rule::Between(0, i32::MAX as i64);

const PROFILE_TYPES: &[&str] = &["Localhost", "RuntimeDefault", "Unconfined"];

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[],
    types: types! {
        "core.v1.PodSecurityContext" {
            fsGroup, runAsUser, runAsGroup: ID;
            supplementalGroups: Each(&[ID]);
            sysctls: Check(check_sysctls);
            fsGroupChangePolicy: OneOf(&["Always", "OnRootMismatch"]);
            supplementalGroupsPolicy: OneOf(&["Merge", "Strict"]);
            seLinuxChangePolicy: OneOf(&["Recursive"]);
        }
        "core.v1.SecurityContext" {
            privileged: IfNotZero, When(|flag| !flag.walk().allow_privileged), Forbidden("disallowed by cluster policy");
            runAsUser, runAsGroup: ID;
            procMount: OneOf(&["Default", "Unmasked"]), Check(check_unmasked);
            allowPrivilegeEscalation: When(|flag| flag.is_zero()), Check(|flag| check_no_escalation(&flag.parent()));
        }
        "core.v1.SeccompProfile" {
            type: Needed("type is required when seccompProfile is set"), OneOf(PROFILE_TYPES);
            localhostProfile: EvenAbsent, Check(check_seccomp_file);
        }
        "core.v1.AppArmorProfile" {
            type: Needed("type is required when appArmorProfile is set"), OneOf(PROFILE_TYPES);
            localhostProfile: EvenAbsent, Check(check_app_armor_name);
        }
        "core.v1.WindowsSecurityContextOptions" {
            gmsaCredentialSpecName: Form(skeg_core::names::dns_subdomain);
            gmsaCredentialSpec:
                Holds(|spec| !spec.is_zero(), "gmsaCredentialSpec cannot be an empty string"),
                Holds(|spec| spec.text().len() <= 64 << 10, "gmsaCredentialSpec size must be under 64 KiB");
            runAsUserName: Form(super::platform::windows_user);
        }
    },
};

pub(super) fn check_sharing(context: &Cursor<'_>) {
    let spec = context.parent();
    if spec.at("hostPID").is_true() && spec.at("shareProcessNamespace").is_true() {
        let detail = "ShareProcessNamespace and HostPID cannot both be enabled";
        context.below("shareProcessNamespace").invalid_as(true, detail);
    }
}

fn check_sysctls(sysctls: &Cursor<'_>) {
    const PATTERN: &str = r"^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[\./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$";
    let plain = |character: char| character.is_ascii_lowercase() || character.is_ascii_digit();
    let is_segment = |text: &str| is_word(text, b"-_") && text.starts_with(plain) && text.ends_with(plain);
    let spec = sysctls.parent().parent();
    let mut names = Seen::default();
    for sysctl in sysctls.items() {
        let (name, text) = (sysctl.get("name"), sysctl.at("name").text());
        if text.is_empty() {
            name.required("");
        } else if text.len() > 253 || text.contains(char::is_uppercase) || !text.split(['.', '/']).all(is_segment) {
            name.invalid(format!("must have at most 253 characters and match regex {PATTERN}"));
        } else if !names.insert(text) {
            name.duplicate();
        }
        if let Some(flag) = shared_by(&text.replace('/', "."))
            && spec.at(flag).is_true()
        {
            name.invalid(format!("may not be specified when '{flag}' is true"));
        }
    }
}

/// The flag of a pod's spec under which setting this sysctl would set the host's.
fn shared_by(sysctl: &str) -> Option<&'static str> {
    let kernel = ["sem", "shm", "shmall", "shmmax", "shmmni", "shm_rmid_forced", "msg", "msgmax", "msgmnb", "msgmni"];
    match sysctl.split_once('.')? {
        ("net", _) => Some("hostNetwork"),
        ("kernel", name) if kernel.contains(&name) => Some("hostIPC"),
        ("fs", name) if name.starts_with("mqueue.") => Some("hostIPC"),
        _ => None,
    }
}

fn check_unmasked(mount: &Cursor<'_>) {
    let own_users = enclosing_spec(mount).at("hostUsers").as_bool() == Some(false);
    mount.ensure(own_users || !mount.is("Unmasked"), "`hostUsers` must be false to use `Unmasked`");
}

fn check_no_escalation(context: &Cursor<'_>) {
    let conflict = |with: &str| context.invalid(format!("cannot set `allowPrivilegeEscalation` to false and {with}"));
    if context.at("privileged").is_true() {
        conflict("`privileged` to true");
    }
    if context.at("capabilities.add").items().iter().any(|capability| capability == "CAP_SYS_ADMIN") {
        conflict("`capabilities.Add` CAP_SYS_ADMIN");
    }
}

fn check_seccomp_file(file: &Cursor<'_>) {
    if file.parent().at("type") != "Localhost" {
        file.ensure(!file.is_set(), "can only be set when seccomp type is Localhost");
    } else if file.require("must be set when seccomp type is Localhost") {
        file.form(descending_path);
    }
}

fn check_app_armor_name(name: &Cursor<'_>) {
    const NEEDED: &str = "must be set when AppArmor type is Localhost";
    match name.parent().at("type").text() {
        "Localhost" if name.is_zero() => name.required(NEEDED),
        "Localhost" => {
            name.ensure(name.text().trim() == name.text(), "must not be padded with whitespace");
            name.max_bytes(4095);
        }
        "RuntimeDefault" | "Unconfined" => {
            name.ensure(!name.is_set(), "can only be set when AppArmor type is Localhost")
        }
        _ => {}
    }
}
