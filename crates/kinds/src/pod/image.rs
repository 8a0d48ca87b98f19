//! References to container images.

use crate::formats::is_word;

/// Whether `image` is a well-formed reference to the tag `latest`, named or implied.
pub(super) fn is_latest(image: &str) -> bool {
    let (named, digest) = image.split_once('@').map_or((image, None), |(named, digest)| (named, Some(digest)));
    let (name, tag) = match named.rsplit_once(':') {
        Some((name, tag)) if !tag.contains('/') => (name, Some(tag)),
        _ => (named, None),
    };
    let latest = tag.map_or(digest.is_none(), |tag| tag == "latest");
    latest && digest.is_none_or(is_digest) && is_name(name) && !is_hex(image, 64)
}

fn is_hex(text: &str, len: usize) -> bool {
    text.len() == len && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

fn is_digest(digest: &str) -> bool {
    let lengths = [("sha256:", 64), ("sha384:", 96), ("sha512:", 128)];
    lengths.iter().any(|&(algorithm, len)| digest.strip_prefix(algorithm).is_some_and(|hash| is_hex(hash, len)))
}

fn is_name(name: &str) -> bool {
    let path = match name.split_once('/') {
        Some((registry, path)) if is_registry(registry) => path,
        _ => name,
    };
    let implied = if name.contains('/') { "" } else { "library/" };
    implied.len() + path.len() <= 255 && path.split('/').all(is_component)
}

fn is_registry(text: &str) -> bool {
    let host = match text.rsplit_once(':') {
        Some((host, port)) if !port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit()) => host,
        _ => text,
    };
    match host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
        Some(address) => is_word(address, b":"),
        None => host.split('.').all(|label| is_word(label, b"-") && !label.starts_with('-') && !label.ends_with('-')),
    }
}

/// Runs of lower-case letters and digits, with one separator between each two.
fn is_component(text: &str) -> bool {
    let plain = |character: char| character.is_ascii_lowercase() || character.is_ascii_digit();
    let separates = |signs: &str| matches!(signs, "." | "_" | "__") || signs.bytes().all(|sign| sign == b'-');
    text.starts_with(plain) && text.ends_with(plain) && text.split(plain).all(separates)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_well_formed_reference_can_mean_latest() {
        let digest = format!("sha256:{}", "a".repeat(64));
        for image in ["web", "web:latest", "Host:5000/a__b/c--d", "[::1]:5/web", &format!("web:latest@{digest}")] {
            assert!(is_latest(image), "{image}");
        }
        for image in ["", "web:1", "Web", " web", "a..b", "host/Web:latest", "web@x", &format!("web@{digest}")] {
            assert!(!is_latest(image), "{image}");
        }
    }
}
