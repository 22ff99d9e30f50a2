//! The faults that a script can switch on by name, as in `faults: [ignores-ping]`.
//!
//! To add one, give it a variant here, and ask `script.has(..)` where it bites. Users read its doc
//! comment in the list of faults.

use super::auth_faults::AuthFault;
use strum::{EnumIter, EnumMessage, EnumString, IntoEnumIterator, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, EnumMessage, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum NamedFault {
    // Start-up and versions
    /// prints a line of plain text before it reads anything
    BannerOnStdout,
    /// does not answer server/discover, and exits
    DiesOnDiscover,
    /// ignores server/discover
    SilentOnDiscover,
    /// accepts whatever protocol version it is asked for
    AgreesToAnyVersion,
    /// accepts any protocol version that is later than its own
    AgreesToLaterVersions,
    /// accepts a protocol version that is no date
    ChecksDatesOnly,
    /// accepts a protocol version that only starts with its own
    ChecksStartOfVersion,
    /// accepts 2025-11-25 in the _meta of a request
    AgreesToOlderRevision,
    /// accepts null for the clientCapabilities of a request
    TakesNullCapabilities,
    /// accepts a string for the clientCapabilities of a request
    TakesTextCapabilities,
    /// in 2026-07-28, checks the _meta and the headers of server/discover alone
    ChecksDiscoverOnly,
    /// serves a 2026-07-28 resources/read whatever its _meta
    ReadsNeedNoMeta,
    /// serves a 2026-07-28 tools/call whatever its _meta
    CallsNeedNoMeta,
    /// serves a 2026-07-28 call of a listed tool whatever its _meta
    TrustsListedCalls,
    /// serves a 2026-07-28 read under a template whatever its _meta
    TemplatesNeedNoMeta,
    /// in 2026-07-28, gives an internal error for a read with no _meta
    BareReadsBreak,
    /// opens a subscription whose _meta names no version
    SubscriptionsNeedNoVersion,
    /// lists the version that it refuses as supported
    SupportsWhatItRefuses,
    /// serves a 2026-07-28 completion/complete whatever its _meta
    CompletionsNeedNoMeta,
    /// serves a 2026-07-28 request with a cursor whatever its _meta
    LaterPagesNeedNoMeta,
    /// serves a 2026-07-28 list request that has no params
    BareListsNeedNoMeta,
    /// refuses a 2026-07-28 resources/read without the optional clientInfo
    ReadsNeedClientInfo,
    /// refuses a second initialize on one connection, which is no fault
    RefusesSecondInitialize,
    /// serves 2026-07-28 requests that lack the required _meta fields
    NeedsNoMeta,
    /// refuses 2026-07-28 requests without the optional clientInfo
    NeedsClientInfo,
    /// refuses initialize without naming the versions it speaks
    UnhelpfulInitializeError,
    /// keeps running after its input is closed
    IgnoresEndOfInput,
    /// exits with status 1 when its input is closed
    CrashesAtEndOfInput,
    /// exits when a request that is not in progress is cancelled
    DiesOnCancellation,
    /// exits on a notification that it does not know
    DiesOnNotification,
    /// exits on a notification whose method does not start with notifications/
    NeedsIdOutsideNotifications,
    /// does not answer ping
    IgnoresPing,
    /// gives `ping` no error in 2026-07-28, which has removed it
    IgnoresRemovedPing,
    /// does not answer resources/unsubscribe
    IgnoresUnsubscribe,
    /// exits on input that is not JSON
    DiesOnGarbage,
    /// exits on JSON that is neither an object nor an array
    DiesOnNull,
    /// exits on a tools/call that names no tool
    DiesWithoutName,
    /// refuses a list request whose _meta has a progress token
    RefusesUnknownMeta,
    /// refuses server/discover as unknown, although it serves 2026-07-28
    HidesDiscover,
    /// on stdio, refuses 2026-07-28 requests until it has seen server/discover
    NeedsDiscoverFirst,
    /// refuses a client that declares a capability
    RefusesCapabilities,
    /// in 2026-07-28, asks for roots in every prompt once a request has declared them
    RemembersCapabilities,
    /// accepts 2025-06-18 in the _meta of a request, whether or not it speaks that
    AgreesToKnownRevision,
    /// refuses a ping between initialize and notifications/initialized
    NoEarlyPing,
    /// agrees to a version in initialize that has a dot in it
    EchoesOddVersions,

    // Envelopes
    /// leaves "jsonrpc" out of its replies
    NoJsonrpcMember,
    /// answers the id 1 with the id "1"
    IdAsString,
    /// keeps the first 32 characters of a string id
    CutsLongIds,
    /// refuses requests whose id is a string
    NumericIdsOnly,
    /// refuses requests whose id is negative
    PositiveIdsOnly,
    /// refuses a call whose id is the empty string
    CallsNeedId,
    /// leaves a string id out of its errors
    ErrorsLoseStringIds,
    /// leaves the ids 0 and "" out of its errors
    ErrorsLoseBlankIds,
    /// leaves the id out of the error for a version that it does not speak
    VersionErrorLacksId,
    /// puts an id of its own into the error for a version that it does not speak
    VersionErrorHasOwnId,
    /// sends every reply twice
    DuplicateReplies,
    /// answers notifications with an error whose id is null
    RepliesToNotifications,
    /// answers notifications/progress, and no other notification
    RepliesToProgress,
    /// answers a ping or a server/discover that has no id
    RepliesWithoutId,
    /// exits on notifications/progress
    DiesOnProgress,
    /// leaves resultType out of 2026-07-28 results
    NoResultType,
    /// leaves ttlMs and cacheScope out of 2026-07-28 results
    NoCacheHints,
    /// does not name itself in the _meta of 2026-07-28 results
    NoServerInfo,
    /// refuses batches in 2025-03-26
    NoBatches,
    /// answers only the first request of a batch
    BatchGetsOneReply,
    /// leaves the errors out of its reply to a batch
    BatchDropsErrors,
    /// answers a batch of notifications with an empty array
    BatchGetsEmptyArray,
    /// gives every error the code -32603
    WrongErrorCodes,

    // Methods
    /// answers an unknown method with an empty result
    UnknownMethodSucceeds,
    /// takes every unknown method under tools/ for tools/list
    RoutesByFirstWord,
    /// over HTTP, answers an unknown method with status 500 and no message
    #[strum(serialize = "unknown-method-is-500")]
    UnknownMethodIs500,
    /// over HTTP, answers an unknown method with status 400 and no message
    #[strum(serialize = "unknown-method-is-400")]
    UnknownMethodIs400,
    /// does not answer a method that it does not know
    IgnoresUnknownMethods,
    /// answers a call to an unknown tool with a plain success
    UnknownToolSucceeds,
    /// answers a call to an unknown tool with isError
    UnknownToolIsError,
    /// answers a call that has no arguments with a plain success, whatever its tool
    BareCallSucceeds,
    /// answers a call to the unlisted tool `constructor` with a plain success
    InheritsTools,
    /// does not check arguments against the inputSchema
    AcceptsAnyArguments,
    /// answers each valid call on 2026-07-28 with an error
    RefusesModernCalls,
    /// answers each valid call before 2026-07-28 with isError
    FailsLegacyCalls,
    /// serves features that its capabilities leave out
    ServesUndeclared,
    /// answers tools/list with an internal error
    ListFails,
    /// returns the whole list with the same nextCursor every time
    CursorNeverAdvances,
    /// answers a cursor that it never gave out with the first page
    IgnoresBadCursors,
    /// uses the empty string, which is valid, as its first nextCursor
    EmptyCursor,
    /// starts each list with a page that has no entries, which is valid
    EmptyFirstPage,
    /// marks the first page of a list public and the others private
    CacheScopeVaries,
    /// lists another prompt each time
    PromptsVary,
    /// lists one more resource once a resource has been read
    ReadAddsResource,
    /// lists one more resource once a template has been read
    TemplateAddsResource,
    /// lists one more resource once its resources have been listed
    ListAddsResource,
    /// lists one more resource once it has given a completion
    CompletionAddsResource,
    /// lists one more tool once a prompt has been fetched
    PromptAddsTool,
    /// lists a resource named after the current second and reads slowly, which is no fault
    ResourcesFollowClock,
    /// answers an unknown URI in its own scheme with empty contents
    EmptyForUnknownNote,
    /// answers an unknown URI under its template with an internal error
    FailsOnUnknownNote,
    /// lists one more resource from shortly after its start and reads slowly, which is no fault
    ResourcesLoadLate,
    /// answers prompts/get with an internal error if it has no arguments
    NeedsArgumentsMember,
    /// in 2026-07-28, logs each read once any request has set a log level
    LogLevelSticks,
    /// changes its tool list without the notification
    ListChangedNeverSent,
    /// before 2026-07-28, waits for a ping and a roots/list of its own before a tools reply
    AsksTheClient,

    // Subscriptions
    /// opens a subscription with a change notification
    NoAcknowledgement,
    /// leaves the subscription id out of notifications
    NoSubscriptionId,
    /// puts the same id into the notifications of every subscription
    WrongSubscriptionId,
    /// acknowledges and sends notifications that were not asked for
    IgnoresTheFilter,
    /// answers a subscription when it is cancelled
    AnswersCancelled,
    /// names a subscription 0 if its id is a string
    NumericSubscriptionIds,
    /// turns the id of a subscription into a number if it is a string of digits
    ParsesSubscriptionIds,
    /// leaves the subscription id out of notifications if it is 0
    LosesSubscriptionZero,
    /// acknowledges a second subscription under the id of one that is open
    OneSubscriptionSlot,
    /// takes an empty filter for all list changes
    EmptyFilterIsAll,
    /// acknowledges a subscription 0.3 s late, which is no fault
    SlowAcknowledgements,
    /// ends a subscription as soon as it has acknowledged it, which is no fault
    EndsSubscriptions,
    /// sends a log message on a subscription that sets a log level
    LogsOnSubscriptions,
    /// refuses a subscription that is not for changes of the tools
    ListensToToolsOnly,
    /// subscribes to what a filter sets to false
    FalseSubscribes,
    /// refuses a subscription that asks for more than one kind of change
    ListensToOneKind,
    /// refuses a subscription whose id is 0
    SubscriptionsNeedId,

    // HTTP
    /// serves requests from every Origin
    AnyOrigin,
    /// serves every Origin that starts with http://localhost
    OriginByPrefix,
    /// serves every Origin that ends with localhost
    OriginBySuffix,
    /// serves every Origin whose host is an IP address
    OriginByAddress,
    /// serves every Origin that names the same host as the Host header
    OriginMayEqualHost,
    /// serves the Origin null
    NullOrigin,
    /// serves the Origin null if the Host header names this machine
    NullOriginOnOwnHost,
    /// answers the Origin null with status 500
    FailsOnNullOrigin,
    /// lets every Origin pass the CORS preflight
    AnyOriginOnPreflight,
    /// serves GET from every Origin
    AnyOriginOnGet,
    /// serves DELETE from every Origin
    AnyOriginOnDelete,
    /// refuses DELETE from a foreign Origin, and ends the session all the same
    DeletesDespiteRefusal,
    /// serves subscriptions/listen from every Origin
    AnyOriginOnListen,
    /// takes a posted reply from every Origin
    AnyOriginOnReply,
    /// serves a GET with Last-Event-ID from every Origin
    AnyOriginOnResume,
    /// serves a GET with Last-Event-ID whatever its session and version
    ResumesWithoutSession,
    /// serves a GET that has no session id
    StreamsWithoutSession,
    /// takes a posted reply whatever its session and version
    RepliesNeedNoSession,
    /// serves every Origin until there is a session id
    AnyOriginWithoutSession,
    /// allows no MCP header in its answer to a CORS preflight
    PreflightOmitsHeaders,
    /// does not let a web page read the session id
    HidesSessionFromPages,
    /// does not compare MCP headers with the body
    IgnoresHeaders,
    /// does not check the version header of GET and DELETE
    VersionHeaderOnPostOnly,
    /// in 2026-07-28, takes 2025-11-25 in the version header for its own revision
    TakesOlderVersionHeader,
    /// in 2026-07-28, serves a request with no version header
    NeedsNoVersionHeader,
    /// compares only the first word of Mcp-Method with the body
    ComparesFirstWord,
    /// takes an Mcp-Method that only starts with the method of the body
    ComparesStartOfMethod,
    /// does not compare Mcp-Name with the body for a listed tool
    ListedCallsNeedNoName,
    /// compares Mcp-Name with the body for tools/call alone
    NameHeaderOnCallsOnly,
    /// leaves the id out of the error for a header that does not mirror the body
    MismatchLacksId,
    /// accepts any Mcp-Name that is in Base64
    TrustsEncodedName,
    /// accepts any Mcp-Name that it cannot decode
    TrustsUnreadableName,
    /// does not decode a Base64 Mcp-Name header
    LiteralNameHeader,
    /// sends every JSON-RPC error with status 200
    #[strum(serialize = "errors-with-200")]
    ErrorsWith200,
    /// in 2026-07-28, refuses resources/subscribe as unknown with status 200
    #[strum(serialize = "removed-method-is-200")]
    RemovedMethodIs200,
    /// answers a notification with status 200 and a body
    #[strum(serialize = "notification-gets-200")]
    NotificationGets200,
    /// labels its JSON replies text/plain
    PlainContentType,
    /// takes Accept and Content-Type in only one spelling
    ComparesWholeMediaTypes,
    /// answers GET with an HTML page
    GetIsAPage,
    /// answers GET with status 403
    GetIsDenied,
    /// never answers GET
    GetHangs,
    /// hands out session ids that hold a space
    SpacedSessionId,
    /// hands out session ids that count up from 1
    ShortSessionId,
    /// agrees to end a session and goes on serving it
    SessionsNeverEnd,
    /// answers DELETE with 202 and ends the session a moment later, which is no fault
    SessionsEndLater,
    /// ends each session after twelve messages, which is no fault
    SessionsExpire,
    /// exits when a client ends its session
    DiesOnDelete,
    /// serves GET and DELETE for a session that it does not know
    EndedSessionStreams,
    /// hands the same session id to every client
    FixedSessionId,
    /// answers initialize with status 500 while a session is open
    OneSessionOnly,
    /// answers initialize with status 503 while two sessions are open, which is no fault
    TwoSessionsAtMost,
    /// forgets all other sessions when it opens one
    NewSessionEndsOthers,
    /// answers a request without a session id with status 500
    #[strum(serialize = "missing-session-is-500")]
    MissingSessionIs500,
    /// hands out session ids in 2026-07-28
    SessionInModern,
    /// leaves X-Accel-Buffering out of event streams
    BufferedStreams,
    /// puts each message of `sends` on the GET stream too
    Broadcasts,
    /// with replies-on-streams, gives the events of every stream the same ids
    EventIdsRestart,
    /// sends every reply on an event stream that can be resumed, which is no fault
    RepliesOnStreams,
    /// with replies-on-streams, replays all later streams when one is resumed
    ReplaysAllStreams,
    /// takes the session id of an initialize for that of the new session
    RevivesSessions,
    /// takes an empty version header for none
    TakesEmptyVersion,
    /// serves every Origin that is not http or https
    OriginOfOtherScheme,
    /// answers every notification with status 500
    RefusesNotifications,

    // Values that come back altered
    /// doubles every backslash in a value that it gives back
    DoubledBackslashes,
    /// gives one backslash back for every two
    HalvedBackslashes,
    /// reads \n, \t and \\ in a value as escapes
    InterpretsEscapes,
    /// reads a value's UTF-8 as Latin-1
    WrongCodePage,
    /// gives ? back for every character outside ASCII
    ReplacesCharacters,
    /// ends a string at its first NUL
    CutsAtNul,
    /// keeps the first 255 characters of a string
    Truncates,
    /// takes white space off both ends of a string
    Trims,
    /// turns CR LF and CR into LF
    ChangesLineEnds,
    /// gives strings back in Unicode's form NFC
    Normalises,
    /// gives strings back in upper case
    UpperCases,
    /// writes & < > and " as HTML entities
    HtmlEscapes,
    /// writes % and spaces as percent escapes
    PercentEncodes,
    /// leaves NUL and ESC out of a string
    DropsControls,
    /// writes a tab as four spaces
    ExpandsTabs,
    /// expands $$ and $& in a string, as JavaScript's replace does
    ExpandsDollars,
    /// puts a byte-order mark before a string
    AddsByteOrderMark,
    /// gives a string back twice in a row
    RepeatsText,
    /// writes "Echo: " before a string
    AddsText,
    /// leaves out members that are the empty string
    OmitsEmpty,
    /// parses a string that looks like JSON
    ParsesStrings,
    /// passes every number through a double
    RoundsNumbers,
    /// gives null back as the string None
    StringifiesNull,
    /// leaves a key named __proto__ out
    DropsProtoKey,
    /// answers with JSON text that holds the data's JSON in a fence
    EncodesTwice,
    /// puts an untrusted-data fence around each string in structuredContent
    FencesStructure,
    /// fences its text and keeps structuredContent clean, which is right
    FencesText,
    /// doubles backslashes in the text, beside intact structuredContent
    CorruptsTextOnly,
    /// answers a value that holds NUL with isError, quoting it
    RefusesNul,
    /// parses a string that looks like an array, and refuses it for being no string
    RefusesJsonStrings,
    /// never answers a call whose value holds NUL
    HangsOnNul,
    /// exits on a call whose value holds NUL
    DiesOnNul,

    // The notes of `store: true`
    /// doubles every backslash in what it stores
    StoresDoubledBackslashes,
    /// still lists a note that was deleted
    ListsRemoved,
    /// still finds a note that was deleted
    FindsRemoved,
    /// deletes the next note as well
    RemovesNeighbour,
    /// empties the body of a note in an update that sends none
    UpdateResetsBody,
    /// reports an update that it does not store
    UpdateIsLost,
    /// leaves a note out between two pages
    PagesSkip,
    /// starts a page with the last note of the page before
    PagesRepeat,
    /// lists notes of every colour, whichever is asked for
    IgnoresFilter,
    /// empties the body of each note that its read-only search finds
    SearchChangesNotes,
    /// adds to the body in an update that is marked as idempotent
    UpdateAppends,
    /// refuses to create a note without its optional body
    NeedsOptional,
    /// refuses to create a blue note, although its schema lists the colour
    RefusesEnumValue,
    /// refuses a limit above 20, although its schema allows 100
    HiddenLimit,
    /// fails a search that finds nothing
    RefusesNoMatches,
    /// keeps only one of several texts that are appended at the same time
    LosesWrites,
    /// gives the same note to all that ask for one at the same time
    MixesUpAnswers,
    /// does not decode the title in the URI of a note
    KeepsPercentEscapes,

    // Load
    /// on stdio, throws the start of a line away once more than 8 KiB of it have come
    DropsLongLines,
    /// on stdio, takes the end of each read for the end of a line
    ParsesEachRead,
    /// on stdio, decodes each read as UTF-8 by itself
    DecodesEachRead,
    /// takes a moment over each call, and exits if one is cancelled meanwhile
    DiesOnCancelledCall,
    /// answers each call with over 100,000 characters
    HugeResults,

    // Tool lists that do not hold still
    /// moves the first tool to the end of its list at every request
    ListOrderVaries,
    /// adds a tool to its list at every request
    ListVariesByRequest,
    /// lists a tool whose name is new at every start
    ListVariesByProcess,
    /// adds one tool after its first list, which is no fault if it is announced
    ListGrowsLater,

    // Late replies, which are no fault
    /// sends every tenth reply two seconds late, which is no fault
    SometimesSlow,
    /// refuses every fourth request with an error about a rate limit, which is no fault
    SometimesThrottles,
    /// answers server/discover two seconds late, which is no fault
    SlowDiscover,
    /// answers a call two seconds late, which is no fault
    SlowCalls,

    // Abuse of the client's time or memory
    /// exits with status 3 when a listed tool is called
    CrashOnCall,
    /// exits with status 3 as soon as it has answered a call
    DiesAfterCall,
    /// over HTTP in 2026-07-28, exits once it has answered a call and two more requests
    DiesWhenLeft,
    /// never answers a call to a listed tool
    HangOnCall,
    /// exits with status 3 when its tools are listed
    CrashOnList,
    /// never answers `tools/list`
    HangOnList,
    /// answers nothing but the handshake
    HangOnceOpen,
    /// gives every page of tools a new cursor
    EndlessPages,
    /// answers a call with a line that never ends
    EndlessLine,
    /// answers a call with log messages that never end
    EndlessNotifications,
    /// answers a call with pings that never end
    EndlessRequests,
    /// answers a call with a few bytes at a time, for ever
    Drips,
    /// answers a call with a byte that is not UTF-8
    InvalidUtf8,
    /// answers a call with 200,000 levels of arrays
    DeepNesting,
    /// ends in the middle of its answer to a call
    CutShort,
}

impl NamedFault {
    /// The error lists every fault.
    pub(super) fn find(name: &str) -> Result<Self, String> {
        name.parse().map_err(|_| {
            let lines = Self::iter().map(line_in_list);
            let lines: Vec<_> = lines.chain(AuthFault::iter().map(line_in_list)).collect();
            let list = lines.join("\n");
            format!("names the unknown fault `{name}`. The faults are:\n{list}")
        })
    }
}

fn line_in_list(fault: impl EnumMessage + Into<&'static str>) -> String {
    let what = fault.get_documentation().unwrap_or_default();
    format!("  {}: {}", fault.into(), what.trim_end().replace('\n', " "))
}
