//! Informers and controllers, against a real server in this process.
#![cfg(test)]

mod controllers;
mod informers;
