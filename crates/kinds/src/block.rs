//! Blocks of IP addresses in CIDR notation. Most fields still accept the old spellings of one.

use ipnet::IpNet;
use skeg_core::net::lenient_cidr;

use crate::engine::Cursor;

const NOT_A_BLOCK: &str = "must be a valid CIDR value, (e.g. 10.9.8.0/24 or 2001:db8::/64)";

/// The address and the prefix that `text` means. `::ffff:1.2.3.0/120` means an IPv4 block.
pub(crate) fn parse_block(text: &str) -> Option<IpNet> {
    let (written, length) = lenient_cidr(text)?;
    match written.to_canonical() {
        meant if meant != written && length >= 96 => IpNet::new(meant, length - 96).ok(),
        _ => IpNet::new(written, length).ok(),
    }
}

/// Whether there are two blocks, one of each family.
pub(crate) fn is_dual_stack(blocks: &Cursor<'_>) -> bool {
    let is_ipv4 = |index| parse_block(blocks.item(index).text()).map(|block| block.addr().is_ipv4());
    blocks.len() == 2 && is_ipv4(0).zip(is_ipv4(1)).is_some_and(|(first, second)| first != second)
}

fn has_leading_zeros(text: &str) -> bool {
    let (address, length) = text.split_once('/').unwrap_or_default();
    address.parse::<std::net::IpAddr>().is_err() || (length.len() > 1 && length.starts_with('0'))
}

fn is_mapped(text: &str, block: IpNet) -> bool {
    block.addr().is_ipv4() && text.contains(':')
}

/// Checks a block in an older field.
pub(crate) fn check_cidr(field: &Cursor<'_>) {
    field.ensure(parse_block(field.text()).is_some(), NOT_A_BLOCK);
}

/// Warns of a block that is valid, but not written as it should be.
pub(crate) fn warn_of_cidr(field: &Cursor<'_>) {
    let text = field.text();
    let Some(block) = parse_block(text) else { return };
    let (network, host) = (block.trunc(), IpNet::from(block.addr()));
    if block != network {
        field.warn(format_args!(
            "CIDR value {text:?} is ambiguous in this context (should be \"{network}\" or \"{host}\"?)"
        ));
    }
    if has_leading_zeros(text) || is_mapped(text, block) {
        field.warn(format_args!(
            "non-standard CIDR value {text:?} will be considered invalid in a future Kubernetes release: \
             use \"{network}\""
        ));
    } else if block == network && block.to_string() != text {
        field.warn(format_args!("IPv6 CIDR value {text:?} should be in RFC 5952 canonical format (\"{block}\")"));
    }
}

/// Checks a block in a newer field, which has one spelling.
pub(crate) fn check_canonical_cidr(field: &Cursor<'_>) {
    match parse_block(field.text()) {
        None => field.invalid(NOT_A_BLOCK),
        Some(_) if has_leading_zeros(field.text()) => field.invalid("must not have leading 0s in IP or prefix length"),
        Some(block) if is_mapped(field.text(), block) => field.invalid("must not have an IPv4-mapped IPv6 address"),
        Some(block) if block != block.trunc() => field.invalid("must not have bits set beyond the prefix length"),
        Some(block) => check_spelling(field, block),
    }
}

/// Checks a host's address with the length of its network's prefix.
pub(crate) fn check_interface_address(field: &Cursor<'_>) {
    match parse_block(field.text()) {
        None => field.invalid("must be a valid address in CIDR form, (e.g. 10.9.8.7/24 or 2001:db8::1/64)"),
        Some(block) => check_spelling(field, block),
    }
}

fn check_spelling(field: &Cursor<'_>, block: IpNet) {
    if !field.is(&block.to_string()) {
        field.invalid(format!("must be in canonical form (\"{block}\")"));
    }
}
