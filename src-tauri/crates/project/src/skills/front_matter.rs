//! Front matter as people type it. It looks like YAML, but a colon or a `#12` in a value is plain text.

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Page {
    fields: Vec<Field>,
    pub body: String,
}

#[derive(Debug, PartialEq, Eq)]
struct Field {
    key: String,
    /// The rest of the key's line, then the lines below that belong to it.
    lines: Vec<String>,
}

impl Page {
    /// `text` has LF endings. A fault names `file` and the line.
    pub fn parse(text: &str, file: &str) -> Result<Self, String> {
        let mut lines = (1..).zip(text.lines()).skip_while(|(_, line)| line.trim().is_empty());
        let Some((opening, _)) = lines.next().filter(|(_, line)| line.trim() == "---") else {
            return Ok(Self { fields: Vec::new(), body: text.trim().into() });
        };
        let lines: Vec<_> = lines.collect();
        let Some(end) = lines.iter().position(|(_, line)| matches!(line.trim_end(), "---" | "...")) else {
            return Err(format!("{file}, line {opening}: the front matter has no end. Close it with a line of `---`"));
        };
        let mut fields: Vec<Field> = Vec::new();
        for (number, line) in lines[..end].iter().filter(|(_, line)| !line.starts_with('#')) {
            let continues = line.starts_with([' ', '\t', '-', ']']) || line.is_empty();
            match (fields.last_mut(), line.split_once([':', '：'])) {
                (Some(field), _) if continues => field.lines.push(line.trim().into()),
                (None, _) if line.trim().is_empty() => {}
                (_, Some((key, value))) => {
                    fields.push(Field { key: unquoted(key).to_lowercase(), lines: vec![value.trim().into()] });
                }
                (_, None) => {
                    return Err(format!(
                        "{file}, line {number}: front matter needs `key: value`. Indent a line that goes on from the last"
                    ));
                }
            }
        }
        let body = lines[end + 1..].iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n");
        Ok(Self { fields, body: body.trim().into() })
    }

    /// A value, on one line.
    pub fn text(&self, key: &str) -> Option<String> {
        let mut lines: Vec<&str> = self.lines(key)?.collect();
        lines.retain(|line| !matches!(*line, "|" | "|-" | "|+" | ">" | ">-" | ">+"));
        Some(unquoted(&lines.join(" "))).filter(|text| !text.is_empty())
    }

    /// `[a, b]`, `a, b`, `a b`, or a line of `- a` for each. A key with no value at all counts as absent.
    pub fn list(&self, key: &str) -> Option<Vec<String>> {
        let lines: Vec<&str> = self.lines(key)?.collect();
        let items = lines.iter().flat_map(|line| line.split([',', '，', '、', '[', ']', ' ', '\t'])).map(unquoted);
        (!lines.is_empty()).then(|| items.filter(|item| !item.is_empty() && item != "-").collect())
    }

    fn lines(&self, key: &str) -> Option<impl Iterator<Item = &str>> {
        let field = self.fields.iter().rfind(|field| field.key == key)?;
        Some(field.lines.iter().map(|line| without_comment(line)).filter(|line| !line.is_empty()))
    }
}

/// A comment starts at a `#` outside quotes that has a blank on each side, or two before it.
fn without_comment(line: &str) -> &str {
    let quoted = ['"', '\''].into_iter().find(|quote| line.starts_with(*quote)).and_then(|quote| line.rfind(quote));
    let starts = |at: &usize| {
        let before = &line[..*at];
        let after = &line[at + 1..];
        let spaced = before.ends_with(' ') && (after.is_empty() || after.starts_with(' '));
        quoted.is_none_or(|end| *at > end)
            && (before.is_empty() || spaced || before.ends_with("  ") || before.ends_with('\t'))
    };
    line[..line.match_indices('#').map(|(at, _)| at).find(starts).unwrap_or(line.len())].trim_end()
}

fn unquoted(text: &str) -> String {
    let text = text.trim();
    let within = |open: char, close: char| text.strip_prefix(open)?.strip_suffix(close);
    let double = within('"', '"').map(|inner| serde_json::from_str(text).unwrap_or_else(|_| inner.to_owned()));
    let single = || within('\'', '\'').map(|inner| inner.replace("''", "'"));
    double.or_else(single).unwrap_or_else(|| within('“', '”').unwrap_or(text).to_owned())
}

#[cfg(test)]
mod tests {
    use super::Page;

    fn page(matter: &str) -> Page {
        Page::parse(&format!("---\n{matter}\n---\nBody\n"), "a.md").unwrap()
    }

    #[test]
    fn values_are_read_as_they_were_meant() {
        for (typed, meant) in [
            ("description: Use when: a test fails", "Use when: a test fails"),
            ("Description：审查代码", "审查代码"),
            ("description: Fixes #12 in C# code", "Fixes #12 in C# code"),
            ("description: gpt-4o-mini   # 可选", "gpt-4o-mini"),
            ("description: \"a # b \\\"c\\\"\" # remark", "a # b \"c\""),
            ("description: 'it''s'", "it's"),
            ("# remark\ndescription: >-\n  one: two\n\n  three\nname: x", "one: two three"),
        ] {
            assert_eq!(page(typed).text("description").as_deref(), Some(meant), "{typed}");
        }
    }

    #[test]
    fn lists_come_in_every_form() {
        for typed in [
            "tools: [a, \"b\"]  # only",
            "tools: a, b,",
            "tools: a，b",
            "tools:\n- a\n  - 'b'",
            "tools: [\n a,\n b,\n]",
        ] {
            assert_eq!(page(typed).list("tools").unwrap(), ["a", "b"], "{typed}");
        }
        assert_eq!((page("tools: []").list("tools"), page("tools:").list("tools")), (Some(vec![]), None));
    }

    #[test]
    fn a_fault_names_its_line() {
        assert!(Page::parse("\n---\nname: a\n", "a.md").unwrap_err().starts_with("a.md, line 2:"));
        assert!(Page::parse("---\nname: a\noops\n---", "a.md").unwrap_err().starts_with("a.md, line 3:"));
    }
}
