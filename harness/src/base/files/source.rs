//! A file's text, and errors that point into it.

use crate::base::error::{Error, Place, Result};
use crate::base::limits::MESSAGE_BYTES;
use crate::base::text;
use std::borrow::Cow;
use std::io::Read as _;
use std::path::Path;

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
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| {
                file.take((MESSAGE_BYTES.get() as u64).saturating_add(1))
                    .read_to_end(&mut bytes)
            })
            .map_err(|error| Error::cannot(format!("read {name}"), error))?;
        if bytes.len() > MESSAGE_BYTES.get() {
            return Err(Error::input(format!(
                "{name} is larger than {MESSAGE_BYTES}"
            )));
        }
        Self::decode(name, &bytes)
    }

    pub(super) fn decode(name: String, bytes: &[u8]) -> Result<Self> {
        let (encoding, mark) = encoding_rs::Encoding::for_bom(bytes).unwrap_or(match bytes {
            [1..=255, 0, ..] => (encoding_rs::UTF_16LE, 0),
            [0, 1..=255, ..] => (encoding_rs::UTF_16BE, 0),
            _ => (encoding_rs::UTF_8, 0),
        });
        let (decoded, malformed) = encoding.decode_without_bom_handling(&bytes[mark..]);
        let decoded = decoded.trim_start_matches('\u{FEFF}');
        let text = if decoded.contains('\r') {
            decoded.replace("\r\n", "\n").replace('\r', "\n")
        } else {
            decoded.into()
        };
        let source = Self {
            name,
            text: Cow::Owned(text),
        };
        if malformed {
            let line = source.line_at(source.text.find('\u{FFFD}').unwrap_or_default());
            return Err(source.error(
                line,
                format!(
                    "the file is not valid {}; save it as UTF-8",
                    encoding.name()
                ),
            ));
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

    /// What pasting from a page or a chat leaves behind, as the cause of a syntax error on or after it.
    pub fn paste_error(&self, line: usize) -> Option<Error> {
        [line, line.saturating_sub(1).max(1)]
            .into_iter()
            .find_map(|line| {
                let text = self.line(line);
                let odd_space = text
                    .chars()
                    .find(|character| character.is_whitespace() && !character.is_ascii());
                let cause = match odd_space {
                    _ if text.starts_with("```") => {
                        "this is a Markdown fence; remove it and the closing one".to_owned()
                    }
                    Some(odd) => format!(
                        "U+{:04X} is not a plain space; replace it with one",
                        u32::from(odd)
                    ),
                    None => return None,
                };
                Some(self.error(line, cause))
            })
    }

    pub fn error(&self, line: usize, message: impl AsRef<str>) -> Error {
        // The file was not read, so its secrets are not yet known.
        crate::base::secrets::hide_within(self.line(line));
        let shown = text::visible(&text::clip(
            &crate::base::secrets::redact(self.line(line).trim_end()),
            160,
        ));
        Error::input(message.as_ref()).at(Place {
            file: self.name.clone(),
            line: Some(line),
            quoted: shown,
        })
    }
}
