//! Server-side apply.

mod conflicts;
mod last_applied;
mod overlay;
mod prune;
mod types;

use skeg_core::{Status, Value, split_api_version, time};

use crate::entries::{self, Entry, MANAGED_FIELDS, Operation};
use crate::fields::stated_fields;
use crate::tracker::{Tracker, add_owner};
use conflicts::Conflicts;
pub(crate) use types::{Repeats, check_types};

/// The owner of all that an untracked object has when it is first applied to.
const BEFORE_FIRST_APPLY: &str = "before-first-apply";

impl Tracker<'_> {
    /// Merges `config`, as it was decoded, into `live`, and removes what the manager applied before and now leaves out.
    /// The result has its `managedFields`, and is yet to be conformed and defaulted.
    ///
    /// Changing a field that another manager owns is a conflict, unless `force` takes it over.
    pub fn apply(&self, live: Option<&Value>, config: Value, force: bool) -> Result<Value, Status> {
        self.check_applicable(live, &config)?;
        let current = self.or_blank(live, &config);
        let mut object = current.as_ref().clone();
        let mut others = self.stored_entries(object.remove(MANAGED_FIELDS).unwrap_or_default());
        if live.is_some() && others.is_empty() {
            let creator = Tracker { manager: BEFORE_FIRST_APPLY, ..*self };
            creator.record_update(&self.or_blank(None, &config), &object, &mut others)?;
        }

        let mut own = self.entry(Operation::Apply, stated_fields(&config, self.schema));
        self.reset_fields.iter().for_each(|path| own.fields.clear(path));
        let annotation = last_applied::of_config(self.manager, &config, &current);
        overlay::overlay(&mut object, config, self.schema);
        if let Some(last) = entries::remove(&mut others, &own) {
            own.time = last.time.clone();
            object = prune::abandoned_fields(self, object, last, &own, &others)?;
        }

        if !others.is_empty() {
            let effects = self.effects(&current, &object, &others)?;
            if !force {
                Conflicts::find(&others, &effects).refuse_unless(|| last_applied::inherited_fields(self, &current))?;
            }
            effects.dispossess(&mut others);
        }
        if !entries::same_but_for_owners(&current, &object) {
            own = Entry { time: time::format(self.now), ..own };
        }
        add_owner(&mut others, own);
        object.set(MANAGED_FIELDS, entries::into_value(others));
        last_applied::refresh(&mut object, annotation);
        Ok(object)
    }

    fn check_applicable(&self, live: Option<&Value>, config: &Value) -> Result<(), Status> {
        if config.at(MANAGED_FIELDS).as_list().is_some() {
            return Err(Status::bad_request("metadata.managedFields must be nil"));
        }
        let check = |role, object: &Value, repeats| {
            check_types(object, self.schema, repeats).map_err(|misfit| {
                let (group, version) = split_api_version(self.api_version);
                let (namespace, name, kind) = (object.namespace(), object.name(), object.kind());
                let subject = format!("{namespace}/{name}; {group}/{version}, Kind={kind}");
                let message = format!("failed to create typed {role} object ({subject}): {misfit}");
                // For a custom object this keeps to Kubernetes' own answer, which is a 500.
                if self.is_builtin() { Status::bad_request(message) } else { Status::unexplained(message) }
            })
        };
        check("patch", config, Repeats::Refused)?;
        live.filter(|_| !self.is_builtin()).map_or(Ok(()), |live| check("live", live, Repeats::Allowed))
    }
}
