//! `Accept` and `Content-Type` as other HTTP libraries write them.

use super::probe::{Form, Probe, Probed};
use crate::model::finding::Level;

/// A header, its value, and the level of a refusal. The specification names the types in `Accept`,
/// and says nothing of a charset.
const SPELLINGS: [(&str, &str, Level); 3] = [
    (
        "Accept",
        "text/event-stream, application/json",
        Level::Error,
    ),
    ("Accept", "application/json,text/event-stream", Level::Error),
    (
        "Content-Type",
        "application/json; charset=utf-8",
        Level::Warning,
    ),
];

impl Probe<'_> {
    pub async fn http_media_types(&mut self) -> Probed {
        let control = self.control().await?;
        for (name, value, level) in SPELLINGS {
            let respelt = control.clone().header(&name.to_lowercase(), Some(value));
            let Form { what, request } = Form::flawed(&format!("with `{name}: {value}`"), respelt);
            self.expect_result(&what, request, level).await?;
        }
        Ok(())
    }
}
