//! Showing the characters that a terminal would hide or obey.

use crate::base::json::surrogate;
use std::fmt::Write as _;

/// `text` with every invisible or unsafe character as `<U+XXXX>`. Backslashes stay as they are.
pub(crate) fn visible(text: &str) -> String {
    reveal(text, &[])
}

/// As [`visible`], but line feeds and tabs stay, for text that is laid out in lines.
pub(crate) fn visible_lines(text: &str) -> String {
    reveal(text, &['\n', '\t'])
}

fn reveal(text: &str, kept: &[char]) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    let mut shown = String::with_capacity(text.len());
    for character in surrogate::characters(text) {
        match character {
            Ok(plain) if kept.contains(&plain) || !is_invisible(plain) => shown.push(plain),
            Ok(invisible) => push_code(&mut shown, u32::from(invisible)),
            Err(lone_surrogate) => push_code(&mut shown, u32::from(lone_surrogate)),
        }
    }
    shown
}

fn push_code(shown: &mut String, code: u32) {
    let _ = write!(shown, "<U+{code:04X}>");
}

pub(super) fn is_invisible(character: char) -> bool {
    character.is_control()
        || (character.is_whitespace() && character != ' ')
        || is_noncharacter(character)
        || is_formatting(character)
}

/// U+FDD0 to U+FDEF, and the last two code points of every plane, such as U+FFFE and U+1FFFF.
fn is_noncharacter(character: char) -> bool {
    matches!(character, '\u{FDD0}'..='\u{FDEF}') || u32::from(character) & 0xFFFE == 0xFFFE
}

fn is_formatting(character: char) -> bool {
    matches!(
        character,
        '\u{AD}' // soft hyphen
        | '\u{61C}' // Arabic letter mark
        | '\u{200B}'..='\u{200F}' // zero-width characters and direction marks
        | '\u{202A}'..='\u{202E}' // direction overrides
        | '\u{2060}'..='\u{206F}' // word joiner, invisible operators and direction isolates
        | '\u{FEFF}' // byte-order mark
        | '\u{E0000}'..='\u{E007F}' // tags
    )
}
