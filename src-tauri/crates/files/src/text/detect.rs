//! Which encoding bytes are in.

use std::borrow::Cow;
use std::sync::LazyLock;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{BIG5, EUC_KR, Encoding, GB18030, GBK, SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE};

/// With fewer non-ASCII bytes than this, statistics say little and the project's habits say more.
const LITTLE_EVIDENCE: usize = 48;
/// From this many on, the detector tells the double-byte encodings apart. Given a locale, it would always name that one's.
const EVIDENCE_OVER_LOCALE: usize = 16;
const SAMPLE_BYTES: usize = 64 * 1024;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Format {
    pub encoding: &'static Encoding,
    /// The length of the byte order mark.
    pub bom: usize,
}

impl Format {
    pub const UTF_8: Self = Self::plain(UTF_8);

    pub const fn plain(encoding: &'static Encoding) -> Self {
        Self { encoding, bom: 0 }
    }

    pub fn is_wide(self) -> bool {
        self.encoding == UTF_16LE || self.encoding == UTF_16BE
    }

    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        self.encoding.decode_without_bom_handling(bytes).0
    }

    /// The bytes of `text`, or its first character that would not read back the same.
    pub fn encode(self, text: &str) -> Result<Vec<u8>, char> {
        if self.is_wide() {
            let unit = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Ok(text.encode_utf16().flat_map(unit).collect());
        }
        let holds =
            |text: &str| Some(self.encoding.encode(text).0.into_owned()).filter(|bytes| self.decode(bytes) == text);
        holds(text).ok_or_else(|| text.chars().find(|c| holds(&c.to_string()).is_none()).unwrap_or('\u{fffd}'))
    }

    /// The name to show, unless it is plain UTF-8.
    pub fn label(self) -> Option<String> {
        match self {
            Self { bom: 1.., .. } if !self.is_wide() => Some("UTF-8 BOM".into()),
            _ => (self.encoding != UTF_8).then(|| self.encoding.name().into()),
        }
    }
}

/// The encoding that a setting names.
pub fn encoding_named(name: &str) -> Option<&'static Encoding> {
    let name = name.trim().to_ascii_lowercase();
    let label = match name.as_str() {
        "cp936" => "gbk",
        "cp932" => "shift_jis",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        "latin-1" => "latin1",
        name => name,
    };
    Encoding::for_label_no_replacement(label.as_bytes())
        .filter(|found| found.is_ascii_compatible() || label.starts_with("utf-16"))
}

fn is_utf8(bytes: &[u8]) -> bool {
    simdutf8::basic::from_utf8(bytes).is_ok()
}

/// Whether a file that starts with `bytes` is something other than text.
pub fn is_binary(bytes: &[u8]) -> bool {
    binary_kind(bytes).is_some()
}

/// The media type of `bytes`, if they are not text.
pub(crate) fn binary_kind(bytes: &[u8]) -> Option<&'static str> {
    let start = &bytes[..bytes.len().min(8192)];
    let wide =
        Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8) && !bytes.starts_with(b"\xff\xfe\0\0");
    let controls = || start.iter().filter(|byte| matches!(byte, 1..=6 | 14..=25 | 28..=31)).count();
    let binary = memchr::memchr(0, start).is_some()
        || start.starts_with(b"%PDF-")
        || !is_utf8(start) && controls() > 2 + start.len() / 16;
    (binary && !wide).then(|| infer::get(start).map_or("unknown type", |kind| kind.mime_type()))
}

/// The format of text. `habit` is asked only about a legacy encoding, and is told whether the bytes say little.
pub(crate) fn detect(bytes: &[u8], habit: impl FnOnce(bool) -> Option<&'static Encoding>) -> Format {
    if let Some((encoding, bom)) = Encoding::for_bom(bytes) {
        return Format { encoding, bom };
    }
    if is_utf8(bytes) {
        return Format::UTF_8;
    }
    let first = Encoding::ascii_valid_up_to(bytes).saturating_sub(64);
    let sample = &bytes[first..bytes.len().min(first + SAMPLE_BYTES)];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    let guess = detector.guess(None, Utf8Detection::Deny);
    let reads_cleanly =
        |encoding: &'static Encoding| encoding.decode_without_bom_handling_and_without_replacement(bytes).is_some();

    let mut valid = 0;
    let mut long = false;
    let mut invalid = 0;
    for chunk in bytes.utf8_chunks() {
        valid += chunk.valid().bytes().filter(|byte| !byte.is_ascii()).count();
        long |= chunk.valid().bytes().any(|byte| byte >= 0xe0);
        invalid += chunk.invalid().len();
    }
    // Short double-byte text is often valid UTF-8 in part, by chance.
    let by_chance = || {
        (!long || valid < 4 * invalid) && (!guess.is_single_byte() && reads_cleanly(guess) || is_common_chinese(bytes))
    };
    if valid >= 8 * invalid || valid >= 2 * invalid && !by_chance() {
        return Format::UTF_8;
    }

    let little = valid + invalid < LITTLE_EVIDENCE;
    let habit = habit(little)
        .filter(|habit| (little || guess.is_single_byte()) && habit.is_ascii_compatible() && reads_cleanly(habit));
    let is_evident = valid + invalid >= EVIDENCE_OVER_LOCALE && [GBK, BIG5, SHIFT_JIS, EUC_KR].contains(&guess);
    let encoding = habit.unwrap_or_else(|| match region().filter(|_| little && !is_evident) {
        Some("cn") if is_common_chinese(bytes) => GBK,
        Some(region) if !is_accented_latin(bytes) => detector.guess(Some(region.as_bytes()), Utf8Detection::Deny),
        _ if little && guess != EUC_KR && (guess != SHIFT_JIS || valid + invalid < 12) && is_common_chinese(bytes) => {
            GBK
        }
        _ => guess,
    });
    Format::plain(if encoding == GBK && has_four_byte_codes(bytes) { GB18030 } else { encoding })
}

/// The user's locale as the country domain that the detector takes for a hint, where it has a double-byte encoding.
fn region() -> Option<&'static str> {
    static REGION: LazyLock<Option<&str>> = LazyLock::new(|| {
        let locale = sys_locale::get_locale()?.to_ascii_lowercase();
        let parts: Vec<_> = locale.split(['-', '_', '.']).collect();
        let is_traditional =
            !parts.contains(&"hans") && ["hant", "tw", "hk", "mo"].iter().any(|part| parts.contains(part));
        match *parts.first()? {
            "zh" if is_traditional => Some("tw"),
            "zh" => Some("cn"),
            "ja" => Some("jp"),
            "ko" => Some("kr"),
            _ => None,
        }
    });
    *REGION
}

/// Whether the bytes that are not ASCII stand alone in words that are mostly letters, as in `Zürich` or `café`.
fn is_accented_latin(bytes: &[u8]) -> bool {
    let has_pair = bytes.windows(2).any(|pair| pair.iter().all(|byte| !byte.is_ascii()));
    let mut words = bytes.split(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic());
    !has_pair && words.all(|word| 2 * word.iter().filter(|byte| !byte.is_ascii()).count() < word.len().max(1))
}

/// Whether all that is not ASCII is GB2312's punctuation and most used characters, two or more.
fn is_common_chinese(bytes: &[u8]) -> bool {
    let common = |pair: &[u8]| matches!(pair, [0xa1 | 0xa3 | 0xb0..=0xd7, 0xa1..=0xfe]);
    let mut pairs = bytes.split(u8::is_ascii).flat_map(|run| run.chunks(2));
    pairs.clone().nth(1).is_some() && pairs.all(common)
}

fn has_four_byte_codes(bytes: &[u8]) -> bool {
    let mut bytes = bytes.iter();
    while let Some(lead) = bytes.next() {
        if *lead > 0x80 && bytes.next().is_some_and(u8::is_ascii_digit) {
            return true;
        }
    }
    false
}

/// Any bytes as text, with `habit` as the likeliest legacy encoding.
pub fn decode(bytes: &[u8], habit: Option<&'static Encoding>) -> String {
    let format = detect(bytes, |_| habit);
    format.decode(&bytes[format.bom..]).into_owned()
}
