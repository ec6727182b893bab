//! Reads SEARCH/REPLACE sections.

use crate::Section;

const JSON_FORM: &str = "Send this edit as JSON, where no line is special:\n```codedrop\n\
    {\"tool\": \"edit_file\", \"path\": \"PATH\", \"search\": \"OLD\\nLINES\", \"replace\": \"NEW\\nLINES\"}\n```";

/// The number of marks on a line such as `<<<<<<< SEARCH`.
fn marker(line: &str, mark: char, word: &str) -> Option<usize> {
    let line = line.trim_end();
    let rest = line.trim_start_matches(mark);
    Some(line.len() - rest.len()).filter(|count| (5..=9).contains(count) && rest.trim().eq_ignore_ascii_case(word))
}

pub(super) fn opens(line: &str) -> bool {
    marker(line, '<', "SEARCH").is_some()
}

fn closes(line: &str) -> bool {
    marker(line, '>', "REPLACE").is_some()
}

pub(super) fn start(text: &str) -> bool {
    text.lines().find(|line| !line.trim().is_empty()).is_some_and(opens)
}

pub(super) fn read(text: &str) -> Result<Vec<Section>, String> {
    let mut sections = Vec::new();
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        let number = sections.len() + 1;
        if closes(line) {
            return Err(format!("section {number} has no `<<<<<<< SEARCH` line"));
        }
        let Some(width) = marker(line, '<', "SEARCH") else { continue };
        let mut inside = Vec::new();
        loop {
            match lines.next() {
                Some(line) if closes(line) => break,
                Some(line) if !opens(line) => inside.push(line),
                _ => return Err(format!("section {number} has no `>>>>>>> REPLACE` line")),
            }
        }
        let divides = |line: &&str| marker(line, '=', "").is_some_and(|count| count == width || count == 7);
        let mut halves = inside.split(divides).map(|half| half.iter().flat_map(|line| [*line, "\n"]).collect());
        match (halves.next(), halves.next(), halves.next()) {
            (Some(search), Some(replace), None) => sections.push(Section { search, replace }),
            (_, None, _) => return Err(format!("section {number} has no `=======` line")),
            _ => {
                return Err(format!(
                    "section {number} has several `=======` lines, so its halves are in doubt. {JSON_FORM}"
                ));
            }
        }
    }
    Ok(sections)
}
