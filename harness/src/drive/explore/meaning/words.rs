//! Names and sentences as lists of plain words: `listOpenIssues` is `list`, `open`, `issues`.

/// In lower case, without digits: `date2` is `date`. A word such as `base64` keeps its two.
pub fn split(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for character in name.chars() {
        if character.is_uppercase() && (previous.is_lowercase() || previous.is_ascii_digit()) {
            spaced.push(' ');
        }
        spaced.extend(character.to_lowercase());
        previous = character;
    }
    spaced
        .split(|character: char| !character.is_alphanumeric())
        .map(without_number)
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

fn without_number(word: &str) -> &str {
    let stem = word.trim_end_matches(|character: char| character.is_ascii_digit());
    if word.len() - stem.len() == 1 {
        stem
    } else {
        word
    }
}

pub fn singular(word: &str) -> String {
    if let Some(stem) = word.strip_suffix("ies") {
        return format!("{stem}y");
    }
    if ["sses", "xes", "ches", "shes", "tuses"]
        .iter()
        .any(|ending| word.ends_with(ending))
    {
        return word[..word.len() - 2].to_owned();
    }
    let keeps_its_s = word.len() < 3
        || ["ss", "us", "is", "alias"]
            .iter()
            .any(|ending| word.ends_with(ending));
    match word.strip_suffix('s') {
        Some(stem) if !keeps_its_s => stem.to_owned(),
        _ => word.to_owned(),
    }
}

pub fn singulars(name: &str) -> Vec<String> {
    split(name).iter().map(|word| singular(word)).collect()
}

/// The same for `entityNames` and `entity_name`.
pub fn key(name: &str) -> String {
    singulars(name).join(" ")
}

/// Whether `text` has `word` with no letter or digit on either side.
pub fn has_word(text: &str, word: &str) -> bool {
    let is_edge = |neighbour: Option<char>| {
        !neighbour.is_some_and(|sign| sign.is_alphanumeric() || sign == '_')
    };
    !word.is_empty()
        && text.match_indices(word).any(|(start, _)| {
            is_edge(text[..start].chars().next_back())
                && is_edge(text[start + word.len()..].chars().next())
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_style_of_name_gives_the_same_words() {
        for name in ["list_open_entries", "listOpenEntries", "List-open.ENTRIES2"] {
            assert_eq!(key(name), "list open entry");
        }
        assert_eq!(
            key("status branches address base64 IDs"),
            "status branch address base64 id"
        );
    }

    #[test]
    fn a_word_inside_another_is_not_found() {
        assert!(has_word("the `id` is wrong", "id"));
        assert!(!has_word("invalid note_id", "id"));
    }
}
