//! A server's prompts, which the user types as slash commands.

use rmcp::model::GetPromptResult;
use serde_json::{Map, Value};

use crate::answer::text_of;

/// A prompt as its server describes it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Prompt {
    pub name: String,
    pub description: String,
    /// Each name, and whether it is required.
    arguments: Vec<(String, bool)>,
}

impl From<rmcp::model::Prompt> for Prompt {
    fn from(prompt: rmcp::model::Prompt) -> Self {
        let arguments = prompt.arguments.into_iter().flatten().map(|it| (it.name, it.required == Some(true))).collect();
        Self { name: prompt.name, description: prompt.description.or(prompt.title).unwrap_or_default(), arguments }
    }
}

impl Prompt {
    /// Its arguments as help shows them: `CITY [STATE]`.
    pub fn usage(&self) -> String {
        let shown = |(name, is_required): &(String, bool)| {
            if *is_required { name.to_uppercase() } else { format!("[{}]", name.to_uppercase()) }
        };
        self.arguments.iter().map(shown).collect::<Vec<_>>().join(" ")
    }

    /// Gives each argument a word of `typed`, or a phrase in quotes, and the last one all that is left.
    /// `None` if a required one gets nothing.
    pub fn arguments_in(&self, typed: &str) -> Option<Map<String, Value>> {
        let mut given = Map::new();
        let mut rest = typed.trim();
        for (index, (name, is_required)) in self.arguments.iter().enumerate() {
            let is_last = index + 1 == self.arguments.len();
            let (value, after) = match quoted(rest) {
                Some((value, after)) if !is_last || after.is_empty() => (value, after),
                _ if is_last => (rest, ""),
                _ => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
            };
            rest = after.trim_start();
            if !value.is_empty() {
                given.insert(name.clone(), value.into());
            } else if *is_required {
                return None;
            }
        }
        Some(given)
    }
}

fn quoted(text: &str) -> Option<(&str, &str)> {
    [('"', '"'), ('“', '”')].iter().find_map(|(open, close)| text.strip_prefix(*open)?.split_once(*close))
}

/// A prompt's messages as one text.
pub(crate) fn text_of_prompt(prompt: &GetPromptResult) -> String {
    let blocks = prompt.messages.iter().filter_map(|message| serde_json::to_value(&message.content).ok());
    blocks.map(|block| text_of(&block, &|_| false)).collect::<Vec<_>>().join("\n\n")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn words_and_quoted_phrases_fill_the_arguments_in_order() {
        let arguments = vec![("city".into(), true), ("note".into(), false)];
        let prompt = Prompt { name: "p".into(), description: String::new(), arguments };
        assert_eq!(prompt.usage(), "CITY [NOTE]");
        for (typed, expected) in [
            ("Oslo", json!({ "city": "Oslo" })),
            (" Oslo  in \"late\" May ", json!({ "city": "Oslo", "note": "in \"late\" May" })),
            ("\"New York\" \"in May\"", json!({ "city": "New York", "note": "in May" })),
            ("“北 京”　五月", json!({ "city": "北 京", "note": "五月" })),
            ("", Value::Null),
        ] {
            assert_eq!(prompt.arguments_in(typed).map_or(Value::Null, Value::Object), expected);
        }
    }
}
