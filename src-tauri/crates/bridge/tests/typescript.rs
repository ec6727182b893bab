//! The TypeScript types are the Rust types, and the windows' commands are the desktop app's table.
//! `CODEDROP_UPDATE=1` writes them again. The table is read here so that this needs no build of the app.

use std::collections::BTreeMap;
use std::path::Path;

use codedrop_bridge::wire::*;
use codedrop_engine::view::*;
use ts_rs::{Config, TS, TypeVisitor};

fn config() -> Config {
    Config::new().with_large_int("number")
}

/// The declarations of the visited types and of all that they need, by name.
#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() {
            return T::visit_generics(self);
        }
        let text = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&config()));
        if self.0.insert(T::ident(&config()), text).is_none() {
            T::visit_dependencies(self);
        }
    }
}

impl Declarations {
    /// Notes a type, and gives its name in TypeScript.
    fn name<T: TS + 'static>(&mut self) -> String {
        self.visit::<T>();
        T::name(&config())
    }

    fn text(&self) -> String {
        self.0.values().cloned().collect::<Vec<_>>().join("\n")
    }
}

/// One row of the table, with its types as TypeScript spells them.
struct Command {
    docs: &'static [&'static str],
    name: &'static str,
    arguments: Vec<(&'static str, String)>,
    output: String,
}

impl Command {
    fn text(&self) -> String {
        let Self { docs, name, arguments, output } = self;
        let docs = if docs.is_empty() { String::new() } else { format!("  /**{} */\n", docs.concat()) };
        let method = camel_case(name);
        if arguments.is_empty() {
            return format!("{docs}  {method}: () => invoke<{output}>(\"{name}\"),\n");
        }
        // Tauri looks for each argument under its name in camel case.
        let fields: Vec<_> = arguments.iter().map(|(name, kind)| format!("{}: {kind}", camel_case(name))).collect();
        format!("{docs}  {method}: (args: {{ {} }}) => invoke<{output}>(\"{name}\", args),\n", fields.join("; "))
    }
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |joined, word| joined + &word[..1].to_uppercase() + &word[1..])
}

macro_rules! commands {
    (
        |$($context:ident),*|
        $($(#[doc = $doc:literal])* $name:ident($($argument:ident: $type:ty),*) -> $output:ty = $body:expr;)*
    ) => {
        fn commands(types: &mut Declarations) -> Vec<Command> {
            vec![$(Command {
                docs: &[$($doc),*],
                name: stringify!($name),
                arguments: vec![$((stringify!($argument), types.name::<$type>())),*],
                output: types.name::<$output>(),
            }),*]
        }
    };
}

include!("../../../src/ipc/table.rs");

#[cfg(test)]
fn assert_current(file: &str, body: &str) {
    let body: String = body.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    let text = format!("// Generated from the Rust types by `CODEDROP_UPDATE=1 cargo test`. Do not edit.\n\n{body}");
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..").join(file);
    if std::env::var_os("CODEDROP_UPDATE").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == text, "{file} is out of date: set CODEDROP_UPDATE=1");
}

macro_rules! declarations {
    ($($root:ty),+) => {{
        let mut found = Declarations::default();
        $(found.visit::<$root>();)+
        found
    }};
}

#[test]
fn the_extension_has_the_current_types() {
    let types = declarations! {
        Health, PairRequest, Pairing, ProjectList, TurnList, FollowUp, ReminderRequest, Told, TypedRequest, TypedPath, PathList, ChatAddress, Outgoing, ChatMessage, Courier, ErrorBody,
        NewConversation, Opening, ConversationInfo, Reply, Claim
    };
    assert_current("extension/src/generated/bridge.ts", &types.text());
}

#[test]
fn the_windows_have_the_current_types() {
    let mut types = declarations! { Event, Error };
    commands(&mut types);
    assert_current("ui/src/generated/engine.ts", &types.text());
}

#[test]
fn the_windows_have_the_current_commands() {
    let mut types = Declarations::default();
    let methods: String = commands(&mut types).iter().map(Command::text).collect();
    let words: Vec<_> = methods.split(|c: char| !c.is_alphanumeric()).collect();
    let used = types.0.keys().filter(|name| words.contains(&name.as_str()));
    let imports: String = used.map(|name| format!("  {name},\n")).collect();
    let text = format!(
        "import {{ invoke }} from \"@tauri-apps/api/core\";\n\
         import type {{\n{imports}}} from \"../generated/engine\";\n\n\
         /** The commands of `src-tauri/src/ipc/table.rs`. Each rejects with a `Failure`. */\n\
         export const ipc = {{\n{methods}}};\n"
    );
    assert_current("ui/src/ipc/commands.ts", &text);
}
