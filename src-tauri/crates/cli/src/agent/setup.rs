//! Asks for the API's address, key and model.

use anyhow::{Result, bail};
use codedrop_agent::Agent;
use codedrop_agent::api::Client;
use codedrop_engine::Engine;
use codedrop_engine::model::Endpoint;
use codedrop_engine::view::{ErrorCode, ModelSettings, TrustState};
use codedrop_words::{reworded, t};

use crate::console::Screen;
use crate::console::keys::ask;
use crate::console::style::{DIM, GREEN, PLAIN, YELLOW};
use crate::session::Session;

const MAX_LISTED: usize = 30;

/// At a start with no model: asks only for what is missing.
pub fn first(session: &Session, project: &str, agent: &mut Agent, screen: &mut Screen) -> Result<()> {
    let engine = &session.engine;
    let trust = engine.permissions(project)?.trust;
    if trust.state != TrustState::Trusted && trust.requests.iter().any(|request| request.file == ".env") {
        screen.say(PLAIN, &t!("setup.dotenv"));
        screen.draw(&[]);
        if crate::commands::projects::trust(session, engine.project(project)?).is_ok() {
            agent.configure()?;
        }
        if agent.model().is_some() {
            return Ok(());
        }
    }
    screen.gap();
    screen.say(PLAIN, &t!("setup.no_model"));
    let Some(endpoint) = engine.model_access(project)?.endpoint else { return again(engine, agent, screen) };
    let settings = ModelSettings { model: choose_model(screen, endpoint)?, ..engine.model_settings()? };
    engine.set_model_settings(&settings, None)?;
    Ok(agent.configure()?)
}

/// Asks for all three, and saves them.
pub fn again(engine: &Engine, agent: &mut Agent, screen: &mut Screen) -> Result<()> {
    screen.say(DIM, &t!("setup.examples"));
    let (base_url, endpoint) = loop {
        let address = ask(screen, &t!("setup.address"), false)?;
        match Endpoint::new(&address, None) {
            Ok(endpoint) => break (address, endpoint),
            Err(error) => screen.say(YELLOW, &reworded(error, t!("setup.bad_address"))),
        }
    };
    let key = ask(screen, &t!("setup.key"), true)?;
    let model = choose_model(screen, Endpoint { key: Some(key.clone()).filter(|key| !key.is_empty()), ..endpoint })?;
    let settings = ModelSettings { base_url, model, ..ModelSettings::default() };
    match engine.set_model_settings(&settings, Some(&key)) {
        // The address has been checked, so the fault is the key's.
        Err(error) if error.code == ErrorCode::Invalid => bail!(reworded(error, t!("setup.bad_key"))),
        saved => saved?,
    };
    agent.choose_model(&settings.model)?;
    let saved = engine.model_settings()?;
    screen.say(
        GREEN,
        &match (saved.has_key, saved.key_in_file) {
            (false, _) => t!("setup.saved"),
            (true, false) => t!("setup.saved_in_keychain"),
            (true, true) => t!("setup.saved_in_file"),
        },
    );
    if let Some((_, client)) = agent.model().filter(|(_, client)| !saved.base_url.starts_with(client.address())) {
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
    for (index, name) in names.iter().take(MAX_LISTED).enumerate() {
        screen.say(PLAIN, &format!("{:>3}  {name}", index + 1));
    }
    if names.len() > MAX_LISTED {
        screen.say(DIM, &t!("setup.more", count = names.len() - MAX_LISTED));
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
