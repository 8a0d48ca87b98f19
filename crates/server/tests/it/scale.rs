use skeg_core::value;

use crate::harness::Api;

#[tokio::test]
async fn a_scale_can_be_a_table_or_metadata_and_its_uid_is_a_precondition() {
    const CONTROLLERS: &str = "/api/v1/namespaces/default/replicationcontrollers";
    let api = Api::start().await;
    let template = value!({"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [{"name": "c", "image": "i"}]}});
    let controller = value!({"metadata": {"name": "web"}, "spec": {"replicas": 3, "template": template}});
    api.post(CONTROLLERS, &controller).await.expect(201);
    let scale = async |view: &str| {
        let accept = format!("application/json;as={view};v=v1;g=meta.k8s.io");
        api.get_as(&format!("{CONTROLLERS}/web/scale"), &accept).await.expect(200)
    };
    let (table, metadata) = (scale("Table").await, scale("PartialObjectMetadata").await);
    let headings = Vec::from_iter(table["columnDefinitions"].items().iter().map(|column| column["name"].text()));
    assert_eq!(headings, ["Name", "Desired", "Available", "Age"]);
    let row = &table["rows"].items()[0];
    assert_eq!(row["cells"].items()[..3], *value!(["web", 3, 0]).items());
    assert_eq!((&row["object"], metadata.kind(), metadata.name()), (&metadata, "PartialObjectMetadata", "web"));
    api.patch(&format!("{CONTROLLERS}/web/scale"), &value!({"metadata": {"uid": "other"}})).await.expect(409);
}
