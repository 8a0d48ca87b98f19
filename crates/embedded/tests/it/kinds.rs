use k8s_openapi::api::core::v1::Pod;
use serde_json::json;
use skeg::prelude::*;
use skeg::server::{Error, FieldError, Server};

use crate::library::{book, library, old_book, shelves, v1, v2};

#[tokio::test]
async fn an_object_is_read_watched_and_changed_in_either_version_without_loss() -> anyhow::Result<()> {
    let server = library().start().await?;
    let (old, new) = shelves(&server.client());
    let mut watch = old.watch().await?;
    new.create(&book("omens", 1)).await?;
    assert!(matches!(watch.try_next().await?, Some(WatchEvent::Added(book)) if book.spec.author == "Pratchett"));
    old.modify("omens", |book| book.spec.copies = 2).await?;
    let spec = new.get("omens").await?.spec;
    assert_eq!((spec.authors.len(), spec.copies), (2, 2));
    Ok(())
}

#[tokio::test]
async fn an_object_that_another_version_cannot_hold_is_refused() -> anyhow::Result<()> {
    let server = library().start().await?;
    let refusal = shelves(&server.client()).1.create(&v2::Book::new("a", Default::default())).await.unwrap_err();
    assert!(refusal.is_invalid() && refusal.to_string().contains("v1 needs an author"), "{refusal}");
    Ok(())
}

#[tokio::test]
async fn managers_who_apply_in_different_versions_meet_on_the_same_fields() -> anyhow::Result<()> {
    let server = library().start().await?;
    let (old, new) = shelves(&server.client());
    old.apply(&old_book("a", 1), "old").await?;
    assert!(new.apply(&book("a", 1), "new").await.unwrap_err().is_conflict());
    new.apply(&book("a", 1), "new").force().await?;
    assert_eq!(old.apply(&old_book("a", 3), "old").force().await?.spec.author, "Le Guin");
    assert_eq!(new.apply(&book("a", 4), "new").force().await?.spec.copies, 4);
    Ok(())
}

#[tokio::test]
async fn a_default_function_runs_whichever_version_is_written_and_an_applier_does_not_own_its_value()
-> anyhow::Result<()> {
    let server = library().start().await?;
    let (old, new) = shelves(&server.client().with_managed_fields());
    assert_eq!(old.create(&old_book("a", 1)).await?.spec.shelf.as_deref(), Some("L"));
    let applied = new.apply(&book("b", 1), "test").await?;
    assert_eq!(applied.spec.shelf.as_deref(), Some("P"));
    assert!(!json!(applied.metadata.managed_fields).to_string().contains("shelf"));
    Ok(())
}

#[tokio::test]
async fn a_validator_sees_every_version_and_subresource() -> anyhow::Result<()> {
    let check = |book: &v2::Book, old: Option<&v2::Book>| {
        let mut errors = Vec::new();
        if book.spec.copies < book.status.as_ref().map_or(1, |status| status.lent) {
            errors.push(FieldError::invalid("spec.copies", book.spec.copies, "too few"));
        }
        if old.is_some_and(|old| old.spec.authors != book.spec.authors) {
            errors.push(FieldError::forbidden("spec.authors", "cannot change"));
        }
        errors
    };
    let server = library().validate(check).start().await?;
    let (old, new) = shelves(&server.client());
    new.create(&book("a", 1)).await?;
    let scale = new.cast::<serde_json::Value>().patch("a", Patch::Merge(json!({"spec": {"replicas": 0}})));
    for (refusal, field) in [
        (new.create(&book("b", 0)).await.unwrap_err(), "spec.copies"),
        (old.create(&old_book("b", 0)).await.unwrap_err(), "spec.copies"),
        (new.patch_status("a", Patch::Merge(json!({"status": {"lent": 2}}))).await.unwrap_err(), "spec.copies"),
        (scale.subresource("scale").await.unwrap_err(), "spec.copies"),
        (old.modify("a", |book| book.spec.author = "Adams".into()).await.unwrap_err(), "spec.authors"),
    ] {
        assert!(refusal.is_invalid() && refusal.causes()[0].field == field, "{refusal}");
    }
    Ok(())
}

#[tokio::test]
async fn a_function_for_a_type_outside_the_scheme_keeps_the_server_from_starting() {
    let started = Server::builder(Scheme::default()).validate(|_: &v1::Book, _| Vec::new()).start().await;
    assert!(matches!(started, Err(Error::NotRegistered(name)) if name.ends_with("v1::Book")));
}

#[tokio::test]
async fn no_client_can_change_or_delete_the_crd_of_an_own_kind() -> anyhow::Result<()> {
    let server = library().start().await?;
    let (definitions, name) =
        (server.client().apiextensions_v1().custom_resource_definitions(), "books.library.example.com");
    assert!(definitions.modify(name, |crd| crd.spec.versions[1].served = false).await.unwrap_err().is_forbidden());
    assert!(definitions.delete(name).await.unwrap_err().is_forbidden());
    assert!(definitions.delete_collection().await.unwrap_err().is_forbidden());
    Ok(())
}

#[tokio::test]
async fn the_workload_kinds_are_served_only_when_asked_for() -> anyhow::Result<()> {
    for (builder, workloads) in [(library(), false), (library().workloads(), true)] {
        let server = builder.start().await?;
        let client = server.client();
        assert_eq!(client.api_all::<Pod>().list().await.is_ok(), workloads);
        let catalog = client.discovery().catalog().await?;
        for name in ["pods", "services", "nodes", "deployments", "jobs", "storageclasses"] {
            assert_eq!(catalog.by_name(name).is_some(), workloads, "{name}");
        }
        for name in ["books", "namespaces", "configmaps", "secrets", "leases", "events", "roles", "crds"] {
            assert!(catalog.by_name(name).is_some(), "{name}");
        }
    }
    Ok(())
}
