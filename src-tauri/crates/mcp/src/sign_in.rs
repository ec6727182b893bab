//! OAuth's code flow: the user's browser goes to the server's page, and comes back to a port on loopback.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::time::Duration;

use axum::Router;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::routing::get;
use reqwest::Url;
use rmcp::transport::auth::{AuthError, CredentialStore, OAuthClientConfig};
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use crate::Fault;
use crate::definition::OAuthClient;
use crate::login::Login;

const TIMEOUT: Duration = Duration::from_secs(300);
const PATH: &str = "/callback";
const RETURN: &str = "You can close this page, and go back to CodeDrop.\n可以关闭此页面，回到 CodeDrop。";

type Parameters = HashMap<String, String>;

/// Signs the user in, and saves the tokens. `open` is given the address of the page for their browser.
pub(crate) async fn sign_in(mut login: Login, client: OAuthClient, open: impl FnOnce(String)) -> Result<(), Fault> {
    let no_port = |error: std::io::Error| {
        Fault::new("cannot be signed in to: no port on this computer could be opened for the browser to come back to.")
            .saying(&error.to_string())
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, client.callback_port)).await.map_err(no_port)?;
    let redirect = format!("http://{}{PATH}", listener.local_addr().map_err(no_port)?);

    let mut manager = login.new_manager().await?;
    let challenge = login.challenge();
    manager.set_metadata(manager.resolve_metadata_from_challenge(challenge.as_deref()).await?.metadata);
    let mut scopes = if client.scopes.is_empty() { manager.select_initial_scopes(&[]).await } else { client.scopes };
    // A server that asks for one more scope names only that one.
    if challenge.is_some_and(|challenge| challenge.contains("insufficient_scope")) {
        scopes.extend(login.load().await?.into_iter().flat_map(|earlier| earlier.granted_scopes));
        scopes.sort();
        scopes.dedup();
    }
    let scopes: Vec<_> = scopes.iter().map(String::as_str).collect();
    let mut config = match client.id {
        Some(id) => OAuthClientConfig::new(id, &redirect),
        None => manager.register_client("CodeDrop", &redirect, &scopes).await?,
    };
    config.client_secret = config.client_secret.or(client.secret);
    login.secret.clone_from(&config.client_secret);
    manager.configure_client(config)?;
    manager.set_credential_store(login);

    let page = Url::parse(&manager.get_authorization_url(&scopes).await?).map_err(AuthError::from)?;
    // The system would open any other kind of address with whatever program claims it.
    if !matches!(page.scheme(), "http" | "https") {
        return Err(Fault::new("names a sign-in page that is no web address."));
    }
    let state = page.query_pairs().find(|(name, _)| name == "state").map(|(_, state)| state.into_owned());
    let state = state.unwrap_or_default();
    open(page.into());
    let late = |_| Fault::new("was not signed in to within five minutes. Start again.");
    let answer = tokio::time::timeout(TIMEOUT, browsers_return(listener, state.clone())).await.map_err(late)?;
    let Some(code) = answer.get("code") else {
        let said = ["error", "error_description"].map(|name| answer.get(name).map_or("", String::as_str));
        return Err(Fault::new("refused the sign-in.").saying(&said.join("\n")));
    };
    manager.exchange_code_for_token_with_issuer(code, &state, answer.get("iss").map(String::as_str)).await?;
    Ok(())
}

/// The parameters with which the browser comes back. Any page can call the port, so one without `state` is passed over.
async fn browsers_return(listener: TcpListener, state: String) -> Parameters {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let take = move |Query(parameters): Query<Parameters>| async move {
        let is_ours = parameters.get("state") == Some(&state) && sender.send(parameters).is_ok();
        if is_ours { Ok(RETURN) } else { Err(StatusCode::BAD_REQUEST) }
    };
    // The server runs in a task of its own, so that it still answers the browser after this has returned or is dropped.
    let (_keep_open, closed) = tokio::sync::oneshot::channel::<()>();
    let serving = axum::serve(listener, Router::new().route(PATH, get(take)));
    tokio::spawn(serving.with_graceful_shutdown(async { drop(closed.await) }).into_future());
    receiver.recv().await.unwrap_or_default()
}
