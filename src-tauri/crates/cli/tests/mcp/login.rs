//! Signing in to a server, against the official SDK's OAuth routes and the conformance suite.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use codedrop_engine::view::Mode;
use serde_json::json;

use crate::bench::{Bench, CODEDROP, peer};

fn whoami(bench: &Bench) -> String {
    let mut apply = bench.command(CODEDROP).arg("apply").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    apply.stdin.take().unwrap().write_all(b"```codedrop\ntool: mcp__s__whoami\n```").unwrap();
    String::from_utf8(apply.wait_with_output().unwrap().stdout).unwrap()
}

fn log_in(bench: &Bench) {
    let mut login = bench.command(CODEDROP);
    let mut login = login.args(["mcp", "login", "s"]).stdin(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(login.stderr.take().unwrap()).lines().map(Result::unwrap);
    let page = lines.find(|line| line.starts_with("http")).unwrap();
    let browser = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().new_agent();
    let (_, back) =
        url::Url::parse(&page).unwrap().query_pairs().into_owned().find(|it| it.0 == "redirect_uri").unwrap();
    assert_eq!(browser.get(format!("{back}?code=forged&state=guessed")).call().unwrap().status(), 400);
    assert!(browser.get(&page).call().unwrap().body_mut().read_to_string().unwrap().contains("go back to CodeDrop"));
    assert!(login.wait().unwrap().success(), "{:?}", Vec::from_iter(lines));
}

#[test]
fn a_login_lasts_over_processes_is_refreshed_and_names_its_end() {
    let host = Bench::new();
    let mut server = host.node("mcp/guarded.js", &[]);
    let bench = Bench::with_servers(Mode::Bypass, json!({ "s": { "url": server.line() } }));
    let mut order = |order: &str| {
        server.say(order);
        assert_eq!(server.line(), order);
    };
    assert!(whoami(&bench).contains("codedrop mcp login"));
    log_in(&bench);
    assert!(whoami(&bench).contains("a signed-in user"));
    // The second refresh needs the token that the first one saved.
    for _ in 0..2 {
        order("expire");
        assert!(whoami(&bench).contains("a signed-in user"));
    }
    order("revoke");
    let refused = whoami(&bench);
    assert!(refused.contains("revoked") && refused.contains("codedrop mcp login"), "{refused}");
    log_in(&bench);
    assert!(whoami(&bench).contains("a signed-in user"));
    let note = std::fs::read_dir(bench.home.path().join("logins")).unwrap().next().unwrap().unwrap();
    assert!(!std::fs::read_to_string(note.path()).unwrap().contains("access-"));
    assert!(bench.command(CODEDROP).args(["mcp", "logout", "s"]).status().unwrap().success());
    assert!(whoami(&bench).contains("codedrop mcp login"));
}

#[test]
fn a_server_that_takes_no_login_says_so() {
    let servers = json!({ "s": { "url": "http://127.0.0.1:1/", "headers": { "authorization": "Bearer x" } } });
    let bench = Bench::with_servers(Mode::Default, servers);
    for (name, cause) in [("s", "has an `Authorization` header"), ("other", "MCP server")] {
        let run = bench.command(CODEDROP).args(["mcp", "login", name]).output().unwrap();
        assert!(!run.status.success() && String::from_utf8_lossy(&run.stderr).contains(cause), "{run:?}");
    }
}

fn passes(scenarios: &[&str]) {
    let bench = Bench::new();
    let suite = peer("node_modules/@modelcontextprotocol/conformance/dist/index.js");
    for scenario in scenarios {
        let mut run = bench.command("node");
        // The suite splits its command at blanks, so that names no folder.
        run.current_dir(peer("mcp")).env("CODEDROP_BIN", CODEDROP).arg(&suite);
        let run =
            run.args(["client", "--command", "node conformance-client.js", "--scenario", scenario]).output().unwrap();
        let printed = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
        assert!(
            run.status.success() && printed.contains(" 0 failed, 0 warnings") && !printed.contains("Passed: 0/"),
            "{scenario}: {printed}"
        );
    }
}

#[test]
fn the_conformance_scenarios_for_a_client_pass() {
    passes(&["initialize", "tools_call", "sse-retry"]);
}

#[test]
fn the_conformance_scenarios_for_signing_in_pass() {
    passes(&[
        "auth/metadata-default",
        "auth/metadata-var1",
        "auth/scope-from-www-authenticate",
        "auth/scope-from-scopes-supported",
        "auth/scope-omitted-when-undefined",
        "auth/scope-step-up",
        "auth/scope-retry-limit",
        "auth/token-endpoint-auth-basic",
        "auth/token-endpoint-auth-post",
        "auth/token-endpoint-auth-none",
        "auth/resource-mismatch",
        "auth/pre-registration",
        "auth/2025-03-26-oauth-metadata-backcompat",
        "auth/2025-03-26-oauth-endpoint-fallback",
    ]);
}
