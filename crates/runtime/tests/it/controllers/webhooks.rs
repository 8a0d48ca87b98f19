use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::ServiceAccount;
use skeg_client::{Client, Config, Pem, Trust};
use skeg_runtime::{Admission, Operation, ServingCertificate, Webhooks};
use skeg_transport::Authority;

use super::*;

async fn cluster_behind(webhooks: Webhooks) -> TestCluster {
    let (cluster, _) = cluster_with(&[]).await;
    cluster.register(webhooks).await.unwrap();
    cluster
}

/// Serves the webhooks, and gives a client that calls them itself.
async fn direct(webhooks: Webhooks) -> Client {
    let authority = Authority::generate("test").unwrap();
    let certificate = ServingCertificate::new(authority.server(["127.0.0.1"]).unwrap()).unwrap();
    let server = webhooks.bind(([127, 0, 0, 1], 0).into(), certificate).unwrap();
    let mut config = Config::new(&format!("https://{}", server.local_addr())).unwrap();
    config.trust = Trust::Authorities(Pem::Text(authority.identity().certificate.clone().into()));
    tokio::spawn(server.run(std::future::pending::<()>()));
    Client::new(config).await.unwrap()
}

#[tokio::test]
async fn a_validator_sees_old_and_new_and_its_words_reach_the_user() {
    let check = async |request: Admission<ConfigMap>| {
        request.warn(format!("{:?}, dry run: {}", request.operation, request.dry_run));
        match request.old {
            Some(old) if old.data != request.object.data => Err("data is fixed"),
            _ if request.operation == Operation::Delete => Err("it must stay"),
            _ => Ok(()),
        }
    };
    let cluster = cluster_behind(Webhooks::new().validate("/write", check).validate_deletion("delete", check)).await;
    let (log, client) = (Log::default(), cluster.client());
    let heard = log.clone();
    let maps = client.with_warning_handler(move |warning| heard.push(warning)).api::<ConfigMap>("default");

    maps.create(&named("a")).await.unwrap();
    let denied = maps.patch("a", Patch::Merge(json!({"data": {"k": "v"}}))).dry_run().await.unwrap_err();
    assert!(denied.is_forbidden() && denied.to_string().ends_with("denied the request: data is fixed"), "{denied}");
    assert!(maps.delete("a").await.unwrap_err().to_string().ends_with("it must stay"));
    assert_eq!(*log.0.lock(), ["Create, dry run: false", "Update, dry run: true", "Delete, dry run: false"]);
}

#[tokio::test]
async fn a_mutator_adds_changes_and_removes() {
    let edit = async |Admission { mut object, .. }: Admission<ConfigMap>| {
        object.labels_mut().insert("example.com/a".into(), "added".into());
        object.data = Some([("changed".into(), "new".into())].into());
        Result::<ConfigMap>::Ok(object)
    };
    let cluster = cluster_behind(Webhooks::new().mutate("/mutate", edit)).await;
    let map = json!({"metadata": {"name": "a", "labels": {"b": ""}}, "data": {"changed": "old", "removed": ""}});
    let map = cluster.client().api::<ConfigMap>("default").create(&object(map)).await.unwrap();
    assert_eq!(json!([map.labels(), map.data]), json!([{"b": "", "example.com/a": "added"}, {"changed": "new"}]));
}

#[tokio::test]
async fn a_mutator_leaves_fields_that_its_type_lacks() {
    let edit = async |Admission { mut object, .. }: Admission<ServiceAccount>| {
        object.secrets.get_or_insert_default().push(super::object(json!({"name": "b"})));
        Result::<ServiceAccount>::Ok(object)
    };
    let client = direct(Webhooks::new().mutate("/mutate", edit)).await;
    let account = json!({"metadata": {"name": "a"}, "newer": 1, "secrets": [{"name": "a", "newer": 2}]});
    let review =
        json!({"apiVersion": "admission.k8s.io/v1", "request": {"uid": "7", "operation": "CREATE", "object": account}});
    let reply = client.rest("v1").unwrap().post().absolute_path("/mutate").body(&review).send().await.unwrap();
    let response = reply.decode::<Value>().unwrap()["response"].take();
    let patch: Value = serde_json::from_slice(&object::<ByteString>(response["patch"].clone()).0).unwrap();
    let secrets = json!([{"name": "a", "newer": 2}, {"name": "b"}]);
    assert_eq!(
        (&response["uid"], patch),
        (&json!("7"), json!([{"op": "replace", "path": "/secrets", "value": secrets}]))
    );
}

#[tokio::test]
async fn what_is_no_review_or_panics_is_answered_and_never_allowed() {
    let check = async |_: Admission<ConfigMap>| -> Result<()> { panic!("on purpose") };
    let scheme = skeg_scheme::Scheme::builder().build().unwrap();
    let client = direct(Webhooks::new().validate("/check", check).convert("/convert", scheme)).await;
    let review = |object| {
        json!({"apiVersion": "v", "request": {"uid": "", "operation": "CREATE", "object": object}}).to_string()
    };
    let unknown = json!({"request": {"desiredAPIVersion": "a/v2", "objects": [{"apiVersion": "a/v1", "kind": "A"}]}});
    for (path, body, expected) in [
        ("/other", String::new(), "404"),
        ("/check", "{".into(), "400"),
        ("/check", "{}".into(), "400"),
        ("/check", " ".repeat((16 << 20) + 1), "413"),
        ("/check", review(json!({})), "500"),
        ("/check", review(json!({"data": "hunter2"})), r#""allowed":false"#),
        ("/check", review(json!(null)), r#""allowed":false"#),
        ("/convert", "{}".into(), "400"),
        ("/convert", unknown.to_string(), r#""status":"Failure""#),
    ] {
        let sent =
            client.rest("v1").unwrap().post().absolute_path(path).raw_body("application/json", body).send().await;
        let answer = sent.map_or_else(|error| error.to_string(), |reply| String::from_utf8_lossy(reply.bytes()).into());
        assert!(answer.contains(expected) && !answer.contains("hunter2"), "{path}: {answer}");
    }
}
