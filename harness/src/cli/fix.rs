//! `mcp-conform fix`.

use super::target::TargetArgs;
use crate::base::error::Result;
use crate::base::limits::MESSAGE_BYTES;
use crate::base::{files, text};
use crate::model::catalog::{Catalog, name_of};
use crate::schema::rewrite::{rewrite, snapshot_bytes};
use indexmap::{IndexMap, IndexSet};
use std::path::PathBuf;

const MOST_REASONS: usize = 50;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  mcp-conform fix -o portable.json -- node server.js\n  mcp-conform fix --tools tools.json"
)]
pub(super) struct Args {
    /// Where to write it [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    target: TargetArgs,
}

#[derive(Default)]
struct Account {
    changed: IndexSet<String>,
    /// The tools that each sort of change touched.
    changes: IndexMap<String, IndexSet<String>>,
    /// The places where each reason applies.
    left: IndexMap<String, Vec<String>>,
}

pub(super) fn main(args: &Args) -> Result<u8> {
    let path = args
        .output
        .as_deref()
        .filter(|path| path.as_os_str() != "-");
    path.map(files::check_writable).transpose()?;
    let mut catalog = args.target.resolve()?.catalog()?;
    let account = fix(&mut catalog);
    super::write_or_print(path, &catalog.snapshot())?;
    let saved = path
        .map(|path| format!("; saved to {}", path.display()))
        .unwrap_or_default();
    super::remark(&format!(
        "rewrote {} of {}{saved}",
        account.changed.len(),
        text::count(catalog.tools.len(), "tool")
    ));
    for (change, tools) in &account.changes {
        super::remark(&format!("  {change}: {}", text::list(tools, 3)));
    }
    for (reason, places) in account.left.iter().take(MOST_REASONS) {
        super::remark(&format!(
            "left: {}\n  --> {}",
            text::visible(reason),
            text::list(places, 5)
        ));
    }
    if account.left.len() > MOST_REASONS {
        super::remark(&format!(
            "... and {} more; `mcp-conform run` on the result finds them all",
            account.left.len() - MOST_REASONS
        ));
    }
    Ok(0)
}

fn fix(catalog: &mut Catalog) -> Account {
    // The schemas share one limit on size. In a snapshot's order, a second `fix` spends it the same way.
    catalog
        .tools
        .sort_by(|left, right| left["name"].as_str().cmp(&right["name"].as_str()));
    let (mut account, mut room) = (Account::default(), MESSAGE_BYTES.get());
    for tool in &mut catalog.tools {
        let name = text::visible(&text::clip(name_of(tool), 80));
        for key in ["inputSchema", "outputSchema"] {
            let Some(schema) = tool.get_mut(key).filter(|schema| !schema.is_null()) else {
                continue;
            };
            let done = rewrite(schema, room);
            room = room.saturating_sub(snapshot_bytes(&done.schema));
            account
                .changed
                .extend((done.schema != *schema).then(|| name.clone()));
            for change in done.changes {
                account
                    .changes
                    .entry(change)
                    .or_default()
                    .insert(name.clone());
            }
            for left in done.left {
                let place = format!(
                    "{name} /{key}{}",
                    text::visible(&text::clip(&left.pointer, 200))
                );
                account.left.entry(left.reason).or_default().push(place);
            }
            *schema = done.schema;
        }
    }
    account
}
