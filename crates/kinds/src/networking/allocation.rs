//! IPAddress and ServiceCIDR.

use skeg_core::Value;
use skeg_core::names::{dns_subdomain, path_segment};

use crate::address::canonical_ip;
use crate::block::{check_canonical_cidr, is_dual_stack, parse_block};
use crate::engine::{Column, Cursor, Declarations, Kind, NONE, Subresource, joined, types};

pub(crate) static RULES: Declarations = Declarations {
    kinds: &[
        Kind {
            name: canonical_ip,
            columns: &[
                Column::NAME,
                Column::computed("ParentRef", "What has the address.", parent),
                Column::AGE.unheaded(),
            ],
            ..Kind::new("networking.k8s.io/v1", "IPAddress")
        },
        Kind {
            subresources: &[
                Subresource { resets: &[], ..Subresource::OBJECT },
                Subresource { resets: &["metadata", "spec"], ..Subresource::STATUS },
            ],
            creates_status: true,
            columns: &[
                Column::NAME,
                Column::computed("CIDRs", "The blocks that Services get addresses from.", |range| {
                    joined(range.at("spec.cidrs").items().iter().map(Value::text)).into()
                }),
                Column::AGE,
            ],
            ..Kind::new("networking.k8s.io/v1", "ServiceCIDR")
        },
    ],
    types: types! {
        "networking.v1.IPAddressSpec" {
            parentRef: Nested, Immutable, OnCreate, Required;
        }
        "networking.v1.ParentReference" {
            group: Form(dns_subdomain);
            resource, name: Required, Form(path_segment);
            namespace: Form(path_segment);
        }
        "networking.v1.ServiceCIDRSpec" {
            cidrs: OnCreate, Needed("at least one CIDR required"), Check(check_blocks);
            cidrs: OnUpdate, EvenAbsent, Check(only_gains_a_family);
        }
        "networking.v1.ServiceCIDRStatus" {
            conditions: Unchecked;
        }
    },
};

fn check_blocks(blocks: &Cursor<'_>) {
    if blocks.len() > 2 {
        return blocks.invalid("may only hold up to 2 values");
    }
    blocks.items().for_each(|block| check_canonical_cidr(&block));
    let well_formed = blocks.items().all(|block| parse_block(block.text()).is_some());
    let detail = "may specify no more than one IP for each IP family, i.e 192.168.0.0/24 and 2001:db8::/64";
    blocks.ensure(!well_formed || blocks.len() == 1 || is_dual_stack(blocks), detail);
}

fn only_gains_a_family(blocks: &Cursor<'_>) {
    match (blocks.old().len(), blocks.len()) {
        (1, 2) if blocks.passes(|| blocks.item(0).immutable()) => check_blocks(blocks),
        (1, 2) => {}
        (before, after) if before == after => blocks.items().for_each(|block| block.immutable()),
        _ => blocks.immutable(),
    }
}

fn parent(address: &Cursor<'_>) -> Value {
    let parent = address.at("spec.parentRef");
    if parent.is_null() {
        return NONE.into();
    }
    let group = parent["group"].as_str().map_or(String::new(), |group| format!(".{group}"));
    let namespace = parent["namespace"].as_str().map_or(String::new(), |namespace| format!("/{namespace}"));
    let resource = format!("{}{group}", parent["resource"].text()).to_lowercase();
    format!("{resource}{namespace}/{}", parent["name"].text()).into()
}
