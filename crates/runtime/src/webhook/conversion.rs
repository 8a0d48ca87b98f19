//! `ConversionReview`, answered by a scheme.

use skeg_client::Encoding;
use skeg_core::{Value, map};
use skeg_scheme::Scheme;

pub(super) fn review(scheme: &Scheme, body: &[u8]) -> Result<Value, String> {
    let review: Value = Encoding::Json.decode(body).map_err(|error| error.to_string())?;
    let request = &review["request"];
    let wanted = request["desiredAPIVersion"].as_str().ok_or("the review has no request.desiredAPIVersion")?;
    let convert =
        |object: &Value| scheme.convert_value(object, wanted).map_err(|error| format!("{:?}: {error}", object.name()));
    let mut response = match request["objects"].items().iter().map(convert).collect::<Result<Value, _>>() {
        Ok(objects) => map! {"convertedObjects": objects, "result": map! {"status": "Success"}},
        Err(message) => map! {"result": map! {"status": "Failure", "message": message}},
    };
    response.set("uid", &request["uid"]);
    Ok(map! {"apiVersion": review.api_version(), "kind": "ConversionReview", "response": response})
}
