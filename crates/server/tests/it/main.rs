//! The server as a client sees it, called in process.

#![cfg(test)]

mod admission;
mod collection;
mod definitions;
mod deletion;
mod discovery;
mod harness;
mod listing;
mod plugins;
mod services;
mod watching;
mod writing;
