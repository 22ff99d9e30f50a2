//! The tests written in Rust that a case can name with `check:`.
//!
//! A variant's name in a case file is in kebab case: `UnknownMethod` is `check: unknown-method`.
//! Only the names and parameters are here. `judge` and `drive` match on them, so a new one
//! does not compile until it has a function.

use super::parameter::{Takes, optional, required};
use super::parts::Each;
use crate::base::error::Result;
use crate::base::files::Field;
use crate::base::json::Json;
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

/// A check, and the parameters that the case gives it under `with`.
pub(crate) struct Named<C> {
    pub check: C,
    pub with: Json,
}

impl<C: Copy> Named<C> {
    /// `choices` are the checks that can stand here.
    pub(super) fn read(
        name: &Field<'_>,
        with: Option<&Field<'_>>,
        choices: &[(&str, C)],
    ) -> Result<Self> {
        Ok(Self {
            check: name.choice("check", choices)?,
            with: with.map_or(Json::Null, |with| with.value.clone()),
        })
    }
}

/// For a mapping that has no `check`.
pub(super) fn refuse_with(with: Option<&Field<'_>>) -> Result<()> {
    match with {
        Some(with) => Err(with.error("`with` goes with `check`")),
        None => Ok(()),
    }
}

/// A check that is the whole body of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Check {
    Watch(WatchCheck),
    Probe(ProbeCheck),
    Through(ThroughCheck),
    Sent(SentCheck),
}

/// Judges all the traffic of a revision, and sends nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WatchCheck {
    Message(MessageCheck),
    Result(ResultCheck),
    Content(ContentCheck),
    Client(ClientTrafficCheck),
}

/// Sends requests of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProbeCheck {
    Protocol(ProtocolCheck),
    List(ListCheck),
    Generated(GeneratedCheck),
    Client(ClientConnectionCheck),
    Auth(AuthCheck),
}

impl Check {
    /// Every check, by its name in a case file.
    pub fn by_name() -> Vec<(&'static str, Self)> {
        [
            by_name(|check| Self::Watch(WatchCheck::Message(check))),
            by_name(|check| Self::Watch(WatchCheck::Result(check))),
            by_name(|check| Self::Watch(WatchCheck::Content(check))),
            by_name(|check| Self::Watch(WatchCheck::Client(check))),
            by_name(|check| Self::Probe(ProbeCheck::Protocol(check))),
            by_name(|check| Self::Probe(ProbeCheck::List(check))),
            by_name(|check| Self::Probe(ProbeCheck::Generated(check))),
            by_name(|check| Self::Probe(ProbeCheck::Client(check))),
            by_name(|check| Self::Probe(ProbeCheck::Auth(check))),
            by_name(Self::Through),
            by_name(Self::Sent),
        ]
        .concat()
    }

    /// What it takes under `with`.
    pub(super) fn takes(self) -> Takes {
        match self {
            Self::Watch(WatchCheck::Client(ClientTrafficCheck::OnePage)) => ONE_PAGE,
            Self::Probe(ProbeCheck::Auth(AuthCheck::Documents)) => AUTH_DOCUMENTS,
            _ => Takes::NOTHING,
        }
    }
}

impl PartCheck {
    /// Every check, by its name in a case file.
    pub fn by_name() -> Vec<(&'static str, Self)> {
        by_name(|check| check)
    }

    /// What it takes under `with`.
    pub(super) fn takes(self) -> Takes {
        match self {
            Self::NoReferences => NO_REFERENCES,
            Self::NoKeywords => NO_KEYWORDS,
            Self::ParameterNames => PARAMETER_NAMES,
            Self::SchemaSize => SCHEMA_SIZE,
            Self::FormatsHold => FORMATS_HOLD,
            Self::ResultSize => RESULT_SIZE,
            Self::DistinctRewrittenNames => NAME_REWRITES,
            _ => Takes::NOTHING,
        }
    }

    /// Whether it has anything to say of such parts.
    pub(super) fn can_judge(self, each: Each) -> bool {
        match self {
            Self::UniqueNames | Self::DistinctSchemaIds | Self::DistinctRewrittenNames => true,
            Self::NoReferences
            | Self::DefinitionsUsed
            | Self::ReadsAsDraft07
            | Self::AllTyped
            | Self::SchemaSize
            | Self::DefaultsValid
            | Self::RequiredAreAllowed
            | Self::MapsHaveRoom
            | Self::ObjectsCanBeClosed => each.is_in_schema() && !each.is_property(),
            Self::NoKeywords
            | Self::ParameterNames
            | Self::AllRequired
            | Self::ClosedRequiresAll
            | Self::RequiredAreDeclared => each.is_in_schema(),
            Self::PropertyIsObject => each.is_property(),
            Self::ExactAsDoubles
            | Self::JsonTextIsObject
            | Self::JsonNumbersArePlain
            | Self::OnlyText
            | Self::ResultSize
            | Self::FormatsHold
            | Self::RmcpReadsResult => each == Each::Result,
            Self::RmcpReadsTool | Self::DescribedOnce => each == Each::Tool,
            _ => !each.is_whole_list(),
        }
    }
}

const ONE_PAGE: Takes = Takes::Mapping(&[
    optional("long", Takes::Count),
    optional("late", Takes::Count),
]);
const DOCUMENT_RULE: Takes = Takes::Mapping(&[
    required("must", Takes::Schema),
    required("message", Takes::Text),
]);
const AUTH_DOCUMENTS: Takes = Takes::SomeOf(&[
    optional("challenge", DOCUMENT_RULE),
    optional("resource_metadata", DOCUMENT_RULE),
    optional("server_metadata", DOCUMENT_RULE),
]);
const NO_REFERENCES: Takes = Takes::Mapping(&[optional("cyclic", Takes::Flag)]);
const NO_KEYWORDS: Takes = Takes::SomeOf(&[
    optional("anywhere", Takes::Keywords),
    optional("nested", Takes::Keywords),
]);
const PARAMETER_NAMES: Takes = Takes::Mapping(&[
    required("longest", Takes::Count),
    required("also", Takes::Text),
]);
const SIZE_MEASURES: [&str; 5] = ["levels", "properties", "enum values", "characters", "bytes"];
const SCHEMA_SIZE: Takes = Takes::Named(&Takes::Mapping(&[
    required("of", Takes::Choice(&SIZE_MEASURES)),
    required("most", Takes::Count),
    optional("keywords", Takes::Keywords),
]));
const RESULT_SIZE: Takes = Takes::Named(&Takes::Mapping(&[
    required("of", Takes::Choice(&["characters", "bytes", "lines"])),
    required("most", Takes::Count),
]));
const NAME_REWRITES: Takes = Takes::Named(&Takes::Mapping(&[
    required("keeps", Takes::Text),
    required("writes", Takes::Text),
    required("stays", Takes::Choice(&["first", "last", "last-sorted"])),
]));
const FORMATS_HOLD: Takes = Takes::SomeOf(&[
    optional("standard", Takes::Texts),
    optional("as", Takes::Named(&Takes::Schema)),
]);

/// Each variant of `C` with its name, after `wrap` has made a `T` of it.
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
    RequiredAreDeclared,
    RequiredAreAllowed,
    PropertyIsObject,
    DistinctRewrittenNames,
    AllTyped,
    SchemaSize,
    DefaultsValid,
    MapsHaveRoom,
    ObjectsCanBeClosed,
    ClosedRequiresAll,
    DescribedOnce,
    ExactAsDoubles,
    JsonTextIsObject,
    JsonNumbersArePlain,
    OnlyText,
    ResultSize,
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
    TaskStates,
    HttpContentType,
    HttpNotification,
    HttpGet,
    HttpSessionId,
    HttpNoSessions,
    HttpStreams,
    HttpOneStream,
    HttpEventIds,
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

/// Judges the content of every result of a tool, a resource or a prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ContentCheck {
    MediaTypes,
    ResultSize,
}

/// Looks in the traffic for what the specification allows but some client cannot take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ClientTrafficCheck {
    OnePage,
    NoLateTools,
    ErrorStructureValid,
    ErrorsSaySo,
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
    MalformedParams,
    OptionalMeta,
    HiddenRevision,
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
    TaskList,
    UnknownTask,
    EndedTask,
    Listen,
    HttpOrigin,
    HttpSessionRequired,
    HttpSessionEnd,
    HttpSecondSession,
    HttpResume,
    HttpPreflight,
    HttpVersionHeader,
    HttpRequestHeaders,
    HttpEncodedName,
    HttpOldTraffic,
    HttpMediaTypes,
    RequestInPieces,
    TemplateDecoding,
    VersionNegotiation,
    MalformedInput,
    Shutdown,
    FirstRequest,
    GuardedCall,
    ToolsList,
}

/// Tests how a protected server takes tokens, or how its authorization server hands them out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", prefix = "auth-")]
pub(crate) enum AuthCheck {
    NoToken,
    SessionWithoutToken,
    MadeUpToken,
    MalformedToken,
    ExpiredToken,
    Audience,
    TokenInQuery,
    InsufficientScope,
    Challenge,
    ResourceMetadata,
    Resource,
    ServerMetadata,
    Issuer,
    HttpsEndpoints,
    /// Holds the challenge or some metadata against a JSON Schema.
    Documents,
    Pkce,
    CodeReuse,
    UnregisteredRedirect,
    HttpsRedirect,
    RefreshRotation,
    TokenLifetime,
    IssParameter,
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
    CallsOnEveryRevision,
    PayloadEscaping,
    PayloadCharacters,
    PayloadUnchanged,
    PayloadAccepted,
    PayloadSurvived,
    ForbiddenArguments,
    OptionalParameters,
    DeclaredValues,
    UndeclaredLimits,
    NoMatches,
    RemovedItems,
    PartialUpdates,
    Pages,
    Filters,
    ReadOnlyHint,
    IdempotentHint,
    OverlappingCalls,
    CancelledCall,
}

/// Reports one side of what a real client did under `--through`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", prefix = "through-")]
pub(crate) enum ThroughCheck {
    Server,
    Tools,
    Definitions,
    Calls,
    Arguments,
    Results,
}

/// Connects in the way that some client does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum ClientConnectionCheck {
    SpeaksInitialize,
    RmcpConnects,
}

/// Holds every message that a client or a proxy sends to its upstream against the specification.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", prefix = "sent-")]
pub(crate) enum SentCheck {
    Messages,
    Params,
    Ids,
    Handshake,
    Meta,
    Capabilities,
    Cursors,
    Cancellations,
    Responses,
    HttpHeaders,
    HttpMirrors,
    HttpSession,
    HttpSessionEnd,
    HttpRetry,
}
