//! The connector behind a TLS proxy on loopback, with the official SDK's OAuth client as the site.

use std::time::Duration;

use codedrop_bridge::connector::{Connector, Options};
use codedrop_engine::view::{Answer, Door, Mode, Question, TunnelState};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::as_server::initialize;
use crate::bench::{Bench, Talker, eventually, peer};
use crate::giving_up::{lingering, marking};
use crate::sdk::{App, Client, ERAS};

/// The example of RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
const REDIRECT: &str = "https://chat.invalid/back";

struct Exposed {
    connector: Connector,
    tunnel: Option<Talker>,
    address: String,
    _runtime: Runtime,
}

struct Answered {
    status: u16,
    headers: ureq::http::HeaderMap,
    body: String,
}

impl Exposed {
    fn start(bench: &Bench, options: Options) -> Self {
        let runtime = Runtime::new().unwrap();
        let guest = bench.engine.remote_guest(&bench.project).unwrap();
        let connector = runtime.block_on(Connector::start(guest, bench.project.clone(), options, || {})).unwrap();
        let mut exposed = Self { connector, tunnel: None, address: "https://127.0.0.1:0".into(), _runtime: runtime };
        assert_eq!(exposed.send("/mcp", &[], Some("")).status, 503);
        exposed.open_tunnel(bench);
        exposed.connector.set_address(&exposed.address).unwrap();
        exposed
    }

    /// At the address that it had before.
    fn open_tunnel(&mut self, bench: &Bench) {
        let mut node = bench.command("node");
        node.arg(peer("mcp/tunnel.js")).args(["--url", &self.local()]);
        let tunnel = Talker::start(node.env("TUNNEL_PORT", self.address.rsplit(':').next().unwrap()));
        self.address = tunnel.line();
        self.tunnel = Some(tunnel);
    }

    fn local(&self) -> String {
        format!("http://127.0.0.1:{}", self.connector.status().port)
    }

    fn admit(&self, bench: &Bench, era: &str) -> Client {
        let mut client = Client::start(bench, era, &json!({ "url": self.connector.status().url, "oauth": true }));
        confirm(bench, &mut client, era);
        client
    }

    /// Straight to the port. With a body it is a POST.
    fn send(&self, path: &str, headers: &[(&str, &str)], body: Option<&str>) -> Answered {
        let config = ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        let method = if body.is_some() { "POST" } else { "GET" };
        let request = ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.local()));
        let request = request.header("accept", "application/json, text/event-stream");
        let headers = [("content-type", "application/json")].into_iter().chain(headers.iter().copied());
        let request = headers.fold(request, |request, (name, value)| request.header(name, value));
        let mut response = config.build().new_agent().run(request.body(body.unwrap_or_default()).unwrap()).unwrap();
        let body = response.body_mut().read_to_string().unwrap();
        Answered { status: response.status().as_u16(), headers: response.headers().clone(), body }
    }

    fn register(&self, redirect: &str) -> Value {
        let client = json!({ "client_name": "<b>ChatGPT</b>", "redirect_uris": [redirect] });
        self.send("/register", &[], Some(&client.to_string())).body.parse().unwrap()
    }

    /// `changed` comes last in the query, and so replaces what is before it.
    fn authorize(&self, changed: &str) -> Answered {
        let id = self.register(REDIRECT)["client_id"].as_str().unwrap().to_owned();
        let usual = format!("client_id={id}&redirect_uri={REDIRECT}&response_type=code&code_challenge={CHALLENGE}");
        self.send(&format!("/authorize?{usual}&code_challenge_method=S256&{changed}"), &[], None)
    }

    /// Goes on from the page with the code, once the user has answered.
    fn follow(&self, page: &Answered) -> Answered {
        self.send(page.headers["refresh"].to_str().unwrap().split_once("url=").unwrap().1, &[], None)
    }

    fn approved_code(&self, bench: &Bench) -> String {
        let page = self.authorize("");
        bench.approve();
        self.follow(&page).headers["location"].to_str().unwrap().split_once("code=").unwrap().1.into()
    }

    fn redeem(&self, code: &str, verifier: &str) -> Value {
        let form = format!("grant_type=authorization_code&code={code}&code_verifier={verifier}");
        self.send("/token", &[], Some(&form)).body.parse().unwrap()
    }

    fn refresh(&self, tokens: &Value) -> Value {
        let form = format!("grant_type=refresh_token&refresh_token={}", tokens["refresh_token"].as_str().unwrap());
        self.send("/token", &[], Some(&form)).body.parse().unwrap()
    }

    fn call_with(&self, token: &Value) -> Answered {
        let bearer = format!("Bearer {}", token.as_str().unwrap());
        self.send("/mcp", &[("authorization", &bearer)], Some(&initialize().to_string()))
    }
}

/// Compares the code on the page with the one in the app, and says yes.
fn confirm(bench: &Bench, client: &mut Client, era: &str) {
    let code = client.next("code").as_str().unwrap().to_owned();
    let is_pairing = |head: &codedrop_engine::view::ApprovalHead| head.turn.is_none();
    let head = eventually(|| bench.engine.approvals().into_iter().find(is_pairing));
    let asked = bench.engine.approval(&head.id).unwrap();
    assert_eq!(asked.question, Question::Pair { name: format!("chat.invalid (sdk-{era})"), code });
    bench.engine.answer(&head.id, head.revision, Answer::Approve { choice: Default::default() }).unwrap();
    client.next("instructions");
}

fn impatient() -> Options {
    let mut options = Options::default();
    options.patience = Duration::from_secs(2);
    options
}

#[test]
fn a_site_is_admitted_by_its_code_and_its_changes_ask_even_in_bypass_mode() {
    for era in ERAS {
        let bench = Bench::new();
        bench.engine.set_mode(&bench.project, Some(Mode::Bypass)).unwrap();
        bench.write("a.txt", "你好");
        let exposed = Exposed::start(&bench, Options::default());
        let mut client = exposed.admit(&bench, era);
        assert!(client.tool("await_result").is_some());
        client.begin("read_file", json!({ "path": "a.txt" }));
        client.expect(false, "你好");
        for (tool, arguments) in
            [("write_file", json!({ "path": "b.txt", "content": "b" })), ("run_command", marking())]
        {
            client.begin(tool, arguments);
            assert_eq!(bench.question().head.asker.door, Door::Connector);
            assert_eq!(bench.read("marks"), None);
            bench.approve();
            client.expect(false, "");
        }
        assert_eq!(bench.engine.changes(&bench.project, None, 9).unwrap().len(), 2);
        // Its calls are one conversation, which the bridge does not reach.
        let turns = bench.engine.activity(&bench.project, None, 9).unwrap();
        assert!(turns.iter().all(|row| row.turn.conversation == turns[0].turn.conversation));
        assert!(bench.engine.guest().conversation(&turns[0].turn.conversation).is_err());

        client.begin_writing("c.txt");
        bench.question();
        drop(exposed);
        bench.until_withdrawn();
        assert_eq!(bench.read("c.txt"), None);
    }
}

#[test]
fn a_dead_tunnel_is_named_and_loses_no_work() {
    let bench = Bench::new();
    let mut exposed = Exposed::start(&bench, impatient());
    let mut client = exposed.admit(&bench, "2025");
    client.begin("run_command", lingering(&bench));
    bench.approve();
    let handle = client.handle("Not finished");
    client.begin_writing("a.txt");
    let asked = bench.question().head;
    exposed.tunnel = None;
    client.next("result");
    exposed.connector.set_address(&exposed.address).unwrap();
    let is_refused = |tunnel| matches!(tunnel, TunnelState::Unreachable { cause } if cause.contains("refused"));
    eventually(|| is_refused(exposed.connector.status().tunnel).then_some(()));
    assert_eq!(bench.engine.approvals(), std::slice::from_ref(&asked));
    bench.write("go", "");
    bench.approve();
    bench.result(&asked.turn.unwrap());

    exposed.open_tunnel(&bench);
    assert!(client.collect(&handle).contains("over"));
    client.begin_writing("a.txt");
    client.expect(false, "a.txt");
    assert_eq!((bench.read("marks").unwrap().as_str(), bench.engine.approvals()), ("x", Vec::new()));
}

#[test]
fn the_sdk_refreshes_an_expired_token_and_a_revoked_one_is_told_why() {
    let bench = Bench::new();
    let mut options = Options::default();
    options.token_lifetime = Duration::from_secs(3);
    let exposed = Exposed::start(&bench, options);
    let mut client = exposed.admit(&bench, "2025");
    let first = client.next("tokens");
    eventually(|| (exposed.call_with(&first["access_token"]).status == 401).then_some(()));
    client.begin_writing("a.txt");
    bench.approve();
    client.expect(false, "");
    let second = client.next("tokens");
    assert_eq!(exposed.refresh(&first)["error"], "invalid_grant");

    exposed.connector.revoke(&exposed.connector.status().clients[0].name);
    assert!(exposed.call_with(&second["access_token"]).body.contains("revoked"));
    assert!(exposed.refresh(&second)["error_description"].as_str().unwrap().contains("revoked"));
    assert_eq!((exposed.connector.status().clients, bench.read("a.txt").unwrap().as_str()), (Vec::new(), "new\n"));
    client.order(json!({ "order": "connect" }));
    confirm(&bench, &mut client, "2025");
}

#[test]
fn it_serves_nothing_else_and_no_token_crosses_between_it_and_the_bridge() {
    let bench = Bench::new();
    let app = App::start(&bench);
    let exposed = Exposed::start(&bench, Options::default());
    let tokens = exposed.redeem(&exposed.approved_code(&bench), VERIFIER);
    let bearer = format!("Bearer {}", tokens["access_token"].as_str().unwrap());
    assert_eq!(exposed.call_with(&tokens["access_token"]).status, 200);
    for path in ["/v1/projects", "/v1/pair", "/health", &format!("/mcp/{}", bench.project), "/mcp/relay"] {
        assert_eq!(exposed.send(path, &[("authorization", &bearer)], Some("{}")).status, 404, "{path}");
    }
    assert_eq!(exposed.send("/mcp", &[("authorization", &bearer), ("host", "other.test")], Some("{}")).status, 403);
    let bridges = app.entry["headers"]["Authorization"].as_str().unwrap().strip_prefix("Bearer ").unwrap();
    assert_eq!(exposed.call_with(&bridges.into()).status, 401);
    assert_eq!(exposed.call_with(&tokens["refresh_token"]).status, 401);
    assert!(!bench.engine.accepts_token(tokens["access_token"].as_str().unwrap()).unwrap());

    bench.engine.remove_project(&bench.project).unwrap();
    assert_eq!(exposed.call_with(&tokens["access_token"]).status, 404);
    exposed.send("/revoke", &[], Some(&format!("token={}", tokens["refresh_token"].as_str().unwrap())));
    assert_eq!(exposed.call_with(&tokens["access_token"]).status, 401);
}

#[test]
fn a_code_needs_the_users_yes_and_its_verifier_and_attempts_and_sizes_are_limited() {
    let bench = Bench::new();
    let exposed = Exposed::start(&bench, Options::default());
    for redirect in ["http://chat.invalid/", "javascript:alert(1)", "https://chat.invalid/#a"] {
        assert_eq!(exposed.register(redirect)["error"], "invalid_redirect_uri");
    }
    assert_eq!(exposed.send("/register", &[], Some(&" ".repeat(9000))).status, 413);
    for changed in [
        "client_id=x",
        "redirect_uri=https://other.invalid/",
        "code_challenge=",
        "code_challenge_method=plain",
        "response_type=token",
        "resource=https://other.invalid/mcp",
    ] {
        let page = exposed.authorize(changed);
        assert!(page.status == 400 && page.body.contains(changed.split('=').next().unwrap()), "{changed}");
    }
    assert_eq!(bench.engine.approvals(), []);

    let page = exposed.authorize("");
    assert!(!page.body.contains("ChatGPT"));
    bench.answer(Answer::Reject { note: String::new() });
    assert_eq!(exposed.follow(&page).status, 403);
    let code = exposed.approved_code(&bench);
    assert_eq!(exposed.redeem(&code, "another verifier")["error"], "invalid_grant");
    assert_eq!(exposed.redeem(&code, VERIFIER)["error"], "invalid_grant");
    let code = exposed.approved_code(&bench);
    let tokens = exposed.redeem(&code, VERIFIER);
    assert_eq!(exposed.redeem(&code, VERIFIER)["error"], "invalid_grant");
    assert_eq!(exposed.call_with(&tokens["access_token"]).status, 200);
    assert_eq!([(); 3].map(|()| exposed.authorize("").status), [200, 200, 429]);

    exposed.connector.set_address("https://127.0.0.1:1").unwrap();
    assert_eq!(exposed.call_with(&tokens["access_token"]).status, 401);
    drop(exposed);
    bench.until_withdrawn();
}
