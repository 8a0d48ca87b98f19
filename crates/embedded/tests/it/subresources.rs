use serde::Deserialize;
use serde_json::{Value, json};
use skeg::client::{Impersonation, Request};
use skeg::prelude::*;
use skeg::server::{Builder, Call, Error, Status};

use crate::library::{book, library, shelves, v2};

#[derive(Deserialize)]
struct Loan {
    copies: i32,
}

async fn lend(Call { object, body, user, client, .. }: Call<v2::Book, Loan>) -> skeg::Result<Value> {
    if body.copies > object.spec.copies {
        return Err(Status::conflict("library.example.com", "books", &object.name_any(), "too few copies").into());
    }
    shelves(&client).1.patch_status(&object.name_any(), Patch::Merge(json!({"status": {"lent": body.copies}}))).await?;
    Ok(json!({"to": user.name}))
}

fn lending_library() -> Builder {
    library().view("loan", async |call: Call<v2::Book>| Ok(call.object.status)).action("loan", lend)
}

async fn loan(request: Request, name: &str) -> skeg::Result<Value> {
    request.namespace("default").resource("books").name(name).subresource("loan").send().await?.decode()
}

#[tokio::test]
async fn a_view_and_an_action_answer_in_every_version() -> anyhow::Result<()> {
    let server = lending_library().start().await?;
    shelves(&server.client()).1.create(&book("a", 2)).await?;
    for (version, copies) in [("v1", 1), ("v2", 2)] {
        let rest = server.client().rest(&format!("library.example.com/{version}"))?;
        assert_eq!(loan(rest.post().body(&json!({"copies": copies})), "a").await?, json!({"to": "admin"}));
        assert_eq!(loan(rest.get(), "a").await?, json!({"lent": copies}));
    }
    let rest = server.client().rest("library.example.com/v2")?;
    let listed: Value = rest.get().absolute_path("/apis/library.example.com/v2").send().await?.decode()?;
    let listed = listed["resources"].as_array().unwrap().iter().find(|it| it["name"] == "books/loan");
    assert_eq!(listed.unwrap()["verbs"], json!(["get", "create"]));
    Ok(())
}

#[tokio::test]
async fn a_call_that_cannot_be_answered_gets_the_fitting_code_and_changes_nothing() -> anyhow::Result<()> {
    let server = lending_library().start().await?;
    shelves(&server.client()).1.create(&book("a", 2)).await?;
    let (rest, one) = (server.client().rest("library.example.com/v2")?, json!({"copies": 1}));
    for (request, name, code) in [
        (rest.post().body(&json!({"copies": 3})), "a", 409),
        (rest.post().body(&json!({"copies": "one"})), "a", 400),
        (rest.post(), "a", 400),
        (rest.post().body(&one).param("dryRun", "All"), "a", 400),
        (rest.post().body(&one), "absent", 404),
        (rest.put().body(&one), "a", 405),
        (rest.delete(), "a", 405),
    ] {
        assert_eq!(loan(request, name).await.unwrap_err().status().map(|status| status.code), Some(code));
    }
    assert_eq!(loan(rest.get(), "a").await?, Value::Null);
    Ok(())
}

#[tokio::test]
async fn a_role_grants_each_verb_of_a_subresource_apart() -> anyhow::Result<()> {
    let server = lending_library().start().await?;
    shelves(&server.client()).1.create(&book("a", 2)).await?;
    let roles = "
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: borrower}
rules: [{apiGroups: [library.example.com], resources: [books/loan], verbs: [create]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: borrower}
roleRef: {kind: Role, name: borrower}
subjects: [{kind: User, name: ann}]";
    server.client().apply_manifest(roles, "test").await?;
    let rest = server.client().with_impersonation(&Impersonation::user("ann"))?.rest("library.example.com/v2")?;
    assert_eq!(loan(rest.post().body(&json!({"copies": 1})), "a").await?, json!({"to": "ann"}));
    assert!(loan(rest.get(), "a").await.unwrap_err().is_forbidden());
    Ok(())
}

#[tokio::test]
async fn a_subresource_needs_a_free_and_plain_name() {
    for name in ["status", "scale", "loan", "", "a/b", "Loan"] {
        let started = lending_library().view(name, async |_: Call<v2::Book>| Ok(())).start().await;
        assert!(matches!(started, Err(Error::Subresource { .. })), "{name}");
    }
}
