//! A case file and its cases, once they have been read and checked.

use super::check::{
    Check, GeneratedCheck, ListCheck, Named, ProbeCheck, SentCheck, ThroughCheck, WatchCheck,
};
use super::drift::Drift;
use super::example::Example;
use super::parts::Each;
use super::requires::Requires;
use super::roundtrip::Roundtrip;
use super::row::Row;
use super::scenario::Scenario;
use super::shape::Shape;
use super::step::Step;
use crate::base::files::Document;
use crate::base::json::Json;
use crate::model::about::About;
use crate::model::finding::Level;
use crate::model::results::Role;
use crate::model::revision::Revision;
use std::sync::Arc;

pub(crate) struct CaseFile {
    pub document: Document,
    /// Files run in rising order, and then as they were given.
    pub order: i64,
    pub setup: Vec<Step>,
    pub cleanup: Vec<Step>,
    pub cases: Vec<Case>,
}

pub(crate) struct Case {
    pub about: Arc<About>,
    /// The pointer to it in its file.
    pub at: String,
    /// Present if it is one row of a `for`.
    pub row: Option<Row>,
    /// The level of all its findings; their own when absent.
    pub level: Option<Level>,
    /// Newest first.
    pub protocols: Vec<Revision>,
    pub requires: Requires,
    pub setup: Vec<Step>,
    pub cleanup: Vec<Step>,
    /// Whether it runs on a server process of its own.
    pub fresh: bool,
    pub examples: Vec<Example>,
    /// Present if it has an `upstream`, and so tests a client or a proxy.
    pub scenario: Option<Scenario>,
    pub body: Body,
}

pub(crate) enum Body {
    Shape(Box<Shape>),
    Steps(Vec<Step>),
    Roundtrip(Box<Roundtrip>),
    Drift(Box<Drift>),
    Check(Named<Check>),
}

impl CaseFile {
    pub fn is_builtin(&self) -> bool {
        self.cases.first().is_some_and(|case| case.about.builtin)
    }

    /// Its set-up and clean-up, with the steps inside `parallel`.
    pub fn own_steps(&self) -> impl Iterator<Item = &Step> {
        self.setup
            .iter()
            .chain(&self.cleanup)
            .flat_map(Step::with_inner)
    }

    /// Its own steps, and those of its cases.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.own_steps()
            .chain(self.cases.iter().flat_map(Case::steps))
    }

    /// One of its cases as it is written, with the values of its row if it has one.
    pub fn written<'a>(&'a self, case: &'a Case) -> Option<&'a Json> {
        match &case.row {
            Some(row) => Some(&row.written),
            None => self.document.value.pointer(&case.at),
        }
    }
}

impl Case {
    pub fn id(&self) -> &str {
        &self.about.id
    }

    /// `shop/search` names every row of a `for`, and `shop/search[2]` one of them.
    pub fn is_named(&self, name: &str) -> bool {
        self.id() == name || self.row.as_ref().is_some_and(|row| row.shared_id == name)
    }

    /// Whether it judges the traffic of the whole run, and so is decided last.
    pub fn watches(&self) -> bool {
        match &self.body {
            Body::Check(named) => matches!(named.check, Check::Watch(_)),
            Body::Shape(shape) => shape.each == Each::Result,
            _ => false,
        }
    }

    /// Whether it is a built-in shape, which judges the first list and those that differ from it.
    pub fn judges_each_list(&self) -> bool {
        self.about.builtin && matches!(self.body, Body::Shape(_)) && !self.needs_server()
    }

    /// Whether it is the built-in check that the calls of other cases leave the list as it was.
    pub fn compares_after_calls(&self) -> bool {
        let unmoved = Check::Probe(ProbeCheck::List(ListCheck::UnmovedByCalls));
        self.about.builtin && matches!(&self.body, Body::Check(named) if named.check == unmoved)
    }

    /// Whether it judges what other cases make of the tool list.
    pub fn follows_the_list(&self) -> bool {
        self.judges_each_list() || self.compares_after_calls()
    }

    /// Its check, if that is about a real client. Such a case runs after all revisions.
    pub fn through_check(&self) -> Option<ThroughCheck> {
        match &self.body {
            Body::Check(named) if let Check::Through(check) = named.check => Some(check),
            _ => None,
        }
    }

    /// Its check, if that watches what a client or a proxy sends to its upstream.
    pub fn sent_check(&self) -> Option<SentCheck> {
        match &self.body {
            Body::Check(named) if let Check::Sent(check) = named.check => Some(check),
            _ => None,
        }
    }

    pub fn role(&self) -> Role {
        if self.watches() || self.sent_check().is_some() || self.compares_after_calls() {
            return Role::Watches;
        }
        match &self.body {
            Body::Check(named) => match named.check {
                Check::Probe(ProbeCheck::Generated(
                    GeneratedCheck::PayloadEscaping
                    | GeneratedCheck::PayloadCharacters
                    | GeneratedCheck::PayloadUnchanged,
                )) => Role::ReadsBack,
                Check::Probe(ProbeCheck::Generated(GeneratedCheck::PayloadSurvived)) => {
                    Role::SeeksLosses
                }
                Check::Probe(ProbeCheck::Generated(_)) => Role::Explores,
                Check::Through(
                    ThroughCheck::Server | ThroughCheck::Tools | ThroughCheck::Definitions,
                ) => Role::Asserts,
                _ => Role::Probes,
            },
            Body::Drift(_) => Role::Compares,
            Body::Shape(_) | Body::Steps(_) | Body::Roundtrip(_) => Role::Asserts,
        }
    }

    pub fn judges_results(&self) -> bool {
        match &self.body {
            Body::Check(named) => matches!(named.check, Check::Watch(WatchCheck::Result(_))),
            _ => self.watches(),
        }
    }

    /// Whether a saved tool list is too little for it.
    pub fn needs_server(&self) -> bool {
        let body_needs_it = match &self.body {
            Body::Shape(shape) => shape.each == Each::Result,
            Body::Drift(drift) => drift.client.is_some(),
            _ => true,
        };
        body_needs_it || !self.setup.is_empty() || !self.cleanup.is_empty()
    }

    /// Set-up, body and clean-up, with the steps inside `parallel`.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        let body = match &self.body {
            Body::Steps(steps) => &steps[..],
            Body::Roundtrip(roundtrip) => &roundtrip.steps[..],
            _ => &[],
        };
        let all = self.setup.iter().chain(body).chain(&self.cleanup);
        all.flat_map(Step::with_inner)
    }
}
