//! Markdown for a terminal, a line at a time, since a line that has scrolled away cannot be redrawn.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use textwrap::core::display_width;

use super::highlight::Highlighter;
use super::style::{BOLD, CYAN, DIM, PLAIN, paint, width, wrap};

struct Code {
    fence: String,
    indent: usize,
    highlighter: Highlighter,
}

#[derive(Default)]
pub struct Markdown {
    code: Option<Code>,
    /// The rows of a table, which wait until the widths of its columns are known.
    table: Vec<String>,
}

impl Markdown {
    /// The rows of a text that is whole already.
    pub fn whole(text: &str) -> Vec<String> {
        let mut markdown = Self::default();
        let mut rows: Vec<_> = text.trim().lines().flat_map(|line| markdown.line(line)).collect();
        rows.extend(markdown.end());
        rows
    }

    /// The rows that are finished once `line` has come.
    pub fn line(&mut self, line: &str) -> Vec<String> {
        let text = line.trim();
        if let Some(code) = &mut self.code {
            if text.starts_with(&code.fence) && text.chars().all(|c| code.fence.starts_with(c)) {
                self.code = None;
                return Vec::new();
            }
            let margin = line.bytes().take(code.indent).take_while(|byte| *byte == b' ').count();
            return vec![format!("  {}", code.highlighter.line(&line[margin..]))];
        } else if text.starts_with('|') {
            self.table.push(text.into());
            return Vec::new();
        }
        let mut rows = table(&std::mem::take(&mut self.table));
        let language = text.trim_start_matches(if text.starts_with('~') { '~' } else { '`' });
        let fence = &text[..text.len() - language.len()];
        if fence.len() >= 3 && !language.contains('`') {
            let indent = line.len() - line.trim_start().len();
            self.code = Some(Code { fence: fence.into(), indent, highlighter: Highlighter::new(language.trim()) });
        } else {
            rows.extend(prose(line));
        }
        rows
    }

    /// How the unfinished rows look for now.
    pub fn preview(&self, partial: &str) -> Vec<String> {
        // Only the last rows can be shown, however long the line grows.
        let partial = &partial[partial.ceil_char_boundary(partial.len().saturating_sub(4000))..];
        let mut rows = table(&self.table);
        match self.code {
            Some(_) => rows.push(paint(PLAIN, &format!("  {partial}"))),
            None if partial.trim_start().starts_with('|') => {}
            None => rows.extend(prose(partial)),
        }
        rows
    }

    pub fn end(self) -> Vec<String> {
        table(&self.table)
    }
}

fn prose(line: &str) -> Vec<String> {
    let text = line.trim();
    let indent = " ".repeat((line.len() - line.trim_start().len()).min(12));
    let (mark, rest) = text.split_once(' ').unwrap_or((text, ""));
    let numbered = mark.strip_suffix(['.', ')']).is_some_and(|number| number.parse::<u32>().is_ok());
    let item = |mark: &str, rest| {
        wrap(
            &inline(rest, PLAIN),
            &format!("{indent}{} ", paint(CYAN, mark)),
            &" ".repeat(indent.len() + display_width(mark) + 1),
        )
    };
    match mark {
        "" => vec![String::new()],
        "---" | "***" | "___" if rest.is_empty() => vec![paint(DIM, &"─".repeat(width().min(40)))],
        "#" | "##" | "###" | "####" | "#####" | "######" => wrap(&inline(rest, "1;36"), "", ""),
        ">" => wrap(&inline(rest, "3"), &paint(DIM, "│ "), &paint(DIM, "│ ")),
        "-" | "*" | "+" => item("•", rest),
        _ if numbered => item(mark, rest),
        _ => wrap(&inline(text, PLAIN), &indent, &indent),
    }
}

/// Emphasis, code and links within one line.
fn inline(text: &str, style: &'static str) -> String {
    // After a character of our own, nothing in the text can open a block.
    let source = format!("· {text}");
    let mut styles = vec![style];
    let mut targets = Vec::new();
    let mut painted = String::new();
    let joined =
        |styles: &[&str]| styles.iter().copied().filter(|style| !style.is_empty()).collect::<Vec<_>>().join(";");
    for (event, range) in Parser::new_ext(&source, Options::ENABLE_STRIKETHROUGH).into_offset_iter() {
        match event {
            Event::Text(text) if range.start == 0 => {
                painted += &paint(style, text.trim_start_matches('·').trim_start())
            }
            Event::Text(text) | Event::InlineHtml(text) => painted += &paint(&joined(&styles), &text),
            Event::Code(code) if *super::style::COLOURED => painted += &paint(CYAN, &code),
            Event::Code(code) => painted += &paint(PLAIN, &format!("`{code}`")),
            // `__init__` is far more often a name than emphasis.
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) if source[range.start..].starts_with('_') => {
                painted += "__"
            }
            Event::Start(Tag::Strong) => styles.push(BOLD),
            Event::Start(Tag::Emphasis) => styles.push("3"),
            Event::Start(Tag::Strikethrough) => styles.push("9"),
            Event::End(TagEnd::Strong | TagEnd::Emphasis | TagEnd::Strikethrough) => drop(styles.pop()),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => targets.push(dest_url),
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let target = targets.pop().filter(|target| !painted.contains(&**target));
                painted.extend(target.map(|target| paint(DIM, &format!(" ({target})"))));
            }
            _ => {}
        }
    }
    painted
}

fn table(lines: &[String]) -> Vec<String> {
    let is_rule = |line: &&String| line.contains("--") && line.chars().all(|c| "|-: ".contains(c));
    let cells = |(index, line): (usize, &String)| -> Vec<String> {
        let line = line.replace("\\|", "\0");
        let cells = line[1..].trim_end_matches('|').split('|');
        cells.map(|cell| inline(&cell.trim().replace('\0', "|"), if index == 0 { BOLD } else { PLAIN })).collect()
    };
    let rows: Vec<_> = lines.iter().filter(|line| !is_rule(line)).enumerate().map(cells).collect();
    let widest = |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| display_width(cell)).max();
    let widths: Vec<usize> = (0..).map_while(widest).collect();
    if widths.iter().map(|width| width + 2).sum::<usize>() > width() + 2 {
        return rows.iter().flat_map(|row| wrap(&row.join(&paint(DIM, " │ ")), "", "  ")).collect();
    }
    let padded = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width + 2 - display_width(cell))));
        cells.collect::<String>().trim_end().to_owned()
    };
    let mut shown: Vec<_> = rows.iter().map(padded).collect();
    if shown.len() > 1 {
        shown.insert(1, paint(DIM, &widths.iter().map(|width| "─".repeat(*width)).collect::<Vec<_>>().join("  ")));
    }
    shown
}
