//! Calls that a model wrote into its text, as it does when the server lacks its template for tools.
//!
//! They never run, since the same text may be an example for the user. The model is asked which it meant.

use codedrop_protocol::{Declaration, parse};

pub(crate) const QUESTION: &str = include_str!("../prompts/written-call.md");

/// What stands before the tool's name in the models' own formats, less quotes, blanks, `:` and `=`.
const OPENINGS: [&str; 6] = ["<tool_call>", "<function", "invoke name", "functions.", "[TOOL_CALLS]", "sep｜>"];

/// Whether `text` calls one of `tools`, in a chat's form, in a model's own or as JSON.
pub(crate) fn holds_call(text: &str, tools: &[Declaration]) -> bool {
    let has_arguments = text.contains("\"arguments\"") || text.contains("\"parameters\"");
    let opens_call = |before: &str| {
        let before = before.trim_end_matches(|c: char| c.is_whitespace() || "\"':=".contains(c));
        OPENINGS.iter().any(|opening| before.ends_with(opening)) || has_arguments && before.ends_with("\"name")
    };
    let is_called = |name: &str| text.match_indices(name).any(|(at, _)| opens_call(&text[..at]));
    tools.iter().any(|tool| is_called(&tool.name)) || !parse(text, &tools.iter().collect::<Vec<_>>()).calls.is_empty()
}

/// Whether `answer` to the [`QUESTION`] says that no call was meant.
pub(crate) fn says_example(answer: &str) -> bool {
    answer.trim_matches(|c: char| !c.is_alphanumeric()).eq_ignore_ascii_case("example")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_call_is_found_in_each_models_form_and_not_in_prose() {
        let tools: Vec<_> = codedrop_tools::all().iter().map(|tool| tool.declaration.clone()).collect();
        for text in [
            "```codedrop\ntool: mkdir\npath: a\n```",
            "<tool_call>\n{\"name\": \"mkdir\", \"arguments\": {\"path\": \"a\"}}\n</tool_call>",
            "{\"type\": \"function\", \"name\": \"mkdir\", \"parameters\": {\"path\": \"a\"}}",
            "<function=mkdir>\n<parameter=path>\na\n</parameter>\n</function>",
            "<tool_call>mkdir<arg_key>path</arg_key><arg_value>a</arg_value></tool_call>",
            "<｜DSML｜invoke name=\"mkdir\">",
            "<｜tool▁call▁begin｜>function<｜tool▁sep｜>mkdir",
            "<|tool_call_begin|>functions.mkdir:0<|tool_call_argument_begin|>{}",
            "[TOOL_CALLS]mkdir[ARGS]{}",
        ] {
            assert!(super::holds_call(text, &tools), "{text}");
        }
        for text in ["I used `mkdir` and read_file.", "```json\n{\"name\": \"tree\"}\n```", "```sh\nmkdir a\n```"] {
            assert!(!super::holds_call(text, &tools), "{text}");
        }
    }
}
