//! Content whose bytes contradict its `mimeType`.

use crate::base::json::{self, Json};
use crate::model::finding::Level;
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;

/// Of Base64, this many characters are decoded: whole groups of four, and more than any signature.
const HEAD_CHARACTERS: usize = 4096;

/// A format that its first bytes tell from the others here. Containers that go under many names,
/// such as MP4, are left out.
struct Format {
    name: &'static str,
    /// The usual one first.
    types: &'static [&'static str],
    matches: infer::Matcher,
}

impl Format {
    const fn new(
        name: &'static str,
        types: &'static [&'static str],
        matches: infer::Matcher,
    ) -> Self {
        Self {
            name,
            types,
            matches,
        }
    }
}

/// PDF is last, since its signature may stand anywhere near the start.
const FORMATS: &[Format] = &[
    Format::new("PNG", &["image/png", "image/apng"], infer::image::is_png),
    Format::new("JPEG", &["image/jpeg", "image/jpg"], infer::image::is_jpeg),
    Format::new("GIF", &["image/gif"], infer::image::is_gif),
    Format::new("WebP", &["image/webp"], infer::image::is_webp),
    Format::new("AVIF", &["image/avif"], infer::image::is_avif),
    Format::new("BMP", &["image/bmp"], infer::image::is_bmp),
    Format::new("TIFF", &["image/tiff"], infer::image::is_tiff),
    Format::new(
        "WAV",
        &["audio/wav", "audio/x-wav", "audio/wave"],
        infer::audio::is_wav,
    ),
    Format::new("MP3", &["audio/mpeg", "audio/mp3"], infer::audio::is_mp3),
    Format::new("Ogg", &["audio/ogg"], infer::audio::is_ogg),
    Format::new(
        "FLAC",
        &["audio/flac", "audio/x-flac"],
        infer::audio::is_flac,
    ),
    Format::new("ZIP", &["application/zip"], infer::archive::is_zip),
    Format::new("gzip", &["application/gzip"], infer::archive::is_gz),
    Format::new("SVG", &["image/svg+xml"], is_svg),
    Format::new("PDF", &["application/pdf"], infer::archive::is_pdf),
];

fn is_svg(head: &[u8]) -> bool {
    let head = String::from_utf8_lossy(head);
    let head = head.trim_start();
    head.starts_with("<svg")
        || head.starts_with("<?xml")
            && head
                .split('<')
                .nth(2)
                .is_some_and(|root| root.starts_with("svg"))
}

/// Text or Base64 that comes with a `mimeType`.
pub(super) struct Labelled<'a> {
    /// To the object that holds both.
    pub pointer: String,
    /// In lower case, and without parameters.
    pub media_type: String,
    pub body: &'a str,
    is_base64: bool,
}

pub(super) struct Contradiction {
    pub level: Level,
    /// Completes "content that is labelled image/png, but ...".
    pub what: String,
}

/// All such content of a result of `tools/call`, `resources/read` or `prompts/get`.
pub(super) fn labelled(result: &Json) -> Vec<Labelled<'_>> {
    let mut found = Vec::new();
    for (list, within) in [("content", ""), ("contents", ""), ("messages", "/content")] {
        for (index, item) in result[list].items().iter().enumerate() {
            let block = item.pointer(within).unwrap_or(&Json::Null);
            let pointer = format!("/{list}/{index}{within}");
            found.extend(Labelled::of(
                &block["resource"],
                format!("{pointer}/resource"),
            ));
            found.extend(Labelled::of(block, pointer));
        }
    }
    found
}

impl<'a> Labelled<'a> {
    fn of(holder: &'a Json, pointer: String) -> Option<Self> {
        let media_type = holder["mimeType"].as_str()?.split(';').next()?;
        let base64 = holder["data"].as_str().or(holder["blob"].as_str());
        Some(Self {
            pointer,
            media_type: media_type.trim().to_ascii_lowercase(),
            body: base64.or(holder["text"].as_str())?,
            is_base64: base64.is_some(),
        })
    }

    /// Its first bytes. Base64 that cannot be decoded has none, and is another rule's concern.
    pub fn head(&self) -> Vec<u8> {
        let head = &self.body.as_bytes()[..self.body.len().min(HEAD_CHARACTERS)];
        if self.is_base64 {
            BASE64_STANDARD.decode(head).unwrap_or_default()
        } else {
            head.to_vec()
        }
    }

    fn declared_format(&self) -> Option<&'static Format> {
        let media_type = self.media_type.as_str();
        FORMATS
            .iter()
            .find(|format| format.types.contains(&media_type))
    }

    fn is_declared_json(&self) -> bool {
        self.media_type == "application/json" || self.media_type.ends_with("+json")
    }

    fn is_declared_text(&self) -> bool {
        self.media_type.starts_with("text/")
            || self.media_type.ends_with("+xml")
            || self.is_declared_json()
    }

    /// Whether its type is one that bytes could contradict.
    pub fn can_be_judged(&self) -> bool {
        let has_known_type = self.declared_format().is_some() || self.is_declared_text();
        has_known_type && !self.head().is_empty()
    }

    pub fn contradiction(&self) -> Option<Contradiction> {
        let head = self.head();
        match self.declared_format() {
            Some(declared) if (declared.matches)(&head) => None,
            Some(declared) => self.instead_of(declared, &head),
            None if self.is_base64 => self.instead_of_text(&head),
            None if self.is_declared_json() && json::parse(self.body).is_err() => {
                Some(warning("it is not JSON".to_owned()))
            }
            None => None,
        }
    }

    fn instead_of(&self, declared: &Format, head: &[u8]) -> Option<Contradiction> {
        let whole_groups = &head[..head.len() - head.len() % 4];
        let inner = BASE64_STANDARD.decode(whole_groups).unwrap_or_default();
        if (declared.matches)(&inner) {
            let what = if self.is_base64 {
                "it is encoded as Base64 twice"
            } else {
                "its Base64 stands in `text`, not in `blob`"
            };
            return Some(warning(what.to_owned()));
        }
        // Text under such a type is often what was extracted from the file.
        if !self.is_base64 {
            return None;
        }
        Some(match binary_format(head) {
            Some(actual) => bytes_are(actual, Level::Error),
            None => warning(format!("its bytes do not start as {} does", declared.name)),
        })
    }

    fn instead_of_text(&self, head: &[u8]) -> Option<Contradiction> {
        let level = if self.media_type.starts_with("image/") {
            Level::Error
        } else {
            Level::Warning
        };
        Some(bytes_are(binary_format(head)?, level))
    }
}

/// Text can start with `BM` or `GIF` by chance, so it is of no format.
fn binary_format(head: &[u8]) -> Option<&'static Format> {
    let is_text = match std::str::from_utf8(head) {
        Ok(_) => true,
        // The head may end inside a character.
        Err(error) => error.error_len().is_none(),
    };
    if is_text && !head.contains(&0) {
        return None;
    }
    FORMATS.iter().find(|format| (format.matches)(head))
}

fn bytes_are(actual: &Format, level: Level) -> Contradiction {
    let what = format!("its bytes are {} ({})", actual.name, actual.types[0]);
    Contradiction { level, what }
}

fn warning(what: String) -> Contradiction {
    Contradiction {
        level: Level::Warning,
        what,
    }
}
