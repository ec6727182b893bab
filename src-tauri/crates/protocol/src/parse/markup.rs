//! Reads the call markup that models were trained on: Hermes, Qwen, GLM, DeepSeek, Kimi and Cline.
//!
//! Values are raw text. When markup is faulty its end is unknown, so it takes the rest of the reply with it: what
//! follows may be one of its values.

use serde_json::Value;

use super::arguments::JsonObject;
use super::tags::{MAX_TAG_CHARS, Tag, tags};
use crate::dialect::Pairs;
use crate::{Declaration, bind, one_line};

const WRAPPERS: [&str; 6] =
    ["tool_call", "tool_calls", "function_calls", "calls", "tool_calls_section_begin", "tool_calls_begin"];
const WRAPPER_ENDS: [&str; 2] = ["tool_calls_section_end", "tool_calls_end"];
const MAX_WRAPPER_DEPTH: usize = 3;
const CALLS: [&str; 2] = ["function", "invoke"];

/// One call in markup, not yet checked.
#[derive(Debug)]
pub(super) struct Invocation {
    /// Empty if the fault came first.
    pub name: String,
    pub arguments: Result<Pairs, String>,
}

/// The calls with which `text` starts, and their length in bytes. `leading` says that no sentence runs into them.
pub(super) fn read(text: &str, leading: bool, tools: &[&Declaration]) -> Option<(Vec<Invocation>, usize)> {
    let first = Tag::at(text)?;
    let mut cursor = Cursor { rest: text, tools, name: String::new(), read: Vec::new() };
    // A tag that merely starts a sentence is followed by a blank, and one around our own block by its fence.
    let after = &text[first.length..];
    let stands_alone = !after.starts_with(' ') && !after.trim_start().starts_with("```");
    let is_meant = first.dsml || stands_alone && (leading || after.trim_start().starts_with('<'));
    let kind = if first.dsml { "DSML" } else { "call" };
    let fault = match cursor.group() {
        Ok(()) if cursor.read.is_empty() => return None,
        Ok(()) => return Some((cursor.read, text.len() - cursor.rest.len())),
        Err(Fault::Unreadable | Fault::Cut) if !is_meant && cursor.name.is_empty() && cursor.read.is_empty() => {
            return None;
        }
        Err(Fault::Cut) => format!(
            "the {kind} markup is not closed, so the reply may have been cut off. Send it again, in smaller parts if it is long"
        ),
        Err(Fault::Unreadable) => {
            format!("the {kind} markup cannot be read at `{}`, nor can anything after it", one_line(cursor.rest, 40))
        }
        Err(Fault::Json(error)) => format!("the call is not one JSON object ({error}), and nothing after it was read"),
    };
    cursor.read.push(Invocation { name: cursor.name, arguments: Err(fault) });
    // Where only a wrapper's end is missing, the last call is the one that was cut.
    if let [.., whole, last] = &mut cursor.read[..]
        && last.name.is_empty()
        && cursor.rest.is_empty()
    {
        whole.arguments = last.arguments.clone();
        cursor.read.pop();
    }
    Some((cursor.read, text.len()))
}

enum Fault {
    Cut,
    Unreadable,
    Json(String),
}

/// Which line breaks around a value are only layout.
#[derive(Clone, Copy)]
enum Layout {
    None,
    Leading,
    BothSides,
}

struct Cursor<'a, 't> {
    rest: &'a str,
    tools: &'t [&'t Declaration],
    /// Of the call that is being read.
    name: String,
    read: Vec<Invocation>,
}

impl<'a> Cursor<'a, '_> {
    /// Reads one call, or a wrapper with its calls.
    fn group(&mut self) -> Result<(), Fault> {
        let mut depth = 0;
        loop {
            let before = self.rest;
            let tag = self.peek();
            if depth < MAX_WRAPPER_DEPTH && self.take(|tag| tag.opens(&WRAPPERS) && tag.label().is_none()) {
                depth += 1;
            } else if depth > 0 && self.take(|tag| tag.closes(&WRAPPERS) || tag.is(&WRAPPER_ENDS)) {
                depth -= 1;
            } else if let Some(arguments) = self.call(tag, depth > 0)? {
                self.read.push(Invocation { name: std::mem::take(&mut self.name), arguments: Ok(arguments) });
            } else if depth > 0 && (self.read.is_empty() || tag.is_some() || self.is_at_end()) {
                return Err(self.stuck());
            } else {
                // Prose after whole calls shows that the reply was not cut, though their wrapper is left open.
                self.rest = before;
                return Ok(());
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Reads the call at the cursor, if there is one. `tag` is the one with which it starts.
    fn call(&mut self, tag: Option<Tag<'a>>, wrapped: bool) -> Result<Option<Pairs>, Fault> {
        match tag {
            Some(tag) if tag.closing => Ok(None),
            Some(tag) if (tag.is(&CALLS) || tag.is(&["tool_call"])) && tag.label().is_some() => {
                self.parameters(&tag).map(Some)
            }
            Some(tag) if tag.is(&["tool_call_begin"]) => self.tokens(&tag).map(Some),
            Some(tag) if self.is_tool_element(&tag) => self.elements(&tag).map(Some),
            None if wrapped && self.starts_json() => self.named_json().map(Some),
            None if wrapped => self.keys_and_values(),
            _ => Ok(None),
        }
    }

    /// Hermes: `{"name": NAME, "arguments": {…}}`.
    fn named_json(&mut self) -> Result<Pairs, Fault> {
        self.begin("");
        let (name, pairs) = self.json::<JsonObject>()?.into_call().map_err(Fault::Json)?;
        self.begin(&name);
        Ok(pairs)
    }

    /// Qwen's `<function=NAME><parameter=KEY>`, and DeepSeek's `<invoke name="NAME"><parameter name="KEY">`.
    fn parameters(&mut self, call: &Tag<'a>) -> Result<Pairs, Fault> {
        self.rest = &self.rest[call.length..];
        if self.peek().is_none() && !self.starts_json() && !self.is_at_end() {
            return Err(Fault::Unreadable);
        }
        self.begin(call.label().unwrap_or_default());
        let is_end = |tag: &Tag<'_>| tag.closing && tag.name == call.name;
        let layout = if call.is(&["function"]) { Layout::BothSides } else { Layout::None };
        let mut pairs = Pairs::new();
        if self.starts_json() {
            pairs = self.json::<JsonObject>()?.0;
        }
        while !self.take(is_end) {
            let tag = self.peek().filter(|tag| tag.opens(&["parameter"])).ok_or_else(|| self.stuck())?;
            let key = tag.label().ok_or(Fault::Unreadable)?;
            let text = self.value(&tag, layout, |next| next.opens(&["parameter"]) || is_end(next))?;
            let typed = serde_json::from_str(text).ok().filter(|_| tag.attribute("string") == Some("false"));
            pairs.push((key.into(), typed.unwrap_or_else(|| text.into())));
        }
        Ok(pairs)
    }

    /// GLM: `NAME<arg_key>KEY</arg_key><arg_value>VALUE</arg_value>`.
    fn keys_and_values(&mut self) -> Result<Option<Pairs>, Fault> {
        let start = self.rest;
        let name = self.word();
        let goes_on = |tag: &Tag<'_>| tag.opens(&["arg_key"]) || tag.closes(&WRAPPERS);
        let is_call = self.peek().is_some_and(|tag| goes_on(&tag)) || self.is_at_end() && self.is_tool(name);
        if name.is_empty() || !is_call {
            self.rest = start;
            return Ok(None);
        }
        self.begin(name);
        let mut pairs = Pairs::new();
        while !self.peek().is_some_and(|tag| tag.closes(&WRAPPERS)) {
            let tag = self.peek().filter(|tag| tag.opens(&["arg_key"])).ok_or_else(|| self.stuck())?;
            let key = self.value(&tag, Layout::None, |_| true)?;
            let tag = self.peek().filter(|tag| tag.opens(&["arg_value"])).ok_or_else(|| self.stuck())?;
            pairs.push((key.trim().into(), self.value(&tag, Layout::None, goes_on)?.into()));
        }
        Ok(Some(pairs))
    }

    /// Kimi: `<|tool_call_begin|>functions.NAME:0<|tool_call_argument_begin|>{…}<|tool_call_end|>`.
    fn tokens(&mut self, call: &Tag<'a>) -> Result<Pairs, Fault> {
        self.rest = self.rest[call.length..].trim_start();
        let id = self.word();
        if !self.take(|tag| tag.is(&["tool_call_argument_begin", "tool_sep"])) {
            return Err(self.stuck());
        }
        self.begin(id.strip_prefix("functions.").unwrap_or(id).split(':').next().unwrap_or_default());
        let is_end = |tag: &Tag<'_>| tag.is(&["tool_call_end"]);
        if self.take(is_end) {
            return Ok(Pairs::new());
        }
        let pairs = if self.rest.starts_with('"') {
            bind::pairs(self.json::<Value>()?).map_err(Fault::Json)?
        } else {
            self.json::<JsonObject>()?.0
        };
        if self.take(is_end) { Ok(pairs) } else { Err(self.stuck()) }
    }

    /// Whether `tag` opens a call in Cline's form. A plain word such as `<tree>` needs one of its arguments after it.
    fn is_tool_element(&self, tag: &Tag<'_>) -> bool {
        let Some(tool) = bind::lookup(tag.name, self.tools) else { return false };
        let after = &self.rest[tag.length..];
        let inside = Self { rest: after.trim_start(), tools: self.tools, name: String::new(), read: Vec::new() };
        let is_compound = tag.name.contains('_');
        match Tag::at(inside.rest) {
            Some(first) if first.closing => is_compound && first.name == tag.name,
            Some(first) => is_compound || tool.args.iter().any(|arg| arg.answers_to(first.name)),
            None => is_compound && inside.is_at_end(),
        }
    }

    /// Cline: `<NAME><KEY>VALUE</KEY></NAME>`.
    fn elements(&mut self, call: &Tag<'a>) -> Result<Pairs, Fault> {
        self.begin(call.name);
        self.rest = &self.rest[call.length..];
        let is_end = |tag: &Tag<'_>| tag.closing && tag.name == call.name;
        let mut pairs = Pairs::new();
        while !self.take(is_end) {
            let tag = self.peek().filter(|tag| !tag.closing).ok_or_else(|| self.stuck())?;
            let layout = if tag.is(&["content", "diff"]) { Layout::Leading } else { Layout::BothSides };
            pairs.push((tag.name.into(), self.value(&tag, layout, |next| !next.closing || is_end(next))?.into()));
        }
        Ok(pairs)
    }

    /// The text of the element that `open` starts. Its closing tag counts only if `may_follow` holds for the next tag.
    fn value(
        &mut self,
        open: &Tag<'_>,
        layout: Layout,
        may_follow: impl Fn(&Tag<'_>) -> bool,
    ) -> Result<&'a str, Fault> {
        let text = &self.rest[open.length..];
        let mut nested = 0_usize;
        for (at, tag) in tags(text).filter(|(_, tag)| tag.bracket == '<' && tag.name == open.name) {
            let after = &text[at + tag.length..];
            if !tag.closing {
                nested += usize::from(!text[..at + tag.length].ends_with("/>"));
            } else if nested > 0 {
                nested -= 1;
            } else if Tag::at(after.trim_start()).is_some_and(|next| may_follow(&next)) {
                self.rest = after;
                return Ok(layout.strip(&text[..at]));
            }
        }
        Err(Fault::Cut)
    }

    /// Notes that the text is a call for certain, so that a fault in it is reported.
    fn begin(&mut self, name: &str) {
        self.name = if name.is_empty() { super::UNKNOWN_TOOL } else { name }.into();
    }

    fn starts_json(&mut self) -> bool {
        self.rest = self.rest.trim_start();
        let text = self.rest.strip_prefix("```json").unwrap_or(self.rest).trim_start();
        text.strip_prefix('{').is_some_and(|inside| !inside.trim_start().starts_with(['.', '…']))
    }

    fn json<T: serde::de::DeserializeOwned>(&mut self) -> Result<T, Fault> {
        let fenced = self.rest.strip_prefix("```json");
        let text = fenced.unwrap_or(self.rest);
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<T>();
        let value = values.next().ok_or(Fault::Cut)?;
        let value = value.map_err(|error| if error.is_eof() { Fault::Cut } else { Fault::Json(error.to_string()) })?;
        let after = &text[values.byte_offset()..];
        self.rest = after.trim_start().strip_prefix("```").filter(|_| fenced.is_some()).unwrap_or(after);
        Ok(value)
    }

    fn word(&mut self) -> &'a str {
        let after = self.rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-.:".contains(c));
        let word = &self.rest[..self.rest.len() - after.len()];
        self.rest = after;
        word
    }

    fn is_tool(&self, name: &str) -> bool {
        bind::lookup(name, self.tools).is_some()
    }

    /// Skips blanks, and gives the tag that follows them.
    fn peek(&mut self) -> Option<Tag<'a>> {
        self.rest = self.rest.trim_start();
        Tag::at(self.rest).filter(|tag| tag.bracket == '<')
    }

    fn take(&mut self, wanted: impl Fn(&Tag<'_>) -> bool) -> bool {
        let Some(tag) = self.peek().filter(|tag| wanted(tag)) else { return false };
        self.rest = &self.rest[tag.length..];
        true
    }

    /// Whether the reply ends here, or inside the next tag.
    fn is_at_end(&self) -> bool {
        self.rest.is_empty()
            || self.rest.starts_with('<') && self.rest.len() < MAX_TAG_CHARS && !self.rest.contains('>')
    }

    fn stuck(&self) -> Fault {
        if self.is_at_end() { Fault::Cut } else { Fault::Unreadable }
    }
}

impl Layout {
    fn strip(self, text: &str) -> &str {
        let ending = if text.starts_with("\r\n") { "\r\n" } else { "\n" };
        let inner = text.strip_prefix(ending).unwrap_or(text);
        match self {
            Self::None => text,
            Self::Leading => inner,
            Self::BothSides => inner.strip_suffix(ending).unwrap_or(inner),
        }
    }
}
