use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use codedrop_web::{Error, Network, Response, parse_url};
use hyper_util::client::proxy::matcher::Matcher;

use crate::stand_in::{StandIn, html, redirect, response};
use crate::{Recorder, network};

fn get(network: &Network, url: &str, guard: &mut Recorder) -> Result<Response, Error> {
    network.get(&parse_url(url).unwrap(), "en", guard)
}

fn text_of(bytes: Vec<u8>) -> Result<String, Error> {
    let site = StandIn::start(move |_| bytes.clone());
    Ok(get(&network(), &site.url("/docs/a"), &mut Recorder::default())?.text()?.replace(&site.url(""), "SITE"))
}

#[test]
fn html_comes_back_as_markdown_without_its_furniture() {
    let page = "<title>Guide</title><nav>Menu</nav><script>var hidden</script><main><h1>Start</h1><p>See \
                <a href='../b?x=1&amp;y'>this</a>.</p><ul><li>one</ul><pre><code>if a &lt; b:\n    go()</code></pre></main><footer>Legal</footer>";
    assert_eq!(
        text_of(html(page)).unwrap(),
        "Title: Guide\n\n# Start\n\nSee [this](SITE/b?x=1&y).\n\n- one\n\n```\nif a < b:\n    go()\n```\n"
    );
}

#[test]
fn the_charset_is_taken_from_the_header_the_page_or_the_bytes() {
    let gbk = |text: &str| encoding_rs::GBK.encode(text).0.into_owned();
    assert_eq!(text_of(response(200, "Content-Type: text/plain; charset=\"GB2312\"", gbk("联通"))).unwrap(), "联通\n");
    assert_eq!(
        text_of(html(gbk("<meta http-equiv=Content-Type content='text/html; charset=gbk'>联通"))).unwrap(),
        "联通\n"
    );
    assert_eq!(text_of(html(gbk("<p>这是一个没有声明编码的页面"))).unwrap(), "这是一个没有声明编码的页面\n");
}

#[test]
fn a_binary_file_is_named_and_a_long_line_is_broken() {
    let said = text_of(response(200, "Content-Type: application/pdf", "%PDF-1.7")).unwrap_err().to_string();
    assert!(said.contains("application/pdf 8 B"), "{said}");
    let json = text_of(response(200, "Content-Type: application/json", "中".repeat(1000))).unwrap();
    assert_eq!(json.lines().map(str::len).collect::<Vec<_>>(), [1998, 1002]);
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    assert!(text_of(html(format!("{}bottom", "<span>".repeat(20_000)))).unwrap().contains("bottom"));
}

#[test]
fn the_size_is_capped_after_decompression() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(&vec![b'a'; 6 << 20]).unwrap();
    let bytes = response(200, "Content-Encoding: gzip", packed.finish().unwrap());
    let site = StandIn::start(move |_| bytes.clone());
    let found = get(&network(), &site.url("/"), &mut Recorder::default()).unwrap();
    assert_eq!((found.cut, found.body.len(), found.body[0]), (true, 5 << 20, b'a'));
}

#[test]
fn every_redirect_is_put_to_the_guard_and_carries_no_cookie() {
    let site = StandIn::start(|target| if target == "/a" { redirect("b") } else { html("end") });
    let mut guard = Recorder::default();
    // Only the injected resolver knows this name, so the address that it gave is the one connected to.
    let found = get(&network(), &format!("http://site.test:{}/a", site.port), &mut guard).unwrap();
    assert_eq!((found.url.path(), &found.body[..]), ("/b", &b"end"[..]));
    let asked: Vec<_> = guard.asked.iter().map(|(url, private)| (url.as_str(), *private)).collect();
    assert_eq!(asked, [("site.test/a", false), ("site.test/a", true), ("site.test/b", false), ("site.test/b", true)]);
    assert!(!site.requests()[1].to_lowercase().contains("cookie"));
}

#[test]
fn a_name_that_turns_out_private_is_not_connected_to_when_refused() {
    let site = StandIn::start(|_| html("inside"));
    let mut guard = Recorder { refuses_private: true, ..Recorder::default() };
    assert_eq!(get(&network(), &format!("http://site.test:{}/", site.port), &mut guard).unwrap_err(), Error::Refused);
    assert!(site.requests().is_empty());
}

#[test]
fn endless_redirects_other_schemes_and_silence_end_in_clear_errors() {
    let site = StandIn::start(|target| match target {
        "/loop" => redirect("/loop"),
        "/file" => redirect("file:///nothing"),
        "/rubbish" => b"hello".into(),
        _ => Vec::new(),
    });
    let fail = |network: Network, path, stopped| {
        get(&network, &site.url(path), &mut Recorder { stopped, ..Recorder::default() }).unwrap_err()
    };
    assert_eq!(fail(network(), "/loop", false), Error::Redirects(8));
    assert!(matches!(fail(network(), "/file", false), Error::Address(_)));
    assert!(matches!(fail(network(), "/rubbish", false), Error::Unreachable { .. }));
    assert_eq!(fail(Network { timeout: Duration::from_secs(1), ..network() }, "/silent", false), Error::TimedOut(1));
    assert_eq!(fail(network(), "/silent", true), Error::Stopped);
}

#[test]
fn the_proxy_is_used_except_for_loopback() {
    let (proxy, site) = (StandIn::start(|_| html("by proxy")), StandIn::start(|_| html("direct")));
    let proxies = Matcher::builder().all(format!("http://user:word@127.0.0.1:{}", proxy.port)).build();
    let network = Network { proxies, resolver: Arc::new(|_: &str| Ok(Vec::new())), ..network() };
    assert_eq!(get(&network, "http://site.test/a", &mut Recorder::default()).unwrap().body, b"by proxy");
    assert_eq!(get(&network, &site.url("/"), &mut Recorder::default()).unwrap().body, b"direct");
    let head = &proxy.requests()[0];
    assert!(head.starts_with("GET http://site.test/a ") && head.contains("Basic dXNlcjp3b3Jk"), "{head}");
}
