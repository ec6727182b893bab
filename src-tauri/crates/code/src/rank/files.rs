//! The first stage: which files are worth reading closely.

use foldhash::HashMap;
use rayon::prelude::*;

use super::request::Request;
use super::score::{flag, rarity, saturated, shares_of_best, weigh};
use super::terms::{self, for_each_word};
use super::words::FileWords;
use crate::{PathsByName, Purpose};

/// A file that may be what the request is about.
pub(super) struct Candidate {
    pub path: String,
    pub score: f32,
    /// The lines of it that the request names.
    pub named_lines: Vec<usize>,
    /// Anything at all ties it to the request.
    pub is_related: bool,
}

pub(super) struct RankedFiles {
    /// The best first.
    pub candidates: Vec<Candidate>,
    /// How rare each of the request's terms is among the files.
    pub rarities: Vec<f32>,
}

/// What a path has of the request.
#[derive(Default)]
struct PathMatch {
    /// The worth of the request's terms in the file's name, and in its folders.
    name: f32,
    folders: f32,
    /// The share of the name's parts that the title has.
    title_coverage: f32,
}

pub(super) fn rank(files: &[FileWords], request: &Request, changed: &[String]) -> RankedFiles {
    let files: Vec<_> = files.iter().filter(|file| file.length > 0).collect();
    let matches: Vec<_> = files.par_iter().map(|file| file.matches(request)).collect();
    let rarities = rarities_of(request, matches.iter().map(|found| found.iter().map(|(place, _)| *place)));
    let usual_length = files.iter().map(|file| file.length as f32).sum::<f32>() / files.len() as f32;
    let text_scores = |title_only: bool| {
        shares_of_best(files.iter().zip(&matches).map(|(file, found)| {
            let counted = found.iter().filter(|(place, _)| !title_only || request.asked[*place].in_title);
            let length = file.length as f32 / usual_length;
            counted
                .map(|(place, count)| request.asked[*place].weight * rarities[*place] * saturated(*count, length))
                .sum()
        }))
    };
    let text = text_scores(false);
    let title = text_scores(true);
    let names = name_worths(request, &rarities);
    let best_name = |found: &Vec<(usize, f32)>| found.iter().map(|(place, _)| names[*place]).fold(0.0, f32::max);
    let definitions = definition_worths(request, &rarities);
    let paths = match_paths(&files, request);
    let mut named = named_files(&files, request);
    let mut best_of_folder = HashMap::<&str, f32>::default();
    for (file, text) in files.iter().zip(&text) {
        let best = best_of_folder.entry(folder(&file.path)).or_default();
        *best = best.max(*text);
    }

    let candidate = |(at, file): (usize, &&FileWords)| {
        let (mentioned, named_lines) = named.remove(file.path.as_str()).unwrap_or_default();
        // A file that the request names is wanted whatever it is for.
        let purpose = if mentioned == 1.0 { Purpose::Source } else { Purpose::of(&file.path) };
        let defined: f32 = matches[at].iter().map(|(place, _)| definitions[*place]).sum();
        let is_changed = changed.contains(&file.path);
        let evidence = [
            (2.26, text[at]),
            (0.21, (text[at] + 0.02).ln()),
            (1.69, title[at]),
            (0.67, best_name(&matches[at]).ln_1p()),
            (0.56, defined.ln_1p()),
            (1.64, mentioned),
            (0.44, paths[at].title_coverage),
            (0.63, paths[at].name.ln_1p()),
            (0.98, paths[at].folders.ln_1p()),
            (1.46, best_of_folder[folder(&file.path)]),
            (0.34, (file.length as f32).ln()),
            (1.0, flag(is_changed)),
            (-2.49, flag(purpose == Purpose::Settings)),
            (-2.98, flag(purpose == Purpose::Test)),
            (-3.91, flag(purpose == Purpose::Documentation)),
            (-1.79, flag(purpose >= Purpose::Aside)),
        ];
        let is_related = text[at] + paths[at].name + paths[at].folders + mentioned > 0.0 || is_changed;
        Candidate { path: file.path.clone(), score: weigh(&evidence), named_lines, is_related }
    };
    let mut candidates: Vec<_> = files.iter().enumerate().map(candidate).collect();
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    RankedFiles { candidates, rarities }
}

/// Gives how rare each of the request's terms is. Each of `texts` gives the places of those that it has, once each.
pub(super) fn rarities_of(request: &Request, texts: impl Iterator<Item = impl Iterator<Item = usize>>) -> Vec<f32> {
    let mut having = vec![0; request.asked.len()];
    let mut total = 0;
    for places in texts {
        total += 1;
        for place in places {
            having[place] += 1;
        }
    }
    having.into_iter().map(|having| rarity(having, total)).collect()
}

/// Gives what each term is worth as a name that the request spells out.
pub(super) fn name_worths(request: &Request, rarities: &[f32]) -> Vec<f32> {
    request.asked.iter().zip(rarities).map(|(asked, rarity)| asked.weight * asked.as_name * rarity).collect()
}

/// Gives what each term is worth as the sign that a file defines one of the request's names.
fn definition_worths(request: &Request, rarities: &[f32]) -> Vec<f32> {
    let mut worths = vec![0.0; rarities.len()];
    for (asked, worth) in request.asked.iter().zip(name_worths(request, rarities)) {
        if let Some(place) = request.place(terms::defined(asked.term)) {
            worths[place] = worth;
        }
    }
    worths
}

/// Gives the places of the request's terms that `text` has, once each.
pub(super) fn places_in(text: &str, request: &Request) -> Vec<usize> {
    let mut places = Vec::new();
    for_each_word(text, |word| places.extend(word.terms().filter_map(|term| request.place(term))));
    places.sort_unstable();
    places.dedup();
    places
}

/// Gives the share of the parts of `name` that the title has.
fn title_coverage(name: &str, request: &Request) -> f32 {
    let mut parts = 0;
    let mut asked = 0;
    for_each_word(name, |word| {
        parts += word.parts.len();
        asked += word
            .parts
            .iter()
            .filter_map(|part| request.place(*part))
            .filter(|place| request.asked[*place].in_title)
            .count();
    });
    asked as f32 / parts.max(1) as f32
}

fn match_paths(files: &[&FileWords], request: &Request) -> Vec<PathMatch> {
    let in_paths: Vec<_> = files.par_iter().map(|file| places_in(&file.path, request)).collect();
    let rarities = rarities_of(request, in_paths.iter().map(|places| places.iter().copied()));
    let worth = |place: usize| request.asked[place].weight * rarities[place];
    let matched = |(file, in_path): (&&FileWords, &Vec<usize>)| {
        let name = telling_name(&file.path);
        let in_name = places_in(name, request);
        PathMatch {
            name: in_name.iter().copied().map(worth).sum(),
            folders: in_path.iter().copied().filter(|place| !in_name.contains(place)).map(worth).sum(),
            title_coverage: title_coverage(name, request),
        }
    };
    files.par_iter().zip(&in_paths).map(matched).collect()
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// Gives a file's name without its extension, or its folder's if it stands for the folder, as `index.ts` does.
pub(super) fn telling_name(path: &str) -> &str {
    let mut parts = path.rsplit('/');
    let stem = parts.next().and_then(|name| name.split('.').find(|part| !part.is_empty())).unwrap_or_default();
    if matches!(stem, "index" | "mod" | "__init__") { parts.next().unwrap_or(stem) } else { stem }
}

/// Gives the files that the request names, each with how surely it is meant, and the lines named.
fn named_files<'a>(files: &[&'a FileWords], request: &Request) -> HashMap<&'a str, (f32, Vec<usize>)> {
    let by_name = PathsByName::new(files.iter().map(|file| file.path.as_str()));
    let mut named = HashMap::<_, (f32, Vec<usize>)>::default();
    for mention in &request.mentions {
        let paths = by_name.meant_by(mention);
        for path in &paths {
            let (sureness, lines) = named.entry(*path).or_default();
            *sureness = sureness.max(1.0 / paths.len() as f32);
            lines.extend(mention.line);
        }
    }
    // `README` and `Makefile` are named with no extension.
    for file in files.iter().filter(|file| file.path.starts_with(char::is_uppercase) && !file.path.contains('/')) {
        let place = request.place(terms::whole(telling_name(&file.path)));
        if place.is_some_and(|place| request.asked[place].in_title) && Purpose::of(&file.path) != Purpose::Source {
            named.entry(&file.path).or_default().0 = 1.0;
        }
    }
    named
}
