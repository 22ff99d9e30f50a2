//! Running a case on its own examples, with the scripted server inside this process.

use super::{Plan, Subject};
use crate::base::error::{Error, Result};
use crate::case;
use crate::case::{Body, Case, CaseFile, Example, Requires};
use crate::drive::{Protocols, Settings};
use crate::faulty;
use crate::faulty::Script;
use crate::model::about::About;

use crate::base::interrupt::Interrupt;
use crate::model::results::{CaseResult, Status};
use crate::model::revision::Revision;
use crate::model::transport::Transport;
use crate::talk::wire::{Endpoint, HttpEndpoint};
use std::sync::Arc;
use std::time::Duration;
use tokio::task::JoinSet;

/// A scripted server answers at once or never.
const TIMEOUT: Duration = Duration::from_secs(5);

/// Runs every example, and returns how many there were and what went wrong.
pub(crate) fn check_all(files: &[CaseFile]) -> Result<(usize, Vec<Error>)> {
    let mut errors = Vec::new();
    for file in files {
        errors.extend(crate::base::runtime::block_on(check(file))?);
    }
    Ok((
        files
            .iter()
            .flat_map(|file| &file.cases)
            .map(|case| case.examples.len())
            .sum(),
        errors,
    ))
}

async fn check(file: &CaseFile) -> Vec<Error> {
    let mut errors = Vec::new();
    for (case_index, case) in file.cases.iter().enumerate() {
        for (example_index, example) in case.examples.iter().enumerate() {
            let problem = match run_example(file, case_index, example_index).await {
                Ok(result) => disagreement(example, &result),
                Err(error) => Some(error.to_string()),
            };
            errors.extend(problem.map(|problem| {
                file.document
                    .error(&example.at, format!("{} {problem}", case.id()))
            }));
        }
    }
    errors
}

fn disagreement(example: &Example, result: &CaseResult) -> Option<String> {
    let status = result.status();
    let said: Vec<&str> = result
        .findings
        .iter()
        .map(|finding| finding.message.as_str())
        .chain(result.skip.as_ref().map(|skip| skip.reason.as_str()))
        .collect();
    let outcome = format!(
        "it {}{}{}",
        status.as_str(),
        if said.is_empty() { "" } else { ": " },
        crate::base::text::visible(&said.join("; "))
    );
    match &example.finds {
        _ if example.passes && status != Status::Passed => {
            Some(format!("must pass on this example, but {outcome}"))
        }
        _ if !example.passes && !matches!(status, Status::Failed | Status::Warned) => {
            Some(format!("must fail on this example, but {outcome}"))
        }
        Some(wanted) if !said.iter().any(|message| message.contains(wanted)) => Some(format!(
            "must find \"{wanted}\" on this example, but {outcome}"
        )),
        _ => None,
    }
}

async fn run_example(
    file: &CaseFile,
    case_index: usize,
    example_index: usize,
) -> Result<CaseResult> {
    let mut file = case::only(file, case_index)?;
    let mut case = file.cases.remove(0);
    let mut example = case.examples.swap_remove(example_index);
    let transport = example
        .transport
        .or(case.requires.transports.first().copied())
        .unwrap_or(Transport::Stdio);
    let script = Script::parse(&example.script.compact())
        .map_err(|problem| Error::input(format!("has a bad example: {problem}")))?;
    let mut serving = JoinSet::new();
    let endpoint = scripted(script, transport, &mut serving).await?;
    let tmp =
        tempfile::tempdir().map_err(|error| Error::cannot("make a temporary folder", error))?;
    // The default revisions never reach a case that is only for older ones.
    let older = case
        .protocols
        .first()
        .copied()
        .filter(|newest| *newest < Revision::NEWEST_LEGACY);
    let settings = Settings {
        protocols: example
            .protocol
            .or(older)
            .map_or(Protocols::Newest, |revision| {
                Protocols::Exactly(vec![revision])
            }),
        variables: example.variables,
        calls: example.calls,
        timeout: TIMEOUT,
        start_timeout: TIMEOUT,
        ..Settings::new(tmp.path().to_owned())
    };
    let id = case.id().to_owned();
    file.cases.extend(
        (!example.steps.is_empty())
            .then(|| leading_case(&case, std::mem::take(&mut example.steps))),
    );
    file.cases.push(case);
    let plan = Arc::new(Plan {
        files: vec![file],
        left_out: Vec::new(),
        borrowed: 0,
    });
    let mut report = super::run(
        &plan,
        &Subject::Live(endpoint),
        &settings,
        &Interrupt::never(),
        || {},
    )
    .await;
    let position = report
        .results
        .iter()
        .position(|result| result.about.id == id)
        .unwrap_or(0);
    Ok(report.results.swap_remove(position))
}

/// The example's own steps, whose result does not count.
fn leading_case(case: &Case, steps: Vec<case::Step>) -> Case {
    Case {
        about: Arc::new(About {
            builtin: case.about.builtin,
            ..About::default()
        }),
        at: String::new(),
        level: None,
        protocols: case.protocols.clone(),
        requires: Requires::default(),
        setup: Vec::new(),
        cleanup: Vec::new(),
        fresh: false,
        examples: Vec::new(),
        body: Body::Steps(steps),
    }
}

/// The scripted server, which over HTTP lives as long as `serving`.
pub(crate) async fn scripted(
    script: Script,
    transport: Transport,
    serving: &mut JoinSet<()>,
) -> Result<Endpoint> {
    if transport == Transport::Stdio {
        return Ok(Endpoint::InProcess(Arc::new(move |input, output| {
            Box::pin(faulty::serve(script.clone(), input, output))
        })));
    }
    let cannot = |error: std::io::Error| Error::cannot("listen on loopback", error);
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0")
        .await
        .map_err(cannot)?;
    let path = if transport == Transport::Sse {
        "sse"
    } else {
        "mcp"
    };
    let url = format!("http://{}/{path}", listener.local_addr().map_err(cannot)?);
    serving.spawn(faulty::serve_http(script, listener));
    HttpEndpoint::new(&url, Vec::new())
        .map(|endpoint| Endpoint::Http(Box::new(endpoint)))
        .map_err(Error::internal)
}
