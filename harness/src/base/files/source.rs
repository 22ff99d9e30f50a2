//! A file's text, and errors that point into it.

use crate::base::error::{Error, Place, Result};
use crate::base::limits::MESSAGE_BYTES;
use crate::base::{secrets, text};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const BYTE_ORDER_MARK: char = '\u{FEFF}';

/// The line of each value in a file, by its JSON Pointer.
pub(super) type LineNumbers = HashMap<String, usize>;

#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// The path as the user gave it.
    pub name: String,
    /// With `\n` for every line end, and no byte-order mark.
    pub text: Cow<'static, str>,
}

impl Source {
    pub fn embedded(name: impl Into<String>, text: &'static str) -> Self {
        Self {
            name: name.into(),
            text: Cow::Borrowed(text),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let bytes = read_bounded(&name, File::open(path))?;
        Self::decode(name, &bytes)
    }

    /// For a log, to which any program may have written. Also says whether some bytes were no
    /// text, and have become U+FFFD.
    pub fn read_lossy(name: String, file: io::Result<impl Read>) -> Result<(Self, bool)> {
        let bytes = read_bounded(&name, file)?;
        Ok(Self::decode_lossy(name, &bytes))
    }

    fn decode_lossy(name: String, bytes: &[u8]) -> (Self, bool) {
        let (encoding, mark_length) = detect_encoding(bytes);
        let (decoded, malformed) = encoding.decode_without_bom_handling(&bytes[mark_length..]);
        let decoded = decoded.trim_start_matches(BYTE_ORDER_MARK);
        let text = if decoded.contains('\r') {
            decoded.replace("\r\n", "\n").replace('\r', "\n")
        } else {
            decoded.into()
        };
        let source = Self {
            name,
            text: Cow::Owned(text),
        };
        (source, malformed)
    }

    pub(super) fn decode(name: String, bytes: &[u8]) -> Result<Self> {
        let (source, malformed) = Self::decode_lossy(name, bytes);
        if malformed {
            let (encoding, _) = detect_encoding(bytes);
            let first_fault = source
                .text
                .find(char::REPLACEMENT_CHARACTER)
                .unwrap_or_default();
            let problem = format!("the file is not valid {}", encoding.name());
            let error = source.error(source.line_at(first_fault), problem);
            return Err(error.with_fix("save it as UTF-8"));
        }
        Ok(source)
    }

    /// The line, counted from 1, that holds a byte offset.
    pub fn line_at(&self, offset: usize) -> usize {
        let before = &self.text.as_bytes()[..offset.min(self.text.len())];
        memchr::memchr_iter(b'\n', before).count() + 1
    }

    pub fn line(&self, line: usize) -> &str {
        self.text
            .lines()
            .nth(line.saturating_sub(1))
            .unwrap_or_default()
    }

    /// An error that quotes the line.
    pub fn error(&self, line: usize, message: impl AsRef<str>) -> Error {
        let quoted = self.line(line);
        // Reading the file has failed, so nothing else has hidden the secrets on this line.
        // The flag of one may stand on the line above.
        secrets::hide_within(&format!("{}\n{quoted}", self.line(line.saturating_sub(1))));
        let quoted = secrets::redact(quoted.trim_end());
        Error::input(message.as_ref()).at(Place {
            file: self.name.clone(),
            line: Some(line),
            quoted: text::visible(&text::clip(&quoted, text::BRIEF_LENGTH)),
        })
    }
}

fn read_bounded(name: &str, file: io::Result<impl Read>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // One byte past the limit is enough to tell that the file is too large.
    let most_read = (MESSAGE_BYTES.get() as u64).saturating_add(1);
    file.and_then(|file| file.take(most_read).read_to_end(&mut bytes))
        .map_err(|error| Error::cannot(format!("read {name}"), error))?;
    if bytes.len() > MESSAGE_BYTES.get() {
        return Err(Error::input(format!(
            "{name} is larger than {MESSAGE_BYTES}"
        )));
    }
    Ok(bytes)
}

/// The encoding, and the length of its byte-order mark. Without a mark, UTF-16 shows by the zero
/// byte in its first character.
fn detect_encoding(bytes: &[u8]) -> (&'static Encoding, usize) {
    if let Some(marked) = Encoding::for_bom(bytes) {
        return marked;
    }
    let encoding = match bytes {
        [1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, ..] => UTF_16BE,
        _ => UTF_8,
    };
    (encoding, 0)
}
