//! How a strategic merge patch changes a list, and the order that its items end in.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use skeg_core::{Status, Value};
use skeg_schema::{ANY, PatchStrategy, Schema};

use super::rejected;
use super::strategic::{DIRECTIVE, merge_map, unknown_directive};

/// The first position of each key in a list.
type Positions = HashMap<Value, usize>;

/// What a patch says of one list.
pub(super) struct ListPatch<'a> {
    pub(super) items: &'a [Value],
    pub(super) schema: &'a Schema,
    pub(super) strategy: PatchStrategy,
}

impl ListPatch<'_> {
    /// Merges into `target`, whose items then follow `order`, or else the order of the patch.
    pub(super) fn merge_into(&self, target: &mut Vec<Value>, order: Option<&[Value]>) -> Result<(), Status> {
        let stored = if self.strategy.merge {
            self.check_types(target)?;
            if self.strategy.merge_key.is_some() {
                self.merge_keyed(target, order.is_some())?
            } else {
                self.merge_scalars(target)?
            }
        } else {
            let replaced = std::mem::replace(target, self.items.to_vec());
            if order.is_none() {
                return Ok(());
            }
            self.positions(&replaced)?
        };
        let wanted = match order {
            Some(order) => self.positions(order)?,
            None => self.positions(self.plain_items())?,
        };
        self.arrange(target, &wanted, &stored)
    }

    /// Makes the items of `target` follow `order`.
    pub(super) fn sort(&self, target: &mut Vec<Value>, order: &[Value]) -> Result<(), Status> {
        let stored = self.positions(&*target)?;
        self.arrange(target, &self.positions(order)?, &stored)
    }

    /// Checks that `order` has the patch's items, in the patch's order.
    pub(super) fn check_order(&self, order: &[Value]) -> Result<(), Status> {
        let mut rest = order.iter();
        for item in self.plain_items().filter(|_| !order.is_empty()) {
            let key = self.key(item)?;
            if !rest.any(|listed| self.key(listed).is_ok_and(|listed| listed == key)) {
                let problem = "The order in patch list doesn't match $setElementOrder list";
                return Err(Status::bad_request(format!("{problem}: {key} is missing or out of place")));
            }
        }
        Ok(())
    }

    fn check_types(&self, stored: &[Value]) -> Result<(), Status> {
        match stored.iter().chain(self.items).map(Value::type_name).all_equal_value() {
            Ok("array") => Err(rejected()),
            Err(_) if !self.items.is_empty() => Err(Status::bad_request("list element types are not identical")),
            _ => Ok(()),
        }
    }

    fn plain_items(&self) -> impl Iterator<Item = &Value> {
        self.items.iter().filter(|item| item.get(DIRECTIVE).is_none())
    }

    fn key<'v>(&self, item: &'v Value) -> Result<&'v Value, Status> {
        let Some(name) = self.strategy.merge_key else { return Ok(item) };
        item.get(name)
            .ok_or_else(|| Status::bad_request(format!("map: {item} does not contain declared merge key: {name}")))
    }

    fn positions<'v>(&self, items: impl IntoIterator<Item = &'v Value>) -> Result<Positions, Status> {
        let mut positions = Positions::new();
        for (position, item) in items.into_iter().enumerate() {
            positions.entry(self.key(item)?.clone()).or_insert(position);
        }
        Ok(positions)
    }

    /// Returns the positions of the stored items.
    fn merge_scalars(&self, target: &mut Vec<Value>) -> Result<Positions, Status> {
        let stored = self.positions(&*target)?;
        let mut seen = HashSet::new();
        *target = target.iter().chain(self.items).filter(|item| seen.insert(*item)).cloned().collect();
        Ok(stored)
    }

    /// Returns the positions of the items that count as stored.
    fn merge_keyed(&self, target: &mut Vec<Value>, has_order: bool) -> Result<Positions, Status> {
        let mut deleted = HashSet::new();
        let mut replaces = false;
        for (item, directive) in self.items.iter().filter_map(|item| Some((item, item.get(DIRECTIVE)?))) {
            match directive.text() {
                "delete" => deleted.extend([self.key(item)?]),
                "replace" => replaces = true,
                _ => return Err(unknown_directive(directive)),
            }
        }
        let len_before = target.len();
        target.retain(|item| !self.key(item).is_ok_and(|key| deleted.contains(key)));
        if replaces {
            return self.positions(&std::mem::replace(target, self.plain_items().cloned().collect()));
        }
        // Under `$setElementOrder`, each deleted item lets one new item pass for a stored one at the end of the list.
        let stored_len = if has_order { len_before } else { target.len() };
        let mut positions = self.positions(&*target)?;
        let schema = self.schema.items().unwrap_or(&ANY);
        for item in self.plain_items() {
            match positions.entry(self.key(item)?.clone()) {
                Entry::Occupied(found) => merge_map(target[*found.get()].make_map(), item.members(), schema)?,
                Entry::Vacant(vacant) => {
                    vacant.insert(target.len());
                    target.push(item.clone());
                }
            }
        }
        positions.retain(|_, position| *position < stored_len);
        Ok(positions)
    }

    /// Items that `wanted` has follow it. Each of the others goes before the first stored item that it used to precede.
    fn arrange(&self, target: &mut Vec<Value>, wanted: &Positions, stored: &Positions) -> Result<(), Status> {
        let (mut listed, mut others) = (Vec::new(), Vec::new());
        for item in target.drain(..) {
            let key = self.key(&item)?;
            let was_at = stored.get(key);
            match wanted.get(key) {
                Some(rank) => listed.push((Some(rank), was_at, item)),
                None => others.push((was_at, was_at, item)),
            }
        }
        listed.sort_by_key(|(rank, ..)| *rank);
        others.sort_by_key(|(rank, ..)| *rank);
        let arranged = others.into_iter().merge_by(listed, |other, listed| other.1.is_some() && other.1 < listed.1);
        target.extend(arranged.map(|(.., item)| item));
        Ok(())
    }
}
