//! Finding the request that each message belongs to.

use super::call::{Call, Connection, capability_for};
use super::open::{Asker, ConnectionState, OpenRequest, Passage};
use super::overheard::{Overheard, Route, Said};
use crate::base::json::Json;
use crate::talk::record::Sender;
use std::collections::HashMap;
use std::sync::Arc;

/// How far back the first round of a request is looked for.
const MOST_CALLS_BETWEEN_ROUNDS: usize = 100;

#[derive(Default)]
pub(crate) struct Dialogue {
    /// In the order of sending.
    pub calls: Vec<Call>,
    pub connections: Vec<Connection>,
    /// The connection that is in use, by server and channel.
    current: HashMap<(String, String), usize>,
    /// One for each connection.
    states: Vec<ConnectionState>,
}

impl Dialogue {
    pub fn add(&mut self, overheard: Overheard) {
        let route = overheard.route;
        match overheard.said {
            Said::Message(message, sender) => {
                let passage = Passage {
                    connection: self.connection_for(&route, &message),
                    exchange: route.exchange,
                    sender,
                    time: overheard.time,
                };
                self.add_message(message, passage);
            }
            Said::Status(status) => self.add_status(status, &route),
            Said::Gone => {
                for call in &mut self.calls {
                    call.lost_server |= call.reply.is_none();
                }
            }
        }
    }

    /// Each `initialize` begins a connection, since a log goes on when its server is started again.
    fn connection_for(&mut self, route: &Route, message: &Json) -> usize {
        let key = (route.server.clone(), route.channel.clone());
        let is_handshake = message["method"].as_str() == Some("initialize");
        if let Some(&known) = self.current.get(&key)
            && !is_handshake
        {
            return known;
        }
        // Over HTTP the handshake comes before the session's id, and so on another channel.
        let mut earlier = self.connections.iter();
        let inherited = earlier.rfind(|earlier| earlier.label == route.server);
        self.connections.push(Connection {
            label: route.server.clone(),
            has_standing_roots: false,
            ..inherited.cloned().unwrap_or_default()
        });
        self.states.push(ConnectionState::default());
        self.current.insert(key, self.states.len() - 1);
        self.states.len() - 1
    }

    fn add_message(&mut self, message: Json, passage: Passage) {
        let Some(method) = message["method"].as_str() else {
            return self.add_reply(message, passage);
        };
        if message["id"].is_null() {
            return self.add_notification(method, &message["params"], passage);
        }
        let capability = capability_for(method);
        let is_from_server = match passage.sender {
            Some(sender) => sender == Sender::Server,
            // Either side may ping, and it matters to no case which did.
            None => capability.is_some() || method == "ping",
        };
        if is_from_server {
            self.add_question(&message, capability, passage);
        } else {
            self.add_request(message, passage);
        }
    }

    fn add_notification(&mut self, method: &str, params: &Json, passage: Passage) {
        let state = &mut self.states[passage.connection];
        match method {
            "notifications/tools/list_changed" => state.has_tool_change = true,
            "notifications/initialized" | "notifications/roots/list_changed" => {
                state.expects_roots_request = true;
            }
            "notifications/cancelled" if passage.sender != Some(Sender::Server) => {
                let cancelled = state
                    .open_calls()
                    .rfind(|(open, _)| open.id == params["requestId"]);
                if let Some((_, position)) = cancelled {
                    self.calls[position].is_cancelled = true;
                    self.calls[position].ended_at = passage.time;
                    state.open.retain(|open| open.call() != Some(position));
                }
            }
            _ => {}
        }
    }

    fn add_request(&mut self, request: Json, passage: Passage) {
        if self.is_open(&request, passage) {
            return;
        }
        let id = request["id"].clone();
        let position = match self.first_round_of(&request, passage.connection) {
            Some(position) => {
                self.calls[position].continue_with(&request["params"]);
                position
            }
            None => self.begin_call(request, passage),
        };
        self.states[passage.connection].open.push(OpenRequest {
            id,
            exchange: passage.exchange,
            asker: Asker::Client(position),
        });
    }

    /// A log may show a message once as it is sent, and again as it is received.
    fn is_open(&self, request: &Json, passage: Passage) -> bool {
        let mut open_calls = self.states[passage.connection].open_calls();
        open_calls.any(|(open, position)| {
            open.exchange == passage.exchange && *self.calls[position].request == *request
        })
    }

    fn begin_call(&mut self, request: Json, passage: Passage) -> usize {
        self.calls.push(Call {
            connection: passage.connection,
            request: Arc::new(request),
            reply: None,
            status: None,
            answers: Vec::new(),
            is_cancelled: false,
            lost_server: false,
            follows_tool_change: self.states[passage.connection].has_tool_change,
            sent_at: passage.time,
            ended_at: None,
        });
        self.calls.len() - 1
    }

    /// The call that got `input_required`, if this request is that call again.
    fn first_round_of(&self, request: &Json, connection: usize) -> Option<usize> {
        let params = &request["params"];
        params
            .get("inputResponses")
            .or(params.get("requestState"))?;
        let mut latest = (0..self.calls.len()).rev().take(MOST_CALLS_BETWEEN_ROUNDS);
        latest.find(|&position| {
            let call = &self.calls[position];
            let is_same = |key: &str| call.params()[key] == params[key];
            call.connection == connection
                && call.input_required().is_some()
                && call.request["method"] == request["method"]
                && ["name", "uri", "arguments"].into_iter().all(is_same)
        })
    }

    fn add_question(
        &mut self,
        question: &Json,
        capability: Option<&'static str>,
        passage: Passage,
    ) {
        let mut during = self.call_behind_question(passage);
        let state = &mut self.states[passage.connection];
        if capability == Some("roots") && std::mem::take(&mut state.expects_roots_request) {
            // A client's first call may well cross this request.
            during = during.filter(|&call| self.calls[call].request.compact().contains("root"));
        }
        state.open.push(OpenRequest {
            id: question["id"].clone(),
            exchange: passage.exchange,
            asker: Asker::Server { capability, during },
        });
    }

    /// The call on whose stream a question came, or else the latest that can lead to one.
    fn call_behind_question(&self, passage: Passage) -> Option<usize> {
        let askable = self.states[passage.connection]
            .open_calls()
            .filter(|(_, position)| {
                let method = self.calls[*position].method();
                matches!(
                    method,
                    "tools/call" | "prompts/get" | "resources/read" | "tasks/result"
                )
            });
        let likeliest = askable.max_by_key(|(open, _)| open.exchange == passage.exchange);
        likeliest.map(|(_, position)| position)
    }

    fn add_reply(&mut self, reply: Json, passage: Passage) {
        let open = &mut self.states[passage.connection].open;
        // Both sides count from 0 or 1, so the same id can be open in both directions.
        let candidates = (0..open.len()).filter(|&index| open[index].may_get(&reply, passage));
        let Some(index) = candidates.max_by_key(|&index| open[index].exchange == passage.exchange)
        else {
            return;
        };
        match open.remove(index).asker {
            Asker::Client(position) => self.end_call(position, reply, passage),
            Asker::Server { capability, during } => match (capability, during, reply.get("result"))
            {
                (Some(capability), Some(call), Some(answer)) => {
                    self.calls[call].answers.push((capability, answer.clone()));
                }
                (Some("roots"), None, Some(answer)) if !answer["roots"].items().is_empty() => {
                    self.connections[passage.connection].has_standing_roots = true;
                }
                _ => {}
            },
        }
    }

    fn end_call(&mut self, position: usize, reply: Json, passage: Passage) {
        let call = &mut self.calls[position];
        call.reply = Some(Arc::new(reply));
        call.ended_at = passage.time;
        let state = &mut self.states[passage.connection];
        // A server that has replied without waiting for the answer did not ask for this call.
        for open in &mut state.open {
            if let Asker::Server { during, .. } = &mut open.asker {
                during.take_if(|during| *during == position);
            }
        }
        if call.tool().is_some() {
            state.expects_roots_request = false;
        }
        self.connections[passage.connection].learn_from(call);
    }

    fn add_status(&mut self, status: u16, route: &Route) {
        let key = (route.server.clone(), route.channel.clone());
        let Some(&connection) = self.current.get(&key) else {
            return;
        };
        for (open, position) in self.states[connection].open_calls().rev() {
            if open.exchange == route.exchange {
                self.calls[position].status.get_or_insert(status);
                // Without a number, a status is that of the latest request alone.
                if route.exchange.is_none() {
                    return;
                }
            }
        }
    }
}
