//! Sites and addresses with wildcards: `domain:example.com`, `https://*.example.com/docs/*`.

use super::Matcher;
use super::spelling::{has_regex_syntax, has_wildcard};

/// The rest of a pattern that starts with `domain:`.
pub(super) fn domain_of(pattern: &str) -> Option<&str> {
    let (key, domain) = pattern.split_once(':')?;
    key.trim().eq_ignore_ascii_case("domain").then(|| domain.trim())
}

pub(super) fn matcher(pattern: &str) -> Option<Matcher> {
    let domain = domain_of(pattern).map(|domain| domain.replace('\\', ""));
    if domain.is_none() && has_regex_syntax(pattern) {
        return None;
    }
    let text = domain.as_deref().unwrap_or(pattern);
    let (scheme, rest) = text.split_once("://").map_or((None, text), |(scheme, rest)| (Some(scheme), rest));
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let authority = authority.to_ascii_lowercase();
    if authority.is_empty() || !authority.chars().all(|c| c.is_ascii_alphanumeric() || ".-_*:[]".contains(c)) {
        return None;
    }
    let regex_matches_it = match scheme {
        Some(_) => !path.is_empty() && path.is_ascii() && !path.contains('?'),
        // A word with no dot is looked for anywhere in an address.
        None => !authority.contains(['.', ':']),
    };
    if domain.is_none() && !has_wildcard(text) && regex_matches_it {
        return None;
    }

    let scheme = match scheme {
        Some(scheme) if scheme.eq_ignore_ascii_case("https") => "https",
        Some(scheme) if scheme.eq_ignore_ascii_case("http") => "http",
        _ => "https?",
    };
    let is_whole_site = path.is_empty() || domain.is_some() && path == "/";
    let path = if is_whole_site { "/.*".to_owned() } else { with_wildcards(&percent_encoded(path), ".*") };
    let site = site_regex(&authority);
    let mut anywhere = format!(r"^https?://(?:[^/@]*@)?(?:[^/@]*\.)?{site}{path}");
    if domain.is_none() && text.starts_with('*') {
        anywhere = format!("{anywhere}|{}$", with_wildcards(text, ".*"));
    }
    Some(Matcher::new(pattern, &format!("{scheme}://{site}{path}"), &anywhere))
}

/// The regex for a host and its port. Only a leading `*` stands for several labels, so `example.*` is not a subdomain
/// of another site.
fn site_regex(authority: &str) -> String {
    let (host, port) = match authority.rsplit_once(':').filter(|(_, port)| !port.contains(']')) {
        Some((host, port)) => (host, format!(":{}", with_wildcards(port, r"\d*"))),
        None => (authority, r"(?::\d+)?".to_owned()),
    };
    let labels = if host.starts_with(['*', '.']) { "[^/@:]*" } else { "" };
    format!(r"{labels}{}\.?{port}", with_wildcards(host.trim_end_matches('.'), "[^./@:]*"))
}

fn with_wildcards(text: &str, wildcard: &str) -> String {
    text.split('*').map(regex::escape).collect::<Vec<_>>().join(wildcard)
}

/// Rules see an address in its normal form, which is ASCII.
fn percent_encoded(path: &str) -> String {
    let encoded = |byte: u8| if byte.is_ascii_graphic() { char::from(byte).into() } else { format!("%{byte:02X}") };
    path.bytes().map(encoded).collect()
}
