//! Turns text into terms: the hashes by which a request and code are compared.
//!
//! `getUserNames`, `get_user_names` and `GETUSERNAMES` are one whole word. The first two also have the parts `get`,
//! `user` and `name`. Chinese, Japanese and Korean have no such marks, so each two neighbouring characters are a word.

/// A hash whose low [`SPARE_BITS`] are zero.
pub(super) type Term = u32;

/// The index keeps a count in these bits of a term.
pub(super) const SPARE_BITS: u32 = 0xf;
/// A part is known by its first letters, so that `serialize` meets `serialization`.
const STEM_BYTES: usize = 6;
/// Anything longer is encoded data.
const MAX_WORD_BYTES: usize = 80;
const FIRST_IDEOGRAPHIC: char = '\u{2e80}';

pub(super) struct Word<'a> {
    pub text: &'a str,
    /// Where it starts, in bytes.
    pub offset: usize,
    /// The word without case and underscores.
    pub whole: Term,
    /// The stems of its parts.
    pub parts: &'a [Term],
}

impl Word<'_> {
    /// Gives its parts, and the whole if that is something else.
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        self.parts.iter().copied().chain((self.parts != [self.whole]).then_some(self.whole))
    }
}

/// Calls `take` with each word of `text`, in order.
pub(super) fn for_each_word(text: &str, mut take: impl FnMut(&Word<'_>)) {
    let bytes = text.as_bytes();
    let mut parts = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        let offset = at;
        if bytes[at].is_ascii() && !is_name_byte(bytes[at]) {
            at += 1;
            continue;
        }
        at = end_of_name(text, at);
        if at > offset {
            let name = &text[offset..at];
            if is_worth_a_term(name.as_bytes()) {
                split(name, &mut parts);
                take(&Word { text: name, offset, whole: whole(name), parts: &parts });
            }
            continue;
        }
        let mut following = text[at..].chars();
        let Some(first) = following.next() else { return };
        at += first.len_utf8();
        if let Some(second) = following.next().filter(|second| is_ideograph(first) && is_ideograph(*second)) {
            let pair = &text[offset..at + second.len_utf8()];
            let term = hash(pair.bytes());
            take(&Word { text: pair, offset, whole: term, parts: &[term] });
        }
    }
}

/// Gives the term of a name as a whole.
pub(super) fn whole(name: &str) -> Term {
    if name.is_ascii() {
        hash(name.bytes().filter(|byte| *byte != b'_'))
    } else {
        hash(name.to_lowercase().bytes().filter(|byte| *byte != b'_'))
    }
}

/// Gives the term for two terms in a row.
pub(super) fn pair(first: Term, second: Term) -> Term {
    finish(u64::from(first) << 32 | u64::from(second))
}

/// Gives the term that a file has if it defines the name `whole`, and does not just use it.
pub(super) fn defined(whole: Term) -> Term {
    pair(1, whole)
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

pub(super) fn is_ideograph(c: char) -> bool {
    c >= FIRST_IDEOGRAPHIC && c.is_alphabetic()
}

fn end_of_name(text: &str, mut at: usize) -> usize {
    loop {
        at += text.as_bytes()[at..].iter().take_while(|byte| is_name_byte(**byte)).count();
        match text[at..].chars().next() {
            Some(c) if !c.is_ascii() && c < FIRST_IDEOGRAPHIC && c.is_alphabetic() => at += c.len_utf8(),
            _ => return at,
        }
    }
}

/// Of numbers, only those like a status or an error code say anything.
fn is_worth_a_term(name: &[u8]) -> bool {
    match name {
        [b'0'..=b'9', ..] => (3..=5).contains(&name.len()) && !name.starts_with(b"0"),
        _ => (2..=MAX_WORD_BYTES).contains(&name.len()),
    }
}

/// Fills `parts` with the stems between the underscores and the changes of case in `name`.
fn split(name: &str, parts: &mut Vec<Term>) {
    parts.clear();
    if !name.is_ascii() {
        let lower = name.to_lowercase();
        parts.extend(lower.split('_').map(|part| hash(part.chars().take(STEM_BYTES).collect::<String>().bytes())));
        return;
    }
    let bytes = name.as_bytes();
    let mut start = 0;
    for at in 0..=bytes.len() {
        let is_gap = bytes.get(at).is_none_or(|byte| *byte == b'_');
        let is_hump = !is_gap
            && at > start
            && bytes[at].is_ascii_uppercase()
            && (!bytes[at - 1].is_ascii_uppercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase));
        if is_gap || is_hump {
            if at - start > 1 {
                parts.push(hash(stem(&bytes[start..at]).iter().copied()));
            }
            start = at + usize::from(is_gap);
        }
    }
}

/// Cuts off English endings, so that `copy`, `copies` and `copied` are alike, as are `wrap` and `wrapping`.
fn stem(mut part: &[u8]) -> &[u8] {
    for ending in [&b"s"[..], b"ing", b"ed", b"e", b"y", b"i"] {
        if let Some(kept) = part.len().checked_sub(ending.len()).filter(|kept| *kept >= 3)
            && part[kept..].eq_ignore_ascii_case(ending)
        {
            part = &part[..kept];
        }
    }
    while part.len() > 3 && part[part.len() - 1] == part[part.len() - 2] {
        part = &part[..part.len() - 1];
    }
    &part[..part.len().min(STEM_BYTES)]
}

/// FNV-1a without case. Terms are stored, so this must not depend on the process or on a library's version.
fn hash(bytes: impl Iterator<Item = u8>) -> Term {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte.to_ascii_lowercase())).wrapping_mul(0x100_0000_01b3);
    finish(bytes.fold(0xcbf2_9ce4_8422_2325, step))
}

fn finish(hash: u64) -> Term {
    ((hash ^ hash >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as Term & !SPARE_BITS
}
