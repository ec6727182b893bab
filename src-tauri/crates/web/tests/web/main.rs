#![allow(clippy::unwrap_used)]

mod addresses;
mod fetching;
mod previews;
mod searching;
mod stand_in;

use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;
use std::time::Duration;

use codedrop_web::{Guard, Network, Url};
use hyper_util::client::proxy::matcher::Matcher;

/// Every name is loopback here, so no test can reach another computer.
fn network() -> Network {
    let resolver = Arc::new(|_: &str| Ok(vec![Ipv4Addr::LOCALHOST.into()]));
    Network { resolver, proxies: Matcher::builder().build(), timeout: Duration::from_secs(60) }
}

#[derive(Default)]
struct Recorder {
    asked: Vec<(String, bool)>,
    refuses_private: bool,
    stopped: bool,
}

impl Guard for Recorder {
    fn admits(&mut self, url: &Url, private: Option<IpAddr>) -> bool {
        self.asked.push((format!("{}{}", url.host_str().unwrap(), url.path()), private.is_some()));
        !(self.refuses_private && private.is_some())
    }

    fn is_stopped(&self) -> bool {
        self.stopped
    }
}
