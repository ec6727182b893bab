use codedrop_agent::*;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

call!(Agent::new(engine: &codedrop_engine::Engine, project: &str, choices: Choices, observer: Arc<dyn Observer>) -> Result<Agent>);
call!(Agent::configure(this: &mut Agent) -> Result<()>);
call!(Agent::choose_model(this: &mut Agent, model: &str) -> Result<()>);
call!(['s] Agent::model(this: &'s Agent) -> Option<(&'s str, &'s api::Client)>);
call!(['s] Agent::limits(this: &'s Agent) -> &'s codedrop_engine::model::Limits);
call!(['s] Agent::session(this: &'s Agent) -> &'s Session);
call!(['s] Agent::sessions(this: &'s Agent) -> &'s Sessions);
call!(Agent::context_used(this: &Agent) -> u64);
call!(Agent::mode(this: &Agent) -> Result<codedrop_policy::Mode>);
call!(Agent::start_anew(this: &mut Agent) -> Result<()>);
call!(Agent::resume(this: &mut Agent, name: Option<&str>) -> Result<()>);
call!(Agent::save(this: &mut Agent, name: Option<&str>) -> Result<String>);
call!(Agent::note(this: &mut Agent, note: String));
call!(Agent::ask(this: &mut Agent, request: &str, context: &str, stop: Stop<'_>) -> Outcome);
call!(Agent::compact(this: &mut Agent, stop: Stop<'_>) -> Outcome);
call!(Agent::propose_commit(this: &mut Agent, message: Option<&str>, stop: Stop<'_>) -> Result<Option<Proposal>>);
call!(Agent::commit(this: &Agent, proposal: &Proposal, stop: Stop<'_>) -> Result<String>);
call!(Agent::uncommitted(this: &Agent) -> Option<usize>);
call!(Agent::pursue(this: &mut Agent, goal: &str, context: &str, stop: Stop<'_>) -> Outcome);
implements!(Agent: Send + Sync);

literal!(Choices { model: Option<String>, tools: Option<Vec<String>> });
implements!(Choices: Send + Sync + Debug + Clone + Default);

fields!(Denial { tool: String, summary: String, reason: String });
implements!(Denial: Send + Sync + Debug + Clone + serde::Serialize);

call!(Error::Overflow(a: codedrop_words::Phrase) -> Error);
call!(Error::Failed(a: codedrop_words::Phrase) -> Error);
call!(Error::Engine(a: codedrop_engine::view::Error) -> Error);
variants!(Error: Stopped, NoModel);
implements!(Error: Send + Sync + Debug + std::error::Error + Display + From<codedrop_engine::view::Error>);

call!(Event::Busy(a: String) -> Event);
call!(Event::Thinking(a: String) -> Event);
call!(Event::Text(a: String) -> Event);
literal!(Event::Retrying { cause: String, wait: Duration });
call!(Event::CallStarted(a: codedrop_engine::view::CallLabel) -> Event);
call!(Event::CallEnded(a: codedrop_engine::view::CallLabel, b: codedrop_engine::view::CallResult) -> Event);
call!(Event::Changed(a: Vec<codedrop_files::FileDiff>) -> Event);
literal!(Event::Subagent { id: String, name: String, doing: Option<String> });
call!(Event::Progress(a: String) -> Event);
call!(Event::Warning(a: String) -> Event);
variants!(Event: ReplyEnded);
implements!(Event: Send + Sync + Debug + Clone);

call!(Ledger(a: BTreeMap<String, Tokens>) -> Ledger);
call!(Ledger::total(this: &Ledger) -> Tokens);
call!(Ledger::cost(this: &Ledger, prices: &BTreeMap<String, BTreeMap<String, f64>>) -> Option<f64>);
implements!(Ledger: Send + Sync + Debug + Clone + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);

fields!(Listing { id: String, name: Option<String>, title: String, saved_at: i64 });
implements!(Listing: Send + Sync + Debug + Clone + Default + serde::Serialize + serde::de::DeserializeOwned);

literal!(Message::User { text: String, images: Vec<String> });
call!(Message::Assistant(a: Reply) -> Message);
literal!(Message::Tool { id: String, text: String });
call!(Message::user(text: impl Into<String>) -> Message);
implements!(Message: Send + Sync + Debug + Clone + PartialEq + serde::Serialize + serde::de::DeserializeOwned);

struct OwnObserver;

impl Observer for OwnObserver {
    fn tell(&self, _: Event) {
        unreachable!()
    }
}

literal!(Outcome { result: Result<String>, files_modified: Vec<String>, denied: Vec<Denial>, usage: Ledger });
implements!(Outcome: Send + Sync + Debug + From<std::result::Result<String, Error>>);

fields!(Proposal { message: String, stat: String });
implements!(Proposal: Send + Sync);

defaulted!(Reply { text: String, calls: Vec<ToolCall>, reasoning_content: Option<String>, extra: serde_json::Map<String, serde_json::Value>, server: String });
implements!(Reply: Send + Sync + Debug + Clone + Default + PartialEq + serde::Serialize + serde::de::DeserializeOwned);
alias!([T] Result<T> = std::result::Result<T, Error>);

fields!(Session { listing: Listing, conversation: String, requests: Vec<String>, messages: Vec<Message>, usage: Ledger });
call!(Session::markdown(this: &Session) -> String);
implements!(Session: Send + Sync + Debug + Clone + Default + serde::Serialize + serde::de::DeserializeOwned);

call!(Sessions::of(engine: &codedrop_engine::Engine, project: &str) -> Sessions);
call!(['s] Sessions::folder(this: &'s Sessions) -> &'s Path);
call!(Sessions::list(this: &Sessions) -> Vec<Listing>);
call!(Sessions::delete(this: &Sessions, name: &str) -> Result<String>);
implements!(Sessions: Send + Sync);
alias!(['a] Stop<'a> = &'a (dyn Fn() -> bool + Sync));

defaulted!(Tokens { input: u64, cached: u64, output: u64, requests: u64, uncounted: u64 });
call!(Tokens::cost(this: &Tokens, model: &str, prices: &BTreeMap<String, BTreeMap<String, f64>>) -> Option<f64>);
implements!(Tokens: Send + Sync + Debug + Copy + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);

defaulted!(ToolCall { id: String, name: String, arguments: String, extra: serde_json::Map<String, serde_json::Value> });
implements!(ToolCall: Send + Sync + Debug + Clone + Default + PartialEq + serde::Serialize + serde::de::DeserializeOwned);

call!(api::Client::new(endpoint: codedrop_engine::model::Endpoint) -> api::Client);
call!(['s] api::Client::address(this: &'s api::Client) -> &'s str);
call!(api::Client::complete(this: &api::Client, request: &api::Request<'_>, tell: &dyn Fn(Event), stop: Stop<'_>) -> Result<api::Completion>);
call!(api::Client::models(this: &api::Client, stop: Stop<'_>) -> Result<Vec<String>>);
implements!(api::Client: Send + Sync);

fields!(api::Completion { reply: Reply, tokens: Tokens, cut_off: bool });
implements!(api::Completion: Send + Sync + Debug);

call!(api::Decoder::feed(this: &mut api::Decoder, bytes: &[u8], tell: &dyn Fn(Event)) -> std::result::Result<bool, api::Fault>);
call!(api::Decoder::is_done(this: &api::Decoder) -> bool);
call!(api::Decoder::finish(this: api::Decoder, tell: &dyn Fn(Event)) -> std::result::Result<api::Completion, api::Fault>);
implements!(api::Decoder: Send + Sync + Default);

literal!(api::Fault::Passing { cause: codedrop_words::Phrase, retries: u32, after: Option<Duration> });
call!(api::Fault::Overflow(a: codedrop_words::Phrase) -> api::Fault);
call!(api::Fault::Final(a: codedrop_words::Phrase) -> api::Fault);
implements!(api::Fault: Send + Sync + Debug);

literal!(['a] api::Request { model: &'a str, system: &'a str, messages: &'a [Message], tools: &'a [serde_json::Value] });
implements!(['a] api::Request<'a>: Send + Sync);
