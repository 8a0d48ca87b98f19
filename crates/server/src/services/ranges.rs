use std::net::IpAddr;

use ipnet::IpNet;
use skeg_core::Value;

/// The configured ranges of Service addresses: one, or one of each family. The first gives the default family.
pub(crate) struct ServiceRanges(Vec<IpNet>);

impl ServiceRanges {
    pub(crate) fn parse(text: &str) -> Result<Self, &'static str> {
        let ranges: Result<Vec<IpNet>, _> = text.split(',').map(|range| range.trim().parse()).collect();
        let ranges = ranges.map_err(|_| "is not a CIDR such as 10.0.0.0/24")?;
        if ranges.iter().any(|range| usable(range) < 2) {
            return Err("has too few addresses");
        }
        match ranges[..] {
            [_] | [IpNet::V4(_), IpNet::V6(_)] | [IpNet::V6(_), IpNet::V4(_)] => {
                Ok(Self(ranges.iter().map(IpNet::trunc).collect()))
            }
            _ => Err("may have only one IPv4 and one IPv6 range"),
        }
    }

    pub(crate) fn to_value(&self) -> Value {
        self.0.iter().map(IpNet::to_string).collect()
    }

    /// The address of the `kubernetes` Service.
    pub(crate) fn first_address(&self) -> IpAddr {
        address_at(&self.0[0], 0)
    }

    pub(super) fn ranges(&self) -> &[IpNet] {
        &self.0
    }

    pub(super) fn families(&self) -> Vec<&'static str> {
        self.0.iter().map(|range| family(range.addr())).collect()
    }
}

pub(super) fn family(address: IpAddr) -> &'static str {
    if address.is_ipv4() { "IPv4" } else { "IPv6" }
}

/// How many addresses are handed out: not the network's own, nor IPv4's broadcast address.
pub(super) fn usable(range: &IpNet) -> u64 {
    let size = 1u64 << (range.max_prefix_len() - range.prefix_len()).min(63);
    size.saturating_sub(if range.addr().is_ipv4() { 2 } else { 1 })
}

/// The usable address at `offset`, which is below [`usable`].
pub(super) fn address_at(range: &IpNet, offset: u64) -> IpAddr {
    match range.network() {
        IpAddr::V4(network) => IpAddr::V4((network.to_bits() + 1 + offset as u32).into()),
        IpAddr::V6(network) => IpAddr::V6((network.to_bits() + 1 + u128::from(offset)).into()),
    }
}

pub(super) fn is_usable(range: &IpNet, address: IpAddr) -> bool {
    range.contains(&address) && address != range.network() && (address.is_ipv6() || address != range.broadcast())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_range_of_each_family_is_accepted() {
        let ranges = ServiceRanges::parse("fd00::5/64, 10.1.0.9/30").unwrap();
        assert_eq!(ranges.to_value(), skeg_core::value!(["fd00::/64", "10.1.0.8/30"]));
        assert_eq!((ranges.first_address().to_string(), ranges.families()), ("fd00::1".into(), vec!["IPv6", "IPv4"]));
        for wrong in ["", "10.0.0.0", "10.0.0.0/31", "10.0.0.0/24,10.1.0.0/24"] {
            assert!(ServiceRanges::parse(wrong).is_err(), "{wrong}");
        }
    }
}
