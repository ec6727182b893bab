//! Finds the calls in a reply.
//!
//! [`scan`] splits the reply into items. A [`Reader`] then takes each item that is a call, with the blocks after it
//! that hold its content, and makes a [`Request`] of it. Whatever form a call had, [`bind::check`] decides on it.

mod arguments;
mod blocks;
mod content;
mod edit_blocks;
mod markup;
mod scan;
pub(crate) mod sections;
mod tags;

use arguments::Given;
use blocks::Block;
use edit_blocks::SectionReader;
use markup::Invocation;
use scan::{Item, ItemKind};

use crate::bind::{self, Checked};
use crate::call::plain_path;
use crate::{ArgKind, Body, Call, Class, Declaration, Request, Trait};

const TAG: &str = "codedrop";
const UNKNOWN_TOOL: &str = "unknown";
const UNCLOSED: &str =
    "a block is not closed, so the reply may have been cut off. Send it again, in smaller parts if it is long";
const AFTER_MADE_UP_RESULT: &str = "this call follows a result that you wrote yourself, so it was not run. \
    Only my messages hold results: after your calls, stop and wait. Send it again if the real results call for it.";

/// A call as the model sent it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FoundCall {
    /// The declared name if the tool is known, and otherwise the name that was sent.
    pub tool: String,
    /// The number of fenced blocks before the call, which is the index of its own if it has one.
    pub block: usize,
    /// The prose just before it.
    pub lead: String,
    /// The call, or the correction for the model.
    pub call: Result<Call, String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ParsedReply {
    pub calls: Vec<FoundCall>,
    /// All the text outside blocks, calls and thinking.
    pub prose: String,
}

/// Finds the calls to `tools` in `reply`. A faulty call is found too, with its correction.
pub fn parse(reply: &str, tools: &[&Declaration]) -> ParsedReply {
    let (items, tail) = scan::scan(reply, tools);
    let mut reader = Reader { items: &items, tools, next: 0, sections: SectionReader::default(), made_up: false };
    let mut calls = Vec::new();
    while let Some(item) = items.get(reader.next) {
        reader.next += 1;
        let mut lead = item.lead.trim().to_owned();
        for Checked { name, tool, call } in reader.read(item) {
            let call = if reader.made_up {
                Err(AFTER_MADE_UP_RESULT.into())
            } else {
                call.map_err(|fault| correction(&fault, tool, tools))
            };
            calls.push(FoundCall { tool: name, block: item.place, lead: std::mem::take(&mut lead), call });
        }
    }
    let paragraphs = items.iter().map(|item| item.lead.trim()).chain([tail.trim()]);
    let prose = paragraphs.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n");
    ParsedReply { calls, prose }
}

/// The fault, and a call in the right form.
fn correction(fault: &str, tool: Option<&Declaration>, tools: &[&Declaration]) -> String {
    if fault.ends_with(sections::NEEDS_JSON) {
        let name = edit_blocks::editor(tools);
        let call = serde_json::json!({ "tool": name, "path": "PATH", "search": "OLD\nLINES", "replace": "NEW\nLINES" });
        return format!("{fault}:\n```{TAG}\n{call}\n```");
    }
    // With no tool to go by, a read shows the form, since it does no harm if the model copies it.
    let reads_a_path = |tool: &&Declaration| {
        tool.class == Class::Read && tool.args.iter().any(|arg| arg.required && arg.kind == ArgKind::Path)
    };
    let example = tool.or_else(|| tools.iter().copied().find(reads_a_path)).map(Declaration::example);
    format!("{fault}. The right form is:\n{}", example.unwrap_or_else(|| format!("```{TAG}\ntool: NAME\n```")))
}

struct Reader<'a> {
    items: &'a [Item<'a>],
    tools: &'a [&'a Declaration],
    next: usize,
    sections: SectionReader,
    /// The model has written a result itself, so its later calls rest on nothing.
    made_up: bool,
}

impl<'a> Reader<'a> {
    /// The calls that `item` makes.
    fn read(&mut self, item: &'a Item<'a>) -> Vec<Checked<'a>> {
        match &item.kind {
            ItemKind::Block(block) => self.read_block(&item.lead, block),
            ItemKind::Markup(Invocation { name, arguments }) => {
                let name = if name.is_empty() { UNKNOWN_TOOL } else { name };
                vec![self.check(name, arguments.clone().map(|pairs| Request::new(name, pairs)))]
            }
            ItemKind::MadeUpResult => {
                self.made_up = true;
                Vec::new()
            }
        }
    }

    fn read_block(&mut self, lead: &str, block: &Block<'_>) -> Vec<Checked<'a>> {
        let is_whole = || if block.closed { Ok(()) } else { Err(UNCLOSED.to_owned()) };
        if self.is_call(block) {
            vec![self.read_call(block)]
        } else if edit_blocks::holds_patch(block) {
            let request = edit_blocks::request_with_content(self.tools, Trait::AppliesPatches, block.text.clone());
            vec![self.check(&request.name.clone(), is_whole().map(|()| request))]
        } else if edit_blocks::holds_sections(block) {
            match is_whole().and_then(|()| self.sections.requests(lead, block, self.tools)) {
                Ok(requests) => requests.into_iter().map(|request| bind::check(request, self.tools)).collect(),
                Err(fault) => vec![self.check(edit_blocks::editor(self.tools), Err(fault))],
            }
        } else if !block.closed && block.text.lines().any(|line| line.trim().trim_start_matches(['`', '~']) == TAG) {
            vec![self.check(UNKNOWN_TOOL, Err(UNCLOSED.into()))]
        } else {
            self.made_up |= block.filled_lines().next().is_some_and(scan::is_result_heading);
            Vec::new()
        }
    }

    fn check(&self, name: &str, request: Result<Request, String>) -> Checked<'a> {
        match request {
            Ok(request) => bind::check(request, self.tools),
            Err(fault) => Checked::faulty(name, fault, self.tools),
        }
    }

    fn is_call(&self, block: &Block<'_>) -> bool {
        // `tool: grep` may well start a configuration file, so another agent's plain word is not enough.
        let is_known = |name: &str| {
            let is_plain_word = name.chars().all(char::is_lowercase);
            self.tools.iter().any(|tool| tool.answers_to(name) || !is_plain_word && tool.dialect.answers_to(name))
        };
        block.fence.has_tag(&[TAG]) || arguments::tool_on_first_line(&block.text).is_some_and(is_known)
    }

    fn read_call(&mut self, block: &Block<'_>) -> Checked<'a> {
        let text = block.text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let named = if text.starts_with('{') {
            arguments::from_json(text).map(|(name, given)| (name, Some(given)))
        } else {
            let name = arguments::tool_on_any_line(text).ok_or_else(|| "the block has no `tool:` line".to_owned());
            name.map(|name| (name.to_owned(), None))
        };
        let (name, given) = match named {
            Ok(named) => named,
            Err(_) if !block.closed => return self.check(UNKNOWN_TOOL, Err(UNCLOSED.into())),
            Err(fault) => return self.check(UNKNOWN_TOOL, Err(fault)),
        };
        let Some(tool) = bind::lookup(&name, self.tools) else {
            return self.check(&name, Ok(Request::new(&name, Vec::new())));
        };
        let given = match given {
            _ if !block.closed => Err(UNCLOSED.to_owned()),
            Some(given) => Ok(given),
            None => arguments::from_lines(&block.text, tool),
        };
        // A faulty call's content must not pass for a call of its own.
        if given.is_err() && tool.body != Body::None {
            self.take_body(block);
        }
        let request = given.and_then(|given| self.complete(&name, tool, block, given));
        self.check(&name, request)
    }

    /// Adds what the call takes from the blocks after it.
    fn complete(
        &mut self,
        name: &str,
        tool: &Declaration,
        block: &Block<'_>,
        mut given: Given,
    ) -> Result<Request, String> {
        let path = plain_path(given.text(tool, "path").unwrap_or_default());
        let takes_edits = tool.args.iter().any(|arg| arg.name == "search");
        let has_edits = given.has_edits(tool);
        match tool.body {
            Body::Content(key) if !has_edits && !given.has_content(tool, key) => {
                if let Some((lead, _)) =
                    self.peek().filter(|(lead, next)| content::is_for_the_reader(lead, next, &path))
                {
                    let lead = crate::one_line(lead, 40);
                    return Err(format!("`{key}` is missing: the block after \"{lead}\" shows how to use the file"));
                }
                if let Some(body) = self.take_body(block) {
                    self.check_end(body, &path)?;
                    self.refuse_second_block(body, key)?;
                    given.remove(tool, key);
                    if takes_edits && sections::start(&body.text) && !content::is_markdown(&path) {
                        given.sections = Some(body.text.clone());
                    } else {
                        given.pairs.push((key.to_owned(), body.text.clone().into()));
                    }
                }
            }
            Body::Sections if !has_edits => given.sections = Some(self.take_sections(block, &path)?),
            Body::Content(_) | Body::Sections if !given.is_json => self.check_end(block, &path)?,
            _ => {}
        }
        let sections = given.sections.as_deref().map(|text| sections::read(text, &path)).transpose()?;
        if sections.as_ref().is_some_and(Vec::is_empty) {
            return Err("the SEARCH/REPLACE section is missing".into());
        }
        Ok(Request { sections: sections.unwrap_or_default(), ..Request::new(name, given.pairs) })
    }

    /// The next item and the prose before it, if it is a block.
    fn peek(&self) -> Option<(&'a str, &'a Block<'a>)> {
        match self.items.get(self.next)? {
            Item { kind: ItemKind::Block(block), lead, .. } => Some((lead, block)),
            _ => None,
        }
    }

    fn take_body(&mut self, call: &Block<'_>) -> Option<&'a Block<'a>> {
        let (_, body) = self.peek()?;
        // A model writes all its calls alike, so a block that is fenced otherwise is content, whatever it holds.
        let fenced_alike = body.fence.tag == call.fence.tag && body.fence.length <= call.fence.length;
        if body.fence.has_tag(&[TAG]) || fenced_alike && self.is_call(body) {
            return None;
        }
        self.next += 1;
        Some(body)
    }

    /// The text of the blocks of sections that follow `call`, up to one under another file's name.
    fn take_sections(&mut self, call: &Block<'_>, path: &str) -> Result<String, String> {
        let Some(mut last) = self.take_body(call) else { return Ok(String::new()) };
        let mut text = last.text.clone();
        let goes_on = |(lead, block): &(&str, &Block<'_>)| {
            sections::start(&block.text) && edit_blocks::file_above(lead).is_none()
        };
        let mut has_stray_block = false;
        while let Some((lead, more)) = self.peek().filter(goes_on) {
            self.next += 1;
            has_stray_block |= !lead.trim().is_empty();
            text.push_str(&more.text);
            last = more;
        }
        if has_stray_block {
            return Err("a later block of sections has no call of its own. Put one file's sections in one block".into());
        }
        // A whole section ends with its own marker, so only an unfinished one leaves the end in doubt.
        if !last.closed || last.ragged || sections::read(&text, path).is_err() {
            self.check_end(last, path)?;
        }
        Ok(text)
    }

    fn refuse_second_block(&self, body: &Block<'_>, key: &str) -> Result<(), String> {
        let stands_alone = |next: &Block<'_>| {
            self.is_call(next) || edit_blocks::holds_sections(next) || edit_blocks::holds_patch(next)
        };
        if self.peek().is_some_and(|(gap, next)| content::is_continued(body, gap, next) && !stands_alone(next)) {
            return Err(format!("`{key}` seems to go on in a second block. Put all of it in one"));
        }
        Ok(())
    }

    /// Refuses content whose end or indentation is in doubt.
    fn check_end(&self, block: &Block<'_>, path: &str) -> Result<(), String> {
        if !block.closed {
            return Err(UNCLOSED.into());
        }
        if block.ragged {
            let fault = "some lines stand left of the block's indented fence, so their indentation is in doubt";
            return Err(format!("{fault}. Send it again with the fences at the margin"));
        }
        if self.peek().is_some_and(|(gap, next)| !self.is_call(next) && content::may_go_on(block, gap, next, path)) {
            let longer = block.fence.mark.to_string().repeat(block.fence.length + 1);
            return Err(format!(
                "the content seems to hold fences, so its end is in doubt. Send it again inside a longer fence, {longer}"
            ));
        }
        Ok(())
    }
}
