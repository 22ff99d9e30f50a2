use super::{Profile, Profiles, every_builtin};
use crate::case::{Case, CaseFile};
use crate::model::claim::{Basis, Claim};
use crate::model::finding::Level;

fn cases(files: &[CaseFile]) -> impl Iterator<Item = &Case> {
    files.iter().flat_map(|file| &file.cases)
}

fn suite(names: &[&str]) -> Vec<String> {
    let names: Vec<String> = names.iter().map(|name| (*name).to_owned()).collect();
    cases(&Profiles::new(&names).unwrap().suite().unwrap())
        .map(|case| case.id().to_owned())
        .collect()
}

/// Whether these profiles select a case whose id starts so.
fn has(names: &[&str], start: &str) -> bool {
    suite(names).iter().any(|id| id.starts_with(start))
}

/// The clients that a check in `ci/` runs, or the harness itself.
const RUNNABLE: [&str; 16] = [
    "ai-sdk",
    "claude-code",
    "codex",
    "codex-functions",
    "copilot",
    "gemini-cli",
    "google-adk",
    "langchain",
    "openai-agents",
    "opencode",
    "pydantic-ai",
    "qwen-code",
    "rmcp",
    "strands",
    "ts-sdk-1",
    "ts-sdk-2",
];

fn assert_gives_its_evidence(claim: &Claim, about: &str) {
    let source = claim.source.as_deref().unwrap_or_default();
    assert!(
        claim.basis == Basis::Run || source.starts_with("https://"),
        "{about} has no source"
    );
    let date = claim.date.as_deref().unwrap_or_default();
    assert!(date.starts_with("20"), "{about} has no date");
    assert!(claim.note.is_some(), "{about} has no note");
    let is_doubtful = claim.fixed.is_some() || claim.basis.is_doubtful();
    assert!(
        !is_doubtful || claim.level == Level::Warning,
        "{about} fails on a doubt"
    );
}

#[test]
fn every_built_in_claim_names_a_client_and_gives_its_evidence() {
    let files = every_builtin().unwrap();
    let profiles = Profile::builtin().unwrap();
    for case in cases(&files) {
        let id = case.id();
        let costs = &case.about.clients;
        assert!(
            !id.starts_with("client/") || !costs.is_empty(),
            "{id} hurts nobody"
        );
        let mut were_run: Vec<&String> = case.about.run_on.iter().collect();
        for cost in costs {
            assert_gives_its_evidence(&cost.claim, &format!("{id} on {:?}", cost.clients));
            for client in &cost.clients {
                let is_known = profiles.iter().any(|profile| profile.name == *client);
                assert!(is_known, "{id} names the unknown client {client}");
            }
            if cost.claim.basis == Basis::Run {
                were_run.extend(&cost.clients);
            }
        }
        for client in were_run {
            assert!(
                RUNNABLE.contains(&client.as_str()),
                "{id} cannot have been run on {client}"
            );
        }
    }
    for profile in &profiles {
        let has_rule = cases(&files).any(|case| profile.minds(&case.about));
        assert!(has_rule, "{} has no rule", profile.name);
    }
}

#[test]
fn a_profile_selects_the_specification_and_its_own_rules() {
    assert!(has(&["spec"], "tools/") && !has(&["spec"], "portable/"));
    assert!(has(&[], "portable/no-ref") && !has(&[], "client/"));
    assert!(
        has(&["bedrock"], "tools/")
            && has(&["bedrock"], "portable/tool-name")
            && !has(&["bedrock"], "portable/no-ref")
    );
    assert!(
        has(&["openai-strict"], "portable/root-properties")
            && !has(&["openai"], "client/closed-objects")
    );
    assert!(has(&["all"], "portable/unused-definitions") && has(&["all"], "client/closed-objects"));
    assert!(
        !has(&["all"], "sdk/")
            && !has(&["all"], "client/rmcp")
            && has(&["all", "rmcp"], "client/rmcp")
    );
}
