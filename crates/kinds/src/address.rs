//! IP addresses and blocks, in fields that still accept leading zeros and IPv4 written as IPv6.

use std::net::IpAddr;

use skeg_core::net::lenient_ip;

use crate::engine::Cursor;

/// The address that `text` means. `::ffff:1.2.3.4` means an IPv4 one.
pub(crate) fn parse_ip(text: &str) -> Option<IpAddr> {
    lenient_ip(text).map(|address| address.to_canonical())
}

/// Checks an address.
pub(crate) fn check_ip(field: &Cursor<'_>) {
    field.ensure(parse_ip(field.text()).is_some(), "must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)");
}

/// Warns of an address that is valid, but not written as it should be.
pub(crate) fn warn_of_ip(field: &Cursor<'_>) {
    let text = field.text();
    let Some(address) = parse_ip(text) else { return };
    if text.parse() != Ok(address) {
        field.warn(format_args!(
            "non-standard IP address {text:?} will be considered invalid in a future Kubernetes release: \
             use \"{address}\""
        ));
    } else if address.is_ipv6() && address.to_string() != text {
        field.warn(format_args!("IPv6 address {text:?} should be in RFC 5952 canonical format (\"{address}\")"));
    }
}
