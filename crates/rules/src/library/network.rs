//! IP addresses and CIDR blocks, in their strict forms: no leading zeros, zones or IPv4-mapped addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::{Call, Function, function, opaque, scale, scan};
use crate::datum::Outcome;
use crate::{Datum, EvalError};

pub(super) const IP: &str = "net.IP";
pub(super) const CIDR: &str = "net.CIDR";

/// Comparing two addresses of 16 bytes.
const CONTAINS_IP: u64 = 4;
/// That, and masking one of them.
const CONTAINS_CIDR: u64 = 7;

/// An address, whose host bits may be set, and the length of its prefix.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Cidr {
    address: IpAddr,
    length: u8,
}

opaque!(IpAddr, IP);
opaque!(Cidr, CIDR);

pub(super) static FUNCTIONS: &[Function] = &[
    function("isIP(string) -> bool", |call| Ok(ip(call, 0).is_ok().into())).scanning(),
    function("ip(string) -> IP", |call| ip(call, 0).map(Datum::opaque)).scanning(),
    function("ip.isCanonical(string) -> bool", |call| Ok((ip(call, 0)?.to_string() == call.text(0)?).into()))
        .costing(|args| scale(args.size(0), 0.2)),
    function("string(IP) -> string", |call| Ok(ip(call, 0)?.to_string().into())),
    function("IP.family() -> int", |call| Ok(Datum::Int(if ip(call, 0)?.is_ipv4() { 4 } else { 6 }))),
    function("IP.isUnspecified() -> bool", |call| Ok(ip(call, 0)?.is_unspecified().into())),
    function("IP.isLoopback() -> bool", |call| Ok(ip(call, 0)?.is_loopback().into())),
    function("IP.isLinkLocalUnicast() -> bool", |call| Ok(is_link_local(ip(call, 0)?).into())),
    function("IP.isLinkLocalMulticast() -> bool", |call| {
        Ok(Datum::Bool(match ip(call, 0)? {
            IpAddr::V4(address) => address.octets().starts_with(&[224, 0, 0]),
            IpAddr::V6(address) => address.segments()[0] & 0xff0f == 0xff02,
        }))
    }),
    function("IP.isGlobalUnicast() -> bool", |call| {
        let address = ip(call, 0)?;
        let special = address.is_unspecified() || address.is_loopback() || address.is_multicast();
        Ok(Datum::Bool(!(special || is_link_local(address) || address == Ipv4Addr::BROADCAST)))
    }),
    function("isCIDR(string) -> bool", |call| Ok(cidr(call, 0).is_ok().into())).scanning(),
    function("cidr(string) -> CIDR", |call| cidr(call, 0).map(Datum::opaque)).scanning(),
    function("string(CIDR) -> string", |call| {
        cidr(call, 0).map(|Cidr { address, length }| format!("{address}/{length}").into())
    }),
    function("CIDR.ip() -> IP", |call| Ok(Datum::opaque(cidr(call, 0)?.address))),
    function("CIDR.prefixLength() -> int", |call| Ok(Datum::Int(cidr(call, 0)?.length.into()))),
    function("CIDR.masked() -> CIDR", |call| {
        cidr(call, 0).map(|block| Datum::opaque(Cidr { address: block.mask(block.address), ..block }))
    }),
    function("CIDR.containsIP(IP) -> bool", contains_ip).costing(|_| CONTAINS_IP),
    function("CIDR.containsIP(string) -> bool", contains_ip).costing(|args| CONTAINS_IP + scan(args.size(1))),
    function("CIDR.containsCIDR(CIDR) -> bool", contains_cidr).costing(|_| CONTAINS_CIDR),
    function("CIDR.containsCIDR(string) -> bool", contains_cidr).costing(|args| CONTAINS_CIDR + scan(args.size(1))),
];

impl Cidr {
    /// `address` without the bits after this block's prefix.
    fn mask(self, address: IpAddr) -> IpAddr {
        let mask = !u128::MAX.unbounded_shr(self.length.into());
        match address {
            IpAddr::V4(address) => Ipv4Addr::from_bits(address.to_bits() & (mask >> 96) as u32).into(),
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & mask).into(),
        }
    }

    fn contains(self, address: IpAddr) -> bool {
        self.mask(self.address) == self.mask(address)
    }
}

fn contains_ip<'a>(call: &Call<'_, 'a>) -> Outcome<'a> {
    Ok(cidr(call, 0)?.contains(ip(call, 1).map_err(|_| EvalError::NoOverload)?).into())
}

fn contains_cidr<'a>(call: &Call<'_, 'a>) -> Outcome<'a> {
    let (outer, inner) = (cidr(call, 0)?, cidr(call, 1)?);
    Ok((outer.length <= inner.length && outer.contains(inner.address)).into())
}

fn is_link_local(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

fn parse_address(text: &str) -> Result<IpAddr, String> {
    text.parse().map_err(|_| format!("ParseAddr({text:?}): unable to parse IP"))
}

fn unmapped(address: IpAddr, text: &str) -> Result<IpAddr, String> {
    let mapped = address.to_canonical() != address;
    if mapped { Err(format!("IPv4-mapped IPv6 address {text:?} is not allowed")) } else { Ok(address) }
}

/// An argument that is an address, or the text of one.
fn ip(call: &Call<'_, '_>, index: usize) -> Result<IpAddr, EvalError> {
    let Ok(text) = call.text(index) else { return call.value(index).copied() };
    let address = parse_address(text).map_err(|why| match text.split_once('%') {
        Some((address, _)) if address.parse::<Ipv6Addr>().is_ok() => {
            format!("IP address {text:?} with zone value is not allowed")
        }
        _ => format!("IP Address {text:?} parse error during conversion from string: {why}"),
    });
    address.and_then(|address| unmapped(address, text)).map_err(EvalError::Failed)
}

/// An argument that is a block, or the text of one.
fn cidr(call: &Call<'_, '_>, index: usize) -> Result<Cidr, EvalError> {
    const FAILURE: &str = "network address parse error during conversion from string";
    let Ok(text) = call.text(index) else { return call.value(index).copied() };
    let block = parse_cidr(text).map_err(|why| format!("{FAILURE}: netip.ParsePrefix({text:?}): {why}"));
    let block = block.and_then(|block| unmapped(block.address, text).map(|_| block));
    block.map_err(|why| EvalError::Failed(format!("{FAILURE}: {why}")))
}

fn parse_cidr(text: &str) -> Result<Cidr, String> {
    let (address, bits) = text.rsplit_once('/').ok_or("no '/'")?;
    let address = parse_address(address)?;
    let length = bits.parse::<u64>().ok().filter(|length| length.to_string() == bits);
    match length.ok_or_else(|| format!("bad bits after slash: {bits:?}"))? {
        length if length <= if address.is_ipv4() { 32 } else { 128 } => Ok(Cidr { address, length: length as u8 }),
        _ => Err("prefix length out of range".into()),
    }
}
