//! The second stage: how likely each piece of the best files is to be needed.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::files::{Candidate, name_worths, places_in, rarities_of, telling_name};
use super::pieces::{self, Piece};
use super::request::Request;
use super::score::{chances, flag, rarity, saturated, shares_of_best, weigh};
use super::terms::{self, Term, for_each_word};
use crate::layout::is_comment;
use crate::{Kind, Source, Symbol};

/// The number of words in a piece of the usual length.
const PIECE_WORDS: f32 = 80.0;
/// Pieces that share a name are akin if no more than this have it.
const MAX_AKIN: usize = 6;
const IMPORT_WORDS: [&str; 6] = ["import ", "from ", "use ", "using ", "require", "#include"];

/// A candidate that has been read and parsed.
pub(super) struct ReadFile {
    pub candidate: Candidate,
    pub source: Source,
    pub symbols: Vec<Symbol>,
}

/// A piece, and the chance that it is the one that the request needs.
pub(super) struct Scored {
    /// Its file's place among those that were read.
    pub file: usize,
    pub piece: Piece,
    pub chance: f32,
}

/// A piece, and what it has of the request.
struct Measured<'a> {
    file: &'a ReadFile,
    at: usize,
    piece: Piece,
    words: usize,
    /// How often it has each of the request's terms, by their places.
    counts: BTreeMap<usize, f32>,
    /// The request's pairs of terms that it has.
    pairs: Vec<Term>,
    /// The whole words of its code.
    names: Vec<Term>,
}

/// Scores every piece of `files`, and gives them in the order of the files and their lines.
pub(super) fn rank(files: &[ReadFile], request: &Request, file_rarities: &[f32]) -> Vec<Scored> {
    let pieces = files.par_iter().enumerate().flat_map_iter(|(at, file)| {
        pieces::cut(&file.source, &file.symbols).into_iter().map(move |piece| Measured::new(file, at, piece, request))
    });
    let pieces: Vec<_> = pieces.collect();
    let alone = score_alone(&pieces, request, file_rarities);
    let chances = chances(&score_in_company(&pieces, &alone));
    pieces.into_iter().zip(chances).map(|(it, chance)| Scored { file: it.at, piece: it.piece, chance }).collect()
}

/// Scores each piece by its file, its definition and its own text.
fn score_alone(pieces: &[Measured<'_>], request: &Request, file_rarities: &[f32]) -> Vec<f32> {
    let piece_rarities = rarities_of(request, pieces.iter().map(|piece| piece.counts.keys().copied()));
    let rarities: Vec<_> = piece_rarities.iter().zip(file_rarities).map(|(a, b)| (a * (b + 0.5)).sqrt()).collect();
    let worth = |place: usize| request.asked[place].weight * rarities[place];
    let bm25 = |piece: &Measured<'_>| {
        let length = piece.words as f32 / PIECE_WORDS;
        piece.counts.iter().map(|(place, count)| worth(*place) * saturated(*count, length)).sum()
    };
    let text = shares_of_best(pieces.iter().map(bm25));
    let quoted = shares_of_best(pair_worths(pieces).into_iter());
    let name_text = |piece: &Measured<'_>| places_in(piece.name(), request).into_iter().map(worth).sum();
    let in_name = shares_of_best(pieces.iter().map(name_text));
    let names = name_worths(request, &rarities);
    let named = |name: &str| request.place(terms::whole(name)).map_or(0.0, |place| names[place]);
    let best_file = pieces.first().map_or(0.0, |piece| piece.file.candidate.score);
    let mut best_in_file = HashMap::<usize, f32>::default();
    for (piece, text) in pieces.iter().zip(&text) {
        let best = best_in_file.entry(piece.at).or_insert(0.05);
        *best = best.max(*text);
    }

    let score = |(at, it): (usize, &Measured<'_>)| {
        let ReadFile { candidate, source, .. } = it.file;
        let symbol = it.symbol();
        let container = symbol.and_then(|symbol| symbol.container.rsplit('.').next()).unwrap_or_default();
        let is_function = symbol.is_some_and(|symbol| matches!(symbol.kind, Kind::Function | Kind::Method));
        let is_near =
            |line: &usize| (it.piece.lines.start().saturating_sub(20)..it.piece.lines.end() + 20).contains(line);
        let evidence = [
            (0.54, candidate.score - best_file),
            (-0.4, (it.at as f32).ln_1p()),
            (-0.54, (source.text.len() as f32).ln()),
            (0.37, (it.text().len() as f32).ln()),
            (1.59, text[at]),
            (0.12, (text[at] + 0.03).ln()),
            (1.14, text[at] / best_in_file[&it.at]),
            (0.84, quoted[at]),
            (0.53, named(it.name()).ln_1p() * flag(is_function)),
            (0.4, named(container).ln_1p()),
            (1.24, in_name[at]),
            (0.73, flag(*it.piece.lines.start() == 1)),
            (-0.49, flag(container == "tests" || it.name() == "tests")),
            (-0.8, flag(symbol.is_none())),
            (-0.7, flag(symbol.is_some_and(|symbol| it.piece.lines.contains(&symbol.at.line)))),
            (1.36, flag(candidate.named_lines.iter().any(is_near))),
            (-1.9, flag(it.piece.is_docstring)),
            (-1.89, it.share_of_lines(is_comment)),
            (0.8, it.share_of_lines(|line| IMPORT_WORDS.iter().any(|word| line.starts_with(word))).sqrt()),
            (1.09, it.share_of_lines(|line| line.trim_start().starts_with("if")).sqrt()),
        ];
        weigh(&evidence)
    };
    pieces.iter().enumerate().map(score).collect()
}

/// Scores each piece again, now that the likely ones are known: what they use, what uses them, and what is beside them.
fn score_in_company(pieces: &[Measured<'_>], alone: &[f32]) -> Vec<f32> {
    let chances = chances(alone);
    let mut of_file = HashMap::<_, f32>::default();
    // For each name, the chances of the pieces that have it, with their number, and of those that define it.
    let mut users = HashMap::<Term, (f32, usize)>::default();
    let mut definers = HashMap::<Term, f32>::default();
    for (piece, chance) in pieces.iter().zip(&chances) {
        *of_file.entry(piece.at).or_default() += chance;
        let own = terms::whole(piece.name());
        *definers.entry(own).or_default() += chance;
        for name in piece.names.iter().filter(|name| **name != own) {
            let (sum, count) = users.entry(*name).or_default();
            *sum += chance;
            *count += 1;
        }
    }
    // A name that is everywhere ties nothing together.
    let spread = |name: &Term| (users.get(name).map_or(0, |(_, count)| *count) as f32 + 1.0).sqrt();
    let imported = chances_of_importers(pieces, &of_file);
    let level = |chance: f32| (chance * 200.0).ln_1p();
    let score = |(at, it): (usize, &Measured<'_>)| {
        let own = terms::whole(it.name());
        let used = users.get(&own).map_or(0.0, |(sum, _)| sum / spread(&own));
        let others = it.names.iter().filter(|name| **name != own);
        let uses: f32 = others.filter_map(|name| Some(definers.get(name)? / spread(name))).sum();
        let rare_names = it.names.iter().filter_map(|name| users.get(name)).filter(|(_, count)| *count <= MAX_AKIN);
        let akin: f32 = rare_names.map(|(sum, count)| (sum - chances[at]).max(0.0) / *count as f32).sum();
        let neighbours = (at.saturating_sub(2)..pieces.len().min(at + 3)).filter(|near| *near != at);
        let beside: f32 = neighbours.filter(|near| pieces[*near].at == it.at).map(|near| chances[near]).sum();
        let evidence = [
            (1.0, alone[at]),
            (0.35, level(used)),
            (0.1, level(uses)),
            (0.4, level(beside)),
            (-0.9, of_file[&it.at]),
            (-0.1, (it.file.source.text.len() as f32).ln()),
            (1.25, (imported[it.at] * 10.0).ln_1p()),
            (0.3, level(akin)),
        ];
        weigh(&evidence)
    };
    pieces.iter().enumerate().map(score).collect()
}

/// Gives for each file how likely the files are that name it, as an import does, on average.
fn chances_of_importers(pieces: &[Measured<'_>], of_file: &HashMap<usize, f32>) -> Vec<f32> {
    let mut by_name = HashMap::<Term, Vec<usize>>::default();
    for piece in pieces.iter().filter(|it| *it.piece.lines.start() == 1) {
        let name = telling_name(&piece.file.source.path).replace('-', "");
        by_name.entry(terms::whole(&name)).or_default().push(piece.at);
    }
    let mut namers = vec![BTreeSet::new(); pieces.last().map_or(0, |piece| piece.at + 1)];
    for piece in pieces {
        for named in piece.names.iter().filter_map(|name| by_name.get(name)).flatten().filter(|at| **at != piece.at) {
            namers[*named].insert(piece.at);
        }
    }
    let mean = |namers: &BTreeSet<usize>| namers.iter().map(|at| of_file[at]).sum::<f32>() / namers.len().max(1) as f32;
    namers.iter().map(mean).collect()
}

/// Gives, for each piece, the worth of the request's pairs of terms that it has.
fn pair_worths(pieces: &[Measured<'_>]) -> Vec<f32> {
    let mut having = HashMap::<Term, usize>::default();
    for pair in pieces.iter().flat_map(|piece| &piece.pairs) {
        *having.entry(*pair).or_default() += 1;
    }
    pieces.iter().map(|piece| piece.pairs.iter().map(|pair| rarity(having[pair], pieces.len())).sum()).collect()
}

impl<'a> Measured<'a> {
    fn new(file: &'a ReadFile, at: usize, piece: Piece, request: &Request) -> Self {
        let mut words = 0;
        let mut counts = BTreeMap::new();
        let mut pairs = HashSet::default();
        let mut names = HashSet::default();
        let mut last_part = 0;
        for line in file.source.lines(piece.lines.clone()).lines() {
            let is_code = !piece.is_docstring && !is_comment(line);
            for_each_word(line, |word| {
                words += 1;
                names.extend(is_code.then_some(word.whole));
                for place in word.terms().filter_map(|term| request.place(term)) {
                    *counts.entry(place).or_default() += 1.0;
                }
                for part in word.parts {
                    pairs.extend(request.pairs.get(&terms::pair(last_part, *part)).copied());
                    last_part = *part;
                }
            });
        }
        Self { file, at, piece, words, counts, pairs: sorted(pairs), names: sorted(names) }
    }

    fn text(&self) -> &str {
        self.file.source.lines(self.piece.lines.clone())
    }

    fn symbol(&self) -> Option<&Symbol> {
        self.file.symbols.get(self.piece.owner?)
    }

    fn name(&self) -> &str {
        self.symbol().map_or("", |symbol| &symbol.name)
    }

    fn share_of_lines(&self, holds: impl Fn(&str) -> bool) -> f32 {
        self.text().lines().filter(|line| holds(line)).count() as f32 / self.piece.lines.clone().count() as f32
    }
}

/// Sums of floats depend on their order, and the same request must give the same message.
fn sorted(terms: HashSet<Term>) -> Vec<Term> {
    let mut terms = Vec::from_iter(terms);
    terms.sort_unstable();
    terms
}
