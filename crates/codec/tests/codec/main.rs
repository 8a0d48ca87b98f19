//! The codecs, through their public interface.
#![cfg(test)]

mod json;
mod manifest;
mod packed;
mod properties;
mod protobuf;
mod samples;
mod typed;
mod yaml;
