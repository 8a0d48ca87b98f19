use std::sync::Arc;

use skeg::prelude::*;

use crate::{Book, BookStatus, Loan};

/// Gives each Book's copies to the readers of its oldest Loans.
pub fn controller() -> Controller {
    Controller::builder::<Book>("librarian").owns::<Loan>().build(reconcile)
}

async fn reconcile(book: Arc<Book>, cx: Context<Book>) -> skeg::Result<()> {
    let mut loans = Vec::from_iter(cx.owned::<Loan>().await?);
    // Timestamps are whole seconds, so those who have a copy come first lest a newcomer take it.
    let has_copy = |loan: &Loan| book.status.as_ref().is_some_and(|status| status.lent.contains(&loan.spec.reader));
    loans.sort_by_key(|loan| (!has_copy(loan), loan.creation_timestamp(), loan.name_any()));
    let mut readers = loans.into_iter().map(|loan| loan.spec.reader);
    let lent = Vec::from_iter(readers.by_ref().take(book.spec.copies.into()));
    cx.set_status(BookStatus { available: book.spec.copies - lent.len() as u16, lent, waiting: readers.collect() })
        .await
}
