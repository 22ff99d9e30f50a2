//! The first half of the code flow: from a request for approval to the redirect that answers it.
//!
//! The redirect is read from `Location`. Nothing is ever sent to the address that it names.

use super::client::Client;
use super::obstacle::Obstacle;
use super::provider::Provider;
use super::scopes::Scopes;
use super::web::{Answer, MOST_REDIRECTS, WebRequest, bare, describe_oauth_error, hide};
use crate::base::text;
use indexmap::IndexMap;
use oauth2::basic::BasicClient;
use oauth2::url::{Origin, form_urlencoded};
use oauth2::{AuthUrl, ClientId, CsrfToken, PkceCodeChallenge, RedirectUrl, Scope};
use reqwest::header::{ACCEPT, COOKIE, SET_COOKIE};
use reqwest::{Method, Url};
use std::collections::HashMap;
use std::process::Stdio;

const QUOTED_CHARACTERS: usize = 300;
/// With these an OpenID provider says that it would have to show a page.
const NEEDS_PERSON: [&str; 3] = ["login_required", "consent_required", "interaction_required"];

/// A request for approval, with what is needed to check its answer and to use the code.
#[derive(Clone)]
pub(crate) struct CodeRequest {
    pub url: Url,
    pub verifier: String,
    pub resource: String,
    state: String,
    redirect: Url,
}

impl CodeRequest {
    /// The same request with a parameter changed, or with `None` taken out.
    pub fn with(mut self, name: &str, value: Option<&str>) -> Self {
        let mut pairs: Vec<(String, String)> = self.url.query_pairs().into_owned().collect();
        pairs.retain(|(known, _)| known != name);
        pairs.extend(value.map(|value| (name.to_owned(), value.to_owned())));
        self.url.query_pairs_mut().clear().extend_pairs(pairs);
        self
    }

    /// The same request, with an answer that goes to `redirect`.
    pub fn redirected_to(mut self, redirect: &Url) -> Self {
        self.redirect = redirect.clone();
        self.with("redirect_uri", Some(redirect.as_str()))
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        let mut pairs = self.url.query_pairs();
        Some(pairs.find(|(known, _)| known == name)?.1.into_owned())
    }

    /// Whether `url` is the client's own address, to which the answer goes.
    pub fn ends_at(&self, url: &Url) -> bool {
        bare(url) == bare(&self.redirect)
    }

    pub fn is_answered_by(&self, callback: &Callback) -> bool {
        callback.get("state") == Some(&self.state)
    }
}

/// The parameters of the redirect that answers a request.
pub(crate) struct Callback(HashMap<String, String>);

impl Callback {
    pub fn of(url: &Url) -> Self {
        let in_fragment = form_urlencoded::parse(url.fragment().unwrap_or_default().as_bytes());
        let callback = Self(
            in_fragment
                .chain(url.query_pairs())
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        );
        for name in ["code", "access_token"] {
            hide(name, callback.get(name).unwrap_or_default());
        }
        callback
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn code(&self) -> Result<&str, Obstacle> {
        let Some(error) = self.get("error") else {
            let lacking = || Obstacle::Refused("the redirect holds no `code`".to_owned());
            return self.get("code").ok_or_else(lacking);
        };
        let said = describe_oauth_error(error, self.get("error_description"));
        let problem = format!("the request for approval was refused ({said})");
        if NEEDS_PERSON.contains(&error) {
            return Err(Obstacle::NeedsPerson(problem));
        }
        Err(Obstacle::Refused(problem))
    }
}

/// Where a request for approval ends, with no person there.
pub(crate) enum Landing {
    /// A redirect that was read, and not followed.
    Redirect(Url),
    /// A page or a refusal.
    Answer(Answer),
}

#[derive(Default)]
struct Cookies(HashMap<Origin, IndexMap<String, String>>);

impl Cookies {
    fn keep(&mut self, url: &Url, answer: &Answer) {
        let jar = self.0.entry(url.origin()).or_default();
        for header in answer.headers.get_all(SET_COOKIE) {
            let cookie = header.to_str().unwrap_or_default().split(';').next();
            if let Some((name, value)) = cookie.and_then(|cookie| cookie.split_once('=')) {
                jar.insert(name.trim().to_owned(), value.trim().to_owned());
            }
        }
    }

    fn add_to(&self, request: WebRequest) -> WebRequest {
        let jar = self.0.get(&request.url.origin()).into_iter().flatten();
        let pairs: Vec<String> = jar.map(|(name, value)| format!("{name}={value}")).collect();
        if pairs.is_empty() {
            return request;
        }
        request.header(COOKIE, &pairs.join("; "))
    }
}

impl Provider {
    pub fn code_request(
        &self,
        client: &Client,
        scopes: &Scopes,
        resource: &str,
    ) -> Result<CodeRequest, Obstacle> {
        let redirect = RedirectUrl::new(client.redirect.clone()).map_err(|error| {
            Obstacle::Refused(format!("the redirect address {}: {error}", client.redirect))
        })?;
        let endpoint = AuthUrl::from_url(self.endpoint("authorization_endpoint")?);
        let writer = BasicClient::new(ClientId::new(client.id.clone()))
            .set_auth_uri(endpoint)
            .set_redirect_uri(redirect.clone());
        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        hide("verifier", verifier.secret());
        let asked = self.with_offline_access(scopes);
        let mut request = writer
            .authorize_url(CsrfToken::new_random)
            .add_scopes(asked.names().map(|name| Scope::new(name.to_owned())))
            .set_pkce_challenge(challenge)
            .add_extra_param("resource", resource);
        if asked.names().any(|name| name == "offline_access") {
            // OpenID Connect drops that scope otherwise.
            request = request.add_extra_param("prompt", "consent");
        }
        let (url, state) = request.url();
        Ok(CodeRequest {
            url,
            verifier: verifier.into_secret(),
            resource: resource.to_owned(),
            state: state.into_secret(),
            redirect: redirect.url().clone(),
        })
    }

    /// For a request that may name a foreign address: no redirect out of the origin is followed.
    pub async fn peek(&self, request: &CodeRequest) -> Result<Landing, Obstacle> {
        let origin = request.url.origin();
        self.follow(request, |next| next.origin() == origin).await
    }

    async fn follow(
        &self,
        request: &CodeRequest,
        may_follow: impl Fn(&Url) -> bool,
    ) -> Result<Landing, Obstacle> {
        let mut cookies = Cookies::default();
        let mut url = request.url.clone();
        for _ in 0..MOST_REDIRECTS {
            let visit = WebRequest::new(Method::GET, &url).header(ACCEPT, "*/*");
            let answer = self.web.send(cookies.add_to(visit)).await?;
            cookies.keep(&url, &answer);
            match answer.location {
                None => return Ok(Landing::Answer(answer)),
                Some(next) if request.ends_at(&next) || !may_follow(&next) => {
                    return Ok(Landing::Redirect(next));
                }
                Some(next) => url = next,
            }
        }
        let problem = format!("{} redirects without end", bare(&request.url));
        Err(Obstacle::Refused(problem))
    }

    /// The answer of a server that approves at once, or else of the user's command.
    pub async fn approval(&self, request: &CodeRequest) -> Result<Callback, Obstacle> {
        let answer = match self.follow(request, |_| true).await? {
            Landing::Redirect(url) => return Ok(Callback::of(&url)),
            Landing::Answer(answer) => answer,
        };
        let endpoint = bare(&request.url);
        let asks_who_we_are = matches!(answer.status, 401 | 403) && answer.error().is_none();
        if !answer.is_success() && !asks_who_we_are {
            let problem = format!(
                "the request for approval at {endpoint} got {}",
                answer.describe()
            );
            return Err(Obstacle::Refused(problem));
        }
        match self.options.command.split_first() {
            Some((program, arguments)) => self.ask_command(program, arguments, request).await,
            None => Err(Obstacle::NeedsPerson(format!(
                "{endpoint} shows a page for a person"
            ))),
        }
    }

    async fn ask_command(
        &self,
        program: &str,
        arguments: &[String],
        request: &CodeRequest,
    ) -> Result<Callback, Obstacle> {
        let failed = |what: String| Obstacle::Unreachable(format!("--oauth-command {what}"));
        let mut command = tokio::process::Command::new(program);
        command.args(arguments).arg(request.url.as_str());
        command.stdin(Stdio::null()).kill_on_drop(true);
        let patience = self.options.command_timeout;
        let output = tokio::time::timeout(patience, command.output())
            .await
            .map_err(|_| {
                failed(format!(
                    "took over {} s (--start-timeout)",
                    patience.as_secs_f64()
                ))
            })?
            .map_err(|error| failed(format!("cannot start `{program}`: {error}")))?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let mut addresses = printed
            .split_whitespace()
            .filter_map(|word| Url::parse(word).ok());
        if let Some(url) = addresses.rfind(|url| request.ends_at(url)) {
            return Ok(Callback::of(&url));
        }
        let said = String::from_utf8_lossy(&output.stderr);
        for url in said
            .split_whitespace()
            .filter_map(|word| Url::parse(word).ok())
        {
            // A code in there must not be quoted.
            Callback::of(&url);
        }
        Err(failed(format!(
            "printed no address that starts with {} ({}) {}",
            request.redirect,
            output.status,
            text::clip(said.trim(), QUOTED_CHARACTERS)
        )))
    }

    /// Whether `callback` comes from this server, by RFC 9207.
    pub(super) fn check_iss(&self, callback: &Callback) -> Result<(), Obstacle> {
        let problem = match callback.get("iss") {
            Some(stated) if stated != self.issuer => {
                format!("names the issuer {}", text::brief(&stated.into()))
            }
            None if self.promises_iss() => "lacks the `iss` that the metadata promises".to_owned(),
            _ => return Ok(()),
        };
        Err(Obstacle::Barred(format!(
            "the redirect {problem}, so it may not come from {}",
            self.issuer
        )))
    }
}
