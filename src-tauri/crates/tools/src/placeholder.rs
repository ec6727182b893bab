//! Catches a model that writes "rest unchanged" in place of the code that it drops.

use std::collections::HashSet;
use std::sync::LazyLock;

use codedrop_files::Rewrite;
use codedrop_protocol::{CUT_MARK, one_line};
use regex::RegexSet;

use crate::{Planned, Refusal};

const OPENERS: [&str; 17] =
    ["<!--", "{/*", "<%#", "{{!", "/*", "//", "(*", "{-", "{#", "<#", "--", "#", ";", "%", "rem ", "::", "'"];
/// A real comment that says such things is usually a longer sentence.
const MAX_CHARS: usize = 90;

const THINGS: &str = r"(code|file|class|function|method|content|implementation|logic|import|line|style|test|component|module|config\w*|field|route|case|part|section|markup|html|css|script|definition|body|stuff|handler|prop\w*|setting|rule|entr(y|ie))e?s?";

static PHRASES: LazyLock<Option<RegexSet>> = LazyLock::new(|| {
    let others = "(rest|remainder|remaining|existing|previous|original|other|unchanged|old|same)";
    let stays = r"(unchanged|untouched|unmodified|omitted|elided|truncated|(the )?same( as \w+)?|as (before|is|it was|above)|(goes? )?here|not shown|continues?)";
    let patterns = [
        format!(r"^(\.\.\.|…).*\b({others}|{stays}|more|etc)\b"),
        format!(r"^(keep |all |the |your )*{others}( of)?( the| your)?( \w+){{0,2}} {THINGS}[\s.…)\]]*$"),
        format!(r"^(keep |all |the |your )*({others}|everything else)\b.{{0,50}}\b{stays}[\s.…)\]]*$"),
        format!(r"^({THINGS} )?(unchanged|omitted|same as before|no changes?( here| below| above| needed)?)[\s.…)\]]*$"),
        r"\b(omitted|truncated|removed|skipped) for (brevity|clarity|space)".into(),
        r"(其余|其他|其它|剩余|原有|现有|原来|以下|以上|后续|后面|前面|下面|上面|中间).{0,12}(不变|省略|同上|同前|照旧|保持原样|未改动|未修改|无需修改|略)[\s.…。）)]*$".into(),
        r"^(\.\.\.|…)*\s*(此处|这里)?(省略|保持不变|代码不变|(原有|现有|其余|其他)的?(代码|内容|逻辑|方法)[\s.…。）)]*$)".into(),
        r"^(\.\.\.+|…+)$".into(),
    ];
    RegexSet::new(patterns).ok()
});

/// Refuses a rewrite that adds a placeholder and drops lines, or that copies our own notice of a cut.
pub(crate) fn refuse(rewrite: &Rewrite) -> Planned<()> {
    let Some(old) = &rewrite.old else { return Ok(()) };
    if !differing_lines(old, &rewrite.new).any(|line| is_placeholder(line.trim())) {
        return Ok(());
    }
    let old_lines: Vec<_> = old.lines().map(str::trim).collect();
    let new_lines: Vec<_> = rewrite.new.lines().map(str::trim).collect();
    let had: HashSet<_> = old_lines.iter().collect();
    let has: HashSet<_> = new_lines.iter().collect();
    let drops = || {
        let lost = |line: &&str| {
            !line.is_empty()
                && !has.contains(line)
                && !new_lines.iter().take(2000).any(|new| new.starts_with(*line) && !had.contains(new))
        };
        new_lines.len() < old_lines.len() || old_lines.iter().any(lost)
    };
    match new_lines.iter().find(|line| !had.contains(line) && is_placeholder(line)) {
        Some(line) if line.starts_with(CUT_MARK) || drops() => Err(Refusal::error(format!(
            "The line `{}` looks like a placeholder, and would be written in place of the code that it stands for. \
             Send the text in full, or use edit_file on just the lines that change.",
            one_line(line, 100)
        ))),
        _ => Ok(()),
    }
}

/// The lines of `new`, less most of those that both texts start and end with.
fn differing_lines<'a>(old: &str, new: &'a str) -> impl Iterator<Item = &'a str> {
    fn shared<'b>(pieces: impl Iterator<Item = (&'b [u8], &'b [u8])>) -> usize {
        pieces.take_while(|(a, b)| a == b).map(|(a, _)| a.len()).sum()
    }
    let old = old.as_bytes();
    let bytes = new.as_bytes();
    let head = shared(old.chunks(256).zip(bytes.chunks(256)));
    let tail = shared(old[head..].rchunks(256).zip(bytes[head..].rchunks(256)));
    let head = new.floor_char_boundary(head);
    let end = new.ceil_char_boundary(new.len() - tail);
    let start = new[..head].rfind('\n').map_or(0, |at| at + 1);
    new[start..new[end..].find('\n').map_or(new.len(), |at| end + at)].lines()
}

fn is_placeholder(line: &str) -> bool {
    if line.starts_with(CUT_MARK) {
        return true;
    }
    let line = line.to_lowercase();
    let trailing = ["/*", " //", " # ", "<!--"].iter().filter_map(|opener| Some(line.split_once(opener)?.1));
    let leading = OPENERS.iter().chain(&["\"\"\"", "* "]).find_map(|opener| line.strip_prefix(opener));
    // With no comment mark, only an ellipsis or a bracket makes it more than prose. `...` alone is Python.
    let bare = Some(line.as_str()).filter(|line| {
        line.starts_with(['.', '…', '[', '(', '（']) && line.contains([' ', '其', '省']) && !line.ends_with([',', ';'])
    });
    leading.into_iter().chain(trailing).chain(bare).any(|comment| {
        let text = comment.split("*/").next().unwrap_or_default();
        let text = text.trim_matches(|c: char| c.is_whitespace() || "/*#-<>!{}()[]（）%;\"'".contains(c));
        text.chars().count() <= MAX_CHARS && PHRASES.as_ref().is_some_and(|phrases| phrases.is_match(text))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refused(old: &str, new: &str) -> bool {
        refuse(&Rewrite { old: Some(old.into()), new: new.into(), ..Rewrite::default() }).is_err()
    }

    #[test]
    fn a_placeholder_in_any_comment_syntax_is_refused() {
        let placeholders = [
            "// ... rest unchanged",
            "/* existing code here */",
            "# 其余代码不变",
            "<!-- rest of the file stays the same -->",
            "-- ... existing queries ...",
            "{/* ...other components... */}",
            "; remaining settings unchanged",
            "# ...",
            "// 此处省略其他方法",
            "// Rest of the code",
            "REM rest of script unchanged",
            "' existing code",
            "% previous sections as before",
            "(* unchanged *)",
            "fn b() { /* unchanged */ }",
            "# (keep existing imports)",
            "... rest of the file ...",
            "// Everything else remains the same",
            "// code omitted for brevity",
            "// ...原有代码...",
            "// 其他方法保持不变",
            "[cut by CodeDrop: read on with start_line: 9]",
            "[cut by CodeDrop: read on with `start_line: 9`]",
        ];
        for line in placeholders {
            assert!(refused("a\nb\nc\nd\n", &format!("a\n{line}\n")), "{line}");
        }
    }

    #[test]
    fn ordinary_comments_and_code_pass() {
        let ordinary = [
            "// Existing users keep their plan",
            "# The rest of the buffer is padding",
            "...",
            "...rest,",
            "const { a, ...rest } = b;",
            "// Return the input unchanged if it is short",
            "# 如果失败则保持原来的顺序",
            "print('rest of the code unchanged')",
            "// TODO: more tests",
        ];
        for line in ordinary {
            assert!(!refused("a\nb\nc\nd\n", &format!("a\n{line}\n")), "{line}");
        }
    }

    #[test]
    fn a_placeholder_passes_if_nothing_is_dropped_or_the_file_had_it() {
        assert!(!refused("a\n", "a\n// ... existing code ...\n"));
        assert!(!refused("a\n", "a // unchanged\n"));
        assert!(!refused("a\nb\n// ... existing code ...\n", "// ... existing code ...\n"));
    }
}
