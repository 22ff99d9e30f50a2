//! Showing the characters that a terminal would hide or obey.

use crate::base::json::surrogate;
use std::fmt::Write as _;

/// `text` with every invisible or unsafe character as `<U+XXXX>`. Backslashes stay as they are.
pub(crate) fn visible(text: &str) -> String {
    reveal(text, |_| false)
}

/// As [`visible`], but line feeds and tabs stay, for text that is laid out in lines.
pub(crate) fn visible_lines(text: &str) -> String {
    reveal(text, |character| matches!(character, '\n' | '\t'))
}

fn reveal(text: &str, keep: impl Fn(char) -> bool) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in surrogate::characters(text) {
        match character {
            Ok(plain) if keep(plain) || !is_invisible(plain) => shown.push(plain),
            hidden => {
                let _ = write!(
                    shown,
                    "<U+{:04X}>",
                    hidden.map_or_else(u32::from, u32::from)
                );
            }
        }
    }
    shown
}

fn is_invisible(character: char) -> bool {
    character.is_control()
        || (character.is_whitespace() && character != ' ')
        || u32::from(character) & 0xFFFE == 0xFFFE
        || matches!(character,
            '\u{AD}' | '\u{61C}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}'
            | '\u{2060}'..='\u{206F}' | '\u{FDD0}'..='\u{FDEF}' | '\u{FEFF}' | '\u{E0000}'..='\u{E007F}')
}
