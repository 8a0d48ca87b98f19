//! The client against a server, and against mocks.

#![expect(clippy::unwrap_used, reason = "a test's supporting code fails as the test does")]

mod cluster;
mod kubeconfig;
mod mocks;
