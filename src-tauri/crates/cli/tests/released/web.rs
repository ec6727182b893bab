use codedrop_web::*;
use std::fmt::Debug;
use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

call!(Error::Address(a: String) -> Error);
call!(Error::UnknownHost(a: String) -> Error);
literal!(Error::Unreachable { host: String, cause: String });
call!(Error::TimedOut(a: u64) -> Error);
call!(Error::Redirects(a: usize) -> Error);
call!(Error::NotText(a: String) -> Error);
call!(Error::Search(a: String) -> Error);
call!(Error::System(a: String) -> Error);
variants!(Error: Tangled, Refused, Stopped);
implements!(Error: Send + Sync + Debug + Clone + Eq + std::error::Error + Display);

struct OwnGuard;

impl Guard for OwnGuard {
    fn admits(&mut self, _: &codedrop_web::Url, _: Option<std::net::IpAddr>) -> bool {
        unreachable!()
    }
    fn is_stopped(&self) -> bool {
        unreachable!()
    }
}

fields!(Hit { title: String, url: String, snippet: String });
implements!(Hit: Send + Sync + Debug + Clone + Eq);

literal!(Network { resolver: Arc<Resolver>, proxies: hyper_util::client::proxy::matcher::Matcher, timeout: Duration });
call!(Network::system() -> Network);
call!(Network::get(this: &Network, url: &codedrop_web::Url, languages: &'static str, guard: &mut dyn Guard) -> std::result::Result<Response, Error>);
implements!(Network: Send + Sync);

call!(Preview::start(site: Site) -> std::result::Result<Preview, Error>);
call!(Preview::url(this: &Preview) -> String);
implements!(Preview: Send + Sync);
alias!(Resolver = dyn Fn(&str) -> std::io::Result<Vec<std::net::IpAddr>> + Send + Sync);

fields!(Response { url: codedrop_web::Url, status: u16, content_type: String, body: Vec<u8>, cut: bool });
call!(Response::text(this: &Response) -> std::result::Result<String, Error>);
implements!(Response: Send + Sync + Debug + Clone);

fields!(Route { addresses: Vec<std::net::IpAddr>, private: Option<std::net::IpAddr> });
implements!(Route: Send + Sync + Debug + Clone + Eq);

call!(Search::Bing(a: codedrop_web::Url) -> Search);
call!(Search::Searxng(a: codedrop_web::Url) -> Search);
call!(Search::chosen(searxng: Option<&str>) -> std::result::Result<Search, Error>);
call!(Search::url(this: &Search, query: &str) -> codedrop_web::Url);
call!(Search::owns(this: &Search, url: &codedrop_web::Url) -> bool);
call!(Search::run(this: &Search, query: &str, network: &Network, guard: &mut dyn Guard) -> std::result::Result<Vec<Hit>, Error>);
implements!(Search: Send + Sync + Debug + Clone);

literal!(Site { root: codedrop_files::Root, folder: String, start_page: String, visible: Box<dyn Fn(&str) -> bool + Send + Sync> });
implements!(Site: Send + Sync);
call!(literal_private(url: &codedrop_web::Url) -> Option<std::net::IpAddr>);
call!(parse_url(typed: &str) -> std::result::Result<codedrop_web::Url, Error>);
call!(route(url: &codedrop_web::Url, proxied: bool, resolver: &Resolver) -> std::result::Result<Route, Error>);

use codedrop_web::Url as _;
