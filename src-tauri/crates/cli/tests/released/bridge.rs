use codedrop_bridge::*;
use std::fmt::Debug;

awaits!(Bridge::start(engine: codedrop_engine::Engine, options: Options) -> std::result::Result<Bridge, codedrop_engine::view::Error>);
call!(Bridge::port(this: &Bridge) -> u16);
awaits!(Bridge::stop(this: Bridge) -> ());
implements!(Bridge: Send + Sync);

literal!(Options { port: u16, token: Option<String> });
implements!(Options: Send + Sync + Debug + Clone + Default);

variants!(mcp::Rules: Shared, Own);
implements!(mcp::Rules: Send + Sync + Debug + Copy + Eq);
awaits!(mcp::serve_stdio(engine: codedrop_engine::Engine, project: String, rules: mcp::Rules) -> std::result::Result<(), codedrop_engine::view::Error>);

fields!(wire::ChatMessage { message: String });
implements!(wire::ChatMessage: Send + Sync + Debug + serde::Serialize);

defaulted!(wire::Courier { tab: Option<String> });
implements!(wire::Courier: Send + Sync + Debug + Default + serde::de::DeserializeOwned);

fields!(wire::ErrorBody { error: codedrop_engine::view::Error, no_route: Option<bool> });
implements!(wire::ErrorBody: Send + Sync + Debug + serde::Serialize);

fields!(wire::FollowUp { request: String });
implements!(wire::FollowUp: Send + Sync + Debug + serde::de::DeserializeOwned);

fields!(wire::Health { name: &'static str, version: &'static str });
implements!(wire::Health: Send + Sync + Debug + serde::Serialize);

defaulted!(wire::PairRequest { name: Option<String>, id: Option<String> });
implements!(wire::PairRequest: Send + Sync + Debug + Default + serde::de::DeserializeOwned);

fields!(wire::Pairing { id: String, code: String, state: wire::PairingState, token: Option<String> });
implements!(wire::Pairing: Send + Sync + Debug + Clone + serde::Serialize);

variants!(wire::PairingState: Waiting, Approved, Rejected);
implements!(wire::PairingState: Send + Sync + Debug + Copy + Eq + serde::Serialize);

fields!(wire::ProjectList { projects: Vec<codedrop_engine::view::ProjectLabel> });
implements!(wire::ProjectList: Send + Sync + Debug + serde::Serialize);

fields!(wire::TurnList { turns: Vec<codedrop_engine::view::Turn> });
implements!(wire::TurnList: Send + Sync + Debug + serde::Serialize);
