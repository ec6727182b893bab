//! Reads some lines of a file of any size, in bounded memory.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::root::loaded;
use crate::text::{Document, Format, binary_kind, endings_label};
use crate::{Error, Hash, MAX_EDITED_BYTES, Result, Root, hash_of, hash_reader, path};

const MAX_LINES: u64 = 2000;
const MAX_BYTES: usize = 50 * 1024;
/// A larger file is streamed.
pub(crate) const MAX_LOADED_BYTES: u64 = 4 << 20;
const CHUNK: usize = 64 * 1024;

/// A part of a file, with LF endings.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Excerpt {
    pub text: String,
    pub first: u64,
    /// The number of lines in `text`.
    pub count: u64,
    /// The file's number of lines, unless it is too large to count for a glance.
    pub total: Option<u64>,
    /// Less than was asked for is here.
    pub cut: bool,
    /// The media type and size of a file that is not text.
    pub binary: Option<String>,
    /// An unusual encoding or line ending.
    pub notes: Vec<String>,
    /// Of the whole file, if it is small enough to be changed.
    pub hash: Option<Hash>,
}

/// A large file as a stream of UTF-8.
pub(crate) enum Stream {
    Text(Format, Box<dyn Read>),
    Binary(&'static str),
}

impl Root {
    /// Lines `first` to `last`, counted from 1.
    pub fn read(&self, path: &str, first: u64, last: Option<u64>) -> Result<Excerpt> {
        let (file, size) = self.open_sized(path).map_err(|error| self.with_lookalike(error))?;
        let binary =
            |kind: &str| Excerpt { binary: Some(format!("{kind}, {}", path::size(size))), ..Excerpt::default() };
        if size <= MAX_LOADED_BYTES {
            let bytes = loaded(path, file, size, 2 * MAX_LOADED_BYTES)?;
            if let Some(kind) = binary_kind(&bytes) {
                return Ok(binary(kind));
            }
            let document = Document::new(self, path, bytes.into())?;
            let count = document.lines.len() as u64;
            let is_whole = first == 1 && last.is_none() && count <= MAX_LINES && document.text.len() <= MAX_BYTES;
            let excerpt = if is_whole {
                Excerpt { text: document.text.to_string(), first, count, ..Excerpt::default() }
            } else {
                take_lines(document.text.as_bytes(), first, last).map_err(Error::io(path))?
            };
            let notes = document.format.label().into_iter().chain(endings_label(&document.lines)).collect();
            return Ok(Excerpt { total: Some(count), notes, hash: Some(hash_of(&document.bytes)), ..excerpt });
        }
        match self.stream(path, file).map_err(Error::io(path))? {
            Stream::Binary(kind) => Ok(binary(kind)),
            Stream::Text(format, reader) => {
                let excerpt =
                    take_lines(BufReader::with_capacity(CHUNK, reader), first, last).map_err(Error::io(path))?;
                let hashed = (size <= MAX_EDITED_BYTES).then(|| self.open_file(path)).transpose()?;
                let hash = hashed.map(hash_reader).transpose().map_err(Error::io(path))?.map(|(hash, _)| hash);
                Ok(Excerpt {
                    text: excerpt.text.replace("\r\n", "\n"),
                    notes: Vec::from_iter(format.label()),
                    hash,
                    ..excerpt
                })
            }
        }
    }

    /// The encoding is judged by the first part of the file that is not ASCII.
    pub(crate) fn stream(&self, path: &str, mut file: File) -> io::Result<Stream> {
        let mut sample = Vec::new();
        for index in 0..MAX_EDITED_BYTES as usize / CHUNK {
            sample.clear();
            (&file).take(CHUNK as u64).read_to_end(&mut sample)?;
            if let Some(kind) = binary_kind(&sample).filter(|_| index == 0) {
                return Ok(Stream::Binary(kind));
            } else if sample.is_empty() || !sample.is_ascii() {
                break;
            }
        }
        (&file).take(CHUNK as u64).read_to_end(&mut sample)?;
        sample.truncate(sample.iter().rposition(|byte| *byte == b'\n').unwrap_or(sample.len()));
        let format = self.format_of(path, &sample);
        file.rewind()?;
        let legacy = Some(format.encoding).filter(|encoding| *encoding != encoding_rs::UTF_8);
        let reader = DecodeReaderBytesBuilder::new().encoding(legacy).utf8_passthru(true).strip_bom(true).build(file);
        Ok(Stream::Text(format, Box::new(reader)))
    }
}

fn take_lines(mut reader: impl BufRead, first: u64, last: Option<u64>) -> io::Result<Excerpt> {
    for skipped in 0..first - 1 {
        if reader.skip_until(b'\n')? == 0 {
            return Ok(Excerpt { first, total: Some(skipped), ..Excerpt::default() });
        }
    }
    let wanted = last.map_or(u64::MAX, |last| last - first + 1);
    let mut bytes = Vec::new();
    let mut count = 0;
    let mut cut = false;
    while count < wanted && !reader.fill_buf()?.is_empty() {
        let before = bytes.len();
        (&mut reader).take((MAX_BYTES + 1 - before) as u64).read_until(b'\n', &mut bytes)?;
        cut = count == MAX_LINES || bytes.len() > MAX_BYTES;
        if cut {
            bytes.truncate(if count == 0 { MAX_BYTES } else { before });
            count = count.max(1);
            break;
        }
        count += 1;
    }
    Ok(Excerpt { text: String::from_utf8_lossy(&bytes).into_owned(), first, count, cut, ..Excerpt::default() })
}
