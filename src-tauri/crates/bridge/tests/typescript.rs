//! The TypeScript types are the Rust types. `CODEDROP_UPDATE=1` writes them again.

use std::collections::BTreeMap;
use std::path::Path;

use codedrop_bridge::wire::*;
use codedrop_engine::view::*;
use ts_rs::{Config, TS, TypeVisitor};

#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let config = Config::new().with_large_int("number");
        if T::output_path().is_none() {
            return;
        }
        let text = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&config));
        if self.0.insert(T::ident(&config), text).is_none() {
            T::visit_dependencies(self);
        }
    }
}

macro_rules! check {
    ($file:literal: $($root:ty),+) => {{
        let mut found = Declarations::default();
        $(found.visit::<$root>();)+
        let body = found.0.into_values().collect::<Vec<_>>().join("\n");
        let body = body.lines().map(|line| format!("{}\n", line.trim_end())).collect::<String>();
        let text = format!("// Generated from the Rust types by `CODEDROP_UPDATE=1 cargo test`. Do not edit.\n\n{body}");
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..").join($file);
        if std::env::var_os("CODEDROP_UPDATE").is_some() {
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(&path, &text).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == text, "{} is out of date: set CODEDROP_UPDATE=1", $file);
    }};
}

#[test]
fn the_extension_has_the_current_types() {
    check!("extension/src/generated/bridge.ts":
        Health, PairRequest, Pairing, ProjectList, TurnList, FollowUp, ChatMessage, Courier, ErrorBody,
        NewConversation, Opening, ConversationInfo, Reply, Claim);
}

#[test]
fn the_windows_have_the_current_types() {
    check!("ui/src/generated/engine.ts":
        Event, Error, Approval, Answer, Project, Permissions, Trial, Preferences, Notice, Client, Activity, Job,
        NewConversation, Opening, ConversationInfo, Reply, ChangeDetail, Rewind, FileVersion, TrashItem, Usage,
        McpServer, Preview, ModelSettings, AppStatus, Checkup);
}
