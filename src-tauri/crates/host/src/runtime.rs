//! The Tokio runtime on which this process talks to models, MCP servers and the web.

use std::io;
use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};

/// The runtime of all clients. It starts on first use, so a run that needs none pays nothing.
///
/// One worker is enough, since its tasks only wait. Whatever blocks goes through `spawn_blocking` or `block_in_place`.
pub fn runtime() -> Result<&'static Runtime, &'static io::Error> {
    static RUNTIME: LazyLock<io::Result<Runtime>> =
        LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).thread_name("clients").enable_all().build());
    RUNTIME.as_ref()
}
