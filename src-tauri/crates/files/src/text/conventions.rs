//! The encoding and line ending that a project prefers, for files that cannot tell their own.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use ec4rs::property::{Charset, EndOfLine};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use ignore::gitignore::GitignoreBuilder;
use parking_lot::Mutex;

use super::{Format, binary_kind, detect, encoding_named};
use crate::{Ending, Root, path};

const MAX_SIBLINGS: usize = 40;
const MAX_SIBLING_BYTES: u64 = 256 * 1024;
/// A folder with more names than this is not listed again for each of its files.
const CROWDED: usize = 100;
const SURVEY_LIFETIME: Duration = Duration::from_secs(1);

/// The first files of one type in a folder, each with the encoding that it shows.
type Siblings = Arc<[(String, Option<&'static Encoding>)]>;

/// A folder, the times of its last change, and an extension.
type SurveyKey = (PathBuf, (i64, i64), Option<String>);

/// What was lately found in crowded folders.
#[derive(Default)]
struct Surveys {
    since: Option<Instant>,
    found: HashMap<SurveyKey, Siblings>,
}

static SURVEYS: LazyLock<Mutex<Surveys>> = LazyLock::new(Mutex::default);

impl Root {
    /// The format of the file at `path`, which holds `bytes`.
    pub(crate) fn format_of(&self, path: &str, bytes: &[u8]) -> Format {
        detect(bytes, |little| {
            let declared =
                self.declared_format(path).map(|format| format.encoding).filter(|encoding| *encoding != UTF_8);
            declared.or_else(|| little.then(|| self.sibling_encoding(path)).flatten())
        })
    }

    /// The format for a new file.
    pub(crate) fn usual_format(&self, path: &str) -> Format {
        let format = self
            .declared_format(path)
            .or_else(|| self.sibling_encoding(path).map(Format::plain))
            .unwrap_or(Format::UTF_8);
        if format.is_wide() { Format { bom: 2, ..format } } else { format }
    }

    /// The line ending that the project, or else the type of file, asks for.
    pub(crate) fn usual_ending(&self, path: &str) -> Option<Ending> {
        let configured = self.editorconfig(path).get::<EndOfLine>().ok().map(|ending| match ending {
            EndOfLine::Lf => Ending::Lf,
            EndOfLine::CrLf => Ending::Crlf,
            EndOfLine::Cr => Ending::Cr,
        });
        let is_batch = || matches!(extension(path::name(path)).as_deref(), Some("bat" | "cmd"));
        configured.or_else(|| self.attribute_ending(path)).or_else(|| is_batch().then_some(Ending::Crlf))
    }

    /// The `eol` that the innermost `.gitattributes` which speaks of `path` gives it.
    fn attribute_ending(&self, path: &str) -> Option<Ending> {
        path::ancestors(path).rev().chain([""]).find_map(|folder| {
            let bytes = self.bytes(&path::join(folder, ".gitattributes"), MAX_SIBLING_BYTES).ok()?;
            let text = super::decode(&bytes, None);
            let inner = path::beneath(path, folder)?;
            text.lines().rev().find_map(|line| {
                let mut words = line.split_whitespace();
                let pattern = words.next()?;
                let ending = words.rev().find_map(|attribute| match attribute {
                    "eol=lf" => Some(Some(Ending::Lf)),
                    "eol=crlf" => Some(Some(Ending::Crlf)),
                    "binary" | "-text" | "!eol" => Some(None),
                    _ => None,
                })?;
                // Attribute patterns are written as ignore rules are.
                let rule = GitignoreBuilder::new(".").add_line(None, pattern).ok()?.build().ok()?;
                rule.matched(inner, false).is_ignore().then_some(ending)
            })
        })?
    }

    fn declared_format(&self, path: &str) -> Option<Format> {
        self.encoding.map(Format::plain).or_else(|| match self.editorconfig(path).get::<Charset>() {
            Ok(Charset::Utf8) => Some(Format::UTF_8),
            Ok(Charset::Utf8Bom) => Some(Format { encoding: UTF_8, bom: 3 }),
            Ok(Charset::Latin1) => Some(Format::plain(WINDOWS_1252)),
            Ok(Charset::Utf16Le) => Some(Format::plain(UTF_16LE)),
            Ok(Charset::Utf16Be) => Some(Format::plain(UTF_16BE)),
            Err(other) => encoding_named(other.into_option()?).map(Format::plain),
        })
    }

    /// The properties for `path` from the `.editorconfig` files in the project, however they were saved.
    fn editorconfig(&self, path: &str) -> ec4rs::Properties {
        use ec4rs::PropertiesSource;
        let mut properties = ec4rs::Properties::new();
        for folder in std::iter::once("").chain(path::ancestors(path)) {
            let Ok(bytes) = self.bytes(&path::join(folder, ".editorconfig"), MAX_SIBLING_BYTES) else { continue };
            let text = super::decode(&bytes, None);
            let Ok(mut parser) = ec4rs::ConfigParser::new(text.as_bytes()) else { continue };
            if parser.is_root {
                properties = ec4rs::Properties::new();
            }
            // A faulty line ends the file; the sections before it count.
            let _ = (&mut parser).apply_to(&mut properties, path::beneath(path, folder).unwrap_or(path));
        }
        properties
    }

    /// The encoding of the files of the same type in the same folder, if those that show one agree.
    fn sibling_encoding(&self, path: &str) -> Option<&'static Encoding> {
        let own = path::name(path);
        let siblings = self.siblings(path::parent(path), extension(own))?;
        let others = siblings.iter().filter(|(name, _)| name != own).take(MAX_SIBLINGS);
        let mut encodings = others.filter_map(|(_, encoding)| *encoding);
        let first = encodings.next()?;
        encodings.all(|encoding| encoding == first).then_some(first)
    }

    fn siblings(&self, folder: &str, wanted: Option<String>) -> Option<Siblings> {
        let key = (self.absolute(folder), self.stat(folder).ok()??.times, wanted);
        {
            let mut surveys = SURVEYS.lock();
            if surveys.since.is_some_and(|since| since.elapsed() > SURVEY_LIFETIME) {
                *surveys = Surveys::default();
            }
            if let Some(siblings) = surveys.found.get(&key) {
                return Some(siblings.clone());
            }
        }
        let names = self.names(folder).ok()?;
        let shown_by = |name: &str| {
            let bytes = self.bytes(&path::join(folder, name), MAX_SIBLING_BYTES).ok()?;
            (!bytes.is_ascii() && binary_kind(&bytes).is_none()).then(|| detect(&bytes, |_| None).encoding)
        };
        let alike = names.iter().filter(|name| extension(name) == key.2).take(MAX_SIBLINGS + 1);
        let siblings: Siblings = alike.map(|name| (name.clone(), shown_by(name))).collect();
        if names.len() > CROWDED {
            let mut surveys = SURVEYS.lock();
            surveys.since.get_or_insert_with(Instant::now);
            surveys.found.insert(key, siblings.clone());
        }
        Some(siblings)
    }
}

fn extension(name: &str) -> Option<String> {
    name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase())
}
