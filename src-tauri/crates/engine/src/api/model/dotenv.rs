//! `.env` files. They are shared with other programs, so lines that we cannot read are passed over.
//!
//! Variables are not expanded: `OPENAI_API_KEY=$OPENAI_API_KEY` must not hand the user's key to a project's address.

use std::collections::BTreeMap;

pub(super) fn parse(text: &str) -> BTreeMap<String, String> {
    let pairs = text.lines().filter_map(|line| line.trim().trim_start_matches("export ").split_once('='));
    pairs.map(|(name, value)| (name.trim().to_owned(), plain(value).to_owned())).collect()
}

/// The value without its quotes or its comment.
fn plain(value: &str) -> &str {
    let quotes = [('"', '"'), ('\'', '\''), ('“', '”')];
    let quoted = quotes.iter().find_map(|&(open, close)| value.trim().strip_prefix(open)?.split_once(close));
    match quoted {
        Some((inner, _)) => inner,
        None => value.split(" #").flat_map(|start| start.split("\t#")).next().unwrap_or_default().trim(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn quotes_comments_and_foreign_lines_do_no_harm() {
        let found = super::parse("# a\nnonsense\nexport A = \"x # y\" # z\nB=b#c # d\nC=“c”\nD= # none\nE=$A\n");
        let values: Vec<_> = found.values().map(String::as_str).collect();
        assert_eq!(values, ["x # y", "b#c", "c", "", "$A"]);
    }
}
