//! The tests written in Rust that a case can name with `check:`.
//!
//! A variant's name in a case file is in kebab case: `UnknownMethod` is `check: unknown-method`.
//! Only the names are here. `judge` and `drive` match on them, so a new one does not compile
//! until it has a function.

use crate::base::json::Json;
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

/// A check, and the parameters that the case gives it under `with`.
pub(crate) struct Named<C> {
    pub check: C,
    pub with: Json,
}

/// A check that is the whole body of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Check {
    Watch(WatchCheck),
    Probe(ProbeCheck),
}

/// Judges all the traffic of a revision, and sends nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WatchCheck {
    Message(MessageCheck),
    Result(ResultCheck),
    Client(ClientTrafficCheck),
}

/// Sends requests of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProbeCheck {
    Protocol(ProtocolCheck),
    List(ListCheck),
    Generated(GeneratedCheck),
    Client(ClientConnectionCheck),
}

impl Check {
    /// Every check, by its name in a case file.
    pub fn by_name() -> Vec<(&'static str, Self)> {
        let watches = [
            by_name(WatchCheck::Message),
            by_name(WatchCheck::Result),
            by_name(WatchCheck::Client),
        ];
        let probes = [
            by_name(ProbeCheck::Protocol),
            by_name(ProbeCheck::List),
            by_name(ProbeCheck::Generated),
            by_name(ProbeCheck::Client),
        ];
        let watches = watches
            .concat()
            .into_iter()
            .map(|(name, check)| (name, Self::Watch(check)));
        let probes = probes
            .concat()
            .into_iter()
            .map(|(name, check)| (name, Self::Probe(check)));
        watches.chain(probes).collect()
    }
}

impl PartCheck {
    /// Every check, by its name in a case file.
    pub fn by_name() -> Vec<(&'static str, Self)> {
        by_name(|check| check)
    }
}

fn by_name<C, T>(wrap: fn(C) -> T) -> Vec<(&'static str, T)>
where
    C: IntoEnumIterator + Into<&'static str> + Copy,
{
    C::iter().map(|check| (check.into(), wrap(check))).collect()
}

/// Stands inside `shape`, and judges each part of a tool list or result that the shape selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum PartCheck {
    ToolMembers,
    ValidSchemas,
    ReferencesResolve,
    UniqueNames,
    HeaderAnnotations,
    NoReferences,
    DefinitionsUsed,
    DistinctSchemaIds,
    #[strum(serialize = "reads-as-draft-07")]
    ReadsAsDraft07,
    NoKeywords,
    ParameterNames,
    AllRequired,
    AllTyped,
    SchemaSize,
    ExactAsDoubles,
    JsonTextIsObject,
    FormatsHold,
    RmcpReadsTool,
    RmcpReadsResult,
}

/// Holds every message against the specification.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum MessageCheck {
    OnlyMessages,
    Envelopes,
    MessageIds,
    NoReplyToNotification,
    Handshake,
    Discovery,
    MessageShapes,
    CallResults,
    ResultType,
    CacheHints,
    ServerInfo,
    ErrorCodes,
    BinaryContent,
    Uris,
    MetaKeys,
    Pagination,
    DeclaredCapabilities,
    ServerRequests,
    ClientInput,
    Progress,
    LogMessages,
    Subscriptions,
    ServerCancellations,
    HttpContentType,
    HttpNotification,
    HttpGet,
    HttpSessionId,
    HttpNoSessions,
    HttpStreams,
    HttpErrorStatus,
}

/// Judges every successful result of a tool call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ResultCheck {
    StructuredContentPresent,
    StructuredContentValid,
    StructuredContentObject,
    TextMatchesStructure,
    JsonInString,
}

/// Looks in the traffic for what the specification allows but some client cannot take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ClientTrafficCheck {
    OnePage,
    ErrorStructureValid,
    PlainEnvelopes,
}

/// Tests a rule of the specification that takes a conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ProtocolCheck {
    Ping,
    UnknownMethod,
    RequestIds,
    UnknownNotification,
    StrayCancellation,
    Batches,
    UnsupportedVersion,
    RequestMeta,
    InitializeRefusal,
    UnknownTool,
    UndeclaredFeatures,
    InvalidCursor,
    StableLists,
    Resources,
    UnknownResource,
    ResourceSubscription,
    Prompts,
    PromptErrors,
    Completion,
    CompletionErrors,
    LogLevels,
    Listen,
    HttpOrigin,
    HttpSessionRequired,
    HttpSessionEnd,
    HttpVersionHeader,
    HttpRequestHeaders,
    HttpEncodedName,
    HttpOldTraffic,
    VersionNegotiation,
    MalformedInput,
    Shutdown,
    ToolsList,
}

/// Tests whether the tool list holds still while the server runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", prefix = "list-")]
pub(crate) enum ListCheck {
    Stable,
    OrderStable,
    SameOnConnections,
    ChangesAnnounced,
    UnmovedByCalls,
}

/// Reports one side of the calls that `--call` makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum GeneratedCheck {
    GeneratedCallsAccepted,
    PayloadEscaping,
    PayloadCharacters,
    PayloadUnchanged,
    PayloadAccepted,
    PayloadSurvived,
    ForbiddenArguments,
}

/// Connects in the way that some client does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ClientConnectionCheck {
    SpeaksInitialize,
    RmcpConnects,
}
