//! A server for kinds of one's own, as its program and its clients meet it.

mod admission;
mod kinds;
mod library;
mod serving;
mod subresources;
