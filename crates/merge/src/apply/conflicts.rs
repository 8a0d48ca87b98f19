//! The fields that an apply would take from other managers.

use itertools::Itertools;
use skeg_core::{Cause, Reason, Status};

use crate::entries::{Entry, Operation};
use crate::fields::FieldSet;
use crate::tracker::Effects;

/// Each manager that would lose fields, with those fields.
pub(super) struct Conflicts<'a>(Vec<(&'a Entry, FieldSet)>);

impl<'a> Conflicts<'a> {
    pub(super) fn find(others: &'a [Entry], effects: &Effects) -> Self {
        let contested =
            |entry: &'a Entry| Some((entry, entry.fields.node().intersection(effects.on(entry)?.written.node())));
        Self(others.iter().filter_map(contested).filter(|(_, fields)| !fields.is_empty()).collect())
    }

    /// Fails if there is a conflict outside the fields that `excused` gives.
    pub(super) fn refuse_unless(mut self, excused: impl FnOnce() -> Option<FieldSet>) -> Result<(), Status> {
        if !self.0.is_empty()
            && let Some(excused) = excused()
        {
            self.0.iter_mut().for_each(|(_, fields)| fields.subtract(excused.node()));
            self.0.retain(|(_, fields)| !fields.is_empty());
        }
        if self.0.is_empty() { Ok(()) } else { Err(self.into_status()) }
    }

    fn into_status(mut self) -> Status {
        self.0.sort_by_key(|(entry, _)| {
            let (manager, operation, version, subresource) = entry.identity();
            (manager, operation, version, subresource.is_empty(), subresource)
        });
        let owners: Vec<_> = self.0.iter().map(|(entry, fields)| (describe(entry), fields.node().paths())).collect();
        let causes = owners.iter().flat_map(|(owner, paths)| {
            let reason = "FieldManagerConflict";
            paths.iter().map(move |path| Cause {
                reason: reason.into(),
                message: format!("conflict with {owner}"),
                field: path.clone(),
            })
        });
        let causes: Vec<_> = causes.collect();
        let message = if let [only] = &causes[..] {
            format!("Apply failed with 1 conflict: {}: {}", only.message, only.field)
        } else {
            let lists =
                owners.iter().map(|(owner, paths)| format!("conflicts with {owner}:\n- {}", paths.join("\n- ")));
            format!("Apply failed with {} conflicts: {}", causes.len(), lists.format("\n"))
        };
        Status::new(Reason::Conflict, message).with_causes(causes)
    }
}

fn describe(entry: &Entry) -> String {
    let mut owner = format!("{:?}", entry.manager);
    if !entry.subresource.is_empty() {
        owner += &format!(" with subresource {:?}", entry.subresource);
    }
    if entry.operation == Operation::Update {
        owner += &format!(" using {}", entry.api_version);
    }
    owner
}
