//! Where the address, the key and the model come from. Each test names an address, so none reaches a hosted API.

use crate::api::*;
use crate::scene::{KEY, Scene, holds};

/// The user's own `.env` names the scene's server, and the environment nothing.
fn scene_with_own_file() -> Scene {
    let mut scene = Scene::with(Api::answering(|_| say("the user's")));
    let url = scene.api.url.clone();
    scene.write(
        "../home/.env",
        format!("\u{feff}OPENAI_BASE_URL={url}/\r\nexport OPENAI_API_KEY=\"own\" # mine\r\nOPENAI_MODEL=m\r\n"),
    );
    scene.set("OPENAI_BASE_URL", "").set("OPENAI_API_KEY", "").set("OPENAI_MODEL", "");
    scene
}

#[test]
fn the_flag_and_the_environment_come_before_the_users_file() {
    let mut scene = scene_with_own_file();
    scene.done("go", &[]);
    scene.set("OPENAI_MODEL", "set").set("OPENAI_API_KEY", KEY).done("go", &[]);
    scene.done("go", &["--model", "flag"]);
    let sent = scene
        .api
        .requests()
        .into_iter()
        .map(|request| format!("{} {}", request.body["model"], request.headers["authorization"]));
    assert_eq!(
        sent.collect::<Vec<_>>(),
        ["\"m\" Bearer own".into(), format!("\"set\" Bearer {KEY}"), format!("\"flag\" Bearer {KEY}")]
    );
}

#[test]
fn a_projects_address_needs_trust_and_gets_only_its_own_key() {
    let (mut scene, projects) = (scene_with_own_file(), Api::answering(|_| say("the project's")));
    scene.set("OPENAI_API_KEY", KEY).write(".env", format!("OPENAI_BASE_URL={}\n", projects.url));
    let report = scene.done("go", &[]);
    assert_eq!(report["result"], "the user's");
    holds(&report["stderr"], "OPENAI_BASE_URL in .env");
    assert_eq!(scene.done("go", &["--trust-project"])["result"], "the project's");
    assert_eq!(projects.request(0).headers.get("authorization"), None);
    scene.write(".env", format!("OPENAI_BASE_URL={}\nOPENAI_API_KEY=${{OPENAI_API_KEY}}\n", projects.url));
    scene.done("go", &["--trust-project"]);
    assert_eq!(projects.request(1).headers["authorization"], "Bearer ${OPENAI_API_KEY}");
}

#[test]
fn a_mistake_names_its_variable_or_value() {
    let mut scene = Scene::playing([]);
    holds(scene.set("OPENAI_TEMPERATURE", "warm").failed("go", &[]), "OPENAI_TEMPERATURE must be a number");
    holds(scene.set("OPENAI_BASE_URL", "localhost/v1").failed("go", &[]), "starts with https://");
}
