//! `codedrop serve`: the routes, their guards, and what survives a kill.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr};

use serde_json::{Value, json};

use crate::scratch::{BINARY, Scratch, call};

pub const TOKEN: &str = "test-token";

pub struct Server {
    child: Child,
    pub port: u16,
    token: String,
    /// Its terminal, if it has one.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    screen: Option<BufReader<std::process::ChildStdout>>,
    _errors: Option<BufReader<ChildStderr>>,
}

pub fn read_until(reader: &mut impl Read, end: &str) -> String {
    let mut seen = Vec::new();
    while !seen.ends_with(end.as_bytes()) {
        let mut byte = [0];
        reader.read_exact(&mut byte).unwrap_or_else(|_| panic!("it ended after: {}", String::from_utf8_lossy(&seen)));
        seen.extend(byte);
    }
    String::from_utf8(seen).unwrap()
}

fn port_from(reader: &mut impl BufRead) -> u16 {
    read_until(reader, "http://127.0.0.1:");
    read_until(reader, "\n").trim().parse().unwrap()
}

impl Server {
    pub fn start(scratch: &Scratch, flags: &[&str]) -> Self {
        let mut child = scratch
            .command(BINARY)
            .env("CODEDROP_TOKEN", TOKEN)
            .args(["serve", "--port", "0"])
            .args(flags)
            .spawn()
            .unwrap();
        let mut errors = BufReader::new(child.stderr.take().unwrap());
        Self { port: port_from(&mut errors), child, token: TOKEN.into(), screen: None, _errors: Some(errors) }
    }

    /// Under util-linux `script`, which gives it a terminal to ask in.
    #[cfg(target_os = "linux")]
    fn in_terminal(scratch: &Scratch) -> Self {
        let mut script = scratch.command("script");
        script.env("CODEDROP_TOKEN", TOKEN).env("BINARY", BINARY).env("NO_COLOR", "1");
        let mut child = script
            .args(["-qfec", "echo $$ > ../pid; exec \"$BINARY\" serve --port 0 --cwd .", "/dev/null"])
            .spawn()
            .unwrap();
        let mut screen = BufReader::new(child.stdout.take().unwrap());
        Self { port: port_from(&mut screen), child, token: TOKEN.into(), screen: Some(screen), _errors: None }
    }

    #[cfg(target_os = "linux")]
    fn kill_in_terminal(mut self, scratch: &Scratch) {
        assert!(
            std::process::Command::new("kill")
                .args(["-KILL", scratch.read("../pid").trim()])
                .status()
                .unwrap()
                .success()
        );
        self.child.wait().unwrap();
    }

    #[cfg(target_os = "linux")]
    fn question(&mut self) -> String {
        read_until(self.screen.as_mut().unwrap(), "[y/n] ")
    }

    #[cfg(target_os = "linux")]
    fn say(&mut self, line: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    fn raw(&self, method: &str, path: &str, headers: &str, body: &str) -> (u16, String, Value) {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        write!(
            stream,
            "{method} {path} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        (head[9..12].parse().unwrap(), head.to_lowercase(), serde_json::from_str(body).unwrap())
    }

    fn send(&self, method: &str, path: &str, body: Value) -> (u16, Value) {
        let headers = format!("Host: 127.0.0.1:{}\r\nAuthorization: Bearer {}\r\n", self.port, self.token);
        let (status, _, json) =
            self.raw(method, path, &headers, &if body.is_null() { String::new() } else { body.to_string() });
        (status, json)
    }

    fn get(&self, path: &str) -> Value {
        self.send("GET", path, Value::Null).1
    }

    fn post(&self, path: &str, body: Value) -> Value {
        self.send("POST", path, body).1
    }

    /// Starts a conversation, and gives the path of its turns.
    pub fn converse(&self) -> String {
        let opening = self.post(
            "/v1/conversations",
            json!({"project": self.get("/v1/projects")["projects"][0]["id"], "request": "Help"}),
        );
        assert!(opening["message"].as_str().unwrap().contains("Help"));
        format!("/v1/conversations/{}/turns", opening["id"].as_str().unwrap())
    }

    /// Submits a reply, and gives the path of its turn.
    pub fn submit(&self, turns: &str, id: &str, text: &str) -> String {
        format!(
            "/v1/turns/{}",
            self.post(turns, json!({"reply_id": id, "text": text, "source": "stream"}))["id"].as_str().unwrap()
        )
    }

    pub fn done(&self, turn: &str) -> Value {
        (0..12).map(|_| self.get(&format!("{turn}?wait=10"))).find(|turn| turn["state"] == "done").unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

fn append(text: &str) -> String {
    call(json!({"tool": "append_file", "path": "log", "content": text}))
}

#[test]
fn pages_and_strangers_are_refused() {
    let scratch = Scratch::with(&[]);
    let server = Server::start(&scratch, &["--cwd", "."]);
    let (host, bearer) = (format!("Host: 127.0.0.1:{}\r\n", server.port), format!("Authorization: Bearer {TOKEN}\r\n"));
    let rows = [
        ("GET", "/v1/projects", format!("{host}{bearer}"), 200),
        ("GET", "/v1/projects", format!("{host}{bearer}Origin: chrome-extension://abc\r\n"), 200),
        ("GET", "/v1/projects", host.clone(), 401),
        ("GET", "/v1/projects", format!("{host}Authorization: Bearer {TOKEN}x\r\n"), 401),
        ("GET", "/v1/projects", format!("{host}Authorization: Bearer \r\n"), 401),
        ("POST", "/v1/turns/t/cancel", host.clone(), 401),
        ("GET", "/v1/projects", format!("{host}{bearer}Origin: https://chatgpt.com\r\n"), 403),
        ("GET", "/v1/health", format!("{host}Origin: null\r\n"), 403),
        ("OPTIONS", "/v1/pair", format!("{host}Origin: http://localhost:3000\r\n"), 403),
        ("GET", "/v1/health", format!("Host: rebound.example:{}\r\n", server.port), 403),
        ("POST", "/v1/turns/t/approve", format!("{host}{bearer}"), 404),
        ("POST", "/v1/projects", format!("{host}{bearer}"), 404),
        ("POST", "/v1/conversations", format!("{host}{bearer}"), 400),
        ("GET", "/v1/turns/t?wait=soon", format!("{host}{bearer}"), 400),
    ];
    for (method, path, headers, wanted) in rows {
        let (status, head, body) = server.raw(method, path, &headers, "");
        assert_eq!(status, wanted, "{method} {path} {headers}");
        assert!(
            !head.contains("access-control")
                && (status == 200 || body["error"]["code"].is_string() && body["error"]["message"].is_string())
        );
    }
    assert_eq!(
        server.raw("GET", "/v1/health", &host, "").2,
        json!({"name": "codedrop", "version": env!("CARGO_PKG_VERSION")})
    );
    let turns = server.converse();
    assert_eq!(server.send("POST", &turns, json!({"reply_id": "1", "text": " ".repeat((8 << 20) + 1)})).0, 413);
    let taken = scratch.run(&["serve", "--port", &server.port.to_string()], "");
    assert!(taken.status == 1 && taken.err.contains("another program"));
}

#[test]
fn the_port_comes_from_the_flag_or_else_the_variable() {
    let scratch = Scratch::with(&[]);
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    let first_line = |variable: &str, flags: &[&str]| {
        let mut child =
            scratch.command(BINARY).env("CODEDROP_PORT", variable).arg("serve").args(flags).spawn().unwrap();
        let line = read_until(child.stderr.as_mut().unwrap(), "\n");
        let _ = (child.kill(), child.wait());
        line
    };
    assert!(first_line(&port, &[]).contains(&format!("Port {port} cannot be opened")));
    assert!(first_line("soon", &[]).contains("CODEDROP_PORT is `soon`"));
    assert!(first_line(&port, &["--port", "0"]).starts_with("Listening"));
}

#[test]
fn browsers_are_offered_only_what_the_user_added() {
    let scratch = Scratch::with(&[]);
    scratch.apply("acceptEdits", &append("x"));
    let server = Server::start(&scratch, &[]);
    assert_eq!(server.get("/v1/projects"), json!({"projects": []}));
    scratch.run(&["projects", "add"], "");
    let (id, turns) = (server.get("/v1/projects")["projects"][0]["id"].clone(), server.converse());
    scratch.run(&["projects", "remove"], "");
    assert_eq!(server.send("POST", "/v1/conversations", json!({"project": id, "request": ""})).0, 404);
    assert_eq!(server.send("POST", &turns, json!({"reply_id": "1", "text": ""})).0, 404);
}

#[test]
fn a_page_cannot_reach_a_conversation_of_the_terminal() {
    let scratch = Scratch::with(&[]);
    scratch.run(&["prompt"], "");
    let message = scratch.apply("acceptEdits", &append("x")).out;
    let turn = message.lines().next().unwrap().rsplit(' ').next().unwrap();
    let pointer = std::fs::read_dir(scratch.data().join("last-prompt")).unwrap().next().unwrap().unwrap().path();
    let turns = format!("/v1/conversations/{}/turns", std::fs::read_to_string(pointer).unwrap());
    let server = Server::start(&scratch, &["--cwd", ".", "--permission-mode", "acceptEdits"]);
    assert_eq!(server.send("GET", &format!("/v1/turns/{turn}"), Value::Null).0, 404);
    assert_eq!(server.send("POST", &turns, json!({"reply_id": "1", "text": append("y")})).0, 404);
    assert!(!scratch.read("log").contains('y'));
}

#[test]
fn news_stays_until_its_receipt_comes_back_unless_the_caller_confirms_nothing() {
    let scratch = Scratch::with(&[]);
    let server = Server::start(&scratch, &["--cwd", ".", "--permission-mode", "acceptEdits"]);
    let turns = server.converse();
    let route = |name: &str| turns.replace("/turns", name);
    let has_news = || server.get(&turns)["has_news"].as_bool().unwrap();
    let turn = server.submit(&turns, "r1", &append("x"));
    server.done(&turn);
    server.post(&format!("{turn}/delivered"), Value::Null);
    assert!(!has_news());

    scratch.run(&["undo"], "");
    let unsent = server.post(&route("/reminder"), json!({"confirms": true}));
    let sent = server.post(&route("/messages"), json!({"request": "Next", "confirms": true}));
    assert!([&unsent, &sent].iter().all(|given| given["message"].as_str().unwrap().contains("undid")) && has_news());
    assert_eq!(server.send("POST", &route("/told"), json!({"receipt": sent["receipt"]})).0, 200);
    assert!(!has_news());

    scratch.run(&["redo"], "");
    let plain = server.post(&route("/messages"), json!({"request": "Next"}));
    assert!(plain["message"].as_str().unwrap().contains("redid") && plain["receipt"].is_null() && !has_news());
}

#[test]
fn a_reply_runs_once_through_races_and_a_kill_and_is_delivered_once() {
    let (scratch, flags) = (Scratch::with(&[]), ["--cwd", ".", "--permission-mode", "acceptEdits"]);
    let server = Server::start(&scratch, &flags);
    let turns = server.converse();
    let submitted: std::collections::HashSet<String> = std::thread::scope(|scope| {
        let racers: Vec<_> = (0..8).map(|_| scope.spawn(|| server.submit(&turns, "r1", &append("x\n")))).collect();
        racers.into_iter().map(|racer| racer.join().unwrap()).collect()
    });
    let turn = submitted.iter().next().unwrap();
    let message = server.done(turn)["message"].clone();
    assert!(
        submitted.len() == 1 && message.as_str().unwrap().starts_with(&format!("[Tool Result] turn {}", &turn[10..]))
    );
    let claim = |server: &Server, tab: &str| server.post(&format!("{turn}/claim"), json!({"tab": tab}));
    assert_eq!((&claim(&server, "one")["granted"], &claim(&server, "two")["granted"]), (&json!(true), &json!(false)));
    drop(server);

    let server = Server::start(&scratch, &flags);
    assert_eq!((&server.submit(&turns, "r1", &append("y\n")), &server.get(turn)["message"]), (turn, &message));
    assert_eq!(claim(&server, "two")["granted"], false);
    server.post(&format!("{turn}/release"), json!({"tab": "one"}));
    assert_eq!(claim(&server, "two")["taken_over"], true);
    assert_eq!(server.post(&format!("{turn}/delivered"), Value::Null)["delivery"], "delivered");
    assert_eq!((claim(&server, "two")["granted"].clone(), scratch.read("log")), (json!(false), "x\n".into()));
    assert_eq!(server.get(&turns)["turns"].as_array().unwrap().len(), 1);
}

#[test]
#[cfg(unix)]
fn a_command_that_a_kill_interrupted_is_reported_and_never_run_again() {
    let (scratch, flags) = (Scratch::with(&[]), ["--cwd", ".", "--permission-mode", "bypass"]);
    let mut server = Server::start(&scratch, &flags);
    let reply =
        call(json!({"tool": "run_command", "command": "echo ran >> log; kill -KILL $PPID"})) + &append("after\n");
    let turns = server.converse();
    let turn = {
        // The server may die before it has answered.
        let body = json!({"reply_id": "r1", "text": reply}).to_string();
        let mut stream = TcpStream::connect(("127.0.0.1", server.port)).unwrap();
        let head = format!("POST {turns} HTTP/1.1\r\nHost: 127.0.0.1:{}\r\nAuthorization: Bearer {TOKEN}", server.port);
        write!(stream, "{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()).unwrap();
        server.child.wait().unwrap();
        server = Server::start(&scratch, &flags);
        server.done(&server.submit(&turns, "r1", &reply))
    };
    assert!(turn["results"][0]["output"].as_str().unwrap().contains("interrupted"));
    assert_eq!((&turn["results"][1]["status"], scratch.read("log").as_str()), (&json!("skipped"), "ran\n"));
    assert!(scratch.run(&["undo"], "").status == 0 && !scratch.path("log").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn the_terminal_asks_again_after_a_kill_and_takes_a_note() {
    let scratch = Scratch::with(&[]);
    let mut server = Server::in_terminal(&scratch);
    let turns = server.converse();
    let turn = server.submit(&turns, "r1", &append("one \u{1b}[2K\u{202e}\n"));
    assert!(server.question().contains("+one ⟨U+001B⟩[2K⟨U+202E⟩"));
    assert!((0..12).any(|_| server.get(&format!("{turn}?wait=1"))["state"] == "waiting"));
    server.kill_in_terminal(&scratch);

    let mut server = Server::in_terminal(&scratch);
    server.question();
    server.say("y");
    assert_eq!(server.done(&turn)["results"][0]["status"], "ok");
    let second = server.submit(&turns, "r2", &append("two\n"));
    server.question();
    server.say("n 换个写法");
    assert!(server.done(&second)["message"].as_str().unwrap().contains("换个写法"));
    assert_eq!(scratch.read("log").lines().count(), 1);
    server.kill_in_terminal(&scratch);
}

#[test]
#[cfg(target_os = "linux")]
fn pairing_needs_a_yes_to_the_same_code_and_is_rate_limited() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = Scratch::with(&[]);
    let mut server = Server::in_terminal(&scratch);
    let mut pair = |answer: &str| {
        let pairing = server.post("/v1/pair", json!({"name": "Chromium"}));
        assert!(pairing["token"].is_null() && server.question().contains(pairing["code"].as_str().unwrap()));
        server.say(answer);
        let collect = || server.send("POST", "/v1/pair", json!({"id": pairing["id"]}));
        let (first, again) = (collect().1, collect().0);
        assert_eq!(again, 404);
        first
    };
    assert_eq!(pair("n")["state"], "rejected");
    let token = pair("y")["token"].as_str().unwrap().to_owned();
    assert_eq!(
        (0..4).map(|_| server.send("POST", "/v1/pair", Value::Null).0).collect::<Vec<_>>(),
        [200, 200, 200, 429]
    );
    server.kill_in_terminal(&scratch);

    // This environment has no keychain; the desktop tests have a real one.
    let file = std::fs::read_dir(scratch.data().join("secrets")).unwrap().next().unwrap().unwrap();
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let mut server = Server::start(&scratch, &["--cwd", "."]);
    server.token = token;
    assert_eq!(server.send("GET", "/v1/projects", Value::Null).0, 200);
    server.token.pop();
    assert_eq!(server.send("GET", "/v1/projects", Value::Null).0, 401);
}
