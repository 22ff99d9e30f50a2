//! The options that ask for report files: one for each row of [`FORMATS`].

use super::merge::either;
use crate::report::FORMATS;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use std::collections::HashMap;
use std::path::PathBuf;

#[derive(Clone, Default)]
pub(crate) struct ReportArgs {
    /// The files to write, by the name of their format.
    paths: HashMap<&'static str, Vec<PathBuf>>,
}

impl ReportArgs {
    pub fn set(&mut self, format: &'static str, paths: Vec<PathBuf>) {
        self.paths.insert(format, paths);
    }

    pub fn paths_for(&self, format: &str) -> &[PathBuf] {
        self.paths.get(format).map_or(&[], Vec::as_slice)
    }

    /// Drops each file that `other` asks for too.
    pub fn remove_all(&mut self, other: &Self) {
        for (format, paths) in &mut self.paths {
            paths.retain(|path| !other.paths_for(format).contains(path));
        }
    }

    /// These options, with those of `fallback` for each format that they do not ask for.
    pub fn or(mut self, fallback: Self) -> Self {
        for (format, fallback_paths) in fallback.paths {
            let own_paths = self.paths.remove(format).unwrap_or_default();
            self.set(format, either(own_paths, fallback_paths));
        }
        self
    }
}

impl clap::Args for ReportArgs {
    fn augment_args(command: Command) -> Command {
        let options = FORMATS.iter().map(|format| {
            Arg::new(format.name)
                .long(format.name)
                .help(format.help)
                .value_name("FILE")
                .value_parser(value_parser!(PathBuf))
                .action(ArgAction::Append)
        });
        command.next_help_heading("Reports").args(options)
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for ReportArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut args = Self::default();
        args.update_from_arg_matches(matches)?;
        Ok(args)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        for format in FORMATS {
            if let Some(paths) = matches.get_many::<PathBuf>(format.name) {
                self.set(format.name, paths.cloned().collect());
            }
        }
        Ok(())
    }
}
