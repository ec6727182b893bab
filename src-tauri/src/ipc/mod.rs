//! The commands that the windows call. `table.rs` lists them, and this module turns its rows into Tauri's dispatch.

mod shell;

use std::path::Path;

use codedrop_engine::{Engine, Result, view::*};
use tauri::{
    Manager, WebviewWindow,
    async_runtime::{block_on, spawn_blocking},
    ipc::Invoke,
};

use crate::{cloudflared, connector, dialog, launcher, login, switch};

/// Runs a call of the engine, which may wait for the disk, off the threads that serve windows and the bridge.
pub async fn blocking<T: Send + 'static>(
    engine: &Engine,
    work: impl FnOnce(&Engine) -> Result<T> + Send + 'static,
) -> Result<T> {
    let engine = engine.clone();
    spawn_blocking(move || work(&engine)).await.map_err(unexpected)?
}

fn unexpected(error: tauri::Error) -> Error {
    Error::new(ErrorCode::Io, format!("CodeDrop failed unexpectedly: {error}"))
}

/// Makes a Tauri command of each row, and `handler`, which finds them by name.
macro_rules! commands {
    (
        |$engine:ident, $app:ident, $window:ident|
        $($(#[doc = $doc:literal])* $name:ident($($argument:ident: $type:ty),*) -> $output:ty = $body:expr;)*
    ) => {
        $(
            $(#[doc = $doc])*
            #[tauri::command]
            async fn $name(caller: WebviewWindow, $($argument: $type),*) -> Result<$output> {
                let engine = caller.state::<Engine>().inner().clone();
                #[allow(unused_variables, reason = "each row takes what it needs of the three")]
                let work = move |$engine: &Engine| {
                    let $window = &caller;
                    let $app = caller.app_handle();
                    $body
                };
                blocking(&engine, work).await
            }
        )*

        pub fn handler() -> impl Fn(Invoke) -> bool + Send + Sync + 'static {
            tauri::generate_handler![$($name),*]
        }
    };
}

include!("table.rs");
