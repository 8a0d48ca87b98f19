//! Derived CRDs on a server: skeg in this process, or the cluster that `SKEG_TEST_KUBECONFIG` names.
#![cfg(test)]

// Derived code names `skeg`, of which only this crate's part is needed.
extern crate self as skeg;
use {skeg_custom as custom, skeg_scheme as scheme};

mod cluster;
mod constraints;
mod errors;
mod kinds;
mod types;
mod unions;
mod versions;

/// Declares types with all that a part of an object needs.
macro_rules! parts {
    ($($item:item)*) => {$(
        #[derive(skeg_custom::Schema, Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
        $item
    )*};
}

/// Declares the kind `Sample` around a spec.
macro_rules! sample {
    ($item:item) => {
        $crate::parts! {
            #[derive(skeg_custom::CustomResource)]
            #[skeg(group = "example.com", version = "v1", kind = "Sample")]
            $item
        }
    };
}
use {parts, sample};
