use codedrop_engine::*;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::fmt::Display;
use std::path::Path;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

fields!(CallEnd { result: Option<view::CallResult>, mode: codedrop_policy::Mode });
implements!(CallEnd: Send + Sync + Debug + Clone + From<view::Turn>);

call!(Engine::approvals(this: &Engine) -> Vec<view::ApprovalHead>);
call!(Engine::approval(this: &Engine, id: &str) -> Result<view::Approval>);
call!(Engine::answer(this: &Engine, id: &str, revision: u64, answer: view::Answer) -> Result<()>);
call!(Engine::withdraw_bridged(this: &Engine));
call!(Engine::ask_to_pair(this: &Engine, name: &str, code: &str) -> Result<Pairing>);
call!(Engine::changes(this: &Engine, project: &str, before: Option<codedrop_history::ChangeId>, limit: usize) -> Result<Vec<codedrop_history::ChangeSummary>>);
call!(Engine::change(this: &Engine, project: &str, id: codedrop_history::ChangeId) -> Result<codedrop_history::ChangeDetail>);
call!(Engine::changed_paths(this: &Engine, conversation: &str) -> Result<Vec<String>>);
call!(Engine::preview_rewind(this: &Engine, project: &str, rewind: &codedrop_history::Rewind) -> Result<codedrop_history::RewindPreview>);
call!(Engine::rewind(this: &Engine, project: &str, rewind: &codedrop_history::Rewind, choice: &codedrop_history::RewindChoice) -> Result<Vec<codedrop_history::ChangeSummary>>);
call!(Engine::versions(this: &Engine, project: &str, path: &str) -> Result<Vec<codedrop_history::FileVersion>>);
call!(Engine::preview_version(this: &Engine, project: &str, path: &str, hash: &str) -> Result<Vec<codedrop_files::FileDiff>>);
call!(Engine::restore_version(this: &Engine, project: &str, path: &str, hash: &str) -> Result<()>);
call!(Engine::usage(this: &Engine, project: &str) -> Result<codedrop_history::Usage>);
call!(Engine::trash(this: &Engine, project: &str) -> Result<Vec<codedrop_history::TrashItem>>);
call!(Engine::preview_trash(this: &Engine, project: &str, item: &str) -> Result<Vec<codedrop_files::FileDiff>>);
call!(Engine::restore_trash(this: &Engine, project: &str, item: &str, to: Option<&str>) -> Result<()>);
call!(Engine::empty_trash(this: &Engine, project: &str, item: Option<&str>) -> Result<()>);
call!(Engine::tools_for(this: &Engine, conversation: &str) -> Result<Vec<codedrop_protocol::Declaration>>);
call!(Engine::project_context(this: &Engine, conversation: &str) -> Result<String>);
call!(Engine::clients(this: &Engine) -> Result<Vec<view::Client>>);
call!(Engine::admit_client(this: &Engine, name: &str) -> Result<String>);
call!(Engine::local_token(this: &Engine) -> Result<String>);
call!(Engine::revoke_client(this: &Engine, id: &str) -> Result<()>);
call!(Engine::accepts_token(this: &Engine, token: &str) -> Result<bool>);
call!(Engine::start_conversation(this: &Engine, door: view::Door, new: view::NewConversation) -> Result<view::Opening>);
call!(Engine::open_conversation(this: &Engine, door: view::Door, new: &view::NewConversation) -> Result<String>);
call!(Engine::prompt(this: &Engine, project: &str, request: &str) -> Result<String>);
call!(Engine::conversation(this: &Engine, id: &str) -> Result<view::ConversationInfo>);
call!(Engine::project_of(this: &Engine, conversation: &str) -> Result<String>);
call!(Engine::follow_up(this: &Engine, conversation: &str, request: &str) -> Result<String>);
call!(Engine::reminder(this: &Engine, conversation: &str) -> Result<String>);
call!(Engine::open(options: Options) -> Result<Engine>);
call!(Engine::subscribe(this: &Engine) -> tokio::sync::broadcast::Receiver<view::Event>);
call!(['s] Engine::data_dir(this: &'s Engine) -> &'s Path);
call!(Engine::is_attended(this: &Engine) -> bool);
call!(Engine::notices(this: &Engine) -> Vec<view::Notice>);
call!(Engine::shutdown(this: &Engine));
call!(Engine::preferences(this: &Engine) -> Result<view::Preferences>);
call!(Engine::set_preferences(this: &Engine, preferences: &view::Preferences) -> Result<()>);
call!(Engine::jobs(this: &Engine, project: &str) -> Vec<view::Job>);
call!(Engine::stop_job(this: &Engine, id: &str) -> Result<()>);
call!(Engine::language(this: &Engine) -> Result<view::Language>);
call!(Engine::expand(this: &Engine, conversation: &str, request: &str) -> Result<String>);
call!(Engine::read_bytes(this: &Engine, conversation: &str, path: &str, most: u64) -> Result<Vec<u8>>);
call!(Engine::skills(this: &Engine, project: &str) -> Result<Vec<library::Skill>>);
call!(Engine::subagents(this: &Engine, project: &str) -> Result<Vec<library::Subagent>>);
call!(Engine::slash_commands(this: &Engine, project: &str) -> Result<Vec<library::SlashCommand>>);
call!(Engine::library_problems(this: &Engine, project: &str) -> Result<Vec<String>>);
call!(Engine::log_dir(this: &Engine) -> PathBuf);
call!(Engine::mcp_instructions(this: &Engine, project: &str) -> Result<String>);
call!(Engine::mcp_snippet(this: &Engine, project: &str) -> Result<String>);
call!(Engine::mcp_http_snippet(this: &Engine, project: &str) -> Result<String>);
call!(Engine::mcp_servers(this: &Engine, project: &str) -> Result<Vec<view::McpServer>>);
call!(Engine::start_mcp_servers(this: &Engine, project: &str) -> Result<()>);
call!(Engine::restart_mcp_server(this: &Engine, project: &str, name: &str) -> Result<()>);
call!(Engine::model_access(this: &Engine, project: &str) -> Result<model::Access>);
call!(Engine::export(this: &Engine, project: &str, path: &str, content: &str) -> Result<()>);
call!(Engine::file_paths(this: &Engine, project: &str) -> Result<Vec<String>>);
call!(Engine::model_settings(this: &Engine) -> Result<view::ModelSettings>);
call!(Engine::set_model_settings(this: &Engine, settings: &view::ModelSettings, key: Option<&str>) -> Result<()>);
call!(Engine::supply_model(this: &Engine, model: Arc<dyn model::Model>));
call!(Engine::has_model(this: &Engine) -> bool);
call!(Engine::confine(this: &Engine, project: &str, name: &str, request: &str, only: Option<&[String]>) -> Result<model::Confined>);
call!(Engine::set_planning(this: &Engine, conversation: &str, on: bool) -> Result<()>);
call!(Engine::reopen_conversation(this: &Engine, conversation: &str) -> Result<()>);
call!(Engine::changed_after(this: &Engine, conversation: &str, after: codedrop_history::ChangeId) -> Result<Vec<String>>);
call!(Engine::permissions(this: &Engine, project: &str) -> Result<view::Permissions>);
call!(Engine::conversation_permissions(this: &Engine, conversation: &str) -> Result<view::Permissions>);
call!(Engine::set_mode(this: &Engine, project: &str, mode: Option<codedrop_policy::Mode>) -> Result<()>);
call!(Engine::add_rule(this: &Engine, project: &str, verdict: codedrop_policy::Verdict, rule: &str) -> Result<()>);
call!(Engine::remove_rule(this: &Engine, project: &str, id: i64) -> Result<()>);
call!(Engine::trust(this: &Engine, project: &str, fingerprint: &str) -> Result<()>);
call!(Engine::distrust(this: &Engine, project: &str) -> Result<()>);
call!(Engine::explain(this: &Engine, project: &str, trial: &view::Trial) -> Result<codedrop_policy::Decision>);
call!(Engine::projects(this: &Engine) -> Result<Vec<view::Project>>);
call!(Engine::project(this: &Engine, id: &str) -> Result<view::Project>);
call!(Engine::offered_projects(this: &Engine) -> Result<Vec<view::ProjectLabel>>);
call!(Engine::offers(this: &Engine, id: &str) -> bool);
call!(Engine::project_at(this: &Engine, folder: &Path) -> Result<view::Project>);
call!(Engine::add_project(this: &Engine, folder: &Path) -> Result<view::Project>);
call!(Engine::remove_project(this: &Engine, id: &str) -> Result<()>);
call!(Engine::locate(this: &Engine, project: &str, path: &str) -> Result<PathBuf>);
call!(Engine::make_sample(this: &Engine) -> Result<PathBuf>);
call!(Engine::try_sample(this: &Engine) -> Result<view::Project>);
call!(Engine::heard_from(this: &Engine, token: Option<&str>, version: Option<&str>));
call!(Engine::claim(this: &Engine, turn: &str, tab: &str) -> Result<view::Claim>);
call!(Engine::release(this: &Engine, turn: &str, tab: &str) -> Result<view::Turn>);
call!(Engine::delivered(this: &Engine, turn: &str) -> Result<view::Turn>);
call!(Engine::turn(this: &Engine, id: &str) -> Result<view::Turn>);
call!(Engine::turns(this: &Engine, conversation: &str) -> Result<Vec<view::Turn>>);
call!(Engine::activity(this: &Engine, project: &str, before: Option<i64>, limit: usize) -> Result<Vec<view::Activity>>);
call!(Engine::resume(this: &Engine) -> Result<()>);
call!(Engine::ask_to_undo(this: &Engine, id: &str) -> Result<view::Turn>);
call!(Engine::submit(this: &Engine, conversation: &str, reply: view::Reply) -> Result<view::Turn>);
call!(Engine::run(this: &Engine, conversation: &str, reply: view::Reply) -> Result<view::Turn>);
call!(Engine::run_call(this: &Engine, conversation: &str, text: String, announce: impl FnOnce(&str)) -> Result<CallEnd>);
call!(Engine::cancel_turn(this: &Engine, id: &str) -> Result<view::Turn>);
call!(Engine::show_turn(this: &Engine, id: &str) -> Result<view::Turn>);
call!(Engine::previews(this: &Engine, project: &str) -> Vec<view::Preview>);
call!(Engine::stop_preview(this: &Engine, project: &str));
implements!(Engine: Send + Sync + Clone);
const _: usize = MOST_REPLY_BYTES;

literal!(Options { attended: bool, graphical: bool, home: Option<PathBuf>, mode: Option<codedrop_policy::Mode>, trust: bool, only: Option<PathBuf> });
implements!(Options: Send + Sync + Debug + Clone + Default);

call!(Pairing::wait(this: Pairing, patience: Duration) -> PairingOutcome);
implements!(Pairing: Send);

variants!(PairingOutcome: Approved, Rejected, Expired);
implements!(PairingOutcome: Send + Sync + Debug + Copy + Eq);
alias!([T] Result<T> = std::result::Result<T, view::Error>);

call!(Settings::schema() -> serde_json::Value);
/// The types of its two fields have no public name.
fn settings(Settings { permissions, run }: Settings) {
    let _: Option<codedrop_policy::Mode> = permissions.default_mode;
    let _: [Vec<codedrop_policy::Rule>; 3] = [permissions.allow, permissions.ask, permissions.deny];
    let _: [Option<String>; 4] = [run.shell, run.encoding, run.model, run.searxng_url];
    let _: [Option<u64>; 2] = [run.command_timeout, run.context_tokens];
    let _: [Option<u32>; 2] = [run.max_turns, run.goal_rounds];
    let _: BTreeMap<String, serde_json::Value> = run.language_servers;
    let _: BTreeMap<String, BTreeMap<String, f64>> = run.prices;
}
implements!(Settings: Send + Sync + Debug + Clone + Default);
const _: &str = VERSION;
call!(has_tray_host() -> bool);

literal!(doctor::Examiner::Terminal { project: Option<String> });
literal!(doctor::Examiner::App { bridge: view::BridgePosition, has_tray_icon: bool });
implements!(doctor::Examiner: Send + Sync + Debug + Clone);
call!(doctor::examine(engine: std::result::Result<&Engine, &view::Error>, examiner: &doctor::Examiner) -> Vec<view::Finding>);

fields!(library::Skill { name: String, description: String, body: String, folder: Option<String> });
implements!(library::Skill: Send + Sync + Debug + Clone + Eq);

fields!(library::SlashCommand { name: String, description: String, body: String });
implements!(library::SlashCommand: Send + Sync + Debug + Clone + Eq);

fields!(library::Subagent { name: String, description: String, model: Option<String>, tools: Option<Vec<String>>, prompt: String });
implements!(library::Subagent: Send + Sync + Debug + Clone + Eq);

variants!(logs::Role: App, Cli);
implements!(logs::Role: Send + Sync + Debug + Copy + Eq);
call!(logs::start(role: logs::Role, options: &Options));

fields!(mcp::ServedTool { declaration: &'static codedrop_protocol::Declaration, read_only: bool, destructive: bool, open_world: bool });
call!(mcp::ServedTool::listed(mode: codedrop_policy::Mode) -> Vec<mcp::ServedTool>);
call!(mcp::ServedTool::find(name: &str) -> Option<mcp::ServedTool>);
implements!(mcp::ServedTool: Send + Sync + Debug + Clone + Eq);

fields!(model::Access { endpoint: Option<model::Endpoint>, model: Option<String>, limits: model::Limits });
implements!(model::Access: Send + Sync + Clone);

fields!(model::Assignment { project: String, prompt: String, agent: Option<String> });
implements!(model::Assignment: Send + Sync + Debug + Clone);

fields!(model::Confined { conversation: String, tools: Vec<String> });
implements!(model::Confined: Send + Sync);

fields!(model::Endpoint { base_url: String, key: Option<String>, headers: BTreeMap<String, String>, temperature: Option<f64>, idle_limit: Duration });
call!(model::Endpoint::new(address: &str, key: Option<String>) -> Result<model::Endpoint>);
implements!(model::Endpoint: Send + Sync + Clone);

literal!(model::Limits { max_turns: u32, goal_rounds: u32, context_tokens: u64, prices: BTreeMap<String, BTreeMap<String, f64>> });
implements!(model::Limits: Send + Sync + Debug + Clone + Default);

struct OwnModel;

impl model::Model for OwnModel {
    fn perform(
        &self,
        _: &Engine,
        _: &model::Assignment,
        _: &(dyn Fn() -> bool + Sync),
    ) -> std::result::Result<String, String> {
        unreachable!()
    }
}

fields!(view::Activity { cursor: i64, asker: view::Asker, request: String, turn: view::Turn });
implements!(view::Activity: Send + Sync + Debug + Clone + Eq + serde::Serialize);

literal!(view::Answer::Approve { choice: view::Choice });
literal!(view::Answer::Reject { note: String });
implements!(view::Answer: Send + Sync + Debug + Clone + Eq + serde::de::DeserializeOwned);

fields!(view::AppStatus { version: &'static str, language: view::Language, bridge: view::BridgePosition, extension_dir: Option<String>, data_dir: String, notices: Vec<view::Notice> });
implements!(view::AppStatus: Send + Sync + Debug + Clone + serde::Serialize);

fields!(view::Approval { head: view::ApprovalHead, question: view::Question });
implements!(view::Approval: Send + Sync + Debug + Clone + Eq + serde::Serialize);

fields!(view::ApprovalHead { id: String, revision: u64, created_at: i64, asker: view::Asker, project: Option<view::ProjectLabel>, turn: Option<String>, subject: String });
implements!(view::ApprovalHead: Send + Sync + Debug + Clone + Eq + serde::Serialize);

fields!(view::Asker { door: view::Door, name: Option<String> });
implements!(view::Asker: Send + Sync + Debug + Clone + Eq + serde::Serialize + serde::de::DeserializeOwned);

literal!(view::BridgePosition::On { port: u16 });
literal!(view::BridgePosition::Failed { error: view::Error });
variants!(view::BridgePosition: Off);
implements!(view::BridgePosition: Send + Sync + Debug + Clone + Default + serde::Serialize);

fields!(view::CallLabel { tool: String, summary: String, block: usize, fingerprint: String });
implements!(view::CallLabel: Send + Sync + Debug + Clone + Eq + serde::Serialize + serde::de::DeserializeOwned);

fields!(view::CallResult { tool: String, status: codedrop_protocol::Status, output: String, partial: bool, reason: Option<codedrop_policy::Decision> });
implements!(view::CallResult: Send + Sync + Debug + Clone + Eq + serde::Serialize + serde::de::DeserializeOwned);

literal!(view::Check { topic: view::Topic, state: view::CheckState, title: String, summary: String, remedy: Option<String>, finding: view::Finding });
implements!(view::Check: Send + Sync + Debug + Clone + serde::Serialize);

variants!(view::CheckState: Ok, Note, Failed);
implements!(view::CheckState: Send + Sync + Debug + Copy + Eq + serde::Serialize);

fields!(view::Checkup { version: &'static str, system: String, ok: bool, conclusion: String, checks: Vec<view::Check>, text: String });
implements!(view::Checkup: Send + Sync + Debug + Clone + serde::Serialize);

defaulted!(view::Choice { declined: Option<codedrop_files::Declined>, declined_commands: Option<Vec<usize>>, always: Option<view::Scope>, rewind: Option<codedrop_history::RewindChoice> });
implements!(view::Choice: Send + Sync + Debug + Clone + Default + Eq);

fields!(view::Claim { granted: bool, taken_over: bool, turn: view::Turn });
implements!(view::Claim: Send + Sync + Debug + Clone + Eq + serde::Serialize);

fields!(view::Client { id: String, name: String, paired_at: i64, seen_at: Option<i64>, version: Option<String>, fit: Option<view::Fit>, token_in_file: bool });
implements!(view::Client: Send + Sync + Debug + Clone + Eq + serde::Serialize);

fields!(view::ConversationInfo {
    id: String,
    project: view::ProjectLabel,
    asker: view::Asker,
    request: String,
    created_at: i64
});
implements!(view::ConversationInfo: Send + Sync + Debug + Clone + Eq + serde::Serialize);

variants!(view::Coverage: Files, ReadOnly, TooLarge, Background, MovesHead);
implements!(view::Coverage: Send + Sync + Debug + Copy + Eq + serde::Serialize);

variants!(view::Delivery: None, Pending, Claimed, Delivered);
implements!(view::Delivery: Send + Sync + Debug + Copy + Eq + serde::Serialize + serde::de::DeserializeOwned);

variants!(view::Door: Browser, Paste, Sample, Terminal, Mcp);
implements!(view::Door: Send + Sync + Debug + Copy + Eq + serde::Serialize + serde::de::DeserializeOwned);

fields!(view::Error { code: view::ErrorCode, message: String });
call!(view::Error::new(code: view::ErrorCode, message: impl Into<String>) -> view::Error);
implements!(view::Error: Send + Sync + From<codedrop_history::Error> + From<codedrop_files::Error> + Debug + Clone + Eq + serde::Serialize + std::error::Error + Display);

variants!(view::ErrorCode: Invalid, NotFound, TooLarge, Unauthorized, Forbidden, RateLimited, KeychainLocked, PortTaken, ProjectMissing, BadSettings, Stale, Conflict, AlreadyExists, NothingToUndo, BackupMissing, NoWindow, NewerStore, ExtensionOutdated, Io);
implements!(view::ErrorCode: Send + Sync + Debug + Copy + Eq + serde::Serialize);

literal!(view::Event::Show { approval: String });
literal!(view::Event::Turn { project: String, turn: String });
literal!(view::Event::Jobs { project: String });
literal!(view::Event::History { project: String });
literal!(view::Event::Services { project: String });
literal!(view::Event::Indexing { project: String, done: usize, total: usize });
literal!(view::Event::Snapshot { project: String, done: usize, total: usize });
variants!(view::Event: Approvals, Request, Projects, Connections);
implements!(view::Event: Send + Sync + Debug + Clone + Eq + serde::Serialize);

literal!(view::Finding::DataUsable { path: String });
literal!(view::Finding::DataRebuilt { set_aside: String });
literal!(view::Finding::DataNewer { cause: String });
literal!(view::Finding::DataUnusable { cause: String });
literal!(view::Finding::SettingsFaulty { cause: String });
literal!(view::Finding::PortFree { port: u16 });
literal!(view::Finding::PortServing { port: u16, version: String });
literal!(view::Finding::PortRival { port: u16, version: String });
literal!(view::Finding::PortForeign { port: u16 });
literal!(view::Finding::PortUnusable { cause: String });
literal!(view::Finding::ExtensionPaired { name: Option<String>, seen_at: Option<i64>, version: Option<String>, fit: Option<view::Fit> });
literal!(view::Finding::GitFound { version: String });
literal!(view::Finding::ModelSet { model: String, address: String, source: view::ModelSource, key: Option<view::ModelSource> });
literal!(view::Finding::ModelUnnamed { address: String, source: view::ModelSource });
literal!(view::Finding::ModelFaulty { cause: String });
literal!(view::Finding::ServerFound { language: &'static str, name: String });
literal!(view::Finding::ServerMissing { language: &'static str, install: &'static str });
literal!(view::Finding::ServerUntrusted { language: &'static str, name: String });
literal!(view::Finding::ServerOff { language: &'static str });
literal!(view::Finding::ServerFaulty { language: &'static str, cause: String });
variants!(view::Finding: SettingsSound, ExtensionUnpaired, KeychainOpen, KeychainAbsent, KeychainLocked, KeychainSilent, TrayAvailable, TrayNoDesktop, TrayNoLibrary, TrayNoHost, GitMissing, ModelUnset);
call!(view::Finding::standing(this: &view::Finding) -> (view::Topic, view::CheckState));
implements!(view::Finding: Send + Sync + Debug + Clone + Eq + serde::Serialize);

variants!(view::Fit: Same, Older, Newer, TooOld);
call!(view::Fit::of(extension: &str) -> Option<view::Fit>);
implements!(view::Fit: Send + Sync + Debug + Copy + Eq + serde::Serialize);

fields!(view::Job { id: String, project: String, turn: String, command: String, background: bool, started_at: i64, running: bool, exit_code: Option<i32>, tail: String });
implements!(view::Job: Send + Sync + Debug + Clone + Eq + serde::Serialize);

variants!(view::Language: System, English, Chinese);
call!(view::Language::of_tag(tag: &str) -> Option<view::Language>);
call!(view::Language::resolved(this: view::Language) -> view::Language);
call!(view::Language::saved() -> view::Language);
implements!(view::Language: Send + Sync + Debug + Copy + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);

literal!(view::Limits { message_bytes: Option<usize>, site_chars: Option<usize> });
implements!(view::Limits: Send + Sync + Debug + Copy + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);

fields!(view::McpServer { name: String, file: String, target: String, state: view::ServerState, tools: Vec<String>, last_error: Option<String> });
implements!(view::McpServer: Send + Sync + Debug + Clone + Eq + serde::Serialize);

defaulted!(view::ModelSettings { base_url: String, model: String, has_key: bool, key_in_file: bool });
implements!(view::ModelSettings: Send + Sync + Debug + Clone + Default + Eq + serde::Serialize);

variants!(view::ModelSource: Environment, Project, User, Settings);
implements!(view::ModelSource: Send + Sync + Debug + Copy + Eq + serde::Serialize);

defaulted!(view::NewConversation { project: String, request: String, site: Option<String>, limits: Option<view::Limits>, continues: Option<String>, last_said: Option<String> });
implements!(view::NewConversation: Send + Sync + Debug + Clone + Default + serde::de::DeserializeOwned);

literal!(view::Notice::DatabaseRebuilt { path: String });
implements!(view::Notice: Send + Sync + Debug + Clone + Eq + serde::Serialize);

fields!(view::Opening { id: String, message: String });
implements!(view::Opening: Send + Sync + Debug + Clone + Eq + serde::Serialize);

fields!(view::Permissions { mode: codedrop_policy::Mode, mode_origin: codedrop_policy::Origin, rules: Vec<view::RuleEntry>, trust: view::Trust, problems: Vec<String> });
implements!(view::Permissions: Send + Sync + Debug + Clone + Eq + serde::Serialize);

defaulted!(view::Preferences {
    port: u16,
    bridge_on: bool,
    language: view::Language,
    editor: String,
    quotas: codedrop_history::Quotas
});
call!(view::Preferences::port_in_force(this: &view::Preferences) -> Result<u16>);
implements!(view::Preferences: Send + Sync + Debug + Clone + Eq + serde::Serialize + Default);

fields!(view::Preview { path: String, url: String });
implements!(view::Preview: Send + Sync + Debug + Clone + Eq + serde::Serialize);

fields!(view::Project {
    id: String,
    name: String,
    root: String,
    mode: codedrop_policy::Mode,
    added: bool,
    sample: bool,
    missing: bool
});
implements!(view::Project: Send + Sync + Debug + Clone + Eq + serde::Serialize);

fields!(view::ProjectLabel { id: String, name: String, mode: codedrop_policy::Mode });
implements!(view::ProjectLabel: Send + Sync + From<view::Project> + Debug + Clone + Eq + serde::Serialize);

literal!(view::Question::Step { step: view::Step });
literal!(view::Question::Plan { plan: String, mode: codedrop_policy::Mode });
literal!(view::Question::Undo { preview: codedrop_history::RewindPreview });
literal!(view::Question::Pair { name: String, code: String });
implements!(view::Question: Send + Sync + Debug + Clone + Eq + serde::Serialize);

defaulted!(view::Reply { reply_id: String, text: String, source: view::Source, answers: Option<String>, whole: Option<bool>, limits: Option<view::Limits> });
implements!(view::Reply: Send + Sync + Debug + Clone + Default + serde::de::DeserializeOwned);

fields!(view::RuleEntry { id: Option<i64>, verdict: codedrop_policy::Verdict, rule: String, origin: codedrop_policy::Origin, active: bool });
implements!(view::RuleEntry: Send + Sync + Debug + Clone + Eq + serde::Serialize);

variants!(view::Scope: Conversation, Project);
implements!(view::Scope: Send + Sync + Debug + Copy + Eq + serde::de::DeserializeOwned);

variants!(view::ServerState: Idle, Starting, Running, Failed, Untrusted);
implements!(view::ServerState: Send + Sync + Debug + Copy + Eq + serde::Serialize);

variants!(view::Source: Stream, Page, Paste);
implements!(view::Source: Send + Sync + Debug + Copy + Default + Eq + serde::Serialize + serde::de::DeserializeOwned);

defaulted!(view::Step { said: String, files: Vec<codedrop_files::FileDiff>, commands: Vec<view::StepCommand>, reads: Vec<String>, actions: Vec<view::StepAction>, reasons: Vec<codedrop_policy::Decision>, warnings: Vec<view::Warning>, rules: Vec<String>, problem: Option<String> });
implements!(view::Step: Send + Sync + Debug + Clone + Default + Eq + serde::Serialize);

fields!(view::StepAction { tool: String, detail: String });
implements!(view::StepAction: Send + Sync + Debug + Clone + Eq + serde::Serialize);

fields!(view::StepCommand {
    line: String,
    folder: String,
    timeout_seconds: u64,
    background: bool,
    coverage: view::Coverage
});
implements!(view::StepCommand: Send + Sync + Debug + Clone + Eq + serde::Serialize);

variants!(view::Topic: Data, Settings, Port, Extension, Keychain, Tray, Git, Model, LanguageServer);
implements!(view::Topic: Send + Sync + Debug + Copy + Eq + serde::Serialize);

literal!(view::Trial::Command { line: String });
literal!(view::Trial::Read { path: String });
literal!(view::Trial::Change { path: String });
implements!(view::Trial: Send + Sync + Debug + Clone + Eq + serde::de::DeserializeOwned);

fields!(view::Trust { state: view::TrustState, requests: Vec<view::TrustRequest>, fingerprint: String });
implements!(view::Trust: Send + Sync + Debug + Clone + Eq + serde::Serialize);

fields!(view::TrustRequest { file: String, key: String, value: String });
implements!(view::TrustRequest: Send + Sync + Debug + Clone + Eq + serde::Serialize);

variants!(view::TrustState: Trusted, Untrusted, Changed);
implements!(view::TrustState: Send + Sync + Debug + Copy + Eq + serde::Serialize);

fields!(view::Turn { id: String, conversation: String, reply_id: String, answers: Option<String>, source: view::Source, state: view::TurnState, revision: u64, mode: codedrop_policy::Mode, created_at: i64, said: String, calls: Vec<view::CallLabel>, results: Vec<view::CallResult>, message: Option<String>, delivery: view::Delivery, undo: view::UndoState });
implements!(view::Turn: Send + Sync + Debug + Clone + Eq + serde::Serialize);

variants!(view::TurnState: Running, Waiting, Done);
implements!(view::TurnState: Send + Sync + Debug + Copy + Eq + serde::Serialize + serde::de::DeserializeOwned);

variants!(view::UndoState: None, Available, Asking, Undone);
implements!(view::UndoState: Send + Sync + Debug + Copy + Eq + serde::Serialize);

literal!(view::Warning::UnreadOverwrite { path: String });
literal!(view::Warning::Untrusted { files: Vec<String> });
variants!(view::Warning: FromPage, DiskChanged);
implements!(view::Warning: Send + Sync + Debug + Clone + Eq + serde::Serialize);

alias!(view::Action = codedrop_files::Action);
alias!(view::Declined = codedrop_files::Declined);
alias!(view::DiffLine = codedrop_files::DiffLine);
alias!(view::Ending = codedrop_files::Ending);
alias!(view::FileDiff = codedrop_files::FileDiff);
alias!(view::Hunk = codedrop_files::Hunk);
alias!(view::Kind = codedrop_files::Kind);
alias!(view::LineKind = codedrop_files::LineKind);
alias!(view::Undiffable = codedrop_files::Undiffable);
alias!(view::Cause = codedrop_history::Cause);
alias!(view::ChangeDetail = codedrop_history::ChangeDetail);
use codedrop_engine::view::ChangeId as _;
alias!(view::ChangeSummary = codedrop_history::ChangeSummary);
alias!(view::FileVersion = codedrop_history::FileVersion);
alias!(view::PartDiff = codedrop_history::PartDiff);
alias!(view::Quotas = codedrop_history::Quotas);
alias!(view::Rewind = codedrop_history::Rewind);
alias!(view::RewindChoice = codedrop_history::RewindChoice);
alias!(view::RewindPreview = codedrop_history::RewindPreview);
alias!(view::TrashItem = codedrop_history::TrashItem);
alias!(view::Usage = codedrop_history::Usage);
alias!(view::Version = codedrop_history::Version);
alias!(view::Block = codedrop_policy::Block);
alias!(view::Decision = codedrop_policy::Decision);
alias!(view::Mode = codedrop_policy::Mode);
alias!(view::Origin = codedrop_policy::Origin);
alias!(view::Reason = codedrop_policy::Reason);
alias!(view::Verdict = codedrop_policy::Verdict);
alias!(view::Status = codedrop_protocol::Status);
use codedrop_engine::decode as _;
use codedrop_engine::random_id as _;
