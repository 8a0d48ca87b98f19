//! Questions to the server's authorizer, such as `authorizer.group('').resource('pods').check('get').allowed()`.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use skeg_core::{Str, User, names};

use super::{Call, Function, Operands, function, opaque, scale, scan};
use crate::datum::Outcome;
use crate::error::fail;
use crate::{Datum, Opaque};

pub(crate) const AUTHORIZER: &str = "kubernetes.authorization.Authorizer";
pub(super) const PATH_CHECK: &str = "kubernetes.authorization.PathCheck";
pub(super) const GROUP_CHECK: &str = "kubernetes.authorization.GroupCheck";
pub(crate) const RESOURCE_CHECK: &str = "kubernetes.authorization.ResourceCheck";
pub(super) const DECISION: &str = "kubernetes.authorization.Decision";

/// High enough that one expression can ask only twice.
const CHECK_COST: u64 = 350_000;

/// Whoever decides what users may do.
pub trait Authorizer: fmt::Debug + Send + Sync {
    /// Answers one question.
    fn authorize(&self, access: &Access) -> Decision;
}

/// Something that a user might do. A part that does not apply is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Access {
    /// Who would do it.
    pub user: User,
    /// Such as `get`.
    pub verb: Str,
    /// The path of a URL that is no resource.
    pub path: Str,
    /// The API group of the resource.
    pub group: Str,
    /// Such as `pods`.
    pub resource: Str,
    /// Such as `status`.
    pub subresource: Str,
    /// The namespace.
    pub namespace: Str,
    /// The name of the object.
    pub name: Str,
    /// A field selector as written, which may be malformed.
    pub field_selector: Str,
    /// A label selector as written, which may be malformed.
    pub label_selector: Str,
}

/// The answer of an [`Authorizer`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Decision {
    /// Whether the access is allowed.
    pub allowed: bool,
    /// Why, if the authorizer says.
    pub reason: String,
    /// What went wrong in deciding.
    pub error: Option<String>,
}

opaque!(Decision, DECISION);

/// A question that is being put together. Its type says what may be added next.
#[derive(Clone, Debug)]
struct Question {
    type_name: &'static str,
    access: Access,
    authorizer: Arc<dyn Authorizer>,
}

impl Opaque for Question {
    fn type_name(&self) -> &'static str {
        self.type_name
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref::<Self>().is_some_and(|other| other.access == self.access)
    }
}

impl Datum<'_> {
    /// A value of [`Type::AUTHORIZER`](crate::Type::AUTHORIZER), which asks about `user`.
    pub fn authorizer(authorizer: Arc<dyn Authorizer>, user: User) -> Self {
        Self::opaque(Question { type_name: AUTHORIZER, access: Access { user, ..Access::default() }, authorizer })
    }

    /// A value of [`Type::RESOURCE_CHECK`](crate::Type::RESOURCE_CHECK), which lacks only its verb.
    pub fn resource_check(authorizer: Arc<dyn Authorizer>, access: Access) -> Self {
        Self::opaque(Question { type_name: RESOURCE_CHECK, access, authorizer })
    }
}

type Part = fn(&mut Access) -> &mut Str;

pub(super) static FUNCTIONS: &[Function] = &[
    function("Authorizer.serviceAccount(string, string) -> Authorizer", service_account),
    function("Authorizer.path(string) -> PathCheck", |call| required(call, "path", PATH_CHECK, |to| &mut to.path)),
    function("Authorizer.group(string) -> GroupCheck", |call| add(call, GROUP_CHECK, |to| &mut to.group)),
    function("GroupCheck.resource(string) -> ResourceCheck", |call| {
        required(call, "resource", RESOURCE_CHECK, |to| &mut to.resource)
    }),
    function("ResourceCheck.subresource(string) -> ResourceCheck", |call| narrow(call, |to| &mut to.subresource)),
    function("ResourceCheck.namespace(string) -> ResourceCheck", |call| narrow(call, |to| &mut to.namespace)),
    function("ResourceCheck.name(string) -> ResourceCheck", |call| narrow(call, |to| &mut to.name)),
    function("ResourceCheck.fieldSelector(string) -> ResourceCheck", |call| narrow(call, |to| &mut to.field_selector))
        .costing(selector_cost),
    function("ResourceCheck.labelSelector(string) -> ResourceCheck", |call| narrow(call, |to| &mut to.label_selector))
        .costing(selector_cost),
    function("T.check(string) -> Decision for PathCheck ResourceCheck", |call| {
        let Question { access, authorizer, .. } = call.value(0)?;
        Ok(Datum::opaque(authorizer.authorize(&Access { verb: call.text(1)?.into(), ..access.clone() })))
    })
    .costing(|_| CHECK_COST),
    function("Decision.allowed() -> bool", |call| Ok(call.value::<Decision>(0)?.allowed.into())),
    function("Decision.reason() -> string", |call| Ok(call.value::<Decision>(0)?.reason.clone().into())),
    function("Decision.errored() -> bool", |call| Ok(call.value::<Decision>(0)?.error.is_some().into())),
    function("Decision.error() -> string", |call| {
        Ok(call.value::<Decision>(0)?.error.clone().unwrap_or_default().into())
    }),
];

/// Reading the text, and building a requirement for every two characters of it.
fn selector_cost(args: &dyn Operands) -> u64 {
    scale(args.size(1), 0.5).saturating_mul(50).saturating_add(scan(args.size(1))).saturating_add(10)
}

fn add<'a>(call: &Call<'_, 'a>, type_name: &'static str, part: Part) -> Outcome<'a> {
    let mut question = Question { type_name, ..call.value::<Question>(0)?.clone() };
    call.meter.build(call.text(1)?.len())?;
    *part(&mut question.access) = call.text(1)?.into();
    Ok(Datum::opaque(question))
}

fn narrow<'a>(call: &Call<'_, 'a>, part: Part) -> Outcome<'a> {
    add(call, RESOURCE_CHECK, part)
}

fn required<'a>(call: &Call<'_, 'a>, what: &str, type_name: &'static str, part: Part) -> Outcome<'a> {
    if call.text(1)?.trim().is_empty() {
        fail!("{what} must not be empty");
    }
    add(call, type_name, part)
}

fn service_account<'a>(call: &Call<'_, 'a>) -> Outcome<'a> {
    let (namespace, name) = (call.text(1)?, call.text(2)?);
    if !names::dns_subdomain(name).is_empty() {
        fail!("Invalid service account name");
    } else if !names::dns_label(namespace).is_empty() {
        fail!("Invalid service account namespace");
    }
    let groups = vec!["system:serviceaccounts".into(), format!("system:serviceaccounts:{namespace}").into()];
    let user = User { name: format!("system:serviceaccount:{namespace}:{name}").into(), groups, ..User::default() };
    Ok(Datum::authorizer(call.value::<Question>(0)?.authorizer.clone(), user))
}
