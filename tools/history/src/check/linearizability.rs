//! The store as a sequential model, for Porcupine. A list spans all objects, so the history is not partitioned.

use std::collections::{BTreeMap, HashMap, HashSet};

use porcupine_rs::{CheckResult, Model};

use super::Violation;
use crate::api::PATIENCE;
use crate::history::{Action, Answer, History, Key, Operation, Revision, Version, Write};

pub(super) fn check(history: &History) -> Result<(), Violation> {
    let operations = operations(history);
    match porcupine_rs::check_operations_timeout(&operations, PATIENCE) {
        CheckResult::Ok => Ok(()),
        CheckResult::Unknown => Err(Violation::Undecided),
        CheckResult::Illegal => {
            let ((_, attempts), mut html) = (porcupine_rs::check_operations_info(&operations), Vec::new());
            porcupine_rs::visualize(&attempts, &mut html).expect("writing to memory cannot fail");
            Err(Violation::NotLinearizable { html: String::from_utf8_lossy(&html).into() })
        }
    }
}

#[derive(Clone, Debug)]
enum Step {
    Answered(Action, Answer),
    /// A write without an answer, whose number was seen. So was its revision, unless an append hid it at once.
    Happened(Key, Write, Option<Revision>),
    /// A delete at this revision without an answer. Either it happens, or it is put after the end.
    MaybeDeleted(Key, Revision),
    End,
}

/// A request without an answer never returns. If it is a read, or its number was never seen, it is left out.
fn operations(history: &History) -> Vec<porcupine_rs::Operation<Store>> {
    let seen = HashSet::<&u32>::from_iter(history.versions().flat_map(|(.., numbers)| numbers));
    let revisions: HashMap<_, _> =
        history.versions().map(|(_, revision, numbers)| (numbers.last(), revision)).collect();
    let timed = |client_id, call_time, return_time, op| porcupine_rs::Operation {
        client_id,
        call_time,
        return_time,
        op,
        metadata: None,
    };
    let end = history.operations.iter().map(|operation| operation.returned.as_nanos() as i64).max().unwrap_or(0) + 1;
    let convert = |Operation { client, called, returned, action, answer, .. }: &Operation| {
        let (step, returned) = match (*action, answer) {
            (Action::Write(key, Write::Delete(at)), Answer::Unknown) => (Step::MaybeDeleted(key, at), end + 1),
            (Action::Write(key, write), Answer::Unknown) => {
                let number = write.number().filter(|number| seen.contains(number))?;
                (Step::Happened(key, write, revisions.get(&Some(&number)).copied()), end + 1)
            }
            (_, Answer::Unknown | Answer::Unexpected(_)) => return None,
            _ => (Step::Answered(*action, answer.clone()), returned.as_nanos() as i64),
        };
        Some(timed(Some(*client), called.as_nanos() as i64, returned, step))
    };
    history.operations.iter().filter_map(convert).chain([timed(None, end, end, Step::End)]).collect()
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Store {
    objects: BTreeMap<Key, Version>,
    /// The latest revision that anyone was shown.
    revision: Revision,
    has_ended: bool,
}

/// Stands for the revision of a version that nobody saw.
const UNSEEN: Revision = 0;

impl Model for Store {
    type State = Self;
    type Op = Step;
    type Metadata = ();

    fn init() -> Self {
        Self::default()
    }

    fn step(state: &Self, step: &Step) -> (bool, Self) {
        let mut next = state.clone();
        (next.take(step), next)
    }
}

impl Store {
    /// Whether `step` can come next.
    fn take(&mut self, step: &Step) -> bool {
        match step {
            Step::Answered(Action::Get(key), answer) => {
                *answer == self.objects.get(key).cloned().map_or(Answer::Absent, Answer::Object)
            }
            Step::Answered(Action::List, Answer::Listed(listing)) => {
                let is_current = listing.revision >= self.revision && listing.objects == self.objects;
                self.revision = listing.revision;
                is_current
            }
            Step::Answered(Action::List, _) => false,
            Step::Answered(Action::Write(key, write), answer) => {
                let revision = if let Answer::Object(version) = answer { Some(version.revision) } else { None };
                self.write(*key, *write, revision).as_ref() == Some(answer)
            }
            Step::Happened(key, write, revision) => {
                matches!(self.write(*key, *write, *revision), Some(Answer::Object(_)))
            }
            Step::MaybeDeleted(key, at) => {
                self.write(*key, Write::Delete(*at), None) == Some(Answer::Deleted) || self.has_ended
            }
            Step::End => {
                self.has_ended = true;
                true
            }
        }
    }

    /// The right answer to `write`. `None` if it succeeds, and `revision` is no later than one that came before.
    fn write(&mut self, key: Key, write: Write, revision: Option<Revision>) -> Option<Answer> {
        let numbers = match (write, self.objects.get(&key)) {
            (Write::Create(number), None) => vec![number],
            (_, None) => return Some(Answer::Absent),
            (Write::Append(number), Some(current)) => [&current.numbers[..], &[number]].concat(),
            (Write::Replace(at, number), Some(current)) if current.revision == at => vec![number],
            (Write::Delete(at), Some(current)) if current.revision == at => {
                self.objects.remove(&key);
                self.revision += 1;
                return Some(Answer::Deleted);
            }
            _ => return Some(Answer::Conflict),
        };
        self.revision = Some(revision.unwrap_or(self.revision + 1)).filter(|next| *next > self.revision)?;
        let version = Version { revision: revision.unwrap_or(UNSEEN), numbers };
        self.objects.insert(key, version.clone());
        Some(Answer::Object(version))
    }
}
