//! `skeg serve`, as its users meet it: the real binary, its files, and HTTPS.

#![cfg(test)]

mod api;
mod crashes;
mod files;
mod flags;
mod lifetime;
mod process;
