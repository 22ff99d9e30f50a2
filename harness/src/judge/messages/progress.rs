//! Progress: it rises, under the token of a request or task that is still running.

use super::fingerprint::Fingerprint;
use super::requests::Asked;
use super::streams::MessageStream;
use super::tasks::TaskHistory;
use crate::base::json::{Json, Number};
use crate::model::finding::Finding;
use crate::model::revision::Revision;
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// The most by which one stream usually lags behind another.
const USUAL_LAG: Duration = Duration::from_secs(1);
const NOT_RUNNING: &str =
    "The server reported progress under a token that no request in progress has";

/// The tokens that the client has given out.
#[derive(Default)]
pub(super) struct ProgressTokens(HashMap<Fingerprint, TokenUse>);

struct TokenUse {
    request_id: Json,
    /// The tool or the method.
    subject: String,
    stage: WorkStage,
    /// The latest value on the stream of the request, and the latest on the GET stream.
    on_own_stream: Option<Number>,
    on_standalone: Option<Number>,
}

enum WorkStage {
    Running,
    /// The request became the task with this id, which keeps the token.
    Task(Fingerprint),
    Answered(Instant),
}

impl ProgressTokens {
    pub fn note_request(&mut self, asked: &Asked) {
        let Some(token) = asked.progress_token() else {
            return;
        };
        let token_use = TokenUse {
            request_id: asked.id.clone(),
            subject: asked.tool().unwrap_or(&asked.method).to_owned(),
            stage: WorkStage::Running,
            on_own_stream: None,
            on_standalone: None,
        };
        self.0.insert(Fingerprint::of(token), token_use);
    }

    pub fn note_reply(&mut self, asked: &Asked, reply: &Json) {
        if let Some(token) = asked.progress_token()
            && let Some(token_use) = self.0.get_mut(&Fingerprint::of(token))
            && token_use.request_id == asked.id
        {
            token_use.stage = match reply["result"]["task"].get("taskId") {
                Some(id) => WorkStage::Task(Fingerprint::of(id)),
                None => WorkStage::Answered(Instant::now()),
            };
        }
    }

    pub fn judge(
        &mut self,
        params: &Json,
        stream: MessageStream<'_>,
        tasks: &TaskHistory,
        revision: Revision,
    ) -> Option<Finding> {
        let token = Fingerprint::of(params.get("progressToken")?);
        let Some(token_use) = self.0.get_mut(&token) else {
            return Some(Finding::error(NOT_RUNNING));
        };
        // On any other stream, progress that was sent before the reply may come after it.
        let is_own_stream = stream.serves(&token_use.request_id);
        let is_only_stream = matches!(stream, MessageStream::Shared);
        let subject = &token_use.subject;
        let why = match token_use.stage {
            _ if revision.is_modern() && !is_own_stream => {
                format!("The progress of {subject} came on the stream of another request")
            }
            WorkStage::Answered(_) if is_own_stream => NOT_RUNNING.to_owned(),
            // Another stream may have been held up for that long, so this is no proof.
            WorkStage::Answered(at) if at.elapsed() > USUAL_LAG => {
                let why =
                    format!("Progress of {subject} came on another stream long after the reply");
                return Some(Finding::warning(why));
            }
            WorkStage::Task(id) if is_only_stream && tasks.has_ended(id) => {
                format!("The progress of {subject} went on after its task had ended")
            }
            _ => return token_use.rise(params["progress"].as_number()?, stream),
        };
        Some(Finding::error(why))
    }
}

impl TokenUse {
    fn rise(&mut self, now: &Number, stream: MessageStream<'_>) -> Option<Finding> {
        let latest = match stream {
            MessageStream::Standalone => &mut self.on_standalone,
            _ if stream.serves(&self.request_id) => &mut self.on_own_stream,
            _ => return None,
        };
        let before = latest.replace(now.clone())?;
        if *now > before {
            return None;
        }
        let why = format!("The progress of {} did not increase", self.subject);
        Some(Finding::error(why))
    }
}
