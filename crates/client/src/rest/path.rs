//! The path of a request, which no name can change.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use skeg_core::{Str, names};

/// A colon stays, because a proxy subresource takes `name:port`.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b':');

#[derive(Clone, Debug, Default)]
pub(crate) struct Path {
    group: Str,
    version: Str,
    /// Takes the place of the group and the version.
    pub(super) absolute: Option<Str>,
    pub(crate) namespace: Option<Str>,
    pub(crate) resource: Option<Str>,
    pub(crate) name: Option<Str>,
    /// One segment or several.
    pub(crate) subresource: Option<Str>,
}

impl Path {
    pub(crate) fn new(group: &str, version: &str) -> Self {
        Self { group: group.into(), version: version.into(), ..Self::default() }
    }

    /// The path, or what is wrong with one of its parts.
    pub(super) fn render(&self) -> Result<String, String> {
        let mut path = String::with_capacity(128);
        match &self.absolute {
            Some(absolute) => {
                let mut segments = absolute.split('/').filter(|segment| !segment.is_empty());
                segments.try_for_each(|segment| push(&mut path, "path segment", segment))?;
                if path.is_empty() || absolute.ends_with('/') && self.resource.is_none() {
                    path.push('/');
                }
            }
            None => {
                path += if self.group.is_empty() { "/api" } else { "/apis" };
                if !self.group.is_empty() {
                    push(&mut path, "group", &self.group)?;
                }
                push(&mut path, "version", &self.version)?;
            }
        }
        match (&self.resource, &self.name, &self.subresource) {
            (None, ..) if self.name.is_some() || self.namespace.is_some() => return Err("no resource is named".into()),
            (_, None, Some(_)) => return Err("a subresource needs the name of its object".into()),
            _ => {}
        }
        if let Some(namespace) = &self.namespace {
            path += "/namespaces";
            push(&mut path, "namespace", namespace)?;
        }
        self.resource.iter().try_for_each(|resource| push(&mut path, "resource", resource))?;
        self.name.iter().try_for_each(|name| push(&mut path, "name", name))?;
        let mut below = self.subresource.iter().flat_map(|subresource| subresource.split('/'));
        below.try_for_each(|segment| push(&mut path, "subresource", segment))?;
        Ok(path)
    }
}

fn push(path: &mut String, part: &str, segment: &str) -> Result<(), String> {
    if segment.is_empty() {
        return Err(format!("the {part} may not be empty"));
    }
    if let Some(problem) = names::path_segment(segment).first() {
        return Err(format!("the {part} {segment:?} {problem}"));
    }
    if !path.ends_with('/') {
        path.push('/');
    }
    path.extend(utf8_percent_encode(segment, ESCAPED));
    Ok(())
}
