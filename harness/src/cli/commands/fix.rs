//! `mcp-conform fix`.

use crate::base::error::Result;
use crate::base::limits::{MESSAGE_BYTES, VALUES};
use crate::base::order::Order as _;
use crate::base::text;
use crate::cli::args::TargetArgs;
use crate::cli::output::{self, remark};
use crate::cli::target::TestTarget;
use crate::model::catalog::{Catalog, name_of};
use crate::report::Syntax;
use crate::schema::rewrite::{Room, rewrite, snapshot_bytes};
use indexmap::{IndexMap, IndexSet};
use std::path::PathBuf;
use std::process::ExitCode;

/// A schema may become this many times as large before its copies count towards `--max-values`.
const FREE_GROWTH: usize = 4;
const MOST_REASONS: usize = 50;
const MOST_TOOLS_PER_CHANGE: usize = 3;
const MOST_PLACES_PER_REASON: usize = 5;
const NAME_CHARACTERS: usize = 80;
const POINTER_CHARACTERS: usize = 200;

const EXAMPLES: &str = "\
Examples:
  mcp-conform fix -o portable.json -- node server.js
  mcp-conform fix --tools tools.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct FixArgs {
    /// Where to write it [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    target: TargetArgs,
}

/// What was rewritten, and what could not be.
#[derive(Default)]
struct RewriteSummary {
    changed_tools: IndexSet<String>,
    /// The tools that each sort of change touched.
    changes: IndexMap<String, IndexSet<String>>,
    /// Each reason to leave something as it is, with the places where it applies.
    left: IndexMap<String, Vec<String>>,
}

pub(crate) fn main(args: &FixArgs) -> Result<ExitCode> {
    let file = output::writable_file(args.output.as_deref())?;
    let mut catalog = TestTarget::from_flags(&args.target)?.catalog()?;
    let summary = rewrite_schemas(&mut catalog);
    output::write_or_print(file, &catalog.snapshot(), Syntax::Json)?;

    let tools = text::count(catalog.tools.len(), "tool");
    let mut headline = format!("rewrote {} of {tools}", summary.changed_tools.len());
    if let Some(file) = file {
        headline += &format!("; saved to {}", file.display());
    }
    remark(&headline);
    print_details(&summary);
    Ok(ExitCode::SUCCESS)
}

fn print_details(summary: &RewriteSummary) {
    for (change, tools) in &summary.changes {
        let tools = text::list(tools, MOST_TOOLS_PER_CHANGE);
        remark(&format!("  {change}: {tools}"));
    }
    for (reason, places) in summary.left.iter().take(MOST_REASONS) {
        let places = text::list(places, MOST_PLACES_PER_REASON);
        remark(&format!("left: {}\n  --> {places}", text::visible(reason)));
    }
    if summary.left.len() > MOST_REASONS {
        let more = summary.left.len() - MOST_REASONS;
        remark(&format!(
            "... and {more} more; `run --tools` on the result finds them all"
        ));
    }
}

fn rewrite_schemas(catalog: &mut Catalog) -> RewriteSummary {
    // All schemas share one limit on size, so their order decides which get to grow. A snapshot is
    // sorted by name. Using that order here means that fixing the result again changes nothing.
    catalog
        .tools
        .order_with(|left, right| left["name"].as_str().cmp(&right["name"].as_str()));
    let mut summary = RewriteSummary::default();
    let mut bytes_left = MESSAGE_BYTES.get();
    let mut values_left = VALUES.get();
    for tool in &mut catalog.tools {
        let name = text::visible(&text::clip(name_of(tool), NAME_CHARACTERS));
        for key in ["inputSchema", "outputSchema"] {
            let Some(schema) = tool.get_mut(key).filter(|schema| !schema.is_null()) else {
                continue;
            };
            let free_values = schema.size() * FREE_GROWTH;
            let room = Room {
                bytes: bytes_left,
                values: free_values.saturating_add(values_left),
            };
            let rewritten = rewrite(schema, room);
            values_left =
                values_left.saturating_sub(rewritten.schema.size().saturating_sub(free_values));
            bytes_left = bytes_left.saturating_sub(snapshot_bytes(&rewritten.schema));
            if rewritten.schema != *schema {
                summary.changed_tools.insert(name.clone());
            }
            for change in rewritten.changes {
                let tools = summary.changes.entry(change).or_default();
                tools.insert(name.clone());
            }
            for left in rewritten.left {
                let pointer = text::visible(&text::clip(&left.pointer, POINTER_CHARACTERS));
                let places = summary.left.entry(left.reason).or_default();
                places.push(format!("{name} /{key}{pointer}"));
            }
            *schema = rewritten.schema;
        }
    }
    summary
}
