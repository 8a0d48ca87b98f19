use std::net::Ipv4Addr;

use skeg::prelude::*;
use skeg::server::{Error, Server};

use crate::library::{book, library, old_book, shelves, v1, v2};

const ANY_PORT: (Ipv4Addr, u16) = (Ipv4Addr::LOCALHOST, 0);

#[tokio::test]
async fn a_later_release_finds_the_objects_of_an_earlier_one_and_serves_its_new_version() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let earlier = Server::builder(Scheme::builder().hub::<v2::Book>().build()?).data_dir(folder.path()).start().await?;
    shelves(&earlier.client()).1.create(&book("a", 1)).await?;
    assert!(earlier.kubeconfig().is_none());
    assert!(matches!(library().data_dir(folder.path()).start().await, Err(Error::Home(_))));
    earlier.shutdown().await;

    let later = library().data_dir(folder.path()).listen(ANY_PORT).start().await?;
    let (old, _) = shelves(&Client::from_kubeconfig(folder.path().join("kubeconfig")).await?);
    assert_eq!(old.get("a").await?.spec.author, "Pratchett");
    let mut watch = old.watch().await?;
    later.shutdown().await;
    while watch.next().await.is_some() {}
    Ok(())
}

#[tokio::test]
async fn a_restart_with_the_same_code_writes_nothing() -> anyhow::Result<()> {
    let (folder, mut versions) = (tempfile::tempdir()?, Vec::new());
    for _ in 0..2 {
        let server = library().data_dir(folder.path()).start().await?;
        let definitions = server.client().apiextensions_v1().custom_resource_definitions();
        versions.push(definitions.get("books.library.example.com").await?.resource_version());
        server.shutdown().await;
    }
    assert_eq!(versions[0], versions[1]);
    Ok(())
}

#[tokio::test]
async fn the_port_lets_nobody_in_without_credentials() -> anyhow::Result<()> {
    let server = library().listen(ANY_PORT).start().await?;
    let kubeconfig = skeg::client::Kubeconfig::parse(server.kubeconfig().unwrap().to_string())?;
    let mut config = kubeconfig.config(&Default::default())?;
    shelves(&Client::new(config.clone()).await?).1.list().await?;
    config.credentials = Default::default();
    assert!(shelves(&Client::new(config).await?).1.list().await.unwrap_err().is_forbidden());
    Ok(())
}

#[tokio::test]
async fn a_release_without_a_stored_version_does_not_start_and_one_without_the_kind_keeps_its_objects()
-> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let start = |scheme| Server::builder(scheme).data_dir(folder.path()).start();
    let first = start(Scheme::builder().hub::<v1::Book>().build()?).await?;
    shelves(&first.client()).0.create(&old_book("a", 1)).await?;
    first.shutdown().await;

    let refusal = anyhow::Error::from(start(Scheme::builder().hub::<v2::Book>().build()?).await.unwrap_err());
    assert!(format!("{refusal:#}").contains("status.storedVersions"), "{refusal:#}");
    let both = library().data_dir(folder.path()).start().await?;
    assert_eq!(shelves(&both.client()).1.get("a").await?.spec.authors, ["Le Guin"]);
    both.shutdown().await;

    let without = start(Scheme::default()).await?;
    assert_eq!(shelves(&without.client()).0.get("a").await?.spec.author, "Le Guin");
    Ok(())
}

#[tokio::test]
async fn a_panic_in_a_function_ends_only_its_request() -> anyhow::Result<()> {
    let check =
        |book: &v2::Book, _: Option<&v2::Book>| if book.spec.copies == 0 { panic!("a bug") } else { Vec::new() };
    let folder = tempfile::tempdir()?;
    let _server = library().validate(check).data_dir(folder.path()).listen(ANY_PORT).start().await?;
    let (_, books) = shelves(&Client::from_kubeconfig(folder.path().join("kubeconfig")).await?);
    books.create(&book("a", 0)).await.unwrap_err();
    books.create(&book("a", 1)).await?;
    Ok(())
}
