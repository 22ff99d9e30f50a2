//! Running a case on its own examples, with the scripted server inside this process.

use super::plan::Plan;
use super::start::{Subject, run};
use crate::base::error::{Error, Result};
use crate::base::runtime::{block_on, with_room};
use crate::base::text;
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
use crate::talk::oauth::SignInOptions;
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
        errors.extend(with_room(|| block_on(check(file)))?);
    }
    let cases = files.iter().flat_map(|file| &file.cases);
    Ok((cases.map(|case| case.examples.len()).sum(), errors))
}

async fn check(file: &CaseFile) -> Vec<Error> {
    let mut errors = Vec::new();
    for (case_index, case) in file.cases.iter().enumerate() {
        for (example_index, example) in case.examples.iter().enumerate() {
            let problem = match run_example(file, case_index, example_index).await {
                Ok(mut result) => {
                    // An example may be there to show what a shape leaves alone.
                    if matches!(case.body, Body::Shape(_)) {
                        result.findings.retain(|finding| !finding.is_doubt());
                    }
                    disagreement(example, &result)
                }
                Err(error) => Some(error.to_string()),
            };
            if let Some(problem) = problem {
                errors.push(
                    file.document
                        .error(&example.at, format!("{} {problem}", case.id())),
                );
            }
        }
    }
    errors
}

fn disagreement(example: &Example, result: &CaseResult) -> Option<String> {
    let status = result.status();
    let mut said: Vec<&str> = result
        .findings
        .iter()
        .map(|finding| finding.message.as_str())
        .collect();
    if let Some(skip) = &result.skip {
        said.push(&skip.reason);
    }
    let due = if example.passes && status != Status::Passed {
        "pass".to_owned()
    } else if !example.passes && !is_broken(result) {
        "fail".to_owned()
    } else if let Some(wanted) = &example.finds
        && !said.iter().any(|message| message.contains(wanted))
    {
        format!("find \"{wanted}\"")
    } else {
        return None;
    };
    let mut problem = format!("must {due} on this example, but it {}", status.as_str());
    if !said.is_empty() {
        problem += &format!(": {}", text::visible(&said.join("; ")));
    }
    Some(problem)
}

/// A doubt is a warning too, but shows no fault of the server.
fn is_broken(result: &CaseResult) -> bool {
    matches!(result.status(), Status::Failed | Status::Warned)
        && result.findings.iter().any(|finding| !finding.is_doubt())
}

async fn run_example(
    file: &CaseFile,
    case_index: usize,
    example_index: usize,
) -> Result<CaseResult> {
    let mut file = case::only(file, case_index)?;
    let mut case = file.cases.remove(0);
    let example = case.examples.swap_remove(example_index);
    let required = case.requires.transports.first().copied();
    let transport = example.transport.or(required).unwrap_or(Transport::Stdio);
    let script = Script::parse(&example.script.compact())
        .map_err(|problem| Error::input(format!("has a bad example: {problem}")))?;
    let mut serving = JoinSet::new();
    let mut endpoint = scripted(script, transport, &mut serving).await?;
    if let Endpoint::Http(endpoint) = &mut endpoint {
        endpoint.headers.clone_from(&example.headers);
        if example.signs_in {
            endpoint.sign_in_with(SignInOptions::default(), None, TIMEOUT);
        }
    }
    let subject = Subject::Live(endpoint);
    let tmp =
        tempfile::tempdir().map_err(|error| Error::cannot("make a temporary folder", error))?;
    let settings = Settings {
        protocols: protocols_for(&example, &case),
        variables: example.variables,
        calls: example.calls,
        timeout: TIMEOUT,
        start_timeout: TIMEOUT,
        ..Settings::new(tmp.path().to_owned())
    };
    let id = case.id().to_owned();
    if !example.steps.is_empty() {
        file.cases.push(leading_case(&case, example.steps));
    }
    file.cases.push(case);
    let plan = Arc::new(Plan {
        files: vec![file],
        ..Plan::default()
    });
    let mut report = run(&plan, &subject, &settings, &Interrupt::never(), || {}).await;
    // A server that never started leaves one result, which says so.
    let position = report
        .results
        .iter()
        .position(|result| result.about.id == id);
    Ok(report.results.swap_remove(position.unwrap_or(0)))
}

fn protocols_for(example: &Example, case: &Case) -> Protocols {
    if !example.protocols.is_empty() {
        let mut wanted = Revision::ALL.to_vec();
        wanted.retain(|revision| example.protocols.contains(revision));
        return Protocols::Exactly(wanted);
    }
    match case.protocols.first() {
        // The default revisions never reach a case that is only for older ones.
        Some(newest) if *newest < Revision::NEWEST_LEGACY => Protocols::Exactly(vec![*newest]),
        _ => Protocols::Newest,
    }
}

/// The example's own steps, whose result does not count.
fn leading_case(case: &Case, steps: Vec<case::Step>) -> Case {
    Case {
        about: Arc::new(About {
            builtin: case.about.builtin,
            ..About::default()
        }),
        at: String::new(),
        row: None,
        level: None,
        protocols: case.protocols.clone(),
        requires: Requires::default(),
        setup: Vec::new(),
        cleanup: Vec::new(),
        fresh: false,
        examples: Vec::new(),
        scenario: None,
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
