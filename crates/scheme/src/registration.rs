//! What a scheme knows of one version of one kind.

use std::any::{self, Any};
use std::collections::BTreeMap;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use skeg_core::{GroupVersionKind, Str, Value};
use skeg_schema::builtin::{Releases, TypeId};
use skeg_schema::{ANY, Schema, conform};

use crate::{ConversionError, CrdError, CustomResource, Error, Registrable, Version, tree};

/// Gives the first member that the type lacks, too.
type Read = fn(&Value) -> Result<(Typed, Option<String>), Error>;

/// A value of a registered Rust type.
pub(crate) type Typed = Box<dyn Any + Send + Sync>;
pub(crate) type DefaultFn = Box<dyn Fn(&mut dyn Any) + Send + Sync>;
type ConvertFn = fn(Typed) -> Result<Typed, ConversionError>;

pub(crate) struct Registration {
    pub(crate) gvk: GroupVersionKind,
    /// The kind's entry in the built-in table.
    pub(crate) builtin: Option<TypeId>,
    /// Built-in kinds need none, which spares every program the code of some 600 types.
    pub(crate) rust: Option<RustType>,
    pub(crate) custom: Option<Custom>,
    pub(crate) unversioned: bool,
    pub(crate) defaults: Vec<DefaultFn>,
    /// What the hub calls each field that can be selected on.
    pub(crate) field_labels: BTreeMap<Str, Str>,
}

#[derive(Clone, Copy)]
pub(crate) struct RustType {
    pub(crate) id: any::TypeId,
    pub(crate) name: &'static str,
    pub(crate) read: Read,
    write: fn(&Typed) -> Result<Value, Error>,
}

/// One version of a custom kind.
pub(crate) struct Custom {
    pub(crate) crd: fn() -> Result<CustomResourceDefinition, CrdError>,
    pub(crate) hub: any::TypeId,
    pub(crate) hub_name: &'static str,
    pub(crate) to_hub: ConvertFn,
    pub(crate) from_hub: ConvertFn,
}

impl RustType {
    pub(crate) fn of<K: Registrable>() -> Self {
        Self {
            id: any::TypeId::of::<K>(),
            name: any::type_name::<K>(),
            read: |value| tree::read::<K>(value).map(|(typed, unknown)| (Box::new(typed) as Typed, unknown)),
            write: |typed| tree::write(typed.downcast_ref::<K>().expect("a type writes only what it read")),
        }
    }

    /// The tree of a value of this type, which says that it is a `gvk`.
    pub(crate) fn write(&self, typed: &Typed, gvk: &GroupVersionKind) -> Result<Value, Error> {
        (self.write)(typed).map(|value| stamped(value, gvk))
    }
}

pub(crate) fn stamped(mut value: Value, gvk: &GroupVersionKind) -> Value {
    value.set("apiVersion", gvk.api_version());
    value.set("kind", &gvk.kind);
    value
}

impl Custom {
    pub(crate) fn hub<K: CustomResource>() -> Self {
        Self { crd: K::crd, hub: any::TypeId::of::<K>(), hub_name: any::type_name::<K>(), to_hub: Ok, from_hub: Ok }
    }

    pub(crate) fn version<K: Version>() -> Self {
        fn unbox<T: Any>(typed: Typed) -> T {
            *typed.downcast().expect("building a scheme checks that versions share their hub")
        }
        Self {
            crd: K::crd,
            hub: any::TypeId::of::<K::Hub>(),
            hub_name: any::type_name::<K::Hub>(),
            to_hub: |typed| Ok(Box::new(unbox::<K>(typed).into_hub()?)),
            from_hub: |hub| Ok(Box::new(K::from_hub(unbox(hub))?)),
        }
    }
}

impl Registration {
    pub(crate) fn new(gvk: GroupVersionKind, builtin: Option<TypeId>) -> Self {
        let (defaults, field_labels) = Default::default();
        Self { gvk, builtin, rust: None, custom: None, unversioned: false, defaults, field_labels }
    }

    pub(crate) fn of<K: Registrable>() -> Self {
        let gvk = K::gvk();
        let builtin = Releases::Any.kind(&gvk.api_version(), &gvk.kind);
        Self { rust: Some(RustType::of::<K>()), ..Self::new(gvk, builtin) }
    }

    pub(crate) fn is_hub(&self) -> bool {
        self.custom.as_ref().zip(self.rust).is_some_and(|(custom, rust)| custom.hub == rust.id)
    }

    /// Makes `value` what its type holds, with its defaults, and returns the first member that was lost.
    pub(crate) fn settle(&self, value: &mut Value) -> Result<Option<String>, Error> {
        let unknown;
        *value = if let Some(rust) = self.rust {
            let mut typed;
            (typed, unknown) = (rust.read)(value)?;
            self.defaults.iter().for_each(|fill| fill(&mut *typed));
            rust.write(&typed, &self.gvk)?
        } else {
            let lost = conform(value, &self.builtin.map_or_else(|| ANY.clone(), Schema::from));
            unknown = lost.map_err(|mismatch| Error::invalid(mismatch.path, mismatch.problem))?.into_iter().next();
            stamped(std::mem::take(value), &self.gvk)
        };
        Ok(unknown)
    }
}
