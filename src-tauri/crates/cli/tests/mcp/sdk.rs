//! The official SDK as a client, and a bridge such as the desktop app starts.

use codedrop_bridge::{Bridge, Options};
use codedrop_engine::view::Preferences;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::bench::{Bench, CODEDROP, Talker};

pub const ERAS: [&str; 2] = ["2025", "2026"];

pub struct App {
    runtime: Runtime,
    bridge: Bridge,
    /// The server's entry, from the snippet that the app offers.
    pub entry: Value,
}

impl App {
    pub fn start(bench: &Bench) -> Self {
        let (runtime, engine) = (Runtime::new().unwrap(), &bench.engine);
        let bridge =
            runtime.block_on(Bridge::start(engine.clone(), Options { port: 0, ..Options::default() })).unwrap();
        engine.set_preferences(&Preferences { port: bridge.port(), ..Preferences::default() }).unwrap();
        let snippet: Value = engine.mcp_http_snippet(&bench.project).unwrap().parse().unwrap();
        Self { runtime, bridge, entry: snippet["mcpServers"]["codedrop"].clone() }
    }

    pub fn stop(self) {
        self.runtime.block_on(self.bridge.stop());
    }
}

pub fn stdio(flags: &[&str]) -> Value {
    json!({ "command": CODEDROP, "args": ([&["mcp"], flags].concat()) })
}

pub struct Client {
    talker: Talker,
    pub instructions: String,
    heard: Vec<Value>,
}

impl Client {
    pub fn connect(bench: &Bench, era: &str, entry: &Value) -> Self {
        let mut client = Self::start(bench, era, entry);
        client.instructions = client.next("instructions").as_str().unwrap().into();
        client
    }

    /// Does not wait until it has connected.
    pub fn start(bench: &Bench, era: &str, entry: &Value) -> Self {
        let talker = bench.node("mcp/client.js", &[era, &entry.to_string()]);
        Self { talker, instructions: String::new(), heard: Vec::new() }
    }

    pub fn order(&mut self, order: Value) {
        self.talker.say(order);
    }

    /// The next event of this kind.
    pub fn next(&mut self, kind: &str) -> Value {
        loop {
            if let Some(at) = self.heard.iter().position(|event| event.get(kind).is_some()) {
                return self.heard.remove(at)[kind].take();
            }
            self.heard.push(self.talker.line().parse().unwrap());
        }
    }

    pub fn tool(&mut self, name: &str) -> Option<Value> {
        self.talker.say(json!({ "order": "list" }));
        self.next("tools").as_array().unwrap().iter().find(|tool| tool["name"] == name).cloned()
    }

    pub fn begin(&mut self, tool: &str, arguments: Value) {
        self.talker.say(json!({ "order": "call", "name": tool, "arguments": arguments }));
    }

    pub fn begin_writing(&mut self, path: &str) {
        self.begin("write_file", json!({ "path": path, "content": "new\n" }));
    }

    pub fn cancel(&mut self) {
        self.talker.say(json!({ "order": "cancel" }));
        assert!(self.next("result")["failure"].is_string());
    }

    #[track_caller]
    pub fn expect(&mut self, is_error: bool, part: &str) -> String {
        let result = self.next("result");
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        assert!(result["isError"] == is_error && text.contains(part), "{result}");
        text.into()
    }

    /// The arguments with which `await_result` collects the call that has just been answered with an id.
    #[track_caller]
    pub fn handle(&mut self, doing: &str) -> Value {
        json!({ "id": self.expect(false, doing).rsplit_once("id: ").unwrap().1 })
    }

    /// Calls `await_result` until the call has finished, and gives its text.
    pub fn collect(&mut self, handle: &Value) -> String {
        loop {
            self.begin("await_result", handle.clone());
            let text = self.expect(false, "");
            if !text.starts_with("Not finished") {
                return text;
            }
        }
    }
}
