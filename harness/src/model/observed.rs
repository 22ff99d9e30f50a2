//! What was seen when a real client ran on the server's tools.

use super::claim::Effect;
use super::grid::Standing;
use strum::IntoStaticStr;

#[derive(Clone, Debug)]
pub(crate) struct ClientRun {
    pub client: String,
    pub title: String,
    pub version: Option<String>,
    pub reach: Reach,
    /// One for each listed name. It is empty unless the client took the list.
    pub tools: Vec<ToolSeen>,
}

/// How far a client came.
#[derive(Clone, Debug, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Reach {
    Ran,
    /// It offers no tool of this server, though it works with a plain one.
    ServerLost(ServerLoss),
    NotRun(Obstacle),
}

#[derive(Clone, Debug)]
pub(crate) struct ServerLoss {
    pub cause: LossCause,
    /// The end of what the client printed.
    pub output: String,
}

#[derive(Clone, Debug)]
pub(crate) enum LossCause {
    /// Each of these tools is enough. With `may_be_more`, the search stopped before its end.
    Tools {
        culprits: Vec<Culprit>,
        may_be_more: bool,
    },
    /// No single tool was found to do it.
    WholeList,
    /// The client speaks none of the server's revisions.
    Revision,
}

#[derive(Clone, Debug)]
pub(crate) struct Culprit {
    pub tool: String,
    /// What the client printed when it was given this tool and a plain one.
    pub output: String,
}

/// Why nothing could be learnt of a client.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    pub kind: &'static str,
    /// Follows the client's name.
    pub problem: String,
    pub fix: Option<String>,
    pub output: String,
}

#[derive(Clone, Debug)]
pub(crate) struct ToolSeen {
    pub tool: String,
    pub offering: Offering,
    pub calls: Vec<CallSeen>,
    /// Why some of its calls were not made.
    pub untested: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Offering {
    Offered {
        /// As the model has to write it.
        name: String,
        notation: Notation,
        changes: Vec<Deviation>,
    },
    Absent(Deviation),
    /// The tool itself asks to be kept from the model.
    Withheld,
}

/// How the model is told of a tool's parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Notation {
    JsonSchema,
    Typescript,
}

#[derive(Clone, Debug)]
pub(crate) struct CallSeen {
    /// Whether the result is one that the real server gave.
    pub replayed: bool,
    pub arguments: Judged<ArgumentFate>,
    pub result: Judged<ResultFate>,
}

#[derive(Clone, Debug)]
pub(crate) struct Judged<Fate> {
    pub fate: Fate,
    /// All that went wrong.
    pub deviations: Vec<Deviation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ArgumentFate {
    Intact,
    Changed,
    /// The call never came to the server.
    Refused,
    /// It came to another tool.
    Misrouted,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ResultFate {
    NotSeen,
    Intact,
    /// One part came and another did not, such as the text without the structure.
    Partial,
    Changed,
    Empty,
    Cut,
    /// The model got an error in its place, or the client stopped.
    Error,
}

/// One way in which what arrived differs from what was sent.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Deviation {
    pub kind: &'static str,
    /// Names neither the client nor the tool.
    pub message: String,
    /// Into the tool's definition, the arguments or the result.
    pub pointer: Option<String>,
    pub details: Vec<(&'static str, String)>,
}

impl Deviation {
    pub fn new(kind: &'static str, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            pointer: None,
            details: Vec::new(),
        }
    }

    pub fn at(mut self, pointer: impl Into<String>) -> Self {
        self.pointer = Some(pointer.into());
        self
    }

    /// An empty text is left out.
    pub fn detail(mut self, label: &'static str, text: impl Into<String>) -> Self {
        let text = text.into();
        if !text.is_empty() {
            self.details.push((label, text));
        }
        self
    }
}

impl<Fate> Judged<Fate> {
    pub fn plainly(fate: Fate) -> Self {
        Self {
            fate,
            deviations: Vec::new(),
        }
    }

    pub fn because(fate: Fate, deviation: Deviation) -> Self {
        Self {
            fate,
            deviations: vec![deviation],
        }
    }
}

impl CallSeen {
    pub fn reached_tool(&self) -> bool {
        matches!(
            self.arguments.fate,
            ArgumentFate::Intact | ArgumentFate::Changed
        )
    }

    pub fn deviations(&self) -> impl Iterator<Item = &Deviation> {
        let of_arguments = self.arguments.deviations.iter();
        of_arguments.chain(&self.result.deviations)
    }

    fn effect(&self) -> Option<Effect> {
        if !self.reached_tool() || self.result.fate == ResultFate::Error {
            Some(Effect::Call)
        } else if self.deviations().next().is_some() {
            Some(Effect::Silent)
        } else {
            None
        }
    }
}

impl ToolSeen {
    /// The worst that happened to it.
    pub fn effect(&self) -> Option<Effect> {
        let of_offer = match &self.offering {
            Offering::Absent(_) => Some(Effect::Tool),
            Offering::Offered { changes, .. } if !changes.is_empty() => Some(Effect::Silent),
            Offering::Offered { .. } | Offering::Withheld => None,
        };
        let of_calls = self.calls.iter().filter_map(CallSeen::effect).max();
        of_offer.max(of_calls)
    }

    pub fn standing(&self) -> Standing {
        match self.effect() {
            Some(effect) if effect > Effect::Silent => Standing::Broken,
            _ if self.untested.is_some() => Standing::NotJudged,
            Some(_) => Standing::Degraded,
            None => Standing::Works,
        }
    }
}

impl ClientRun {
    /// "codex 0.177.3".
    pub fn label(&self) -> String {
        match &self.version {
            Some(version) => format!("{} {version}", self.client),
            None => self.client.clone(),
        }
    }

    /// The worst that happened in it.
    pub fn effect(&self) -> Option<Effect> {
        match self.reach {
            Reach::ServerLost(_) => Some(Effect::Server),
            _ => self.tools.iter().filter_map(ToolSeen::effect).max(),
        }
    }
}
