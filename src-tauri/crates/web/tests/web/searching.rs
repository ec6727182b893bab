//! The pages here are written after Bing's and SearXNG's formats, and are served on loopback.

use codedrop_web::{Error, Hit, Search, parse_url};

use crate::stand_in::{StandIn, html, response};
use crate::{Recorder, network};

fn bing(query: &str, page: Vec<u8>) -> (Result<Vec<Hit>, Error>, String) {
    let site = StandIn::start(move |_| page.clone());
    let hits = Search::Bing(parse_url(&site.url("/search")).unwrap()).run(query, &network(), &mut Recorder::default());
    (hits, site.requests().concat())
}

#[test]
fn bing_gives_titles_real_addresses_and_snippets_in_the_querys_market() {
    let page = r#"<ol id="b_results"><li class="b_ad"><h2><a href="https://ad.test/">Ad</a></h2></li>
        <li class="b_algo"><h2><a href="https://www.bing.com/ck/a?!&amp;p=1&amp;u=a1aHR0cHM6Ly9leGFtcGxlLmNvbS8&amp;ntb=1"><b>异步</b> 指南</a></h2>
          <div><p><span class="algoSlug_icon">WEB</span>First
          line</p></div></li>
        <li class="b_algo"><h2><a href="javascript:void(0)">Broken</a></h2></li>
        <li class="b_algo"><h2><a href="https://b.test/x">Plain</a></h2></li></ol>"#;
    let (hits, request) = bing("异步 a&b", html(page));
    let hit =
        |title: &str, url: &str, snippet: &str| Hit { title: title.into(), url: url.into(), snippet: snippet.into() };
    assert_eq!(
        hits.unwrap(),
        [hit("异步 指南", "https://example.com/", "First line"), hit("Plain", "https://b.test/x", "")]
    );
    assert!(
        request.contains("q=%E5%BC%82%E6%AD%A5+a%26b&mkt=zh-CN") && request.contains("language: zh-CN"),
        "{request}"
    );
}

#[test]
fn no_results_is_told_from_a_page_that_cannot_be_read() {
    let (none, request) = bing("zzz", html(r#"<ol id="b_results"><li class="b_no">There are no results</li></ol>"#));
    assert!(none.unwrap().is_empty() && request.contains("mkt=en-US"));
    for page in
        [html(""), html("<p>Solve the challenge"), html(r#"<ol id="b_results"></ol>"#), response(429, "A: b", "")]
    {
        let said = bing("zzz", page).0.unwrap_err().to_string();
        assert!(said.contains("could not be read") && said.contains("run.searxngUrl"), "{said}");
    }
}

#[test]
fn bing_owns_its_chinese_site_and_nothing_else() {
    let bing = Search::chosen(None).unwrap();
    let owned =
        ["https://cn.bing.com/search", "https://notbing.com/", "https://www.bing.com.a.test/", "http://cn.bing.com/"];
    assert_eq!(owned.map(|url| bing.owns(&parse_url(url).unwrap())), [true, false, false, false]);
}

#[test]
fn searxng_without_json_names_the_remedy() {
    let site = StandIn::start(|_| response(403, "A: b", "Forbidden"));
    let search = Search::chosen(Some(&site.url("/searx/search/"))).unwrap();
    let said = search.run("a", &network(), &mut Recorder::default()).unwrap_err().to_string();
    assert!(said.contains("HTTP 403") && said.contains("search.formats"), "{said}");
    assert!(site.requests()[0].starts_with("GET /searx/search?q=a&format=json"));
    assert!(Search::chosen(Some("ftp://a.test")).unwrap_err().to_string().contains("run.searxngUrl"));
}
