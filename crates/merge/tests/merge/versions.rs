use std::sync::LazyLock;

use skeg_core::{Status, Value, value};
use skeg_merge::Versions;
use skeg_schema::Schema;

use crate::subject::{Subject, spec_schema};

const V1: &str = "example.com/v1";
const V2: &str = "example.com/v2";

/// What v1 calls `spec.address`, v2 calls `spec.host`.
enum Renaming {
    Works,
    Fails,
    WithoutV1,
}

static SCHEMAS: LazyLock<[Schema; 2]> = LazyLock::new(|| {
    ["address", "host"].map(|name| spec_schema(value!({name: {"type": "string"}, "port": {"type": "integer"}})))
});

impl Versions for Renaming {
    fn schema(&self, api_version: &str) -> Option<&Schema> {
        (api_version == V2 || !matches!(self, Self::WithoutV1)).then(|| &SCHEMAS[usize::from(api_version == V2)])
    }

    fn convert(&self, object: &Value, api_version: &str) -> Result<Value, Status> {
        if !matches!(self, Self::Works) {
            return Err(Status::internal("no webhook"));
        }
        let mut object = object.clone();
        let text = object.remove("spec.address").or_else(|| object.remove("spec.host"));
        object.set(if api_version == V2 { "spec.host" } else { "spec.address" }, text);
        object.set("apiVersion", api_version);
        Ok(object)
    }
}

fn switch(subject: &mut Subject, api_version: &'static str) {
    subject.live = subject.live.as_ref().and_then(|live| Renaming::Works.convert(live, api_version).ok());
    subject.schema = SCHEMAS[usize::from(api_version == V2)].clone();
    subject.api_version = api_version;
}

/// An object that `one` applied in v1, seen in v2.
fn applied_in_v1() -> Subject {
    let mut subject = Subject::custom(value!({}));
    subject.versions = &Renaming::Works;
    switch(&mut subject, V1);
    subject.apply("one", value!({"spec": {"address": "a", "port": 1}}));
    switch(&mut subject, V2);
    subject
}

#[test]
fn a_conflict_is_found_and_named_in_its_owners_version() {
    let mut subject = applied_in_v1();
    assert!(subject.refusal("two", value!({"spec": {"host": "b"}})).message.ends_with(r#""one": .spec.address"#));
    subject.force("two", value!({"spec": {"host": "b"}}));
    assert_eq!(subject.owners(), ["one: spec.port", "two: spec.host"]);
}

#[test]
fn an_applier_that_changes_version_drops_only_what_it_leaves_out() {
    let mut subject = applied_in_v1();
    subject.apply("one", value!({"spec": {"host": "a"}}));
    assert_eq!(*subject.at("spec"), value!({"host": "a"}));
    assert_eq!(subject.owners(), ["one: spec.host"]);
    assert_eq!(subject.entries()[0].api_version(), V2);
}

#[test]
fn a_dropped_field_stays_for_an_owner_in_another_version() {
    let mut subject = applied_in_v1();
    subject.apply("two", value!({"spec": {"host": "a"}}));
    switch(&mut subject, V1);
    subject.apply("one", value!({}));
    assert_eq!(*subject.at("spec"), value!({"address": "a"}));
}

#[test]
fn an_updater_has_an_entry_for_each_version() {
    let mut subject = applied_in_v1();
    subject.update("two", value!({"spec": {"host": "b"}}));
    switch(&mut subject, V1);
    subject.update("two", value!({"spec": {"port": 2}}));
    assert_eq!(subject.owners(), ["two: spec.host", "two: spec.port"]);
}

#[test]
fn the_managers_of_a_version_that_is_gone_own_nothing() {
    let mut subject = applied_in_v1();
    subject.versions = &Renaming::WithoutV1;
    subject.apply("two", value!({"spec": {"host": "b"}}));
    assert_eq!(subject.owners(), ["two: spec.host"]);
}

#[test]
fn a_failed_conversion_is_handed_back() {
    let mut subject = applied_in_v1();
    subject.versions = &Renaming::Fails;
    for manager in ["one", "two"] {
        assert_eq!(subject.refusal(manager, value!({"spec": {"port": 1}})), Status::internal("no webhook"));
    }
}
