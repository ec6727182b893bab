//! Commands that a tool puts together from words, and that no shell reads.

use crate::shell::{Script, Simple};
use crate::{Dialect, Joiner, Pipeline};

/// The commands as the user would type them, one after another while they succeed.
pub fn line_of(commands: &[Vec<String>], dialect: Dialect) -> String {
    commands.iter().map(|words| text_of(words, dialect)).collect::<Vec<_>>().join(" && ")
}

pub(crate) fn script_of(commands: &[Vec<String>], dialect: Dialect) -> Script {
    let commands = || commands.iter().filter(|words| !words.is_empty());
    let simple =
        |words: &Vec<String>| Simple { text: text_of(words, dialect), words: words.clone(), ..Simple::default() };
    let pipeline = |words: &Vec<String>| Pipeline { joiner: Joiner::OnSuccess, programs: vec![words.clone()] };
    Script {
        commands: commands().map(simple).collect(),
        pipelines: Some(commands().map(pipeline).collect()),
        ..Script::default()
    }
}

pub(crate) fn text_of(words: &[String], dialect: Dialect) -> String {
    let text = words.iter().map(|word| quoted(word, dialect)).collect::<Vec<_>>().join(" ");
    if dialect != Dialect::Posix && text.starts_with('\'') { format!("& {text}") } else { text }
}

fn quoted(word: &str, dialect: Dialect) -> String {
    let marks = if dialect == Dialect::Posix { "_-./:=@%+," } else { "_-./:=\\" };
    if !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || marks.contains(c)) {
        return word.into();
    }
    if dialect == Dialect::Posix { format!("'{}'", word.replace('\'', r"'\''")) } else { in_quotes(word) }
}

/// `word` as a literal string of PowerShell.
pub(crate) fn in_quotes(word: &str) -> String {
    let escaped = |c: char| if "'‘’‚‛".contains(c) { format!("{c}{c}") } else { c.to_string() };
    format!("'{}'", word.chars().map(escaped).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_that_is_shown_means_the_same_words() {
        let words = ["git", "commit", "-m", "it's $(x) `y`; \"z\"\n修复", "", "a*"].map(String::from).to_vec();
        let commands = [words];
        assert_eq!(Script::parse(&line_of(&commands, Dialect::Posix), Dialect::Posix).commands[0].words, commands[0]);
        let commands = [["my tools/run", "it's ‘$x’", "@a", "说明.md"].map(String::from).to_vec()];
        assert_eq!(line_of(&commands, Dialect::PowerShell), "& 'my tools/run' 'it''s ‘‘$x’’' '@a' 说明.md");
    }
}
