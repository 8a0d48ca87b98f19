//! A kind in two versions.

use skeg::prelude::*;
use skeg::server::{Builder, Server};

pub(crate) mod v2 {
    use serde::{Deserialize, Serialize};
    use skeg::prelude::*;

    #[derive(CustomResource, Schema, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    #[skeg(group = "library.example.com", version = "v2", kind = "Book", status = BookStatus)]
    #[skeg(scale(spec_replicas = ".spec.copies", status_replicas = ".status.lent"))]
    pub(crate) struct BookSpec {
        pub(crate) authors: Vec<String>,
        pub(crate) copies: i32,
        pub(crate) shelf: Option<String>,
    }

    #[derive(Schema, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
    pub(crate) struct BookStatus {
        pub(crate) lent: i32,
    }
}

pub(crate) mod v1 {
    use serde::{Deserialize, Serialize};
    use skeg::prelude::*;

    #[derive(CustomResource, Convert, Schema, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[skeg(group = "library.example.com", version = "v1", kind = "Book", status = super::v2::BookStatus)]
    #[convert(hub = super::v2::BookSpec)]
    pub(crate) struct BookSpec {
        #[convert(rename = authors, into_hub = |author| vec![author], from_hub = first, keep)]
        pub(crate) author: String,
        pub(crate) copies: i32,
        pub(crate) shelf: Option<String>,
    }

    fn first(authors: Vec<String>) -> Result<String, &'static str> {
        authors.into_iter().next().ok_or("v1 needs an author")
    }
}

pub(crate) fn library() -> Builder {
    let shelve = |book: &mut v2::Book| {
        let initial = book.spec.authors.first().and_then(|author| author.get(..1));
        book.spec.shelf = book.spec.shelf.take().or(initial.map(String::from));
    };
    Server::builder(Scheme::builder().hub::<v2::Book>().version::<v1::Book>().defaults(shelve).build().unwrap())
}

pub(crate) fn book(name: &str, copies: i32) -> v2::Book {
    v2::Book::new(name, v2::BookSpec { authors: vec!["Pratchett".into(), "Gaiman".into()], copies, shelf: None })
}

pub(crate) fn old_book(name: &str, copies: i32) -> v1::Book {
    v1::Book::new(name, v1::BookSpec { author: "Le Guin".into(), copies, shelf: None })
}

pub(crate) fn shelves(client: &Client) -> (Api<v1::Book>, Api<v2::Book>) {
    (client.api("default"), client.api("default"))
}
