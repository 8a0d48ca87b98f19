use skeg_client::Client;

use super::{Mock, get, ok, post, reply, with_header};

/// A server below `/cluster` that sends its first request to `location`.
async fn redirecting(status: u16, location: String) -> (Client, Mock) {
    let mock = Mock::start(move |earlier, request| match earlier {
        0 => {
            let own = request.uri().authority().unwrap().as_str();
            with_header(reply(status, ""), "location", &location.replace("SELF", own))
        }
        _ => ok(earlier, request),
    });
    let mut config = mock.config_at(&format!("https://{}/cluster", mock.address));
    config.credentials.token = Some("token".into());
    (Client::new(config).await.unwrap(), mock)
}

#[tokio::test]
async fn a_redirect_within_the_server_is_followed_with_its_body_and_credentials() {
    for (status, location) in [(307, "/cluster/moved?a=b"), (308, "https://SELF/cluster/moved?a=b")] {
        let (client, mock) = redirecting(status, location.into()).await;
        post(&client).body(&1).send().await.unwrap();
        assert_eq!(mock.log.targets(), ["/cluster/api/v1", "/cluster/moved?a=b"]);
        assert_eq!(mock.log.each(|request| request.body().clone()), ["1", "1"]);
        assert_eq!(mock.log.headers("authorization"), ["Bearer token"; 2]);
    }
}

#[tokio::test]
async fn a_write_is_never_turned_into_a_read() {
    for status in [301, 302, 303] {
        let (client, _) = redirecting(status, "/cluster/moved".into()).await;
        get(&client).send().await.unwrap();
        let (client, mock) = redirecting(status, "/cluster/moved".into()).await;
        let error = post(&client).send().await.unwrap_err();
        assert!(error.to_string().contains(r#"a redirect to "/cluster/moved""#) && mock.log.len() == 1, "{error}");
    }
}

#[tokio::test]
async fn credentials_follow_no_redirect_away_from_the_server() {
    let other = Mock::start(ok);
    let away = [format!("https://{}/cluster/x", other.address), format!("//{}/cluster/x", other.address)];
    for location in away.into_iter().chain(["http://SELF/cluster/x", "/other", "/cluster2/x"].map(String::from)) {
        let (client, mock) = redirecting(307, format!("{location}?key=hunter2")).await;
        let error = get(&client).send().await.unwrap_err().to_string();
        assert!(error.contains("is not followed") && !error.contains("hunter2"), "{error}");
        assert_eq!((mock.log.len(), other.log.len()), (1, 0), "{location}");
    }
}

#[tokio::test]
async fn a_loop_of_redirects_ends() {
    let mock = Mock::start(|_, _| with_header(reply(307, ""), "location", "/again"));
    get(&Client::new(mock.config()).await.unwrap()).send().await.unwrap_err();
    assert_eq!(mock.log.len(), 11);
}
