//! Judges whether the block after a call is the whole of its content.

use super::blocks::{Block, Fence};

const MARKDOWN: [&str; 6] = ["md", "markdown", "mdx", "mdc", "rmd", "qmd"];
const SHELL_TAGS: [&str; 10] =
    ["bash", "sh", "shell", "zsh", "console", "terminal", "powershell", "pwsh", "cmd", "shell-session"];
/// Types of file whose whole text is never a shell command.
const NOT_SHELL: [&str; 24] = [
    "py", "js", "mjs", "cjs", "jsx", "ts", "tsx", "rs", "go", "c", "h", "cc", "cpp", "cs", "java", "kt", "swift", "rb",
    "php", "html", "css", "json", "vue", "svelte",
];
/// How a sentence starts that has moved on from the file to what is done with it.
const SEQUELS: [&str; 16] = [
    "then run",
    "then check",
    "then test",
    "then try",
    "then you",
    "after that",
    "afterwards",
    "now run",
    "run ",
    "to run",
    "to test",
    "you can ",
    "expected output",
    "然后运行",
    "然后执行",
    "运行",
];

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

pub(super) fn is_markdown(path: &str) -> bool {
    has_extension(path, &MARKDOWN)
}

/// Whether `block` shows the reader how to use the file at `path`, whose content was forgotten.
pub(super) fn is_for_the_reader(lead: &str, block: &Block<'_>, path: &str) -> bool {
    let lead = lead.trim().to_lowercase();
    let is_shell = block.fence.has_tag(&SHELL_TAGS);
    let is_short = block.filled_lines().nth(3).is_none();
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let runs_the_file = block.filled_lines().next().is_some_and(|line| {
        line.starts_with(|c: char| c.is_ascii_lowercase() || matches!(c, '.' | '$'))
            && line.split_whitespace().any(|word| word.rsplit(['/', '\\']).next() == Some(name))
    });
    let moved_on = SEQUELS.iter().any(|start| lead.starts_with(start)) && (is_shell || is_short);
    if path.is_empty() {
        false
    } else if lead.is_empty() {
        is_shell && is_short && runs_the_file && has_extension(path, &NOT_SHELL)
    } else {
        moved_on || is_short && runs_the_file || is_shell && has_extension(path, &NOT_SHELL)
    }
}

/// Whether the fence that ended `block` may really have opened a block inside it. `next` follows after `gap`.
pub(super) fn may_go_on(block: &Block<'_>, gap: &str, next: &Block<'_>, path: &str) -> bool {
    if !next.fence.tag.is_empty() || !block.fence.is_matched_by(&next.fence) {
        return false;
    }
    let hugs = |line: Option<&str>| line.is_some_and(|line| !line.trim().is_empty());
    let words = gap.trim();
    let is_sentence = words.ends_with([':', '：', '。', '！'])
        || words.ends_with(['.', '!']) && words.starts_with(char::is_uppercase);
    let gap_is_code = hugs(gap.lines().next()) && hugs(gap.lines().next_back()) && !is_sentence;
    is_markdown(path) || !next.closed || gap_is_code || is_unfinished(&block.text)
}

/// Whether `next` is more of what `block` holds, which would be lost. It follows after `gap`.
pub(super) fn is_continued(block: &Block<'_>, gap: &str, next: &Block<'_>) -> bool {
    let is_diff = |block: &Block<'_>| {
        let first = block.filled_lines().next().unwrap_or_default();
        ["--- ", "diff --git ", "@@ "].iter().any(|start| first.starts_with(start))
    };
    block.fence == next.fence && block.fence != Fence::NONE && gap.trim().is_empty() || is_diff(block) && is_diff(next)
}

/// Whether `text` stops inside a string, a comment or a bracket, or where it has just announced something.
fn is_unfinished(text: &str) -> bool {
    let count = |mark: &str| text.matches(mark).count();
    let in_string = ["\"\"\"", "'''", "`"].iter().any(|quote| count(quote) % 2 == 1);
    let in_brackets = [("{", "}"), ("(", ")"), ("[", "]")].iter().any(|(open, close)| count(open) > count(close));
    let in_comment =
        text.rfind("/*") > text.rfind("*/") && text.lines().any(|line| line.trim_start().starts_with("/*"));
    in_string || in_brackets || in_comment || text.ends_with("\n\n") || text.trim_end().ends_with([':', '：'])
}
