//! The options that ask for report files, shared by `run`, `diff` and `demo`.

use crate::base::error::{Error, Result};
use crate::base::files;
use crate::model::results::Report;
use crate::report;
use crate::report::junit;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

type Render<'a> = &'a dyn Fn() -> Result<String>;

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Reports")]
pub(crate) struct ReportArgs {
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Vec<PathBuf>,
    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    pub json: Vec<PathBuf>,
    /// Write Markdown, for a job summary or a pull request
    #[arg(long, value_name = "FILE")]
    pub markdown: Vec<PathBuf>,
    /// Write one self-contained HTML page
    #[arg(long, value_name = "FILE")]
    pub html: Vec<PathBuf>,
    /// Write an SVG badge
    #[arg(long, value_name = "FILE")]
    pub badge: Vec<PathBuf>,
}

impl ReportArgs {
    /// Each output must be writable, and replace neither another nor an input.
    pub fn check_paths<'a>(
        &'a self,
        also: Option<&'a Path>,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<()> {
        let real = |path: &Path| {
            path.canonicalize()
                .or_else(|_| std::path::absolute(path))
                .ok()
        };
        let mut taken: HashSet<_> = inputs.into_iter().map(real).collect();
        for path in self
            .paths()
            .chain(also)
            .filter(|path| path.as_os_str() != "-")
        {
            if (path.is_file() || !path.exists()) && !taken.insert(real(path)) {
                return Err(Error::usage(format!(
                    "{} is named twice; a report would replace an input or another report",
                    path.display()
                )));
            }
            files::check_writable(path)?;
        }
        Ok(())
    }

    fn paths(&self) -> impl Iterator<Item = &Path> {
        [
            &self.junit,
            &self.json,
            &self.markdown,
            &self.html,
            &self.badge,
        ]
        .into_iter()
        .flatten()
        .map(PathBuf::as_path)
    }

    /// Whether a report goes to stdout, where nothing else should then be printed.
    pub fn takes_stdout(&self) -> bool {
        self.paths().any(|path| path.as_os_str() == "-")
    }

    pub fn write(&self, report: &Report) -> Result<()> {
        self.write_with_json(report, || report::to_json(report))
    }

    /// One report that cannot be written does not cost the others.
    pub fn write_with_json(
        &self,
        report: &Report,
        json: impl Fn() -> crate::base::json::Json,
    ) -> Result<()> {
        let formats: [(&[PathBuf], Render<'_>); 5] = [
            (&self.junit, &|| junit::to_xml(&[report])),
            (&self.json, &|| Ok(json().pretty() + "\n")),
            (&self.markdown, &|| Ok(report::to_markdown(report))),
            (&self.html, &|| Ok(report::to_html(report))),
            (&self.badge, &|| Ok(report::to_svg(report))),
        ];
        let files = formats
            .iter()
            .flat_map(|(paths, render)| paths.iter().map(move |path| (path, render)));
        let outcomes: Vec<_> = files
            .map(|(path, render)| super::write_or_print(Some(path), &render()?))
            .collect();
        outcomes.into_iter().collect()
    }
}
