//! Reads edits that come with no call: Codex's patches, and Aider's sections under a file's name.

use super::blocks::{Block, Fence};
use super::sections::{self, NamedSection};
use crate::{Body, Declaration, Request, Trait};

const BEGIN_PATCH: &str = "*** Begin Patch";

pub(super) fn begins_patch(line: &str) -> bool {
    line.strip_prefix(BEGIN_PATCH).is_some_and(|rest| rest.trim_start_matches([' ', '*']).trim_start().is_empty())
}

pub(super) fn ends_patch(line: &str) -> bool {
    line.trim().trim_end_matches([' ', '*']) == "*** End Patch"
}

/// Whether a block is a Codex patch, which may be written as a shell command's input.
pub(super) fn holds_patch(block: &Block<'_>) -> bool {
    let mut lines = block.filled_lines().map(str::trim_start);
    let Some(first) = lines.next() else { return false };
    let is_patch = begins_patch(first) || first.starts_with("apply_patch") && lines.next().is_some_and(begins_patch);
    let is_meant = !is_example(block) || block.fence.has_tag(&["diff", "patch"]);
    is_patch && is_meant
}

/// A request that gives `content` to the tool with the trait `purpose`.
pub(super) fn request_with_content(tools: &[&Declaration], purpose: Trait, content: String) -> Request {
    match tools.iter().find(|tool| tool.has(purpose)) {
        Some(Declaration { name, body: Body::Content(key), .. }) => {
            Request::new(name, vec![((*key).into(), content.into())])
        }
        _ => Request::new(super::UNKNOWN_TOOL, Vec::new()),
    }
}

/// The name of the tool that takes sections.
pub(super) fn editor<'a>(tools: &[&'a Declaration]) -> &'a str {
    tools.iter().find(|tool| tool.body == Body::Sections).map_or(super::UNKNOWN_TOOL, |tool| &tool.name)
}

/// Whether the block has a long fence that its own lines do not call for. That is how a format is shown.
fn is_example(block: &Block<'_>) -> bool {
    block.fence.length > 3 && !block.text.contains("```")
}

/// Whether a block is sections, perhaps under a file's name.
pub(super) fn holds_sections(block: &Block<'_>) -> bool {
    let mut lines = block.filled_lines();
    let Some(first) = lines.next() else { return false };
    sections::opens(first)
        || sections::file_name(first).is_some() && lines.next().is_some_and(sections::opens) && !is_example(block)
}

/// The file that the last lines of `lead` name on a line of their own.
pub(super) fn file_above(lead: &str) -> Option<&str> {
    lead.trim_end().lines().rev().take(2).find_map(sections::file_name)
}

/// Turns blocks of sections into calls, and remembers the last file that was named.
#[derive(Default)]
pub(super) struct SectionReader {
    last_file: Option<String>,
}

impl SectionReader {
    /// One call for each run of sections that share a file. An empty search makes a new file.
    pub fn requests(&mut self, lead: &str, block: &Block<'_>, tools: &[&Declaration]) -> Result<Vec<Request>, String> {
        let mentioned = || file_in_sentence(lead).filter(|name| self.is_like_the_last(name));
        let outside = file_above(lead).or_else(|| file_on_fence(&block.fence)).or_else(mentioned);
        if let Some(file) = outside {
            self.last_file = Some(file.into());
        }
        let mut requests: Vec<Request> = Vec::new();
        if self.last_file.is_none() && is_example(block) && block.fence.has_tag(&["markdown", "md", "text"]) {
            return Ok(requests);
        }
        for NamedSection { file, section } in sections::read_named(&block.text)? {
            let is_same_file = file.is_none() || file == self.last_file.as_deref();
            if let Some(file) = file {
                self.last_file = Some(file.into());
            }
            let path = self.last_file.as_deref().ok_or("the SEARCH/REPLACE section has no call that names its file")?;
            let mut request = match requests.last_mut() {
                _ if section.search.trim().is_empty() => {
                    request_with_content(tools, Trait::CreatesFiles, section.replace)
                }
                Some(last) if is_same_file && !last.sections.is_empty() => {
                    last.sections.push(section);
                    continue;
                }
                _ => Request { sections: vec![section], ..Request::new(editor(tools), Vec::new()) },
            };
            request.add("path", path);
            requests.push(request);
        }
        Ok(requests)
    }

    /// `self.total` has the shape of a file's name too, so it takes more than that to displace the last one.
    fn is_like_the_last(&self, name: &str) -> bool {
        name.contains('/')
            || self.last_file.as_ref().is_none_or(|last| last.rsplit('.').next() == name.rsplit('.').next())
    }
}

/// The path of a fence such as `` ```python:src/app.py ``.
fn file_on_fence<'a>(fence: &Fence<'a>) -> Option<&'a str> {
    sections::file_name(fence.tag.rsplit(':').next()?)
}

/// The one path that the last line of `lead` has in inline code, as in "Then, in `src/app.py`:".
fn file_in_sentence(lead: &str) -> Option<&str> {
    let code = lead.trim_end().lines().next_back()?.split('`').skip(1).step_by(2);
    let mut names = code.filter_map(sections::file_name);
    names.next().filter(|_| names.next().is_none())
}
