use std::net::Ipv4Addr;

use skeg::prelude::*;
use skeg::server::{Error, Server};

use crate::library::{book, library, shelves, v2};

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
