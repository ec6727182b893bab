//! The images that a request names with `![alt](path)`.

use codedrop_engine::Engine;
use codedrop_engine::model::{MAX_IMAGE_BYTES, MAX_IMAGES, image_address};
use codedrop_words::{Phrase, explained, phrase};

use crate::{Error, Result};

/// Each as a `data:` address. They are read under the conversation's rules.
pub(crate) fn images(engine: &Engine, conversation: &str, request: &str) -> Result<Vec<String>> {
    let paths = paths_in(request);
    if paths.len() > MAX_IMAGES {
        return Err(Error::Failed(phrase!("image.too_many", most = MAX_IMAGES, count = paths.len())));
    }
    let each = paths.into_iter().map(|path| {
        let refused = |cause: Phrase| Error::Failed(phrase!("image.refused", path, cause));
        let bytes = engine
            .read_bytes(conversation, path, MAX_IMAGE_BYTES)
            .map_err(|error| refused(Phrase::new(|| explained(&error))))?;
        image_address(&bytes).ok_or_else(|| refused(phrase!("image.unknown_kind")))
    });
    each.collect()
}

/// Code and web addresses are left as text.
fn paths_in(request: &str) -> Vec<&str> {
    let marks = request.split('`').step_by(2).flat_map(|prose| prose.split("![").skip(1));
    let paths = marks.filter_map(|mark| {
        let target = mark.split_once(']')?.1.strip_prefix('(')?.lines().next()?;
        let mut depth = 1;
        let end = target.find(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0
        })?;
        Some(target[..end].split(" \"").next()?.trim().trim_matches(['<', '>', '"', '\'']))
    });
    paths.filter(|path| !path.is_empty() && !path.contains("://") && !path.starts_with("data:")).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_local_images_outside_code_count() {
        let request = "![a](截图 (1).png) `![b](b.png)` vec![1] ![c](https://x.test/c.png) ![](<d e.png> \"t\")";
        assert_eq!(super::paths_in(request), ["截图 (1).png", "d e.png"]);
    }
}
