//! Takes secrets out of text that may be shown to others.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use parking_lot::Mutex;
use regex::Regex;

const HIDDEN: &str = "•••";
/// A local server's made-up key may be a common word.
const SHORTEST_SECRET: usize = 8;
const VARIABLES: [&str; 2] = ["CODEDROP_TOKEN", "OPENAI_API_KEY"];

static KNOWN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// Each shape, and what stands for it.
static SHAPES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let shapes = [
        // Any part of an address but its host may hold a key.
        (r"([a-zA-Z]+://)[^ \t\n]*[/?#][^ \t\n]*@[^ \t\n]*", "${1}…"),
        (r"([a-zA-Z]+://)[^ \t\n]*@", "${1}"),
        (r"([a-zA-Z]+://[^/?# \t\n]+)[/?#][^ \t\n]+", "${1}/…"),
        (r"[Bb]earer +[!-~]+", HIDDEN),
        (r"(^|[^a-zA-Z0-9])sk-[a-zA-Z0-9_-]+", "${1}•••"),
        (r"[0-9a-f]{16}\.[0-9a-f]{32,}", HIDDEN),
        // Parsers quote the text that they could not use.
        (r#""(?:[^"\\]|\\.)*""#, "\"…\""),
    ];
    shapes.into_iter().filter_map(|(shape, stand_in)| Some((Regex::new(shape).ok()?, stand_in))).collect()
});

/// Keeps `secret` out of all that this process redacts from now on, whatever its shape.
pub fn conceal(secret: &str) {
    KNOWN.lock().insert(secret.to_owned());
}

pub fn redacted(text: &str) -> String {
    let mut secrets: Vec<String> = KNOWN.lock().iter().cloned().collect();
    secrets.extend(VARIABLES.iter().filter_map(|name| std::env::var(name).ok()));
    secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
    let text = secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN));
    SHAPES.iter().fold(text, |text, (shape, stand_in)| shape.replace_all(&text, *stand_in).into_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_shape_of_secret_goes_and_the_rest_stays() {
        super::conceal("no-shape-at-all");
        for (text, expected) in [
            ("at https://me:p@ss@api.test:8443/KEY/v1?key=KEY failed", "at https://api.test:8443/… failed"),
            ("https://me:KEY/KEY@api.test/KEY", "https://…"),
            ("http://127.0.0.1:1?key=KEY", "http://127.0.0.1:1/…"),
            ("Authorization: Bearer KEY.x refused", "Authorization: ••• refused"),
            ("wrong key sk-proj_KEY, in task-list", "wrong key •••, in task-list"),
            (&format!("token {}.{}", "0a".repeat(8), "1b".repeat(32)), "token •••"),
            (r#"invalid type: string "a \"b\" c", expected u8"#, r#"invalid type: string "…", expected u8"#),
            ("echo: no-shape-at-all!", "echo: •••!"),
            ("`src/文件.rs` at http://127.0.0.1:19876", "`src/文件.rs` at http://127.0.0.1:19876"),
        ] {
            assert_eq!(super::redacted(text), expected);
        }
    }
}
