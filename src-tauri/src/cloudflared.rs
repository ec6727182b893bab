//! A quick tunnel, by the `cloudflared` that the user has installed.

use std::{path::Path, sync::Arc, time::Duration};

use codedrop_engine::{
    Result,
    view::{Error, ErrorCode},
};
use codedrop_process::{Job, Launch, Program, find_program};

const PROGRAM: &str = "cloudflared";
/// It names its address within its first lines.
const MAX_BANNER_BYTES: usize = 64 * 1024;
const LAST_WORDS_BYTES: usize = 600;

/// The running program. Dropping it ends the tunnel, and so does the end of the app.
pub struct Cloudflared(Arc<Job>);

pub enum News {
    Address(String),
    /// With the end of its output.
    Ended(String),
}

pub fn is_installed(folder: &Path) -> bool {
    find_program(PROGRAM, folder).is_ok()
}

impl Cloudflared {
    /// Starts a tunnel to `port`. `tell` hears of it from another thread, unless it has been dropped.
    pub fn start(port: u16, folder: &Path, tell: impl Fn(News) + Send + 'static) -> Result<Self> {
        let words =
            [PROGRAM, "tunnel", "--no-autoupdate", "--url", &format!("http://127.0.0.1:{port}")].map(String::from);
        let job = Job::start(Launch::new(Program::of_words(words.into()), folder.into()), || {})
            .map_err(|error| Error::new(ErrorCode::Io, format!("{PROGRAM} could not be started: {error}.")))?;
        let watched = job.clone();
        std::thread::spawn(move || {
            while watched.ending().is_none() {
                let banner = watched.page(0, MAX_BANNER_BYTES);
                if let Some(address) = address_in(&banner.text) {
                    tell(News::Address(address.into()));
                    break;
                }
                watched.wait_for_output(banner.total, Duration::from_secs(1));
            }
            if watched.wait() != codedrop_process::Ending::Stopped {
                tell(News::Ended(watched.tail(LAST_WORDS_BYTES).text.trim().into()));
            }
        });
        Ok(Self(job))
    }
}

impl Drop for Cloudflared {
    fn drop(&mut self) {
        self.0.stop();
    }
}

/// The address stands alone in a box that is drawn with bars. Others, such as that of the terms, are in sentences.
fn address_in(output: &str) -> Option<&str> {
    let mut boxed = output.lines().filter_map(|line| line.trim_end().strip_suffix('|')?.split_once('|'));
    boxed.find_map(|(_, text)| Some(text.trim()).filter(|text| text.starts_with("https://") && !text.contains(' ')))
}
