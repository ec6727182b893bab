//! Commands with wildcards: `npm test:*`, `git * main`.

use super::Matcher;
use super::matcher::Reach;
use super::spelling::{has_regex_syntax, has_wildcard};

const ANY_ARGUMENTS: &str = "(?: .*)?";

pub(super) fn matchers(pattern: &str) -> Vec<Matcher> {
    let (body, ending) = match (pattern.strip_suffix(":*").map(str::trim_end), pattern.strip_suffix(" *")) {
        (Some(""), _) => return Vec::new(),
        (Some(body), _) if body.ends_with(['/', '=']) => (body, ".*"),
        // `npm run test:*` is also written for `npm run test:unit`.
        (Some(body), _) => (body, "(?:[ :].*)?"),
        (_, Some(body)) => (body, ANY_ARGUMENTS),
        _ if has_wildcard(pattern) => (pattern, ""),
        _ => return Vec::new(),
    };
    let mut bodies = vec![literal_with_wildcards(body)];
    if has_regex_syntax(body) {
        // As in `git (push|pull) * main`.
        bodies.push(format!("(?:{})", body.replace(" * ", " .* ")));
    }
    let spans_parts = body.contains(['|', ';', '&']);
    let matcher = |body: &String| {
        let whole = format!("{body}{ending}");
        let reach = if spans_parts { Reach::Subjects } else { Reach::SimpleCommands };
        Matcher::new(pattern, &whole, &format!(r"(?:^|\s){whole}(?:\s|$)")).reaching(reach)
    };
    bodies.iter().map(matcher).collect()
}

/// The regex for a text in which only `*` is special. A backslash makes a literal of that, or of a bracket.
fn literal_with_wildcards(text: &str) -> String {
    let mut regex = String::new();
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let literal = match c {
            '*' => {
                regex.push_str(".*");
                continue;
            }
            '\\' => chars.next_if(|next| "*()\\".contains(*next)).unwrap_or(c),
            c => c,
        };
        regex.push_str(&regex::escape(literal.encode_utf8(&mut [0; 4])));
    }
    regex
}
