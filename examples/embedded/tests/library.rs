//! The library, with its own server in each test.

use anyhow::Result;
use library_server::{Book, Loan, LoanSpec, controller, server};
use skeg::prelude::*;
use skeg::testing::TestCluster;

async fn library() -> Result<(TestCluster, Api<Book>, Api<Loan>)> {
    let cluster = TestCluster::serving(server()?).await?;
    cluster.run(controller());
    cluster.apply(include_str!("../book.yaml")).await?;
    let client = cluster.client();
    Ok((cluster, client.api("default"), client.api("default")))
}

fn loan(reader: &str, book: &str) -> Loan {
    Loan::new(reader, LoanSpec { book: book.into(), reader: reader.into() })
}

#[tokio::test]
async fn a_reader_waits_until_a_copy_is_returned() -> Result<()> {
    let (cluster, books, loans) = library().await?;
    for reader in ["zoe", "ann"] {
        loans.create(&loan(reader, "dispossessed")).await?;
        cluster.settled().await?;
    }
    let status = books.get("dispossessed").await?.status.unwrap();
    assert_eq!((status.available, status.lent, status.waiting), (0, vec!["zoe".into()], vec!["ann".into()]));

    loans.delete("zoe").await?;
    cluster.settled().await?;
    assert_eq!(books.get("dispossessed").await?.status.unwrap().lent, ["ann"]);
    Ok(())
}

#[tokio::test]
async fn a_loan_needs_its_book_and_goes_with_it() -> Result<()> {
    let (cluster, books, loans) = library().await?;
    assert!(loans.create(&loan("ann", "unwritten")).await.unwrap_err().is_forbidden());
    let borrow = cluster.client().rest("library.example.com/v1")?.post().namespace("default").resource("books");
    let borrowed: Loan = borrow.name("dispossessed").subresource("borrow").send().await?.decode()?;
    assert_eq!(borrowed.spec.reader, "admin");
    books.delete("dispossessed").await?;
    cluster.settled().await?;
    assert!(loans.list().await?.items.is_empty());
    Ok(())
}

#[tokio::test]
async fn a_book_gets_a_shelf_and_needs_a_true_isbn() -> Result<()> {
    let (_cluster, books, _) = library().await?;
    assert_eq!(books.get("dispossessed").await?.spec.shelf.as_deref(), Some("L"));
    for isbn in ["9780061054885", "978006105488x", "0000"] {
        assert!(books.modify("dispossessed", |book| book.spec.isbn = isbn.into()).await.unwrap_err().is_invalid());
    }
    Ok(())
}
