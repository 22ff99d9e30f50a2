//! The file and line at which a finding is shown.
//!
//! Lines are needed only here, so each file is read again when a finding first points into it.

use crate::base::files::Document;
use crate::base::json::pointer;
use crate::model::catalog::pointer_to_tools;
use crate::model::finding::Finding;
use crate::model::results::{CaseResult, ServerFiles};
use crate::run::baseline;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_');
/// An absolute path may start with a drive, as in `file:///C:/cases`.
const ESCAPED_IN_ABSOLUTE_PATH: &AsciiSet = &ESCAPED_IN_PATH.remove(b':');
/// What Windows puts before a path that it has resolved.
const VERBATIM_PREFIX: &str = r"\\?\";

pub(super) struct FileLine {
    pub uri: String,
    pub line: usize,
}

/// A file that has been read, and the pointer to each of its tools or cases by name.
struct IndexedFile {
    document: Document,
    entries: HashMap<String, String>,
}

impl IndexedFile {
    fn of_tools(path: &Path) -> Option<Self> {
        let document = read_again(path)?;
        let list = pointer_to_tools(&document.value)?;
        Self::new(document, list, "name")
    }

    fn of_cases(path: &Path) -> Option<Self> {
        Self::new(read_again(path)?, "/cases", "id")
    }

    fn new(document: Document, list: &str, key: &str) -> Option<Self> {
        let mut entries = HashMap::new();
        for (index, entry) in document.value.pointer(list)?.items().iter().enumerate() {
            if let Some(name) = entry[key].as_str() {
                let at = pointer::join(list, index);
                entries.entry(name.to_owned()).or_insert(at);
            }
        }
        Some(Self { document, entries })
    }

    /// `within` is a pointer into the entry.
    fn line_of(&self, name: &str, within: &str) -> Option<usize> {
        let at = self.entries.get(name)?;
        Some(self.document.line_of(&format!("{at}{within}")))
    }
}

/// A pipe has been read to its end, and opening it again could wait for ever.
fn read_again(path: &Path) -> Option<Document> {
    path.is_file().then(|| Document::read(path).ok())?
}

pub(super) struct Places<'a> {
    files: &'a ServerFiles,
    /// One for each of `files.tool_lists`.
    tool_lists: Vec<OnceCell<Option<IndexedFile>>>,
    case_files: HashMap<String, Option<IndexedFile>>,
    root: PathBuf,
    uris: HashMap<PathBuf, String>,
}

impl<'a> Places<'a> {
    pub fn new(files: &'a ServerFiles) -> Self {
        Self {
            files,
            tool_lists: files.tool_lists.iter().map(|_| OnceCell::new()).collect(),
            case_files: HashMap::new(),
            root: repository_root(),
            uris: HashMap::new(),
        }
    }

    /// The most exact place that is known.
    pub fn of(&mut self, finding: &Finding, result: &CaseResult) -> Option<FileLine> {
        let (path, line) = named_line(finding, result)
            .or_else(|| self.in_tool_list(finding))
            .or_else(|| self.of_own_case(result))
            .or_else(|| Some((self.files.main.clone()?, 1)))?;
        let uri = self.uris.entry(path);
        let uri = uri.or_insert_with_key(|path| uri_of(path, &self.root));
        Some(FileLine {
            uri: uri.clone(),
            line,
        })
    }

    fn in_tool_list(&self, finding: &Finding) -> Option<(PathBuf, usize)> {
        let location = &finding.location;
        let tool = location.tool.as_ref()?;
        // Any other pointer leads into a result or into arguments.
        let within = match location.place.as_deref() {
            None | Some("tools/list") => location.pointer.as_deref().unwrap_or_default(),
            Some(_) => "",
        };
        let mut lists = self.files.tool_lists.iter().zip(&self.tool_lists);
        lists.find_map(|(path, list)| {
            let list = list.get_or_init(|| IndexedFile::of_tools(path)).as_ref()?;
            Some((path.clone(), list.line_of(tool, within)?))
        })
    }

    fn of_own_case(&mut self, result: &CaseResult) -> Option<(PathBuf, usize)> {
        let about = &result.about;
        if about.builtin {
            return None;
        }
        let file = self.case_files.entry(about.file.clone());
        let file = file.or_insert_with(|| IndexedFile::of_cases(Path::new(&about.file)));
        // The rows of a `for`, such as `shop/search[2]`, share one entry.
        let shared_id = about.id.rsplit_once('[').map_or("", |(shared, _)| shared);
        let line = file.as_ref().and_then(|file| {
            let own_line = file.line_of(&about.id, "");
            own_line.or_else(|| file.line_of(shared_id, ""))
        });
        Some((about.file.clone().into(), line.unwrap_or(1)))
    }
}

/// A step of the user's case, or an entry of the baseline. Any other place of that form is in a
/// built-in file, or is a method's name that a server chose.
fn named_line(finding: &Finding, result: &CaseResult) -> Option<(PathBuf, usize)> {
    let (file, line) = finding.location.place.as_ref()?.rsplit_once(':')?;
    let is_own_case = !result.about.builtin && file == result.about.file;
    let is_baseline = baseline::is_of_stale_entry(finding);
    (is_own_case || is_baseline).then_some((file.into(), line.parse().ok()?))
}

/// Code scanning counts paths from the top of the checkout, wherever the run was started.
fn repository_root() -> PathBuf {
    let here = resolved(Path::new("."));
    let top = here.ancestors().find(|folder| folder.join(".git").exists());
    top.unwrap_or(&here).to_owned()
}

/// Also for a file that is not there, as long as its folder is.
fn resolved(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let by_folder = || {
        Some(
            absolute
                .parent()?
                .canonicalize()
                .ok()?
                .join(path.file_name()?),
        )
    };
    let real = by_folder().or_else(|| absolute.canonicalize().ok());
    real.unwrap_or(absolute)
}

fn uri_of(path: &Path, root: &Path) -> String {
    let path = resolved(path);
    if let Ok(inner) = path.strip_prefix(root) {
        return utf8_percent_encode(&with_slashes(inner), ESCAPED_IN_PATH).to_string();
    }
    let whole = with_slashes(&path);
    let whole = utf8_percent_encode(whole.trim_start_matches('/'), ESCAPED_IN_ABSOLUTE_PATH);
    format!("file:///{whole}")
}

fn with_slashes(path: &Path) -> String {
    let text = path.to_string_lossy();
    text.trim_start_matches(VERBATIM_PREFIX)
        .replace(MAIN_SEPARATOR, "/")
}
