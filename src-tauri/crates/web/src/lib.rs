//! Fetching, searching and previews.
//!
//! A [`Network`] gets one address at a time, and puts each to the caller's [`Guard`] before it looks up a name or
//! connects. A [`Response`] becomes text, or the hits of a [`Search`]. A [`Preview`] serves a folder on loopback.
//! All calls block; the runtime behind them starts on first use.
//!
//! ```
//! let url = codedrop_web::parse_url("http://0x7f.1:8080/#top")?;
//! assert_eq!(url.as_str(), "http://127.0.0.1:8080/");
//! assert!(codedrop_web::literal_private(&url).is_some());
//! # Ok::<(), codedrop_web::Error>(())
//! ```
#![cfg_attr(not(test), deny(clippy::disallowed_methods, clippy::disallowed_types))]

mod address;
mod fetch;
mod page;
mod preview;
mod relevance;
mod search;

pub use address::{Resolver, Route, literal_private, parse_url, route};
pub use fetch::{Guard, Network, Response};
pub use preview::{Preview, Site};
pub use relevance::ignored_words;
pub use search::{Hit, Search};
use tokio::runtime::Runtime;
pub use url::Url;

/// Why a fetch, a search or a preview failed, in words for a model.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("That address cannot be fetched: {0}. Send one such as https://example.com/page.")]
    Address(String),
    #[error("The name `{0}` could not be looked up. Check its spelling, and the network.")]
    UnknownHost(String),
    #[error("`{host}` could not be reached: {cause}. Check the address, the network and the proxy.")]
    Unreachable { host: String, cause: String },
    #[error("The site gave no whole answer within {0} s. Try again later, or try another source.")]
    TimedOut(u64),
    #[error("The site redirects more than {0} times. It may need cookies; try another source.")]
    Redirects(usize),
    #[error("The address holds {0}, which is not text. Download it with a command if it is needed.")]
    NotText(String),
    #[error("The page is too tangled to read in time. Try another source.")]
    Tangled,
    #[error("{0}")]
    Search(String),
    /// The guard knows why.
    #[error("The address was refused.")]
    Refused,
    #[error("The request was given up, because the turn was stopped.")]
    Stopped,
    #[error("The system would not start it: {0}.")]
    System(String),
}

fn runtime() -> Result<&'static Runtime, Error> {
    codedrop_host::runtime().map_err(|error| Error::System(error.to_string()))
}
