//! The built-in resources.

use std::sync::LazyLock;

use skeg_core::{GroupVersionKind, Str};

use super::Releases;
use super::text::Section;
use crate::{ApiResource, Subresource};

/// The resources that are served, in the order of discovery, which has each group's preferred version first.
pub fn resources() -> &'static [ApiResource] {
    static RESOURCES: LazyLock<Box<[ApiResource]>> =
        LazyLock::new(|| Section::all("resource", Releases::Served).map(read).collect());
    &RESOURCES
}

fn read(section: Section) -> ApiResource {
    let head = section.head;
    let subresources = section.rows().map(|row| Subresource {
        name: Str::const_new(row.word(0)),
        gvk: GroupVersionKind::new(row.word(1), row.word(2)),
        verbs: row.list("verbs").collect(),
    });
    ApiResource {
        gvk: GroupVersionKind::new(head.word(2), head.word(3)),
        list_kind: Str::from(head.word(3)) + "List",
        plural: Str::const_new(head.word(1)),
        singular: head.list("singular").collect(),
        short_names: head.list("short").map(Str::const_new).collect(),
        categories: head.list("categories").map(Str::const_new).collect(),
        namespaced: head.has("namespaced"),
        verbs: head.list("verbs").collect(),
        subresources: subresources.collect(),
    }
}
