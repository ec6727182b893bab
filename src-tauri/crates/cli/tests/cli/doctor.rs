//! `codedrop doctor`. The keychain and the tray are tried on a real desktop, in `tests/desktop`.

use std::net::TcpListener;

use serde_json::{Value, json};

use crate::scratch::{BINARY, Ran, Scratch};
use crate::serve::Server;

/// On any free port, with no session bus.
fn doctor(scratch: &Scratch, variables: &[(&str, &str)], format: &str) -> Ran {
    let mut command = scratch.command(BINARY);
    let no_bus = format!("unix:path={}", scratch.path("no-bus").display());
    command.env_remove("OPENAI_API_KEY").env("CODEDROP_PORT", "0").env("DBUS_SESSION_BUS_ADDRESS", no_bus);
    Ran::from(command.envs(variables.iter().copied()).args(["doctor", "--output-format", format]).output().unwrap())
}

/// The exit status, and the first finding on `topic`.
fn finding(scratch: &Scratch, variables: &[(&str, &str)], topic: &str) -> (i32, Value) {
    let ran = doctor(scratch, variables, "json");
    let report = ran.json();
    let check = report["checks"].as_array().unwrap().iter().find(|check| check["topic"] == topic).unwrap();
    assert!(check["state"] != "failed" || check["remedy"].is_string(), "{check}");
    (ran.status, check["finding"].clone())
}

#[test]
fn optional_things_that_are_absent_do_not_fail() {
    let scratch = Scratch::with(&[]);
    let ran = doctor(&scratch, &[("PATH", "/nowhere")], "text");
    assert_eq!(ran.status, 0, "{}", ran.out);
    for line in
        ["ok      Data folder: ~/codedrop can", "note    Git: It was not found", "pip install jedi", "Nothing has"]
    {
        assert!(ran.out.replace('\\', "/").contains(line), "{line} is not in {}", ran.out);
    }
    assert_eq!(finding(&scratch, &[], "git").1["code"], "git_found");
}

#[test]
fn the_report_follows_the_language() {
    let ran = doctor(&Scratch::with(&[]), &[("CODEDROP_LANG", "zh-CN")], "text");
    let is_chinese = |line: &str| line.chars().any(|c| ('一'..='鿿').contains(&c));
    assert_eq!(ran.out.lines().skip(1).find(|line| !line.is_empty() && !is_chinese(line)), None);
    assert!(ran.out.contains("没有发现故障"), "{}", ran.out);
}

#[test]
fn the_port_is_free_ours_or_another_programs() {
    let scratch = Scratch::with(&[]);
    let at = |port: &dyn ToString| finding(&scratch, &[("CODEDROP_PORT", &port.to_string())], "port");
    assert_eq!(at(&0), (0, json!({"code": "port_free", "port": 0})));
    let server = Server::start(&scratch, &[]);
    let serving = json!({"code": "port_serving", "port": server.port, "version": env!("CARGO_PKG_VERSION")});
    assert_eq!(at(&server.port), (0, serving));
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = silent.local_addr().unwrap().port();
    assert_eq!(at(&port), (1, json!({"code": "port_foreign", "port": port})));
    assert_eq!(at(&"many").1["code"], "port_unusable");
}

#[test]
fn the_model_is_described_without_its_key_and_without_a_request() {
    let (scratch, api) = (Scratch::with(&[]), TcpListener::bind("127.0.0.1:0").unwrap());
    let host = api.local_addr().unwrap();
    let lines = format!("OPENAI_BASE_URL=http://me:SECRET1@{host}/SECRET2/v1?key=SECRET3\nOPENAI_API_KEY=SECRET4");
    std::fs::write(scratch.data().join(".env"), lines).unwrap();
    let named = [("OPENAI_MODEL", "small")];
    let set = json!({"code": "model_set", "model": "small", "address": format!("http://{host}"), "source": "user", "key": "user"});
    assert_eq!(finding(&scratch, &named, "model"), (0, set));
    assert!(!doctor(&scratch, &named, "json").out.contains("SECRET"));
    api.set_nonblocking(true).unwrap();
    assert!(api.accept().is_err());

    let misplaced = doctor(&scratch, &[("OPENAI_BASE_URL", "SECRET5")], "json");
    assert_eq!((misplaced.status, misplaced.out.contains("SECRET")), (1, false));
    assert!(misplaced.out.contains("model_faulty"));
}

#[test]
fn faulty_settings_and_servers_fail() {
    let scratch = Scratch::with(&[(".codedrop/settings.json", "{\n\"permissions\": [}")]);
    let (status, found) = finding(&scratch, &[], "settings");
    assert!(status == 1 && found["cause"].as_str().unwrap().starts_with(".codedrop/settings.json:2"), "{found}");

    scratch.write(".codedrop/settings.json", "{}");
    let settings = json!({"run": {"languageServers": {"python": "no-such-server"}}});
    std::fs::write(scratch.data().join("settings.json"), settings.to_string()).unwrap();
    let (status, found) = finding(&scratch, &[], "language_server");
    assert_eq!((status, &found["code"], &found["language"]), (1, &json!("server_faulty"), &json!("Python")));
}

#[test]
fn a_data_folder_that_cannot_be_opened_is_a_finding_among_the_others() {
    let scratch = Scratch::with(&[("file", "")]);
    let file = scratch.path("file");
    let home = [("CODEDROP_HOME", file.to_str().unwrap())];
    let (status, found) = finding(&scratch, &home, "data");
    assert_eq!((status, &found["code"]), (1, &json!("data_unusable")));
    assert_eq!(finding(&scratch, &home, "git").1["code"], "git_found");
}
