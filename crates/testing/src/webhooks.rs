//! Serving a test's webhooks, and telling the cluster of them.

use k8s_openapi::ByteString;
use k8s_openapi::api::admissionregistration::v1 as admission;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1 as definitions;
use skeg_client::{Kind, ResourceExt, ResourceType};
use skeg_core::{Value, value};
use skeg_runtime::{ServingCertificate, Webhooks};
use skeg_transport::Authority;
use tokio::time::{sleep, timeout};
use tower::BoxError;

use crate::background::{Background, LOOPBACK};
use crate::install::{ESTABLISH_TIMEOUT, POLL};
use crate::{Error, Result, TestCluster};

impl TestCluster {
    /// Serves webhooks over TLS on the loopback address, and returns once the cluster calls them.
    ///
    /// For a conversion webhook, this installs the CRD of each custom kind in its scheme, with all versions.
    pub async fn register(&self, webhooks: Webhooks) -> Result<()> {
        let (port, authority) = serve(webhooks.clone()).map_err(Error::Listen)?;
        let (address, ca_bundle) = (port.address, Some(ByteString(authority.into_bytes())));
        self.webhooks.lock().push(port);
        let url = |path: &str| Some(format!("https://{address}{path}"));
        for (path, scheme) in webhooks.conversions() {
            for hub in scheme.hubs() {
                let webhook =
                    definitions::WebhookClientConfig { url: url(path), ca_bundle: ca_bundle.clone(), service: None };
                self.install_crd(&scheme.crd_of(hub).webhook(webhook).build()?).await?;
            }
        }
        let name = format!("skeg-test-{:x}", fastrand::Rng::new().u64(..));
        let at =
            |path: &str| admission::WebhookClientConfig { url: url(path), ca_bundle: ca_bundle.clone(), service: None };
        self.enforce(webhooks.mutating_configuration(&format!("{name}-mutating"), at)).await?;
        self.enforce(webhooks.validating_configuration(&format!("{name}-validating"), at)).await
    }

    /// A real cluster takes a moment to load a configuration. So each gets one more webhook, which nothing serves and
    /// only a probe matches: when the probe fails, the configuration is in force.
    async fn enforce<K: Kind>(&self, configuration: Option<K>) -> Result<()> {
        let Some(configuration) = configuration else { return Ok(()) };
        let name = configuration.name_any();
        if !self.is_real() {
            return self.put(ResourceType::of::<K>(), &name, &configuration).await;
        }
        let mut tree = serde_json::to_value(configuration).map(Value::from).unwrap_or_default();
        let webhooks = tree.make_at("webhooks").make_list();
        let (mut canary, labels) = (webhooks[0].clone(), value!({"skeg-test-probe": &name}));
        let rule =
            value!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]});
        canary.set("clientConfig.url", format!("{}/probe", canary.at("clientConfig.url").text()));
        canary.set("name", format!("{name}.probe.skeg"));
        canary.set("objectSelector.matchLabels", &labels);
        canary.set("rules", vec![rule]);
        webhooks.insert(0, canary);
        self.put(ResourceType::of::<K>(), &name, &tree).await?;

        let (core, probe) = (self.installer.rest("v1")?, value!({"metadata": {"name": &name, "labels": labels}}));
        let probe =
            || core.post().namespace("default").resource("configmaps").param("dryRun", "All").body(&probe).send();
        let refused = async {
            while !probe().await.is_err_and(|error| error.to_string().contains(".probe.skeg")) {
                sleep(POLL).await;
            }
        };
        timeout(ESTABLISH_TIMEOUT, refused).await.map_err(|_| Error::NotInForce(name.clone()))
    }
}

/// The port, and the certificate of its authority.
fn serve(webhooks: Webhooks) -> Result<(Background, String), BoxError> {
    let authority = Authority::generate("skeg-test")?;
    let certificate = ServingCertificate::new(authority.server([LOOPBACK.ip().to_string()])?)?;
    let port = Background::serve(|closed| {
        let server = webhooks.bind(LOOPBACK, certificate)?;
        Ok((server.local_addr(), server.run(closed)))
    })?;
    Ok((port, authority.identity().certificate.clone()))
}
