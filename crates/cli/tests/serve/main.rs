//! `skeg serve` and `skeg envtest`, as their users meet them: the real binary, its files, and HTTPS.

#![cfg(test)]

mod access;
mod api;
mod crashes;
mod envtest;
mod files;
mod flags;
mod formats;
mod lifetime;
mod process;
