//! The lists of tools, resources and prompts: whether they are declared, paged and stable.

use super::codes::{INVALID_PARAMS, METHOD_NOT_FOUND};
use super::made_up::UNKNOWN;
use super::probe::{Probe, Probed, Stop, skip};
use crate::base::json::{Json, json};
use crate::model::finding::{Finding, Level};
use crate::model::revision::Revision;
use crate::talk::session::{Cause, Request};
use std::collections::HashSet;

/// A list that a server may offer.
pub(super) struct ListKind {
    pub capability: &'static str,
    pub method: &'static str,
    /// The member of the result that holds the items.
    pub key: &'static str,
}

pub(super) const LISTS: [ListKind; 3] = [
    ListKind {
        capability: "tools",
        method: "tools/list",
        key: "tools",
    },
    ListKind {
        capability: "resources",
        method: "resources/list",
        key: "resources",
    },
    ListKind {
        capability: "prompts",
        method: "prompts/list",
        key: "prompts",
    },
];

pub(super) fn completion(reference: Json, argument: &Json) -> Request {
    Request::new(
        "completion/complete",
        json!({"ref": reference, "argument": {"name": argument, "value": ""}}),
    )
}

impl Probe<'_> {
    /// Every item of a list. A refusal is a finding.
    pub async fn list(&mut self, method: &str, key: &str) -> Result<Vec<Json>, Stop> {
        match self.pages(method, key).await {
            Ok(items) => Ok(items),
            Err(failure) if failure.cause == Cause::Refused => {
                self.findings
                    .push(Finding::error(failure.message).place(method));
                Ok(Vec::new())
            }
            Err(failure) => Err(failure.into()),
        }
    }

    /// The items of a list whose failure is another case's finding.
    pub async fn items(&mut self, capability: &str) -> Result<Vec<Json>, Stop> {
        if !self.session.declares(capability) {
            return Ok(Vec::new());
        }
        match self.pages(&format!("{capability}/list"), capability).await {
            Err(failure) if failure.cause == Cause::Refused => skip(failure.message),
            other => Ok(other?),
        }
    }

    pub async fn undeclared_features(&mut self) -> Probed {
        let undeclared: Vec<_> = LISTS
            .iter()
            .filter(|list| !self.session.declares(list.capability))
            .collect();
        let lacks_completions = self.session.revision() >= Revision::V2025_03_26
            && !self.session.declares("completions");
        if undeclared.is_empty() && !lacks_completions {
            return skip("the server declares every feature");
        }
        self.spare_a_fragile_server()?;
        for list in undeclared {
            let reply = self
                .session
                .request(Request::new(list.method, None).probe())
                .await?;
            // An empty list is a polite way to have nothing.
            if reply
                .result()
                .is_some_and(|result| !result[list.key].items().is_empty())
            {
                let why = format!(
                    "The server lists {} without declaring them",
                    list.capability
                );
                self.findings.push(Finding::error(why));
            }
        }
        if lacks_completions {
            let request = completion(json!({"type": "ref/prompt", "name": UNKNOWN}), &json!("a"));
            let reply = self.session.request(request.probe()).await?;
            if !reply.message.is_null() {
                let what = "`completion/complete`, which is not declared,";
                self.judge_refusal(what, &reply, METHOD_NOT_FOUND, Level::Warning);
            }
        }
        Ok(())
    }

    pub async fn invalid_cursor(&mut self) -> Probed {
        let Some(ListKind { method, key, .. }) = LISTS
            .into_iter()
            .find(|list| self.session.declares(list.capability))
        else {
            return skip("the server declares no list");
        };
        if method == "tools/list" && self.session.tools().listing.is_none() {
            return skip("`tools/list` fails with no cursor too");
        }
        let reply = self
            .look_up(Request::new(method, json!({"cursor": UNKNOWN})))
            .await?;
        if reply.code() == Some(INVALID_PARAMS) {
            return Ok(());
        }
        let first_page = self.session.request(Request::new(method, None)).await?;
        match first_page.result() {
            None => return skip(format!("`{method}` fails with no cursor too")),
            // A server that never gives a cursor has no invalid ones.
            Some(first)
                if first["nextCursor"].is_null()
                    && reply.result().is_some_and(|page| page[key] == first[key]) =>
            {
                return skip(format!("`{method}` has one page, and ignores cursors"));
            }
            Some(_) => self.judge_refusal(
                &format!("`{method}` with a made-up cursor"),
                &reply,
                INVALID_PARAMS,
                Level::Warning,
            ),
        }
        Ok(())
    }

    async fn names(&mut self, capability: &str, key: &str) -> Result<HashSet<String>, Stop> {
        let items = self.items(capability).await?;
        Ok(items.iter().map(|item| item[key].compact()).collect())
    }

    pub async fn stable_lists(&mut self) -> Probed {
        if !self.session.declares("resources") && !self.session.declares("prompts") {
            return skip("the server declares neither resources nor prompts");
        }
        for (capability, key) in [("resources", "uri"), ("prompts", "name")] {
            // A list may change over time, so only one that differs every time is blamed.
            let first = self.names(capability, key).await?;
            let second = self.names(capability, key).await?;
            if first != second && second != self.names(capability, key).await? {
                self.findings.push(Finding::error(format!(
                    "`{capability}/list` gave other {capability} each time it was asked"
                )));
            }
        }
        Ok(())
    }
}
