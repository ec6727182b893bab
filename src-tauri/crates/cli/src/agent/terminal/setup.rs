//! Asks for the API's address, key and model.

use anyhow::Result;
use codedrop_agent::api::Client;
use codedrop_engine::model::Endpoint;
use codedrop_engine::view::{ModelSettings, TrustState};

use super::keys::ask;
use super::screen::Screen;
use super::style::{DIM, GREEN, PLAIN, YELLOW};
use crate::agent::desk::Desk;
use crate::arguments::ProjectAction;
use crate::session::Session;

const MOST_LISTED: usize = 30;
const EXAMPLES: &str = "Any OpenAI-compatible API will do, such as
  https://api.openai.com/v1
  https://api.deepseek.com/v1
  http://localhost:11434/v1 (Ollama)";

/// At a start with no model: asks only for what is missing.
pub fn first(session: &Session, desk: &mut Desk, screen: &mut Screen) -> Result<()> {
    let trust = desk.engine.permissions(&desk.project.id)?.trust;
    if trust.state != TrustState::Trusted && trust.requests.iter().any(|request| request.file == ".env") {
        screen.say(PLAIN, "This project's .env names a model, which counts once you trust the project.");
        screen.draw(&[]);
        if crate::commands::projects::projects(session, Some(ProjectAction::Trust { dir: None })).is_ok() {
            desk.agent.configure()?;
        }
        if desk.agent.model().is_some() {
            return Ok(());
        }
    }
    screen.gap();
    screen.say(PLAIN, "No model is set up yet.");
    let Some(endpoint) = desk.engine.model_access(&desk.project.id)?.endpoint else { return again(desk, screen) };
    let settings = ModelSettings { model: choose_model(screen, endpoint)?, ..desk.engine.model_settings()? };
    desk.engine.set_model_settings(&settings, None)?;
    Ok(desk.agent.configure()?)
}

pub fn again(desk: &mut Desk, screen: &mut Screen) -> Result<()> {
    screen.say(DIM, EXAMPLES);
    let endpoint = loop {
        match Endpoint::new(&ask(screen, "Address: ", false)?, None) {
            Ok(endpoint) => break endpoint,
            Err(error) => screen.say(YELLOW, &error.message),
        }
    };
    let (base_url, key) = (endpoint.base_url.clone(), ask(screen, "Key (Enter for none): ", true)?);
    let model = choose_model(screen, Endpoint { key: Some(key.clone()).filter(|key| !key.is_empty()), ..endpoint })?;
    let settings = ModelSettings { base_url, model, ..ModelSettings::default() };
    desk.engine.set_model_settings(&settings, Some(&key))?;
    desk.agent.choose_model(&settings.model)?;
    let saved = desk.engine.model_settings()?;
    screen.say(
        GREEN,
        match (saved.has_key, saved.key_in_file) {
            (false, _) => "Saved.",
            (true, false) => "Saved, with the key in the keychain.",
            (true, true) => "Saved. There is no keychain, so the key is in a file that only you can read.",
        },
    );
    if let Some((_, client)) = desk.agent.model().filter(|(_, client)| client.address() != saved.base_url) {
        screen.say(YELLOW, &format!("The environment or a .env file comes first, and names {}.", client.address()));
    }
    Ok(())
}

/// One of those that the server lists, by its number, or any name.
fn choose_model(screen: &mut Screen, endpoint: Endpoint) -> Result<String> {
    let names = Client::new(endpoint).models(&|| false).unwrap_or_else(|error| {
        screen.say(YELLOW, &format!("There is no list of models. {error}"));
        Vec::new()
    });
    for (index, name) in names.iter().take(MOST_LISTED).enumerate() {
        screen.say(PLAIN, &format!("{:>3}  {name}", index + 1));
    }
    if names.len() > MOST_LISTED {
        screen.say(DIM, &format!("     and {} more", names.len() - MOST_LISTED));
    }
    loop {
        let typed = ask(screen, if names.is_empty() { "Model: " } else { "Model (a number or a name): " }, false)?;
        match typed.parse::<usize>().map(|number| names.get(number.wrapping_sub(1))) {
            Ok(Some(name)) => return Ok(name.clone()),
            Err(_) if !typed.is_empty() => return Ok(typed),
            _ => {}
        }
    }
}
