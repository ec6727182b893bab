//! Whether a search's hits are about its query.
//!
//! For a rare query Bing may give well-formed results for another one, or for its first word alone. SearXNG passes Bing's on.

use crate::Hit;

/// Words of a question that a good hit may well lack.
const COMMON: &str = "about and are best can does example examples for from get guide how into latest not the tutorial use \
                      using what when where which why with without 如何 怎么 怎样 什么 为什么 教程 方法 使用 问题 解决";
/// Two words count as one if they share so many letters at the start, as `parser` and `parsing` do.
const STEM_CHARS: usize = 4;

/// The words of `query` that no hit has, if they are half of it, or one is a name from code.
pub fn ignored_words(query: &str, hits: &[Hit]) -> Vec<String> {
    let found: String = hits.iter().map(|hit| format!("{} {} {} ", hit.title, hit.url, hit.snippet)).collect();
    let found = found.to_lowercase();
    let words = telling_words(query);
    let missing: Vec<_> = words.iter().filter(|word| !is_in(word, &found)).cloned().collect();
    let is_telling = missing.len() * 2 >= words.len() || missing.iter().any(|word| is_identifier(word));
    if is_telling { missing } else { Vec::new() }
}

/// The words that a hit should have: no operator, nothing excluded, and nothing short or common.
fn telling_words(query: &str) -> Vec<String> {
    let is_operator = |term: &str| term.starts_with('-') || term.contains(':') && !term.contains("::");
    let mut words = Vec::new();
    for term in query.split_whitespace().filter(|term| !is_operator(term.trim_end_matches(':'))) {
        let letters: Vec<char> = term.chars().collect();
        for run in letters.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
            let word = String::from_iter(run);
            let is_long = is_unspaced(run[0]).is_some_and(|is_unspaced| run.len() >= if is_unspaced { 2 } else { 3 });
            let is_common = COMMON.split_whitespace().any(|common| common.eq_ignore_ascii_case(&word));
            if is_long && !is_common && !word.chars().all(char::is_numeric) && !words.contains(&word) {
                words.push(word);
            }
        }
    }
    words
}

/// Whether the script of `c` has no blanks. `None` if it is no part of a word.
fn is_unspaced(c: char) -> Option<bool> {
    (c.is_alphanumeric() || c == '_').then(|| ('\u{3040}'..='\u{9fff}').contains(&c))
}

fn is_identifier(word: &str) -> bool {
    let has_hump = word.chars().zip(word.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase());
    has_hump || word.contains(|c: char| c == '_' || c.is_ascii_digit())
}

/// `text` is in lower case.
fn is_in(word: &str, text: &str) -> bool {
    let letters: Vec<char> = word.to_lowercase().chars().collect();
    if is_unspaced(letters[0]) == Some(true) {
        // A run of Chinese is several words, and most pairs of characters that straddle two are in no text.
        let pairs = letters.windows(2).filter(|pair| text.contains(&String::from_iter(*pair))).count();
        return pairs * 3 >= letters.len() - 1;
    }
    let length = if is_identifier(word) { letters.len() } else { STEM_CHARS.max(letters.len().saturating_sub(3)) };
    text.contains(&String::from_iter(letters.iter().take(length)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hits_for_another_query_or_its_first_word_are_told_from_good_ones() {
        for (query, text, ignored) in [
            ("tokio graceful shutdown", "Tokio: an asynchronous runtime", "graceful shutdown"),
            ("tokio graceful shutdown", "Cheap flights and hotels", "tokio graceful shutdown"),
            ("rust borrow checker E0499", "Rust's borrow checker, explained", "E0499"),
            ("react hook useSyncExternalStore", "React hooks: useState", "useSyncExternalStore"),
            ("异步运行时优雅关闭", "今日天气预报", "异步运行时优雅关闭"),
            ("how to use tokio graceful shutdown 2026", "Shutdown in Tokio", ""),
            ("parsing dates python site:docs.python.org -java", "dateutil's parser for Python", ""),
            ("如何在vue中使用异步组件", "Vue 异步组件", ""),
            ("a b", "anything", ""),
        ] {
            let hits = [Hit { title: text.into(), url: "https://a.test/".into(), snippet: String::new() }];
            assert_eq!(ignored_words(query, &hits).join(" "), ignored, "{query}");
        }
    }
}
