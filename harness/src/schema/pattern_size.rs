//! How large a pattern is once compiled, told without compiling it.
//!
//! `\p{L}{1,90}` has eleven characters, but compiles to 90 copies of a class with hundreds of
//! ranges.

use super::backtracking::BACKTRACKING_GROUPS;
use regex_syntax::hir::{Class, Hir, HirKind};

/// About the number of states that the compiled pattern has.
pub(super) fn states(pattern: &str) -> usize {
    let can_grow = pattern.contains('{') || pattern.contains("\\p") || pattern.contains("\\P");
    if !can_grow {
        return pattern.len();
    }
    let Ok(translated) = jsonschema_regex::to_rust_regex(pattern) else {
        return pattern.len();
    };
    let mut regular = translated.into_owned();
    for group in BACKTRACKING_GROUPS {
        regular = regular.replace(group, "(?:");
    }
    // With octal escapes allowed, a back-reference reads as one character.
    let mut parser = regex_syntax::ParserBuilder::new().octal(true).build();
    parser
        .parse(&regular)
        .map_or(pattern.len(), |tree| states_of(&tree))
}

fn states_of(tree: &Hir) -> usize {
    match tree.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => 1,
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Class(Class::Unicode(class)) => class.ranges().len(),
        HirKind::Capture(group) => states_of(&group.sub),
        HirKind::Repetition(repeated) => {
            let copies = repeated.max.unwrap_or(repeated.min).max(1);
            states_of(&repeated.sub).saturating_mul(copies as usize)
        }
        HirKind::Concat(parts) | HirKind::Alternation(parts) => {
            parts.iter().map(states_of).fold(0, usize::saturating_add)
        }
    }
}
