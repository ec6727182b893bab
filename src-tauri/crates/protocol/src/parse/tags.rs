//! Reads one tag, in the spellings that models use for thinking and for calls.

/// No tag that matters here is longer, and the bound keeps a scan linear.
pub(super) const MAX_TAG_CHARS: usize = 300;
/// Special tokens stand between bars, which sites render in several ways.
const BARS: [char; 3] = ['|', '｜', '‖'];
const THINKING: [&str; 12] = [
    "think",
    "thinking",
    "thought",
    "thoughts",
    "reason",
    "reasoning",
    "reflection",
    "scratchpad",
    "analysis",
    "inner_monologue",
    "思考",
    "思考过程",
];

/// A tag such as `<think>`, `[/THINK]`, `<function=mkdir>` or `<｜DSML｜invoke name="mkdir">`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tag<'a> {
    /// Without bars or a namespace.
    pub name: &'a str,
    attributes: &'a str,
    pub bracket: char,
    pub closing: bool,
    pub dsml: bool,
    barred: bool,
    /// In bytes, with its brackets.
    pub length: usize,
}

/// What a tag says about thinking. Both edges of one thought have the same name.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Thinking {
    Starts(&'static str),
    Ends(&'static str),
}

impl<'a> Tag<'a> {
    /// The tag with which `text` starts.
    pub fn at(text: &'a str) -> Option<Self> {
        let bracket = text.chars().next()?;
        let end = match bracket {
            '<' => '>',
            '[' => ']',
            '◁' => '▷',
            _ => return None,
        };
        let after = &text[bracket.len_utf8()..];
        let (width, _) = after
            .char_indices()
            .take(MAX_TAG_CHARS)
            .find(|(_, c)| [end, bracket, '\n'].contains(c))
            .filter(|(_, c)| *c == end)?;
        let is_decoration = |c: char| c == '/' || BARS.contains(&c);
        let inside = &after[..width];
        let plain = inside.trim_start_matches(is_decoration);
        let after_dsml = plain.trim_start().strip_prefix("DSML");
        let plain = after_dsml.map_or(plain, |rest| rest.trim_start_matches(|c| c == ' ' || is_decoration(c)));
        let name_end = plain.find(|c| matches!(c, ' ' | '=') || is_decoration(c)).unwrap_or(plain.len());
        Some(Self {
            name: plain[..name_end].rsplit(':').next().filter(|name| !name.is_empty())?,
            attributes: plain[name_end..].trim_matches(BARS).trim(),
            bracket,
            closing: inside[..inside.len() - plain.len()].contains('/'),
            dsml: after_dsml.is_some(),
            barred: inside.contains(BARS),
            length: bracket.len_utf8() + width + end.len_utf8(),
        })
    }

    /// Whether its name is one of `names`, where DeepSeek's `▁` stands for an underscore.
    pub fn is(&self, names: &[&str]) -> bool {
        let spelt = || self.name.chars().map(|c| if c == '▁' { '_' } else { c.to_ascii_lowercase() });
        names.iter().any(|name| spelt().eq(name.chars()))
    }

    pub fn opens(&self, names: &[&str]) -> bool {
        !self.closing && !self.attributes.ends_with('/') && self.is(names)
    }

    pub fn closes(&self, names: &[&str]) -> bool {
        self.closing && self.is(names)
    }

    /// The `NAME` of `<function=NAME>` or `<invoke name="NAME">`.
    pub fn label(&self) -> Option<&'a str> {
        self.attributes.strip_prefix('=').map(crate::call::unquoted).or_else(|| self.attribute("name"))
    }

    pub fn attribute(&self, key: &str) -> Option<&'a str> {
        let value = self.attributes.split_whitespace().find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='));
        value.map(crate::call::unquoted)
    }

    /// The edge of a thought that this tag marks. `after` is the text that follows it.
    pub fn thinking(&self, after: &str) -> Option<Thinking> {
        let edge = |name| Some(if self.closing { Thinking::Ends(name) } else { Thinking::Starts(name) });
        if self.attributes.ends_with('/') {
            None
        } else if let Some(name) = THINKING.iter().find(|name| self.is(&[name])) {
            edge(if name.starts_with("think") { "think" } else { name })
        } else if self.is(&["begin_of_thought", "start_thinking", "begin_of_thinking"]) {
            Some(Thinking::Starts("think"))
        } else if self.is(&["end_of_thought", "end_thinking", "end_of_thinking"]) {
            Some(Thinking::Ends("think"))
        } else if self.barred && self.is(&["channel"]) {
            let private = after.starts_with("analysis") || after.starts_with("thought");
            Some(if private { Thinking::Starts("channel") } else { Thinking::Ends("channel") })
        } else if self.is(&["details"]) && (self.closing || self.is_headed_as_thinking(after)) {
            edge("details")
        } else {
            None
        }
    }

    fn is_headed_as_thinking(&self, after: &str) -> bool {
        let summary = after[..after.floor_char_boundary(80)].split_once("</summary>").map_or("", |(start, _)| start);
        let heading = format!("{} {summary}", self.attributes).to_lowercase();
        ["thinking", "thought", "reasoning", "思考"].iter().any(|word| heading.contains(word))
    }
}

/// Every tag in `text`, with its place.
pub(super) fn tags(text: &str) -> impl Iterator<Item = (usize, Tag<'_>)> {
    text.match_indices(['<', '[', '◁']).filter_map(|(at, _)| Some((at, Tag::at(&text[at..])?)))
}
