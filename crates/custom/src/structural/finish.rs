//! Each node's final form, and the checks that need all that is said of it.

use skeg_core::Value;
use skeg_core::field::Path;
use skeg_schema::Pattern;

use super::node::{self, BOUNDS, EMBEDDED, INT_OR_STRING, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, VALUES, VARIANTS};
use super::{Outcome, lists, refuse};

/// The types that keywords mean something for. The empty one is that of a value that may have several.
const APPLICABLE: [(&[&str], &[&str]); 6] = [
    (&["minimum", "maximum", "multipleOf"], &["integer", "number", INT_OR_STRING, ""]),
    (&["minLength", "maxLength", "pattern"], &["string", INT_OR_STRING, ""]),
    (&["minItems", "maxItems", "items"], &["array", ""]),
    (&["minProperties", "maxProperties", VALUES, PRESERVE], &["object", ""]),
    (&[LIST_TYPE, LIST_KEYS], &["array"]),
    (&[MAP_TYPE, EMBEDDED], &["object"]),
];

pub(super) fn finish(node: &mut Value, at: &Path<'_>) -> Outcome {
    if !node::is_map(node) {
        node.remove(VALUES);
    }
    if let Some(variants) = node.remove(VARIANTS) {
        node.set("description", format!("{}\n\n{}", node["description"].text(), variants.text()).trim_start());
    }
    if node["nullable"].is_true() {
        node::spare_null(node);
    }
    node::flag_exclusive_bounds(node);
    check_constraints(node, at)?;

    for (name, field) in node.get_mut("properties").into_iter().flat_map(|fields| fields.make_map().iter_mut()) {
        finish(field, &at.field(name))?;
    }
    for keyword in ["items", VALUES] {
        node.get_mut(keyword).map_or(Ok(()), |element| finish(element, &at.key("*")))?;
    }
    lists::settle(node, at)?;
    settle_default(node, at)
}

fn check_constraints(node: &Value, at: &Path<'_>) -> Outcome {
    let own = node::type_of(node);
    let mut foreign = APPLICABLE.iter().filter(|(_, types)| !types.contains(&own)).flat_map(|(keywords, _)| *keywords);
    let text_format = node["format"].as_str().filter(|format| own != "string" && skeg_schema::is_known_format(format));
    if let Some(keyword) = foreign.find(|keyword| node::has(node, keyword)).or(text_format.map(|_| &"format")) {
        let own = if own.is_empty() { "any" } else { own };
        return refuse(at, format_args!("{keyword} does not apply to a value of type {own}"));
    }
    for (lower, upper) in BOUNDS {
        if node[lower].as_f64().zip(node[upper].as_f64()).is_some_and(|(lower, upper)| lower > upper) {
            return refuse(at, format_args!("{lower} {} is above {upper} {}", node[lower], node[upper]));
        }
    }
    if node["multipleOf"].as_f64().is_some_and(|factor| factor <= 0.0) {
        return refuse(at, "multipleOf must be above zero");
    }
    if own.is_empty() && node::has_rules(node) {
        return refuse(at, "rules cannot see into a value that may have several types, so they would never run");
    }
    node["pattern"].as_str().map_or(Ok(()), Pattern::check).or_else(|error| refuse(at, error))
}

/// A default has the nulls that Rust writes for `None`, and a server wants it as it would store it.
fn settle_default(node: &mut Value, at: &Path<'_>) -> Outcome {
    let Some(mut default) = node.remove("default") else { return Ok(()) };
    let schema = skeg_schema::from_openapi_part(node);
    let invalid = |problem: String| refuse(at, format_args!("the default is not valid: {problem}"));
    if let Err(mismatch) = skeg_schema::conform(&mut default, &schema) {
        return invalid(mismatch.to_string());
    }
    let errors = skeg_schema::validate(&default, None, &schema, at);
    if let Some(error) = errors.into_iter().chain(skeg_rules::check_default(&schema, &default, at)).next() {
        return invalid(error.body());
    }
    node.set("default", default);
    Ok(())
}
