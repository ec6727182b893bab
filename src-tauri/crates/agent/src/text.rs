//! Measures and cuts the text that goes to a model.

use codedrop_protocol::CUT_MARK;

/// A guess at the tokens in `text`: four ASCII characters make one, and so does any other character.
pub(crate) fn tokens_in(text: &str) -> u64 {
    text.chars().map(|c| if c.is_ascii() { 1 } else { 4 }).sum::<u64>().div_ceil(4)
}

/// `text` with its middle left out, if it has more than `most` bytes.
pub(crate) fn cut(text: &str, most: usize, advice: &str) -> String {
    if text.len() <= most {
        return text.to_owned();
    }
    let (start, end) = (text.floor_char_boundary(most * 2 / 3), text.ceil_char_boundary(text.len() - most / 3));
    format!("{}\n{CUT_MARK} {} bytes; {advice}]\n{}", &text[..start], end - start, &text[end..])
}
