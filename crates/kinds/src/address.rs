//! IP addresses. Most fields still accept leading zeros and IPv4 written as IPv6.

use std::net::IpAddr;

use skeg_core::net::lenient_ip;

use crate::engine::Cursor;

const NOT_AN_IP: &str = "must be a valid IP address, (e.g. 10.9.8.7 or 2001:db8::ffff)";

/// The address that `text` means. `::ffff:1.2.3.4` means an IPv4 one.
pub(crate) fn parse_ip(text: &str) -> Option<IpAddr> {
    lenient_ip(text).map(|address| address.to_canonical())
}

/// Checks an address.
pub(crate) fn check_ip(field: &Cursor<'_>) {
    field.ensure(parse_ip(field.text()).is_some(), NOT_AN_IP);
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

/// The format of an address in a newer field, which has one spelling.
pub(crate) fn canonical_ip(text: &str) -> Vec<String> {
    let problem = match parse_ip(text) {
        None => NOT_AN_IP.into(),
        Some(address) if address.to_string() == text => return Vec::new(),
        Some(_) if text.parse::<IpAddr>().is_err() => "must not have leading 0s".into(),
        Some(IpAddr::V4(_)) => "must not be an IPv4-mapped IPv6 address".into(),
        Some(address) => format!("must be in canonical form (\"{address}\")"),
    };
    vec![problem]
}

/// A host's name is not an address.
pub(crate) fn check_not_ip(host: &Cursor<'_>) {
    host.ensure(parse_ip(host.text()).is_none(), "must be a DNS name, not an IP address");
}

/// The address means the same machine on every node.
pub(crate) fn check_reachable(field: &Cursor<'_>) {
    let Some(address) = parse_ip(field.text()) else { return field.invalid("must be a valid IP address") };
    let (link_local, link_multicast) = match address {
        IpAddr::V4(address) => (address.is_link_local(), matches!(address.octets(), [224, 0, 0, _])),
        IpAddr::V6(address) => (address.is_unicast_link_local(), address.segments()[0] & 0xff0f == 0xff02),
    };
    if address.is_unspecified() {
        field.invalid(format!("may not be unspecified ({})", field.text()));
    }
    field.ensure(!address.is_loopback(), "may not be in the loopback range (127.0.0.0/8, ::1/128)");
    field.ensure(!link_local, "may not be in the link-local range (169.254.0.0/16, fe80::/10)");
    field.ensure(!link_multicast, "may not be in the link-local multicast range (224.0.0.0/24, ff02::/10)");
}
