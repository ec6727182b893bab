//! Finds the calls in a reply.

mod arguments;
mod blocks;
mod sections;

use arguments::Given;
use blocks::Block;

use crate::{Body, Call, Declaration, bind};

const TAG: &str = "codedrop";
const ANY_CALL: &str = "```codedrop\ntool: read_file\npath: PATH\n```";
const UNCLOSED: &str =
    "a block is not closed, so the reply may have been cut off. Send it again, in smaller parts if it is long";

/// A call as the model sent it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FoundCall {
    /// The declared name if the tool is known, and otherwise the name that was sent.
    pub tool: String,
    /// The call's place among the reply's blocks.
    pub block: usize,
    /// The prose just before it.
    pub lead: String,
    /// The call, or the correction for the model.
    pub call: Result<Call, String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ParsedReply {
    pub calls: Vec<FoundCall>,
    /// All the text outside blocks and thinking.
    pub prose: String,
}

/// Finds the calls to `tools` in `reply`. A faulty call is found too, with its correction.
pub fn parse(reply: &str, tools: &[&Declaration]) -> ParsedReply {
    let (blocks, tail) = blocks::split(reply);
    let mut reader = Reader { blocks: &blocks, tools, next: 0 };
    let mut calls = Vec::new();
    while let Some(block) = blocks.get(reader.next) {
        let index = reader.next;
        reader.next += 1;
        let (tool, call) = if reader.is_call(block) {
            reader.read(block)
        } else if !block.closed && block.text.lines().any(|line| line.trim().trim_start_matches(['`', '~']) == TAG) {
            ("unknown".into(), Err(correction(UNCLOSED, ANY_CALL)))
        } else {
            continue;
        };
        calls.push(FoundCall { tool, block: index, lead: block.lead.trim().to_owned(), call });
    }
    let paragraphs = blocks.iter().map(|block| block.lead.trim()).chain([tail.trim()]);
    let prose = paragraphs.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n");
    if has_dsml(&prose) {
        let call = Err(correction("DSML markup cannot be run here", ANY_CALL));
        calls.push(FoundCall { tool: "unknown".into(), block: blocks.len(), lead: String::new(), call });
    }
    ParsedReply { calls, prose }
}

fn has_dsml(prose: &str) -> bool {
    prose.match_indices("DSML").any(|(at, _)| {
        let before = prose[..at].trim_end_matches(['｜', '|', ' ']);
        before.len() < at && before.ends_with('<') && !before.ends_with("`<")
    })
}

fn correction(fault: &str, form: &str) -> String {
    if fault.contains("```codedrop") { fault.to_owned() } else { format!("{fault}. The right form is:\n{form}") }
}

struct Reader<'a> {
    blocks: &'a [Block<'a>],
    tools: &'a [&'a Declaration],
    next: usize,
}

impl<'a> Reader<'a> {
    fn tool(&self, name: &str) -> Option<&'a Declaration> {
        self.tools.iter().copied().find(|tool| tool.answers_to(name))
    }

    fn is_call(&self, block: &Block<'_>) -> bool {
        is_tagged(block) || arguments::tool_on_first_line(&block.text).is_some_and(|name| self.tool(name).is_some())
    }

    fn read(&mut self, block: &Block<'_>) -> (String, Result<Call, String>) {
        let text = block.text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        let named = if text.starts_with('{') {
            arguments::from_json(text).map(|(name, given)| (name, Some(given)))
        } else {
            let name = arguments::tool_on_any_line(text).ok_or_else(|| "the block has no `tool:` line".to_owned());
            name.map(|name| (name.to_owned(), None))
        };
        let (name, given) = match named {
            Ok(named) => named,
            Err(fault) => {
                return ("unknown".into(), Err(correction(if block.closed { &fault } else { UNCLOSED }, ANY_CALL)));
            }
        };
        let tool = match bind::find(&name, self.tools) {
            Ok(tool) => tool,
            Err(fault) => return (bind::reported_name(&name, None), Err(correction(&fault, ANY_CALL))),
        };
        let given = match given {
            _ if !block.closed => Err(UNCLOSED.to_owned()),
            Some(given) => Ok(given),
            None => arguments::from_lines(&block.text, tool),
        };
        let call = match given {
            Ok(given) => self.complete(tool, block, given),
            Err(fault) => {
                // Its content must not pass for a call of its own.
                if tool.body != Body::None {
                    self.take_body(block);
                }
                Err(fault)
            }
        };
        (bind::reported_name(&name, Some(tool)), call.map_err(|fault| correction(&fault, &tool.example())))
    }

    /// Adds what the call takes from the blocks after it.
    fn complete(&mut self, tool: &Declaration, block: &Block<'_>, mut given: Given) -> Result<Call, String> {
        let is = |key: &str, name: &str| tool.args.iter().any(|arg| arg.name == name && arg.answers_to(key));
        let value =
            |name: &str| given.pairs.iter().find(|(key, _)| is(key, name)).and_then(|(_, value)| value.as_str());
        let markdown = value("path").is_some_and(is_markdown);
        let in_json = block.text.trim_start().starts_with('{');
        let edits = value("search").is_some() || value("replace").is_some() || given.sections.is_some();
        match tool.body {
            Body::Content(name) if !edits && value(name).is_none_or(|text| text.is_empty() && !in_json) => {
                if let Some(body) = self.take_body(block) {
                    self.check_end(body, markdown)?;
                    given.pairs.retain(|(key, _)| !is(key, name));
                    if sections::start(&body.text) && is("search", "search") && !markdown {
                        given.sections = Some(body.text.clone());
                    } else {
                        given.pairs.push((name.to_owned(), body.text.clone().into()));
                    }
                }
            }
            Body::Sections if !edits => given.sections = self.take_sections(block, markdown)?,
            Body::Content(_) | Body::Sections if !in_json => self.check_end(block, markdown)?,
            _ => {}
        }
        let sections = given.sections.as_deref().map(sections::read).transpose()?;
        let sections = sections.unwrap_or_default();
        if tool.body == Body::Sections && !edits && sections.is_empty() {
            return Err("the SEARCH/REPLACE section is missing".into());
        }
        bind::check(tool, given.pairs, sections)
    }

    fn take_body(&mut self, call: &Block<'_>) -> Option<&'a Block<'a>> {
        let body = self.blocks.get(self.next)?;
        // A model writes all its calls alike, so a block that is fenced otherwise is content, whatever it holds.
        let fenced_alike = body.fence.tag == call.fence.tag && body.fence.length <= call.fence.length;
        if is_tagged(body) || fenced_alike && self.is_call(body) {
            return None;
        }
        self.next += 1;
        Some(body)
    }

    fn take_sections(&mut self, call: &Block<'_>, markdown: bool) -> Result<Option<String>, String> {
        let Some(first) = self.take_body(call) else { return Ok(None) };
        let (mut text, mut last) = (first.text.clone(), first);
        while let Some(more) = self.blocks.get(self.next).filter(|block| sections::start(&block.text)) {
            self.next += 1;
            if !more.lead.trim().is_empty() {
                return Err(
                    "a later block of sections has no call of its own. Put one file's sections in one block".into()
                );
            }
            text.push_str(&more.text);
            last = more;
        }
        // A whole section ends with its own marker, so only an unfinished one leaves the end in doubt.
        if !last.closed || sections::read(&text).is_err() {
            self.check_end(last, markdown)?;
        }
        Ok(Some(text))
    }

    /// Refuses a block whose closing fence may really have opened a block inside the content.
    fn check_end(&self, block: &Block<'_>, markdown: bool) -> Result<(), String> {
        if !block.closed {
            return Err(UNCLOSED.into());
        }
        let bare = |next: &&Block<'_>| next.fence.tag.is_empty() && block.fence.is_matched_by(&next.fence);
        let Some(next) = self.blocks.get(self.next).filter(bare).filter(|next| !self.is_call(next)) else {
            return Ok(());
        };
        let hugs = |line: Option<&str>| line.is_some_and(|line| !line.trim().is_empty());
        let is_sentence = next.lead.trim_end().ends_with([':', '：', '.', '。', '!', '！']);
        let looks_like_code = hugs(next.lead.lines().next()) && hugs(next.lead.lines().last()) && !is_sentence;
        if markdown || looks_like_code || !next.closed {
            let longer = block.fence.mark.to_string().repeat(block.fence.length + 1);
            return Err(format!(
                "the content seems to hold fences, so its end is in doubt. Send it again inside a longer fence, {longer}"
            ));
        }
        Ok(())
    }
}

fn is_tagged(block: &Block<'_>) -> bool {
    block.fence.tag.eq_ignore_ascii_case(TAG)
}

fn is_markdown(path: &str) -> bool {
    let path = crate::call::unquoted(path).to_ascii_lowercase();
    [".md", ".markdown", ".mdx", ".mdc", ".rmd", ".qmd"].iter().any(|ending| path.ends_with(ending))
}
