//! Lone surrogates, which JSON can spell and a Rust string cannot hold.
//!
//! Inside a string one stands as the noncharacter U+FDD0, which Unicode sets aside for a
//! program's internal use, followed by a private-use character. For example, `\ud800` is held as
//! U+FDD0 U+E000. The writer turns it back.
//!
//! Text from outside may hold those two characters itself. U+E800 is then put between them, so
//! that it differs from the surrogate.

use std::borrow::Cow;
use std::ops::RangeInclusive;

pub(super) const LEAD: char = '\u{FDD0}';
/// The private-use characters that stand for the surrogates, U+D800 to U+DFFF.
const STAND_INS: RangeInclusive<char> = '\u{E000}'..='\u{E7FF}';
/// Says that the `LEAD` before it stands for itself.
const SEPARATOR: char = '\u{E800}';
/// From a surrogate to its stand-in.
const OFFSET: u32 = 0xE000 - 0xD800;

/// Appends UTF-16 code units, keeping the unpaired ones.
pub(crate) fn push_units(text: &mut String, units: impl IntoIterator<Item = u16>) {
    for decoded in char::decode_utf16(units) {
        match decoded {
            Ok(character) => push_character(text, character),
            Err(lone) => {
                let stand_in = u32::from(lone.unpaired_surrogate()) + OFFSET;
                text.push(LEAD);
                text.extend(char::from_u32(stand_in));
            }
        }
    }
}

/// Appends text from outside, in which every character stands for itself.
pub(super) fn push_plain(text: &mut String, plain: &str) {
    if text.ends_with(LEAD) || !is_plain(plain) {
        for character in plain.chars() {
            push_character(text, character);
        }
    } else {
        text.push_str(plain);
    }
}

/// Appends a piece of a string, so that no surrogate forms where the two meet.
pub(super) fn push_held(text: &mut String, piece: &str) {
    let mut rest = piece.chars();
    if text.ends_with(LEAD)
        && let Some(first) = rest.next()
    {
        push_character(text, first);
    }
    text.push_str(rest.as_str());
}

/// Text from outside, as it is held in a string.
pub(crate) fn held(plain: &str) -> String {
    let mut text = String::new();
    push_plain(&mut text, plain);
    text
}

fn push_character(text: &mut String, character: char) {
    let has_meaning = STAND_INS.contains(&character) || character == SEPARATOR;
    if has_meaning && text.ends_with(LEAD) {
        text.push(SEPARATOR);
    }
    text.push(character);
}

/// Whether each character of a string stands for itself.
pub(crate) fn is_plain(text: &str) -> bool {
    text.is_ascii() || !text.contains(LEAD)
}

/// The characters of `text`, with each lone surrogate as an `Err` that holds its code unit.
pub(crate) fn characters(text: &str) -> impl Iterator<Item = Result<char, u16>> {
    let mut rest = text.chars().peekable();
    std::iter::from_fn(move || {
        let character = rest.next()?;
        if character == LEAD
            && let Some(stand_in) = rest.next_if(|next| STAND_INS.contains(next))
        {
            return Some(Err((u32::from(stand_in) - OFFSET) as u16));
        }
        if character == LEAD {
            rest.next_if_eq(&SEPARATOR);
        }
        Some(Ok(character))
    })
}

/// `text` with U+FFFD for each lone surrogate, so that it has the right length.
pub(crate) fn replaced(text: &str) -> Cow<'_, str> {
    if is_plain(text) {
        return text.into();
    }
    characters(text)
        .map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect()
}
