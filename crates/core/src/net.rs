//! IP addresses as Kubernetes has always read them: a number may have leading zeros, and is decimal all the same.

use std::net::{IpAddr, Ipv4Addr};

/// Reads an IPv4 or IPv6 address.
///
/// ```
/// assert_eq!(skeg_core::net::lenient_ip("010.0.0.1"), "10.0.0.1".parse().ok());
/// ```
pub fn lenient_ip(text: &str) -> Option<IpAddr> {
    text.parse().ok().or_else(|| {
        let groups: Option<Vec<_>> = text.split(':').map(without_zeros).collect();
        groups?.join(":").parse().ok()
    })
}

/// Reads an address and the length of its prefix. The address may have bits set beyond that prefix.
pub fn lenient_cidr(text: &str) -> Option<(IpAddr, u8)> {
    let (address, length) = text.split_once('/')?;
    let (address, length) = (lenient_ip(address)?, decimal(length)?);
    (length <= if address.is_ipv4() { 32 } else { 128 }).then_some((address, length))
}

fn without_zeros(group: &str) -> Option<String> {
    if group.contains('.') {
        let octets: Vec<u8> = group.split('.').map(decimal).collect::<Option<_>>()?;
        return Some(Ipv4Addr::from(<[u8; 4]>::try_from(octets).ok()?).to_string());
    }
    let excess = group.bytes().take(group.len().saturating_sub(4)).take_while(|&digit| digit == b'0').count();
    Some(group[excess..].to_owned())
}

fn decimal(digits: &str) -> Option<u8> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leading_zeros_are_the_only_liberty() {
        for (text, plain) in [("001.02.3.0000", "1.2.3.0"), ("00001::", "1::"), ("::ffff:01.2.3.4", "::ffff:1.2.3.4")] {
            assert_eq!(lenient_ip(text), Some(plain.parse().unwrap()));
        }
        for text in ["", "1.2.3", "1.2.3.256", "+1.2.3.4", "1.2.3.4 ", "10000::", "fe80::1%eth0", "é::"] {
            assert_eq!(lenient_ip(text), None, "{text}");
        }
    }

    #[test]
    fn a_prefix_fits_its_family() {
        assert_eq!(lenient_cidr("10.1.2.3/08"), Some(([10, 1, 2, 3].into(), 8)));
        assert_eq!(
            ["::/128", "::/129", "10.0.0.0/33", "::"].map(|text| lenient_cidr(text).is_some()),
            [true, false, false, false]
        );
    }
}
