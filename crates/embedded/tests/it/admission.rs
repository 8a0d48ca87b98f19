use std::sync::{Arc, Mutex};

use k8s_openapi::api::core::v1::ConfigMap;
use skeg::prelude::*;
use skeg::runtime::Operation;

use crate::library::{book, library, old_book, shelves, v2};

#[tokio::test]
async fn a_mutator_edits_writes_in_any_version_before_they_are_validated() -> anyhow::Result<()> {
    let sign = async |mut request: Admission<v2::Book>, _| {
        request.object.spec.authors.extend(request.user.username);
        anyhow::Ok(request.object)
    };
    let is_signed =
        async |request: Admission<v2::Book>, _| request.object.spec.authors.get(1).map(drop).ok_or("unsigned");
    let server = library().admit(is_signed).mutate(sign).start().await?;
    let (old, new) = shelves(&server.client());
    old.create(&old_book("a", 1)).await?;
    assert_eq!(new.get("a").await?.spec.authors, ["Le Guin", "admin"]);
    Ok(())
}

#[tokio::test]
async fn a_function_can_read_other_objects_warn_and_refuse_a_built_in_kind() -> anyhow::Result<()> {
    let check = async |request: Admission<ConfigMap>, client: Client| {
        request.warn(format!("{:?}, dry: {}", request.operation, request.dry_run));
        shelves(&client).1.get(&request.object.name_any()).await.map(drop)
    };
    let (server, warnings) = (library().admit(check).start().await?, Arc::new(Mutex::new(Vec::new())));
    let heard = warnings.clone();
    let client = server.client().with_warning_handler(move |warning| heard.lock().unwrap().push(warning.to_owned()));
    let (maps, map) = (client.api("default"), ConfigMap { metadata: book("a", 1).metadata, ..ConfigMap::default() });
    let refusal = maps.create(&map).await.unwrap_err().to_string();
    assert_eq!(refusal, r#"configmaps "a" is forbidden: books.library.example.com "a" not found"#);
    shelves(&client).1.create(&book("a", 1)).await?;
    maps.replace(&maps.create(&map).await?).dry_run().await?;
    assert_eq!(*warnings.lock().unwrap(), ["Create, dry: false", "Create, dry: false", "Update, dry: true"]);
    Ok(())
}

#[tokio::test]
async fn a_deletion_can_be_refused_even_within_a_collection() -> anyhow::Result<()> {
    let check = async |request: Admission<v2::Book>, _| {
        assert_eq!(request.operation, Operation::Delete);
        if request.object.spec.copies > 0 { Err("there are copies left") } else { Ok(()) }
    };
    let server = library().admit_deletion(check).start().await?;
    let (old, new) = shelves(&server.client());
    new.create(&book("a", 1)).await?;
    assert!(old.delete("a").await.unwrap_err().is_forbidden());
    assert!(new.delete_collection().await.unwrap_err().is_forbidden());
    new.modify("a", |book| book.spec.copies = 0).await?;
    old.delete("a").await?;
    Ok(())
}
