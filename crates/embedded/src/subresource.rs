//! Routes of one's own below each object.

use std::any::type_name;
use std::sync::Arc;

use futures_util::FutureExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use skeg_client::{Client, Encoding};
use skeg_core::{Status, User, names};
use skeg_scheme::CustomResource;
use skeg_server::{Invocation, OwnSubresource, Verb};

use crate::kind::{tree, typed};
use crate::{Builder, Error, service};

/// A request for a subresource of a `K`. The user has been authorized for it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Call<K, B = ()> {
    /// The object as it is stored.
    pub object: K,
    /// What was posted.
    pub body: B,
    /// Who asks.
    pub user: User,
    /// The admin's client, for reading and changing objects.
    pub client: Client,
}

impl Builder {
    /// Answers a `GET` of the subresource `name` of each `K`, with JSON. Roles grant it as the verb `get`.
    ///
    /// An error with a [`Status`] is the answer as it is, and any other is a 500.
    pub fn view<K: CustomResource, T: Serialize, F>(
        self,
        name: &str,
        answer: impl Fn(Call<K>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = skeg_client::Result<T>> + Send + 'static,
    {
        self.subresource(name, Verb::Get, answer)
    }

    /// Like [`view`](Self::view), for a `POST` of a `B` as JSON. Roles grant it as the verb `create`.
    pub fn action<K: CustomResource, B: DeserializeOwned + Send, T: Serialize, F>(
        self,
        name: &str,
        answer: impl Fn(Call<K, B>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = skeg_client::Result<T>> + Send + 'static,
    {
        self.subresource(name, Verb::Create, answer)
    }

    fn subresource<K: CustomResource, B: DeserializeOwned + Send, T: Serialize, F>(
        mut self,
        name: &str,
        verb: Verb,
        answer: impl Fn(Call<K, B>) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = skeg_client::Result<T>> + Send + 'static,
    {
        let scheme = self.scheme.clone();
        let begin = move |Invocation { object, body, user, server }| {
            let body = Encoding::Json.decode(if body.is_empty() { b"null" } else { &body });
            let body = body.map_err(|error| Status::bad_request(error.to_string()))?;
            let object = typed(&scheme, &object).map_err(Status::internal)?;
            Ok::<_, Status>(answer(Call { object, body, user, client: service::client(server) }))
        };
        let answer = move |invocation| {
            let answering = begin(invocation);
            async {
                let failure =
                    |error: skeg_client::Error| error.status().cloned().unwrap_or_else(|| Status::internal(error));
                tree(&answering?.await.map_err(failure)?).map_err(Status::internal)
            }
            .boxed()
        };
        let subresources = &mut self.functions_of::<K>().subresources;
        let problem = match name {
            "status" | "scale" => Some("the server answers that one itself"),
            _ if !names::dns_label(name).is_empty() => Some("a name has only lowercase letters, digits and hyphens"),
            _ if subresources.iter().any(|other| other.name == name && other.verb == verb) => Some("it is given twice"),
            _ => None,
        };
        subresources.push(OwnSubresource { name: name.into(), verb, answer: Arc::new(answer) });
        if let Some(problem) = problem {
            self.mistake.get_or_insert(Error::Subresource { kind: type_name::<K>(), name: name.into(), problem });
        }
        self
    }
}
