//! What the steps of one scenario share.

use super::front::Front;
use super::upstream::Upstream;
use crate::base::json::Json;
use crate::case::scenario::RESPONSE;
use crate::model::finding::Finding;
use crate::model::program::Program;
use crate::model::revision::Revision;
use crate::talk::served::{Served, ServedEvent};
use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::time::Duration;

pub(crate) struct Scene {
    pub program: Program,
    /// The one that the upstream speaks.
    pub revision: Revision,
    pub upstream: Upstream,
    pub front: Rc<Front>,
    /// What a request may take, in place of `--timeout`.
    pub patience: Cell<Option<Duration>>,
    /// Why the scenario does not apply to this program, once a step has shown that.
    pub skip: RefCell<Option<String>>,
    /// Whether a driver has printed something that is no reply.
    pub has_printed_rubbish: Cell<bool>,
    /// By the key of a list, `tools` or `prompts`.
    pub(super) prefixes: RefCell<HashMap<&'static str, String>>,
    /// The arrivals that `received` steps have used up.
    taken: RefCell<HashSet<ArrivalId>>,
    /// What must never arrive, each with the finding for it.
    forbidden: RefCell<Vec<(String, Finding)>>,
}

/// The number of an entry in the log, and of a message in that entry.
type ArrivalId = (usize, usize);

/// Something that the upstream got, as `received` sees it.
pub(crate) struct Arrival {
    id: ArrivalId,
    /// Null for an HTTP request without a body.
    pub message: Json,
    /// An object. It is empty on stdio.
    pub headers: Json,
}

impl Scene {
    pub fn new(program: Program, revision: Revision, upstream: Upstream) -> Self {
        Self {
            program,
            revision,
            upstream,
            front: Rc::default(),
            patience: Cell::new(None),
            skip: RefCell::default(),
            has_printed_rubbish: Cell::new(false),
            prefixes: RefCell::default(),
            taken: RefCell::default(),
            forbidden: RefCell::default(),
        }
    }

    pub fn has_driver(&self) -> bool {
        self.program == Program::Client
    }

    /// Every name that the upstream has given in a list under `key`.
    pub fn names_given(&self, key: &str) -> HashSet<String> {
        let log = self.upstream.log();
        let items = log
            .outputs(0)
            .flat_map(|reply| reply["result"][key].items());
        let names = items.filter_map(|item| item["name"].as_str());
        names.map(str::to_owned).collect()
    }

    /// Those that `name` stands for and that no step has taken, from entry `start` of the log on.
    pub fn arrivals(&self, name: &str, start: usize) -> Vec<Arrival> {
        let mut arrivals = Vec::new();
        for (index, entry) in self.upstream.log().entries.iter().enumerate().skip(start) {
            for (position, message) in named_in(entry, name).into_iter().enumerate() {
                let head = entry.way.http.as_ref();
                arrivals.push(Arrival {
                    id: (index, position),
                    message,
                    headers: head.map_or_else(Json::object, |head| head.headers.clone()),
                });
            }
        }
        arrivals.retain(|arrival| !self.taken.borrow().contains(&arrival.id));
        arrivals
    }

    pub fn take(&self, arrival: &Arrival) {
        self.taken.borrow_mut().insert(arrival.id);
    }

    pub fn forbid(&self, name: String, finding: Finding) {
        self.forbidden.borrow_mut().push((name, finding));
    }

    /// The findings for what was forbidden and came. Ask once the program has ended.
    pub fn forbidden_arrivals(&self) -> Vec<Finding> {
        let mut forbidden = self.forbidden.take();
        forbidden.retain(|(name, _)| !self.arrivals(name, 0).is_empty());
        forbidden.into_iter().map(|(_, finding)| finding).collect()
    }
}

/// `name` is a method, `response`, or an HTTP method with or without a path.
fn named_in(entry: &Served, name: &str) -> Vec<Json> {
    match (&entry.event, &entry.way.http) {
        (ServedEvent::Opened, Some(head)) => {
            let (method, path) = name.split_once(' ').unwrap_or((name, "/mcp"));
            let fits = head.method == method && head.path == path;
            Vec::from_iter(fits.then_some(Json::Null))
        }
        (ServedEvent::HungUp(notice), _) if is_named(notice, name) => vec![notice.clone()],
        (event, _) => {
            let messages = event.inputs().iter();
            messages
                .filter(|one| is_named(one, name))
                .cloned()
                .collect()
        }
    }
}

fn is_named(message: &Json, name: &str) -> bool {
    match message.get("method") {
        Some(method) => method.as_str() == Some(name),
        None => name == RESPONSE,
    }
}
