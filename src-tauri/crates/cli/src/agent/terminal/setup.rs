//! Asks for the API's address, key and model.

use anyhow::{Result, bail};
use codedrop_agent::api::Client;
use codedrop_engine::model::Endpoint;
use codedrop_engine::view::{ErrorCode, ModelSettings, TrustState};
use codedrop_words::{reworded, t};

use super::keys::ask;
use super::screen::Screen;
use super::style::{DIM, GREEN, PLAIN, YELLOW};
use crate::agent::desk::Desk;
use crate::arguments::ProjectAction;
use crate::session::Session;

const MOST_LISTED: usize = 30;

/// At a start with no model: asks only for what is missing.
pub fn first(session: &Session, desk: &mut Desk, screen: &mut Screen) -> Result<()> {
    let trust = desk.engine.permissions(&desk.project.id)?.trust;
    if trust.state != TrustState::Trusted && trust.requests.iter().any(|request| request.file == ".env") {
        screen.say(PLAIN, &t!("setup.dotenv"));
        screen.draw(&[]);
        if crate::commands::projects::projects(session, Some(ProjectAction::Trust { dir: None })).is_ok() {
            desk.agent.configure()?;
        }
        if desk.agent.model().is_some() {
            return Ok(());
        }
    }
    screen.gap();
    screen.say(PLAIN, &t!("setup.no_model"));
    let Some(endpoint) = desk.engine.model_access(&desk.project.id)?.endpoint else { return again(desk, screen) };
    let settings = ModelSettings { model: choose_model(screen, endpoint)?, ..desk.engine.model_settings()? };
    desk.engine.set_model_settings(&settings, None)?;
    Ok(desk.agent.configure()?)
}

pub fn again(desk: &mut Desk, screen: &mut Screen) -> Result<()> {
    screen.say(DIM, &t!("setup.examples"));
    let endpoint = loop {
        match Endpoint::new(&ask(screen, &t!("setup.address"), false)?, None) {
            Ok(endpoint) => break endpoint,
            Err(error) => screen.say(YELLOW, &reworded(error, t!("setup.bad_address"))),
        }
    };
    let (base_url, key) = (endpoint.base_url.clone(), ask(screen, &t!("setup.key"), true)?);
    let model = choose_model(screen, Endpoint { key: Some(key.clone()).filter(|key| !key.is_empty()), ..endpoint })?;
    let settings = ModelSettings { base_url, model, ..ModelSettings::default() };
    match desk.engine.set_model_settings(&settings, Some(&key)) {
        // The address has been checked, so the fault is the key's.
        Err(error) if error.code == ErrorCode::Invalid => bail!(reworded(error, t!("setup.bad_key"))),
        saved => saved?,
    };
    desk.agent.choose_model(&settings.model)?;
    let saved = desk.engine.model_settings()?;
    screen.say(
        GREEN,
        &match (saved.has_key, saved.key_in_file) {
            (false, _) => t!("setup.saved"),
            (true, false) => t!("setup.saved_in_keychain"),
            (true, true) => t!("setup.saved_in_file"),
        },
    );
    if let Some((_, client)) = desk.agent.model().filter(|(_, client)| client.address() != saved.base_url) {
        screen.say(YELLOW, &t!("setup.overridden", address = client.address()));
    }
    Ok(())
}

/// One of those that the server lists, by its number, or any name.
fn choose_model(screen: &mut Screen, endpoint: Endpoint) -> Result<String> {
    let names = Client::new(endpoint).models(&|| false).unwrap_or_else(|error| {
        screen.say(YELLOW, &t!("setup.unlisted", error));
        Vec::new()
    });
    for (index, name) in names.iter().take(MOST_LISTED).enumerate() {
        screen.say(PLAIN, &format!("{:>3}  {name}", index + 1));
    }
    if names.len() > MOST_LISTED {
        screen.say(DIM, &t!("setup.more", count = names.len() - MOST_LISTED));
    }
    loop {
        let typed =
            ask(screen, &if names.is_empty() { t!("setup.model") } else { t!("setup.model_or_number") }, false)?;
        match typed.parse::<usize>().map(|number| names.get(number.wrapping_sub(1))) {
            Ok(Some(name)) => return Ok(name.clone()),
            Err(_) if !typed.is_empty() => return Ok(typed),
            _ => {}
        }
    }
}
