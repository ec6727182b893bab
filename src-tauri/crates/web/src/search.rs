//! Searching through Bing's result page, or SearXNG's JSON.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::Value;
use url::Url;

use crate::page::{parse, squeezed};
use crate::{Error, Guard, Network, Response, parse_url};

const BING: &str = "https://www.bing.com/search";
const MAX_HITS: usize = 10;
const MAX_CHARS: usize = 400;

/// A search engine, with the address of its result page.
#[derive(Debug, Clone)]
pub enum Search {
    Bing(Url),
    Searxng(Url),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hit {
    pub title: String,
    pub url: String,
    pub snippet: String,
}

impl Search {
    /// SearXNG if its address is set, and otherwise Bing.
    pub fn chosen(searxng: Option<&str>) -> Result<Self, Error> {
        let Some(typed) = searxng.filter(|typed| !typed.trim().is_empty()) else {
            return parse_url(BING).map(Self::Bing);
        };
        let faulty = "The setting `run.searxngUrl` is not an HTTP address such as https://searx.example/. The user must mend it.";
        let mut url = parse_url(typed).map_err(|_| Error::Search(faulty.into()))?;
        url.set_path(&format!("{}/search", url.path().trim_end_matches('/').trim_end_matches("/search")));
        url.set_query(None);
        Ok(Self::Searxng(url))
    }

    pub fn url(&self, query: &str) -> Url {
        let (market, _) = market_of(query);
        let (base, pairs) = match self {
            Self::Bing(base) => (base, [("mkt", market), ("setlang", &market[..2])]),
            Self::Searxng(base) => (base, [("format", "json"), ("language", market)]),
        };
        let mut url = base.clone();
        url.query_pairs_mut().append_pair("q", query).extend_pairs(pairs);
        url
    }

    /// Whether `url` is on the engine's own site. In China, Bing redirects to `cn.bing.com`.
    pub fn owns(&self, url: &Url) -> bool {
        let (Self::Bing(base) | Self::Searxng(base)) = self;
        let on_bing = url.scheme() == "https" && url.domain().is_some_and(|name| name.ends_with(".bing.com"));
        base.origin() == url.origin() || on_bing && matches!(self, Self::Bing(_))
    }

    /// No hits means that the engine said so. A page that cannot be read is an error.
    pub fn run(&self, query: &str, network: &Network, guard: &mut dyn Guard) -> Result<Vec<Hit>, Error> {
        let response = network.get(&self.url(query), market_of(query).1, guard)?;
        let status = response.status;
        let hits = match self {
            Self::Bing(_) => bing(&response).ok_or_else(|| {
                format!(
                    "Bing's page could not be read (HTTP {status}); it may have blocked the request. This does not mean \
                     that there are no results. Use fetch_url on a known site, or the user can set `run.searxngUrl`."
                )
            }),
            Self::Searxng(_) => searxng(&response),
        };
        Ok(hits.map_err(Error::Search)?.into_iter().take(MAX_HITS).collect())
    }
}

/// The market and `Accept-Language`, by the script of the query.
fn market_of(query: &str) -> (&'static str, &'static str) {
    let has = |range: std::ops::RangeInclusive<char>| query.chars().any(|c| range.contains(&c));
    match () {
        () if has('\u{3040}'..='\u{30ff}') => ("ja-JP", "ja-JP,ja;q=0.9,en;q=0.5"),
        () if has('\u{ac00}'..='\u{d7af}') => ("ko-KR", "ko-KR,ko;q=0.9,en;q=0.5"),
        () if has('\u{3400}'..='\u{9fff}') => ("zh-CN", "zh-CN,zh;q=0.9,en;q=0.5"),
        () if has('\u{400}'..='\u{4ff}') => ("ru-RU", "ru-RU,ru;q=0.9,en;q=0.5"),
        () => ("en-US", "en-US,en;q=0.9"),
    }
}

fn hit(title: &str, url: &str, snippet: &str) -> Option<Hit> {
    let short = |text: &str| squeezed(text).chars().take(MAX_CHARS).collect();
    let url = Url::parse(url).ok().filter(|url| ["http", "https"].contains(&url.scheme()))?;
    Some(Hit { title: short(title), url: url.into(), snippet: short(snippet) })
}

fn bing(response: &Response) -> Option<Vec<Hit>> {
    let document = parse(&response.decoded().ok().filter(|_| response.status == 200)?).ok()?;
    document.select(".algoSlug_icon, script, style").remove();
    let items = document.select("ol#b_results > li.b_algo");
    let hits = items.iter().filter_map(|item| {
        let link = item.select_single("h2 a[href]");
        let target = untracked(response.url.join(&link.attr("href")?).ok()?, &response.url)?;
        hit(&link.text(), &target, &item.select_single("p").text())
    });
    Some(hits.collect::<Vec<_>>()).filter(|hits| !hits.is_empty() || document.select("#b_results .b_no").exists())
}

/// Where one of Bing's counting links leads.
fn untracked(link: Url, page: &Url) -> Option<String> {
    let is_bings = link.host() == page.host() || link.domain().is_some_and(|name| name.ends_with(".bing.com"));
    if link.path() != "/ck/a" || !is_bings {
        return Some(link.into());
    }
    let (_, coded) = link.query_pairs().find(|(key, _)| key == "u")?;
    String::from_utf8(URL_SAFE_NO_PAD.decode(coded.strip_prefix("a1")?.trim_end_matches('=')).ok()?).ok()
}

fn searxng(response: &Response) -> Result<Vec<Hit>, String> {
    let page: Value = serde_json::from_slice(&response.body).unwrap_or_default();
    let Some(results) = page["results"].as_array() else {
        return Err(format!(
            "SearXNG gave no results in JSON (HTTP {}). The user should check `run.searxngUrl`, and that the instance \
             lists `json` under `search.formats`.",
            response.status
        ));
    };
    if results.is_empty() && page["unresponsive_engines"].as_array().is_some_and(|engines| !engines.is_empty()) {
        return Err("SearXNG found nothing, and some of its engines did not answer. Try again later.".into());
    }
    let read = |result: &Value| {
        let [title, url, content] = ["title", "url", "content"].map(|key| result[key].as_str().unwrap_or_default());
        hit(title, url, content)
    };
    Ok(results.iter().filter_map(read).collect())
}
