//! Lone surrogates, which JSON can spell and a Rust string cannot hold.
//!
//! Inside a string one stands as the noncharacter U+FDD0, which Unicode sets aside for a
//! program's internal use, followed by a private-use character. For example, `\ud800` is held as
//! U+FDD0 U+E000. The writer turns it back.

use std::ops::RangeInclusive;

const LEAD: char = '\u{FDD0}';
/// The private-use characters that stand for the surrogates, U+D800 to U+DFFF.
const STAND_INS: RangeInclusive<char> = '\u{E000}'..='\u{E7FF}';
/// From a surrogate to its stand-in.
const OFFSET: u32 = 0xE000 - 0xD800;

/// Appends UTF-16 code units, keeping the unpaired ones.
pub(crate) fn push_units(text: &mut String, units: impl IntoIterator<Item = u16>) {
    for decoded in char::decode_utf16(units) {
        match decoded {
            Ok(character) => text.push(character),
            Err(lone) => {
                let stand_in = u32::from(lone.unpaired_surrogate()) + OFFSET;
                text.push(LEAD);
                text.extend(char::from_u32(stand_in));
            }
        }
    }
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
        Some(Ok(character))
    })
}

/// `text` with U+FFFD for each lone surrogate, so that it has the right length.
pub(crate) fn replaced(text: &str) -> String {
    if !text.contains(LEAD) {
        return text.to_owned();
    }
    characters(text)
        .map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect()
}
