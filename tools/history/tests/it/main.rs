//! The checker accepts what is right, and catches stores that are broken on purpose.

#![cfg(test)]

mod histories;
mod sabotage;
