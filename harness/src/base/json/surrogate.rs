//! Lone surrogates, which JSON can spell and a Rust string cannot hold.
//!
//! Inside a string one stands as the noncharacter U+FDD0, which Unicode sets aside for a
//! program's internal use, followed by a private-use character. The writer turns it back.

const LEAD: char = '\u{FDD0}';
const OFFSET: u32 = 0xE000 - 0xD800;

/// Appends UTF-16 code units, keeping the unpaired ones.
pub(crate) fn push_units(text: &mut String, units: impl IntoIterator<Item = u16>) {
    for decoded in char::decode_utf16(units) {
        match decoded {
            Ok(character) => text.push(character),
            Err(lone) => {
                text.push(LEAD);
                text.extend(char::from_u32(
                    u32::from(lone.unpaired_surrogate()) + OFFSET,
                ));
            }
        }
    }
}

/// The characters of `text`, with each lone surrogate as an `Err` that holds its code unit.
pub(crate) fn characters(text: &str) -> impl Iterator<Item = Result<char, u16>> {
    let mut rest = text.chars().peekable();
    std::iter::from_fn(move || {
        let character = rest.next()?;
        let lone =
            rest.next_if(|next| character == LEAD && ('\u{E000}'..='\u{E7FF}').contains(next));
        Some(lone.map_or(Ok(character), |lone| Err((u32::from(lone) - OFFSET) as u16)))
    })
}

/// `text` with U+FFFD for each lone surrogate, so that it has the right length.
pub(crate) fn replaced(text: &str) -> String {
    if !text.contains(LEAD) {
        return text.to_owned();
    }
    characters(text)
        .map(|character| character.unwrap_or('\u{FFFD}'))
        .collect()
}
