//! A model's server that answers from a script, and keeps what it was sent. The answers here are Chat Completions'.

use std::collections::{BTreeMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

#[derive(Clone)]
pub struct Answer {
    head: String,
    body: String,
    /// After the body, comment lines come until the client hangs up.
    endless: bool,
}

#[derive(Clone)]
pub struct Request {
    /// Beneath `/v1/`.
    pub path: String,
    pub headers: BTreeMap<String, String>,
    pub body: Value,
    pub bytes: usize,
}

type Script = Arc<dyn Fn(&Request) -> Answer + Send + Sync>;

pub struct Api {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

pub fn delta(delta: Value) -> Value {
    json!({ "choices": [{ "index": 0, "delta": delta }] })
}

/// These events, and no end.
pub fn unfinished(events: &[Value]) -> Answer {
    raw(&events.iter().map(|event| format!("data: {event}\n\n")).collect::<String>())
}

pub fn raw(body: &str) -> Answer {
    Answer { head: "200 OK\r\nContent-Type: text/event-stream".into(), body: body.into(), endless: false }
}

/// These deltas, and `stop`.
pub fn stream(deltas: &[Value]) -> Answer {
    let end = json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": "stop" }] });
    unfinished(&deltas.iter().cloned().map(delta).chain([end]).collect::<Vec<_>>())
}

pub fn say(text: &str) -> Answer {
    stream(&[json!({ "content": text })])
}

pub fn calls(calls: &[(&str, Value)]) -> Answer {
    let each = calls.iter().enumerate().map(|(index, (name, arguments))| {
        let function = json!({ "name": name, "arguments": arguments.to_string() });
        json!({ "tool_calls": [{ "index": index, "id": format!("call{index}"), "function": function }] })
    });
    stream(&each.collect::<Vec<_>>())
}

pub fn read(path: &str) -> Answer {
    calls(&[("read_file", json!({ "path": path }))])
}

#[cfg(unix)]
pub fn editing(path: &str, search: &str, replace: &str) -> (&'static str, Value) {
    ("edit_file", json!({ "path": path, "search": search, "replace": replace }))
}

#[cfg(unix)]
pub fn running(command: &str) -> (&'static str, Value) {
    ("run_command", json!({ "command": command, "timeout": 600 }))
}

pub fn write(path: &str, content: &str) -> Answer {
    calls(&[("write_file", json!({ "path": path, "content": content }))])
}

/// `head` is the status, and perhaps more header lines.
pub fn json_answer(head: &str, body: Value) -> Answer {
    Answer { head: format!("{head}\r\nContent-Type: application/json"), body: body.to_string(), endless: false }
}

pub fn failure(head: &str, message: &str) -> Answer {
    json_answer(head, json!({ "error": { "message": message } }))
}

impl Answer {
    pub fn endless(self) -> Self {
        Self { endless: true, ..self }
    }

    pub fn using(self, input: u64, output: u64) -> Self {
        let usage = json!({ "choices": [], "usage": { "prompt_tokens": input, "completion_tokens": output } });
        Self { body: format!("{}: a comment\n\ndata: {usage}\n\ndata: [DONE]\n\n", self.body), ..self }
    }
}

impl Request {
    pub fn messages(&self) -> &[Value] {
        self.body["messages"].as_array().unwrap()
    }

    /// The text of the message that is `back` from the end.
    pub fn text(&self, back: usize) -> &str {
        self.messages().iter().rev().nth(back).unwrap()["content"].as_str().unwrap()
    }

    pub fn has(&self, text: &str) -> bool {
        self.messages().iter().any(|message| message["content"].as_str().is_some_and(|content| content.contains(text)))
    }

    pub fn tools(&self) -> Vec<&str> {
        self.body["tools"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|tool| tool["function"]["name"].as_str().unwrap())
            .collect()
    }

    /// As strict APIs do: each call is followed by its result, and no result stands alone.
    fn is_sound(&self) -> bool {
        if self.path != "chat/completions" {
            return true;
        }
        let mut open = VecDeque::new();
        let in_order = self.messages().iter().all(|message| {
            if message["role"] == "tool" {
                return open.pop_front() == Some(&message["tool_call_id"]);
            }
            let (answered, calls) = (open.is_empty(), message["tool_calls"].as_array().into_iter().flatten());
            open.extend(calls.clone().map(|call| &call["id"]));
            let parses =
                |call: &Value| serde_json::from_str::<Value>(call["function"]["arguments"].as_str().unwrap()).is_ok();
            answered && calls.into_iter().all(parses)
        });
        in_order && open.is_empty()
    }
}

impl Api {
    /// Gives these answers in order.
    pub fn playing(answers: impl IntoIterator<Item = Answer>) -> Self {
        let answers = Mutex::new(answers.into_iter().collect::<VecDeque<_>>());
        Self::answering(move |_| {
            answers.lock().unwrap().pop_front().unwrap_or_else(|| failure("400 No", "the script is over"))
        })
    }

    pub fn answering(script: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> Self {
        let (listener, script): (_, Script) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(script));
        let api = Self { url: format!("http://{}/v1", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = api.requests.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (script, requests) = (script.clone(), requests.clone());
                std::thread::spawn(move || serve(&stream, &script, &requests));
            }
        });
        api
    }

    pub fn request(&self, index: usize) -> Request {
        self.requests()[index].clone()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn serve(mut stream: &TcpStream, script: &Script, requests: &Mutex<Vec<Request>>) -> std::io::Result<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let headers = head.iter().filter_map(|line| line.split_once(": "));
    let headers: BTreeMap<_, _> = headers.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body)?;
    let answer = if head[0].starts_with("GET /v1/models") {
        let thinking = json!({ "thinking": { "types": { "adaptive": { "supported": true } } } });
        let small = json!({ "id": "small", "max_tokens": 32_000, "capabilities": thinking });
        json_answer("200 OK", json!({ "data": [{ "id": "large" }, small] }))
    } else {
        let path = head[0].strip_prefix("POST /v1/").unwrap().split(' ').next().unwrap().to_owned();
        let request = Request { path, headers, body: serde_json::from_slice(&body)?, bytes: body.len() };
        requests.lock().unwrap().push(request.clone());
        if request.is_sound() { script(&request) } else { failure("400 No", "a call and its result are parted") }
    };
    stream.set_nodelay(true)?;
    write!(stream, "HTTP/1.1 {}\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n", answer.head)?;
    let mut send =
        |piece: &[u8]| stream.write_all(&[format!("{:x}\r\n", piece.len()).as_bytes(), piece, b"\r\n"].concat());
    // Each piece ends inside a character, wherever there is one of several bytes.
    answer.body.as_bytes().split_inclusive(|byte| *byte >= 0xc0).try_for_each(&mut send)?;
    if answer.endless {
        loop {
            send(b": still here\n\n")?;
            std::thread::sleep(Duration::from_millis(50));
        }
    }
    send(b"")
}
