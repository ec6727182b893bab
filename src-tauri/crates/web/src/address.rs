//! Which addresses are private. Nothing here connects to anything.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::Ipv4Net;
use url::{Host, Url};

use crate::Error;

const MAX_URL_BYTES: usize = 8 * 1024;
/// Fake-IP proxies answer every name from here.
const FAKE_IPS: Ipv4Net = Ipv4Net::new_assert(Ipv4Addr::new(198, 18, 0, 0), 15);
const PRIVATE: [Ipv4Net; 11] = [
    Ipv4Net::new_assert(Ipv4Addr::new(0, 0, 0, 0), 8),
    Ipv4Net::new_assert(Ipv4Addr::new(10, 0, 0, 0), 8),
    Ipv4Net::new_assert(Ipv4Addr::new(100, 64, 0, 0), 10),
    Ipv4Net::new_assert(Ipv4Addr::new(127, 0, 0, 0), 8),
    // Azure's host agent.
    Ipv4Net::new_assert(Ipv4Addr::new(168, 63, 129, 16), 32),
    Ipv4Net::new_assert(Ipv4Addr::new(169, 254, 0, 0), 16),
    Ipv4Net::new_assert(Ipv4Addr::new(172, 16, 0, 0), 12),
    Ipv4Net::new_assert(Ipv4Addr::new(192, 0, 0, 0), 24),
    Ipv4Net::new_assert(Ipv4Addr::new(192, 168, 0, 0), 16),
    Ipv4Net::new_assert(Ipv4Addr::new(224, 0, 0, 0), 3),
    FAKE_IPS,
];

/// Looks up a host's name.
pub type Resolver = dyn Fn(&str) -> io::Result<Vec<IpAddr>> + Send + Sync;

/// Where a request goes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    /// Only these are connected to. Empty if only the proxy can look the name up.
    pub addresses: Vec<IpAddr>,
    /// The first of them that is private.
    pub private: Option<IpAddr>,
}

/// The one spelling of an address that rules see and that is fetched. Without a scheme it is HTTPS, or HTTP if private.
pub fn parse_url(typed: &str) -> Result<Url, Error> {
    let typed = typed.trim();
    let typed = typed.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).unwrap_or(typed);
    let parse = |text: &str| Url::parse(text).map_err(|error| Error::Address(error.to_string()));
    let after_colon = typed.split(['/', '?']).next().and_then(|start| start.split_once(':'));
    if after_colon.is_some_and(|(_, rest)| !rest.starts_with(|c: char| c.is_ascii_digit())) && !typed.starts_with('[') {
        return normal(parse(typed)?);
    }
    let plain = normal(parse(&format!("http://{typed}"))?)?;
    if literal_private(&plain).is_some() { Ok(plain) } else { normal(parse(&format!("https://{typed}"))?) }
}

pub(crate) fn normal(mut url: Url) -> Result<Url, Error> {
    let refuse = |cause: &str| Err(Error::Address(cause.into()));
    if !["http", "https"].contains(&url.scheme()) {
        return refuse("only HTTP and HTTPS are fetched");
    } else if !url.username().is_empty() || url.password().is_some() {
        return refuse("it holds a user name or a password");
    } else if url.as_str().len() > MAX_URL_BYTES {
        return refuse("it is longer than 8 KB");
    }
    let host = url.host_str().unwrap_or_default().trim_end_matches('.').to_owned();
    url.set_host(Some(&host)).map_err(|error| Error::Address(error.to_string()))?;
    url.set_fragment(None);
    Ok(url)
}

fn literal(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
        Host::Domain(name) => (name.rsplit('.').next() == Some("localhost")).then_some(Ipv4Addr::LOCALHOST.into()),
    }
}

/// The address, if anyone who reads `url` can see that it is private.
pub fn literal_private(url: &Url) -> Option<IpAddr> {
    literal(url).filter(|address| is_private(*address))
}

/// Behind a proxy a name need not resolve here, unless it has no dot or an ending that is kept for local use.
pub fn route(url: &Url, proxied: bool, resolver: &Resolver) -> Result<Route, Error> {
    if let Some(address) = literal(url) {
        let other_loopback = url.domain().map(|_| Ipv6Addr::LOCALHOST.into());
        return Ok(Route {
            addresses: [address].into_iter().chain(other_loopback).collect(),
            private: literal_private(url),
        });
    }
    let name = url.host_str().unwrap_or_default();
    let addresses = resolver(name).unwrap_or_default();
    let is_local = name.rsplit_once('.').is_none_or(|(_, end)| ["internal", "local", "lan", "arpa"].contains(&end));
    let is_fake = |address: &IpAddr| matches!(address, IpAddr::V4(address) if FAKE_IPS.contains(address));
    if addresses.is_empty() && (!proxied || is_local) {
        return Err(Error::UnknownHost(name.into()));
    }
    let private = addresses.iter().copied().find(|address| is_private(*address) && (is_local || !is_fake(address)));
    Ok(Route { addresses, private })
}

fn is_private(address: IpAddr) -> bool {
    let address = match address {
        IpAddr::V4(address) => return PRIVATE.iter().any(|network| network.contains(&address)),
        IpAddr::V6(address) => address,
    };
    let carried = |shift: u32| is_private(Ipv4Addr::from_bits((address.to_bits() >> shift) as u32).into());
    match address.segments() {
        // Mapped, NAT64 and 6to4 addresses carry an IPv4 address.
        [0, 0, 0, 0, 0, 0xffff, ..] | [0x64, 0xff9b, 0, 0, 0, 0, ..] => carried(0),
        [0x2002, ..] => carried(80),
        [first, ..] => first & 0xe000 != 0x2000,
    }
}
