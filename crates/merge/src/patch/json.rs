//! JSON Patch (RFC 6902).

use std::borrow::Cow;

use skeg_core::{MAX_DEPTH, Reason, Status, Value};

use super::{cannot_unmarshal, rejected};

const MAX_OPERATIONS: usize = 10_000;

/// How many unknown members are reported, as in Kubernetes' strict decoding.
const MAX_REPORTED: usize = 100;

/// How much one patch may copy. Without a limit, thirty copies of a map into itself would fill the memory.
const MAX_COPIED_BYTES: usize = 3 << 20;

/// How many items and members one patch may move aside. Each step at the front of a long list moves all of it.
const MAX_SHIFTED: usize = 200_000_000;

/// Runs a list of operations. After an error, `object` is half done.
///
/// Kubernetes departs from the RFC, and so does this: a missing member reads as null to `test` and `copy`,
/// `replace` may add one, and a negative index counts from the end.
///
/// ```
/// use skeg_core::value;
/// let mut object = value!({"args": ["a", "b"]});
/// skeg_merge::json_patch(&mut object, &value!([{"op": "move", "from": "/args/-1", "path": "/last"}])).unwrap();
/// assert_eq!(object, value!({"args": ["a"], "last": "b"}));
/// ```
pub fn json_patch(object: &mut Value, patch: &Value) -> Result<(), Status> {
    check_form(patch).map_err(|problem| Status::bad_request(format!("error decoding patch: {problem}")))?;
    let count = patch.items().len();
    if count > MAX_OPERATIONS {
        let limit = format!("The allowed maximum operations in a JSON patch is {MAX_OPERATIONS}, got {count}");
        return Err(Status::new(Reason::RequestEntityTooLarge, format!("Request entity too large: {limit}")));
    }
    let mut document = Document { root: object, copy_budget: MAX_COPIED_BYTES, shift_budget: MAX_SHIFTED };
    patch.items().iter().try_for_each(|operation| document.run(operation)).ok_or_else(rejected)
}

/// The members of a JSON Patch's operations that mean nothing, such as `[0].vaule`, for strict decoding to report.
///
/// ```
/// let patch = skeg_core::value!([{"op": "add", "path": "/a", "vaule": 1}]);
/// assert!(skeg_merge::unknown_in_json_patch(&patch).eq(["[0].vaule"]));
/// ```
pub fn unknown_in_json_patch(patch: &Value) -> impl Iterator<Item = String> {
    let paths = patch.items().iter().enumerate().flat_map(|(index, operation)| {
        let unknown =
            operation.members().keys().filter(|name| !["from", "op", "path", "value"].contains(&name.as_str()));
        unknown.map(move |name| format!("[{index}].{name}"))
    });
    paths.take(MAX_REPORTED)
}

fn check_form(patch: &Value) -> Result<(), String> {
    if !matches!(patch, Value::List(_) | Value::Null) {
        return Err(cannot_unmarshal(patch, "[]handlers.jsonPatchOp"));
    }
    patch.items().iter().try_for_each(|operation| {
        if !matches!(operation, Value::Map(_) | Value::Null) {
            return Err(cannot_unmarshal(operation, "handlers.jsonPatchOp"));
        }
        ["op", "path", "from"].into_iter().try_for_each(|name| match &operation[name] {
            Value::String(_) | Value::Null => Ok(()),
            other => Err(cannot_unmarshal(other, "string")),
        })
    })
}

/// An object being patched. Each method gives nothing where the operation fails.
struct Document<'a> {
    root: &'a mut Value,
    copy_budget: usize,
    shift_budget: usize,
}

impl Document<'_> {
    fn run(&mut self, operation: &Value) -> Option<()> {
        let (path, from, value) = (operation["path"].as_str()?, operation["from"].text(), &operation["value"]);
        match operation["op"].text() {
            "add" => self.add(path, fitting(value, path)?.clone()),
            "remove" => self.remove(path).map(drop),
            "replace" => self.replace(path, fitting(value, path)?.clone()),
            "test" => (if path.is_empty() { &*self.root } else { self.get(path)? } == value).then_some(()),
            "copy" => {
                let copy = fitting(self.get(from)?, path)?.clone();
                self.charge(&copy)?;
                self.add(path, copy)
            }
            "move" => {
                let moved = self.remove(from)?;
                // Measuring a value's depth takes as long as copying it.
                if depth(path) > depth(from) {
                    self.charge(fitting(&moved, path)?)?;
                }
                self.add(path, moved)
            }
            _ => None,
        }
    }

    fn charge(&mut self, value: &Value) -> Option<()> {
        self.copy_budget = self.copy_budget.checked_sub(value.to_string().len())?;
        Some(())
    }

    fn get(&mut self, path: &str) -> Option<&Value> {
        match self.parent(path)? {
            (Value::Map(members), name) => Some(members.get(&name).unwrap_or_default()),
            (Value::List(items), token) => items.get(index(&token, items.len())?),
            _ => None,
        }
    }

    fn add(&mut self, path: &str, value: Value) -> Option<()> {
        match self.shifting(path)? {
            (Value::Map(members), name) => *members.entry(&name) = value,
            (Value::List(items), token) if token == "-" => items.push(value),
            (Value::List(items), token) => items.insert(index(&token, items.len() + 1)?, value),
            _ => return None,
        }
        Some(())
    }

    fn remove(&mut self, path: &str) -> Option<Value> {
        match self.shifting(path)? {
            (Value::Map(members), name) => members.remove(&name),
            (Value::List(items), token) => Some(items.remove(index(&token, items.len())?)),
            _ => None,
        }
    }

    fn replace(&mut self, path: &str, value: Value) -> Option<()> {
        if path.is_empty() {
            return matches!(value, Value::Map(_) | Value::List(_)).then(|| *self.root = value);
        }
        match self.shifting(path)? {
            (Value::Map(members), name) => *members.entry(&name) = value,
            (list, token) => *child(list, &token)? = value,
        }
        Some(())
    }

    /// Like [`Self::parent`], for a change that may move what follows.
    fn shifting<'p>(&mut self, path: &'p str) -> Option<(&mut Value, Cow<'p, str>)> {
        let following = match self.parent(path)? {
            (Value::List(items), token) => index(&token, items.len()).map_or(0, |index| items.len() - index),
            (other, _) => other.members().len(),
        };
        self.shift_budget = self.shift_budget.checked_sub(following)?;
        self.parent(path)
    }

    /// What holds the value at `path`, and the path's last token. Text before the first slash is ignored.
    fn parent<'p>(&mut self, path: &'p str) -> Option<(&mut Value, Cow<'p, str>)> {
        let (parents, last) = path.rsplit_once('/')?;
        let parent = parents.split('/').skip(1).try_fold(&mut *self.root, |at, token| child(at, &unescape(token)))?;
        Some((parent, unescape(last)))
    }
}

fn child<'a>(parent: &'a mut Value, token: &str) -> Option<&'a mut Value> {
    match parent {
        Value::List(items) => index(token, items.len()).map(|index| &mut items[index]),
        other => other.get_mut(token),
    }
}

fn index(token: &str, len: usize) -> Option<usize> {
    let index: isize = token.parse().ok()?;
    usize::try_from(index).ok().or(len.checked_add_signed(index)).filter(|index| *index < len)
}

fn unescape(token: &str) -> Cow<'_, str> {
    if token.contains('~') { token.replace("~1", "/").replace("~0", "~").into() } else { token.into() }
}

fn depth(path: &str) -> usize {
    path.matches('/').count()
}

/// `value`, unless it would nest too deeply at `path`.
fn fitting<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    (depth(path) + value.depth() <= MAX_DEPTH).then_some(value)
}
