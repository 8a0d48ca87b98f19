use skeg::prelude::*;
use skeg::runtime::Operation;
use skeg::scheme::BuildError;
use skeg::server::{Builder, Call, FieldError, Server};

use crate::{Book, Loan, LoanSpec};

/// The API, with everything but a place to listen and to keep its objects.
pub fn server() -> Result<Builder, BuildError> {
    let scheme = Scheme::builder().hub::<Book>().hub::<Loan>().defaults(shelve).build()?;
    Ok(Server::builder(scheme).validate(check_isbn).mutate(tie_to_book).action("borrow", borrow))
}

fn shelve(Book { spec, .. }: &mut Book) {
    spec.shelf.get_or_insert_with(|| spec.author.chars().take(1).collect());
}

fn check_isbn(Book { spec, .. }: &Book, _old: Option<&Book>) -> Vec<FieldError> {
    let digits = spec.isbn.chars().zip([1, 3].into_iter().cycle());
    let sum: Option<u32> = digits.map(|(digit, weight)| Some(digit.to_digit(10)? * weight)).sum();
    let is_valid = spec.isbn.len() == 13 && sum.is_some_and(|sum| sum % 10 == 0);
    Vec::from_iter((!is_valid).then(|| FieldError::invalid("spec.isbn", &spec.isbn, "must be a valid ISBN-13")))
}

/// A new Loan needs its Book, and is deleted with it.
async fn tie_to_book(request: Admission<Loan>, client: Client) -> skeg::Result<Loan> {
    let mut loan = request.object;
    if request.operation == Operation::Create {
        let book = client.api::<Book>(&loan.namespace().unwrap_or_default()).get(&loan.spec.book).await?;
        loan.metadata.owner_references = Some(Vec::from_iter(book.controller_owner_ref(&())));
    }
    Ok(loan)
}

/// A Role can let readers borrow in their own name, without letting them write Loans in another's.
async fn borrow(Call { object: book, user, client, .. }: Call<Book>) -> skeg::Result<Loan> {
    let mut loan = Loan::new("", LoanSpec { book: book.name_any(), reader: user.name.into() });
    loan.metadata = ObjectMeta { generate_name: Some(format!("{}-", book.name_any())), ..ObjectMeta::default() };
    client.api(&book.namespace().unwrap_or_default()).create(&loan).await
}
