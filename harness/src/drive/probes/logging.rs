//! Log levels, and requests that give a server the chance to log where it should not.

use super::forms::with_meta;
use super::made_up::UNKNOWN;
use super::probe::{Form, Probe, Probed};
use crate::base::json::json;
use crate::model::error_codes::INVALID_PARAMS;
use crate::model::finding::Level;
use crate::talk::session::{LOG_LEVEL_KEY, Request};

fn with_all_logs(request: Request) -> Request {
    with_meta(request, LOG_LEVEL_KEY, Some("debug"))
}

impl Probe<'_> {
    pub async fn log_levels(&mut self) -> Probed {
        if self.spare_a_fragile_server().is_ok() {
            let mut forms = Vec::new();
            for request in self.at_log_level(UNKNOWN) {
                forms.push(Form::flawed("with an unknown log level", request));
            }
            self.expect_refusals(forms, INVALID_PARAMS, Level::Warning)
                .await?;
        }
        let request = self.at_log_level("info").remove(0);
        self.expect_result("The log level `info`", request, Level::Warning)
            .await?;
        if self.is_modern() {
            self.invite_stray_logs().await?;
        }
        Ok(())
    }

    /// The requests by which a client of this revision asks for log messages.
    fn at_log_level(&self, level: &str) -> Vec<Request> {
        if !self.is_modern() {
            return vec![Request::new("logging/setLevel", json!({"level": level}))];
        }
        let requests = self.plain_requests().into_iter();
        requests
            .map(|request| with_meta(request, LOG_LEVEL_KEY, Some(level)))
            .collect()
    }

    /// Sends each method with a log level and then without, beside a subscription that has one.
    /// Where the log messages go is for the watchers to judge.
    async fn invite_stray_logs(&mut self) -> Probed {
        let mut requests = self.plain_requests();
        requests.extend(self.listed_requests().await?);
        requests.extend(self.refused_requests());
        requests.retain(|request| self.unless_it_hung(&request.name()).is_ok());
        let subscription = match self.subscription() {
            Some(request) => Some(self.session.listen(with_all_logs(request)).await?),
            None => None,
        };
        let sent = self.with_and_without_logs(requests).await;
        if let Some(ticket) = subscription {
            self.end_subscription(ticket).await?;
        }
        sent
    }

    /// A request may ask any server for logs. The watchers judge those that come.
    pub async fn invite_undeclared_logs(&mut self) -> Probed {
        let mut requests = vec![self.harmless()];
        requests.extend(self.listed_contents().await?);
        requests.extend(self.refused_requests());
        requests.retain(|request| self.unless_it_hung(&request.name()).is_ok());
        for request in requests {
            self.session.ask(with_all_logs(request)).await?;
        }
        Ok(())
    }

    async fn with_and_without_logs(&mut self, requests: Vec<Request>) -> Probed {
        // On stdio, a log message for the subscription must come while no other request asks for one.
        self.session.settle().await?;
        for request in requests {
            self.session.ask(with_all_logs(request.clone())).await?;
            self.session.ask(request).await?;
        }
        Ok(())
    }
}
