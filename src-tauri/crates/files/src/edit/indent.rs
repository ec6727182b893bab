//! One consistent change of indentation, from the model's to the file's.

pub(super) fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

#[derive(Debug)]
pub(super) enum Reindent<'a> {
    /// One margin stands for another.
    Margin { from: &'a str, to: &'a str },
    /// Columns are multiplied by `halves / 2` and shifted, then written with tabs or spaces.
    Columns { tab: usize, halves: usize, shift: isize, tabs: bool },
}

impl<'a> Reindent<'a> {
    /// The change that turns each of `sent` into the same line of `found`, and that `new` can follow too.
    pub fn between(sent: &[&'a str], found: &[&'a str], new: &[&str], file_uses_tabs: bool) -> Option<Self> {
        let filled = |line: &&&str| !line.trim().is_empty();
        let pairs: Vec<_> = sent
            .iter()
            .zip(found)
            .filter(|(line, _)| filled(line))
            .map(|(a, b)| (indent_of(a), indent_of(b)))
            .collect();
        let &(from, to) = pairs.iter().min_by_key(|(sent, _)| sent.len())?;
        let models: Vec<_> = sent.iter().chain(new).filter(filled).map(|line| indent_of(line)).collect();
        let model_tabs = models.iter().any(|indent| indent.contains('\t'));
        let tabs = if pairs.iter().all(|(_, found)| found.is_empty()) {
            file_uses_tabs
        } else {
            pairs.iter().any(|(_, found)| found.contains('\t'))
        };

        // The width of a tab is the step by which the side with spaces is indented.
        let spaced: Vec<_> = if tabs {
            models.iter().map(|indent| indent.len()).collect()
        } else {
            pairs.iter().map(|(_, found)| found.len()).collect()
        };
        let mut widths = [4, 2, 3, 8];
        widths.sort_by_key(|width| !spaced.iter().all(|columns| columns % width == 0));
        let scaled = |tab: usize, halves: usize| {
            let shift = columns(to, tab) as isize - (columns(from, tab) * halves / 2) as isize;
            Self::Columns { tab, halves, shift, tabs }
        };
        let mut candidates: Vec<_> = widths.into_iter().map(|tab| scaled(tab, 2)).collect();
        candidates.insert(if tabs == model_tabs { 0 } else { candidates.len() }, Self::Margin { from, to });
        candidates.extend([4, 1].into_iter().filter(|_| !tabs && !model_tabs).map(|halves| scaled(4, halves)));
        candidates.into_iter().find(|change| {
            pairs.iter().all(|(sent, found)| change.apply(sent).as_deref() == Some(found))
                && models.iter().all(|indent| change.apply(indent).is_some())
        })
    }

    /// `None` if the line would have to start left of the margin.
    pub fn apply(&self, indent: &str) -> Option<String> {
        match *self {
            Self::Margin { from, to } => match indent.strip_prefix(from) {
                Some(deeper) => Some(format!("{to}{deeper}")),
                None => to.strip_suffix(from.strip_prefix(indent)?).map(String::from),
            },
            Self::Columns { tab, halves, shift, tabs } => {
                let columns = (columns(indent, tab) * halves / 2).checked_add_signed(shift)?;
                Some(if tabs { "\t".repeat(columns / tab) + &" ".repeat(columns % tab) } else { " ".repeat(columns) })
            }
        }
    }
}

fn columns(indent: &str, tab: usize) -> usize {
    indent.chars().map(|blank| if blank == '\t' { tab } else { 1 }).sum()
}
