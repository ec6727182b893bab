//! How an extension's version stands to the app's.

use std::cmp::Ordering;

use crate::view::VersionMatch;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Raise it only when an older extension would do harm: `/v1` grows, but does not break.
const OLDEST_EXTENSION: &str = "0.1.0";

/// Up to four numbers, as browsers allow. A suffix such as `-beta` counts for nothing.
fn numbers(version: &str) -> Option<[u32; 4]> {
    let mut numbers = [0; 4];
    for (index, part) in version.split(['-', '+']).next()?.split('.').enumerate() {
        *numbers.get_mut(index)? = part.parse().ok()?;
    }
    Some(numbers)
}

impl VersionMatch {
    /// `None` for what is not a version.
    pub fn of(extension: &str) -> Option<Self> {
        let theirs = numbers(extension).filter(|_| extension.len() <= 32)?;
        Some(match theirs.cmp(&numbers(VERSION)?) {
            _ if theirs < numbers(OLDEST_EXTENSION)? => Self::TooOld,
            Ordering::Less => Self::Older,
            Ordering::Equal => Self::Same,
            Ordering::Greater => Self::Newer,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_as_numbers() {
        assert!(numbers("0.10") > numbers("0.9.9.9"));
        assert_eq!(numbers("1.2.0-beta.1"), numbers("1.2"));
        let fits = [VERSION, "0.0.9", "999", "", "1.x", "1.2.3.4.5"].map(VersionMatch::of);
        assert_eq!(
            fits,
            [Some(VersionMatch::Same), Some(VersionMatch::TooOld), Some(VersionMatch::Newer), None, None, None]
        );
    }
}
