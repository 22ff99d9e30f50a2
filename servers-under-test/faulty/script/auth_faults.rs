//! The faults of a server that is behind OAuth. Each of them, or `oauth` alone, puts it there.

use strum::{EnumIter, EnumMessage, EnumString, IntoStaticStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, EnumMessage, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum AuthFault {
    // Ways to be right
    /// over HTTP, needs a token of its own authorization server, which is no fault
    Oauth,
    /// has a person approve each sign-in on a page, which is no fault
    AsksForApproval,
    /// shows that page before it looks at the request, which is no fault
    PageComesFirst,
    /// leaves scope out of its answers with a token, which is no fault
    SilentOnScope,
    /// issues tokens that last for two seconds, which is no fault
    ShortLivedTokens,
    /// revokes each token after 25 requests, which is no fault
    TokensWearOut,
    /// has an issuer with a path and OpenID discovery alone, which is no fault from 2025-11-25
    OpenidDiscovery,
    /// leaves resource_metadata out of its 401, which is no fault from 2025-11-25
    WellKnownOnly,
    /// issues its tokens as JWTs, which is no fault
    JwtTokens,
    /// issues a JWT for itself whichever resource is asked for, which is no fault
    OneAudienceOnly,
    /// issues no token for another resource, which is no fault
    OneResourceOnly,
    /// takes a refresh token again until its successor is used, which is no fault
    ForgivesOneRefresh,
    /// registers no clients, and knows `robot` with the secret `robot-secret` as always
    NoRegistration,

    // Tokens
    /// serves a request that has no Authorization header
    TokenIsOptional,
    /// serves tools/list with no token
    ListNeedsNoToken,
    /// serves tools/call with no token
    CallNeedsNoToken,
    /// opens a GET stream with no token
    StreamNeedsNoToken,
    /// ends a session for a DELETE with no token
    DeleteNeedsNoToken,
    /// answers a request that has no token with status 403
    #[strum(serialize = "missing-token-is-403")]
    MissingTokenIs403,
    /// asks for no token once there is a session
    SessionStandsForToken,
    /// serves any bearer token
    TakesAnyToken,
    /// compares only the first 16 characters of a token
    ComparesTokenStart,
    /// issues JWTs, and takes them with no signature
    TakesUnsignedJwts,
    /// answers a token that it does not know with status 500
    #[strum(serialize = "bad-token-is-500")]
    BadTokenIs500,
    /// serves an Authorization header of another scheme than Bearer
    TakesOtherSchemes,
    /// serves a token after it has expired
    IgnoresExpiry,
    /// serves a token that was issued for another resource
    AnyAudience,
    /// serves a token for any resource whose address starts with its own
    AudienceByPrefix,
    /// takes a token from the query
    TokenInQuery,

    // Scopes
    /// serves a token whatever its scope
    IgnoresScope,
    /// answers too little scope with status 401
    #[strum(serialize = "little-scope-is-401")]
    LittleScopeIs401,
    /// answers too little scope with status 403 and no challenge
    #[strum(serialize = "bare-403")]
    Bare403,
    /// needs two more scopes for a call, and names one at a time
    ScopesOneByOne,

    // What is advertised
    /// sends no WWW-Authenticate with its 401
    NoChallenge,
    /// does not quote the address in its challenge
    UnquotedChallenge,
    /// names no scope in its 401
    ChallengeWithoutScope,
    /// names offline_access in its 401
    AsksForOfflineAccess,
    /// lists offline_access among its scopes
    ListsOfflineAccess,
    /// names an address in its 401 where there is no resource metadata
    DeadMetadataLink,
    /// has no resource metadata, as in 2025-03-26
    NoResourceMetadata,
    /// names no authorization server in its resource metadata
    NoAuthorizationServers,
    /// names another server as the resource of its metadata
    WrongResource,
    /// has no metadata for its authorization server
    NoServerMetadata,
    /// leaves response_types_supported out of its authorization server's metadata
    NoResponseTypes,
    /// adds a slash to the issuer in its authorization server's metadata
    IssuerWithSlash,
    /// names another issuer in its authorization server's metadata
    WrongIssuer,
    /// lists no PKCE method
    PkceNotAdvertised,
    /// names a token endpoint with plain HTTP on another host
    PlainHttpEndpoint,
    /// does not say that it takes client ID metadata documents
    NoClientDocuments,

    // The authorization server
    /// takes any PKCE verifier
    AnyVerifier,
    /// checks a PKCE verifier only if one is sent
    VerifierIsOptional,
    /// takes the PKCE challenge itself for a verifier
    ChallengeAsVerifier,
    /// gives out a code with no PKCE challenge
    PkceIsOptional,
    /// takes a code any number of times
    CodesLast,
    /// answers a used code with status 500
    #[strum(serialize = "used-code-is-500")]
    UsedCodeIs500,
    /// redirects to any address
    AnyRedirect,
    /// redirects to any address that starts with a registered one
    RedirectByPrefix,
    /// redirects to any address by a page, if it is not registered
    RedirectByPage,
    /// redirects an error before it checks the address
    ErrorsGoAnywhere,
    /// registers a redirect address with plain HTTP on another host
    PlainHttpRedirects,
    /// gives the same refresh token back
    RefreshNeverRotates,
    /// takes a refresh token after it has been replaced
    OldRefreshTokensLast,
    /// issues tokens that last for a year
    LongLivedTokens,
    /// leaves iss out of its redirects
    NoIss,
    /// leaves iss out of the redirects that hold an error
    NoIssOnErrors,
    /// sends iss, and does not say so in its metadata
    IssNotAdvertised,
    /// names another issuer in its redirects
    WrongIss,
}
