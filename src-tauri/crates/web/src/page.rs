//! A response as text: decoded by its charset, and HTML as Markdown.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use dom_query::Document;
use encoding_rs::Encoding;
use htmd::HtmlToMarkdown;
use htmd::element_handler::{Element, HandlerResult, Handlers};
use htmd::options::{BulletListMarker, Options};
use html5ever::tendril::TendrilSink;
use regex::bytes::Regex;
use url::Url;

use crate::{Error, Response};

/// Parsing takes quadratic time on some pages.
const PARSING_TIMEOUT: Duration = Duration::from_secs(20);
const CHUNK_BYTES: usize = 4096;
/// The conversion recurses, so deeper elements give only their text.
const MAX_DEPTH: usize = 80;
/// Longer lines are broken, so that paging by lines reaches everything.
const MAX_LINE_BYTES: usize = 2000;
const NOT_CONTENT: &str = "script, style, template, svg, canvas, iframe, nav, select, body > footer, body > header, \
                           [role=navigation], img[src^='data:'], img:not([alt]), img[alt='']";

static CHARSET: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)(?:<meta[^>]*|<\?xml[^>]*|^[^<]*;\s*)(?:charset|encoding)\s*=\s*["']?([\w-]+)"#).ok()
});

impl Response {
    /// The text to read, in lines of at most 2,000 bytes.
    pub fn text(&self) -> Result<String, Error> {
        let text = self.decoded()?;
        let start = text.trim_start().chars().take(14).collect::<String>().to_ascii_lowercase();
        let unlabelled_html = self.content_type.is_empty() && (start == "<!doctype html" || start.starts_with("<html"));
        let text =
            if self.media_type().contains("html") || unlabelled_html { markdown(&text, &self.url)? } else { text };
        let mut lines = String::new();
        for mut line in text.trim_end().lines() {
            while line.len() > MAX_LINE_BYTES {
                let (start, rest) = line.split_at(line.floor_char_boundary(MAX_LINE_BYTES));
                lines.extend([start, "\n"]);
                line = rest;
            }
            lines.extend([line, "\n"]);
        }
        Ok(lines)
    }

    fn media_type(&self) -> String {
        self.content_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
    }

    /// By the BOM, the header, the page's own word, and last by guessing.
    pub(crate) fn decoded(&self) -> Result<String, Error> {
        let media = self.media_type();
        let start = &self.body[..self.body.len().min(4096)];
        let named = |text: &[u8]| Encoding::for_label(CHARSET.as_ref()?.captures(text)?.get(1)?.as_bytes());
        let own = || named(start).filter(|_| start.trim_ascii_start().starts_with(b"<")).map(Encoding::output_encoding);
        let text = match named(self.content_type.as_bytes()).or_else(own) {
            Some(encoding) => encoding.decode(&self.body).0.into_owned(),
            None => codedrop_files::decode(&self.body, None),
        };
        let is_media =
            ["image/", "audio/", "video/", "font/", "application/pdf"].iter().any(|kind| media.starts_with(kind));
        if is_media && !media.ends_with("+xml") || text.chars().take(4096).any(|c| c == '\0') {
            let plain = |c: &char| c.is_ascii_alphanumeric() || "/+.-".contains(*c);
            let size = codedrop_files::path::size(self.body.len() as u64) + if self.cut { " or more" } else { "" };
            return Err(Error::NotText(format!(
                "a file ({} {size})",
                String::from_iter(media.chars().filter(plain).take(80))
            )));
        }
        Ok(text)
    }
}

pub(crate) fn parse(mut html: &str) -> Result<Document, Error> {
    let mut options = html5ever::ParseOpts::default();
    options.tree_builder.scripting_enabled = false;
    let mut parser = html5ever::parse_document(Document::default(), options);
    let deadline = Instant::now() + PARSING_TIMEOUT;
    while !html.is_empty() {
        let (chunk, rest) = html.split_at(html.floor_char_boundary(CHUNK_BYTES));
        parser.process(chunk.into());
        if Instant::now() >= deadline {
            return Err(Error::Tangled);
        }
        html = rest;
    }
    let document = parser.finish();
    let mut pending = vec![(document.root(), 0)];
    while let Some((node, depth)) = pending.pop() {
        if depth < MAX_DEPTH {
            pending.extend(node.element_children().into_iter().map(|child| (child, depth + 1)));
        } else {
            node.set_text(node.text());
        }
    }
    drop(pending);
    Ok(document)
}

fn markdown(html: &str, url: &Url) -> Result<String, Error> {
    let document = parse(html)?;
    let title = squeezed(&document.select_single("head title").text());
    let base = document.base_uri().and_then(|base| url.join(&base).ok()).unwrap_or_else(|| url.clone());
    document.select(NOT_CONTENT).remove();
    for (selector, attribute) in [("a[href]", "href"), ("img[src]", "src")] {
        for node in document.select(selector).nodes() {
            let typed = node.attr_or(attribute, "");
            match base.join(&typed).ok().filter(|target| target.scheme().starts_with("http") && !typed.starts_with('#'))
            {
                Some(target) => node.set_attr(attribute, target.as_str()),
                None => node.remove_attr(attribute),
            }
            node.remove_attr("title");
        }
    }
    let main = document.select("main, [role=main]");
    let content = if main.length() == 1 && !main.text().trim().is_empty() { main } else { document.select("body") };
    let options = Options {
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Options::default()
    };
    let converter =
        HtmlToMarkdown::builder().options(options).scripting_enabled(false).add_handler(vec!["a", "img"], link).build();
    let text = converter.convert(&*content.inner_html()).map_err(|_| Error::Tangled)?;
    Ok(if title.is_empty() || text.is_empty() { text } else { format!("Title: {title}\n\n{text}") })
}

/// A model copies an address as it stands, so its `&` must not be escaped.
fn link(handlers: &dyn Handlers, element: &Element<'_>) -> Option<HandlerResult> {
    handlers.fallback(element).map(|link| HandlerResult { content: link.content.replace("\\&", "&"), ..link })
}

pub(crate) fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
