//! The server as a client sees it, called in process.

#![cfg(test)]

mod accounts;
mod admission;
mod audit;
mod callers;
mod collection;
mod default_roles;
mod definitions;
mod deletion;
mod discovery;
mod excess;
mod exposure;
mod harness;
mod listing;
mod monitoring;
mod overload;
mod paths;
mod plugins;
mod rbac;
mod replicas;
mod scale;
mod services;
mod watching;
mod writing;
