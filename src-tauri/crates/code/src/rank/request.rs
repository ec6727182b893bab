//! What a request asks about: its terms, each with a weight, and the files that it names.

use foldhash::{HashMap, HashSet};

use super::terms::{self, Term, Word, for_each_word};
use crate::{Mention, mentions};

/// What follows is a pasted log, whose mentions still count.
const MAX_READ_BYTES: usize = 16 * 1024;
const SIEVE_WORDS: usize = 4096;
const MAX_TITLE_BYTES: usize = 240;
/// The first line says best what is wanted.
const TITLE_WEIGHT: f32 = 2.2;
const CODE_WEIGHT: f32 = 1.5;
/// A word of Chinese gives several pairs of characters, and the pairs across words mean nothing.
const IDEOGRAPH_WEIGHT: f32 = 0.7;
/// The weight of the body halves over so many bytes, since versions and logs come last.
const FADING_BYTES: f32 = 1500.0;
const FILLER: &str = "a about after all also am an and any are as at be because been before being but by can could did \
    do does doesn don even fix fixed fixes feat bug for from had has have here how however if in instead into is isn it \
    its just like may me might more my no not now of on only or other our please same see seems should since so some \
    still such than that the their them then there these they think this those to too up us use used using very want \
    was we were what when where whether which while who why will with would you your \
    修复 问题 解决 优化 导致 无法 可以 一个 这个 的问 进行 时候";
/// Each line has Chinese words, a colon, and the words that code uses for them.
const GLOSSARY: &str = include_str!("glossary.txt");

/// One term of a request.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Asked {
    pub term: Term,
    pub weight: f32,
    pub in_title: bool,
    /// How surely the request means it as the name of something, from 0 to 1.
    pub as_name: f32,
}

#[derive(Default)]
pub(super) struct Request {
    pub asked: Vec<Asked>,
    /// The place of each term in `asked`.
    places: HashMap<Term, usize>,
    /// A bit for the high bits of each term. It rules out nearly all of an index faster than `places` does.
    sieve: Vec<u64>,
    /// The parts that stand side by side, by [`terms::pair`]. They find a quoted message or line of code.
    pub pairs: HashSet<Term>,
    pub mentions: Vec<Mention>,
}

impl Request {
    pub fn new(text: &str) -> Self {
        let mut request = Self { mentions: mentions(text), sieve: vec![0; SIEVE_WORDS], ..Self::default() };
        let text = without_comments(text[..text.floor_char_boundary(MAX_READ_BYTES)].trim());
        let title_end = text.find('\n').unwrap_or(text.len()).min(MAX_TITLE_BYTES);
        let weight_at =
            |offset: usize| if offset < title_end { TITLE_WEIGHT } else { 1.0 / (1.0 + offset as f32 / FADING_BYTES) };
        let filler: HashSet<Term> = FILLER.split_whitespace().map(terms::whole).collect();
        let mut recent: Vec<(usize, String)> = Vec::new();
        let mut last_part = 0;
        for_each_word(&text, |word| {
            let is_code = looks_like_code(&text, word);
            let emphasis = match word.text.starts_with(terms::is_ideograph) {
                true => IDEOGRAPH_WEIGHT,
                false if is_code => CODE_WEIGHT,
                false => 1.0,
            };
            let weight = weight_at(word.offset) * emphasis;
            let asked = Asked { term: word.whole, weight, in_title: word.offset < title_end, as_name: 0.0 };
            if is_code || !filler.contains(&word.whole) {
                for term in word.parts.iter().filter(|part| **part != word.whole) {
                    request.add(Asked { term: *term, ..asked });
                }
                request.add(Asked { as_name: if is_code { 1.0 } else { 0.3 }, ..asked });
            }
            for part in word.parts {
                request.pairs.insert(terms::pair(last_part, *part));
                last_part = *part;
            }
            // `--line-range` and "line range" are how people write `lineRange`.
            if recent.last().is_none_or(|(end, _)| end + 1 != word.offset) {
                recent.clear();
            }
            let mut joined = word.text.to_owned();
            for (_, before) in recent.iter().rev().take(2) {
                joined.insert_str(0, before);
                request.add(Asked { term: terms::whole(&joined), as_name: 0.7, ..asked });
            }
            recent.push((word.offset + word.text.len(), word.text.to_owned()));
        });
        for (offset, english) in translations(&text) {
            let weight = weight_at(offset);
            for_each_word(english, |word| {
                for term in word.parts {
                    request.add(Asked { term: *term, weight, in_title: offset < title_end, as_name: 0.0 });
                }
            });
        }
        for name in request.asked.clone().into_iter().filter(|asked| asked.as_name > 0.0) {
            request.add(Asked { term: terms::defined(name.term), ..Asked::default() });
        }
        request
    }

    /// Gives the place in `asked` of a term that the request has.
    pub fn place(&self, term: Term) -> Option<usize> {
        let (word, bit) = sieve_place(term);
        if self.sieve[word] & bit == 0 { None } else { self.places.get(&term).copied() }
    }

    fn add(&mut self, new: Asked) {
        let (word, bit) = sieve_place(new.term);
        self.sieve[word] |= bit;
        let place = *self.places.entry(new.term).or_insert(self.asked.len());
        let Some(known) = self.asked.get_mut(place) else { return self.asked.push(new) };
        // Each repeat adds less than the one before.
        known.weight = (known.weight.powi(3) + new.weight.powi(3)).cbrt();
        known.in_title |= new.in_title;
        known.as_name = known.as_name.max(new.as_name);
    }
}

fn sieve_place(term: Term) -> (usize, u64) {
    let high = (term >> 14) as usize;
    (high / 64 % SIEVE_WORDS, 1 << (high % 64))
}

/// Drops the `<!-- -->` comments that an issue's template leaves behind.
fn without_comments(text: &str) -> String {
    let mut pieces = text.split("<!--");
    let start = pieces.next().unwrap_or_default();
    std::iter::once(start).chain(pieces.map(|piece| piece.split_once("-->").map_or(piece, |(_, rest)| rest))).collect()
}

fn looks_like_code(text: &str, word: &Word<'_>) -> bool {
    let before = &text[..word.offset];
    let after = &text[word.offset + word.text.len()..];
    let is_marked = before.ends_with(['`', '.', '$', '#']) || before.ends_with("::") || after.starts_with(['(', '`']);
    word.text.is_ascii() && (word.parts.len() > 1 || word.text.contains('_') || is_marked)
}

/// Gives the place and the English of each Chinese word of the glossary in `text`, since names in code are English.
fn translations(text: &str) -> impl Iterator<Item = (usize, &'static str)> {
    let entries = GLOSSARY.lines().filter(|_| !text.is_ascii()).filter_map(|line| line.split_once(':'));
    entries
        .filter_map(|(chinese, english)| Some((chinese.split(' ').filter_map(|word| text.find(word)).min()?, english)))
}
