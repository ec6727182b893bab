use codedrop_engine::view::{Answer, Event, Mode, Preview, Scope, Status, Verdict};
use serde_json::json;

use crate::Chat;
use crate::stand_in::{StandIn, get, html, redirect, response};

fn rule_for(name: &str, site: &StandIn) -> String {
    format!(r"{name}(http://127\.0\.0\.1:{}/.*)", site.port)
}

#[test]
fn a_fetch_asks_in_plan_mode_and_always_allow_saves_just_that_site() {
    let (site, other) = (StandIn::start(|_| html("<h1>Hello</h1>")), StandIn::start(|_| html("other")));
    let (chat, call) = (Chat::new(Mode::Plan, true, &[]), format!("fetch_url\nurl: {}", site.url("/a")));
    let (result, _) = chat.answering(&call, Answer::Reject { note: String::new() });
    assert!(result.status == Status::Denied && site.requests().is_empty());
    let (result, steps) = chat.approving(&call, Some(Scope::Project));
    assert!(result.output.contains("# Hello"), "{result:?}");
    assert_eq!((&steps[0].actions[0].detail, &steps[0].rules), (&site.url("/a"), &vec![rule_for("WebFetch", &site)]));
    chat.check(&format!("fetch_url\nurl: {}", site.url("/b")), Status::Ok, &["# Hello"]);
    assert_eq!(chat.approving(&format!("fetch_url\nurl: {}", other.url("/")), None).1.len(), 1);
}

#[test]
fn neither_bypass_nor_a_wildcard_reaches_loopback() {
    let (site, chat) = (StandIn::start(|_| html("inside")), Chat::new(Mode::Bypass, false, &[]));
    chat.engine.add_rule(&chat.project, Verdict::Allow, "WebFetch(*)").unwrap();
    chat.check(&format!("fetch_url\nurl: {}", site.url("/")), Status::Denied, &[&rule_for("WebFetch", &site)]);
    assert!(site.requests().is_empty());
}

#[test]
fn a_redirect_asks_again_only_for_another_site_and_obeys_deny_rules() {
    let other = StandIn::start(|_| html("arrived"));
    let away = other.url("/end");
    let site = StandIn::start(move |target| match target {
        "/a" => redirect("/b"),
        "/b" => redirect(&away),
        _ => redirect("/admin"),
    });
    let chat = Chat::new(Mode::Default, true, &[]);
    let (result, steps) = chat.approving(&format!("fetch_url\nurl: {}", site.url("/a")), None);
    let details: Vec<_> = steps.iter().map(|step| step.actions[0].detail.clone()).collect();
    assert_eq!(details, [site.url("/a"), format!("{} → {}", site.url("/b"), other.url("/end"))]);
    assert!(result.output.contains("arrived"));
    chat.engine.add_rule(&chat.project, Verdict::Deny, "WebFetch(/admin)").unwrap();
    assert_eq!(chat.approving(&format!("fetch_url\nurl: {}", site.url("/c")), None).0.status, Status::Denied);
    assert!(!site.requests().concat().contains("/admin"));
}

#[test]
fn a_long_page_is_read_on_without_a_second_request() {
    let text: String = (1..=3000).map(|number| format!("line {number:04}\n")).collect();
    let site = StandIn::start(move |target| {
        response(if target == "/" { 200 } else { 404 }, "Content-Type: text/plain", &text)
    });
    let (chat, call) = (Chat::new(Mode::Default, true, &[]), format!("fetch_url\nurl: {}", site.url("/")));
    assert!(chat.approving(&call, None).0.output.contains("read on with `start_line: 2049`"));
    chat.check(&format!("{call}\nstart_line: 2049"), Status::Ok, &["lines 2049-3000 of 3000", "`\nline 2049"]);
    chat.check(&format!("{call}\nstart_line: 3001"), Status::Error, &["only 3000 lines"]);
    assert_eq!(site.requests().len(), 1);
    let (missing, _) = chat.approving(&format!("{call}missing"), None);
    assert!(missing.status == Status::Error && missing.output.contains("HTTP 404"), "{missing:?}");
}

#[test]
fn a_search_asks_with_its_query_and_its_rule_allows_no_fetch() {
    let results =
        json!({ "results": [{ "title": "Async", "url": "https://a.test/", "content": "A guide" }] }).to_string();
    let (site, chat) = (StandIn::start(move |_| response(200, "A: b", &results)), Chat::new(Mode::Plan, true, &[]));
    chat.set_user_settings(json!({ "run": { "searxngUrl": site.url("/") } }));
    let (result, steps) = chat.approving("web_search\nquery: 异步 rust", Some(Scope::Conversation));
    assert!(result.output.contains("1. Async\nhttps://a.test/\nA guide"), "{result:?}");
    assert!(steps[0].actions[0].detail.starts_with("异步 rust\nhttp://127.0.0.1:"));
    assert_eq!(steps[0].rules, [rule_for("web_search", &site)]);
    chat.check("web_search\nquery: more", Status::Ok, &["Async"]);
    assert_eq!(chat.approving(&format!("fetch_url\nurl: {}", site.url("/")), None).1.len(), 1);
}

#[test]
fn a_preview_asks_serves_by_the_rules_of_the_moment_and_stops() {
    let files = [("index.html", "<p>Home"), ("notes.txt", "Notes"), (".env", "KEY=1"), ("server.key", "KEY")];
    let chat = Chat::new(Mode::Default, true, &files);
    let mut events = chat.engine.subscribe();
    let (result, steps) = chat.approving("start_preview", Some(Scope::Project));
    assert_eq!(steps[0].rules, [r"start_preview(\.)"]);
    let [Preview { path, url }] = &chat.engine.previews(&chat.project)[..] else { panic!("{result:?}") };
    assert!(path == "." && result.output.contains(url.as_str()));
    chat.check("start_preview\npath: .", Status::Ok, &[url]);
    assert!(get(url, "/", None).contains("<p>Home") && get(url, "/notes.txt", None).ends_with("Notes"));
    chat.engine.add_rule(&chat.project, Verdict::Deny, "Read(notes)").unwrap();
    std::fs::hard_link(chat.scratch.path().join("project/.env"), chat.scratch.path().join("project/twin.txt")).unwrap();
    for target in ["/notes.txt", "/.env", "/server.key", "/twin.txt"] {
        assert!(get(url, target, None).starts_with("HTTP/1.1 404"), "{target}");
    }
    chat.check("stop_preview", Status::Ok, &["stopped"]);
    assert!(chat.engine.previews(&chat.project).is_empty() && !get(url, "/", None).contains("Home"));
    let services =
        std::iter::from_fn(|| events.try_recv().ok()).filter(|event| matches!(event, Event::Services { .. }));
    assert_eq!(services.count(), 2);
}

#[test]
fn a_preview_is_refused_in_plan_mode_and_for_what_may_not_be_served() {
    Chat::new(Mode::Plan, true, &[]).check("start_preview", Status::Denied, &["plan mode"]);
    let chat = Chat::new(Mode::Bypass, false, &[(".env", ""), (".git/config", "")]);
    for (path, status) in
        [("..", Status::Denied), (".env", Status::Denied), (".git", Status::Denied), ("absent", Status::Error)]
    {
        chat.check(&format!("start_preview\npath: {path}"), status, &[]);
    }
    assert!(chat.engine.previews(&chat.project).is_empty());
}
