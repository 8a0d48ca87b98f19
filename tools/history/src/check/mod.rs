//! What a history must not show.

mod linearizability;
mod watches;

use std::collections::BTreeMap;

use crate::history::{Action, Answer, Event, History, Key, Operation, Revision};

/// A broken promise.
#[derive(Debug, thiserror::Error)]
pub enum Violation {
    /// An answer that no request of this kind may get.
    #[error("a request was refused for no reason that a fault explains: {0:?}")]
    Unexpected(Box<Operation>),
    /// A number was seen that nobody wrote there, or whose write was refused.
    #[error("object {0} was seen with the number {1}, and no write that may have succeeded put it there")]
    Invented(Key, u32),
    /// Two changes have one revision, or one write was seen at two.
    #[error("the revisions {0} and {1} were given to one write, or are one revision given to two")]
    Ambiguous(Revision, Revision),
    /// No order of the requests explains their answers, with revisions that only rise.
    #[error("the requests are not linearizable")]
    NotLinearizable {
        /// A page that shows how far an order can be found.
        html: String,
    },
    /// The search for an order was given up.
    #[error("the search for an order of the requests took too long")]
    Undecided,
    /// An event came again, or after a later one.
    #[error("a watch that had reached revision {0} got {1:?}")]
    OutOfOrder(Revision, Event),
    /// An event does not fit what came before it.
    #[error("a watch got {0:?}, which does not follow from the events before it")]
    Inconsistent(Event),
    /// A watch passed a change without reporting it.
    #[error("a watch missed the change at revision {0}")]
    Gap(Revision),
    /// Events and a list tell different stories.
    #[error("a watch's events do not add up to the list at revision {0}")]
    Diverged(Revision),
    /// A server refused to resume a watch from a revision that it had lived through.
    #[error("server {0} answered 410 for revision {1}, which is newer than its own start")]
    NotResumable(usize, Revision),
    /// A watch never got to the last write.
    #[error("a watch stalled at revision {0}")]
    Stalled(Revision),
}

/// The first violation that each of the checks finds.
pub fn check(history: &History) -> Vec<Violation> {
    let requests = [answers(history), origins(history), revisions(history), linearizability::check(history)];
    let watches = history.watches.iter().map(|watch| watches::check(watch, history));
    requests.into_iter().chain(watches).filter_map(Result::err).collect()
}

fn answers(history: &History) -> Result<(), Violation> {
    let unexpected = history.operations.iter().find(|operation| matches!(operation.answer, Answer::Unexpected(_)));
    unexpected.map_or(Ok(()), |operation| Err(Violation::Unexpected(operation.clone().into())))
}

fn origins(history: &History) -> Result<(), Violation> {
    let written = BTreeMap::from_iter(history.operations.iter().filter_map(|operation| match operation {
        Operation { action: Action::Write(key, write), answer: Answer::Object(_) | Answer::Unknown, .. } => {
            Some((write.number()?, *key))
        }
        _ => None,
    }));
    let mut seen = history.versions().flat_map(|(key, _, numbers)| numbers.iter().map(move |number| (key, *number)));
    let invented = seen.find(|(key, number)| written.get(number) != Some(key));
    invented.map_or(Ok(()), |(key, number)| Err(Violation::Invented(key, number)))
}

/// Writes and revisions match one to one.
fn revisions(history: &History) -> Result<(), Violation> {
    let (mut contents, mut revisions) = (BTreeMap::new(), BTreeMap::new());
    for (key, revision, numbers) in history.versions() {
        let first = *revisions.entry(numbers.last()).or_insert(revision);
        if first != revision || *contents.entry(revision).or_insert((key, numbers)) != (key, numbers) {
            return Err(Violation::Ambiguous(first, revision));
        }
    }
    Ok(())
}
