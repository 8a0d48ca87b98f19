//! The scheme, through its public interface.
#![cfg(test)]
#![expect(unreachable_pub, reason = "kinds are declared as a library declares them")]

// Derived code names `skeg`, of which only this crate's part is needed.
extern crate self as skeg;
use skeg_scheme as scheme;

mod builtin_kinds;
mod codecs;
mod conversion;
mod crd;
mod network;
mod protobuf;
mod registration;
