//! A program written against 0.1.0, which must compile against every later release.
//!
//! Each module uses every public item that one crate had then, by its path and with its types, as rustdoc listed them.
//! Add to them at a release; never change a line to make a change compile.
#![allow(dead_code, deprecated, unused_imports, clippy::all, clippy::unwrap_used)]

/// The function, method or tuple constructor takes these arguments and gives this result.
macro_rules! call {
    ($([$($generics:tt)*])? $($name:ident)::+($($argument:ident: $kind:ty),*) $(-> $result:ty)?) => {
        const _: () = {
            fn check<$($($generics)*)?>($($argument: $kind),*) $(-> $result)? {
                $($name)::+($($argument),*)
            }
        };
    };
}

/// The `async` function takes these arguments and gives this result.
macro_rules! awaits {
    ($($name:ident)::+($($argument:ident: $kind:ty),*) -> $result:ty) => {
        const _: () = {
            async fn check($($argument: $kind),*) -> $result {
                $($name)::+($($argument),*).await
            }
        };
    };
}

/// The struct or variant is built from just these fields.
macro_rules! literal {
    ($([$($generics:tt)*])? $($name:ident)::+ { $($field:ident: $kind:ty),* }) => {
        const _: () = {
            fn check<$($($generics)*)?>($($field: $kind),*) {
                let _ = $($name)::+ { $($field),* };
            }
        };
    };
}

/// The struct is built from these fields and its default. It may gain others.
macro_rules! defaulted {
    ($([$($generics:tt)*])? $($name:ident)::+ { $($field:ident: $kind:ty),* }) => {
        const _: () = {
            fn check<$($($generics)*)?>($($field: $kind),*) {
                let _ = $($name)::+ { $($field,)* ..Default::default() };
            }
        };
    };
}

/// The struct, which callers are given or get from a constructor, has these public fields. It may gain others.
macro_rules! fields {
    ($([$($generics:tt)*])? $($name:ident)::+ { $($field:ident: $kind:ty),* }) => {
        const _: () = {
            fn check<$($($generics)*)?>(value: $($name)::+<$($($generics)*)?>) {
                $(let _: $kind = value.$field;)*
            }
        };
    };
}

/// The enum has these variants without fields. It may gain others.
macro_rules! variants {
    ($name:ty: $($variant:ident),*) => {
        $(const _: fn() -> $name = || <$name>::$variant;)*
    };
}

/// The type has these traits.
macro_rules! implements {
    ([$($generics:tt)*] $name:ty: $($bounds:tt)*) => {
        const _: () = {
            fn has<$($generics)*, Checked: $($bounds)*>() {}
            fn check<$($generics)*>() {
                has::<$name>()
            }
        };
    };
    ($name:ty: $($bounds:tt)*) => { implements!(['a] $name: $($bounds)*); };
}

/// Both names stand for one type.
macro_rules! alias {
    ([$($generics:tt)*] $name:ty = $other:ty) => {
        const _: () = {
            fn check<$($generics)*>(value: Box<$name>) -> Box<$other> {
                value
            }
        };
    };
    ($name:ty = $other:ty) => { alias!([] $name = $other); };
}

mod agent;
mod bridge;
mod code;
mod engine;
mod files;
mod history;
mod mcp;
mod policy;
mod process;
mod protocol;
mod tools;
mod web;
mod words;

#[test]
fn a_program_of_the_first_release_edits_exports_and_undoes() {
    use codedrop_engine::view::{Door, Mode, NewConversation, Reply, Rewind, RewindChoice, Status};
    use codedrop_engine::{Engine, Options};

    let home = tempfile::tempdir().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let options = Options { home: Some(home.path().into()), mode: Some(Mode::AcceptEdits), ..Options::default() };
    let engine = Engine::open(options).unwrap();
    let project = engine.add_project(folder.path()).unwrap().id;
    let new = NewConversation { project: project.clone(), ..Default::default() };
    let create =
        |path| format!("```codedrop\n{{\"tool\": \"create_file\", \"path\": \"{path}\", \"content\": \"x\"}}\n```");

    let chat = engine.open_conversation(Door::Terminal, &new).unwrap();
    let turn = engine.run(&chat, Reply { reply_id: "1".into(), text: create("a"), ..Reply::default() }).unwrap();
    assert_eq!(turn.results[0].status, Status::Ok);
    let client = engine.open_conversation(Door::Mcp, &new).unwrap();
    assert_eq!(engine.run_call(&client, create("b"), |_| ()).unwrap().result.unwrap().status, Status::Ok);
    engine.export(&project, "c", "x").unwrap();

    let count = || std::fs::read_dir(folder.path()).unwrap().count();
    assert_eq!(count(), 3);
    engine.rewind(&project, &Rewind::UndoLast { count: 3, conversation: None }, &RewindChoice::default()).unwrap();
    assert_eq!(count(), 0);
}
