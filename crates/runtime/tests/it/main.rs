//! Informers and controllers, against a real server in this process.

mod controllers;
mod informers;
