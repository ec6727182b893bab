//! The encoding and line ending that a project prefers, for files that cannot tell their own.

use ec4rs::property::{Charset, EndOfLine};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{Format, binary_kind, detect, encoding_named};
use crate::{Ending, Root, path};

const MOST_SIBLINGS: usize = 40;
const MOST_SIBLING_BYTES: u64 = 256 * 1024;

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

    pub(crate) fn usual_ending(&self, path: &str) -> Option<Ending> {
        Some(match self.editorconfig(path).get::<EndOfLine>().ok()? {
            EndOfLine::Lf => Ending::Lf,
            EndOfLine::CrLf => Ending::Crlf,
            EndOfLine::Cr => Ending::Cr,
        })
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
            let Ok(bytes) = self.bytes(&path::join(folder, ".editorconfig"), MOST_SIBLING_BYTES) else { continue };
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
        let extension = |name: &str| name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
        let (folder, own) = (path::parent(path), path::name(path));
        let names = self.names(folder).ok()?;
        let siblings = names.iter().filter(|name| *name != own && extension(name) == extension(own));
        let contents = siblings
            .take(MOST_SIBLINGS)
            .filter_map(|name| self.bytes(&path::join(folder, name), MOST_SIBLING_BYTES).ok());
        let telling = contents.filter(|bytes| !bytes.is_ascii() && binary_kind(bytes).is_none());
        let mut encodings = telling.map(|bytes| detect(&bytes, |_| None).encoding);
        let first = encodings.next()?;
        encodings.all(|encoding| encoding == first).then_some(first)
    }
}
