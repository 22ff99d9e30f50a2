//! The `through/` rules come once for each client: `through/tools` as `through/codex/tools`.

use super::definition::CaseFile;
use super::load;
use super::recipe::Recipe;
use crate::base::error::Result;
use crate::model::about::Family;
use std::sync::Arc;

/// The cases of one client. They are one file, so that one shard runs the client.
pub(crate) fn cases_for(recipe: &Recipe) -> Result<Vec<CaseFile>> {
    let folder = Family::Through.folder();
    let mut files = load::builtin(folder)?;
    for case in files.iter_mut().flat_map(|file| &mut file.cases) {
        let about = Arc::make_mut(&mut case.about);
        about.id = about
            .id
            .replacen(folder, &format!("{folder}/{}", recipe.name), 1);
        about.real_client = Some(recipe.name.clone());
    }
    Ok(files)
}

/// `through/tools` for `through/codex/tools`.
pub(crate) fn rule_of(id: &str) -> Option<String> {
    let folder = Family::Through.folder();
    let (_client, rule) = id
        .strip_prefix(folder)?
        .strip_prefix('/')?
        .split_once('/')?;
    Some(format!("{folder}/{rule}"))
}
