//! Owner references, by which the garbage collector deletes an object along with its owners.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use skeg_client::{Error, Kind, ObjectMeta, Result, Scope};

/// Makes `owner` the one controller of `object`, and puts an object without a namespace in the owner's.
///
/// It refuses an object that has another controller, and an owner that the garbage collector would not find.
pub fn set_controller<K: Kind, O: Kind>(object: &mut K, owner: &O) -> Result<()> {
    link(object.meta_mut(), K::Scope::NAMESPACED, owner.meta(), owner.controller_owner_ref(&()))
}

/// Adds `owner` to the owners of `object`, which may have any number beside its controller.
pub fn add<K: Kind, O: Kind>(object: &mut K, owner: &O) -> Result<()> {
    link(object.meta_mut(), K::Scope::NAMESPACED, owner.meta(), owner.owner_ref(&()))
}

/// Whether `owner` is the controller of `object`. An earlier owner of the same name is not.
pub fn is_controlled_by(object: &impl Kind, owner: &impl Kind) -> bool {
    controller(object.meta()).is_some_and(|reference| Some(&reference.uid) == owner.meta().uid.as_ref())
}

/// The reference to an object's controller.
pub fn controller(object: &ObjectMeta) -> Option<&OwnerReference> {
    object.owner_references.iter().flatten().find(|reference| reference.controller == Some(true))
}

fn link(
    object: &mut ObjectMeta,
    namespaced: bool,
    owner: &ObjectMeta,
    reference: Option<OwnerReference>,
) -> Result<()> {
    let refusal = |problem: &str| {
        let [object, owner] = [&*object, owner].map(|it| it.name.as_deref().unwrap_or_default());
        Err(Error::Request(format!("{owner:?} cannot own {object:?}: {problem}")))
    };
    let Some(mut reference) = reference else { return refusal("the owner has no uid; read it from the server") };
    let namespace = object.namespace.clone().or_else(|| owner.namespace.clone()).filter(|_| namespaced);
    if owner.namespace.is_some() && namespace != owner.namespace {
        return refusal("an owner in a namespace can only own objects in the same one");
    }
    match controller(object) {
        Some(own) if own.uid == reference.uid => return Ok(()),
        Some(other) if reference.controller == Some(true) => {
            return refusal(&format!("its controller is the {} {:?}", other.kind, other.name));
        }
        _ => {}
    }
    // Without this, a deletion in the foreground would not wait for the object.
    reference.block_owner_deletion = reference.controller;
    object.namespace = namespace;
    let references = object.owner_references.get_or_insert_default();
    references.retain(|old| old.uid != reference.uid);
    references.push(reference);
    Ok(())
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::{ConfigMap, Node};

    use super::*;

    fn object<K: Kind + Default>(namespace: Option<&str>, uid: Option<&str>) -> K {
        let mut object = K::default();
        let (namespace, uid) = (namespace.map(Into::into), uid.map(Into::into));
        *object.meta_mut() = ObjectMeta { name: Some("it".into()), namespace, uid, ..ObjectMeta::default() };
        object
    }

    #[test]
    fn an_object_has_one_controller_and_any_number_of_owners() {
        let [first, second] = ["1", "2"].map(|uid| object::<ConfigMap>(Some("a"), Some(uid)));
        let mut child = object::<ConfigMap>(None, None);
        set_controller(&mut child, &first).unwrap();
        assert!(set_controller(&mut child, &second).is_err());
        [&first, &second, &second].into_iter().try_for_each(|owner| add(&mut child, owner)).unwrap();
        assert!(is_controlled_by(&child, &first) && !is_controlled_by(&child, &second));
        assert_eq!(
            (child.metadata.namespace.unwrap(), child.metadata.owner_references.unwrap().len()),
            ("a".into(), 2)
        );
    }

    #[test]
    fn an_owner_that_the_garbage_collector_would_not_find_is_refused() {
        let owner = object::<ConfigMap>(Some("a"), Some("1"));
        assert!(add(&mut object::<ConfigMap>(Some("b"), None), &owner).is_err());
        assert!(add(&mut object::<Node>(None, None), &owner).is_err());
        assert!(add(&mut object::<ConfigMap>(Some("a"), None), &object::<ConfigMap>(Some("a"), None)).is_err());
        assert!(add(&mut object::<ConfigMap>(Some("b"), None), &object::<Node>(None, Some("1"))).is_ok());
    }
}
