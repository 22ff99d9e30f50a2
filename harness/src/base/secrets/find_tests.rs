//! Which values are recognised as secrets.

use super::find::*;
use super::hidden::{hide, redact};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;

#[test]
fn a_secret_inside_a_larger_value_is_cut_out_of_it() {
    for (word, shown) in [
        (
            r#"{"apiKey":"inner-0001","mode":"x"}"#,
            r#"{"apiKey":"${env.APIKEY}","mode":"x"}"#,
        ),
        (
            r#"{"Authorization": "Bearer inner-0002"}"#,
            r#"{"Authorization": "Bearer ${env.AUTHORIZATION}"}"#,
        ),
        (
            "Server=x;Password=inner-0003;",
            "Server=x;Password=${env.PASSWORD};",
        ),
        (
            "postgres://me:inner-0004@db/x?token=inner-0005",
            "postgres://me:${env.PASSWORD}@db/x?token=${env.TOKEN}",
        ),
        (
            "run --api-key 'inner-0006'",
            "run --api-key '${env.API_KEY}'",
        ),
        ("--token=inner;0007", "--token=${env.TOKEN}"),
        ("--token=short", "--token=short"),
        (
            "authorization: bEARER  inner-0008",
            "authorization: bEARER  ${env.AUTHORIZATION}",
        ),
        (
            "Authorization: SSWS inner-0009",
            "Authorization: SSWS ${env.AUTHORIZATION}",
        ),
        (
            "https://inner-0010@host/x",
            "https://${env.URL_USER}@host/x",
        ),
        (
            "https://token-0011:@host/x",
            "https://${env.URL_USER}:@host/x",
        ),
        (
            "db://read_only:0012@host",
            "db://read_only:${env.PASSWORD}@host",
        ),
        (
            "db password='in ner 0017' x",
            "db password='${env.PASSWORD}' x",
        ),
        ("a=b;Pwd={inner-00;18};", "a=b;Pwd={${env.PASSWORD}};"),
        ("Password=inner 0019;a=b", "Password=${env.PASSWORD};a=b"),
        (
            r#"{"secret":"in\"ner 0020"}"#,
            r#"{"secret":"${env.SECRET}"}"#,
        ),
        (
            r#"{"api_keys":["inner-0021"]}"#,
            r#"{"api_keys":["${env.API_KEYS}"]}"#,
        ),
        ("Uid=me;Pwd=inner-0013;", "Uid=me;Pwd=${env.PASSWORD};"),
        ("me:inner-0014@tcp(db)/x", "me:${env.PASSWORD}@tcp(db)/x"),
        (
            "me:inner-0015@host:80/mcp",
            "me:${env.PASSWORD}@host:80/mcp",
        ),
        (
            "db://me:inner/0016@host/x",
            "db://me:${env.PASSWORD}@host/x",
        ),
        ("http://host:80/users/@me", "http://host:80/users/@me"),
        ("npm:some-package@1.2.3", "npm:some-package@1.2.3"),
        (
            "image:some-long-tag@sha256:12ab",
            "image:some-long-tag@sha256:12ab",
        ),
        (
            "https://some.host?to=me@host",
            "https://some.host?to=me@host",
        ),
    ] {
        hide_in_arguments(&[word.to_owned()]);
        assert_eq!(redact(word), shown);
    }
}

#[test]
fn what_only_looks_like_a_secret_is_kept() {
    for line in [
        "npm:mcp-remote@0.1.2/dist/proxy.js",
        r"C:\Users\me/node_modules/@scope/pkg",
        "DEBUG=mcp:*,@scope/pkg:*",
        "http://localhost:3000?email=jane@example.com",
        "-v mcp-credentials:/gdrive-server",
        "app.auth:create_server",
        "--no-auth /home/me/kept-0001",
        "--auth disabled",
    ] {
        hide_in_arguments(&[line.to_owned()]);
        assert_eq!(redact(line), line);
    }
}

#[test]
fn a_secret_is_hidden_where_the_server_repeats_it_alone() {
    let settings = STANDARD_NO_PAD.encode(r#"{"apiKey":"alone-0007"}"#);
    let words = [
        "--auth=neo4j/alone-0001",
        "--credentials=admin:alone-0002",
        "--api-keys=first,alone-0003",
        "HEADERS=Authorization=Bearer%20alone-0004",
        "Authorization: Sentry-Bearer alone-0005",
        "--headers",
        "X-Api-Key",
        "alone-0006",
        "http://host/mcp?config=%7B%22apiKey%22%3A+%22alone-0008%22%7D&a=b",
        &format!("http://host/mcp?config={settings}"),
    ];
    hide_in_arguments(&words.map(str::to_owned));
    for number in 1..=8 {
        let secret = format!("alone-000{number}");
        assert_ne!(redact(&secret), secret);
    }
    assert_eq!(redact(&settings), "${env.CONFIG}");
}

#[test]
fn a_percent_encoded_secret_is_found_in_basic_credentials() {
    hide("client/+=secret-0001", "<it>");
    let basic = STANDARD_NO_PAD.encode("id:client%2F%2B%3Dsecret-0001");
    assert!(redact(&basic).contains("<it>"));
}

#[test]
fn the_parts_that_a_server_reads_from_a_secret_are_hidden() {
    let basic = format!("basic {}", STANDARD_NO_PAD.encode("me:part-0001"));
    hide_header("Authorization", &basic, "<it>");
    hide_header("Cookie", "sid=part-0002; theme=dark", "<it>");
    hide_if_secret("AUTH", "Bearer part-0003\n", "<it>");
    hide_if_secret("COOKIE", "a=b; sid=part-0006", "<it>");
    hide_within("args = [\"-v\", \"--api-key\", \"part-0007\"], the --token parameter");
    assert_eq!(
        redact("part-0006 part-0007 parameter"),
        "${env.SID} ${env.API_KEY} parameter"
    );
    hide_within("db://me:part%400004@host");
    hide_within("https://host?key=part%2F+0005");
    assert_eq!(redact("part/ 0005"), "${env.KEY}");
    assert_eq!(
        redact("part-0001 part-0002 part-0003 part@0004 dark"),
        "${env.PASSWORD} ${env.SID} <it> ${env.PASSWORD} dark"
    );
}
