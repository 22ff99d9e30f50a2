//! From the `--oauth` options to a way of signing in, and back to text that holds no secret.

use super::variables::{expand, variables_in};
use crate::base::error::{Error, Place, Result};
use crate::base::secrets;
use crate::cli::args::OauthArgs;
use crate::drive::Settings;
use crate::talk::oauth::{Scopes, SignInOptions, SigningKey};
use reqwest::Url;
use std::path::Path;
use std::sync::Arc;

pub(crate) fn sign_in_options(args: &OauthArgs, settings: &Settings) -> Result<SignInOptions> {
    let expanded = |text: &Option<String>| {
        text.as_deref()
            .map(|text| expand(text, settings))
            .transpose()
    };
    let client_secret = expanded(&args.client_secret)?;
    if let (Some(written), Some(secret)) = (&args.client_secret, &client_secret) {
        secrets::hide(secret, &secret_placeholder(written));
    }
    let options = SignInOptions {
        client_id: expanded(&args.client_id)?,
        client_secret,
        client_key: args
            .client_key
            .as_deref()
            .map(|path| read_key(path, settings))
            .transpose()?,
        scopes: (!args.scope.is_empty()).then(|| Scopes::parse(&args.scope.join(" "))),
        issuer: expanded(&args.issuer)?,
        redirect: expanded(&args.redirect)?,
        command: read_command(args.approver.as_deref(), settings)?,
        command_timeout: settings.start_timeout,
    };
    check(&options)?;
    Ok(options)
}

fn check(options: &SignInOptions) -> Result<()> {
    let has_secret = options.client_secret.is_some();
    let has_key = options.client_key.is_some();
    if has_secret && has_key {
        return Err(Error::usage(
            "give --oauth-client-secret or --oauth-client-key, and not both",
        ));
    }
    if (has_secret || has_key) && options.client_id.is_none() {
        return Err(Error::usage(
            "a client's secret or key needs --oauth-client-id",
        ));
    }
    for (name, text) in [
        ("id", &options.client_id),
        ("secret", &options.client_secret),
    ] {
        if text.as_deref() == Some("") {
            return Err(Error::usage(format!("--oauth-client-{name} is empty")));
        }
    }
    for (name, address) in [("issuer", &options.issuer), ("redirect", &options.redirect)] {
        if let Some(address) = address
            && !Url::parse(address).is_ok_and(|url| url.has_host())
        {
            return Err(Error::usage(format!(
                "--oauth-{name} takes a whole address, not `{address}`"
            )));
        }
    }
    Ok(())
}

fn read_key(path: &Path, settings: &Settings) -> Result<Arc<SigningKey>> {
    let path = expand(&path.to_string_lossy(), settings)?;
    let pem = std::fs::read(&path).map_err(|error| Error::cannot(format!("read {path}"), error))?;
    SigningKey::from_pem(&pem).map(Arc::new).ok_or_else(|| {
        Error::input("the file holds no RSA or P-256 key that can be read")
            .at(Place::file(Path::new(&path)))
            .with_fix("`openssl pkcs8 -topk8 -nocrypt` writes a key in the form that is needed")
    })
}

fn read_command(line: Option<&str>, settings: &Settings) -> Result<Vec<String>> {
    let Some(line) = line else {
        return Ok(Vec::new());
    };
    let Some(words) = shlex::split(line).filter(|words| !words.is_empty()) else {
        return Err(Error::usage(
            "--oauth-command is empty, or has a quote that is not closed",
        ));
    };
    let words: Vec<String> = words
        .iter()
        .map(|word| expand(word, settings))
        .collect::<Result<_>>()?;
    secrets::hide_in_arguments(&words);
    Ok(words)
}

/// The variable that was given for the secret, or else one that could be.
fn secret_placeholder(written: &str) -> String {
    match variables_in(written).next() {
        Some(variable) if variable == written => written.to_owned(),
        _ => secrets::placeholder("oauth-client-secret"),
    }
}

/// Each `--oauth-NAME` that was given, by its name, with a value that is safe to write down.
pub(crate) fn written_oauth_options(args: &OauthArgs) -> Vec<(String, String)> {
    let options = [
        ("client-id", args.client_id.clone()),
        (
            "client-secret",
            args.client_secret.as_deref().map(secret_placeholder),
        ),
        (
            "client-key",
            args.client_key
                .as_ref()
                .map(|path| path.display().to_string()),
        ),
        (
            "scope",
            (!args.scope.is_empty()).then(|| args.scope.join(" ")),
        ),
        ("issuer", args.issuer.clone()),
        ("redirect", args.redirect.clone()),
        ("command", args.approver.clone()),
    ];
    let given = options.into_iter();
    given
        .filter_map(|(name, value)| Some((name.to_owned(), value?)))
        .collect()
}
