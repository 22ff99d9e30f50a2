//! Paths for files and folders that do not exist yet.

use super::knowledge::Knowledge;
use super::recipe::{HOLE, Source};
use crate::drive::explore::meaning::hints::HINTS;
use crate::drive::explore::meaning::operation::Operation;
use crate::drive::explore::meaning::parameter::Parameter;
use crate::drive::explore::reading::refusal::offered_extensions;
use indexmap::IndexSet;

const PLAIN_EXTENSION: &str = "txt";
const MOST_EXTENSIONS: usize = 2;

pub fn is_folder(operation: &Operation, parameter: &Parameter) -> bool {
    let folder = &HINTS.words.folder;
    let says_file = parameter.words.iter().any(|word| word.starts_with("file"));
    folder.has_any(&parameter.words) || (folder.has_any(&operation.purpose.subject) && !says_file)
}

/// `refusal` is what the server said of an earlier path, or empty.
pub fn new_paths(
    knowledge: &Knowledge,
    operation: &Operation,
    parameter: &Parameter,
    refusal: &str,
) -> Vec<Source> {
    let mut patterns = IndexSet::new();
    let endings = if is_folder(operation, parameter) {
        vec![String::new()]
    } else {
        endings(operation, parameter, refusal)
    };
    for ending in &endings {
        for start in starts(knowledge, operation, parameter, refusal) {
            patterns.insert(format!("{start}{HOLE}{ending}"));
        }
    }
    patterns.into_iter().map(Source::Fresh).collect()
}

/// The folder and its slash. Empty for a relative path.
fn starts(
    knowledge: &Knowledge,
    operation: &Operation,
    parameter: &Parameter,
    refusal: &str,
) -> IndexSet<String> {
    let taken = knowledge
        .path_patterns
        .iter()
        .filter_map(|pattern| pattern.split_once(HOLE));
    let mut starts: IndexSet<String> = taken.map(|(start, _)| start.to_owned()).collect();
    let texts = [
        &parameter.says,
        &operation.definition.about,
        &refusal.to_lowercase(),
    ];
    if !texts
        .iter()
        .any(|text| text.contains("absolute") && !text.contains("relative"))
    {
        starts.insert(String::new());
    }
    starts.insert(format!("{}/", knowledge.tmp.display()));
    starts.extend(
        knowledge
            .found
            .folders
            .iter()
            .map(|folder| format!("{folder}/")),
    );
    starts
}

fn endings(operation: &Operation, parameter: &Parameter, refusal: &str) -> Vec<String> {
    let own_words = format!("{} {}", parameter.words.join(" "), parameter.says);
    let mut extensions: IndexSet<String> =
        offered_extensions(refusal).into_iter().take(1).collect();
    for text in [&own_words, &operation.definition.about] {
        extensions.extend(offered_extensions(text).into_iter().take(1));
        let hinted = HINTS.extensions.iter().filter(|hint| hint.says.is_in(text));
        extensions.extend(hinted.map(|hint| hint.extension.clone()));
    }
    extensions.truncate(MOST_EXTENSIONS);
    extensions.insert(PLAIN_EXTENSION.to_owned());
    extensions
        .into_iter()
        .map(|extension| format!(".{extension}"))
        .collect()
}
