use codedrop_mcp::*;
use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

literal!(Answer { text: String, is_error: bool });
implements!(Answer: Send + Sync + Debug + Clone + Eq);

call!(Definition::read(entry: &serde_json::Value, environment: impl Fn(&str) -> Option<String>) -> std::result::Result<Definition, Mistake>);
call!(Definition::shown(entry: &serde_json::Value) -> String);
implements!(Definition: Send + Sync + Clone + Eq);

fields!(Fault { cause: String, detail: String });
implements!(Fault: Send + Sync + Debug + Clone + Eq);

fields!(Mistake { keys: Vec<String>, cause: String });
implements!(Mistake: Send + Sync + Debug + Clone + Eq);

variants!(Phase: Idle, Starting, Running, Failed, Closed);
implements!(Phase: Send + Sync + Debug + Copy + Default + Eq);

call!(Server::new(definition: Definition, folder: PathBuf, on_change: impl Fn() + Send + Sync + 'static) -> Server);
call!(['s] Server::definition(this: &'s Server) -> &'s Definition);
call!(Server::status(this: &Server) -> Status);
call!(Server::start(this: &Server));
call!(Server::status_after(this: &Server, patience: Duration) -> Status);
call!(Server::ready(this: &Server, stop: impl Fn() -> bool) -> std::result::Result<Arc<[Tool]>, Fault>);
call!(Server::relist(this: &Server, stop: impl Fn() -> bool) -> std::result::Result<Arc<[Tool]>, Fault>);
call!(Server::call(this: &Server, tool: &str, arguments: serde_json::Map<String, serde_json::Value>, stop: impl Fn() -> bool) -> std::result::Result<Answer, Fault>);
call!(Server::close(this: &Server));
implements!(Server: Send + Sync);

defaulted!(Status { phase: Phase, tools: Arc<[Tool]>, last_fault: Option<Fault> });
implements!(Status: Send + Sync + Debug + Clone + Default);

literal!(Tool { name: String, description: String, schema: serde_json::Value });
implements!(Tool: Send + Sync + Debug + Clone + Eq);
call!(fit_arguments(schema: &serde_json::Value, given: serde_json::Map<String, serde_json::Value>) -> std::result::Result<serde_json::Map<String, serde_json::Value>, String>);
call!(http_client(url: &codedrop_web::Url) -> reqwest::Result<reqwest::Client>);
call!(strict_schema(schema: &serde_json::Value) -> serde_json::Value);
