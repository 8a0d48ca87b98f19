//! A server for kinds of one's own, as its program and its clients meet it.
#![cfg(test)]

mod admission;
mod kinds;
mod library;
mod serving;
mod subresources;
