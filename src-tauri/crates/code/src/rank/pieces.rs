//! Cuts a file into the pieces that are scored: a short definition whole, and a long one in parts.

use std::ops::RangeInclusive;

use crate::{Kind, Source, Symbol};

const MAX_PIECE_BYTES: usize = 1600;
/// A shorter stretch is not cut off for the sake of a blank line.
const MIN_PIECE_BYTES: usize = 800;
/// A variable, a field or a docstring with fewer lines stays with its neighbours.
const MIN_LINES_APART: usize = 6;

pub(super) struct Piece {
    pub lines: RangeInclusive<usize>,
    /// The innermost definition around it, by its place among the file's symbols.
    pub owner: Option<usize>,
    pub is_docstring: bool,
}

/// Gives pieces that cover all of `source`, in order.
pub(super) fn cut(source: &Source, symbols: &[Symbol]) -> Vec<Piece> {
    let count = source.line_count();
    // For each line from 0, the owner and whether it is in a long docstring. Inner definitions come later, and win.
    let mut marks = vec![(None, false); count + 1];
    for (at, symbol) in symbols.iter().enumerate().filter(|(_, symbol)| stands_apart(symbol)) {
        let mut mark = |first: usize, last: usize, is_docstring| {
            marks.get_mut(first..=last.min(count)).unwrap_or_default().fill((Some(at), is_docstring));
        };
        mark(symbol.leading_line, symbol.last_line, false);
        for (first, last) in &symbol.documentation {
            if *first > symbol.first_line && last - first >= MIN_LINES_APART {
                mark(first + 2, last - 1, true);
            }
        }
    }
    let mut pieces = Vec::new();
    let mut first = 1;
    for number in 2..=count + 1 {
        let (owner, is_docstring) = marks[first];
        let is_filler = |number| source.line(number).trim().len() <= 1;
        let bytes = source.lines(first..=number - 1).len();
        let ends = number > count
            || bytes + source.line(number).len() > MAX_PIECE_BYTES
            || !is_filler(number) && marks[number] != marks[first]
            || !is_filler(number) && bytes >= MIN_PIECE_BYTES && source.line(number - 1).trim().is_empty();
        if ends {
            pieces.push(Piece { lines: first..=number - 1, owner, is_docstring });
            first = number;
        }
    }
    pieces
}

fn stands_apart(symbol: &Symbol) -> bool {
    let is_minor = matches!(
        symbol.kind,
        Kind::Variable | Kind::Field | Kind::Constant | Kind::Declaration | Kind::Macro | Kind::Module
    );
    !is_minor || symbol.last_line + 1 >= symbol.first_line + MIN_LINES_APART
}
