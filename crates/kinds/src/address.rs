//! IP addresses and blocks, in fields that still accept leading zeros and IPv4 written as IPv6.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crate::engine::Cursor;

fn decimal(digits: &str) -> Option<u8> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

fn parse_v4(text: &str) -> Option<Ipv4Addr> {
    let mut parts = text.split('.').map(decimal);
    let address = Ipv4Addr::new(parts.next()??, parts.next()??, parts.next()??, parts.next()??);
    parts.next().is_none().then_some(address)
}

fn parse_v6(text: &str) -> Option<Ipv6Addr> {
    text.parse().ok().or_else(|| {
        let trim = |group: &str| match group.trim_start_matches('0') {
            _ if group.contains('.') => parse_v4(group).map_or(group.to_owned(), |tail| tail.to_string()),
            "" if !group.is_empty() => "0".to_owned(),
            digits => digits.to_owned(),
        };
        text.split(':').map(trim).collect::<Vec<_>>().join(":").parse().ok()
    })
}

/// The address that `text` means. `::ffff:1.2.3.4` means an IPv4 one.
pub(crate) fn parse_ip(text: &str) -> Option<IpAddr> {
    if text.contains(':') {
        parse_v6(text).map(|address| address.to_canonical())
    } else {
        parse_v4(text).map(IpAddr::V4)
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_spellings_of_an_address_are_read() {
        let cases = [
            ("010.0.00.1", Some("10.0.0.1")),
            ("::ffff:1.02.3.4", Some("1.2.3.4")),
            ("2001:00DB8::0:1", Some("2001:db8::1")),
            ("1.2.3", None),
            ("1.2.3.4.5", None),
            ("1.2.3.256", None),
            ("+1.2.3.4", None),
            ("fe80::1%eth0", None),
            ("", None),
        ];
        for (text, meant) in cases {
            assert_eq!(parse_ip(text).map(|address| address.to_string()).as_deref(), meant, "{text}");
        }
    }
}
