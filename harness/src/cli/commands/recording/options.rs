//! What the two commands share: the options that shape the case, and the closing remark.

use crate::base::error::Error;
use crate::base::order::Order as _;
use crate::base::text;
use crate::case::recorded::{CaseText, Known, Naming};
use crate::cli::args::key_value;
use crate::cli::output;
use crate::report::saved::slug;
use std::path::Path;

#[derive(clap::Args)]
pub(super) struct CaseArgs {
    /// The id of the case [default: recorded/ and the name of the file]
    #[arg(long, value_name = "ID")]
    id: Option<String>,
    /// Write this folder as ${tmp}, for a replay on a server that is given ${tmp}
    #[arg(long, value_name = "DIR")]
    tmp: Option<String>,
    /// Write the text V as ${var.K}, wherever it stands. Repeatable
    #[arg(long, value_name = "K=V", value_parser = key_value)]
    var: Vec<(String, String)>,
}

impl CaseArgs {
    /// The case is named after `file`, unless `--id` names it.
    pub fn naming(&self, file: &Path, origin: String) -> Naming {
        let mut templates: Vec<(&str, String)> = Vec::new();
        if let Some(folder) = &self.tmp {
            templates.push((folder.trim_end_matches(['/', '\\']), "${tmp}".to_owned()));
        }
        for (name, value) in &self.var {
            templates.push((value, format!("${{var.{name}}}")));
        }
        // One text may hold another.
        templates.order_by(|(text, _)| std::cmp::Reverse(text.len()));
        let mut known = Known::default();
        for (text, template) in templates {
            known.add_template(text, &template);
        }
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let id = self
            .id
            .clone()
            .unwrap_or_else(|| format!("recorded/{}", slug(&stem)));
        Naming { id, origin, known }
    }
}

pub(super) fn say_written(case: &CaseText, file: Option<&Path>) {
    if let Some(file) = file {
        let steps = text::count(case.steps, "step");
        output::remark(&format!("wrote {steps} to {}", file.display()));
    }
    if case.lacks_replies {
        output::warn(&Error::input(
            "no reply at all was seen, so the case expects only that each request succeeds",
        ));
    }
    if case.unanswered > 0 {
        let requests = text::count(case.unanswered, "request");
        output::warn(&Error::input(format!(
            "no reply to {requests} was seen, so the case takes any reply there"
        )));
    }
    if !case.env.is_empty() {
        let names = case.env.join(", ");
        output::remark(&format!(
            "its secrets are placeholders, so it is skipped until you set {names}"
        ));
    }
}
