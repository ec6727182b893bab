//! A job's output: its start and its latest part, within a cap.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::LazyLock;

use encoding_rs::Encoding;
use regex::Regex;

const KEPT_AT_EACH_END: usize = 2 << 20;

#[derive(Debug, Default)]
pub(crate) struct Spool {
    start: Vec<u8>,
    latest: VecDeque<u8>,
    total: u64,
}

/// A part of a job's output. Offsets count its raw bytes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Page {
    pub text: String,
    pub range: Range<u64>,
    pub total: u64,
}

impl Spool {
    pub fn push(&mut self, bytes: &[u8]) {
        let (early, late) = bytes.split_at(bytes.len().min(KEPT_AT_EACH_END - self.start.len()));
        self.start.extend(early);
        self.latest.extend(late);
        self.latest.drain(..self.latest.len().saturating_sub(KEPT_AT_EACH_END));
        self.total += bytes.len() as u64;
    }

    pub fn raw(&self) -> Option<Vec<u8>> {
        (self.total == (self.start.len() + self.latest.len()) as u64)
            .then(|| self.start.iter().chain(&self.latest).copied().collect())
    }

    /// At most `limit` bytes from `offset`, or from the first byte after it that is still kept.
    pub fn page(&self, offset: u64, limit: usize) -> Page {
        let resumes = self.total - self.latest.len() as u64;
        let gap = self.start.len() as u64..resumes;
        let offset = if gap.contains(&offset) { resumes } else { offset.min(self.total) };
        let early = self.start.get(offset as usize..).unwrap_or_default();
        let late = self
            .latest
            .range(offset.saturating_sub(resumes) as usize..)
            .take(if early.is_empty() || gap.is_empty() { limit } else { 0 });
        let mut bytes: Vec<u8> = early.iter().chain(late).take(limit).copied().collect();
        if offset + (bytes.len() as u64) < self.total {
            // A byte below 0x30 is never part of a longer character, in any of our encodings.
            let boundary =
                bytes.iter().rposition(|byte| *byte == b'\n').or_else(|| bytes.iter().rposition(|byte| *byte < 0x30));
            bytes.truncate(boundary.map_or(bytes.len(), |at| at + 1));
        }
        Page { text: plain(&bytes), range: offset..offset + bytes.len() as u64, total: self.total }
    }

    /// At most the last `limit` bytes, from the start of a line if there is one.
    pub fn tail(&self, limit: usize) -> Page {
        let from = self.total.saturating_sub(limit as u64);
        let bytes = self.latest.iter().rev().chain(self.start.iter().rev()).take(limit).collect::<Vec<_>>();
        let partial = bytes.iter().rev().position(|byte| **byte == b'\n').filter(|at| from > 0 && at + 1 < bytes.len());
        self.page(from + partial.map_or(0, |at| at as u64 + 1), limit)
    }
}

/// Decoded like a file, with no escape codes, and with only the last state of a line that redraws itself.
fn plain(bytes: &[u8]) -> String {
    static CODES: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]").ok()
    });
    let text = decoded(bytes, crate::environment::console_encoding());
    let text = CODES.as_ref().map_or(text.as_str().into(), |codes| codes.replace_all(&text, ""));
    let last_state = |line: &'_ str| line.trim_end_matches('\r').rsplit('\r').next().unwrap_or_default().to_owned();
    text.split('\n').map(last_state).collect::<Vec<_>>().join("\n")
}

/// Lines in UTF-8 may stand beside those of an older program, which prints in the code page `habit`.
fn decoded(bytes: &[u8], habit: Option<&'static Encoding>) -> String {
    if str::from_utf8(bytes).is_ok() || Encoding::for_bom(bytes).is_some() {
        return codedrop_files::decode(bytes, habit);
    }
    // A short line of double-byte text is often valid UTF-8 by chance, but seldom with a character of three bytes.
    fn surely_utf8(line: &[u8]) -> Option<&str> {
        str::from_utf8(line).ok().filter(|line| line.chars().any(|c| c.len_utf8() > 2))
    }
    let lines = || bytes.split(|byte| *byte == b'\n');
    let others: Vec<&[u8]> = lines().filter(|line| surely_utf8(line).is_none()).collect();
    let others = codedrop_files::decode(&others.join(&b'\n'), habit);
    let mut others = others.split('\n');
    lines().filter_map(|line| surely_utf8(line).or_else(|| others.next())).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_codes_go_and_tabs_stay() {
        assert_eq!(plain(b"\x1b[1;31mred\x1b[0m\ta\r\n1%\r99%\n\x1b]0;title\x07end"), "red\ta\n99%\nend");
    }

    #[test]
    fn lines_in_the_code_page_stand_beside_lines_in_utf8() {
        let gbk = |text| encoding_rs::GBK.encode(text).0.into_owned();
        let bytes = [gbk("目录\n"), "✓ 通过\n".into(), gbk("找不到文件\n\n"), "完".into()].concat();
        assert_eq!(decoded(&bytes, Some(encoding_rs::GBK)), "目录\n✓ 通过\n找不到文件\n\n完");
    }

    #[test]
    fn the_spool_is_capped_and_pages_over_its_gap() {
        let mut spool = Spool::default();
        (0..900_000).for_each(|number| spool.push(format!("{number:07}\n").as_bytes()));
        assert_eq!(spool.start.len() + spool.latest.len(), 2 * KEPT_AT_EACH_END);
        assert_eq!(
            (spool.page(8, 20).text.as_str(), spool.tail(12).text.as_str()),
            ("0000001\n0000002\n", "0899999\n")
        );
        assert_eq!(spool.page(KEPT_AT_EACH_END as u64, 8).range.start, 7_200_000 - KEPT_AT_EACH_END as u64);
    }
}
