use skeg_core::{Reason, Status, User};

/// Something that a user wants to do.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Action<'a> {
    Resource(ResourceAction<'a>),
    /// A request for anything but objects. The verb is the method, in lower case.
    Path {
        verb: &'a str,
        path: &'a str,
    },
}

/// An action on objects. What does not apply is empty.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ResourceAction<'a> {
    pub(crate) verb: &'a str,
    pub(crate) group: &'a str,
    pub(crate) resource: &'a str,
    pub(crate) subresource: &'a str,
    pub(crate) namespace: &'a str,
    pub(crate) name: &'a str,
}

impl<'a> Action<'a> {
    pub(crate) fn verb(&self) -> &'a str {
        let (Self::Resource(ResourceAction { verb, .. }) | Self::Path { verb, .. }) = self;
        verb
    }

    pub(super) fn namespace(&self) -> &'a str {
        match self {
            Self::Resource(action) => action.namespace,
            Self::Path { .. } => "",
        }
    }

    /// The answer to a user who may not do this.
    pub(crate) fn refusal(&self, user: &User, reason: &str) -> Status {
        let cannot = format!("User {:?} cannot {}", user.name, self.verb());
        let reason = if reason.is_empty() { String::new() } else { format!(": {reason}") };
        let ResourceAction { group, resource, subresource, namespace, name, .. } = match *self {
            Self::Resource(action) => action,
            Self::Path { path, .. } => {
                let message = format!("forbidden: {cannot} path {path:?}{reason}");
                return Status::new(Reason::Forbidden, message).with_causes([]);
            }
        };
        let full = if subresource.is_empty() { resource.into() } else { format!("{resource}/{subresource}") };
        let scope = if namespace.is_empty() {
            "at the cluster scope".into()
        } else {
            format!("in the namespace {namespace:?}")
        };
        let why = format!("{cannot} resource {full:?} in API group {group:?} {scope}{reason}");
        Status::forbidden(group, resource, name, why)
    }
}
