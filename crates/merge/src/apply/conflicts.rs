//! The fields that an apply would take from other managers.

use itertools::Itertools;
use skeg_core::{Cause, Reason, Status};

use crate::entries::{Entry, Operation};
use crate::fields::{FieldSet, Node, step};
use crate::tracker::Effects;

/// Each path repeats the names of its parents, so all of them together could dwarf the object.
const MAX_REPORTED_BYTES: usize = 4 << 20;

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
        let mut room = MAX_REPORTED_BYTES;
        let mut owners = Vec::new();
        for (entry, fields) in &self.0 {
            let mut paths = Vec::new();
            list_paths(fields.node(), &mut String::new(), &mut paths, &mut room);
            owners.extend((!paths.is_empty()).then(|| (describe(entry), paths)));
        }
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

/// The paths that end here come before those that go on.
fn list_paths(fields: Node<'_>, start: &mut String, paths: &mut Vec<String>, room: &mut usize) {
    for (step, _) in fields.children().filter(|(_, child)| child.is_member()) {
        if *room == 0 {
            return;
        }
        let path = format!("{start}{}", step::describe(step));
        *room = room.saturating_sub(path.len());
        paths.push(path);
    }
    for (step, child) in fields.children().filter(|(_, child)| child.has_children()) {
        let len = start.len();
        start.push_str(&step::describe(step));
        list_paths(child, start, paths, room);
        start.truncate(len);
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
